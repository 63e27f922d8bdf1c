"""The built-in functions that evaluate all of their arguments."""

import json
import re
from collections.abc import Callable

from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.comparison import equals
from deadgate.expressions.unknowns import MARKER, is_known, marker, name_of, readable
from deadgate.expressions.values import Unknown, Value, is_collection, joined, to_json, to_string
from deadgate.expressions.world import World

_PLACEHOLDER = re.compile(r"(\{\{|\}\}|\{[0-9]{1,3}\}|[{}])")


def _related(relation: str, world: World, text: Value, part: Value) -> bool:
    if is_collection(text) or is_collection(part):
        return False
    return world.test(relation, to_string(text), to_string(part))


def _contains(world: World, whole: Value, part: Value) -> Value:
    if isinstance(whole, list):
        return any(equals(item, part, world) for item in whole)
    if isinstance(whole, Unknown) and whole.kind == "any":  # a string or an array, and they behave differently
        return world.decide(("holds", whole.name, to_string(part).lower()))
    return _related("contains", world, whole, part)


def _join(_: World, items: Value, separator: Value = ",") -> Value:
    if isinstance(items, list):
        return joined([to_string(item) for item in items], "," if is_collection(separator) else to_string(separator))
    return "" if is_collection(items) else to_string(items)


def _format(_: World, pattern: Value, *arguments: Value) -> Value:
    pieces = _PLACEHOLDER.split(to_string(pattern))
    for position in range(1, len(pieces), 2):
        piece = pieces[position]
        if piece in ("{{", "}}"):
            pieces[position] = piece[0]
        elif (number := piece.strip("{}")) and int(number) < len(arguments):
            pieces[position] = to_string(arguments[int(number)])
        else:
            raise ExpressionError("evaluation", f"format() cannot fill `{piece}`")
    return joined(pieces)


def _from_json(world: World, source: Value) -> Value:
    text = world.resolve(to_string(source))
    if MARKER.fullmatch(text):
        text = world.settle(text)
    try:
        parsed: Value = json.loads(text, parse_int=float, strict=False)
    except (ValueError, RecursionError):
        if not is_known(text):
            return Unknown(f"fromJSON({name_of(text) if MARKER.fullmatch(text) else readable(text)})")
        if "'" in text or text.lstrip()[:1] in ("[", "{"):
            raise Undecided("fromJSON() is given text that only a lenient parser may accept") from None
        raise ExpressionError("evaluation", "fromJSON() is given text that is not JSON") from None
    return parsed


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "contains": _contains,
    "startswith": lambda world, text, part: _related("starts", world, text, part),
    "endswith": lambda world, text, part: _related("ends", world, text, part),
    "join": _join,
    "format": _format,
    "fromjson": _from_json,
    "tojson": lambda _, value: to_json(value),
    "hashfiles": lambda _, *globs: marker(f"hashFiles({readable(', '.join(map(to_string, globs)))})"),
}
