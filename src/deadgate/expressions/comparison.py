"""GitHub's loose `==` and `<`, on known and unknown values."""

import math
import operator

from deadgate.expressions.unknowns import MARKER, is_known, options_of
from deadgate.expressions.values import Unknown, Value, is_collection, is_truthy, to_number, to_string
from deadgate.expressions.world import World, fold

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _is_open(value: Value) -> bool:
    return isinstance(value, Unknown) or (isinstance(value, str) and not is_known(value))


def _is_flag(value: Value) -> bool:
    return isinstance(value, Unknown) and value.kind == "boolean"


def _narrowed(value: Value, world: World) -> Value:
    """A definite value for an unknown that has few."""
    if _is_flag(value):
        return is_truthy(value, world)
    return world.settle(value) if isinstance(value, str) else value


def equals(left: Value, right: Value, world: World) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        return world.test("equals", left, right)
    if _is_flag(right):
        left, right = right, left
    if _is_flag(left) and isinstance(right, str) and not _could_be_bit(right):
        return False
    left, right = _narrowed(left, world), _narrowed(right, world)
    if _is_open(left):
        return _open_equals(left, right, world)
    if _is_open(right):
        return _open_equals(right, left, world)
    return left is right if is_collection(left) else to_number(left) == to_number(right)


def _could_be_bit(text: str) -> bool:
    marks = MARKER.findall(text)
    return not all(map(options_of, marks)) if marks else to_number(text) in (0, 1)


def _open_equals(unknown: Value, other: Value, world: World) -> bool:
    text = to_string(unknown)
    if is_collection(other):
        return False
    if _is_open(other) or (isinstance(other, str) and not _is_number(unknown)):
        return world.test("equals", text, to_string(other))
    number = to_number(other)
    if math.isnan(number):
        return False
    if isinstance(other, bool) and isinstance(unknown, Unknown) and world.test("equals", text, to_string(other)):
        return True
    if number == 0 and world.test("equals", text, ""):
        return True
    # Only the text '1' equals true, and nobody who compares a string with a boolean means that.
    return not isinstance(other, bool) and world.test("equals", text, to_string(number))


def _is_number(value: Value) -> bool:
    return isinstance(value, Unknown) and value.kind == "number"


def is_ordered(symbol: str, left: Value, right: Value, world: World) -> bool:
    left, right = _narrowed(left, world), _narrowed(right, world)
    if _is_open(left) or _is_open(right):
        return world.decide((symbol, to_string(left), to_string(right)))
    if isinstance(left, str) and isinstance(right, str):
        return bool(_ORDERINGS[symbol](fold(left), fold(right)))
    if is_collection(left):
        return "=" in symbol and left is right
    return bool(_ORDERINGS[symbol](to_number(left), to_number(right)))
