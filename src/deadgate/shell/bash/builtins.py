"""The shell's own commands."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.expressions.world import same_text
from deadgate.shell.bash import conditions
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.arithmetic import calculate
from deadgate.shell.bash.assignment import assign
from deadgate.shell.bash.expansion import separator_pattern, text
from deadgate.shell.bash.printing import echo, printf
from deadgate.shell.bash.variables import Array
from deadgate.shell.host import Site, within_repository
from deadgate.shell.invocation import split_options
from deadgate.shell.jumps import Break, Exit, Return
from deadgate.shell.options import parse_options

if TYPE_CHECKING:
    from deadgate.shell.bash.interpreter import Shell

Words = Sequence[str]


def _status(shell: "Shell", words: Words) -> int:
    if not words:
        signal, before = shell.trapped or ("", shell.status)
        if signal == "ERR" and before != shell.status:
            raise Undecided("a bare `exit` in an `ERR` trap may lose the status, as it does in bash 5.2")
        return before
    given = shell.host.world.resolve(words[0])
    if not is_known(given):
        return int(not same_text(given, "0", shell.host.world))
    if re.fullmatch(r"[0-9]{1,9}" if shell.language == "dash" else conditions.INTEGER, given):
        return int(given) % 256
    return 2


def _exit(shell: "Shell", words: Words) -> NoReturn:
    raise Exit(_status(shell, words))


def _return(shell: "Shell", words: Words) -> int:
    if not shell.depth and not shell.variables.scopes and shell.language != "dash":
        return 2
    raise Return(_status(shell, words))


def _jump(shell: "Shell", words: Words, *, resume: bool) -> int:
    if shell.loops:
        raise Break(int(words[0]) if words and re.fullmatch("[1-9]", words[0]) else 1, resume=resume)
    return 0


def _set(shell: "Shell", words: Words) -> int:
    if not words:
        shell.write(opaque("variables") + "\n")
    changes, rest = split_options(words)
    if "pipefail" in changes:
        shell.require_bash()  # only the newest dash has it
    _apply(shell, changes)
    if rest or "--" in words:
        shell.arguments = rest
    return 0


def _apply(shell: "Shell", changes: dict[str, bool]) -> None:
    if any(changes.get(name) for name in ("lastpipe", "nocasematch", "noexec")) or not is_known("".join(changes)):
        raise Undecided("the script sets a shell option that is not modelled")
    shell.options = frozenset(name for name in (*shell.options, *changes) if changes.get(name, True))


def _shopt(shell: "Shell", words: Words) -> int:
    shell.require_bash()
    flags, names = parse_options(words, "suoqp")
    if "s" not in flags and "u" not in flags:
        return int(not shell.host.world.guess(("shopt", *names)))
    _apply(shell, dict.fromkeys(names, "s" in flags))
    return 0


def declare(shell: "Shell", argv: Words, assignments: tuple[sh.Assignment, ...]) -> int:
    """`export`, `local` and their kin. Their own status replaces that of any substitution."""
    flags, names = parse_options(argv[1:], "aAgirxpfFn")
    if argv[0] in ("declare", "typeset"):
        shell.require_bash()
    if "f" in flags and argv[0] == "export":
        return 0
    if flags.keys() & set("pfFn"):
        raise Undecided(f"the script uses a form of `{argv[0]}` that is not modelled")
    if argv[0] == "local" and not shell.variables.scopes:
        shell.require_bash()
        return 1
    variables = shell.variables
    # Values are expanded before any name becomes local, so `local a=$a` reads the outer one.
    expanded = [each if each.items else replace(each, value=text(shell, each.value)) for each in assignments]
    spelt = [name.partition("=") for name in names]
    expanded += [sh.Assignment(name, None, False, value) for name, equals, value in spelt if equals]
    for name in [*(name for name, _, _ in spelt), *(each.name for each in assignments)]:
        if argv[0] not in ("export", "readonly") and "g" not in flags:
            variables.make_local(name)
        if "A" in flags and not variables.array(name).associative:
            variables.values[name] = Array({}, associative=True)
        if argv[0] == "export" or "x" in flags:
            variables.exported |= {name}
        if "i" in flags:
            variables.integers |= {name}
    for assignment in expanded:
        assign(shell, assignment)
    return 0


def _unset(shell: "Shell", words: Words) -> int:
    flags, names = parse_options(words, "fv")
    for name in names:
        array, bracket, key = name.removesuffix("]").partition("[")
        if "f" in flags:
            shell.functions.pop(name, None)
        elif bracket:
            old = shell.variables.array(array)
            shell.variables.values[array] = Array({k: v for k, v in old.items.items() if k != key}, old.associative)
        else:
            shell.variables.values[name] = None
    return 0


def _read(shell: "Shell", words: Words) -> int:
    flags, names = parse_options(words, "rsa:d:p:t:")
    line, complete = shell.stdin.line(shell.host.world, flags.get("d", "\n")[:1] or "\0")
    if "r" not in flags:
        line = re.sub(r"\\(.)", r"\1", line)
    separator = separator_pattern(shell)
    separators = shell.variables.get("IFS")
    if names or "a" in flags:
        line = line.strip("".join(blank for blank in " \t\n" if separators is None or blank in separators))
    if "a" in flags:
        shell.require_bash()
        items = re.split(separator, line) if separator else [line]
        shell.variables.set_list(flags["a"], items if items[-1] else items[:-1])
        return int(not complete)
    names = names or ["REPLY"]
    parts = re.split(separator, line, maxsplit=len(names) - 1) if separator and len(names) > 1 else [line]
    for position, name in enumerate(names):
        missing = "" if is_known(line) else opaque(line, name)
        shell.variables.set(name, parts[position] if position < len(parts) else missing)
    return int(not complete)


def _mapfile(shell: "Shell", words: Words) -> int:
    shell.require_bash()
    flags, names = parse_options(words, "td:")
    content = shell.stdin.rest()
    lines = content.split(flags.get("d", "\n")[:1] or "\0")
    ending = "" if "t" in flags else "\n"
    shell.variables.set_list(
        names[0] if names else "MAPFILE", [line + ending for line in lines[:-1]] + lines[-1:] * bool(lines[-1])
    )
    return 0


def _trap(shell: "Shell", words: Words) -> int:
    action, *signals = [word for word in words if word != "--"] or [""]
    for signal in signals:
        name = "EXIT" if signal == "0" else signal.upper()
        if name in ("DEBUG", "RETURN") or shell.in_pipeline or (name == "ERR" and shell.variables.scopes):
            raise Undecided(f"the script traps {name} in a way that is not modelled")
        if name == "ERR":
            shell.require_bash()
        if action in ("-", ""):
            shell.traps.pop(name, None)
        elif name in ("EXIT", "ERR"):
            shell.traps[name] = action
    return 0


def _wait(shell: "Shell", words: Words) -> int:
    if not all(word.isdecimal() for word in words):
        raise Undecided("the script waits for jobs in a way that depends on timing")
    return shell.jobs.get(words[-1], 127) if words else 0


def _jobs(shell: "Shell", words: Words) -> int:
    shell.write(opaque("jobs", *words) + "\n")
    return 0


def _change_folder(shell: "Shell", words: Words) -> int:
    shell.folder = within_repository(shell.folder, words[-1]) if words else None
    return 0


def _push_folder(shell: "Shell", words: Words) -> int:
    shell.folders += (shell.folder,)
    return _change_folder(shell, words)


def _pop_folder(shell: "Shell", _: Words) -> int:
    shell.folder, shell.folders = shell.folders[-1] if shell.folders else None, shell.folders[:-1]
    return 0


def _source(shell: "Shell", words: Words) -> int:
    path = within_repository(shell.folder, words[0]) if words else None
    script = shell.host.repository.text(path) if path else None
    if path is None or script is None:
        shell.host.include_unknown(words[0] if words else "")
        return 0
    try:
        return shell.include(script, Site(path, 0, ""))
    except Return as leaving:
        return leaving.status


def _eval(shell: "Shell", words: Words) -> int:
    return shell.include(" ".join(words), Site(shell.site.origin, shell.site.line, ""))


def _exec(shell: "Shell", words: Words) -> int:
    if words:
        shell.traps.clear()
        raise Exit(shell.invoke(words, functions=False))
    return 0


def _command(shell: "Shell", words: Words) -> int:
    if words and words[0] in ("-v", "-V"):
        return shell.invoke(["which", *words[1:]], functions=False)
    return shell.invoke(words, functions=False) if words else 0


def _shift(shell: "Shell", words: Words) -> int:
    count = _status(shell, words or ["1"])
    if count > len(shell.arguments):
        shell.require_bash()
        return 1
    shell.arguments = shell.arguments[count:]
    return 0


def _let(shell: "Shell", words: Words) -> int:
    shell.require_bash()
    return int(same_text(calculate(",".join(words), shell.variables), "0", shell.host.world))


def _not_modelled(_: "Shell", __: Words) -> NoReturn:
    raise Undecided("the script uses a shell feature that is not modelled")


BUILTINS: dict[str, Callable[["Shell", Words], int]] = {
    ":": lambda *_: 0,
    "true": lambda *_: 0,
    "false": lambda *_: 1,
    "echo": echo,
    "printf": printf,
    "test": conditions.single_bracket,
    "[": lambda shell, words: conditions.single_bracket(shell, words[:-1]) if words and words[-1] == "]" else 2,
    "exit": _exit,
    "return": _return,
    "break": lambda shell, words: _jump(shell, words, resume=False),
    "continue": lambda shell, words: _jump(shell, words, resume=True),
    "set": _set,
    "shopt": _shopt,
    "unset": _unset,
    "read": _read,
    "mapfile": _mapfile,
    "readarray": _mapfile,
    "trap": _trap,
    "wait": _wait,
    "jobs": _jobs,
    "cd": _change_folder,
    "pushd": _push_folder,
    "popd": _pop_folder,
    "source": _source,
    ".": _source,
    "eval": _eval,
    "exec": _exec,
    "command": _command,
    "builtin": _command,
    "time": lambda shell, words: shell.invoke(words) if words and words[0][:1] != "-" else _command(shell, words[1:]),
    "shift": _shift,
    "let": _let,
    "getopts": _not_modelled,
    "alias": _not_modelled,
}
