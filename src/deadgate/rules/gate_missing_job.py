from collections.abc import Iterator

from deadgate.catalog.catalog import words_in
from deadgate.catalog.roles import Role
from deadgate.findings import Finding, Moment
from deadgate.rules.intent import is_advisory, is_excused_by_gate
from deadgate.rules.leaks import gate_level
from deadgate.rules.rule import Rule, listed, workflows_only
from deadgate.rules.witness import replay_arguments
from deadgate.simulate.coverage import ungated_checks
from deadgate.simulate.gates import gates_of
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import is_named_as_follow_up, may_verify, roles_of, verifies
from deadgate.workflow.model import Job, Workflow

# Jobs that teams commonly keep out of a gate, because they measure rather than judge or break on outside events.
_OFTEN_LEFT_OUT = frozenset(
    """coverage cov codecov bench benchmark benchmarks perf performance fuzz fuzzing size audit latest deny
    security semver ecosystem downstream mutants codeql links cache""".split()
)
# As shares of the checks that a gate covers. Past either, and past a handful, it is selective by design.
_MOST_FORGOTTEN = 0.3
_MOST_LEFT_OUT = 0.5


def _looks_chosen(project: Project, workflow: Workflow, gate: Job, job: Job) -> bool:
    if job.may_be_tolerated or is_advisory(project, job) or is_excused_by_gate(gate, job) or is_named_as_follow_up(job):
        return True
    if "outputs" in job.node or not verifies(project, workflow, job):
        return True
    opt_in = any("labels" in read or read[0] == "vars" for read in job.condition.references)
    judges = Role.VERDICT in roles_of(project, workflow, job) or project.catalog.promises_check(job.labels)
    return (
        opt_in
        or bool(words_in(job.labels) & _OFTEN_LEFT_OUT)
        or not (judges or "build" in words_in(job.labels) or not gate.needs)
    )


def _is_named_for_its_needs(workflow: Workflow, gate: Job, forgotten: list[Job]) -> bool:
    """`unit-tests-pass`, over the unit tests alone."""

    def stems(job: Job) -> set[str]:
        return {word.removesuffix("s") for word in words_in(job.labels)}

    shared = stems(gate).intersection(*(stems(workflow.jobs[key]) for key in gate.needs))
    return bool(shared.difference({"ci", "check", "job"}, *map(stems, forgotten)))


def _is_selective(project: Project, workflow: Workflow, gate: Job, forgotten: list[Job]) -> bool:
    gates = gates_of(project, workflow)
    covered = [
        job for key in workflow.graph.ancestors(gates) if may_verify(project, workflow, job := workflow.jobs[key])
    ]
    if not gate.needs:
        return False
    names_one_matrix = len(covered) == 1 and covered[0].has_many_checks
    if (
        names_one_matrix
        or _is_named_for_its_needs(workflow, gate, forgotten)
        or (len(gates) > 2 and len(forgotten) > 1)
    ):
        return True
    left_out = sum(may_verify(project, workflow, job) for job in ungated_checks(project, workflow))
    return len(forgotten) > max(min(2, len(covered)), _MOST_FORGOTTEN * len(covered)) or left_out > max(
        3, _MOST_LEFT_OUT * len(covered)
    )


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    ungated = ungated_checks(project, workflow)
    if not ungated:
        return
    gates = [workflow.jobs[key] for key in gates_of(project, workflow)]
    gate = max(gates, key=lambda gate: len(workflow.graph.ancestors([gate.key])))
    forgotten = [job for job in ungated if not _looks_chosen(project, workflow, gate, job)]
    if _is_selective(project, workflow, gate, forgotten):
        forgotten = []
    for jobs in filter(None, (forgotten, [job for job in ungated if job not in forgotten])):
        job, names = jobs[0], [job.id for job in jobs]
        level, remarks = gate_level(
            project, workflow, gate, "warning" if jobs is forgotten and ungated[job].precedes_merging else "note"
        )
        yield Finding(
            "gate-missing-job",
            level,
            gate.place_of_key("needs") if "needs" in gate.node else gate.place,
            gate.id,
            f"`{gate.id}` does not wait for {listed(names)}",
            (
                Moment(f"`{job.id}` fails", job.place),
                Moment(f"`{gate.id}` never sees it, and passes", gate.place),
                *remarks,
            ),
            f"add {listed(names)} to the needs of `{gate.id}`, or say in a comment there why not",
            f"`{job.id}` is not listed here, or above any job that is",
            escaped=tuple(names),
            replay=replay_arguments(ungated[job], job),
            remedy="needs" if jobs is forgotten else "",
            explains=range(0) if gate.needs else range(gate.place.line, gate.node.last_line + 1),
        )


RULE = Rule(
    "gate-missing-job",
    "The workflow has a gate, and a check on the same event fails that no gate waits for.",
    """A new job is not required until someone adds it to the gate's `needs`. This is a warning when the job looks
    forgotten, and a note when the gate is plainly selective, the job is of a kind that is often left out, or a
    comment in the gate names it.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      lint:
        runs-on: ubuntu-latest
        steps:
          - run: make lint
      gate:
        needs: [test]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
            run: exit 1
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      lint:
        runs-on: ubuntu-latest
        steps:
          - run: make lint
      gate:
        needs: [test, lint]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
            run: exit 1
    """,
    workflows_only(_check),
)
