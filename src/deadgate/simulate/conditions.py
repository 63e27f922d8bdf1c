"""Which values a condition, or a part of one, can take over the real domains of what it reads."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.syntax import Expression, Operation
from deadgate.expressions.unknowns import MARKER, marker, options_of
from deadgate.expressions.values import Lazy, Unknown, Value
from deadgate.simulate.events import CALLED, Event, github_context
from deadgate.simulate.reach import can_start, is_reached, open_scope
from deadgate.simulate.situation import Situation, open_object
from deadgate.simulate.stage import Stage
from deadgate.simulate.steps import unknown_outputs
from deadgate.simulate.survey import values_of_output
from deadgate.workflow.model import Action, Job, Step
from deadgate.workflow.nodes import EMPTY

_ANY_EVENT = Event(CALLED, EMPTY)
_BUDGET = 96


def leaves(node: Expression) -> Iterator[Expression]:
    """The operands of `!`, `&&` and `||`, at any depth."""
    if isinstance(node, Operation) and node.name in ("!", "&&", "||"):
        for operand in node.operands:
            yield from leaves(operand)
    else:
        yield node


class Setting:
    """Where a condition stands: on a job, on one of its steps, or on a step of an action."""

    def __init__(self, situation: Situation, owner: Job | Action, step: Step | None) -> None:
        self.situation = situation
        self.owner = owner
        self.step = step
        self.job = owner if isinstance(owner, Job) else None
        self.scope = self._scope(loose=False)

    def _scope(self, *, loose: bool) -> Scope:
        world = self.situation.world
        scope = open_scope(self.situation, self.job, implicit_success=not loose) if self.job else self.situation.scope
        contexts: dict[str, Value] = {"env": open_object("env")}
        if loose:
            inputs = Lazy("github.event.inputs", lambda key: marker(f"github.event.inputs.{key}"))
            contexts |= {
                "github": github_context(lambda: _ANY_EVENT, inputs),
                "matrix": Unknown("matrix"),
                "runner": Unknown("runner"),
            }
        if self.step is None:
            return scope.extended({**contexts, "steps": Lazy("steps", partial(self._earlier_step, True))})
        contexts["steps"] = Lazy(
            "steps", partial(self._earlier_step, loose or bool(self.step.condition.status_functions))
        )
        return scope.extended(contexts, lambda function, _: world.decide((function, "steps")))

    def _earlier_step(self, after_failure: bool, key: str) -> Value:
        step = next((step for step in self.owner.steps if step.id == key), None)
        if step is None:
            return Unknown(f"steps.{key}")
        ends = ("success", "skipped", "failure", "cancelled")
        always_tolerated = step.node.text("continue-on-error") == "true"
        conclusions = ("success", "skipped", "cancelled") if always_tolerated else ends
        return {
            "outputs": unknown_outputs(Stage(self.situation, self.job), self.job.id if self.job else "action", step),
            "outcome": marker(f"steps.{key}.outcome", ends if after_failure else ends[: 2 + step.may_be_tolerated]),
            "conclusion": marker(f"steps.{key}.conclusion", conclusions if after_failure else ends[:2]),
        }

    def _can(self, holds: Callable[[], bool]) -> bool:
        return self.situation.world.is_possible(holds, budget=_BUDGET)

    def constant(self, node: Expression, *, loose: bool = False) -> bool | None:
        """The one truth value that an expression has, if it has only one.

        `loose` sets aside this workflow's triggers, matrix and implicit `success()`: what is constant even then is
        wrong in itself.
        """
        scope = self._scope(loose=True) if loose else self.scope
        search = self.situation.world.paths(lambda: scope.holds(node), budget=_BUDGET)
        try:
            first = next(search)
            return None if any(truth != first for truth in search) else first
        except (Undecided, ExpressionError, RecursionError):
            return None
        finally:
            search.close()

    def can_hold_when_reached(self, node: Expression) -> bool:
        """Whether it can be true on a run that gets this far; true also if no run does, which is another's fault."""
        job = self.job
        if job is None:
            return True
        reached = partial(is_reached if self.step is None else can_start, self.situation, job)
        return self._can(lambda: self.scope.holds(node) and reached()) or not self._can(reached)

    def values(self, node: Expression) -> list[Value]:
        """Every value of an expression, as far as the budget goes. An unknown with few options is spelt out."""
        found: list[Value] = []
        with suppress(Undecided, ExpressionError, RecursionError):
            for value in self.situation.world.paths(lambda: self.scope.evaluate(node), budget=_BUDGET):
                options = options_of(value) if isinstance(value, str) and MARKER.fullmatch(value) else ()
                found += [
                    each
                    for each in options or (value,)
                    if not any(each == old and type(each) is type(old) for old in found)
                ]
        return found

    def is_boolean_text(self, node: Expression) -> bool:
        """Whether an expression gives the text 'false' where its author thinks of a boolean."""
        self.situation.examine_output = partial(values_of_output, self.situation)
        try:
            values = self.values(node)
        finally:
            self.situation.examine_output = None
        return "false" in values and all(
            value in ("true", "false", "", None) or (isinstance(value, str) and MARKER.fullmatch(value))
            for value in values
        )
