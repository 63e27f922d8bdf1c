"""The tree of an expression, and what can be read off it without evaluating."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from deadgate.expressions.values import to_string


@dataclass(slots=True, eq=False)
class Constant:
    value: bool | float | str | None


@dataclass(slots=True, eq=False)
class Context:
    name: str


@dataclass(slots=True, eq=False)
class Index:
    target: "Expression"
    key: "Expression | None"  # None is the filter `*`
    name: str = ""  # the key in lower case, when it is written as `.name`


@dataclass(slots=True, eq=False)
class Operation:
    """An operator (`!`, `&&`, `==`, ...) or a function, by its lower-case name."""

    name: str
    operands: tuple["Expression", ...]


Expression: TypeAlias = Constant | Context | Index | Operation
# A path such as ("needs", "build", "result"), in lower case. "*" stands for a filter or a computed key.
Reference: TypeAlias = tuple[str, ...]

STATUS_FUNCTIONS = frozenset({"success", "failure", "cancelled", "always"})
_BINDING = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4, "!": 5}
_SPELLING = {name.lower(): name for name in ("startsWith", "endsWith", "toJSON", "fromJSON", "hashFiles")}


def children(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, Operation):
        return node.operands
    if isinstance(node, Index):
        return (node.target, node.key) if node.key else (node.target,)
    return ()


def walk(node: Expression) -> Iterator[Expression]:
    yield node
    for child in children(node):
        yield from walk(child)


def is_status_call(node: Expression) -> bool:
    return isinstance(node, Operation) and node.name in STATUS_FUNCTIONS


def references(node: Expression) -> Iterator[Reference]:
    keys: list[str] = []
    while isinstance(node, Index):
        keys.append(to_string(node.key.value).lower() if isinstance(node.key, Constant) else "*")
        if node.key:
            yield from references(node.key)
        node = node.target
    if isinstance(node, Context):
        yield (node.name, *reversed(keys))
    for child in children(node):
        yield from references(child)


def unparse(node: Expression, binding: int = 0) -> str:
    if isinstance(node, Constant):
        if isinstance(node.value, str):
            return "'" + node.value.replace("'", "''") + "'"
        return to_string(node.value) or "null"
    if isinstance(node, Context):
        return node.name
    if isinstance(node, Index):
        key = unparse(node.key) if node.key else "'*'"
        plain = key.startswith("'") and (key == "'*'" or key[1:-1].replace("-", "_").isidentifier())
        return unparse(node.target, 6) + (f".{key[1:-1]}" if plain else f"[{key}]")
    if node.name not in _BINDING:
        return f"{_SPELLING.get(node.name, node.name)}({', '.join(map(unparse, node.operands))})"
    own = _BINDING[node.name]
    operands = [unparse(operand, own + (node.name != "!")) for operand in node.operands]
    text = "!" + operands[0] if node.name == "!" else f" {node.name} ".join(operands)
    return f"({text})" if own < binding else text
