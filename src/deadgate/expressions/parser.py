"""Text to tree, with the checks that GitHub makes before it runs anything."""

import math
import re
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from deadgate import limits
from deadgate.errors import ExpressionError
from deadgate.expressions.syntax import Constant, Context, Expression, Index, Operation, children
from deadgate.expressions.values import to_number

if TYPE_CHECKING:
    from lark import Lark

CONTEXTS = frozenset(
    {"github", "env", "vars", "job", "jobs", "steps", "runner", "secrets", "strategy", "matrix", "needs", "inputs"}
)
_ARITY = {
    "contains": (2, 2),
    "startswith": (2, 2),
    "endswith": (2, 2),
    "format": (1, 255),
    "join": (1, 2),
    "tojson": (1, 1),
    "fromjson": (1, 1),
    "case": (3, 255),
    "hashfiles": (1, 255),
    "success": (0, 255),
    "failure": (0, 255),
    "cancelled": (0, 0),
    "always": (0, 0),
}
_KEYWORDS: dict[str, bool | float | None] = {
    "true": True,
    "false": False,
    "null": None,
    "NaN": math.nan,
    "Infinity": math.inf,
}
# Most expressions are a bare `a.b.c`; a file with no other kind need not pay for loading Lark.
_DOTTED = re.compile(r"[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*", re.ASCII)


class _Builder:
    """Lark calls the method named after each rule of the grammar."""

    def either(self, operands: list[Expression]) -> Expression:
        return Operation("||", tuple(operands))

    def both(self, operands: list[Expression]) -> Expression:
        return Operation("&&", tuple(operands))

    def compare(self, parts: tuple[Expression, str, Expression]) -> Expression:
        return Operation(str(parts[1]), (parts[0], parts[2]))

    def negate(self, operands: list[Expression]) -> Expression:
        return Operation("!", tuple(operands))

    def member(self, parts: tuple[Expression, str]) -> Expression:
        return Index(parts[0], Constant(str(parts[1])), parts[1].lower())

    def index(self, parts: list[Expression]) -> Expression:
        return Index(parts[0], parts[1])

    def star(self, parts: list[Expression]) -> Expression:
        return Index(parts[0], None)

    def number(self, tokens: list[str]) -> Expression:
        return Constant(to_number(tokens[0]))

    def string(self, tokens: list[str]) -> Expression:
        return Constant(tokens[0][1:-1].replace("''", "'"))

    def name(self, tokens: list[str]) -> Expression:
        return Constant(_KEYWORDS[tokens[0]]) if tokens[0] in _KEYWORDS else Context(tokens[0].lower())

    def call(self, parts: tuple[str, *tuple[Expression, ...]]) -> Expression:
        name, arguments = parts[0].lower(), tuple(parts[1:])
        if name not in _ARITY:
            raise ExpressionError("parsing", f"there is no function `{parts[0]}`")
        least, most = _ARITY[name]
        if not least <= len(arguments) <= most or (name == "case" and len(arguments) % 2 == 0):
            raise ExpressionError("parsing", f"`{parts[0]}` cannot take {len(arguments)} arguments")
        return Operation(name, arguments)


_BUILDER = _Builder()


@cache
def _lark() -> "Lark":
    from lark import Lark

    grammar = Path(__file__).with_name("expression.lark")
    if not grammar.exists():  # an editable install: the wheel's copy is made at build time
        grammar = next(path for folder in grammar.parents if (path := folder / "grammar" / grammar.name).exists())
    return Lark(grammar.read_text("utf-8"), parser="lalr", lexer="basic", transformer=_BUILDER)


def _parse_with_grammar(text: str) -> Expression:
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        try:
            return _lark().parse(text)  # type: ignore[return-value]  # the builder makes our own nodes
        except UnexpectedToken as error:
            list(_lark().lex(text))  # GitHub reports a bad token anywhere before a misplaced one
            what = "end of expression" if error.token.type == "$END" else f"`{error.token}`"
            raise ExpressionError("parsing", f"unexpected {what}") from None
    except UnexpectedCharacters as error:
        word = text[error.pos_in_stream :].split()[0][:40]
        hint = " (strings take single quotes)" if word.startswith('"') else ""
        raise ExpressionError("lexing", f"unexpected `{word}`{hint}") from None


@lru_cache(maxsize=8192)
def parse(text: str, contexts: Collection[str] = CONTEXTS) -> Expression:
    if len(text) > limits.EXPRESSION_LENGTH:
        raise ExpressionError("parsing", f"longer than the limit of {limits.EXPRESSION_LENGTH:,} characters")
    text = text.strip()
    if not text:
        return Constant(None)
    if _DOTTED.fullmatch(text):
        first, *keys = text.split(".")
        tree = _BUILDER.name([first])
        for key in keys:
            tree = _BUILDER.member((tree, key))
    else:
        tree = _parse_with_grammar(text)
    _check(tree, contexts, 1)
    return tree


def _check(node: Expression, contexts: Collection[str], depth: int) -> None:
    if depth > limits.EXPRESSION_DEPTH:
        raise ExpressionError("parsing", f"nested deeper than the limit of {limits.EXPRESSION_DEPTH}")
    if isinstance(node, Context) and node.name not in contexts:
        raise ExpressionError("parsing", f"there is no context `{node.name}`")
    for child in children(node):
        _check(child, contexts, depth + 1)
