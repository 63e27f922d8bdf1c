"""Sees through `sudo`, `uv run`, `python -m`, `docker run` and the like to the command that they start."""

import re
from typing import NamedTuple

from deadgate.catalog.catalog import Argv, Catalog, Entry, program_of

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_XARGS = {"values": ["-n", "-P", "-I", "-L", "-d", "-s", "-a", "-E"]}


class Launch(NamedTuple):
    argv: Argv
    # It runs in a container or on another machine, where the repository's files may differ.
    elsewhere: bool = False
    detached: bool = False
    variables: tuple[str, ...] = ()


def unwrap(argv: Argv, catalog: Catalog) -> Launch:
    launch = Launch(argv)
    while (inner := _unwrap_once(launch, catalog)) and len(inner.argv) and inner.argv != launch.argv:
        launch = inner
    return launch


def _unwrap_once(launch: Launch, catalog: Catalog) -> Launch | None:
    argv = launch.argv
    program = program_of(argv[0])
    if program in catalog.interpreters:
        return launch._replace(argv=_interpreted(argv))
    if program in catalog.package_managers and len(argv) > 1:
        # `yarn jest` runs the tool, unless package.json has a script of that name; callers try that first.
        tool = catalog.commands.match(argv[1:])
        if tool and tool[1] == "verdict" and not catalog.commands.match(argv[:2]):
            return launch._replace(argv=argv[1:])
    found = catalog.launchers.match(argv)
    if not found:
        return None
    _, launcher, start = found
    command = _launched(argv[start:], launcher)
    own = argv[start : len(argv) - len(command)]
    return Launch(
        command,
        launch.elsewhere or launcher.get("elsewhere", False),
        launch.detached or any(flag in own for flag in launcher.get("detached", ())),
        (*launch.variables, *filter(_ASSIGNMENT.match, own)),
    )


def command_for_each(argv: Argv) -> Argv:
    """The command that `xargs` or `find -exec` runs, with `{}` where the items go."""
    if argv[0] == "xargs":
        command = _launched(argv[1:], _XARGS)
        return command if not command or any("{}" in word for word in command) else [*command, "{}"]
    start = next((position for position, word in enumerate(argv) if word in ("-exec", "-execdir")), None)
    words = argv[start + 1 :] if start and argv[0] == "find" else ()
    return words[: next((position for position, word in enumerate(words) if word in (";", "+")), 0)]


def _interpreted(argv: Argv) -> Argv:
    for position, word in enumerate(argv[1:], 1):
        if word == "-m":
            return argv[position + 1 :]
        if word.lower() in ("-e", "-", "-command", "--test", "-l", "-p", "--eval") or re.fullmatch("-[A-Z]*c", word):
            break
        if not word.startswith("-") and argv[position - 1] not in ("-W", "-X", "-d", "-r", "--import", "--require"):
            return [word if "/" in word else f"./{word}", *argv[position + 1 :]]
    return argv


def _launched(words: Argv, launcher: Entry) -> Argv:
    for flag in [*launcher.get("command", ()), *launcher.get("script", ())]:
        if flag in words:
            rest = words[words.index(flag) + 1 :]
            return [launcher["shell"], "-c", *rest[:1]] if "script" in launcher else rest
    if "command" in launcher or launcher.get("script", ["rest"]) != ["rest"]:
        return ()
    position, operands = 0, int(launcher.get("operands", 0))
    entrypoint: Argv = ()
    while position < len(words):
        word = words[position]
        if word == "--":
            if not operands:
                position += 1
                break
        elif "operands" in launcher and not operands:
            break
        elif word.startswith("-"):
            switches = launcher.get("switches")
            takes_value = word not in switches and "=" not in word if switches else word in launcher.get("values", ())
            if word.startswith("--entrypoint"):
                entrypoint = words[position + 1 : position + 2] if takes_value else [word.partition("=")[2]]
            position += takes_value
        elif operands:
            operands -= 1
        elif not _ASSIGNMENT.match(word) and (launcher or "--" not in words[position + 1 : position + 2]):
            break
        position += 1
    rest = [*filter(None, entrypoint), *words[position:]]
    if "script" in launcher:
        return [launcher["shell"], "-c", " ".join(rest)] if rest else [launcher["shell"]]
    return rest
