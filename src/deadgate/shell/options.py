"""Command-line options of the builtins and utilities that are modelled."""

import getopt
from collections.abc import Mapping, Sequence

from deadgate.errors import Undecided


class UnmodelledUse(Undecided):
    """A known command is used in a way that is not modelled."""


def parse_options(
    words: Sequence[str], letters: str, long: Mapping[str, str] | None = None
) -> tuple[dict[str, str], list[str]]:
    """The options by letter, and the operands. Repeated values are joined by newlines; `long` maps to letters."""
    long = long or {}
    spelt = [name + ("=" if f"{letter}:" in letters else "") for name, letter in long.items()]
    try:
        pairs, operands = getopt.gnu_getopt(list(words), letters, spelt)
    except getopt.GetoptError as error:
        raise UnmodelledUse(f"the script uses the option `{error.opt}`, which is not modelled") from None
    options: dict[str, str] = {}
    for flag, value in pairs:
        letter = long[flag[2:]] if flag.startswith("--") else flag[1]
        options[letter] = f"{options[letter]}\n{value}" if letter in options else value
    return options, operands
