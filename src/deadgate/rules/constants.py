"""What the three rules about conditions share: finding the parts that decide nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum

from deadgate.catalog.roles import Role
from deadgate.expressions.syntax import (
    STATUS_FUNCTIONS,
    Constant,
    Expression,
    Index,
    Operation,
    references,
    unparse,
    walk,
)
from deadgate.expressions.template import parse_template
from deadgate.expressions.values import to_string
from deadgate.expressions.world import World
from deadgate.findings import Finding, Level, Moment, Place
from deadgate.rules.intent import comments_on
from deadgate.rules.operands import Fixed, fixed_operand, is_flag_as_text
from deadgate.rules.references import dangling_in
from deadgate.rules.rule import Check, Unit, brief
from deadgate.simulate.conditions import Setting, leaves
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import is_release, may_verify, step_verifies, tools_of
from deadgate.simulate.reach import guards
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Action, Job, Step, Workflow, conditions_in
from deadgate.workflow.nodes import place_of

_SAME_IN_EVERY_JOB = frozenset({"github", "inputs", "vars", "env"})


class Flaw(Enum):
    CONSTANT = "constant-condition"
    DEAD = "dead-operand"
    NEVER = "never-runs"


@dataclass(slots=True)
class Defect:
    flaw: Flaw
    level: Level
    job: Job | None
    place: Place
    # What is wrong: the whole condition's one value, or an operand's.
    subject: str
    value: bool
    proof: str
    advice: str
    remedy: str = ""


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
            if defect := _examine(project, unit, Setting(situation, owner, step), part):
                found.append((id(part.node["if"]), defect))
            else:
                sound.add(likeness)
        if likeness in sound:
            working.add(id(part.node["if"]))
    return [defect for written, defect in found if written not in working] + (
        list(_dead_fallbacks(project, unit)) if isinstance(unit, Workflow) else []
    )


def guards_a_check(project: Project, unit: Unit, job: Job | None, part: Job | Step) -> bool:
    workflow = unit if isinstance(unit, Workflow) else None
    if isinstance(part, Step):
        asserts = any(tool.role is Role.ASSERTION for tool in tools_of(project, workflow, job, part))
        return step_verifies(project, workflow, job, part) or (
            asserts and any(read[0] in ("steps", "needs") for read in part.condition.references)
        )
    return workflow is not None and may_verify(project, workflow, part)


def _examine(project: Project, unit: Unit, setting: Setting, part: Job | Step) -> Defect | None:
    condition = part.condition
    subject = f"the job `{part.id}`" if isinstance(part, Job) else f"the step `{brief(part.title, 40)}`"

    def defect(
        flaw: Flaw,
        level: Level,
        value: bool,
        proof: str,
        advice: str,
        operand: Expression | None = None,
        remedy: str = "",
    ) -> Defect:
        text = unparse(operand) if operand else ""
        return Defect(
            flaw,
            level,
            setting.job,
            part.place_of_value("if", text),
            f"`{brief(text)}`" if flaw is Flaw.DEAD else subject,
            value,
            proof,
            advice,
            remedy,
        )

    if condition.mixed:
        proof = "text outside `${{ }}` makes the whole condition a non-empty string, which is true"
        return defect(
            Flaw.CONSTANT,
            "warning",
            True,
            proof,
            "put the whole condition inside one `${{ }}`, or use none",
            remedy="braces",
        )
    operands = [
        leaf
        for leaf in leaves(condition.expression)
        if not (isinstance(leaf, Operation) and leaf.name in STATUS_FUNCTIONS)
    ]
    switched = any(isinstance(leaf, Constant) and not isinstance(leaf.value, str) for leaf in operands)
    fixed = [] if switched else [found for leaf in operands if (found := fixed_operand(setting, leaf))]
    combines = len(operands) + (isinstance(part, Job) and "success" in condition.status_functions) > 1
    whole = None if switched else setting.constant(condition.expression) if fixed or combines else None
    if whole is None and len(operands) == 1 and fixed and not condition.status_functions:
        whole = fixed[0].value != (isinstance(condition.expression, Operation) and condition.expression.name == "!")
    wrong = next((each for each in fixed if each.inherent and not _is_belt_and_braces(each, operands, fixed)), None)
    if wrong:
        flaw = Flaw.DEAD if whole is None else Flaw.CONSTANT
        matters = (
            whole is not None
            or guards_a_check(project, unit, setting.job, part)
            or _is_release(project, unit, setting.job)
        )
        return defect(
            flaw,
            "warning" if matters else "note",
            wrong.value if whole is None else whole,
            wrong.proof,
            wrong.advice,
            wrong.node,
        )
    if whole is True and not condition.status_functions and setting.constant(condition.expression, loose=True):
        return defect(
            Flaw.CONSTANT,
            "warning",
            True,
            "whenever one alternative is false, another is true",
            "check whether `&&` was meant",
        )
    if whole is False or (
        operands
        and not switched
        and _is_guarded(project, unit, setting)
        and not setting.can_hold_when_reached(condition.expression)
    ):
        blocker = fixed[0] if fixed else None
        proof = (
            blocker.proof
            if blocker
            else "its parts are never true together"
            if whole is False
            else "it is false on every run that gets this far"
        )
        level: Level = (
            "warning" if guards_a_check(project, unit, setting.job, part) and not _is_parked(part) else "note"
        )
        return defect(
            Flaw.NEVER,
            level,
            False,
            proof,
            blocker.advice if blocker else "correct the condition, or remove what it guards",
            blocker.node if blocker else None,
        )
    if dead := _dead_alternative(project, unit, setting, part):
        level = "warning" if guards_a_check(project, unit, setting.job, part) else "note"
        proof = "whenever it is true a need is skipped, and the implicit `success()` then skips this job"
        return defect(
            Flaw.DEAD, level, False, proof, "add `!cancelled() &&` and test the results, or let the need run", dead
        )
    if stale := next((each for each in fixed if not each.value), None):
        return defect(Flaw.DEAD, "note", False, stale.proof, stale.advice, stale.node)
    if condition.padded:
        proof = "the block scalar adds a newline after `}}`, which may make the condition a non-empty string"
        return defect(
            Flaw.CONSTANT,
            "warning" if isinstance(unit, Action) else "note",
            True,
            proof,
            "write `>-` or `|-`, or drop the braces",
            remedy="braces",
        )
    return None


def _is_release(project: Project, unit: Unit, job: Job | None) -> bool:
    return isinstance(unit, Workflow) and job is not None and is_release(project, unit, job)


def _is_parked(part: Job | Step) -> bool:
    """Whether a comment says that it is switched off."""
    comments = (part.header_comments if isinstance(part, Job) else comments_on(part)).lower()
    return any(word in comments for word in ("disable", "todo", "fixme", "temporar", "for now"))


def _is_guarded(project: Project, unit: Unit, setting: Setting) -> bool:
    job = setting.job
    if job is None or not isinstance(unit, Workflow):
        return False
    part = setting.step or job
    shared = any(read[0] in ("github", "needs", "inputs") for read in part.condition.references)
    return shared and bool(guards(project, unit)[job.key] or (setting.step and "if" in job.node))


def _dead_alternative(project: Project, unit: Unit, setting: Setting, part: Job | Step) -> Expression | None:
    """An alternative of a job's condition that is true only when the implicit `success()` is not."""
    whole = part.condition.expression
    if isinstance(part, Step) or part.condition.status_functions or not part.needs:
        return None
    for alternative in (
        each for node in walk(whole) if isinstance(node, Operation) and node.name == "||" for each in node.operands
    ):
        expects_skip = any(isinstance(node, Constant) and node.value == "skipped" for node in walk(alternative))
        if expects_skip and setting.constant(alternative) is False:
            return alternative
    if isinstance(whole, Operation) and whole.name == "||" and _is_guarded(project, unit, setting):
        return next(
            (
                each
                for each in whole.operands
                if setting.constant(each) is None and not setting.can_hold_when_reached(each)
            ),
            None,
        )
    return None


def _is_belt_and_braces(found: Fixed, operands: list[Expression], fixed: list[Fixed]) -> bool:
    """`x == true || x == 'true'` works, though one half never does."""
    dead = [each.node for each in fixed]
    read = {reference[-1] for reference in references(found.node)}
    compares_flag = any(
        isinstance(node, Constant) and to_string(node.value).lower() in ("true", "false", "")
        for node in walk(found.node)
    )
    return compares_flag and any(
        read & {reference[-1] for reference in references(leaf)} for leaf in operands if leaf not in dead
    )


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
                place = place_of(job.source, node, unparse(rest))
                yield Defect(
                    Flaw.DEAD,
                    "warning",
                    job,
                    place,
                    f"`{brief(unparse(rest))}`",
                    False,
                    proof,
                    "compare each side with `== 'true'`",
                )


def defect_rule(flaw: Flaw, message: Callable[[Defect], str]) -> Check:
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
                    message(defect),
                    witness,
                    defect.advice,
                    remedy=defect.remedy,
                    cause=cause,
                )

    return check
