"""The part of JavaScript's values and standard library that gates use. `undefined` and `null` are both None."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from deadgate.errors import Undecided
from deadgate.patterns import search

UNMODELLED = "the JavaScript program does more than is modelled"


class Regex(NamedTuple):
    pattern: str


def is_true(value: Any) -> bool:
    return isinstance(value, list | dict | set) or bool(value)


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "undefined" if value is None else "[object Object]" if isinstance(value, dict) else str(value)


def same(left: Any, right: Any, *, strict: bool = True) -> bool:
    if type(left) is not type(right) and not strict and left is not None and right is not None:
        raise Undecided(UNMODELLED)
    return left is right if isinstance(left, list | dict | set) else type(left) is type(right) and left == right


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text)


def _each(items: list[Any], callback: Callable[..., Any]) -> list[Any]:
    return [callback(item, position) for position, item in enumerate(list(items))]


def _kept(items: list[Any], callback: Callable[..., Any], wanted: bool = True) -> Iterator[Any]:
    """Lazily, since `find`, `some` and `every` stop calling back at the first item that settles them."""
    return (item for position, item in enumerate(list(items)) if is_true(callback(item, position)) == wanted)


def _push(items: list[Any], *more: Any) -> int:
    items.extend(more)
    return len(items)


def _sort(items: list[Any]) -> list[Any]:
    items.sort(key=as_text)
    return items


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "JSON.parse": json.loads,
    "JSON.stringify": lambda value, *_: json.dumps(value, ensure_ascii=False, separators=(",", ":")),
    "Object.entries": lambda value: [[key, item] for key, item in value.items()],
    "Object.keys": lambda value: list(value.keys()),
    "Object.values": lambda value: list(value.values()),
    "Object.fromEntries": dict,
    "Array.from": list,
    "String": as_text,
    "Boolean": lambda value, *_: is_true(value),
    "Set": lambda items=(): set(items),
    "Error": lambda message="": {"message": message},
}
METHODS: dict[type, dict[str, Callable[..., Any]]] = {
    list: {
        "map": _each,
        "forEach": _each,
        "filter": lambda items, callback: list(_kept(items, callback)),
        "find": lambda items, callback: next(_kept(items, callback), None),
        "some": lambda items, callback: any(True for _ in _kept(items, callback)),
        "every": lambda items, callback: not any(True for _ in _kept(items, callback, wanted=False)),
        "includes": lambda items, wanted: any(same(item, wanted) for item in items),
        "indexOf": lambda items, wanted: next((at for at, item in enumerate(items) if same(item, wanted)), -1),
        "join": lambda items, separator=",": separator[:100].join(map(as_text, items)),
        "push": _push,
        "sort": _sort,
    },
    str: {
        "includes": str.__contains__,
        "startsWith": str.startswith,
        "endsWith": str.endswith,
        "split": lambda text, separator: text.split(separator),
        "trim": str.strip,
        "padEnd": lambda text, width: text.ljust(min(width, 200)),
        "toLowerCase": str.lower,
        "toUpperCase": str.upper,
    },
    set: {"has": set.__contains__, "add": set.add},
    Regex: {"test": lambda regex, text: search(regex.pattern, as_text(text)) is not None},
}
