"""Interprets the script of actions/github-script, when it is the kind that gates are written in."""

import json
import operator
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known
from deadgate.expressions.world import same_text
from deadgate.shell.host import Call, Host, Reply
from deadgate.shell.javascript.library import FUNCTIONS, METHODS, UNMODELLED, Regex, as_text, is_true, same, unescape
from deadgate.shell.javascript.tree import parse, parts, text
from deadgate.shell.jumps import Break, Exit, Returned
from deadgate.shell.measure import charge

_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_NUMERIC = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "-": operator.sub}
_EQUALITIES = ("===", "!==", "==", "!=")
_PASS_THROUGH = frozenset(
    {"expression_statement", "parenthesized_expression", "await_expression", "else_clause", "template_substitution"}
)
_LOGGING = (
    "console.",
    "core.info",
    "core.debug",
    "core.notice",
    "core.warning",
    "core.error",
    "core.startGroup",
    "core.endGroup",
    "core.summary",
)


def run_javascript(host: Host, script: str, call: Call) -> Reply:
    program = _Program(host, call)
    try:
        program.value(parse(script))
    except Exit as leaving:
        return Reply(leaving.status)
    except json.JSONDecodeError:
        return Reply(1)
    except Returned:
        pass
    except (TypeError, ValueError, AttributeError, LookupError, Break):
        raise Undecided(UNMODELLED) from None
    return Reply(program.status)


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise Undecided(UNMODELLED)
    return child


