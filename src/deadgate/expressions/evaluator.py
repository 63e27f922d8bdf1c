"""Evaluates an expression. Where an unknown decides the way, the scope's world is asked."""

import math
from collections.abc import Callable

from deadgate import limits
from deadgate.errors import ExpressionError
from deadgate.expressions.comparison import equals, is_ordered
from deadgate.expressions.functions import FUNCTIONS
from deadgate.expressions.syntax import STATUS_FUNCTIONS, Constant, Context, Expression, Index, Operation
from deadgate.expressions.unknowns import is_known, readable
from deadgate.expressions.values import (
    Filtered,
    Lazy,
    Unknown,
    Value,
    is_collection,
    is_truthy,
    members,
    to_number,
    to_string,
)
from deadgate.expressions.world import World

# Answers success(), failure() or cancelled(), given the function's name and its arguments.
Status = Callable[[str, list[str]], bool]


def healthy(function: str, _: list[str]) -> bool:
    return function == "success"


class Scope:
    __slots__ = ("context", "status", "world")

    def __init__(self, world: World, context: Callable[[str], Value], status: Status = healthy) -> None:
        self.world = world
        self.context = context
        self.status = status

    def extended(self, contexts: dict[str, Value], status: Status | None = None) -> "Scope":
        outer = self.context
        return Scope(
            self.world, lambda name: contexts[name] if name in contexts else outer(name), status or self.status
        )

    def holds(self, node: Expression) -> bool:
        return is_truthy(self.evaluate(node), self.world)

    def evaluate(self, node: Expression) -> Value:
        if isinstance(node, Index):
            target = self.evaluate(node.target)
            if node.key is None:
                return _spread(target)
            if type(target) is Lazy and node.name:
                return target.fetch(node.name)
            key = node.key.value if isinstance(node.key, Constant) else self.evaluate(node.key)
            return self._index(target, key)
        if isinstance(node, Constant):
            return node.value
        if isinstance(node, Context):
            return self.context(node.name)
        return self._operate(node)

    def _operate(self, node: Operation) -> Value:
        name, operands = node.name, node.operands
        if name in ("&&", "||"):
            for operand in operands[:-1]:
                value = self.evaluate(operand)
                if is_truthy(value, self.world) == (name == "||"):
                    return value
            return self.evaluate(operands[-1])
        if name == "!":
            return not self.holds(operands[0])
        if name == "case":
            return self._case(operands)
        values = [self.evaluate(operand) for operand in operands]
        if name in ("==", "!="):
            return equals(values[0], values[1], self.world) == (name == "==")
        if name in FUNCTIONS:
            if sum([len(value) for value in values if isinstance(value, str)]) > limits.ARGUMENTS_LENGTH:
                raise ExpressionError("evaluation", "the arguments of a function take more memory than GitHub allows")
            return FUNCTIONS[name](self.world, *values)
        if name in STATUS_FUNCTIONS:
            return name == "always" or self.status(name, [to_string(value).lower() for value in values])
        return is_ordered(name, values[0], values[1], self.world)

    def _case(self, operands: tuple[Expression, ...]) -> Value:
        for position in range(0, len(operands) - 1, 2):
            predicate = self.evaluate(operands[position])
            if not isinstance(predicate, bool | Unknown):
                raise ExpressionError("evaluation", "a predicate of case() is not a boolean")
            if is_truthy(predicate, self.world):
                return self.evaluate(operands[position + 1])
        return self.evaluate(operands[-1])

    def _index(self, target: Value, key: Value) -> Value:
        if isinstance(key, Unknown) or (isinstance(key, str) and not is_known(key)):
            key = self.world.settle(to_string(key))
            if not is_known(key):
                return Unknown(f"{getattr(target, 'name', 'value')}[{readable(key)}]")
        if isinstance(target, Filtered):
            return Filtered(found for item in target for found in _lookup(item, key))
        return next(iter(_lookup(target, key)), None)


def _lookup(target: Value, key: Value) -> tuple[Value, ...]:
    """The member, or nothing if it is absent."""
    if isinstance(target, list):
        number = to_number(key)
        return (target[math.floor(number)],) if 0 <= number < len(target) else ()
    if is_collection(key):
        return ()
    name = to_string(key).lower()
    if isinstance(target, Lazy):
        found = target.fetch(name)
        return () if found is None else (found,)
    if isinstance(target, dict):
        if name in target:
            return (target[name],)
        return tuple(value for spelling, value in target.items() if spelling.lower() == name)[:1]
    return (Unknown(f"{target.name}.{name}"),) if isinstance(target, Unknown) else ()


def _spread(target: Value) -> Value:
    if isinstance(target, Unknown) or (isinstance(target, Lazy) and target.names is None):
        return Unknown(f"{target.name}.*")
    spread = Filtered()
    for item in target if isinstance(target, Filtered) else [target]:
        spread.extend(item if isinstance(item, list) else (members(item) or {}).values())
    return spread
