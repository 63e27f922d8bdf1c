"""Builds nodes from YAML events, within the stated limits."""

import re
from collections.abc import Callable
from typing import Any

from _ruamel_yaml import CParser
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    SequenceEndEvent,
    SequenceStartEvent,
    StreamEndEvent,
)
from ruamel.yaml.reader import ReaderError

from deadgate import limits
from deadgate.errors import InputError
from deadgate.workflow.nodes import Map, Node, Scalar, text_of
from deadgate.workflow.source import Source

# The C parser refuses these two YAML 1.2 forms, which GitHub accepts: `[node:18]` and `[what?]`.
_NEEDS_PURE_PARSER = ("while scanning a plain scalar", "while parsing a flow")
_NO_BREAK_SPACING = re.compile(r"^ *(-|[\w-]+:)?\xa0")
_TRAILING_TABS = re.compile(r"\t(?=[ \t]{0,200}(?:#|\r?$))", re.MULTILINE)


def parse_document(source: Source) -> "Node | None":
    """The file's one document, or None if it holds only comments."""
    try:
        try:
            return _Builder(source, CParser(source.text).get_event).document()
        except MarkedYAMLError as error:
            if not str(error.context).startswith(_NEEDS_PURE_PARSER):
                raise
            events = YAML(typ="safe", pure=True).parse(_TRAILING_TABS.sub(" ", source.text))
            return _Builder(source, events.__next__).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        cause = _invisible_cause(source, mark.line + 1)
        raise InputError(f"broken YAML: {error.problem}{context}{cause}", source.path, mark.line + 1) from None
    except ReaderError as error:
        line = source.text.partition(chr(error.character))[0].count("\n") + 1
        raise InputError(f"not text: it holds control character U+{error.character:04X}", source.path, line) from None


def _invisible_cause(source: Source, line: int) -> str:
    if source.line(line).lstrip(" ").startswith("\t"):
        return "; indent with spaces, not tabs"
    for number in range(line, 0, -1):
        if _NO_BREAK_SPACING.search(source.line(number)):
            return f"; line {number} has a no-break space where a plain one belongs"
    return ""


class _Builder:
    def __init__(self, source: Source, next_event: Callable[[], Any]) -> None:
        self._source = source
        self._next = next_event
        self._templated: list[Scalar] = []
        # For each anchor: its node, its size and depth with aliases expanded, and its templated scalars.
        self._anchors: dict[str, tuple[Node, int, int, list[Scalar]]] = {}
        self._size = 0

    def document(self) -> "Node | None":
        documents = []
        while not isinstance(event := self._next(), StreamEndEvent):
            if isinstance(event, DocumentStartEvent):
                root = self._node(self._next(), 0)
                if not isinstance(root, Scalar) or text_of(root):
                    documents.append(root)
                if len(documents) > 1:
                    raise self._error("a second YAML document starts here; GitHub reads one a file", event)
        return documents[0] if documents else None

    def _error(self, message: str, event: Any) -> InputError:
        return InputError(message, self._source.path, event.start_mark.line + 1)

    def _node(self, event: Any, depth: int) -> "Node":
        kind = type(event)
        size, first = self._size, len(self._templated)
        self._size += 1
        node: Node
        if kind is Scalar:
            node = event
            if "${{" in event.value:
                self._templated.append(event)
            if event.ctag is not None and str(event.tag).startswith("!"):
                raise self._error(
                    f"`{event.tag}` is read as a YAML tag; put the value in `${{{{ }}}}` or quotes", event
                )
        elif kind is AliasEvent:
            return self._alias(event, depth)
        else:
            self._check(event, depth)
            node = self._map(event, depth) if kind is MappingStartEvent else self._list(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._size - size, _depth(node), self._templated[first:])
        return node

    def _check(self, event: Any, depth: int) -> None:
        if depth > limits.YAML_DEPTH:
            raise self._error(f"nested deeper than the limit of {limits.YAML_DEPTH} levels", event)
        if self._size > limits.YAML_NODES:
            raise self._error(f"more than the limit of {limits.YAML_NODES:,} YAML nodes, with aliases expanded", event)

    def _alias(self, event: Any, depth: int) -> "Node":
        if event.anchor not in self._anchors:
            raise self._error(f"the alias `*{event.anchor}` has no finished anchor before it", event)
        node, size, height, templated = self._anchors[event.anchor]
        self._size += size + len(getattr(node, "value", "")) // 16
        self._check(event, depth + height)
        self._templated += templated
        return node

    def _list(self, start: SequenceStartEvent, depth: int) -> "list[Node]":
        items = []
        while type(event := self._next()) is not SequenceEndEvent:
            items.append(self._node(event, depth + 1))
            if self._size > limits.YAML_NODES:
                self._check(start, depth)
        return items

    def _map(self, start: Any, depth: int) -> Map:
        node = Map()
        node.key_nodes = keys = {}
        first = len(self._templated)
        while type(event := self._next()) is not MappingEndEvent:
            key = event if type(event) is Scalar and not event.anchor else self._node(event, depth + 1)
            if not isinstance(key, Scalar):
                raise self._error("a key must be a string; is a `$` missing before `{{`?", event)
            name = key.value
            if name in keys:
                raise self._error(f"the key `{name}` is repeated", event)
            keys[name] = key
            self._size += 1
            if self._size > limits.YAML_NODES:
                self._check(start, depth)
            value = self._next()
            ordinary = (
                type(value) is Scalar and value.anchor is None and value.ctag is None and "${{" not in value.value
            )
            node[name] = value if ordinary else self._node(value, depth + 1)
        self._check(start, depth)
        node.templated = self._templated[first:]
        node.flow = bool(start.flow_style)
        node.line = start.start_mark.line + 1
        # A block mapping ends where the next thing starts, which is on a later line unless the file ends first.
        end = event.end_mark
        ends_file = end.column > 0 and end.index >= len(self._source.text)
        node.last_line = max(node.line, end.line + (node.flow or ends_file))
        return node


def _depth(node: "Node") -> int:
    if isinstance(node, Scalar):
        return 0
    return 1 + max(map(_depth, node.values() if isinstance(node, Map) else node), default=0)
