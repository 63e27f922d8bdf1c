"""Values and GitHub's coercions between them."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from json.encoder import encode_basestring
from typing import Literal, TypeAlias

from deadgate import limits
from deadgate.errors import ExpressionError
from deadgate.expressions.unknowns import marker, numeric
from deadgate.expressions.world import World


@dataclass(slots=True)
class Unknown:
    """A value that is not known and may not be a string. An unknown string is a `str` that holds a marker."""

    name: str
    kind: Literal["any", "boolean", "number"] = "any"

    @property
    def text(self) -> str:
        if self.kind == "number":
            return numeric(self.name)
        return marker(self.name, ("false", "true") if self.kind == "boolean" else ())


Fetch: TypeAlias = Callable[[str], "Value"]


class Lazy:
    """An object whose members are worked out when read, so that nothing unread is branched on."""

    __slots__ = ("fetch", "glance", "name", "names")

    def __init__(
        self, name: str, fetch: Fetch, names: Iterable[str] | None = None, glance: Fetch | None = None
    ) -> None:
        self.name = name
        self.fetch = fetch  # takes a lower-case key
        self.names = names  # None when the members cannot be listed
        self.glance = glance or fetch  # used when all members are listed at once


class Settled(dict[str, "Value"]):
    """An object that never changes, and so is turned into JSON only once."""

    def __init__(self, **given: "Value") -> None:
        super().__init__(given)
        self.as_json: dict[str, str] = {}


class Filtered(list["Value"]):
    """The result of `.*`: further accessors apply to each item."""


Value: TypeAlias = "bool | float | str | list[Value] | dict[str, Value] | Lazy | Unknown | None"

_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|Infinity)")
_RADIX = re.compile(r"0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")


def is_collection(value: Value) -> bool:
    return isinstance(value, list | dict | Lazy)


def to_number(value: Value) -> float:
    if value is None:
        return 0.0
    if isinstance(value, bool | float):
        return float(value)
    if isinstance(value, str):
        text = value.strip()
        if _RADIX.fullmatch(text):
            return float(int(text, 0))
        if not text or _DECIMAL.fullmatch(text):
            return float(text or 0)
    return math.nan


def to_string(value: Value) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        if math.isfinite(value):
            return f"{value + 0.0:.15G}"
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, Unknown):
        return value.text
    return "Array" if isinstance(value, list) else "Object"


def is_truthy(value: Value, world: World) -> bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    if isinstance(value, str):
        return bool(value) if value.isascii() else not world.test("equals", value, "")
    if isinstance(value, float):
        return value != 0 and not math.isnan(value)
    if isinstance(value, Unknown):
        falsy = {"any": "", "boolean": "false", "number": "0"}[value.kind]
        return not world.test("equals", value.text, falsy)
    return True


def members(value: Value) -> dict[str, Value] | None:
    """An object's members, or None if it is not an object or they cannot be listed."""
    if isinstance(value, Lazy) and value.names is not None:
        return {name: value.glance(name.lower()) for name in value.names}
    return value if isinstance(value, dict) else None


def to_json(value: Value, indent: str = "") -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    inner = indent + "  "
    if isinstance(value, Settled):
        if indent not in value.as_json:
            value.as_json[indent] = to_json(dict(value), indent)
        return value.as_json[indent]
    if isinstance(value, list):
        return _bracketed("[", [to_json(item, inner) for item in value], "]", indent)
    if (found := members(value)) is not None:
        return _bracketed("{", [f"{to_json(key)}: {to_json(item, inner)}" for key, item in found.items()], "}", indent)
    if isinstance(value, Lazy):
        return marker(value.name)
    return "null" if value is None else to_string(value)


def _bracketed(opening: str, items: list[str], closing: str, indent: str) -> str:
    if not items:
        return opening + closing
    return joined([f"{opening}\n{indent}  ", joined(items, f",\n{indent}  "), f"\n{indent}{closing}"])


def joined(pieces: list[str], separator: str = "") -> str:
    if sum(map(len, pieces)) + len(separator) * len(pieces) > limits.VALUE_LENGTH:
        raise ExpressionError("evaluation", f"a value is longer than {limits.VALUE_LENGTH:,} characters")
    return separator.join(pieces)


def scalars_in(value: Value) -> Iterator[Value]:
    """Whatever lists and objects hold, at any depth."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars_in(item)
    else:
        yield value
