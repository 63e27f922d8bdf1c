"""Plants a fault in each job in turn, and records which checks turn red."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from deadgate import limits
from deadgate.errors import Undecided
from deadgate.expressions.world import Facts, World
from deadgate.simulate.events import MERGING, Event, events_of
from deadgate.simulate.gates import gates_of, watchers_of
from deadgate.simulate.likeness import group, signatures
from deadgate.simulate.names import required_jobs
from deadgate.simulate.ordinary import ordinary_run
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.reach import can_run, is_meant_to_run
from deadgate.simulate.run import Run
from deadgate.simulate.situation import Situation
from deadgate.simulate.stage import Stage
from deadgate.simulate.steps import job_steps
from deadgate.workflow.model import Job, Step, Workflow

FAULTS = ("failure", "cancelled")


@dataclass(slots=True)
class Ending:
    """One way in which a faulted run can go."""

    run: Run
    red: frozenset[str]
    guessed: bool
    facts: Facts

    def may_run(self, job: Job, step: Step) -> bool:
        """Whether a step's condition can hold in this run, once its job has started."""
        situation = self.run.situation
        world = situation.world
        stage = Stage(situation, job)
        stage.ambient = True
        steps = job_steps(stage, job, self.run.scope(job))
        for earlier in job.steps[: job.steps.index(step)]:
            steps.assume(earlier)
        with world.assuming(self.facts):
            return world.is_possible(lambda: step.condition.holds(steps.scope))


@dataclass(slots=True)
class Trial:
    event: Event
    # The fault is planted in the first; the others would go the same way.
    jobs: list[Job]
    result: str
    healthy: Run
    endings: list[Ending] = field(default_factory=list)
    doubt: str = ""

    def escapes(self, catchers: Collection[str]) -> bool:
        stays_green = all(
            ending.red.isdisjoint(catchers) and not ending.run.doubt_about(catchers) for ending in self.endings
        )
        return stays_green and not self.doubt

    def is_caught(self, catchers: Collection[str]) -> bool:
        """A gate that lets the fault through only for some inputs, such as drafts, does not leak for that alone."""
        red = [ending for ending in self.endings if not ending.red.isdisjoint(catchers)]
        return any(not ending.guessed for ending in red) or (len(red) == len(self.endings) and not self.doubt)

    def why_undecided(self, catchers: Collection[str]) -> str:
        if self.escapes(catchers) or self.is_caught(catchers):
            return ""
        doubts = (ending.run.doubt_about(catchers) for ending in self.endings)
        return self.doubt or next(filter(None, doubts), "its verdict depends on a command that is not modelled")


def judged_events(workflow: Workflow) -> list[Event]:
    """The events on which a merge is decided; for a workflow with none, the one that comes nearest."""
    events = events_of(workflow)
    merging = [event for event in events if event.name in MERGING and event.precedes_merging]
    return merging or [event for event in events if event.precedes_merging][:1] or events[:1]


def endings_of(healthy: Run, faults: Mapping[str, str], watchers: frozenset[str]) -> list[Ending]:
    """The ways in which an ordinary run can go once these jobs end as given."""
    world = healthy.situation.world
    assumed = len(world.facts)

    def play() -> Ending | None:
        run = healthy.with_faults(faults)
        guessed = world.guessed
        same = healthy.with_faults({}, again=healthy.judges) if len(world.facts) > assumed and not guessed else healthy
        already_red = {key for key in watchers if same.states[key].check == "failure"}
        if already_red.intersection(run.disturbed):
            return None  # red for another reason, so not an ordinary run
        return Ending(run, frozenset(key for key in watchers - already_red if run.is_red(key)), guessed, world.facts)

    endings = []
    with closing(world.paths(play, each_once=True)) as search:
        for ending in filter(None, search):
            endings.append(ending)
            if not ending.guessed and ending.red >= watchers.intersection(ending.run.disturbed):
                break  # every check that it reaches has caught it
    return endings


