"""PowerShell's values and comparisons. Unknown values are strings that hold a marker."""

import operator
from typing import Any

from deadgate.expressions.unknowns import is_known, opaque
from deadgate.expressions.world import World
from deadgate.patterns import search

_ORDERINGS = {"-lt": operator.lt, "-le": operator.le, "-gt": operator.gt, "-ge": operator.ge}
_NEGATED = {"-ne": "-eq", "-notcontains": "-contains", "-notin": "-in", "-notmatch": "-match"}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def unrolled(items: list[Any]) -> Any:
    return None if not items else items[0] if len(items) == 1 else items


def as_text(value: Any) -> str:
    return " ".join(map(as_text, value)) if isinstance(value, list) else "" if value is None else str(value)


def is_unknown(value: Any) -> bool:
    return not is_known(as_text(value))


def is_true(value: Any, world: World) -> bool:
    if isinstance(value, list) and len(value) == 1:
        return is_true(value[0], world)
    if isinstance(value, str) and is_unknown(value):
        return not world.test("equals", value, "")
    return isinstance(value, dict) or bool(value)


def member(value: Any, name: str) -> Any:
    if isinstance(value, dict):
        if name == "psobject":
            return {"properties": [{"name": key, "value": item} for key, item in value.items()]}
        return next((item for key, item in value.items() if key.lower() == name), None)
    if isinstance(value, list) and name not in ("count", "length") and all(isinstance(item, dict) for item in value):
        return unrolled([member(item, name) for item in value])
    if not is_unknown(value) and (name == "count" or (name == "length" and isinstance(value, list))):
        return len(as_list(value))
    return opaque(as_text(value), name)


def compare(symbol: str, left: Any, right: Any, world: World) -> Any:
    if isinstance(left, list) and symbol not in ("-contains", "-notcontains", "-in", "-notin", "-join"):
        return [item for item in left if is_true(compare(symbol, item, right, world), world)]
    if symbol == "-join":
        return as_text(right).join(map(as_text, as_list(left)))
    if symbol in _NEGATED:
        return not is_true(compare(_NEGATED[symbol], left, right, world), world)
    if symbol in ("-contains", "-in"):
        items, wanted = (left, right) if symbol == "-contains" else (right, left)
        return any(compare("-eq", item, wanted, world) for item in as_list(items))
    if symbol == "-eq":
        if (left is None or right is None) and not is_unknown([left, right]):
            return left is right
        if isinstance(left, bool):
            return left == is_true(right, world)
        return world.test("equals", as_text(left), as_text(right))
    if symbol in _ORDERINGS and isinstance(left, int) and isinstance(right, int):
        return _ORDERINGS[symbol](left, right)
    if symbol == "-match" and not is_unknown([left, right]):
        return search("(?i)" + as_text(right), as_text(left)) is not None
    return opaque(symbol, as_text(left), as_text(right))
