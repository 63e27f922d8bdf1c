"""What the four rules about leaking gates share: sorting escaped faults by cause, and telling the story of one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum

from deadgate.catalog.catalog import action_name
from deadgate.catalog.roles import Role
from deadgate.errors import Undecided
from deadgate.findings import Finding, Level, Moment, Place, aside
from deadgate.rules.intent import comments_on, excuses, is_advisory
from deadgate.rules.rule import Check, listed, workflows_only
from deadgate.rules.witness import replay_arguments, story
from deadgate.simulate.gate_actions import listed_jobs
from deadgate.simulate.gates import Kind, gates_of, is_gated_by_callers, is_placeholder, polling_gate, precedes_merging
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import is_named_as_follow_up, job_tools, may_verify, verifies
from deadgate.simulate.trials import Bench, Trial, catchers_for, gate_trials
from deadgate.workflow.model import Job, Workflow


class Cause(Enum):
    SKIPPED = "gate-skipped"
    IGNORES_FAILURE = "gate-ignores-failure"
    IGNORES_CANCEL = "gate-ignores-cancel"
    HIDDEN = "gate-hidden-failure"


@dataclass(slots=True)
class Leak:
    gate: Job
    cause: Cause
    deliberate: bool
    bench: Bench
    # The jobs whose fault gets through, each with its trial.
    faults: dict[Job, Trial] = field(default_factory=dict)

    @property
    def jobs(self) -> list[Job]:
        """The job to tell the story of comes first: a plain one, since how a matrix ends is less certain."""
        return sorted(self.faults, key=lambda job: job.has_many_checks and self.cause is Cause.IGNORES_CANCEL)

    @property
    def trial(self) -> Trial:
        job = self.jobs[0]
        known = self.faults[job]
        own = known if known.jobs[0] is job else self.bench.trial(job, known.result)
        return own if own and own.endings else known

    @property
    def names(self) -> str:
        return listed([job.id for job in self.jobs], joiner="or")


def responsible_gates(project: Project, workflow: Workflow) -> dict[str, list[Job]]:
    """For each job, the gates that answer for it: the first on each way down from it."""
    gates = gates_of(project, workflow)
    required = required_jobs(project, workflow)
    above = {key: workflow.graph.ancestors([key]) for key in gates}
    found: dict[str, list[Job]] = {}
    for key in sorted(gates, key=lambda key: key not in required):
        gate = workflow.jobs[key]
        for job in above[key]:
            earlier = found.setdefault(job, [])
            if not any(
                other.key in above[key]
                or key in above[other.key]
                or other.node.text("name") == gate.node.text("name") != ""
                for other in earlier
            ):
                earlier.append(gate)
    return found


@remembered
def leaks_of(project: Project, workflow: Workflow) -> list[Leak]:
    if not gates_of(project, workflow):
        return []
    responsible = responsible_gates(project, workflow)
    leaks: dict[tuple[Job, Cause, bool], Leak] = {}
    seen: set[tuple[Job, Job]] = set()
    for bench, trials in gate_trials(project, workflow):
        for trial in sorted(trials, key=lambda trial: trial.result != "failure"):
            for gate in responsible.get(trial.jobs[0].key, ()):
                if not trial.escapes(catchers_for(project, workflow, gate.key)) or not (
                    cause := _cause(project, bench, trial, gate)
                ):
                    continue
                for job in trial.jobs:
                    if (gate, job) not in seen and not (job.may_be_tolerated and trial.result == "failure"):
                        deliberate = _is_deliberate(project, workflow, gate, job, trial)
                        leaks.setdefault((gate, cause, deliberate), Leak(gate, cause, deliberate, bench)).faults[
                            job
                        ] = trial
                    seen.add((gate, job))
    skipped = {leak.gate for leak in leaks.values() if leak.cause is Cause.SKIPPED and not leak.deliberate}
    return [
        leak
        for leak in leaks.values()
        if leak.gate not in skipped or (leak.cause, leak.deliberate) == (Cause.SKIPPED, False)
    ]


def _cause(project: Project, bench: Bench, trial: Trial, gate: Job) -> Cause | None:
    run, job = trial.endings[0].run, trial.jobs[0]
    if run.states[gate.key].result == "skipped":
        if gate.key not in bench.in_force:
            return Cause.SKIPPED if _is_off_in_merge_queue_only(project, bench, gate) else None
        runs_when_healthy = trial.healthy.states[gate.key].result != "skipped" or not gate.condition.status_functions
        if runs_when_healthy and trial.result == "failure":
            return Cause.SKIPPED
    if trial.result == "cancelled":
        return Cause.IGNORES_CANCEL
    skips_others = any(run.states[need].result == "skipped" != trial.healthy.states[need].result for need in gate.needs)
    unread = job.key in gate.needs and not (skips_others and not verifies(project, bench.workflow, job))
    return Cause.IGNORES_FAILURE if unread else Cause.HIDDEN


def _is_off_in_merge_queue_only(project: Project, bench: Bench, gate: Job) -> bool:
    others = [each for each, _ in gate_trials(project, bench.workflow) if each is not bench]
    has_stand_in = any(bench.usual.states[key].result != "skipped" for key in bench.gates)
    return (
        bench.event.name == "merge_group"
        and not has_stand_in
        and any(each.usual.states[gate.key].result != "skipped" for each in others)
    )


def _is_deliberate(project: Project, workflow: Workflow, gate: Job, job: Job, trial: Trial) -> bool:
    run = trial.endings[0].run
    if run.states[gate.key].result == "skipped" and trial.result == "failure" and not gate.condition.status_functions:
        return False  # one cause for every job, whatever each is for
    if is_advisory(project, job) or job.may_be_tolerated or job.id in _allowed_failures(gate):
        return True
    if "outputs" in job.node and 2 * sum(step.may_be_tolerated for step in job.steps) >= len(job.steps) > 1:
        return True  # it is built never to fail, and reports through an output
    if _is_tried_again(project, workflow, job, trial) or _fails_open(project, workflow, job, trial):
        return True
    comments = comments_on(gate)
    if (
        trial.result == "cancelled"
        and re.search(r"(?i)cancel", comments)
        and re.search(r"(?i)\b(ok|fine|allow|accept|ignor|treat|tolerat|supersed)", comments)
    ):
        return True
    if any(job.id in line and excuses(line) for line in re.split(r"\.\s", comments)):
        return True
    is_aside = is_named_as_follow_up(job) and not verifies(project, workflow, job)
    return is_aside and run.disturbed <= {job.key, *gates_of(project, workflow)}


def _is_tried_again(project: Project, workflow: Workflow, job: Job, trial: Trial) -> bool:
    """Whether the fault starts a job with the same checks, which a real defect would fail as well."""

    def checks(each: Job) -> set[str]:
        return {tool.name for _, tool in job_tools(project, workflow, each) if tool.role is Role.VERDICT}

    states = trial.endings[0].run.states
    started = [key for key, state in trial.healthy.states.items() if state.result == "skipped" != states[key].result]
    return any(set() < checks(job) <= checks(workflow.jobs[key]) for key in started)


def _fails_open(project: Project, workflow: Workflow, job: Job, trial: Trial) -> bool:
    """Whether a job only chooses which checks start, and all of them start when it cannot choose."""
    if "outputs" not in job.node or may_verify(project, workflow, job):
        return False
    below = (
        workflow.graph.descendants([job.key]).intersection(trial.healthy.states).difference(gates_of(project, workflow))
    )
    ran = [workflow.jobs[key] for key in below if trial.healthy.states[key].result != "skipped"]
    return bool(ran) and not any(
        any(ending.run.states[each.key].result == "skipped" for ending in trial.endings)
        or any(read[0] == "needs" for read in each.handed.union(*(step.references for step in each.steps)))
        for each in ran
    )


def _allowed_failures(gate: Job) -> set[str]:
    given = [step.input("allowed-failures") for step in gate.steps if action_name(step.uses) == "re-actors/alls-green"]
    if any("${{" in text for text in given):
        return {word for text in given for word in re.findall(r"[\w-]+", text)} | set(gate.needs)
    return {name for text in given for name in listed_jobs(text)}


def _is_caught_in_merge_queue(project: Project, workflow: Workflow, leak: Leak) -> bool:
    catchers = catchers_for(project, workflow, leak.gate.key)
    queued = [
        trial
        for bench, trials in gate_trials(project, workflow)
        if bench.event.name == "merge_group"
        for trial in trials
    ]
    caught = {(job, trial.result) for trial in queued if trial.is_caught(catchers) for job in trial.jobs}
    return leak.cause is Cause.HIDDEN and all((job, trial.result) in caught for job, trial in leak.faults.items())


def _is_saved_by_leaked_ancestors(leak: Leak) -> bool:
    trial = leak.trial
    if leak.cause is not Cause.HIDDEN or not any(read[0] == "needs" for read in leak.gate.condition.references):
        return False
    trial.healthy.leaks_ancestors = True
    try:
        run = trial.healthy.situation.world.peek(
            lambda: trial.healthy.with_faults({trial.jobs[0].key: trial.result}), lambda: None
        )
    except Undecided:
        return False
    finally:
        trial.healthy.leaks_ancestors = False
    return run is not None and run.is_red(leak.gate.key)


def gate_level(project: Project, workflow: Workflow, gate: Job, proven: Level) -> tuple[Level, list[Moment]]:
    """A finding's level once it is known what stands behind the gate, and the reason if there is one."""
    if proven == "note":
        return proven, []
    if name := required_jobs(project, workflow).get(gate.key):
        return "error", [aside(f"`{name}` is required by {project.settings.required.sources[name]}")]
    if not precedes_merging(project, workflow):
        return "note", [aside("this workflow does not run before a merge")]
    if is_gated_by_callers(project, workflow):
        return "note", [aside("a failure of any job here fails the call, which the caller's gate waits for")]
    if is_placeholder(project, workflow, gate):
        return "note", [aside("nothing says that this job is meant as a gate")]
    if poller := polling_gate(project):
        return "note", [aside(f"{poller} waits for every check, and may catch this")]
    return proven, []


