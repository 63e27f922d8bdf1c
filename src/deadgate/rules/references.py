"""Finds references to needs, outputs, steps, inputs and matrix keys that do not exist."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from deadgate.expressions.syntax import Reference
from deadgate.expressions.world import World
from deadgate.rules.rule import Unit
from deadgate.simulate.events import CALLED
from deadgate.simulate.outputs import declared_outputs
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.situation import Situation
from deadgate.spelling import nearest
from deadgate.workflow.matrix import legs_of
from deadgate.workflow.model import Action, Job, Part, Step, Workflow, references_in

_CONTEXTS = frozenset({"needs", "steps", "inputs", "matrix"})


class Dangling(NamedTuple):
    job: Job | None
    part: Job | Step
    reference: Reference
    reason: str
    advice: str

    @property
    def in_condition(self) -> bool:
        return self.reference in self.part.condition.references


@remembered
def dangling_in(project: Project, unit: Unit) -> list[Dangling]:
    if isinstance(unit, Action):
        return list(_in_steps(project, unit, None, unit.steps))
    found: list[Dangling] = []
    for job in unit.jobs.values():
        found += _in_steps(project, unit, job, job.steps)
        in_steps = {id(node) for step in job.steps for node in step.node.templated}
        own = references_in(node for node in job.node.templated if id(node) not in in_steps).union(
            job.condition.references
        )
        found += _among(project, unit, job, job, own, {step.id: step for step in job.steps})
    return _unless_meant_for_another_job(unit, found) if found else found


def _unless_meant_for_another_job(workflow: Workflow, found: list[Dangling]) -> list[Dangling]:
    """Text that jobs share through an anchor may read what only one of them has."""

    def texts(part: Part) -> set[int]:
        return {id(node) for node in (*part.node.templated, part.node.get("if")) if node}

    broken = {(each.job, each.reference) for each in found}
    wanted = {each.reference for each in found}
    working = {
        (text, read)
        for job in workflow.jobs.values()
        for read in wanted.intersection(job.references)
        if (job, read) not in broken
        for part in (job, *job.steps)
        for text in texts(part)
    }
    return [each for each in found if not any((text, each.reference) in working for text in texts(each.part))]


def _in_steps(project: Project, unit: Unit, job: Job | None, steps: list[Step]) -> Iterator[Dangling]:
    earlier: dict[str, Step] = {}
    for step in steps:
        if (step.node.templated or "if" in step.node) and "parallel" not in step.node:
            yield from _among(project, unit, job, step, step.references, earlier)
        earlier[step.id] = step


def _among(
    project: Project,
    unit: Unit,
    job: Job | None,
    part: Job | Step,
    reads: Collection[Reference],
    steps: dict[str, Step],
) -> Iterator[Dangling]:
    for read in sorted(read for read in reads if read[0] in _CONTEXTS and len(read) > 1):
        if read[0] == "steps":
            fault = _step_fault(project, read, steps, part)
        elif read[0] == "inputs":
            fault = _input_fault(unit, read[1])
        elif job is None or not isinstance(unit, Workflow):
            fault = None
        else:
            fault = _need_fault(project, unit, job, read) if read[0] == "needs" else _matrix_fault(job, read[1])
        if fault:
            yield Dangling(job, part, read, *fault)


def _empty(reason: str, advice: str) -> tuple[str, str]:
    return f"{reason}, so it is always empty", advice


def _missing(name: str, known: Collection[str], reason: str, advice: str) -> tuple[str, str] | None:
    return None if name == "*" or name in known else _empty(reason, advice + nearest(name, filter(None, known)))


def _need_fault(project: Project, workflow: Workflow, job: Job, read: Reference) -> tuple[str, str] | None:
    _, name, *rest = read
    if name in workflow.jobs and name not in job.needs:
        advice = f"add `{workflow.jobs[name].id}` to `needs`"
        if read in job.condition.references and name in workflow.graph.ancestors([job.key]):
            reason = "GitHub is reported to show those to a job's `if`, but does not promise to"
            return f"`{name}` is only an indirect need; {reason}, so it may be empty", advice
        return _empty(f"`{name}` is not among the direct needs of `{job.id}`", advice)
    fault = _missing(name, job.needs, f"there is no job `{name}`", "name one of the job's needs")
    if fault or not rest:
        return fault
    if rest[0] != "outputs":
        return _missing(
            rest[0], ("result", "outputs"), "a need has only `result` and `outputs`", "read `result`, or `outputs.NAME`"
        )
    declared = (
        declared_outputs(Situation(project, workflow, World()), workflow.jobs[name])
        if rest[1:] and name != "*"
        else None
    )
    if declared is None:
        return None
    return _missing(
        rest[1],
        declared,
        f"`{workflow.jobs[name].id}` declares no output `{rest[1]}`",
        "declare it under that job's `outputs`",
    )


def _step_fault(project: Project, read: Reference, steps: dict[str, Step], part: Job | Step) -> tuple[str, str] | None:
    _, name, *rest = read
    fault = _missing(
        name, steps, f"no {'earlier ' * isinstance(part, Step)}step has the id `{name}`", f"give the step `id: {name}`"
    )
    if fault or not rest:
        return fault
    if rest[0] != "outputs":
        return _missing(
            rest[0],
            ("outcome", "conclusion", "outputs"),
            "a step has only `outcome`, `conclusion` and `outputs`",
            "read one of those",
        )
    action = project.repository.composite_action(steps[name].uses) if name != "*" and rest[1:] else None
    return (
        _missing(rest[1], action.outputs, f"the action declares no output `{rest[1]}`", "declare it in the action")
        if action
        else None
    )


def _input_fault(unit: Unit, name: str) -> tuple[str, str] | None:
    declared = unit.inputs if isinstance(unit, Action) else unit.inputs(CALLED) | unit.inputs("workflow_dispatch")
    return _missing(name, declared, f"no input `{name}` is declared", "declare it")


def _matrix_fault(job: Job, key: str) -> tuple[str, str] | None:
    if not job.has_matrix:
        return _empty(f"`{job.id}` has no matrix", "remove the reference, or give the job a matrix")
    legs = legs_of(job)
    known = {name for leg in legs or () for name in leg.values}
    return _missing(key, known, f"no leg of the matrix has `{key}`", "add it to the matrix") if legs else None
