"""Runs a PowerShell step. A native program's failure stops nothing: GitHub exits with the last one's code."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.shell.host import Call, Frame, Guard, Host, Reply, Site, within_repository
from deadgate.shell.jumps import Break, Exit, Return
from deadgate.shell.powershell.tree import cmdlet_name, core, parse
from deadgate.shell.powershell.values import as_list, as_text, compare, is_true, is_unknown, member, unrolled
from deadgate.shell.trees import descendants

_INTERPOLATION = re.compile(r"`(.)|\$\(\$([\w:]+)\)|\$\{([^}]*)\}|\$([\w:]+|\?)|\$\([^()]*\)", re.DOTALL)
_QUOTED = re.compile(r"""'([^']*)'|"((?:`.|[^"`])*)"|([^'"]+)""", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "null": None, "erroractionpreference": "Stop", "lastexitcode": None}
# A helper from a module that is named for judging the last program.
_JUDGES_STATUS = re.compile(r"(?i)assert-|throw|[a-z-]*(exitcode|success)")
_READS_STATUS = re.compile(r"(?i)lastexitcode|\$\?")
_EXITS = re.compile(r"(?i)exit\s*\(")
_ERROR_ACTION = re.compile(r"(?i)(?<!\S)-(?:erroraction|ea)[: ](\w+)")
_STRICT = "psnativecommanduseerroractionpreference"
_CATCHES_ALL = re.compile(r"(?i)catch\s*(?:\[(?:system\.)?exception\]\s*)?\{")
_SEQUENCES = frozenset(
    {"program", "statement_list", "statement_block", "script_block", "script_block_body", "sub_expression"}
)
_OPEN_LOOPS = frozenset({"while_statement", "for_statement", "do_statement", "switch_statement", "trap_statement"})


class _Thrown(Exception):
    """A terminating error."""


def run_powershell(host: Host, launch: Callable[[Host, Call], Reply], text: str, parent: Call) -> int:
    session = _Session(host, launch, text, parent)
    try:
        host.log += [as_text(item) + "\n" for item in as_list(session.value(session.script.root))]
    except Return:
        return 0
    except Exit as leaving:
        return leaving.status
    except _Thrown:
        return 1
    except Break:
        raise Undecided("the script breaks outside a loop") from None
    return session.status_of(session.variables["lastexitcode"])


