from collections.abc import Iterator

from deadgate.expressions.unknowns import is_known
from deadgate.findings import Finding, Moment, aside
from deadgate.rules.rule import Rule, workflows_only
from deadgate.simulate.events import MERGING, PULL_REQUESTS, Event, events_of
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import checks_of, required_jobs
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import verifies
from deadgate.simulate.reach import can_run
from deadgate.workflow import globs
from deadgate.workflow.model import Job, Workflow


def _accepts(event: Event, kind: str, name: str) -> bool:
    if kind in event.filters:
        return globs.passes(event.filters.texts(kind), name)
    return not globs.passes(event.filters.texts(f"{kind}-ignore"), name)


def _start_together(one: Event, other: Event) -> bool:
    """One change can touch files on both sides of two path filters, so only branches keep workflows apart."""
    same_kind = one.name == other.name or (one.name in PULL_REQUESTS and other.name in PULL_REQUESTS)
    patterns = [pattern for event in (one, other) for pattern in event.filters.texts("branches")]
    branches = [sample for pattern in patterns for sample in globs.samples(pattern)] or ["main"]
    return same_kind and any(_accepts(one, "branches", name) and _accepts(other, "branches", name) for name in branches)


def _runs_beside(project: Project, workflow: Workflow, job: Job, elsewhere: Workflow, twin: Job) -> bool:
    if elsewhere is workflow:
        # Gates that share a name are judged together, and exclusive conditions are one job written twice.
        gates = gates_of(project, workflow)
        related = {job.key, twin.key} <= gates.keys() or job.key in workflow.graph.ancestors([twin.key])
        return (
            not related
            and not ("if" in job.node and "if" in twin.node)
            and any(
                can_run(project, workflow, event, job, twin) for event in events_of(workflow) if event.name in MERGING
            )
        )
    pairs = [
        (one, other)
        for one in events_of(workflow)
        for other in events_of(elsewhere)
        if one.name in MERGING and one.precedes_merging and other.precedes_merging
    ]
    return any(
        _start_together(one, other)
        and can_run(project, workflow, one, job)
        and can_run(project, elsewhere, other, twin)
        for one, other in pairs
    )


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    required = project.settings.required.sources
    for key in required_jobs(project, workflow):
        job = workflow.jobs[key]
        names = {check.name for check in checks_of(project, workflow, job) if is_known(check.name)} & required.keys()
        for elsewhere in dict.fromkeys([workflow, *project.repository.workflows]):
            for twin in (elsewhere.jobs[each] for each in required_jobs(project, elsewhere)):
                shared = sorted(names & {check.name for check in checks_of(project, elsewhere, twin)})
                # Report the one that is likelier to be the impostor; between equals, the first.
                ranks = [
                    (bool(each.needs) or verifies(project, where, each), each.place)
                    for where, each in ((workflow, job), (elsewhere, twin))
                ]
                if shared and ranks[0] < ranks[1] and _runs_beside(project, workflow, job, elsewhere, twin):
                    other = f"`{twin.id}` in {elsewhere.source.path.rpartition('/')[2]}"
                    yield Finding(
                        "duplicate-check-name",
                        "error",
                        job.place_of_value("name") if "name" in job.node else job.place,
                        job.id,
                        f"the required check `{shared[0]}` is also reported by {other}",
                        (
                            Moment(f"one change starts both `{job.id}` and {other}", twin.place),
                            Moment(
                                f"whichever passes first satisfies `{shared[0]}` before the other has reported",
                                job.place,
                            ),
                            aside(f"`{shared[0]}` is required by {required[shared[0]]}"),
                        ),
                        "give each job a name of its own, and require both",
                        cause=shared[0],
                    )


RULE = Rule(
    "duplicate-check-name",
    "An unrelated job can report a required name, and pass before the real one has reported.",
    """A required check is matched by name alone. A twin workflow with the opposite `paths` filter is the usual case: a
    change that touches both sides starts both. This rule applies only where the required checks are known.""",
    """
    on: pull_request
    jobs:
      build:
        runs-on: ubuntu-latest
        steps:
          - run: make build
      test:
        needs: build
        runs-on: ubuntu-latest
        steps:
          - run: make test
      docs:
        name: test
        runs-on: ubuntu-latest
        steps:
          - run: make docs
    """,
    """
    on: pull_request
    jobs:
      build:
        runs-on: ubuntu-latest
        steps:
          - run: make build
      test:
        needs: build
        runs-on: ubuntu-latest
        steps:
          - run: make test
      docs:
        runs-on: ubuntu-latest
        steps:
          - run: make docs
    """,
    workflows_only(_check),
    required=("build", "test"),
)
