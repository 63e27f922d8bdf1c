"""Interprets the short Python programs that gates are written in. Anything else is undecided.

Only plain data is ever in reach: there is no attribute access beyond the methods listed here.
"""

import ast
import itertools
import json
from collections.abc import Iterator
from typing import Any

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.expressions.world import same_text
from deadgate.shell.host import Call, Host, Reply
from deadgate.shell.jumps import Break, Exit, Returned
from deadgate.shell.measure import charge
from deadgate.shell.python.library import FUNCTIONS, LAYOUTS, METHODS, OPERATORS, TYPES, UNMODELLED, Stream, laid_out
from deadgate.shell.python.tree import parse

_EXITS = ("sys.exit", "exit", "quit", "SystemExit")


def run_python(host: Host, script: str, call: Call) -> Reply:
    program = _Program(host, call)
    try:
        program.run(parse(script).body)
    except Exit as leaving:
        return Reply(leaving.status, "".join(program.output))
    except (LookupError, json.JSONDecodeError):
        return Reply(1, "".join(program.output))
    except (TypeError, ValueError, OverflowError, AttributeError, RuntimeError, Break, Returned):
        raise Undecided(UNMODELLED) from None
    return Reply(0, "".join(program.output))


class _Program:
    def __init__(self, host: Host, call: Call) -> None:
        self.output: list[str] = []
        self._host = host
        self._call = call
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._given: dict[str, Any] = {
            **TYPES,
            "sys.argv": list(call.argv),
            "sys.stdin": call.stdin.splitlines(keepends=True),
            "sys.stdout": Stream(self.output),
            "sys.stderr": Stream(host.log),
        }
        self._imported: dict[str, str] = {}
        self._functions: dict[str, ast.FunctionDef] = {}

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._host.spend()
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import(names=names):
                self._imported |= {alias.asname or alias.name: alias.name for alias in names}
            case ast.ImportFrom(module=module, names=names):
                self._imported |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in names}
            case ast.Expr(value=value):
                self._value(value)
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind(target, self._value(value))
            case ast.AugAssign(target=target, op=op, value=value):
                self._bind(target, self._value(ast.BinOp(target, op, value)))
            case ast.If(test=test, body=body, orelse=otherwise):
                self.run(body if self._truth(test) else otherwise)
            case ast.For():
                self._loop(node)
            case ast.With(items=[ast.withitem(context_expr=opened, optional_vars=ast.expr() as target)], body=body):
                self._bind(target, self._value(opened))
                self.run(body)
            case ast.Assert(test=test):
                if not self._truth(test):
                    raise Exit(1)
            case ast.Raise(exc=raised):
                if isinstance(raised, ast.Call) and self._dotted(raised.func) == "SystemExit":
                    self._value(raised)
                raise Exit(int(self._dotted(raised) != "SystemExit"))
            case ast.Break() | ast.Continue():
                raise Break(1, resume=isinstance(node, ast.Continue))
            case ast.FunctionDef(name=name, decorator_list=[]):
                self._functions[name] = node
            case ast.Return(value=value):
                raise Returned(self._value(value) if value else None)
            case ast.Pass():
                pass
            case _:
                raise Undecided(UNMODELLED)

    def _loop(self, loop: ast.For) -> None:
        for item in list(self._known(self._value(loop.iter))):
            self._bind(loop.target, item)
            try:
                self.run(loop.body)
            except Break as jump:
                if not jump.resume:
                    return
        self.run(loop.orelse)

    def _bind(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(id=name):
                self._names[name] = value
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                for part, item in zip(parts, value, strict=True):
                    self._bind(part, item)
            case ast.Subscript(value=whole, slice=key):
                self._value(whole)[self._value(key)] = charge(self._host, value)
            case _:
                raise Undecided(UNMODELLED)

    def _known(self, value: Any) -> Any:
        if isinstance(value, str) and not is_known(value := self._host.world.settle(value)):
            raise Undecided("the Python program depends on a value that is not known")
        return value

    def _truth(self, node: ast.expr) -> bool:
        return bool(self._known(self._value(node)))

    def _dotted(self, node: ast.expr | None) -> str:
        if isinstance(node, ast.Name) and node.id not in self._names:
            return self._imported.get(node.id, node.id)
        owner = self._dotted(node.value) if isinstance(node, ast.Attribute) else ""
        return f"{owner}.{node.attr}" if owner and isinstance(node, ast.Attribute) else ""

    def _value(self, node: ast.expr) -> Any:
        self._host.spend()
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name) if name in self._names:
                return self._names[name]
            case ast.Name() | ast.Attribute() if self._dotted(node) in self._given:
                return self._given[self._dotted(node)]
            case ast.Slice(lower=lower, upper=upper, step=None):
                return slice(*(each and self._value(each) for each in (lower, upper)))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                kind = {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)]
                return kind(charge(self._host, [self._value(item) for item in items]))
            case ast.Dict(keys=keys, values=values) if all(keys):
                pairs = zip(filter(None, keys), values, strict=True)
                return charge(self._host, {self._value(key): self._value(value) for key, value in pairs})
            case ast.JoinedStr(values=parts):
                return self._host.sized("".join([str(self._value(part)) for part in parts]))
            case ast.FormattedValue(value=value, conversion=conversion, format_spec=layout):
                shown = charge(self._host, self._value(value))
                if layout:
                    return opaque(str(shown))
                return repr(shown) if conversion == ord("r") and is_known(str(shown)) else shown
            case ast.Subscript(value=whole, slice=key):
                if self._dotted(whole) == "os.environ":
                    if (found := self._call.environ(self._value(key))) is None:
                        raise KeyError
                    return found
                return self._known(self._value(whole))[self._value(key)]
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._value(body if self._truth(test) else otherwise)
            case ast.BoolOp(op=op, values=values):
                for operand in values:
                    result = self._known(self._value(operand))
                    if bool(result) == isinstance(op, ast.Or):
                        break
                return result
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._truth(operand)
            case ast.UnaryOp(op=op, operand=operand):
                return self._operate(op, self._value(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return self._operate(op, self._value(left), self._value(right))
            case ast.Compare(left=left, ops=ops, comparators=others):
                pairs_of_sides = itertools.pairwise([self._value(side) for side in (left, *others)])
                return all(self._operate(op, *sides) for op, sides in zip(ops, pairs_of_sides, strict=True))
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
                found_items = charge(self._host, [self._value(node.elt) for _ in self._bindings(node.generators)])
                return set(found_items) if isinstance(node, ast.SetComp) else found_items
            case ast.DictComp(key=key, value=value, generators=generators):
                return charge(self._host, {self._value(key): self._value(value) for _ in self._bindings(generators)})
            case ast.Call():
                return self._invoke(node)
        raise Undecided(UNMODELLED)

    def _operate(self, op: ast.AST, *operands: Any) -> Any:
        if type(op) not in OPERATORS:
            raise Undecided(UNMODELLED)
        if isinstance(op, ast.Eq | ast.NotEq) and all(isinstance(each, str) for each in operands):
            return same_text(operands[0], operands[1], self._host.world) == isinstance(op, ast.Eq)
        return charge(self._host, OPERATORS[type(op)](*map(self._known, charge(self._host, operands))))

    def _bindings(self, generators: list[ast.comprehension]) -> Iterator[None]:
        if not generators:
            yield None
            return
        outer = dict(self._names)
        for item in list(self._known(self._value(generators[0].iter))):
            self._host.spend()
            self._bind(generators[0].target, item)
            if all(map(self._truth, generators[0].ifs)):
                yield from self._bindings(generators[1:])
        self._names = outer

    def _invoke(self, node: ast.Call) -> Any:
        name = self._dotted(node.func)
        arguments = [
            each
            for argument in node.args
            for each in (
                self._known(self._value(argument.value))
                if isinstance(argument, ast.Starred)
                else [self._value(argument)]
            )
        ]
        keywords = {keyword.arg or "": self._value(keyword.value) for keyword in node.keywords}
        if name in self._functions:
            return self._call_function(self._functions[name], arguments, keywords)
        if name in _EXITS:
            code = self._known(arguments[0]) if arguments else None
            raise Exit(code % 256 if isinstance(code, int) else int(code is not None))
        if name == "print":
            line = keywords.get("sep", " ")[:100].join(map(str, charge(self._host, arguments)))
            return Stream.write(keywords.get("file", self._given["sys.stdout"]), line + keywords.get("end", "\n"))
        if name == "open" and arguments[1:] in (["a"], ["w"]):
            return Stream(self._host.open(arguments[0], append=arguments[1] == "a"))
        if name in ("os.getenv", "os.environ.get"):
            found = self._call.environ(arguments[0])
            return [*arguments, None][1] if found is None else found
        if name in ("json.load", "sys.stdin.read"):
            return self._loaded(self._call.stdin) if arguments else self._call.stdin
        if name == "json.loads":
            return self._loaded(arguments[0])
        if name in FUNCTIONS:
            return charge(self._host, FUNCTIONS[name](*map(self._known, charge(self._host, arguments)), **keywords))
        if isinstance(node.func, ast.Attribute):
            owner = self._known(self._value(node.func.value))
            if node.func.attr in LAYOUTS:
                return laid_out(owner, *charge(self._host, arguments), **charge(self._host, keywords))
            if node.func.attr in METHODS.get(type(owner), ()):
                charge(self._host, arguments, times=len(owner) if node.func.attr == "join" else 1)
                result = getattr(owner, node.func.attr)(*arguments, **keywords)
                return list(result) if node.func.attr in ("items", "values") else result
        raise Undecided(UNMODELLED)

    def _loaded(self, text: str) -> Any:
        try:
            return json.loads(self._host.sized(text))
        except json.JSONDecodeError:
            return json.loads(self._known(text))

    def _call_function(self, function: ast.FunctionDef, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        names = [parameter.arg for parameter in function.args.args]
        defaults = dict(zip(reversed(names), map(self._value, reversed(function.args.defaults)), strict=False))
        given = defaults | dict(zip(names[: len(arguments)], arguments, strict=True)) | keywords
        if given.keys() != set(names):
            raise Undecided(UNMODELLED)
        outer = self._names
        self._names = outer | given
        try:
            self.run(function.body)
        except Returned as returned:
            return returned.value
        finally:
            self._names = outer
        return None