class _Program:
    def __init__(self, host: Host, call: Call) -> None:
        self.status = 0
        self._host = host
        self._call = call
        self._names: ChainMap[str, Any] = ChainMap({"Boolean": FUNCTIONS["Boolean"]})

    def value(self, node: Node) -> Any:
        self._host.spend()
        kind = node.type
        if kind in _PASS_THROUGH:
            return self.value(parts(node)[0])
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        handler = getattr(self, f"_on_{kind}", None)
        if handler is None:
            raise Undecided(UNMODELLED)
        return handler(node)

    def _known(self, node: Node) -> Any:
        return self._settled(self.value(node))

    def _settled(self, value: Any) -> Any:
        if isinstance(value, str) and not is_known(value := self._host.world.settle(value)):
            raise Undecided("the JavaScript program depends on a value that is not known")
        return value

    def _scoped(self, names: ChainMap[str, Any], compute: Callable[[], Any]) -> Any:
        outer, self._names = self._names, names.new_child()
        try:
            return compute()
        finally:
            self._names = outer

    def _on_program(self, node: Node) -> None:
        for statement in parts(node):
            self.value(statement)

    _on_lexical_declaration = _on_empty_statement = _on_program

    def _on_variable_declaration(self, node: Node) -> None:
        if any(text(each.child_by_field_name("name")) in self._names.parents for each in parts(node)):
            raise Undecided(UNMODELLED)  # `var` hides an outer name only from another function, not another block
        self._on_program(node)

    def _on_statement_block(self, node: Node) -> None:
        self._scoped(self._names, lambda: self._on_program(node))

    def _on_variable_declarator(self, node: Node) -> None:
        given = node.child_by_field_name("value")
        self._bind(_field(node, "name"), self.value(given) if given else None)

    def _bind(self, pattern: Node, value: Any) -> None:
        if pattern.type == "array_pattern":
            position = 0
            for child in pattern.children[1:-1]:
                position += child.type == ","
                if child.is_named:
                    self._bind(child, self._member(value, position))
        elif pattern.type == "object_pattern":
            for child in parts(pattern):
                paired = child.type == "pair_pattern"
                key = text(_field(child, "key") if paired else child)
                self._bind(_field(child, "value") if paired else child, self._member(value, key))
        elif pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            self._names[text(pattern)] = value
        else:
            raise Undecided(UNMODELLED)

    def _on_if_statement(self, node: Node) -> Any:
        chosen = node.child_by_field_name(
            "consequence" if is_true(self._known(_field(node, "condition"))) else "alternative"
        )
        return self.value(chosen) if chosen else None

    _on_ternary_expression = _on_if_statement

    def _on_for_in_statement(self, node: Node) -> None:
        source = self._known(_field(node, "right"))
        if (text(_field(node, "operator")) == "in") != isinstance(source, dict):
            raise Undecided(UNMODELLED)
        for item in list(source):
            self._bind(_field(node, "left"), item)
            if not self._turn(node):
                break

    def _on_for_statement(self, node: Node) -> None:
        self.value(_field(node, "initializer"))
        condition = _field(node, "condition")
        if not parts(condition):
            raise Undecided(UNMODELLED)
        while is_true(self._known(condition)) and self._turn(node):
            self.value(_field(node, "increment"))

    def _turn(self, loop: Node) -> bool:
        """Runs a loop's body once. False means `break`."""
        try:
            self.value(_field(loop, "body"))
        except Break as jump:
            return jump.resume
        return True

    def _on_break_statement(self, node: Node) -> None:
        raise Break(1, resume=node.type == "continue_statement")

    _on_continue_statement = _on_break_statement

    def _on_return_statement(self, node: Node) -> None:
        raise Returned(next(map(self.value, parts(node)), None))

    def _on_throw_statement(self, _: Node) -> None:
        raise Exit(1)

    def _on_identifier(self, node: Node) -> Any:
        return self._names[text(node)]

    _on_shorthand_property_identifier = _on_identifier

    def _on_number(self, node: Node) -> int:
        return int(text(node))

    def _on_string(self, node: Node) -> str:
        pieces = [
            as_text(charge(self._host, self.value(part)))
            if part.type == "template_substitution"
            else unescape(text(part))
            for part in parts(node)
        ]
        return self._host.sized("".join(pieces))

    _on_template_string = _on_string

    def _on_regex(self, node: Node) -> Regex:
        return Regex("(?i)" * ("i" in text(node.child_by_field_name("flags"))) + text(_field(node, "pattern")))

    def _on_array(self, node: Node) -> list[Any]:
        groups = [
            self.value(parts(part)[0]) if part.type == "spread_element" else [self.value(part)] for part in parts(node)
        ]
        return [item for group in charge(self._host, groups) for item in group]

    def _on_object(self, node: Node) -> dict[str, Any]:
        pairs = [
            (_field(each, "key"), _field(each, "value")) if each.type == "pair" else (each, each)
            for each in parts(node)
        ]
        return charge(
            self._host,
            {self.value(key) if key.type == "string" else text(key): self.value(value) for key, value in pairs},
        )

    def _member(self, owner: Any, key: Any) -> Any:
        if owner is None:
            raise Exit(1)  # a TypeError
        if isinstance(owner, dict):
            return owner.get(key)
        if isinstance(owner, list) and isinstance(key, int):
            return owner[key] if 0 <= key < len(owner) else None
        if key == ("size" if isinstance(owner, set) else "length"):
            return len(owner)
        if key in ("result", "status"):
            return None
        raise Undecided(UNMODELLED)

    def _on_member_expression(self, node: Node) -> Any:
        index = node.child_by_field_name("index")
        key = self._known(index) if index else text(_field(node, "property"))
        if text(_field(node, "object")) == "process.env":
            return self._call.environ(key)
        if text(node) == "context.eventName":
            return self._call.environ("GITHUB_EVENT_NAME")
        owner = self._known(_field(node, "object"))
        return None if owner is None and node.child_by_field_name("optional_chain") else self._member(owner, key)

    _on_subscript_expression = _on_member_expression

    def _on_unary_expression(self, node: Node) -> Any:
        value = self._known(_field(node, "argument"))
        symbol = text(_field(node, "operator"))
        return not is_true(value) if symbol == "!" else _NUMERIC[symbol](0, value)

    def _on_binary_expression(self, node: Node) -> Any:
        symbol = text(_field(node, "operator"))
        if symbol in ("&&", "||", "??"):
            left = self._known(_field(node, "left"))
            keeps_left = left is not None if symbol == "??" else is_true(left) == (symbol == "||")
            return left if keeps_left else self.value(_field(node, "right"))
        left, right = self.value(_field(node, "left")), self.value(_field(node, "right"))
        if symbol in _EQUALITIES and isinstance(left, str) and isinstance(right, str):
            return same_text(left, right, self._host.world) == (symbol[0] == "=")
        left, right = self._settled(left), self._settled(right)
        if symbol in ("===", "!==") and left is right is None and "null" in map(text, parts(node)):
            raise Undecided(UNMODELLED)  # it may be `undefined`
        return self._combine(symbol, left, right)

    def _combine(self, symbol: str, left: Any, right: Any) -> Any:
        if symbol in _EQUALITIES:
            return same(left, right, strict=len(symbol) == 3) == (symbol[0] == "=")
        if symbol == "+":
            numbers = isinstance(left, int) and isinstance(right, int)
            return charge(
                self._host, left + right if numbers else "".join(map(as_text, charge(self._host, [left, right])))
            )
        return _NUMERIC[symbol](left, right)

    def _assign(self, target: Node, value: Any) -> Any:
        if text(target) == "process.exitCode":
            self.status = int(value)
        elif target.type == "subscript_expression":
            self.value(_field(target, "object"))[self._known(_field(target, "index"))] = charge(self._host, value)
        else:
            next((scope for scope in self._names.maps if text(target) in scope), self._names)[text(target)] = value
        return value

    def _on_assignment_expression(self, node: Node) -> Any:
        return self._assign(_field(node, "left"), self.value(_field(node, "right")))

    def _on_augmented_assignment_expression(self, node: Node) -> Any:
        target, symbol = _field(node, "left"), text(_field(node, "operator"))
        return self._assign(target, self._combine(symbol[:-1], self.value(target), self.value(_field(node, "right"))))

    def _on_update_expression(self, node: Node) -> Any:
        target = _field(node, "argument")
        old = self.value(target)
        new = self._assign(target, self._combine(text(_field(node, "operator"))[0], old, 1))
        return old if node.children[0] == target else new

    def _on_arrow_function(self, node: Node) -> Callable[..., Any]:
        listed = node.child_by_field_name("parameters")
        parameters = parts(listed) if listed else [_field(node, "parameter")]
        closure = self._names

        def call(*arguments: Any) -> Any:
            for parameter, argument in zip(parameters, [*arguments, *[None] * len(parameters)], strict=False):
                self._bind(parameter, argument)
            try:
                return self.value(_field(node, "body"))
            except Returned as returned:
                return returned.value

        return lambda *arguments: self._scoped(closure, lambda: call(*arguments))

    _on_function_expression = _on_arrow_function

    def _on_function_declaration(self, node: Node) -> None:
        self._names[text(_field(node, "name"))] = self._on_arrow_function(node)

    def _on_call_expression(self, node: Node) -> Any:
        callee = node.child_by_field_name("function") or _field(node, "constructor")
        name = text(callee)
        if name.startswith(_LOGGING):
            return None
        if name == "core.setFailed":
            self.status = 1
            return None
        given = parts(_field(node, "arguments"))
        arguments = charge(
            self._host, [self.value(each) if name == "JSON.parse" else self._known(each) for each in given]
        )
        if name == "process.exit":
            raise Exit(int(arguments[0]) if arguments else self.status)
        if name == "JSON.parse" and not is_known(arguments[0]) and '"result"' not in arguments[0]:
            raise Undecided("the JavaScript program depends on a value that is not known")
        if name in FUNCTIONS:
            return FUNCTIONS[name](*arguments)
        if callee.type != "member_expression":
            return self.value(callee)(*arguments)
        owner, method = self._known(_field(callee, "object")), text(_field(callee, "property"))
        if method not in ("push", "add", "has"):
            charge(self._host, owner)
        return METHODS[type(owner)][method](owner, *arguments)

    _on_new_expression = _on_call_expression
