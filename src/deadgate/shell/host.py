"""The machine that a script runs on. Interpreters hand it every program that they do not model themselves."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from deadgate import limits
from deadgate.catalog.catalog import Catalog, Tool
from deadgate.catalog.roles import Role
from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.expressions.world import World
from deadgate.shell.invocation import Interpreter
from deadgate.workflow.repository import Repository

WORKSPACE = "/github/workspace"
_NOT_THE_SCRIPTS = ("/github/", "/dev/")
_IN_PLACE = re.compile(r"-p?i\b|--in-place")


class Site(NamedTuple):
    """Where a command is written."""

    origin: str  # a file of the repository, or "" for the step's own script
    line: int  # from 0
    text: str


class Guard(Enum):
    """A construct that stands between a command's status and the end of the script."""

    PIPE = "pipe"
    OR = "or"
    AND = "and"
    CONDITION = "condition"
    NEGATION = "negation"
    ARGUMENT = "argument"  # a substitution whose status no assignment keeps
    ASSIGNMENT = "assignment"
    BACKGROUND = "background"
    FIND = "find"


class Frame(NamedTuple):
    guard: Guard
    # For a pipe, its last command; for `||`, what follows; for an argument, the command that takes it.
    detail: str = ""


TESTING = frozenset({Guard.OR, Guard.AND, Guard.CONDITION, Guard.NEGATION})


@dataclass(slots=True)
class Call:
    """A program about to be started."""

    argv: Sequence[str]
    environ: Callable[[str], str | None]
    interpreter: Interpreter  # the one making the call
    # Relative to the repository's root; None when that is unknown, or on another machine.
    folder: str | None = "."
    stdin: str = ""
    # The commands that led here, outermost first.
    chain: tuple[Site, ...] = ()
    frames: tuple[Frame, ...] = ()
    # A failure is certain to end the step.
    fatal: bool = True
    errexit: bool = True
    # Its output goes somewhere other than the log.
    captured: bool = False

    @property
    def tested(self) -> bool:
        return any(frame.guard in TESTING for frame in self.frames)


class Reply(NamedTuple):
    status: int
    output: str = ""


def _file_name(path: str) -> str:
    return posixpath.normpath(path) if path else path


class Host:
    """By default every program succeeds, and every question about the machine is put to the world."""

    # Whether to interpret jq and Python too. Only a gate's verdict is worth what that costs.
    judges_results = True

    def __init__(self, world: World, catalog: Catalog, repository: Repository) -> None:
        self.world = world
        self.catalog = catalog
        self.repository = repository
        self.files: dict[str, list[str]] = {}
        # Files that were written, and that a program may since have changed or removed.
        self.unsure_files: set[str] = set()
        self.log: list[str] = []
        self._fuel = limits.SCRIPT_STEPS

    def spend(self, amount: int = 1) -> None:
        self._fuel -= amount
        self.world.fuel -= amount
        if self._fuel < 0:
            raise Undecided("the script runs for too long")
        if self.world.fuel < 0:
            raise Undecided("the script is too long for each of its commands to be tried down each branch")

    def sized(self, text: str) -> str:
        if len(text) > 1024:
            self.spend(len(text) // 1024)
            if len(text) > limits.VALUE_LENGTH:
                raise Undecided("the script builds a value that is too long")
        return text

    def surely_has(self, path: str) -> bool:
        name = _file_name(path)
        return name in self.files and name not in self.unsure_files

    def read(self, path: str) -> str:
        path = _file_name(path)
        if path in self.files:
            return self.sized("".join(self.files[path]))
        return "" if path == "/dev/null" else opaque("file", path)

    def open(self, path: str, *, append: bool) -> list[str]:
        if path in ("/dev/stderr", "/dev/null"):
            return self.log if path == "/dev/stderr" else []
        path = _file_name(path)
        self.unsure_files.discard(path)
        if not append or path not in self.files:
            self.files[path] = []
        return self.files[path]

    def may_write(self, path: str, text: str) -> None:
        """A program was given this file, perhaps to fill."""
        name = _file_name(path)
        self.files[name] = [opaque(name, text, *self.files.get(name, ()))]
        self.unsure_files.add(name)

    def _lose_track_of(self, operands: Sequence[str]) -> None:
        """An unknown operand, such as a glob, could be any of the script's own files."""
        for name in [name for name in self.files if not name.startswith(_NOT_THE_SCRIPTS)]:
            if any(not is_known(word) or f"{name}/".startswith(f"{_file_name(word)}/") for word in operands):
                self.may_write(name, "")

    def execute(self, call: Call, tool: Tool) -> Reply:
        site = call.chain[-1]
        output = opaque(site.origin, str(site.line), *call.argv, call.stdin) + "\n"
        if self.files and (tool.role is Role.CHORE or any(map(_IN_PLACE.match, call.argv))):
            self.spend(len(self.files) // 16)
            self._lose_track_of(call.argv[1:])
        asks = tool.role is Role.PROBE or (tool.role is Role.FILTER and call.frames[-1:] == (Frame(Guard.CONDITION),))
        if asks and self.may_refuse(call) and not self.world.guess(("succeeds", output)):
            return Reply(1)
        return Reply(0, output)

    def follow(self, call: Call, interpret: Callable[[], Reply]) -> Reply:
        """Go into the script behind a call; if it cannot be interpreted, treat the call as any other program."""
        try:
            return interpret()
        except Undecided:
            self.spend()
            return self.execute(call, self.catalog.tool(call.argv))

    def include_unknown(self, name: str) -> None:
        """A script reads in code that is not in the repository."""

    def may_refuse(self, call: Call) -> bool:
        """Whether a probe is played with both answers."""
        return call.tested


def within_repository(folder: str | None, path: str) -> str | None:
    """A path as written in a script, made relative to the repository's root."""
    path = path.replace("\\", "/")
    if path == WORKSPACE or path.startswith(WORKSPACE + "/"):
        folder, path = ".", "." + path.removeprefix(WORKSPACE)
    if folder is None or not is_known(path) or path.startswith(("/", "~", "-")):
        return None
    joined = posixpath.normpath(posixpath.join(folder, path))
    return None if joined.startswith("..") else joined
