"""`deadgate simulate`: which workflows start, what each job does and why, and what becomes of the merge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from deadgate.errors import ExpressionError, InputError, Undecided
from deadgate.expressions.parser import parse
from deadgate.expressions.syntax import references, unparse
from deadgate.expressions.template import ALWAYS_TRUE
from deadgate.expressions.unknowns import is_known, marker
from deadgate.expressions.values import to_string
from deadgate.expressions.world import World
from deadgate.simulate.changes import assume_changes, is_path_filtered, starts_on
from deadgate.simulate.events import Event, events_of
from deadgate.simulate.gates import gates_of, watchers_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.ordinary import ordinary_run
from deadgate.simulate.project import Project
from deadgate.simulate.run import RED, Run
from deadgate.simulate.situation import Situation
from deadgate.simulate.trials import endings_of
from deadgate.spelling import nearest
from deadgate.workflow.model import Job, Workflow

Merge = Literal["blocked", "pending", "let through", "undecided"]


@dataclass(slots=True)
class Scenario:
    event: str = "pull_request"
    # By job id: "failure" or "cancelled".
    faults: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, str] = field(default_factory=dict)
    changed: Sequence[str] | None = None


class JobOutcome(NamedTuple):
    job: str
    result: str
    why: str
    # Its check counts towards the merge, and whether it then stands in the way.
    decides: bool
    blocks: Literal["", "blocked", "pending", "undecided"]


class WorkflowOutcome(NamedTuple):
    path: str
    started: bool
    why: str
    jobs: list[JobOutcome]
    # The unknowns that were given a value so that jobs would run.
    assumed: dict[str, str]


class Basis(StrEnum):
    """The checks that decide a merge."""

    REQUIRED = "required checks"
    REQUIRED_AND_GATES = "required checks and gates"
    GATES = "gates"
    ALL = "all checks"


class Outcome(NamedTuple):
    event: str
    workflows: list[WorkflowOutcome]
    merge: Merge
    why: str
    basis: Basis


def _basis(project: Project, started: Sequence[Workflow]) -> Basis:
    required = project.settings.required
    if required.complete or required.sources:
        return Basis.REQUIRED if required.complete else Basis.REQUIRED_AND_GATES
    return Basis.GATES if any(gates_of(project, workflow) for workflow in started) else Basis.ALL


def what_if(project: Project, workflows: Sequence[Workflow], scenario: Scenario) -> Outcome:
    _check_names(workflows, scenario)
    basis = _basis(project, [workflow for workflow in workflows if _event_of(workflow, scenario)])
    outcomes = [_play(project, workflow, scenario, basis) for workflow in workflows]
    for merge, verb in (("blocked", "is red"), ("pending", "never reports"), ("undecided", "may be red")):
        names = [f"`{job.job}`" for outcome in outcomes for job in outcome.jobs if job.blocks == merge]
        if names:
            return Outcome(scenario.event, outcomes, merge, f"{', '.join(dict.fromkeys(names))} {verb}", basis)  # type: ignore[arg-type]
    return Outcome(scenario.event, outcomes, "let through", "no check that counts is red or pending", basis)


def _check_names(workflows: Sequence[Workflow], scenario: Scenario) -> None:
    known = {job.id for workflow in workflows for job in workflow.jobs.values()}
    in_values = [name.split(".")[1] for name in scenario.values if name.lower().startswith("needs.")]
    for name in [*scenario.faults, *in_values]:
        if name.lower() not in map(str.lower, known):
            raise InputError(f"there is no job `{name}`{nearest(name, known)}")


def _event_of(workflow: Workflow, scenario: Scenario) -> Event | None:
    events = [event for event in events_of(workflow) if ("tag" if event.tag else event.name) == scenario.event]
    twins = [
        event
        for event in events_of(workflow)
        if (scenario.event, event.name) == ("pull_request", "pull_request_target")
    ]
    return next(iter(events + twins), None)


def _play(project: Project, workflow: Workflow, scenario: Scenario, basis: Basis) -> WorkflowOutcome:
    event, path = _event_of(workflow, scenario), workflow.source.path
    required, gates = required_jobs(project, workflow), gates_of(project, workflow)
    deciding = set(workflow.jobs) if basis is Basis.ALL else {*required, *(() if basis is Basis.REQUIRED else gates)}
    if event is None or (scenario.changed is not None and not starts_on(event, scenario.changed)):
        why = "its `paths` filter matches no changed file" if event else f"it has no `{scenario.event}` trigger"
        waits = scenario.event in ("pull_request", "merge_group") and "workflow_call" not in workflow.triggers
        pending = [
            key for key in required if waits and not _reported_elsewhere(project, workflow, required[key], scenario)
        ]
        return WorkflowOutcome(
            path,
            False,
            why,
            [
                JobOutcome(workflow.jobs[key].id, "pending", "it is required, and never reports", True, "pending")
                for key in pending
            ],
            {},
        )
    faults = _faults(project, workflow, scenario, set())
    healthy = _healthy_run(project, workflow, event, scenario, faults)
    world = healthy.situation.world
    try:
        endings = endings_of(healthy, faults, watchers_of(project, workflow))
        runs = [(ending.run, ending.guessed) for ending in endings] or [(healthy.with_faults(faults), False)]
    except Undecided:
        runs = []
    jobs = [_outcome(job, runs, key in deciding, key in required) for key, job in workflow.jobs.items()]
    why = (
        "its `paths` filter is taken to match"
        if is_path_filtered(event) and scenario.changed is None
        else f"it runs on `{event.name}`"
    )
    return WorkflowOutcome(path, True, why, jobs, world.pinned())


def _reported_elsewhere(project: Project, workflow: Workflow, name: str, scenario: Scenario) -> bool:
    for other in project.repository.workflows:
        event = _event_of(other, scenario) if other is not workflow else None
        if (
            event
            and (scenario.changed is None or starts_on(event, scenario.changed))
            and name in required_jobs(project, other).values()
        ):
            return True
    return False


def _faults(project: Project, workflow: Workflow, scenario: Scenario, seen: set[Workflow]) -> dict[str, str]:
    """A fault in a called workflow is a fault of the job that calls it."""
    given = {name.lower(): result for name, result in scenario.faults.items()}
    faults = {key: given[key] for key in workflow.jobs if key in given}
    for key, job in workflow.jobs.items() if not faults else ():
        callee = project.repository.called_workflow(job.uses)
        if callee and callee not in seen:
            inner = _faults(project, callee, scenario, seen | {workflow})
            felt = [
                result for each, result in inner.items() if callee.jobs[each].node.text("continue-on-error") != "true"
            ]
            faults |= {key: felt[0]} if felt else {}
    return faults


def _healthy_run(
    project: Project, workflow: Workflow, event: Event, scenario: Scenario, faults: Mapping[str, str]
) -> Run:
    """The same ordinary run as a rule starts from, so that a witness replays exactly."""
    gates = list(gates_of(project, workflow))
    first = workflow.graph.up_to(watchers_of(project, workflow))
    keys = sorted(workflow.jobs, key=lambda key: key not in first)
    for wanted in (gates, [*faults, *gates]):
        situation = Situation(project, workflow, World(), event)
        if scenario.changed is not None:
            assume_changes(project, workflow, scenario.changed, situation.world)
        for name, value in scenario.values.items():
            _assume(situation, workflow, name, value)
        run = ordinary_run(situation, keys, gates, [workflow.jobs[key] for key in wanted])
        if all(run.states[key].result != "skipped" for key in faults):
            break
    return run


def _assume(situation: Situation, workflow: Workflow, name: str, value: str) -> None:
    world = situation.world
    try:
        expression = parse(name)
    except ExpressionError as error:
        raise InputError(f"--set {name}: {error}") from None
    read = next(references(expression), ("",))
    if len(read) == 4 and read[0] == "needs" and read[2] == "outputs":
        job = workflow.jobs.get(read[1])
        declared = [key.lower() for key in job.node.map("outputs")] if job and not job.uses else [read[3]]
        if read[3] not in declared:
            raise InputError(f"--set {name}: that job has no output `{read[3]}`{nearest(read[3], declared)}")
        if job:
            world.pin(marker(f"needs.{job.id}.outputs.{read[3]}"), value)
    elif read[0] not in ("github", "inputs", "vars") or len(read) < 2:
        raise InputError(f"--set takes needs.JOB.outputs.NAME, or a name under github, inputs or vars; not `{name}`")
    elif not is_known(text := to_string(situation.scope.evaluate(expression))):
        world.satisfy(lambda: world.test("equals", text, value))


def _outcome(job: Job, runs: list[tuple[Run, bool]], decides: bool, required: bool) -> JobOutcome:
    run = next((run for run, _ in runs if run.is_red(job.key)), runs[0][0]) if runs else None
    split = len({run.states[job.key].check for run, _ in runs}) > 1 and any(guessed for _, guessed in runs)
    doubt = (
        ""
        if run is None or run.is_red(job.key)
        else run.doubt_about([job.key])
        if job.key in run.judges
        else run.states[job.key].doubt
    )
    if run is None or split or doubt:
        return JobOutcome(
            job.id,
            "unknown",
            doubt or "it depends on something that is not modelled",
            decides,
            "undecided" if decides else "",
        )
    result = run.states[job.key].check
    renamed = result == "skipped" and job.has_many_checks and (required or job.key in run.judges)
    blocks: Literal["", "blocked", "pending"] = (
        "blocked" if decides and result in RED else "pending" if decides and renamed else ""
    )
    return JobOutcome(job.id, result, _why(job, run), decides, blocks)


def _why(job: Job, run: Run) -> str:
    state, jobs = run.states[job.key], run.workflow.jobs
    if state.check == "skipped":
        unclean = [need for need in job.needs if not run.states[need].clean]
        if not unclean or job.condition.status_functions - {"success"}:
            return f"its condition is false: {unparse(job.condition.expression)}"
        need = min(unclean, key=lambda need: run.states[need].result not in RED)
        ending = {"failure": "failed", "cancelled": "was cancelled", "skipped": "was skipped"}.get(
            run.states[need].result, "follows a job that did not succeed"
        )
        return f"it needs `{jobs[need].id}`, which {ending}"
    if job.key in run.faults:
        return "as asked" + ("; `continue-on-error` hides that from later jobs" if state.result != state.check else "")
    if job.key in run.judges or job.key in run.disturbed:
        seen = sorted({run.states[need].result for need in job.needs})
        return f"it sees {', '.join(seen)}, and {'fails' if state.check == 'failure' else 'passes'}"
    return (
        "its needs succeeded"
        if job.needs
        else "nothing holds it back"
        if job.condition is ALWAYS_TRUE
        else "its condition is true"
    )
