from collections.abc import Iterator, Sequence

from deadgate.catalog.catalog import words_in
from deadgate.expressions.syntax import Reference
from deadgate.expressions.values import to_json, to_string
from deadgate.findings import Finding, Moment
from deadgate.rules.rule import Rule, listed, workflows_only
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import verifies
from deadgate.workflow.matrix import Leg, legs_of
from deadgate.workflow.model import Job, Step, Workflow, is_local, references_in
from deadgate.workflow.nodes import Map, place_of

# An axis that only names each leg, for `include` to fill in.
_LABELS = frozenset({"name", "label", "title", "build", "id", "config", "description"})
_PARTS = frozenset({"shard", "split", "part", "partition", "group", "chunk", "slice"})
_COPIES = frozenset(
    """run runs attempt iter iteration repeat try round retry n i index count copy container containers worker agent
    machine instance""".split()
)


def _read_by(project: Project, steps: list[Step], seen: set[str]) -> set[Reference]:
    found: set[Reference] = set()
    for step in steps:
        found |= references_in(node for node in step.node.templated if node is not step.node.get("name"))
        found.update(step.condition.references)
        if is_local(step.uses) and step.uses not in seen:
            seen.add(step.uses)
            action = project.repository.composite_action(step.uses)
            found |= _read_by(project, action.steps, seen) if action else {("matrix",)}
    return found


def _used_keys(project: Project, job: Job) -> set[str]:
    """The keys that reach anything but a name, or that switch legs off; "*" if all do."""
    in_names = {id(part.node.get("name")) for part in (job, *job.steps)}
    reads = references_in(node for node in job.node.templated if id(node) not in in_names) | _read_by(
        project, job.steps, set()
    )
    excluded = job.node.map("strategy").map("matrix").get("exclude")
    entries = [entry for entry in excluded if isinstance(entry, Map)] if isinstance(excluded, list) else []
    switches = {key.lower() for entry in entries for key in entry if "${{" in entry.text(key)}
    return switches | {
        read[1] if read[0] == "matrix" and len(read) > 1 else "*" for read in reads if read[0] in ("matrix", "strategy")
    }


def _only_counts(key: str, legs: Sequence[Leg]) -> bool:
    """Numbered copies repeat a flaky test, or share out work through a service, as Cypress does."""
    values = {to_string(leg.values[key]) for leg in legs if key in leg.values}
    counts = words_in(key) & _COPIES or (values >= {"1", "2", "3"} and not words_in(key) & _PARTS)
    return bool(counts) and all(map(str.isdecimal, values))


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    for job in workflow.jobs.values():
        legs = legs_of(job) if job.has_matrix else None
        used = _used_keys(project, job) if legs and len(legs) > 1 else {"*"}
        if not legs or "*" in used:
            continue
        distinct = {to_json([leg.values.get(key) for key in sorted(used)]) for leg in legs}
        if len(distinct) == len(legs):
            continue
        varied = [
            key
            for key in dict.fromkeys(key for leg in legs for key in leg.values)
            if key not in used and len({to_json(leg.values.get(key)) for leg in legs}) > 1
        ]
        axes = [
            key
            for key in varied
            if key in job.node.map("strategy").map("matrix") and key not in _LABELS and not _only_counts(key, legs)
        ]
        if not varied:
            continue
        key = (axes or varied)[0]
        matrix = job.node.map("strategy").map("matrix")
        place = place_of(job.source, matrix.key_nodes[key]) if key in matrix else job.place_of_key("strategy")
        values = list(dict.fromkeys(to_string(leg.values.get(key)) for leg in legs))
        yield Finding(
            "unused-matrix",
            "warning"
            if (axes or (len(distinct) == 1 and not _only_counts(key, legs))) and verifies(project, workflow, job)
            else "note",
            place,
            job.id,
            f"legs of `{job.id}` differ only in name: nothing reads `matrix.{key}`",
            (
                Moment(f"the legs for {listed(values)} run the same steps on the same runner", place),
                Moment("a defect on only one of them passes"),
            ),
            f"use `matrix.{key}` in `runs-on` or a step, or remove it",
        )


RULE = Rule(
    "unused-matrix",
    "The legs of a matrix differ only in name.",
    """The checks list says that three systems or versions were tested, and one was tested three times. A key that only
    numbers copies of the job is a note.""",
    """
    on: pull_request
    jobs:
      test:
        strategy:
          matrix:
            os: [ubuntu-latest, macos-latest]
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    """
    on: pull_request
    jobs:
      test:
        strategy:
          matrix:
            os: [ubuntu-latest, macos-latest]
        runs-on: ${{ matrix.os }}
        steps:
          - run: make test
    """,
    workflows_only(_check),
)