class _Session:
    def __init__(self, host: Host, launch: Callable[[Host, Call], Reply], text: str, parent: Call) -> None:
        self.script = parse(text)
        self.variables: dict[str, Any] = {**_CONSTANTS, _STRICT: False, "?": True}
        self._host = host
        self._world = host.world
        self._launch = launch
        self._parent = parent
        self._folder = parent.folder
        self._functions: dict[str, Node] = {}
        self._frames = parent.frames

    def status_of(self, code: Any) -> int:
        if is_unknown(code):
            return int(not self._world.test("equals", as_text(code), "0"))
        return int(code) % 256 if re.fullmatch(r"-?\d{1,9}", as_text(code)) else 0

    def value(self, node: Node) -> Any:
        self._host.spend()
        node = core(node)
        kind = node.type
        if kind in _SEQUENCES or kind == "parenthesized_expression":
            return unrolled([item for child in node.named_children for item in as_list(self.value(child))])
        if kind in _OPEN_LOOPS:
            return self._unmodelled_statement(node)
        handler = getattr(self, f"_{kind}", None) if node.is_named else None
        if handler:
            return handler(node)
        if kind in ("comment", "param_block", "empty_statement", ";"):
            return None
        if kind == "invokation_expression" and _EXITS.search(self.script.text(node)):
            raise Undecided("the script exits through .NET")
        inner = [as_text(self.value(child)) for child in node.named_children]
        return opaque(self.script.text(node), *inner)

    def _unmodelled_statement(self, node: Node) -> None:
        kinds = ("command", "flow_control_statement", "assignment_expression")
        for inner in descendants(node):
            words = self.script.words(inner) if inner.type == "command" else [""]
            if inner.type in kinds and not (words and cmdlet_name(words[0])):
                raise Undecided(f"PowerShell's `{node.children[0].type}` is not modelled")

    def _truth(self, node: Node) -> bool:
        return is_true(self.value(node), self._world)

    def _read(self, name: str) -> Any:
        scope, _, plain = name.rpartition(":")
        key = name.lower() if scope.lower() == "env" else plain.lower()
        if key in self.variables:
            return self.variables[key]
        return (
            self._parent.environ(plain.upper()) or self._parent.environ(plain)
            if scope.lower() == "env"
            else opaque(key)
        )

    def _variable(self, node: Node) -> Any:
        return self._read(self.script.text(node).strip("${}@"))

    def _decimal_integer_literal(self, node: Node) -> Any:
        text = self.script.text(node)
        return int(text) if re.fullmatch(r"-?\d{1,18}", text) else opaque(text)

    def _string_literal(self, node: Node) -> str:
        text = self.script.text(node)
        if text.startswith("@"):
            body = text[2:-2].strip("\r\n")
            return body if text[1] == "'" else self._interpolated(body)
        self._run_substitutions(node)
        return self._word(text)

    def _run_substitutions(self, node: Node) -> None:
        for child in node.named_children:
            if child.type in ("sub_expression", "parenthesized_expression"):
                self.value(child)
            elif child.type != "script_block_expression":
                self._run_substitutions(child)

    def _interpolated(self, text: str) -> str:
        def fill(found: re.Match[str]) -> str:
            name = found[2] or found[3] or found[4]
            return as_text(self._read(name)) if name else {"n": "\n"}.get(found[1], found[1]) or opaque(found[0])

        return self._host.sized(_INTERPOLATION.sub(fill, text))

    def _word(self, text: str) -> str:
        return "".join([single or self._interpolated(double or bare) for single, double, bare in _QUOTED.findall(text)])

    def _arguments(self, word: str) -> list[str]:
        """An array gives one argument for each of its items."""
        if re.fullmatch(r"[$@]\w+", word):
            return [as_text(item) for item in as_list(self._read(word[1:]))]
        return [self._word(word)]

    def _array_expression(self, node: Node) -> list[Any]:
        return [item for child in node.named_children for item in as_list(self.value(child))]

    _array_literal_expression = _array_expression

    def _script_block_expression(self, node: Node) -> str:
        return opaque(self.script.text(node))

    def _member_access(self, node: Node) -> Any:
        return member(self.value(node.children[0]), self.script.text(node.children[-1]).strip("'\"").lower())

    def _comparison_expression(self, node: Node) -> Any:
        left, symbol, right = node.children[0], node.children[1], node.children[-1]
        return compare(self.script.text(symbol).lower(), self.value(left), self.value(right), self._world)

    def _logical_expression(self, node: Node) -> bool:
        symbol, left = self.script.text(node.children[1]).lower(), self._truth(node.children[0])
        if symbol == "-xor":
            return left != self._truth(node.children[-1])
        return left if left == (symbol == "-or") else self._truth(node.children[-1])

    def _expression_with_unary_operator(self, node: Node) -> Any:
        if self.script.text(node.children[0]).lower() in ("-not", "!"):
            return not self._truth(node.children[-1])
        return opaque(self.script.text(node), as_text(self.value(node.children[-1])))

    def _post_increment_expression(self, node: Node) -> None:
        self._store(node.children[0], "+=", 1)

    def _assignment_expression(self, node: Node) -> None:
        self._store(node.children[0], self.script.text(node.children[1]), self.value(node.children[-1]))

    def _store(self, target: Node, symbol: str, value: Any) -> None:
        name = self.script.text(target).rpartition("$")[2].strip("{}").lower()
        name = name if name.startswith("env:") else name.rpartition(":")[2]
        old = self._read(name)
        if symbol == "+=" and isinstance(old, list):
            value = old + as_list(value)
            self._host.spend(len(value) // 16)
        elif symbol != "=":
            adds = symbol == "+=" and isinstance(old, int) and isinstance(value, int)
            value = old + value if adds else opaque(symbol, as_text(old), as_text(value))
        if name not in ("null", "true", "false"):
            self.variables[name] = value

    def _if_statement(self, node: Node) -> Any:
        later = [clause for child in node.children if child.type == "elseif_clauses" for clause in child.named_children]
        for clause in [node, *later, *(child for child in node.children if child.type == "else_clause")]:
            condition = clause.child_by_field_name("condition")
            if clause.type != "comment" and (condition is None or self._truth(condition)):
                return self.value(_block_of(clause))
        return None

    def _foreach_statement(self, node: Node) -> Any:
        variable, source = [child for child in node.named_children if child.type != "comment"][:2]
        output = []
        for item in self._items(self.value(source)):
            self._store(variable, "=", item)
            try:
                output += as_list(self.value(_block_of(node)))
            except Break as jump:
                if not jump.resume:
                    break
        return unrolled(output)

    def _items(self, value: Any) -> list[Any]:
        return (
            [opaque(value, turn) for turn in "12"] if isinstance(value, str) and is_unknown(value) else as_list(value)
        )

    def _try_statement(self, node: Node) -> Any:
        parts = {child.type: child for child in node.children}
        try:
            return self.value(_block_of(node))
        except _Thrown:
            if "catch_clauses" not in parts:
                raise
            first = parts["catch_clauses"].named_children[0]
            if not _CATCHES_ALL.match(self.script.text(first)):
                raise Undecided("PowerShell's `catch` by type is not modelled") from None
            return self.value(_block_of(first))
        finally:
            if "finally_clause" in parts:
                self.value(_block_of(parts["finally_clause"]))

    def _function_statement(self, node: Node) -> None:
        self._functions[self.script.text(node.children[1]).lower()] = node

    def _flow_control_statement(self, node: Node) -> None:
        keyword = node.children[0].type.lower()
        value = self.value(node.children[1]) if node.child_count > 1 else None
        if keyword in ("break", "continue"):
            raise Break(1, resume=keyword == "continue")
        if keyword == "throw":
            raise _Thrown
        raise Exit(self.status_of(value)) if keyword == "exit" else Return(0)

    def _pipeline(self, node: Node) -> Any:
        """Pipelines joined by `&&` and `||`."""
        output = []
        wanted = True
        for position, child in enumerate(node.children):
            if self.script.text(child) in ("&&", "||"):
                wanted = (self.script.text(child) == "&&") == self.variables["?"]
            elif wanted:
                following = [self.script.text(each) for each in node.children[position + 1 : position + 3]]
                frame = Frame(Guard.OR, following[-1]) if following[:1] == ["||"] else Frame(Guard.AND)
                outer, self._frames = self._frames, (*self._frames, frame) if following else self._frames
                output += as_list(self.value(child))
                self._frames = outer
        return unrolled(output)

    def _pipeline_chain(self, node: Node) -> Any:
        flowing = None
        for child in node.named_children:
            if child.type == "redirections":
                flowing = self._redirected(self.script.words(child), flowing)[1]
            elif child.type == "command":
                flowing = self._command(child, flowing)
            elif child.type != "comment":
                flowing = self.value(child)
        return flowing

    def _redirected(self, words: list[str], output: Any) -> tuple[list[str], Any]:
        """The words that are not redirections, and what is left of the output."""
        for position, word in enumerate(words[:-1]):
            if word in (">", ">>"):
                self._write(self._word(words[position + 1]), output, append=word == ">>")
                return words[:position], None
        return words, output

    def _write(self, path: str, output: Any, *, append: bool) -> None:
        self._host.open(path, append=append).extend(as_text(item) + "\n" for item in as_list(output))

    def _command(self, node: Node, piped: Any = None) -> Any:
        self._run_substitutions(node)
        written = self.script.words(node)
        kept = next((written[:position] for position, word in enumerate(written) if word in (">", ">>")), written)
        argv = [each for word in kept if not re.match(r"[\d*]>", word) for each in self._arguments(word)] or [
            opaque("command")
        ]
        cmdlet = cmdlet_name(argv[0])
        function = self._functions.get(argv[0].lower())
        judges = _READS_STATUS.search(self.script.text(function)) if function else _JUDGES_STATUS.match(argv[0])
        if judges and self.variables.get("lastexitcode"):
            raise Undecided(f"`{argv[0]}` may act on the last program's failure")
        if self.script.text(node).startswith(". "):
            self._host.include_unknown(argv[0])
        if function or cmdlet == "invoke-expression" or argv[0].lower().endswith(".ps1"):
            # Code that is not followed may run programs of its own, or act on the last one's failure.
            self.variables["lastexitcode"] = opaque("status", str(node.start_byte))
            output: Any = opaque(*argv)
        elif cmdlet:
            output = self._cmdlet(cmdlet, argv[1:], node, piped)
            self.variables["?"] = True
        else:
            output = self._native(node, argv, piped, captured=kept is not written or piped is not None)
        return self._redirected(written, output)[1]

    def _stops_at_errors(self, arguments: list[str]) -> bool:
        own = _ERROR_ACTION.search(" ".join(arguments))
        return (own[1] if own else as_text(self.variables["erroractionpreference"])).lower() == "stop"

    def _native(self, node: Node, argv: list[str], piped: Any, *, captured: bool) -> Any:
        text = self.script.text(node)
        # Windows PowerShell turns redirected error output into a terminating error.
        redirects_errors = "2>" in text and self._parent.interpreter.program == "powershell"
        strict = self._stops_at_errors([]) and (is_true(self.variables[_STRICT], self._world) or redirects_errors)
        chain = (*self._parent.chain, Site("", self.script.line(node), text.strip()))
        stdin = "".join([as_text(item) + "\n" for item in as_list(piped)])
        call = replace(self._parent, argv=argv, folder=self._folder, stdin=stdin, chain=chain, frames=self._frames)
        reply = self._launch(self._host, replace(call, fatal=False, errexit=strict, captured=captured))
        self.variables["lastexitcode"], self.variables["?"] = reply.status, not reply.status
        if reply.status and strict:
            raise _Thrown
        return unrolled(list(reply.output.splitlines()))

    def _cmdlet(self, name: str, words: list[str], node: Node, piped: Any) -> Any:
        plain = [
            word
            for previous, word in zip(["", *words], words, strict=False)
            if word[:1] != "-" and previous.lower() != "-encoding"
        ]
        blocks = [inner for inner in descendants(node) if inner.type == "script_block_expression"]
        if name == "write-error" and self._stops_at_errors(words):
            raise _Thrown
        if name in ("write-host", "write-warning", "write-error", "out-null", "out-host"):
            self._host.log.append(" ".join(plain) + "\n")
            return None
        if name == "set-variable":
            raise Undecided("PowerShell's `Set-Variable` is not modelled")
        if name == "write-output":
            return unrolled(list(plain))
        if name in ("out-file", "add-content", "set-content", "tee-object") and plain:
            appends = name == "add-content" or "-append" in map(str.lower, words)
            self._write(plain[0], plain[1:] if piped is None else piped, append=appends)
            return piped if name == "tee-object" else None
        if name in ("set-location", "push-location", "pop-location", "pushd", "popd"):
            self._folder = within_repository(self._folder, plain[0]) if plain else None
            return None
        if name in ("where-object", "foreach-object") and blocks:
            return unrolled([found for item in self._items(piped) for found in self._each(name, blocks[0], item)])
        if name == "convertfrom-json" and not words:
            try:
                return json.loads(self._world.resolve("\n".join(map(as_text, as_list(piped)))))
            except (ValueError, RecursionError):
                if is_known(as_text(piped)):
                    raise _Thrown from None
        if blocks:
            self._unmodelled_statement(blocks[0])
        return opaque(name, *words, as_text(piped))

    def _each(self, name: str, block: Node, item: Any) -> list[Any]:
        self.variables["_"] = self.variables["psitem"] = item
        result = unrolled([found for child in block.named_children for found in as_list(self.value(child))])
        return as_list(result) if name == "foreach-object" else [item] if is_true(result, self._world) else []


def _block_of(node: Node) -> Node:
    return next(child for child in node.children if child.type == "statement_block")
