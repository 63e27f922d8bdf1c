"""The part of Python's values and built-ins that gates use."""

import ast
import json
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from deadgate.expressions.unknowns import opaque

UNMODELLED = "the Python program does more than is modelled"
TYPES = {each.__name__: each for each in (bool, dict, int, list, set, str, tuple)}
_WIDEST = 200


class Stream(NamedTuple):
    """A file that is open for writing."""

    written: list[str]

    def write(self, text: str) -> None:
        self.written.append("".join([text]))  # anything but text is a TypeError


def laid_out(text: Any, *values: Any, **named: Any) -> str:
    """Formatting is for messages, so its result need not be known."""
    if not isinstance(text, str):
        raise TypeError
    return opaque(text, repr(values), repr(named))


def _times(text: Any, count: int) -> str:
    """Rules and padding; any other product is beyond the model."""
    if not isinstance(text, str) or len(text) * count > _WIDEST:
        raise ValueError
    return text * count


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **TYPES,
    **{each.__name__: each for each in (all, any, frozenset, isinstance, len, max, min, repr, sorted)},
    "enumerate": lambda *given: list(enumerate(*given)),
    "zip": lambda *given: list(zip(*given, strict=False)),
    "sum": lambda items: sum(items),
    "json.dumps": lambda value, indent=None, sort_keys=False: json.dumps(
        value, ensure_ascii=False, indent=indent and min(indent, 8), sort_keys=sort_keys
    ),
}
METHODS: dict[type, set[str]] = {
    Stream: {"write"},
    dict: {"get", "items", "keys", "values", "pop", "setdefault"},
    list: {"append", "extend", "count", "sort"},
    set: {"add", "discard", "issubset", "issuperset", "isdisjoint", "difference", "union", "intersection"},
    str: {"split", "splitlines", "strip", "lower", "upper", "startswith", "endswith", "join", "count"},
}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: _times,
    ast.Mod: laid_out,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.USub: operator.neg,
}
LAYOUTS = frozenset({"format", "ljust", "rjust", "center", "replace"})
