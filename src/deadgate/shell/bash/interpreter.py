"""Runs statements, with the exact rules for when `errexit` and `pipefail` apply."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from deadgate import limits
from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, is_opaque, opaque
from deadgate.expressions.world import same_text
from deadgate.shell.bash import conditions, expansion
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.arithmetic import calculate
from deadgate.shell.bash.assignment import assign
from deadgate.shell.bash.builtins import BUILTINS, declare
from deadgate.shell.bash.matching import glob_matches
from deadgate.shell.bash.parser import parse
from deadgate.shell.bash.streams import UNKNOWN_TURNS, Input, redirect
from deadgate.shell.bash.variables import Array, Variables
from deadgate.shell.host import Call, Frame, Guard, Host, Reply, Site
from deadgate.shell.invocation import Interpreter
from deadgate.shell.jumps import Break, Exit, Return

Launcher = Callable[[Host, Call], Reply]
_IDLE_TURNS = 400
_MAX_DEPTH = 40
_CONDITION = Frame(Guard.CONDITION)
_INHERITED = frozenset({"errexit", "pipefail", "nounset", "errtrace"})


@lru_cache(maxsize=64)
def _pipe_status(statuses: tuple[int, ...]) -> Array:
    return Array({str(position): str(status) for position, status in enumerate(statuses)})


class Shell:
    def __init__(self, host: Host, launch: Launcher, interpreter: Interpreter, parent: Call, start: Site) -> None:
        """`parent` is the call that started this shell, and `start` where its script begins."""
        self.host = host
        self.launch = launch
        self.interpreter = interpreter
        self.language = interpreter.language
        inherited = parent.environ("SHELLOPTS") if self.language == "bash" else None
        self.options = interpreter.options | _INHERITED.intersection((inherited or "").split(":"))
        self.start = start
        self.chain = parent.chain
        self.variables = Variables(parent.environ)
        self.functions: dict[str, tuple[sh.Statement, Site]] = {}
        self.traps: dict[str, str] = {}
        self.arguments: Sequence[str] = parent.argv[1:]
        self.folder = parent.folder
        self.folders: tuple[str | None, ...] = ()
        self.stdin = Input(parent.stdin)
        self.streams = {"1": [] if parent.captured else host.log, "2": host.log}
        self.status = 0
        self.jobs: dict[str, int] = {}
        self.last_job = ""
        self.frames = parent.frames
        # Inside a condition, left of `&&` or `||`, or under `!`: errexit is ignored.
        self.tested = False
        self.in_pipeline = False
        self.loops = 0
        self.depth = 0
        # Inside a trap, its signal and the status before it, which a bare `exit` gives.
        self.trapped: tuple[str, int] | None = None
        self.site = start
        self._fatal = parent.fatal
        self._substituted: int | None = None
        self._capturing = Frame(Guard.ARGUMENT)

    @property
    def error_status(self) -> int:
        return 2 if self.language == "dash" else 1

    def require_bash(self) -> None:
        if self.language == "dash":
            raise Undecided("the script uses bash syntax, and its shell is dash")

    def write(self, text: str) -> None:
        self.streams["1"].append(self.host.sized(text))

    def run(self, statement: sh.Statement) -> int:
        """Run to the end of this shell, `EXIT` trap included."""
        try:
            self.execute(statement)
        except Exit as leaving:
            self.status = leaving.status
        except Break:
            raise Undecided("the script breaks out of a subshell") from None
        if trap := self.traps.pop("EXIT", ""):
            try:
                self._run_trap("EXIT", trap)
            except Exit as leaving:
                self.status = leaving.status
        return self.status

    def _run_trap(self, signal: str, script: str) -> None:
        status, outer = self.status, self.trapped
        self.trapped, self.tested = (signal, status), False
        self.include(script, Site(self.site.origin, self.site.line, ""))
        self.status, self.trapped = status, outer

    def include(self, script: str, start: Site) -> int:
        """Run more text in this shell, for `eval`, `source` and traps."""
        return self._nested(parse(script), start)

    def _nested(self, body: sh.Statement, start: Site) -> int:
        if self.depth > _MAX_DEPTH:
            raise Undecided("the script calls itself")
        outer = self.start, self.chain
        if start.origin != self.start.origin:
            self.chain = (*self.chain, self.site)
        self.start = start
        self.depth += 1
        try:
            return self.execute(body)
        finally:
            self.start, self.chain = outer
            self.depth -= 1

    def fork(self, frame: Frame | None = None) -> "Shell":
        child = copy.copy(self)
        child.variables, child.functions, child.streams = (
            self.variables.copy(),
            dict(self.functions),
            dict(self.streams),
        )
        child.traps = {"ERR": self.traps["ERR"]} if "ERR" in self.traps and "errtrace" in self.options else {}
        child.jobs, child.loops = {}, 0
        child._fatal = self._is_fatal() and frame is None
        if frame:
            child.frames = (*self.frames, frame)
        self.host.spend(len(self.variables.values) // 64)
        return child

    def _is_fatal(self) -> bool:
        return self._fatal and "errexit" in self.options and not self.tested and not self.traps

    def execute(self, statement: sh.Statement) -> int:
        self.host.spend()
        self.status = _HANDLERS[type(statement)](self, statement)
        return self.status

    def _checked(self, *statuses: int, status: int | None = None) -> int:
        """Finish a command or pipeline: record how its stages ended, and apply `ERR` and errexit."""
        if self.language != "dash":
            self.variables.values["PIPESTATUS"] = _pipe_status(statuses)
        self.status = status = statuses[-1] if status is None else status
        if status and not self.tested:
            in_function = bool(self.variables.scopes) and "errtrace" not in self.options
            if "ERR" in self.traps and not in_function:
                trap = self.traps.pop("ERR")  # it does not fire inside itself
                self._run_trap("ERR", trap)
                self.traps.setdefault("ERR", trap)
            if "errexit" in self.options:
                raise Exit(status)
        return status

    def _testing(self, statement: sh.Statement, frame: Frame) -> int:
        outer = self.tested, self.frames
        self.tested, self.frames = True, (*self.frames, frame)
        try:
            return self.execute(statement)
        finally:
            self.tested, self.frames = outer

    def _block(self, block: sh.Block) -> int:
        status = 0
        for statement in block.parts:
            status = self.execute(statement)
        return status

    def _and_or(self, chain: sh.AndOr) -> int:
        status = 0
        frames = [Frame(Guard.AND)] * len(chain.parts)
        for position in reversed(range(len(chain.operators))):
            rescued = chain.operators[position] == "||"
            frames[position] = (
                Frame(Guard.OR, sh.summary(chain.parts[position + 1])) if rescued else frames[position + 1]
            )
        for position, item in enumerate(chain.parts):
            if position and (chain.operators[position - 1] == "&&") != (status == 0):
                continue
            status = self._testing(item, frames[position]) if position < len(chain.operators) else self.execute(item)
        return status

    def _pipeline(self, pipeline: sh.Pipeline) -> int:
        if pipeline.negated:
            inner = pipeline.parts[0] if len(pipeline.parts) == 1 else sh.Pipeline(pipeline.parts, False)
            return int(not self._testing(inner, Frame(Guard.NEGATION)))
        pipefail = "pipefail" in self.options
        hiding = None if pipefail else Frame(Guard.PIPE, sh.summary(pipeline.parts[-1]))
        statuses = []
        stdin = self.stdin
        for position, stage in enumerate(pipeline.parts, 1):
            last = position == len(pipeline.parts)
            child = self.fork(None if last else hiding)
            child.stdin, child.in_pipeline = stdin, True
            if not last:
                child.streams["1"] = []
            output = child.streams["1"]
            statuses.append(child.run(stage))
            if not last:
                stdin = Input(self.host.sized("".join(output)))
        failures = [status for status in statuses if status]
        return self._checked(*statuses, status=failures[-1] if pipefail and failures else None)

    def _subshell(self, subshell: sh.Subshell) -> int:
        if not subshell.background:
            return self._checked(self.fork().run(subshell.body))
        child = self.fork(Frame(Guard.BACKGROUND))
        child.stdin = Input()
        self.last_job = str(int(self.last_job or 1000) + 1)
        self.jobs[self.last_job] = child.run(subshell.body)
        return 0

    def substitute(self, substitution: sh.Substitution) -> str:
        if substitution.kind != "$":
            self.require_bash()
            name = f"/dev/fd/{len(self.host.files)}"
            child = self.fork(Frame(Guard.ARGUMENT, "a process substitution"))
            if substitution.kind == "<":
                child.streams["1"] = self.host.open(name, append=False)
            else:
                child.stdin = Input(opaque(name))
            child.run(substitution.body)
            return name
        body = substitution.body
        if isinstance(body, sh.Command) and not body.words and [each.operator for each in body.redirects] == ["<"]:
            self.require_bash()
            body = replace(body, words=("cat",))
        child = self.fork(self._capturing)
        output = child.streams["1"] = []
        if self.language == "dash":
            child.tested = False
        elif self.language == "bash" and not self.options & {"inherit_errexit", "posix"}:
            child.options = self.options - {"errexit"}
        self._substituted = child.run(body)
        if self.language != "dash":
            self.status = self._substituted
        return self.host.sized("".join(output)).rstrip("\n")

    def _if(self, statement: sh.If) -> int:
        for condition, body in statement.branches:
            if self._testing(condition, _CONDITION) == 0:
                return self.execute(body)
        return self.execute(statement.otherwise) if statement.otherwise else 0

    def _turn(self, body: sh.Statement) -> bool:
        """Run a loop's body once. False means `break`."""
        self.loops += 1
        try:
            self.execute(body)
        except Break as jump:
            self._checked(0)
            if jump.levels > 1 and self.loops > 1:
                raise Break(jump.levels - 1, resume=jump.resume) from None
            return jump.resume
        finally:
            self.loops -= 1
        return True

    def _while(self, loop: sh.While) -> int:
        status = idle = 0
        before: object = None
        while (self._testing(loop.condition, _CONDITION) == 0) != loop.until:
            state = (self.stdin.position, self.stdin.turns, dict(self.variables.values), self.arguments)
            idle = idle + 1 if isinstance(before, tuple) and before[0] == state[0] else 0
            if state == before or idle > _IDLE_TURNS:
                raise Undecided("the script has a loop that may never end")
            before = state
            goes_on = self._turn(loop.body)
            status = self.status
            if not goes_on:
                break
            if loop.step:
                calculate(expansion.text(self, loop.step), self.variables)
        return status

    def _for(self, loop: sh.For) -> int:
        self._capturing = Frame(Guard.ARGUMENT, "for")
        listed = expansion.fields(self, loop.words)
        if len(listed) == 1 and is_opaque(listed[0]):
            turns = UNKNOWN_TURNS if self.host.world.guess(("has words", listed[0])) else 0
            listed = [opaque(listed[0], str(turn)) for turn in range(turns)]
        for item in listed:
            self.variables.set(loop.name, item)
            if not self._turn(loop.body):
                break
        return self.status if listed else 0

    def _case(self, statement: sh.Case) -> int:
        self._capturing = Frame(Guard.ARGUMENT, "case")
        subject = expansion.text(self, statement.subject)
        status = 0
        falling = False
        for patterns, body, ending in statement.arms:
            if falling or any(
                glob_matches(expansion.pattern(self, each), subject, self.host.world) for each in patterns
            ):
                status = self.execute(body)
                if ending == ";;":
                    break
                falling = ending == ";&"
        return status

    def _define(self, function: sh.Function) -> int:
        self.functions[function.name] = function.body, self.start
        return 0

    def _test(self, test: sh.Test) -> int:
        self._capturing = Frame(Guard.ARGUMENT, "[[")
        return self._checked(conditions.double_bracket(self, test.words))

    def _calculation(self, statement: sh.Calculation) -> int:
        self.require_bash()
        value = calculate(expansion.text(self, statement.expression), self.variables)
        return self._checked(int(same_text(value, "0", self.host.world)))

    def _redirected(self, statement: sh.Redirected) -> int:
        outer = self.stdin, self.streams
        self.streams = dict(self.streams)
        try:
            redirect(self, statement.redirects)
            return self.execute(statement.body)
        finally:
            self.stdin, self.streams = outer

    def _command(self, command: sh.Command) -> int:
        self.site = Site(self.start.origin, self.start.line + command.line, command.text)
        self._substituted = None
        name = command.words[0] if command.words else ""
        self._capturing = (
            Frame(Guard.ARGUMENT, name if isinstance(name, str) else "") if name else Frame(Guard.ASSIGNMENT)
        )
        argv = expansion.fields(self, command.words)
        if not command.redirects:
            return self._checked(self._perform(command, argv))
        outer = self.stdin, self.streams
        self.streams = dict(self.streams)
        try:
            redirect(self, command.redirects)
            status = self._perform(command, argv)
        finally:
            if argv != ["exec"]:
                self.stdin, self.streams = outer
        return self._checked(status)

    def _perform(self, command: sh.Command, argv: list[str]) -> int:
        if argv and argv[0] in sh.DECLARATIONS:
            return declare(self, argv, command.assignments)
        variables = self.variables
        hidden = {each.name: variables.stored(each.name) for each in command.assignments} if argv else {}
        for assignment in command.assignments:
            assign(self, assignment)
        if not argv:
            return self._substituted or 0
        exported = variables.exported
        if hidden:
            variables.exported = exported.union(hidden)
        try:
            return self.invoke(argv)
        finally:
            if hidden:
                variables.values.update(hidden)
                variables.exported = exported

    def invoke(self, argv: Sequence[str], *, functions: bool = True) -> int:
        name = argv[0] if is_known(argv[0]) else self.host.world.settle(argv[0])
        if functions and name in self.functions:
            return self._call_function(*self.functions[name], argv[1:])
        if name in BUILTINS:
            return BUILTINS[name](self, argv[1:])
        if not name:
            return 127
        call = Call(
            [name, *argv[1:]],
            self.variables.environment,
            self.interpreter,
            self.folder,
            self.stdin.text[self.stdin.position :],
            (*self.chain, self.site),
            self.frames,
            self._is_fatal(),
            "errexit" in self.options,
            self.streams["1"] is not self.host.log,
        )
        if len(call.chain) > limits.SCRIPT_NESTING:
            raise Undecided("scripts call each other too deeply")
        reply = self.launch(self.host, call)
        self.write(reply.output)
        return reply.status

    def _call_function(self, body: sh.Statement, start: Site, arguments: Sequence[str]) -> int:
        outer = self.arguments, self.loops
        self.arguments, self.loops = arguments, 0
        self.variables.scopes.append({})
        try:
            return self._nested(body, start)
        except Return as leaving:
            return leaving.status
        finally:
            self.variables.values.update(self.variables.scopes.pop())
            self.arguments, self.loops = outer


_HANDLERS: dict[type, Callable[[Shell, Any], int]] = {
    sh.Command: Shell._command,
    sh.Redirected: Shell._redirected,
    sh.Pipeline: Shell._pipeline,
    sh.AndOr: Shell._and_or,
    sh.Block: Shell._block,
    sh.Subshell: Shell._subshell,
    sh.If: Shell._if,
    sh.While: Shell._while,
    sh.For: Shell._for,
    sh.Case: Shell._case,
    sh.Function: Shell._define,
    sh.Test: Shell._test,
    sh.Calculation: Shell._calculation,
}
