"""Regular expressions that come from a workflow, and so must not be able to run for ever."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from deadgate import limits
from deadgate.errors import Undecided

if TYPE_CHECKING:
    import regex

_MAX_LENGTH = 2000
_MAX_REPEATS = 10_000
_runaways: set[str] = set()


@lru_cache(maxsize=512)
def _compile(pattern: str) -> "regex.Pattern[str]":
    import regex

    # Counted repeats are unrolled when compiling, where no time-out applies.
    repeats = 1
    for counts in regex.findall(r"\{([\d,]{1,20})", pattern):
        repeats *= max(1, *(int(count or 0) for count in counts.split(",")))
    if len(pattern) > _MAX_LENGTH or repeats > _MAX_REPEATS:
        raise Undecided("a regular expression is too large")
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, KeyError, OverflowError) as error:
        raise Undecided("a regular expression is not understood") from error


def search(pattern: str, text: str, start: int = 0) -> "regex.Match[str] | None":
    if pattern not in _runaways:
        try:
            return _compile(pattern).search(text, start, timeout=limits.REGEX_SECONDS)
        except (TimeoutError, MemoryError):
            _runaways.add(pattern)
    raise Undecided("a regular expression takes too long")


def matches_whole(pattern: str, text: str) -> bool:
    return search(rf"(?s)\A(?:{pattern})\Z", text) is not None


def find_all(pattern: str, text: str) -> Sequence["regex.Match[str]"]:
    found = []
    position = 0
    while position <= len(text) and (match := search(pattern, text, position)):
        found.append(match)
        position = max(match.end(), match.start() + 1)
    return found