def leak_rule(cause: Cause, describe: Callable[[Leak], tuple[str, Place, str, str]]) -> Check:
    """`describe` gives the message, the place, its label and the help."""

    def check(project: Project, workflow: Workflow) -> Iterator[Finding]:
        for leak in leaks_of(project, workflow):
            if leak.cause is not cause:
                continue
            gate, trial = leak.gate, leak.trial
            plain = gates_of(project, workflow)[gate.key] is Kind.JUDGE and cause is not Cause.IGNORES_CANCEL
            level, remarks = gate_level(
                project, workflow, gate, "note" if leak.deliberate else "error" if plain else "warning"
            )
            if level != "note" and not trial.event.precedes_merging:
                level = "note"
                remarks.append(aside("the gate does not run before a merge"))
            if level != "note" and _is_caught_in_merge_queue(project, workflow, leak):
                level = "note"
                remarks.append(aside("on `merge_group` the gate catches this, so the merge queue still stops it"))
            if level != "note" and _is_saved_by_leaked_ancestors(leak):
                level = "warning"
                remarks.append(
                    aside(
                        "GitHub is reported to show indirect needs to a job's own `if`; "
                        "only that undocumented behaviour would catch this"
                    )
                )
            message, place, label, advice = describe(leak)
            yield Finding(
                cause.value,
                level,
                place,
                gate.id,
                message,
                (*story(trial, gate), *remarks),
                advice,
                label,
                escaped=tuple(job.id for job in leak.jobs),
                replay=replay_arguments(trial.event, trial.jobs[0], trial.result),
                remedy="gate",
                explains=range(gate.place.line, gate.node.last_line + 1),
            )

    return workflows_only(check)
