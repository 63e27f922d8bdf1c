"""What kinds of thing a script does, read off its tree without running it."""

from collections.abc import Iterator

from deadgate import limits
from deadgate.catalog.catalog import Argv, Catalog, Tool
from deadgate.catalog.launchers import command_for_each, unwrap
from deadgate.catalog.roles import Role
from deadgate.errors import Undecided
from deadgate.expressions.unknowns import MARKER
from deadgate.shell.bash import outline as bash
from deadgate.shell.bash.builtins import BUILTINS
from deadgate.shell.bash.syntax import DECLARATIONS
from deadgate.shell.invocation import POSIX, embedded_language, language_of, split_options

UNREADABLE = Tool(Role.UNKNOWN, "a script that is not understood")
_PREFIXES = frozenset({"time", "exec", "command"})


def _commands(language: str, script: str) -> list[bash.Listed]:
    if language in POSIX:
        return bash.outline(script)
    if language == "powershell":
        from deadgate.shell.powershell.tree import outline
    elif language == "cmd":
        from deadgate.shell.cmd import outline  # type: ignore[assignment]
    elif language == "python":
        from deadgate.shell.python.tree import outline  # type: ignore[assignment]
    elif language == "github-script":
        from deadgate.shell.javascript.tree import outline  # type: ignore[assignment]
    else:
        raise Undecided(language)
    return outline(script)


def tools_in(language: str, script: str, catalog: Catalog, depth: int = 0) -> Iterator[Tool]:
    try:
        commands = _commands(language, script) if depth < limits.SCRIPT_NESTING else []
    except (Undecided, RecursionError):
        yield UNREADABLE
        return
    for words, decisive in commands:
        argv = _unwrapped(words, catalog)
        if inline := _inline_script(argv):
            yield from tools_in(*inline, catalog, depth + 1)
        else:
            yield _tool(argv, catalog, decisive)


def calls_in(script: str, catalog: Catalog) -> list[Argv]:
    """The commands of a shell script, without their launchers; none if it cannot be parsed."""
    try:
        return [_unwrapped(words, catalog) for words, _ in bash.outline(script)]
    except (Undecided, RecursionError):
        return []


def _unwrapped(words: Argv, catalog: Catalog) -> Argv:
    return unwrap(words[1:] if words[0] in _PREFIXES and words[1:] else words, catalog).argv


def _inline_script(argv: Argv) -> tuple[str, str] | None:
    language = language_of(argv[0])
    if argv[0] == "trap" and len(argv) > 2:
        return "bash", argv[1]
    if language in POSIX:
        options, operands = split_options(argv[1:])
        return (language, operands[0]) if options.get("c") and operands else None
    language, flag = embedded_language(argv[0])
    return (language, argv[2]) if language and len(argv) > 2 and argv[1] == flag else None


def _tool(argv: Argv, catalog: Catalog, decisive: bool) -> Tool:
    name = argv[0]
    if name in ("exit", "return"):
        return Tool(Role.ASSERTION if list(argv[1:]) not in ([], ["0"]) else Role.OUTPUT, name)
    if name in ("false", "test", "[") or (len(argv) == 1 and MARKER.fullmatch(name)):
        return Tool(Role.ASSERTION if decisive else Role.OUTPUT, name)
    if name in BUILTINS or name in DECLARATIONS:
        return Tool(Role.SCRIPT if name in ("source", ".", "eval") else Role.OUTPUT, name)
    if language_of(name) in POSIX and (operands := split_options(argv[1:])[1]):
        return catalog.tool([f"./{operands[0]}", *operands[1:]])
    if passed := command_for_each(argv):
        return catalog.tool(unwrap(passed, catalog).argv)
    tool = catalog.tool(argv)
    can_refuse = tool.role is Role.PROBE or (name == "jq" and any("error" in word for word in argv))
    return tool._replace(role=Role.ASSERTION) if can_refuse and decisive else tool
