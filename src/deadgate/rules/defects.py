"""What is wrong with one condition, if anything: the most telling of the things that can be said about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import takewhile

from deadgate.catalog.roles import Role
from deadgate.expressions.syntax import (
    Constant,
    Expression,
    Operation,
    is_status_call,
    references,
    unparse,
    walk,
)
from deadgate.expressions.values import to_string
from deadgate.findings import Level, Place
from deadgate.rules.intent import comments_on
from deadgate.rules.operands import Fixed, fixed_operand
from deadgate.rules.rule import Unit, brief
from deadgate.simulate.conditions import Setting, leaves
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import is_release, may_verify, step_verifies, tools_of
from deadgate.simulate.reach import guards
from deadgate.workflow.model import Action, Job, Step, Workflow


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
    message: str
    proof: str
    advice: str
    remedy: str = ""


def guards_a_check(project: Project, unit: Unit, job: Job | None, part: Job | Step) -> bool:
    workflow = unit if isinstance(unit, Workflow) else None
    if isinstance(part, Step):
        asserts = any(tool.role is Role.ASSERTION for tool in tools_of(project, workflow, job, part))
        return step_verifies(project, workflow, job, part) or (
            asserts and any(read[0] in ("steps", "needs") for read in part.condition.references)
        )
    return workflow is not None and may_verify(project, workflow, part)


class Examination:
    def __init__(self, project: Project, unit: Unit, setting: Setting, part: Job | Step) -> None:
        self._project = project
        self._unit = unit
        self._setting = setting
        self._part = part
        self._condition = part.condition
        self._whole = part.condition.expression
        self._operands = [leaf for leaf in leaves(self._whole) if not is_status_call(leaf)]

    def defect(self) -> Defect | None:
        if self._condition.mixed:
            proof = "text outside `${{ }}` makes the whole condition a non-empty string, which is true"
            advice = "put the whole condition inside one `${{ }}`, or use none"
            return self._found(Flaw.CONSTANT, "warning", proof, advice, remedy="braces")
        # A plain `true` or `false` is a switch, and whoever wrote it knows that the rest is idle.
        if any(isinstance(leaf, Constant) and not isinstance(leaf.value, str) for leaf in self._operands):
            return self._dead_alternative() or self._padding()
        fixed = [found for leaf in self._operands if (found := fixed_operand(self._setting, leaf))]
        value = self._only_value(fixed)
        return (
            self._wrong_operand(fixed, value)
            or self._tautology(value)
            or self._never_true(fixed, value)
            or self._dead_alternative()
            or self._stale_operand(fixed)
            or self._padding()
        )

    def _only_value(self, fixed: list[Fixed]) -> bool | None:
        has_success = isinstance(self._part, Job) and "success" in self._condition.status_functions
        value = self._setting.constant(self._whole) if fixed or len(self._operands) + has_success > 1 else None
        if value is None and fixed and len(self._operands) == 1 and not self._condition.status_functions:
            # A flag held as text is beyond the search. Only `!` can stand between it and the whole.
            negations = len(list(takewhile(lambda node: node is not fixed[0].node, walk(self._whole))))
            return fixed[0].value != bool(negations % 2)
        return value

    def _wrong_operand(self, fixed: list[Fixed], value: bool | None) -> Defect | None:
        for wrong in fixed:
            if wrong.inherent and not _is_belt_and_braces(wrong, self._operands, fixed):
                if value is not None:
                    return self._found(Flaw.CONSTANT, "warning", wrong.proof, wrong.advice, wrong.node, value=value)
                level: Level = "warning" if self._is_release() else self._level()
                return self._found(Flaw.DEAD, level, wrong.proof, wrong.advice, wrong.node)
        return None

    def _tautology(self, value: bool | None) -> Defect | None:
        if value and not self._condition.status_functions and self._setting.constant(self._whole, loose=True):
            proof = "whenever one alternative is false, another is true"
            return self._found(Flaw.CONSTANT, "warning", proof, "check whether `&&` was meant")
        return None

    def _never_true(self, fixed: list[Fixed], value: bool | None) -> Defect | None:
        if value is not False and not (self._is_guarded() and not self._setting.can_hold_when_reached(self._whole)):
            return None
        level: Level = "note" if _is_parked(self._part) else self._level()
        if fixed:
            return self._found(Flaw.NEVER, level, fixed[0].proof, fixed[0].advice, fixed[0].node)
        proof = "its parts are never true together" if value is False else "it is false on every run that gets this far"
        return self._found(Flaw.NEVER, level, proof, "correct the condition, or remove what it guards")

    def _dead_alternative(self) -> Defect | None:
        """An alternative of a job's condition that is true only when the implicit `success()` is not."""
        if isinstance(self._part, Step) or self._condition.status_functions or not self._part.needs:
            return None
        proof = "whenever it is true a need is skipped, and the implicit `success()` then skips this job"
        advice = "add `!cancelled() &&` and test the results, or let the need run"
        dead = next(self._needing_a_skip(), None)
        return self._found(Flaw.DEAD, self._level(), proof, advice, dead) if dead else None

    def _needing_a_skip(self) -> Iterator[Expression]:
        setting = self._setting
        for each in (each for node in walk(self._whole) for each in _alternatives(node)):
            names_skip = any(isinstance(node, Constant) and node.value == "skipped" for node in walk(each))
            if names_skip and setting.constant(each) is False:
                yield each
        for each in _alternatives(self._whole) if self._is_guarded() else ():
            if setting.constant(each) is None and not setting.can_hold_when_reached(each):
                yield each

    def _stale_operand(self, fixed: list[Fixed]) -> Defect | None:
        stale = next((each for each in fixed if not each.value), None)
        return self._found(Flaw.DEAD, "note", stale.proof, stale.advice, stale.node) if stale else None

    def _padding(self) -> Defect | None:
        if not self._condition.padded:
            return None
        proof = "the block scalar adds a newline after `}}`, which may make the condition a non-empty string"
        level: Level = "warning" if isinstance(self._unit, Action) else "note"
        return self._found(Flaw.CONSTANT, level, proof, "write `>-` or `|-`, or drop the braces", remedy="braces")

    def _level(self) -> Level:
        return "warning" if guards_a_check(self._project, self._unit, self._setting.job, self._part) else "note"

    def _is_release(self) -> bool:
        job = self._setting.job
        return isinstance(self._unit, Workflow) and job is not None and is_release(self._project, self._unit, job)

    def _is_guarded(self) -> bool:
        """Whether a condition above this one could bear on what it reads."""
        job = self._setting.job
        if job is None or not isinstance(self._unit, Workflow):
            return False
        shared = any(read[0] in ("github", "needs", "inputs") for read in self._condition.references)
        return shared and bool(guards(self._project, self._unit)[job.key] or (self._setting.step and "if" in job.node))

    def _found(
        self,
        flaw: Flaw,
        level: Level,
        proof: str,
        advice: str,
        operand: Expression | None = None,
        *,
        value: bool = True,
        remedy: str = "",
    ) -> Defect:
        part, text = self._part, unparse(operand) if operand else ""
        subject = f"the job `{part.id}`" if isinstance(part, Job) else f"the step `{brief(part.title, 40)}`"
        message = {
            Flaw.CONSTANT: f"the condition of {subject} is always {to_string(value)}",
            Flaw.DEAD: never_decides(text),
            Flaw.NEVER: f"{subject} never runs",
        }[flaw]
        return Defect(flaw, level, self._setting.job, part.place_of_value("if", text), message, proof, advice, remedy)


def never_decides(operand: str) -> str:
    return f"`{brief(operand)}` can never decide anything"


def _alternatives(node: Expression) -> tuple[Expression, ...]:
    return node.operands if isinstance(node, Operation) and node.name == "||" else ()


def _is_parked(part: Job | Step) -> bool:
    """Whether a comment says that it is switched off."""
    comments = (part.header_comments if isinstance(part, Job) else comments_on(part)).lower()
    return any(word in comments for word in ("disable", "todo", "fixme", "temporar", "for now"))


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
