from collections.abc import Iterator

from deadgate.catalog.roles import OPAQUE, Role
from deadgate.expressions.syntax import Constant, walk
from deadgate.findings import Finding, Moment
from deadgate.rules.constants import defect_rule
from deadgate.rules.defects import Flaw
from deadgate.rules.filters import dead_filters
from deadgate.rules.rule import Rule, Unit, listed
from deadgate.simulate.events import Event, events_of
from deadgate.simulate.gates import gates_of
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import roles_of, verifies
from deadgate.simulate.reach import may_run
from deadgate.workflow.model import Job, Workflow

# Nobody watches these start, so a run with nothing in it goes unnoticed.
_UNWATCHED = ("schedule", "merge_group", "pull_request")


def _does_work(project: Project, workflow: Workflow, job: Job) -> bool:
    if job.key in gates_of(project, workflow):
        return False
    return verifies(project, workflow, job) or (
        "outputs" not in job.node
        and bool(
            roles_of(project, workflow, job)
            & (OPAQUE | {Role.PUBLISH, Role.BUILD, Role.VERDICT, Role.POLL, Role.NOTIFY})
        )
    )


def _is_placeholder(workflow: Workflow, event: Event, idle: list[Job]) -> bool:
    """A check of a pull request's title or labels has nothing to do in a queue, but must still report there."""
    about_request = all(
        any("pull_request" in read for read in job.references) or not any("checkout" in step.uses for step in job.steps)
        for job in idle
    )
    comments = workflow.source.comments(1, idle[0].node.last_line).replace("merge queue", "merge_group")
    return event.name == "merge_group" and (about_request or event.name in comments)


def idle_triggers(project: Project, workflow: Workflow) -> Iterator[Finding]:
    jobs = list(workflow.jobs.values())
    if len(workflow.triggers) < 2 or not any(job.condition.references for job in jobs):
        return
    events = events_of(workflow)
    for event in (event for event in events if event.name in _UNWATCHED):
        if any(may_run(project, workflow, event, job) and _does_work(project, workflow, job) for job in jobs):
            continue
        idle = [
            job
            for job in jobs
            if verifies(project, workflow, job) and any(may_run(project, workflow, other, job) for other in events)
        ]
        literals = {
            node.value
            for job in jobs
            for part in (job, *job.steps)
            for node in walk(part.condition.expression)
            if isinstance(node, Constant)
        }
        if idle:
            job = next((job for job in idle if "if" in job.node), idle[0])
            place = job.place_of_value("if")
            yield Finding(
                "never-runs",
                "note" if event.name in literals or _is_placeholder(workflow, event, idle) else "warning",
                place,
                job.id,
                f"`{event}` starts the workflow, but runs no check",
                (
                    Moment(
                        f"on `{event}`, {listed([job.id for job in idle])} "
                        f"{'is' if len(idle) == 1 else 'are'} always skipped",
                        place,
                    ),
                    Moment("the run succeeds"),
                ),
                f"let the condition hold on `{event}`, or remove the trigger",
            )


def _check(project: Project, unit: Unit) -> Iterator[Finding]:
    yield from defect_rule(Flaw.NEVER)(project, unit)
    if isinstance(unit, Workflow):
        yield from idle_triggers(project, unit)
        yield from dead_filters(project, unit)


RULE = Rule(
    "never-runs",
    "A check runs under none of its triggers, a trigger runs no check, or a filter names a workflow that is gone.",
    """Triggers, matrix values and files get renamed, and the conditions and filters that name them do not. The job or
    step is then skipped for ever, and a skip is green.""",
    """
    on: pull_request
    jobs:
      test:
        if: github.event_name == 'pull_request_target'
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    _check,
)
