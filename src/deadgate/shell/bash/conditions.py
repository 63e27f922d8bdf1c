"""`test`, `[` and `[[`."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.expressions.world import same_text
from deadgate.patterns import search
from deadgate.shell.bash import expansion
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.arithmetic import calculate
from deadgate.shell.bash.matching import glob_matches, posix_to_regex
from deadgate.shell.bash.variables import Array

if TYPE_CHECKING:
    from deadgate.shell.bash.interpreter import Shell

_NUMERIC: dict[str, Callable[[int, int], bool]] = {
    f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
_BINARY = frozenset({*_NUMERIC, "=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"})
_UNARY = frozenset(f"-{letter}" for letter in "znvefdsxrwLhpSt")
INTEGER = re.compile(r"(?a)\s*[-+]?[0-9]{1,18}\s*")
Verdict = Callable[[], bool]


class _Misuse(Exception):
    """The test itself is wrong, which gives status 2."""


def single_bracket(shell: "Shell", words: Sequence[str]) -> int:
    try:
        return int(not _Test(shell, words, extended=False).run())
    except _Misuse:
        return 2


def double_bracket(shell: "Shell", words: Sequence[sh.Word]) -> int:
    if shell.language == "dash":
        if any(word in ("&&", "||", "(", "<", ">") for word in words):
            raise Undecided("the script uses bash syntax, and its shell is dash")
        return 127
    try:
        return int(not _Test(shell, words, extended=True).run())
    except _Misuse:
        raise Undecided("the script has a `[[ ]]` that is not understood") from None


class _Test:
    """Parses into closures, since `[[ ]]` must not expand the side that it does not reach."""

    def __init__(self, shell: "Shell", words: Sequence[sh.Word], *, extended: bool) -> None:
        self._shell = shell
        self._world = shell.host.world
        self._words = list(reversed(words))
        self._extended = extended

    def run(self) -> bool:
        if not self._words:
            return False
        verdict = self._joined("||" if self._extended else "-o")
        if self._words:
            raise _Misuse
        return verdict()

    def _peek(self, ahead: int = 0) -> str:
        word = self._words[-1 - ahead] if ahead < len(self._words) else ""
        return word if isinstance(word, str) else "=~" if word == (sh.Text("=~", False),) else ""

    def _next(self) -> sh.Word:
        if not self._words:
            raise _Misuse
        return self._words.pop()

    def _joined(self, symbol: str) -> Verdict:
        tighter = {"||": "&&", "-o": "-a"}.get(symbol)
        operands = [self._joined(tighter) if tighter else self._primary()]
        while self._peek() == symbol:
            self._next()
            operands.append(self._joined(tighter) if tighter else self._primary())
        combine = any if tighter else all
        # `[` works out every operand, so a misuse anywhere counts.
        return lambda: (
            combine(each() for each in operands) if self._extended else combine([each() for each in operands])
        )

    def _primary(self) -> Verdict:
        symbol = self._peek(1)
        if len(self._words) > 2 and (symbol in _BINARY or (symbol == "=~" and self._extended)):
            left, _, right = self._next(), self._next(), self._next()
            return lambda: self._binary(left, symbol, right)
        head, word = self._peek(), self._next()
        if self._words and head == "!":
            inner = self._primary()
            return lambda: not inner()
        if self._words and head == "(":
            group = self._joined("||" if self._extended else "-o")
            if self._next() != ")":
                raise _Misuse
            return group
        if self._words and head in _UNARY:
            operand = self._next()
            return lambda: self._unary(head, self._text(operand))
        return lambda: self._unary("-n", self._text(word))

    def _text(self, word: sh.Word) -> str:
        return expansion.text(self._shell, word)

    def _unary(self, symbol: str, value: str) -> bool:
        if symbol in ("-z", "-n"):
            return same_text(value, "", self._world) == (symbol == "-z")
        if symbol == "-v" and value.isidentifier():
            return self._shell.variables.get(value) is not None
        if self._shell.host.surely_has(value) and symbol in ("-e", "-f", "-s"):
            return symbol != "-s" or self._unary("-n", self._shell.host.read(value).removesuffix("\n"))
        return self._world.guess(("file", symbol, self._shell.folder, value))

    def _binary(self, left_word: sh.Word, symbol: str, right_word: sh.Word) -> bool:
        left = self._text(left_word)
        if symbol == "=~":
            return self._matches(left, right_word)
        if symbol == "==" and self._shell.language == "dash":
            raise _Misuse
        if symbol in ("=", "==", "!="):
            if self._extended:
                return glob_matches(expansion.pattern(self._shell, right_word), left, self._world) != (symbol == "!=")
            return same_text(left, self._text(right_word), self._world) != (symbol == "!=")
        left, right = self._world.resolve(left), self._world.resolve(self._text(right_word))
        if symbol in _NUMERIC and self._extended:
            left, right = (calculate(side, self._shell.variables) if is_known(side) else side for side in (left, right))
        if symbol in ("-eq", "-ne") and not is_known(left + right):
            return same_text(left, right, self._world) == (symbol == "-eq")
        if symbol not in _NUMERIC or not is_known(left + right):
            return self._world.guess((symbol, left, right))
        if not (INTEGER.fullmatch(left) and INTEGER.fullmatch(right)):
            raise _Misuse
        return _NUMERIC[symbol](int(left), int(right))

    def _matches(self, subject: str, word: sh.Word) -> bool:
        pieces = expansion.pattern(self._shell, word)
        expression = "".join(re.escape(piece) if quoted else piece for piece, quoted in pieces)
        subject = self._world.settle(subject)
        variables = self._shell.variables
        if not is_known(subject + expression):
            variables.values["BASH_REMATCH"] = Array({"0": opaque(subject, expression)})
            return self._world.guess(("=~", subject, expression))
        found = search("(?s)" + posix_to_regex(expression, extended=True), subject)
        variables.set_list("BASH_REMATCH", [found[0], *found.groups("")] if found else [])
        return found is not None
