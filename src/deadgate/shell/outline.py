"""What kinds of thing a script does, read off its tree without running it."""

from collections.abc import Iterator

from deadgate import limits
from deadgate.catalog.catalog import Catalog, Tool
from deadgate.catalog.launchers import command_for_each, unwrap
from deadgate.catalog.roles import Role
from deadgate.errors import Undecided
from deadgate.expressions.unknowns import MARKER
from deadgate.shell.bash import outline as bash
from deadgate.shell.bash.builtins import BUILTINS
from deadgate.shell.bash.syntax import DECLARATIONS
from deadgate.shell.invocation import POSIX, language_of, split_options

_UNREADABLE = Tool(Role.UNKNOWN, "a script that is not understood")
_PREFIXES = frozenset({"time", "exec", "command"})


def _commands(language: str, script: str) -> list[bash.Listed]:
    if language in POSIX:
        return bash.outline(script)
    if language == "powershell":
        from deadgate.shell.powershell.tree import outline
    elif language == "cmd":
        from deadgate.shell.cmd import outline  # type: ignore[assignment]
    elif language == "python":
        from deadgate.shell.python import outline  # type: ignore[assignment]
    elif language == "github-script":
        from deadgate.shell.javascript.tree import outline  # type: ignore[assignment]
    else:
        raise Undecided(language)
    return outline(script)


def tools_in(language: str, script: str, catalog: Catalog, depth: int = 0) -> Iterator[Tool]:
    try:
        commands = _commands(language, script) if depth < limits.SCRIPT_NESTING else []
    except (Undecided, RecursionError):
        yield _UNREADABLE
        return
    for words, decisive in commands:
        argv = unwrap(words[1:] if words[0] in _PREFIXES and words[1:] else words, catalog).argv
        name = argv[0]
        if name in ("exit", "return", "false", "test", "[") or (len(argv) == 1 and MARKER.fullmatch(name)):
            fails = decisive and list(argv[1:]) != ["0"] and (name not in ("exit", "return") or len(argv) > 1)
            yield Tool(Role.ASSERTION if fails else Role.OUTPUT, name)
        elif name in BUILTINS or name in DECLARATIONS:
            yield Tool(Role.SCRIPT if name in ("source", ".", "eval") else Role.OUTPUT, name)
        elif (inner := language_of(name)) in POSIX and (operands := split_options(argv[1:])[1]):
            if split_options(argv[1:])[0].get("c"):
                yield from tools_in(inner, operands[0], catalog, depth + 1)
            else:
                yield catalog.tool([f"./{operands[0]}", *operands[1:]])
        elif inner == "python" and list(argv[1:2]) == ["-c"] and len(argv) > 2:
            yield from tools_in(inner, argv[2], catalog, depth + 1)
        elif passed := command_for_each(argv):
            yield catalog.tool(unwrap(passed, catalog).argv)
        else:
            tool = catalog.tool(argv)
            yield tool._replace(role=Role.ASSERTION) if tool.role is Role.PROBE and decisive else tool
