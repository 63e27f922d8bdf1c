"""Which jobs are gates: jobs whose purpose is to pass judgement on others."""

from enum import Enum
from functools import partial

from deadgate.catalog.catalog import action_name, words_in
from deadgate.catalog.roles import OPAQUE, POLLING, VERIFYING, Role
from deadgate.expressions.world import World
from deadgate.settings.model import lists_job
from deadgate.simulate.events import CALLED, events_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import (
    is_named_as_follow_up,
    is_release,
    job_tools,
    reads_result,
    roles_of,
    tools_of,
    verifies,
)
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Job, Step, Workflow, is_local

_GATE_WORDS = frozenset(
    """gate required status success successful succeeded pass passed ok green complete completed done
    conclusion all check checks ci final verdict mergeable finish""".split()
)
# With more steps than this, and work among them, a job is more than a gate.
_MOST_STEPS = 6
# With no more than this, a job may be a gate although it reads no result.
_FEW_STEPS = 4
_IDLE = frozenset({Role.OUTPUT, Role.FILTER})
_PAPERWORK = _IDLE | {Role.ASSERTION, Role.PROBE, Role.CHORE, Role.CHECKOUT, Role.GATE}


class Kind(Enum):
    JUDGE = "tries to fail on the results of its needs"
    IDLE = "does no work and comes last"
    DECLARED = "is required, or listed as a gate"
    OPAQUE = "hands the results to something that cannot be read"


@remembered
def precedes_merging(project: Project, workflow: Workflow) -> bool:
    events = [event for event in events_of(workflow) if event.precedes_merging]
    if [event.name for event in events] != [CALLED]:
        return bool(events)
    callers = callers_of(project, workflow)
    return not callers or any(event.precedes_merging for caller, _ in callers for event in events_of(caller))


@remembered
def callers_of(project: Project, workflow: Workflow) -> list[tuple[Workflow, Job]]:
    repository = project.repository
    others = repository.workflows if CALLED in workflow.triggers else []
    return [
        (other, job)
        for other in others
        for job in other.jobs.values()
        if job.uses and repository.called_workflow(job.uses) is workflow
    ]


@remembered
def gates_of(project: Project, workflow: Workflow) -> dict[str, Kind]:
    """In the order of the run."""
    found = {}
    for key, job in workflow.jobs.items():
        if kind := _kind(project, workflow, job):
            found[key] = kind
    for key in [key for key, kind in found.items() if kind is Kind.IDLE]:
        later = [workflow.jobs[each] for each in workflow.graph.descendants([key])]
        if any(
            job.key in found or not (is_named_as_follow_up(job) or is_release(project, workflow, job)) for job in later
        ):
            del found[key]  # a barrier that later checks wait on
    return found


def watchers_of(project: Project, workflow: Workflow) -> frozenset[str]:
    """The jobs whose checks stand between a fault and the merge."""
    return frozenset({*gates_of(project, workflow), *required_jobs(project, workflow)})


def _kind(project: Project, workflow: Workflow, job: Job) -> Kind | None:
    settings = project.settings
    if settings.advisory and lists_job(settings.advisory, workflow.source.path, job.id):
        return None
    listed = bool(settings.gates) and lists_job(settings.gates, workflow.source.path, job.id)
    if not job.needs and not listed and not any(read[0] == "needs" for read in job.references):
        return None
    required = bool(job.needs) and job.key in required_jobs(project, workflow)
    looks = _looks_at_results(job)
    if not (listed or required or looks or _may_be_idle(project, job)):
        return None
    if not listed and (_verifies_itself(project, workflow, job) or _tests_an_action(project, workflow, job)):
        return None
    roles = roles_of(project, workflow, job)
    if looks and _judges(job, roles):
        return Kind.JUDGE
    if listed or (required and Role.PUBLISH not in roles and _only_follows_up(job, roles)):
        return Kind.DECLARED
    if not job.needs or is_named_as_follow_up(job):
        return None
    if (
        _is_handed_results(job)
        and roles & (OPAQUE | VERIFYING)
        and not roles & {Role.NOTIFY, Role.PUBLISH, Role.REQUEST}
    ):
        always_runs = job.condition.status_functions - {"failure"}
        return Kind.OPAQUE if always_runs and _is_named_as_gate(job) and len(job.steps) <= _MOST_STEPS else None
    return Kind.IDLE if _is_idle(project, workflow, job) and precedes_merging(project, workflow) else None


def _is_named_as_gate(job: Job) -> bool:
    return bool(words_in(job.labels) & (_GATE_WORDS | {"result", "results"}))


def _only_follows_up(job: Job, roles: frozenset[Role]) -> bool:
    """A required job with opaque work of its own is a check, unless it is set to run whatever its needs do."""
    return not roles & OPAQUE or bool(job.condition.status_functions) or _is_handed_results(job)


def _is_handed_results(job: Job) -> bool:
    return any(map(reads_result, job.handed.union(*(step.references for step in job.steps))))


def _looks_at_results(job: Job) -> bool:
    if job.condition.status_functions or any(map(reads_result, job.references)):
        return True
    return len(job.steps) <= _FEW_STEPS and any(
        step.condition.status_functions & {"failure", "cancelled"} for step in job.steps
    )


