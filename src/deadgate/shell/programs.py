"""Starts a program: sees through launchers, follows scripts, and models the tools that only pass work on."""

import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import replace

from deadgate.catalog.catalog import program_of
from deadgate.catalog.launchers import command_for_each, unwrap
from deadgate.errors import Undecided
from deadgate.expressions.unknowns import MARKER, is_known, marker, opaque
from deadgate.shell.bash.interpreter import Shell
from deadgate.shell.bash.parser import parse
from deadgate.shell.host import Call, Frame, Guard, Host, Reply, Site, within_repository
from deadgate.shell.invocation import POSIX, Interpreter, embedded_language, language_of, split_options, started_as
from deadgate.shell.jq_command import jq
from deadgate.shell.options import UnmodelledUse
from deadgate.shell.utilities import UTILITIES
from deadgate.workflow.data_files import read_settings, setting_at

_MODELLED = {**UTILITIES, "jq": jq}
_TRIVIAL = {
    folder + name: status for folder in ("", "/bin/", "/usr/bin/") for name, status in (("true", 0), ("false", 1))
}
_PACKAGE_SHELL = Interpreter("sh", frozenset(), "`sh -c`, as the package manager runs it")


def run_script(host: Host, interpreter: Interpreter, script: str, parent: Call, start: Site) -> Reply:
    """Interpret a script in any language that is modelled."""
    language = interpreter.language
    try:
        if language == "bash" and (_given(parent, "BASH_ENV") or not is_known(_given(parent, "SHELLOPTS"))):
            raise Undecided("`BASH_ENV` or `SHELLOPTS` may change the shell's options")
        if language in POSIX:
            shell = Shell(host, launch, interpreter, parent, start)
            output = shell.streams["1"]
            return Reply(shell.run(parse(script)), "".join(output) if parent.captured else "")
        if language == "powershell":
            from deadgate.shell.powershell.interpreter import run_powershell

            return Reply(run_powershell(host, launch, script, replace(parent, interpreter=interpreter)))
        if language == "cmd":
            from deadgate.shell.cmd import run_cmd

            return Reply(run_cmd(host, launch, script, replace(parent, interpreter=interpreter)))
        if language == "python":
            from deadgate.shell.python.interpreter import run_python

            return run_python(host, script, parent)
        if language == "github-script":
            from deadgate.shell.javascript.interpreter import run_javascript

            return run_javascript(host, script, parent)
    except RecursionError:
        raise Undecided("the script is nested too deeply") from None
    raise Undecided(f"scripts for {interpreter.description} are not modelled")


def _given(call: Call, name: str) -> str:
    """A variable's value if the workflow names it. Doubting every open environment would leave no step decided."""
    value = call.environ(name) or ""
    return "" if value in (marker(f"${name}"), marker(f"env.{name}")) else value


def launch(host: Host, call: Call) -> Reply:
    name = call.argv[0]
    if name in _MODELLED:
        try:
            return _MODELLED[name](host, call)
        except UnmodelledUse:
            return host.execute(call, host.catalog.tool(call.argv))
    if followed := _embedded_program(host, call) or _package_script(host, call):
        return followed
    launched = unwrap(call.argv, host.catalog)
    if launched.detached:
        return Reply(0, opaque(*call.argv) + "\n")
    if launched.argv != call.argv:
        given = dict(variable.split("=", 1) for variable in launched.variables)
        outer = call.environ
        folder = None if launched.elsewhere else call.folder
        return launch(
            host, replace(call, argv=launched.argv, folder=folder, environ=lambda key: given.get(key) or outer(key))
        )
    if name in _TRIVIAL:
        return Reply(_TRIVIAL[name])
    if list(call.argv) == ["xargs"] and is_known(call.stdin) and not set(call.stdin) & set("'\"\\"):
        return Reply(0, " ".join(call.stdin.split()) + "\n")
    if name in ("xargs", "find") and (command := command_for_each(call.argv)):
        return _for_each(host, call, command)
    if language_of(name) in POSIX:
        return _nested_shell(host, call)
    return _own_script(host, call, None) or host.execute(call, host.catalog.tool(call.argv))


def _inline_start(call: Call, script: str) -> Site:
    """Where a script that is written inside a command begins."""
    site = call.chain[-1]
    found = site.text.find(script.partition("\n")[0] or script[:20])
    return Site(site.origin, site.line + (site.text.count("\n", 0, found) if found >= 0 else script == call.stdin), "")


