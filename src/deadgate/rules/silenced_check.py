from collections.abc import Iterator

from deadgate.findings import Finding, Moment
from deadgate.rules.intent import excuses, is_advisory
from deadgate.rules.rule import Rule, Unit, brief, workflows_only
from deadgate.rules.swallowed import Loss, Swallowed, swallowed_rule
from deadgate.rules.witness import replay_arguments
from deadgate.shell.host import Guard
from deadgate.simulate.events import events_of
from deadgate.simulate.gates import gates_of, precedes_merging
from deadgate.simulate.names import required_jobs
from deadgate.simulate.ordinary import runs_on
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import verifies
from deadgate.workflow.model import Workflow


def _describe(found: Swallowed) -> tuple[str, str, str]:
    message = f"{found.subject} is told not to fail"
    if found.escape.faulty.tolerated_by:
        advice = "remove it; to keep later steps running, give them `if: ${{ !cancelled() }}`"
        return message, "`continue-on-error` turns the step's failure into success", advice
    if weakness := found.escape.target.weakness:
        flag = next((word for word in weakness["when"] if word.partition("=")[0] in found.text), weakness["when"][0])
        return message, f"`{flag}` makes it exit 0", f"remove `{flag}`"
    if fallback := found.frame(Guard.OR):
        return (
            message,
            f"`|| {brief(fallback, 30)}` replaces its status",
            "remove the fallback, or say in a comment why this may fail",
        )
    return message, "`set +e` lets the script carry on, and the status is never read", "save `$?`, and exit with it"


def _tolerated_jobs(project: Project, workflow: Workflow) -> Iterator[Finding]:
    for job in workflow.jobs.values():
        if job.node.text("continue-on-error") == "true" and verifies(project, workflow, job):
            event = next((event for event in events_of(workflow) if runs_on(project, workflow, event, job)), None)
            if event is None:
                continue
            below = workflow.graph.descendants([job.key])
            gate = next((workflow.jobs[key] for key in gates_of(project, workflow) if key in below), None)
            chosen = (
                is_advisory(project, job) or excuses(job.header_comments) or job.key in required_jobs(project, workflow)
            )
            seen = f"`{gate.id}` is told that it succeeded" if gate else "its own check is red, but the run succeeds"
            yield Finding(
                "silenced-check",
                "warning" if gate and not chosen and precedes_merging(project, workflow) else "note",
                job.place_of_key("continue-on-error"),
                job.id,
                f"the job `{job.id}` is told not to fail",
                (Moment(f"`{job.id}` fails", job.place), Moment(seen, gate.place if gate else None)),
                "remove `continue-on-error`, or say in a comment why this may fail",
                "jobs that need this one see 'success'",
                escaped=(job.id,),
                replay=replay_arguments(event, job),
            )


def _check(project: Project, unit: Unit) -> Iterator[Finding]:
    yield from swallowed_rule(Loss.SILENCED, _describe)(project, unit)
    yield from workflows_only(_tolerated_jobs)(project, unit)


RULE = Rule(
    "silenced-check",
    "A check is told not to fail: `|| true`, `continue-on-error`, `--exit-zero`.",
    """These are often added to get past a bad day, or to let later steps run, and then stay. It is a note where a name
    such as "experimental" or a comment says that the failure is accepted, or where something else is done about
    it.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pytest || true
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pytest
    """,
    _check,
)
