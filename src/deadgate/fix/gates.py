"""Candidate edits for a leaking gate, the smallest first."""

from collections.abc import Iterator

from deadgate.catalog.catalog import action_name
from deadgate.expressions.syntax import (
    Constant,
    Expression,
    Operation,
    is_status_call,
    references,
    unparse,
    walk,
)
from deadgate.findings import Finding
from deadgate.fix.edits import Edit, add_key, indent_of, insert, lines_after, lines_before, replace_scalar
from deadgate.rules.leaks import leaks_of
from deadgate.simulate.project import Project
from deadgate.workflow.model import Job, Workflow
from deadgate.workflow.nodes import Scalar, line_of, scalars

_ANY_BAD = "contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')"
_BAD = 'contains(fromJSON(\'["failure", "cancelled"]\'), needs.{}.result)'


def gate_edits(project: Project, workflow: Workflow, finding: Finding) -> Iterator[list[Edit]]:
    gate = workflow.jobs[(finding.job or "").lower()]
    if (
        gate.node.flow
        or gate.node.line < gate.place.line
        or not gate.steps
        or gate.steps[0].node.line < gate.place.line
    ):
        return
    leaks = [leak for leak in leaks_of(project, workflow) if leak.gate is gate]
    tolerated = {job.key for leak in leaks if leak.deliberate for job in leak.faults}
    escaped = {name.lower() for name in finding.escaped}
    # Once the gate runs after a failure, it sees a failed ancestor only as a skip, so it must need those too.
    above = workflow.graph.ancestors([gate.key]) if finding.rule == "gate-skipped" else set()
    wanted = [job for key, job in workflow.jobs.items() if key in (escaped | above) - tolerated]
    missing = [job.id for job in wanted if job.key not in gate.needs]
    needs = _add_needs(gate, missing)
    judged = [
        job.id for key, job in workflow.jobs.items() if (key in gate.needs or job in wanted) and key not in tolerated
    ]
    test = " || ".join(map(_BAD.format, judged)) if tolerated else _ANY_BAD
    condition = _run_always(gate) if finding.rule in ("gate-skipped", "gate-ignores-cancel") else []
    if needs:
        yield needs
        yield needs + _allow_skips(gate, missing)
    if gate.condition.status_functions == {"failure"} and (node := gate.node.scalar("if")):
        yield [
            *needs,
            replace_scalar(
                gate.source, node, f"{unparse(gate.condition.expression)} || contains(needs.*.result, 'cancelled')"
            ),
        ]
    if condition:
        yield condition
        yield condition + needs
    yield condition + needs + [_guard_step(gate, test)]
    yield condition + needs + _allow_skips(gate, missing) + [_guard_step(gate, test)]
    yield _run_always(gate) + needs + [_guard_step(gate, test)]


def _add_needs(gate: Job, names: list[str]) -> list[Edit]:
    source, node = gate.source, gate.node.get("needs")
    present = scalars(node)
    if not names:
        return []
    if node is None:
        return [add_key(source, gate.node, next(iter(gate.node)), "needs", f"[{', '.join(names)}]")]
    if not present or line_of(present[-1]) < gate.place.line:
        return []  # an alias: other jobs share the list
    last = present[-1]
    line, start, end = line_of(last), last.start_mark.column, last.end_mark.column
    if isinstance(node, Scalar):
        return [insert(line, start, "["), insert(line, end, "".join(f", {name}" for name in names) + "]")]
    if source.line(line)[:start].strip() == "-":
        return [lines_after(source, line, 0, *(source.line(line)[:start] + name for name in names))]
    return [insert(line, end, "".join(f", {name}" for name in names))]


def _allow_skips(gate: Job, names: list[str]) -> list[Edit]:
    """A new need of alls-green may be skipped in a healthy run, as the jobs below it are."""
    for step in gate.steps:
        given = step.node.map("with")
        if names and action_name(step.uses) == "re-actors/alls-green" and given and not given.flow:
            if not (node := given.scalar("allowed-skips")):
                return [add_key(gate.source, given, next(iter(given)), "allowed-skips", ", ".join(names))]
            return [replace_scalar(gate.source, node, ", ".join([" ".join(node.value.split()), *names]))]
    return []


def _is_about_results(node: Expression) -> bool:
    calls_status = any(map(is_status_call, walk(node)))
    return calls_status or isinstance(node, Constant) or any(read[0] == "needs" for read in references(node))


def _run_always(gate: Job) -> list[Edit]:
    node, whole = gate.node.scalar("if"), gate.condition.expression
    if node is None:
        return [add_key(gate.source, gate.node, "needs", "if", "always()")] if "needs" in gate.node else []
    parts = whole.operands if isinstance(whole, Operation) and whole.name == "&&" else (whole,)
    kept = [part for part in parts if not _is_about_results(part)]
    text = unparse(Operation("&&", (Operation("always", ()), *kept)))
    return [] if text == unparse(whole) else [replace_scalar(gate.source, node, text)]


def _guard_step(gate: Job, test: str) -> Edit:
    source = gate.source
    line = gate.steps[0].node.line
    while not source.line(line).lstrip().startswith("-") and line > gate.place.line:
        line -= 1
    indent = indent_of(source, line)
    while source.line(line - 1).lstrip().startswith("#"):
        line -= 1
    return lines_before(
        line, indent, "- name: Fail if a needed job failed or was cancelled", f"  if: {test}", "  run: exit 1"
    )
