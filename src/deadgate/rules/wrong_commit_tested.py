from collections.abc import Iterator

from deadgate.catalog.catalog import words_in
from deadgate.catalog.roles import OPAQUE, Role
from deadgate.findings import Finding, Moment
from deadgate.rules.intent import comments_on
from deadgate.rules.rule import Rule, workflows_only
from deadgate.simulate.events import Event, events_of
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import tools_of
from deadgate.simulate.reach import can_run
from deadgate.workflow.model import Job, Step, Workflow, references_in

_CHECKED_OUT = {"pull_request_target": "the base branch", "workflow_run": "the default branch"}
_FETCHING_WORDS = frozenset({"pr", "pull", "merge", "checkout", "patch", "fetch"})
# These get the change from GitHub's API.
_ASK_GITHUB = ("actions/dependency-review", "wagoid/commitlint", "gitleaks/gitleaks")
_BRINGS_CODE = frozenset({Role.CHECKOUT, Role.DOWNLOAD, Role.POLL})


def _check_on_bare_checkout(project: Project, workflow: Workflow, job: Job) -> tuple[Step, Step] | None:
    """The checkout and the first check after it, when nothing else brings the change into the job."""
    steps = [(step, tools_of(project, workflow, job, step)) for step in job.steps]
    sources = [step for step, tools in steps if any(tool.role in _BRINGS_CODE for tool in tools)]
    if (
        len(sources) != 1
        or not sources[0].uses.lower().startswith("actions/checkout")
        or sources[0].input("ref")
        or sources[0].input("repository")
    ):
        return None
    shared = job.handed | references_in(workflow.node.map("env").templated)
    for step, tools in steps[job.steps.index(sources[0]) + 1 :]:
        reads = any(read[:2] == ("github", "event") or read == ("github", "head_ref") for read in step.handed | shared)
        fetches = any(tool.role in OPAQUE and words_in(tool.name) & _FETCHING_WORDS for tool in tools)
        if reads or fetches or "GITHUB_EVENT_PATH" in step.run:
            return None  # it looks at the change by other means
        if any(
            tool.role is Role.VERDICT and not tool.guessed and not tool.name.startswith(_ASK_GITHUB) for tool in tools
        ):
            return sources[0], step
    return None


def _follows_changes(project: Project, event: Event) -> bool:
    """After a run on the default branch itself, its tip is near enough to the commit."""
    if event.name != "workflow_run":
        return True
    upstream = [
        each for each in project.repository.workflows if each.node.text("name") in event.filters.texts("workflows")
    ]
    starts = [start for each in upstream for start in events_of(each)]
    usual = (["main"], ["master"])
    return event.filters.texts("branches") not in usual and any(
        start.name == "pull_request" or (start.name == "push" and start.filters.texts("branches") not in usual)
        for start in starts
    )


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    for event in (event for event in events_of(workflow) if event.name in _CHECKED_OUT and event.types != ("closed",)):
        for job in workflow.jobs.values():
            found = _check_on_bare_checkout(project, workflow, job)
            if not found or not can_run(project, workflow, event, job):
                continue
            checkout, check = found
            knows = any(
                word in (comments_on(checkout) + checkout.labels).lower()
                for word in ("base", "trusted", "default branch")
            )
            yield Finding(
                "wrong-commit-tested",
                "warning"
                if _follows_changes(project, event) and not knows and "pull_request" not in workflow.triggers
                else "note",
                checkout.place_of_value("uses"),
                job.id,
                f"`{job.id}` checks {_CHECKED_OUT[event.name]}, not the change",
                (
                    Moment(f"a change breaks `{check.title}`", check.place),
                    Moment(f"on `{event}` the checkout gives {_CHECKED_OUT[event.name]}", checkout.place),
                    Moment("the check passes"),
                ),
                "run this check on `pull_request`; never check out a stranger's code under a privileged trigger",
            )


RULE = Rule(
    "wrong-commit-tested",
    "The check runs on code other than the change.",
    """Under `pull_request_target` a plain checkout gives the base branch, and under `workflow_run` the default branch,
    so the tests pass whatever the change does. Run the check on `pull_request`. Checking out the pull request
    under these triggers instead would hand its author the repository's secrets.""",
    """
    on: pull_request_target
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - uses: actions/checkout@v5
          - run: make test
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - uses: actions/checkout@v5
          - run: make test
    """,
    workflows_only(_check),
)
