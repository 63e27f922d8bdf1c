"""Runs a `cmd` step. Nothing stops at a failure: the error level at the end is the step's status."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from deadgate.catalog.catalog import program_of
from deadgate.errors import UNPARSED, Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.shell.host import Call, Frame, Guard, Host, Reply, Site
from deadgate.shell.jumps import Exit

_TOKEN = re.compile(r'\d?>&\d|&&|\|\||[&|()]|(?:"[^"]*"|[^\s&|()])+')
_VARIABLE = re.compile(r"%([\w()]+)%")
_IF = re.compile(
    r"(?i)if\s+(?:/i\s+)?(not\s+)?(?:errorlevel\s+(\d{1,9})|(exist|defined)\s+(\S+)|"
    r'("[^"]*"|[^\s=]+)\s*(==|equ|neq|lss|leq|gtr|geq)\s*("[^"]*"|\S+))\s+(.*)',
    re.DOTALL,
)
_COMPARISONS = {"lss": operator.lt, "leq": operator.le, "gtr": operator.gt, "geq": operator.ge}
# These leave the error level as it was.
_SILENT = frozenset({"echo", "echo.", "rem", "title", "endlocal", "cls"})
_UNMODELLED = frozenset({"goto", "for", "else", "start", "(", ")"})


def _statements(script: str) -> Iterator[tuple[int, str]]:
    """Lines, with continuations and parenthesised blocks joined."""
    start, pending = 0, ""
    for number, line in enumerate(script.split("\n")):
        line = line.strip().lstrip("@")
        if line.startswith("::") or line.lower().startswith("rem "):
            continue
        start, pending = start if pending else number, pending + line
        if pending.endswith("^"):
            pending = pending[:-1] + " "
        elif pending.lower().startswith("if ") and pending.count("(") > pending.count(")"):
            pending += " " if pending.endswith("(") else " & "
        elif pending:
            yield start, pending
            pending = ""
    if pending:
        raise Undecided(UNPARSED)


def outline(script: str) -> list[tuple[list[str], bool]]:
    lines = [guarded[8] if (guarded := _IF.fullmatch(line)) else line for _, line in _statements(script)]
    parts = [part.strip("( )") for line in lines for part in re.split(r"[&|]", line)]
    listed = [[word.strip('"') for word in part.split() if word.lower() not in ("call", "/b")] for part in parts]
    return [(argv, True) for argv in listed if argv]


def run_cmd(host: Host, launch: Callable[[Host, Call], Reply], script: str, parent: Call) -> int:
    batch = _Batch(host, launch, parent)
    try:
        for number, line in _statements(script):
            batch.run(line, number)
    except Exit as leaving:
        return leaving.status
    return batch.level


class _Batch:
    def __init__(self, host: Host, launch: Callable[[Host, Call], Reply], parent: Call) -> None:
        self.level = 0
        self._host = host
        self._launch = launch
        self._parent = parent
        self._variables: dict[str, str] = {}

    def _lookup(self, found: re.Match[str]) -> str:
        name = found[1].upper()
        if name == "ERRORLEVEL":
            return str(self.level)
        return self._variables.get(name) or self._parent.environ(name) or opaque(name)

    def run(self, line: str, number: int) -> None:
        self._sequence(self._host.sized(_VARIABLE.sub(self._lookup, line)), Site("", number, line))

    def _sequence(self, line: str, site: Site) -> None:
        self._host.spend()
        if "!errorlevel!" in line.lower():
            raise Undecided("cmd's delayed expansion is not modelled")
        if condition := _IF.fullmatch(line):
            if re.search(r"(?i)\)\s*else\b", line):
                raise Undecided("cmd's `else` is not modelled")
            if self._holds(condition) != bool(condition[1]):
                body = condition[8].strip()
                self._sequence(body[1:-1].strip(" &") if body.startswith("(") and body.endswith(")") else body, site)
            return
        commands: list[list[str]] = [[]]
        operators = []
        for token in _TOKEN.findall(line):
            if token in ("&&", "||", "&", "|"):
                operators.append(token)
                commands.append([])
            elif not re.match(r"\d?>&", token):
                commands[-1].append(token.replace('"', ""))
        status = 0
        for position, argv in enumerate(commands):
            before, after = operators[position - 1] if position else "&", "".join(operators[position : position + 1])
            if argv and (before in ("&", "|") or (before == "&&") == (status == 0)):
                guard = {"|": Guard.PIPE, "||": Guard.OR, "&&": Guard.AND}.get(after)
                status = self._command(argv, site, (Frame(guard, " ".join(commands[position + 1])),) if guard else ())

    def _holds(self, condition: re.Match[str]) -> bool:
        if condition[2]:
            return self.level >= int(condition[2])
        if condition[3]:
            return self._host.world.guess(condition.group(3, 4))
        left, symbol, right = condition[5].strip('"'), condition[6].lower(), condition[7].strip('"')
        if symbol not in _COMPARISONS:
            return self._host.world.test("equals", left, right) != (symbol == "neq")
        if re.fullmatch(r"\d{1,9} \d{1,9}", f"{left} {right}"):
            return bool(_COMPARISONS[symbol](int(left), int(right)))
        return self._host.world.guess((symbol, left, right))

    def _command(self, argv: list[str], site: Site, frames: tuple[Frame, ...]) -> int:
        name = argv[0].lower()
        if name in _UNMODELLED or name == "if" or name.startswith(":"):
            raise Undecided(f"cmd's `{name}` is not modelled")
        if name == "exit":
            code = next((word for word in argv[1:] if word.lower() != "/b"), str(self.level))
            raise Exit(int(not self._host.world.test("equals", code, "0")))
        if name in _SILENT:
            return 0
        if name == "set":
            variable, _, value = " ".join(argv[1:]).partition("=")
            self._variables[variable.upper()] = value
            self.level = 0  # in a .cmd file, as GitHub writes it
            return 0
        called = name == "call" and len(argv) > 1
        argv = argv[1:] if called else argv
        call = replace(
            self._parent, argv=argv, chain=(*self._parent.chain, site), frames=frames, fatal=False, errexit=False
        )
        self.level = self._launch(self._host, call).status
        is_batch = argv[0].lower().endswith((".bat", ".cmd")) or program_of(argv[0]) in self._host.catalog.batch_files
        if (is_batch or not is_known(argv[0])) and not called and not frames:
            raise Exit(self.level)  # control never comes back from a batch file
        return self.level
