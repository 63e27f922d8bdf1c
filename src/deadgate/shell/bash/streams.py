"""Standard input, and redirections."""

import re
from typing import TYPE_CHECKING

from deadgate.expressions.unknowns import MARKER, is_opaque, opaque
from deadgate.expressions.world import World
from deadgate.shell.bash import expansion
from deadgate.shell.bash import syntax as sh

if TYPE_CHECKING:
    from deadgate.shell.bash.interpreter import Shell

# Two turns are enough to show whether a later one hides the failure of an earlier.
UNKNOWN_TURNS = 2


class Input:
    __slots__ = ("position", "text", "turns")

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.position = 0
        self.turns = 0

    def rest(self) -> str:
        rest, self.position = self.text[self.position :], len(self.text)
        return rest

    def line(self, world: World, delimiter: str = "\n") -> tuple[str, bool]:
        """The next line, and whether it was complete."""
        end = self.text.find(delimiter, self.position)
        line = self.text[self.position : end] if end >= 0 else self.text[self.position :]
        if MARKER.fullmatch(line.rstrip("\n")) and is_opaque(line):
            self.turns += 1
            if self.turns <= UNKNOWN_TURNS and world.guess(("has lines", line)):
                return opaque(line, str(self.turns)), True
            line, end = "", -1
        self.position = end + 1 if end >= 0 else len(self.text)
        return line, end >= 0


def redirect(shell: "Shell", redirects: tuple[sh.Redirect, ...]) -> None:
    for each in redirects:
        descriptor, operator = each.descriptor, each.operator
        if operator == "<<<":
            shell.require_bash()
        target = expansion.text(shell, each.target)
        if operator.startswith("<"):
            if descriptor in ("", "0") and operator != "<&":
                shell.stdin = Input(_input_text(shell, operator, target))
        elif operator == ">&" and re.fullmatch(r"[0-9-]", target):
            shell.streams[descriptor or "1"] = shell.streams.get(target, [])
        else:
            stream = shell.streams["1"] if target == "/dev/stdout" else shell.host.open(target, append=">>" in operator)
            for number in ("1", "2") if "&" in operator else (descriptor or "1",):
                shell.streams[number] = stream


def _input_text(shell: "Shell", operator: str, target: str) -> str:
    if operator == "<":
        return shell.host.read(target)
    if operator == "<<-":
        return re.sub(r"(?m)^\t+", "", target)
    return target + "\n" if operator == "<<<" else target