def _nested_shell(host: Host, call: Call) -> Reply:
    changes, operands = split_options(call.argv[1:])
    written = call.argv[: len(call.argv) - len(operands)]
    interpreter = started_as(call.argv, f"`{' '.join(written)}`, a new shell with options of its own")
    if changes.get("c") and operands:
        script, inner = operands[0], replace(call, argv=operands[1:] or ["sh"])
    elif operands and not changes.get("s"):
        file = operands[0] if "/" in operands[0] else f"./{operands[0]}"
        inner = replace(call, argv=[file, *operands[1:]])
        followed = None if changes.get("noexec") else _own_script(host, inner, interpreter)
        return followed or host.execute(inner, host.catalog.tool(inner.argv))
    else:
        script, inner = call.stdin, replace(call, argv=["sh", *operands], stdin="")
    if MARKER.fullmatch(script.strip()):
        return host.execute(call, host.catalog.tool([script.strip()]))
    return run_script(host, interpreter, script, inner, _inline_start(call, script))


def _own_script(host: Host, call: Call, interpreter: Interpreter | None) -> Reply | None:
    """Follow a script of the repository, if it is there and can be read."""
    path = within_repository(call.folder, call.argv[0]) if "/" in call.argv[0] else None
    script = host.repository.text(path) if path else None
    if (
        path is None
        or script is None
        or host.catalog.commands.match(call.argv)
        or host.catalog.runners.match(call.argv)
    ):
        return None
    if interpreter is None:
        shebang = (
            script.partition("\n")[0] if script.startswith("#!") else "#!python" if path.endswith(".py") else "#!bash"
        )
        words = [word for word in shebang[2:].split() if program_of(word) != "env" and word != "-S"]
        interpreter = started_as(words or ["bash"], f"`{shebang[2:].strip()}`, which runs {path}")
    if interpreter.language not in POSIX and not (interpreter.language == "python" and host.judges_results):
        return None
    return host.follow(call, lambda: run_script(host, interpreter, script, call, Site(path, 0, "")))


def _embedded_program(host: Host, call: Call) -> Reply | None:
    """`python -c` and `node -e`, or either with its program on standard input."""
    language, flag = embedded_language(call.argv[0])
    # What JavaScript prints is not modelled.
    if not host.judges_results or not language or (language != "python" and call.captured):
        return None
    inline = list(call.argv[1:2]) == [flag] and len(call.argv) > 2
    if not inline and list(call.argv[1:2]) not in ([], ["-"]):
        return None
    script = call.argv[2] if inline else call.stdin
    inner = replace(call, argv=[flag, *call.argv[3:]] if inline else call.argv[1:], stdin=call.stdin if inline else "")
    interpreter = Interpreter(language, frozenset(), f"`{call.argv[0]}`")
    return host.follow(call, lambda: run_script(host, interpreter, script, inner, call.chain[-1]))


def _package_script(host: Host, call: Call) -> Reply | None:
    """`npm run lint`, and its like."""
    manager, words = program_of(call.argv[0]), list(call.argv[1:])
    if manager not in host.catalog.package_managers or call.folder is None or not words:
        return None
    if words[0] in ("run", "run-script"):
        words.pop(0)
    elif (manager == "npm" and words[0] != "test") or (manager != "npm" and host.catalog.commands.match(call.argv[:2])):
        return None
    path = posixpath.normpath(posixpath.join(call.folder, "package.json"))
    scripts = setting_at(read_settings(host.repository, path), "scripts")
    script = scripts.get(words[0]) if isinstance(scripts, dict) and words else None
    extra = words[2:] if words[1:2] == ["--"] else words[1:]
    if not isinstance(script, str) or (manager == "npm" and extra and words[1] != "--"):
        return None
    line = (host.repository.text(path) or "").partition(f'"{words[0]}":')[0].count("\n")
    inner = replace(call, argv=["sh"])
    whole = f"{script} {shlex.join(extra)}".rstrip()
    return host.follow(call, lambda: run_script(host, _PACKAGE_SHELL, whole, inner, Site(path, line, "")))


def _for_each(host: Host, call: Call, command: Sequence[str]) -> Reply:
    """`xargs` and `find -exec`. Which items each call gets is not modelled, so they stay unknown."""
    items = opaque("items", call.stdin, *call.argv)
    inner = replace(call, argv=[word.replace("{}", items) for word in command], stdin="")
    if call.argv[0] == "find" and ";" in call.argv:
        inner = replace(inner, fatal=False, frames=(*call.frames, Frame(Guard.FIND)))
        return Reply(0, launch(host, inner).output)
    reply = launch(host, inner)
    return Reply(reply.status and (123 if call.argv[0] == "xargs" else 1), reply.output)
