"""Suggests the name that was probably meant."""

from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a misspelt name."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), spellings, n=1, cutoff=0.5)
    return f"; did you mean `{spellings[close[0]]}`?" if close else ""