def _may_be_idle(project: Project, job: Job) -> bool:
    """A short job with no action that does anything."""
    actions = {action_name(step.uses) for step in job.steps if step.uses}
    return 0 < len(job.steps) <= _FEW_STEPS and actions <= project.catalog.monitors


def _verifies_itself(project: Project, workflow: Workflow, job: Job) -> bool:
    def is_handed(step: Step | None) -> bool:
        return any(map(reads_result, job.handed | (step.references if step else set())))

    # A script called `check-results` that is handed the results is not a test.
    tools = job_tools(project, workflow, job)
    return any(tool.role in VERIFYING and not (tool.guessed and is_handed(step)) for step, tool in tools)


def _tests_an_action(project: Project, workflow: Workflow, job: Job) -> bool:
    """Whether a job hands results to the repository's own action, and fails unless that action fails."""

    def fails_after(tried: Step, outcome: str) -> bool:
        scope = Situation(project, workflow, World()).scope.extended({"steps": {tried.id: {"outcome": outcome}}})
        return any(
            ("steps", tried.id, "outcome") in step.condition.references
            and any(tool.role is Role.ASSERTION for tool in tools_of(project, workflow, job, step))
            and scope.world.is_possible(partial(step.condition.holds, scope))
            for step in job.steps
        )

    tolerated = (step for step in job.steps if is_local(step.uses) and step.may_be_tolerated)
    return any(fails_after(step, "success") and not fails_after(step, "failure") for step in tolerated)


def _judges(job: Job, roles: frozenset[Role]) -> bool:
    """Whether a job tries to fail on results or statuses, whether or not that code can be reached."""
    if roles & {Role.GATE, Role.POLL_ALL}:
        return not job.uses or _is_handed_results(job)
    if Role.ASSERTION not in roles or Role.PUBLISH in roles:
        return False
    named, follows_up = _is_named_as_gate(job), is_named_as_follow_up(job)
    steps_look = (
        any(step.condition.status_functions - {"always"} for step in job.steps) or ("job", "status") in job.references
    )
    sees = _is_handed_results(job) or bool(roles & POLLING) or steps_look
    if not roles <= _PAPERWORK | POLLING:
        return sees and named and not follows_up and 0 < len(job.steps) <= _MOST_STEPS
    if job.uses and not _is_handed_results(job):
        return False
    if "outputs" in job.node and not named:
        return False
    only_judges = roles <= _PAPERWORK - {Role.CHORE}
    if sees and job.condition.status_functions != {"failure"}:
        return named or not follows_up or (_is_handed_results(job) and only_judges)
    runs_to_fail = job.condition.status_functions - {"always"} or any(map(reads_result, job.condition.references))
    reads_outputs = any(read[0] == "needs" for step in job.steps for read in step.references)
    return (
        bool((runs_to_fail and roles <= _IDLE | {Role.ASSERTION, Role.CHORE}) or (reads_outputs and named))
        and not follows_up
    )


def _is_idle(project: Project, workflow: Workflow, job: Job) -> bool:
    scripts = [script for step in job.steps if (script := step.run or step.input("script"))]
    if "outputs" in job.node or "environment" in job.node or not scripts:
        return False
    tools = job_tools(project, workflow, job)
    if any(tool.role not in _IDLE and not (tool.role is Role.CHORE and step and step.uses) for step, tool in tools):
        return False
    reports = (
        any(step.node.templated for step in job.steps) or sum(script.strip().count("\n") + 1 for script in scripts) > 3
    )
    words = words_in(job.labels)
    announces_failure = words & {"failed", "failure", "fail", "skip", "skipped"} and "passed" not in words
    explains = job.condition.status_functions == {"failure"} or any("GITHUB_STEP_SUMMARY" in each for each in scripts)
    if (reports and not _is_named_as_gate(job)) or (explains and not words & _GATE_WORDS) or announces_failure:
        return False
    above = (workflow.jobs[key] for key in workflow.graph.ancestors([job.key]))
    return any(verifies(project, workflow, each) or roles_of(project, workflow, each) & OPAQUE for each in above)


def is_placeholder(project: Project, workflow: Workflow, gate: Job) -> bool:
    """An idle job that sums up nothing, and does not speak of a verdict: it may stand in for work yet to be written."""
    if gates_of(project, workflow).get(gate.key) is not Kind.IDLE or _is_named_as_gate(gate) or len(gate.needs) > 1:
        return False
    printed = words_in(" ".join(step.run for step in gate.steps))
    return "echo" in printed and not printed & _GATE_WORDS and not workflow.jobs[gate.needs[0]].has_many_checks


def is_gated_by_callers(project: Project, workflow: Workflow) -> bool:
    callers = callers_of(project, workflow)
    only_called = all(event.name == CALLED or not event.precedes_merging for event in events_of(workflow))
    return only_called and any(
        job.key in caller.graph.ancestors(gates_of(project, caller)) and precedes_merging(project, caller)
        for caller, job in callers
    )


@remembered
def polling_gate(project: Project) -> str:
    """A job that waits for every check on a commit, if the repository has one."""
    for workflow in project.repository.workflows:
        for job in workflow.jobs.values():
            polls = any(
                step.uses
                and project.catalog.action_role(step.uses) is Role.POLL_ALL
                and not (step.input("check-name") or step.input("check-regexp"))
                for step in job.steps
            )
            if polls and precedes_merging(project, workflow):
                return f"`{job.id}` in {workflow.source.path.rpartition('/')[2]}"
    return ""
