"""Text with `${{ }}` in it, and the `if` conditions made from such text."""

import re
from dataclasses import dataclass
from functools import lru_cache

from deadgate.errors import ExpressionError
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.parser import parse
from deadgate.expressions.syntax import (
    STATUS_FUNCTIONS,
    Constant,
    Expression,
    Operation,
    Reference,
    references,
    unparse,
    walk,
)
from deadgate.expressions.unknowns import marker
from deadgate.expressions.values import Value, joined, to_string

_UP_TO_CLOSING_BRACES = re.compile(r"([^'}]*+(?:(?:'[^']*+'|\}(?!\}))[^'}]*+)*)\}\}")


class TemplateError(ExpressionError):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__("parsing", message)
        self.offset = offset


@dataclass(slots=True, eq=False)
class Hole:
    expression: Expression
    start: int
    end: int
    references: tuple[Reference, ...]


@dataclass(slots=True, eq=False)
class Template:
    text: str
    holes: tuple[Hole, ...]

    @property
    def sole(self) -> Expression | None:
        """The expression, when the text is nothing else and so keeps its type."""
        if self.holes and (self.holes[0].start, self.holes[0].end) == (0, len(self.text)):
            return self.holes[0].expression
        return None

    def value(self, scope: Scope) -> Value:
        sole = self.sole
        return scope.evaluate(sole) if sole else self.render(scope)

    def render(self, scope: Scope, *, branch: bool = True) -> str:
        """The text with its holes filled. Without `branch`, a hole that needs an assumption stays unknown."""
        if not self.holes:
            return self.text
        return scope.world.resolve(self.filled([fill(hole, scope, branch) for hole in self.holes]))

    def filled(self, values: list[str]) -> str:
        pieces = []
        position = 0
        for hole, value in zip(self.holes, values, strict=True):
            pieces += [self.text[position : hole.start], value]
            position = hole.end
        return joined([*pieces, self.text[position:]])


def fill(hole: Hole, scope: Scope, branch: bool) -> str:
    if branch:
        return to_string(scope.evaluate(hole.expression))
    return scope.world.peek(lambda: fill(hole, scope, True), lambda: marker(unparse(hole.expression)))


@lru_cache(maxsize=8192)
def _parse_with_references(text: str) -> tuple[Expression, tuple[Reference, ...]]:
    expression = parse(text)
    return expression, tuple(references(expression))


@lru_cache(maxsize=8192)
def parse_template(text: str) -> Template:
    holes = []
    start = text.find("${{")
    while start >= 0:
        body = _UP_TO_CLOSING_BRACES.match(text, start + 3)
        if not body:
            raise TemplateError("`${{` is never closed", start)
        try:
            expression, read = _parse_with_references(body[1].strip())
        except ExpressionError as error:
            raise TemplateError(str(error), start) from None
        holes.append(Hole(expression, start, body.end(), read))
        start = text.find("${{", body.end())
    return Template(text, tuple(holes))


@dataclass(slots=True, eq=False)
class Condition:
    expression: Expression
    # The status functions it calls. With none, GitHub puts `success() &&` in front.
    status_functions: frozenset[str]
    references: tuple[Reference, ...]
    # Text stands outside the braces, which makes the whole a non-empty string.
    mixed: bool = False
    # Only white space stands outside the braces. Whether GitHub trims it is unsettled; we take it that it does.
    padded: bool = False

    def holds(self, scope: Scope) -> bool:
        return (bool(self.status_functions) or scope.status("success", [])) and scope.holds(self.expression)


ALWAYS_TRUE = Condition(Constant(True), frozenset(), ())


@lru_cache(maxsize=4096)
def parse_condition(text: str) -> Condition:
    template = parse_template(text.strip())
    sole = template.sole
    if not text.strip():
        return ALWAYS_TRUE
    if sole and isinstance(sole, Constant) and isinstance(sole.value, str) and "${{" not in sole.value:
        return parse_condition(sole.value)
    parts = [hole.expression for hole in template.holes] or [parse(text)]
    called = STATUS_FUNCTIONS & {node.name for part in parts for node in walk(part) if isinstance(node, Operation)}
    read = tuple(reference for part in parts for reference in references(part))
    if template.holes and not sole:
        return Condition(Constant(True), called, read, mixed=True)
    return Condition(parts[0], called, read, padded=bool(sole) and text != text.strip())
