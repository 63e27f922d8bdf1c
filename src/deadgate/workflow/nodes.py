"""YAML nodes with positions, read in GitHub's dialect (the YAML 1.2 core schema)."""

import re
from typing import TypeAlias

from ruamel.yaml.events import ScalarEvent

from deadgate.expressions.values import Value, to_number
from deadgate.findings import Place
from deadgate.workflow.source import Source

# The parser's own events serve as scalars: they already hold the text, its style and both ends.
Scalar: TypeAlias = ScalarEvent


class Map(dict[str, "Node"]):
    __slots__ = ("flow", "key_nodes", "last_line", "line", "templated")
    key_nodes: dict[str, Scalar]
    # Every scalar below this map that holds `${{`.
    templated: list[Scalar]
    line: int
    last_line: int
    flow: bool

    def text(self, key: str) -> str:
        return text_of(self[key]) if key in self else ""

    def scalar(self, key: str) -> Scalar | None:
        node = self.get(key)
        return node if isinstance(node, Scalar) else None

    def map(self, key: str) -> "Map":
        node = self.get(key)
        return node if type(node) is Map else EMPTY

    def texts(self, key: str) -> list[str]:
        """The value of a key that takes one string or a list of them."""
        return [text_of(item) for item in scalars(self.get(key))]


Node: TypeAlias = "Scalar | Map | list[Node]"

EMPTY = Map()
EMPTY.key_nodes, EMPTY.templated, EMPTY.line, EMPTY.last_line, EMPTY.flow = {}, [], 1, 1, False

_WORDS: dict[str, Value] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+")


def text_of(node: "Node | None") -> str:
    if not isinstance(node, Scalar):
        return ""
    text: str = node.value
    if text in _WORDS and not node.style:
        return "" if _WORDS[text] is None else text.lower()
    return text


def scalars(node: "Node | None") -> list[Scalar]:
    return [item for item in (node if isinstance(node, list) else [node]) if isinstance(item, Scalar) and text_of(item)]


def value_of(node: "Node | None") -> Value:
    if isinstance(node, Map):
        return {key: value_of(item) for key, item in node.items()}
    if isinstance(node, list):
        return [value_of(item) for item in node]
    if node is None:
        return None
    text: str = node.value
    if node.style or (node.tag or "").endswith(":str"):
        return text
    return to_number(text) if _NUMBER.fullmatch(text) else _WORDS.get(text, text)


def line_of(node: Scalar) -> int:
    return int(node.start_mark.line) + 1


def last_line_of(node: Scalar) -> int:
    end = node.end_mark
    return max(
        line_of(node),
        int(end.line) + (node.style not in ("|", ">") or (not node.value.endswith("\n") and end.column > 0)),
    )


def place_of(source: Source, node: Scalar, text: str = "") -> Place:
    """Where `text` stands within a scalar; failing that, where the scalar starts."""
    first, column = line_of(node), int(node.start_mark.column)
    if text:
        for line in range(first, last_line_of(node) + 1):
            if text in source.line(line)[column if line == first else 0 :]:
                return source.place(line, column if line == first else 0, text)
    if node.end_mark.line == node.start_mark.line:
        return Place(source.path, first, column + 1, max(int(node.end_mark.column) - column, 1))
    return source.place(first, column)


def place_in(source: Source, node: Scalar, offset: int, text: str) -> Place:
    """Where `text` stands, given that it is on line `offset` (from 0) of the scalar's value."""
    if node.style == "|":
        return source.place(line_of(node) + 1 + offset, 0, text)
    whole = place_of(source, node, text)
    return whole if whole.width == len(text) else place_of(source, node, text.partition(" ")[0])
