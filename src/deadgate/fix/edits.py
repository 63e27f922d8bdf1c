"""Changes to a file's text that leave every other byte as it was."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

from deadgate.workflow.nodes import Map, Scalar, line_of
from deadgate.workflow.source import Source

_BIG_ENDIAN = {"utf-16": codecs.BOM_UTF16_BE, "utf-32": codecs.BOM_UTF32_BE}


class Edit(NamedTuple):
    """Positions are a line from 1 and a column from 0. `\\n` in the text becomes the file's own line end."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str


def insert(line: int, column: int, text: str) -> Edit:
    return Edit((line, column), (line, column), text)


def lines_before(line: int, indent: int, *lines: str) -> Edit:
    return insert(line, 0, "".join(f"{' ' * indent}{each}\n" for each in lines))


def lines_after(source: Source, line: int, indent: int, *lines: str) -> Edit:
    end = len(source.lines[line - 1].rstrip("\r\n"))
    return insert(line, end, "".join(f"\n{' ' * indent}{each}" for each in lines))


def indent_of(source: Source, line: int) -> int:
    text = source.line(line)
    return len(text) - len(text.lstrip(" "))


def replace_scalar(source: Source, node: Scalar, text: str) -> Edit:
    """Put a one-line value in the place of a scalar of any style."""
    needs_quotes = ": " in text or " #" in text or text[0] in "!&*'\"[{|>%@`"
    spelt = '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' if needs_quotes else text
    line, column = node.end_mark.line + 1, node.end_mark.column
    while node.style in ("|", ">") and not source.line(line)[:column].strip():
        line -= 1
        column = len(source.line(line))
    return Edit((line_of(node), node.start_mark.column), (line, column), spelt)


def add_key(source: Source, parent: Map, beside: str, key: str, value: str) -> Edit:
    """A new key on the line before an existing one."""
    mark = parent.key_nodes[beside].start_mark
    if source.line(mark.line + 1)[: mark.column].strip():  # it follows the `-` of a list item
        return insert(mark.line + 1, mark.column, f"{key}: {value}\n{' ' * mark.column}")
    line = mark.line + 1
    while source.line(line - 1).lstrip().startswith("#") and indent_of(source, line - 1) == mark.column:
        line -= 1  # a comment stays with its key
    return lines_before(line, mark.column, f"{key}: {value}")


def applied(source: Source, edits: Sequence[Edit]) -> bytes:
    starts = [0]
    for line in source.lines:
        starts.append(starts[-1] + len(line))
    text = source.text
    for (line_number, column), (end_line, end_column), new in sorted(edits, key=lambda edit: edit.start, reverse=True):
        sample = source.lines[line_number - 1] if source.lines[line_number - 1].endswith("\n") else source.lines[0]
        new = new.replace("\n", sample[len(sample.rstrip("\r\n")) :] or "\n")
        text = text[: starts[line_number - 1] + column] + new + text[starts[end_line - 1] + end_column :]
    mark = _BIG_ENDIAN.get(source.encoding)
    return (
        mark + text.encode(f"{source.encoding}-be")
        if mark and source.data.startswith(mark)
        else text.encode(source.encoding)
    )
