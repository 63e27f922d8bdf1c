"""What the three rules about conditions share: finding the parts that decide nothing."""

from collections.abc import Iterator

from deadgate.expressions.syntax import (
    Constant,
    Index,
    Operation,
    references,
    unparse,
)
from deadgate.expressions.template import parse_template
from deadgate.expressions.world import World
from deadgate.findings import Finding, Moment
from deadgate.rules.defects import Defect, Examination, Flaw, never_decides
from deadgate.rules.operands import is_flag_as_text
from deadgate.rules.references import dangling_in
from deadgate.rules.rule import Check, Unit
from deadgate.simulate.conditions import Setting
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Job, Step, Workflow, conditions_in
from deadgate.workflow.nodes import place_of

_SAME_IN_EVERY_JOB = frozenset({"github", "inputs", "vars", "env"})


@remembered
def defects_in(project: Project, unit: Unit) -> list[Defect]:
    broken = {each.part for each in dangling_in(project, unit) if each.in_condition}
    situation = Situation(project, unit if isinstance(unit, Workflow) else None, World())
    found = []
    sound = set()  # one condition is often written many times over
    working = set()  # through an anchor, one `if` can serve several jobs; it is enough that one needs it
    for owner, part in conditions_in(unit):
        step = part if isinstance(part, Step) else None
        local = any(read[0] not in _SAME_IN_EVERY_JOB for read in part.condition.references)
        guarded = isinstance(owner, Job) and bool(owner.needs or (step and "if" in owner.node))
        likeness = (part.condition, step is None, owner if local or guarded else None)
        if part not in broken and likeness not in sound:
            if defect := Examination(project, unit, Setting(situation, owner, step), part).defect():
                found.append((id(part.node["if"]), defect))
            else:
                sound.add(likeness)
        if likeness in sound:
            working.add(id(part.node["if"]))
    fallbacks = _dead_fallbacks(project, unit) if isinstance(unit, Workflow) else ()
    return [*(defect for written, defect in found if written not in working), *fallbacks]


def _dead_fallbacks(project: Project, workflow: Workflow) -> Iterator[Defect]:
    """`a || b` in an output, where `a` is 'true' or 'false'."""
    for job in workflow.jobs.values():
        for node in job.node.map("outputs").templated:
            whole = parse_template(node.value).sole
            if not (isinstance(whole, Operation) and whole.name == "||"):
                continue
            first, rest = whole.operands[:2]
            producers = [
                step for step in job.steps if any(read[:2] == ("steps", step.id) for read in references(first))
            ]
            setting = Setting(Situation(project, workflow, World()), job, None)
            if (
                isinstance(first, Index)
                and not isinstance(rest, Constant)
                and not any("if" in step.node for step in producers)
                and is_flag_as_text(setting, first)
            ):
                proof = f"`{unparse(first)}` is text, and 'false' is a non-empty string, so `||` never looks further"
                place, message = place_of(job.source, node, unparse(rest)), never_decides(unparse(rest))
                yield Defect(Flaw.DEAD, "warning", job, place, message, proof, "compare each side with `== 'true'`")


def defect_rule(flaw: Flaw) -> Check:
    def check(project: Project, unit: Unit) -> Iterator[Finding]:
        for defect in defects_in(project, unit):
            if defect.flaw is flaw:
                job = defect.job.id if defect.job else None
                witness = (Moment(defect.proof, defect.place),)
                # The steps of one job that one stale value switches off have one cause.
                cause = f"{defect.place.path}:{job}:{defect.proof}" if not defect.remedy else ""
                yield Finding(
                    flaw.value,
                    defect.level,
                    defect.place,
                    job,
                    defect.message,
                    witness,
                    defect.advice,
                    remedy=defect.remedy,
                    cause=cause,
                )

    return check
