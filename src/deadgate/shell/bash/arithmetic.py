"""Shell arithmetic. An unknown operand makes the result unknown, which is None here."""

import operator
import re
from collections.abc import Callable

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import MARKER, is_known, opaque
from deadgate.shell.bash.variables import Variables

_TOKEN = re.compile(rf"\s*({MARKER.pattern}|\w+(?:#\w+)?|\+\+|--|&&|\|\||<<|>>|[-+*/%|&^<>=!]=|\S)")
_INTEGER = re.compile(r"(?a)\s*[-+]?(?:0|[1-9][0-9]{0,17})\s*")
_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda a, b: _quotient(a, b), "%": lambda a, b: a - b * _quotient(a, b)},
]
_BINARY = {symbol: (level, apply) for level, symbols in enumerate(_LEVELS) for symbol, apply in symbols.items()}
_UNSUPPORTED = "the script uses arithmetic that is not modelled"


def _quotient(dividend: int, divisor: int) -> int:
    if not divisor:
        raise Undecided("the script divides by zero")
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def _apply(symbol: str, left: int | None, right: int | None) -> int | None:
    if left is None or right is None:
        return None
    result = int(_BINARY[symbol][1](left, right))
    return result if abs(result) < 2**63 else None


def calculate(text: str, variables: Variables) -> str:
    """The value as text, which is an unknown if it depends on one."""
    calculation = _Calculation(text, variables)
    value = calculation.whole()
    return opaque(text, *calculation.unknowns) if value is None else str(value)


class _Calculation:
    def __init__(self, text: str, variables: Variables) -> None:
        self._tokens: list[str] = ["", "", *reversed(_TOKEN.findall(text))]
        self._variables = variables
        self._skipping = False
        self.unknowns: list[str] = []

    def whole(self) -> int | None:
        value = self._sequence() if self._tokens[-1] else 0
        if self._tokens[-1]:
            raise Undecided(_UNSUPPORTED)
        return value

    def _take(self, *symbols: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in symbols else ""

    def _sequence(self) -> int | None:
        value = self._assignment()
        while self._take(","):
            value = self._assignment()
        return value

    def _assignment(self) -> int | None:
        name, symbol = self._tokens[-1], self._tokens[-2]
        if name.isidentifier() and symbol in ("=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^="):
            del self._tokens[-2:]
            value = self._assignment()
            return self._store(name, value if symbol == "=" else _apply(symbol[0], self._load(name), value))
        condition = self._logical("||")
        if not self._take("?"):
            return condition
        chosen = self._unless(condition == 0, self._assignment)
        if not self._take(":"):
            raise Undecided(_UNSUPPORTED)
        other = self._unless(bool(condition), self._assignment)
        return None if condition is None else chosen if condition else other

    def _unless(self, skip: bool, parse: Callable[[], int | None]) -> int | None:
        was_skipping, self._skipping = self._skipping, self._skipping or skip
        value = parse()
        self._skipping = was_skipping
        return value

    def _logical(self, symbol: str) -> int | None:
        def operand() -> int | None:
            return self._logical("&&") if symbol == "||" else self._binary(0)

        value = operand()
        while self._take(symbol):
            decided = value is not None and bool(value) == (symbol == "||")
            right = self._unless(decided, operand)
            value = int(bool(value)) if decided else None if value is None or right is None else int(bool(right))
        return value

    def _binary(self, lowest: int) -> int | None:
        value = self._unary()
        while self._tokens[-1] in _BINARY and (level := _BINARY[self._tokens[-1]][0]) >= lowest:
            symbol = self._tokens.pop()
            right = self._binary(level + 1)
            value = 0 if self._skipping else _apply(symbol, value, right)
        return value

    def _unary(self) -> int | None:
        if not self._tokens[-1]:
            raise Undecided(_UNSUPPORTED)
        token = self._tokens.pop()
        if token in ("!", "-", "+"):
            return _apply("==" if token == "!" else token, 0, self._unary())
        if token in ("++", "--") and self._tokens[-1].isidentifier():
            name = self._tokens.pop()
            return self._store(name, _apply(token[0], self._load(name), 1))
        if token == "(":
            value = self._sequence()
            if not self._take(")"):
                raise Undecided(_UNSUPPORTED)
            return value
        if not token.isidentifier():
            return self._number(token)
        value = self._load(token)
        if step := self._take("++", "--"):
            self._store(token, _apply(step[0], value, 1))
        return value

    def _number(self, text: str) -> int | None:
        if _INTEGER.fullmatch(text):
            return int(text)
        if is_known(text) and not text[:1].isdigit():
            raise Undecided(_UNSUPPORTED)
        self.unknowns.append(text)
        return None

    def _load(self, name: str) -> int | None:
        return self._number((self._variables.get(name) or "").strip() or "0")

    def _store(self, name: str, value: int | None) -> int | None:
        if not self._skipping:
            self._variables.set(name, opaque(name, *self.unknowns) if value is None else str(value))
        return value
