from collections.abc import Iterator

from deadgate.expressions.unknowns import marker
from deadgate.expressions.values import Unknown
from deadgate.expressions.world import World
from deadgate.findings import Finding, Moment
from deadgate.rules.leaks import gate_level
from deadgate.rules.rule import Rule, workflows_only
from deadgate.simulate.events import DEFAULT_TYPES, PULL_REQUESTS, Event, events_of
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project
from deadgate.simulate.reach import can_start
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Job, Workflow

_DRAFT = Unknown("github.event.pull_request.draft", "boolean").text
_BRINGS_CHANGES = (*DEFAULT_TYPES, "ready_for_review", "closed", "converted_to_draft")


def _situation(project: Project, workflow: Workflow, event: Event, action: str, draft: bool) -> Situation:
    world = World()
    world.pin(marker("github.event.action", event.types), action)
    world.pin(_DRAFT, str(draft).lower())
    return Situation(project, workflow, world, event)


def _skipping_action(project: Project, workflow: Workflow, event: Event, job: Job) -> str:
    """An action that brings no new commit and skips the job, where a push under the same conditions runs it."""
    pushed = _situation(project, workflow, event, "synchronize", False)
    if "synchronize" not in event.types or not pushed.world.satisfy(lambda: can_start(pushed, job)):
        return ""
    for action in (action for action in event.types if action not in _BRINGS_CHANGES):
        later = _situation(project, workflow, event, action, False)
        later.world.facts = pushed.world.facts | later.world.facts
        if later.world.attempt(lambda later=later: not can_start(later, job)) is not None:  # type: ignore[misc]
            return action
    if "ready_for_review" not in event.types:
        drafted = _situation(project, workflow, event, "synchronize", True)
        return "draft" if drafted.world.attempt(lambda: can_start(drafted, job)) is None else ""
    return ""


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    required = required_jobs(project, workflow)
    for key in {**gates_of(project, workflow), **required}:
        job = workflow.jobs[key]
        if job.has_many_checks or "${{" in job.node.text("name"):
            continue  # when skipped, these report under another name
        for event in (event for event in events_of(workflow) if event.name in PULL_REQUESTS):
            if not (action := _skipping_action(project, workflow, event, job)):
                continue
            place = job.place_of_value("if") if "if" in job.node else job.place_of_key("needs")
            if action == "draft":
                story = [
                    "a push to a draft skips it",
                    "marking the pull request ready starts no run",
                    "the skip stands, and counts as passing",
                ]
                advice = "add `ready_for_review` to the trigger's `types`"
            else:
                story = [
                    "it fails on a commit",
                    f"a later `{action}` event starts a run that skips it",
                    "only the latest run counts, and the skip passes",
                ]
                advice = f"run it on `{action}` too, or move that trigger to a workflow of its own"
            level, remarks = gate_level(project, workflow, job, "warning")
            message = f"a skip can stand in for the result of `{job.id}`"
            yield Finding(
                "skip-replaces-result",
                level,
                place,
                job.id,
                message,
                (*(Moment(text, place) for text in story), *remarks),
                advice,
                cause=f"{place.path}:{action}",
            )


RULE = Rule(
    "skip-replaces-result",
    "A label, edit or draft event leaves a skip standing in for the real result.",
    """Only a workflow's latest run on a commit counts. If adding a label starts a run that skips the check, the skip
    replaces a failure. A check that is skipped for drafts never runs unless `ready_for_review` is among the
    trigger's types. This applies to gates and to known required checks.""",
    """
    on:
      pull_request:
        types: [opened, synchronize, reopened, labeled]
    jobs:
      test:
        if: github.event.action != 'labeled'
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    """
    on:
      pull_request:
        types: [opened, synchronize, reopened, labeled]
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    workflows_only(_check),
    required=("test",),
)
