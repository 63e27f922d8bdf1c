"""A file's text, and places in it."""

import json
import os
import re
import stat
from functools import cached_property

from deadgate import limits
from deadgate.errors import InputError
from deadgate.findings import Place

# YAML counts these as line ends, and its positions are the ones we report.
_LINE = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029]|\\Z)")
_COMMENT = re.compile(r"(?:^|\s)#(.*)")


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {limits.FILE_BYTES:,} bytes", path)
        self.encoding = json.detect_encoding(data)
        try:
            self.text = data.decode(self.encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            cause = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding.upper()}"
            raise InputError(f"not text: {cause}; save the file as UTF-8", path, line) from None

    @cached_property
    def lines(self) -> list[str]:
        """Each line with its own line end."""
        return _LINE.findall(self.text)

    def line(self, number: int) -> str:
        return self.lines[number - 1].rstrip() if 0 < number <= len(self.lines) else ""

    def place(self, line: int, column: int = 0, text: str = "") -> Place:
        """Where `text` stands on a line at or after a 0-based column; failing that, the rest of the line."""
        content = self.line(line)
        start = content.find(text, column) if text else -1
        if start >= 0:
            return Place(self.path, line, start + 1, len(text))
        rest = content[column:].lstrip()
        return Place(self.path, line, len(content) - len(rest) + 1, max(len(rest), 1))

    def comments(self, first: int, last: int) -> str:
        """The comments on these lines and in the block of comment lines just above them."""
        while first > 1 and self.line(first - 1).lstrip().startswith("#"):
            first -= 1
        found = (_COMMENT.search(self.line(number)) for number in range(first, last + 1))
        return "\n".join(comment[1].strip() for comment in found if comment)


def read_source(path: str, shown: str) -> Source:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError("cannot be read: not a regular file", shown)
        with open(path, "rb") as file:
            return Source(shown, file.read(limits.FILE_BYTES + 1))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", shown) from None
