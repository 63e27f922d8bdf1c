"""`echo` and `printf`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deadgate.expressions.unknowns import opaque
from deadgate.shell.bash.words import unescape

if TYPE_CHECKING:
    from deadgate.shell.bash.interpreter import Shell

_DIRECTIVE = re.compile(r"(%[-+ #0-9.*]*[a-zA-Z%])")


def echo(shell: "Shell", words: Sequence[str]) -> int:
    is_dash = shell.language == "dash"
    flags = ""
    while words and words[0].startswith("-") and re.fullmatch("-n" if is_dash else "-[neE]+", words[0]):
        flags, words = flags + words[0], words[1:]
    line = " ".join(words)
    shell.write((unescape(line) if is_dash or "e" in flags else line) + ("" if "n" in flags else "\n"))
    return 0


def printf(shell: "Shell", words: Sequence[str]) -> int:
    variable = ""
    if len(words) > 1 and words[0] == "-v":
        variable, words = words[1], words[2:]
    if words and words[0] == "--":
        words = words[1:]
    if not words:
        return 2
    pieces = _DIRECTIVE.split(words[0])
    waiting = list(reversed(words[1:]))
    output = []
    while True:
        before = len(waiting)
        shell.host.spend(1 + len(words[0]) // 64)
        for position, piece in enumerate(pieces):
            if position % 2 == 0 or piece == "%%":
                output.append("%" if position % 2 else unescape(piece))
            else:
                output.append(_formatted(piece, waiting.pop() if waiting else ""))
        if len(waiting) in (0, before):
            break
    if variable:
        shell.variables.set(variable, shell.host.sized("".join(output)))
    else:
        shell.write("".join(output))
    return 0


def _formatted(directive: str, value: str) -> str:
    if re.fullmatch(r"%-?[0-9]{0,3}s", directive):
        return directive % value
    if directive in ("%d", "%i") and re.fullmatch(r"-?[1-9][0-9]*|0?", value):
        return value or "0"
    return unescape(value) if directive == "%b" else opaque(directive, value)