class Bench:
    """The trials of one workflow under one event."""

    def __init__(
        self,
        project: Project,
        workflow: Workflow,
        event: Event,
        watchers: Collection[str],
        *,
        wanted: Sequence[Job] = (),
        also: Collection[str] = (),
        facts: Facts | None = None,
    ) -> None:
        """Faults go into jobs above the watchers and `also`. Every run starts from `facts`, and lets `wanted` run."""
        self.project = project
        self.workflow = workflow
        self.event = event
        self.watchers = frozenset(watchers)
        self.gates = [key for key in gates_of(project, workflow) if key in self.watchers]
        self.keys = workflow.leading_to(self.watchers.union(also))
        self._cost = sum(1 + len(workflow.jobs[key].needs) for key in self.keys)
        # The gates that ever run on this event, in the ordinary run or after some fault; set once that is known.
        self.in_force: set[str] = set()
        self._wanted = wanted
        self._facts = facts
        self._budget = limits.JOB_TRIALS
        self.usual = self._ordinary(World(facts), [])

    def _ordinary(self, world: World, wanted: list[Job]) -> Run:
        situation = Situation(self.project, self.workflow, world, self.event)
        gates = [self.workflow.jobs[key] for key in self.gates]
        return ordinary_run(situation, self.keys, self.gates, [*wanted, *self._wanted, *gates])

    def healthy_run(self, job: Job) -> Run | None:
        """An ordinary run in which this job runs."""
        run = (
            self.usual if self.usual.states[job.key].result != "skipped" else self._ordinary(World(self._facts), [job])
        )
        return run if run.states[job.key].result == "success" else None

    def trials(self, results: Collection[str] = FAULTS) -> Iterator[Trial]:
        suspects = [key for key in self.keys if key not in self.gates]
        for members in group(suspects, signatures(self.usual, self.watchers)):
            jobs = [self.workflow.jobs[key] for key in members]
            for result in results:
                first = self.trial(jobs[0], result)
                last = self.trial(jobs[-1], result) if len(jobs) > 1 else first
                if first and last and _shape(first) == _shape(last):
                    first.jobs = jobs
                    yield first
                elif len(jobs) > 1:  # the gate's verdict depends on a job's position
                    yield from filter(None, (self.trial(job, result) for job in jobs))

    def trial(self, job: Job, result: str) -> Trial | None:
        """None if the job does not run on this event."""
        self._budget -= self._cost
        if self._budget < 0:
            return Trial(self.event, [job], result, self.usual, doubt="there are too many different faults to try")
        healthy = self.healthy_run(job)
        if healthy is None:
            return None
        trial = Trial(self.event, [job], result, healthy)
        try:
            trial.endings = endings_of(healthy, {job.key: result}, self.watchers)
            if self.gates and trial.endings and not any(ending.red for ending in trial.endings):
                trial.endings += self._other_ordinary_endings(job, result)
        except (Undecided, RecursionError) as doubt:
            trial.doubt = str(doubt) if isinstance(doubt, Undecided) else "outputs are passed along too long a chain"
        if not trial.endings:
            trial.doubt = trial.doubt or "no run was found in which every job passes and the gate is green"
        return trial

    def _other_ordinary_endings(self, job: Job, result: str) -> list[Ending]:
        """Letting every job run may have fixed an unknown that turns the gate off. Try its own unknowns first."""
        world = World(self._facts)
        situation = Situation(self.project, self.workflow, world, self.event)

        def play() -> list[Ending]:
            probe = Run(situation, self.gates)
            for key in self.keys:
                if key in self.gates:
                    probe.advance(self.workflow.jobs[key])
                else:
                    probe.settle(self.workflow.jobs[key], "success")
            if len(world.facts) == len(self._facts or ()):
                return []
            healthy = self._ordinary(World(world.facts), [job])
            ran = all(
                healthy.states[key].result != "skipped" or self.usual.states[key].result == "skipped"
                for key in (job.key, *self.gates)
            )
            if not ran or healthy.states[job.key].result != "success":
                return []
            return endings_of(healthy, {job.key: result}, self.watchers)

        return [ending for endings in world.paths(play, each_once=True) for ending in endings]


def _shape(trial: Trial) -> tuple[str, list[tuple[frozenset[str], bool]]]:
    return trial.doubt, [(ending.red, ending.guessed) for ending in trial.endings]


@remembered
def gate_trials(project: Project, workflow: Workflow) -> list[tuple[Bench, list[Trial]]]:
    """Every fault above the workflow's gates and required checks, for each judged event.

    A gate that runs on none of those, such as one for a merge bot, is judged on the first event on which it does.
    """
    gates = gates_of(project, workflow)
    watchers = watchers_of(project, workflow)
    if not watchers:
        return []
    judged = judged_events(workflow)
    others = [event for event in events_of(workflow) if str(event) not in map(str, judged)]
    found: list[tuple[Bench, list[Trial]]] = []
    idle = set(gates)
    for event in judged + others:
        if event in judged or any(can_run(project, workflow, event, workflow.jobs[key]) for key in idle):
            bench = Bench(project, workflow, event, watchers)
            trials = list(bench.trials())
            runs = [bench.usual, *(ending.run for trial in trials for ending in trial.endings)]
            bench.in_force = {key for key in gates if any(run.states[key].result != "skipped" for run in runs)}
            # One that is skipped only because a need always is, is meant to run.
            implicit = (workflow.jobs[key] for key in gates if not workflow.jobs[key].condition.status_functions)
            bench.in_force |= {job.key for job in implicit if is_meant_to_run(project, workflow, event, job)}
            if event in judged or idle & bench.in_force:
                found.append((bench, trials))
                idle -= bench.in_force
    return found


def catchers_for(project: Project, workflow: Workflow, watcher: str) -> frozenset[str]:
    """The checks whose turning red makes up for this one staying green."""
    required = required_jobs(project, workflow)
    if project.settings.required.complete and watcher in required:
        return frozenset(required)
    return watchers_of(project, workflow)
