"""The pattern languages of `paths` and `branches`, of dorny/paths-filter, and of rulesets."""

import re
from collections.abc import Callable, Iterator, Sequence

from deadgate.errors import Undecided
from deadgate.patterns import matches_whole

_TOKEN = re.compile(r"\\.|\*\*/|\*\*|\[[^\]]+\]|.", re.DOTALL)
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 256


def _translate(pattern: str, special: dict[str, str]) -> str:
    pieces = []
    for token in _TOKEN.findall(pattern):
        if token in special:
            pieces.append(special[token])
        elif len(token) > 2:
            pieces.append("[^" + token[2:] if token[1] == "!" else token)
        else:
            pieces.append(re.escape(token[-1]))
    return "".join(pieces)


def github_matches(pattern: str, text: str) -> bool:
    """`?` and `+` repeat the character before them."""
    if not set(pattern) & set("*?+[\\"):
        return pattern == text
    return matches_whole(_translate(pattern, _WILD | {"?": "?", "+": "+"}), text)


def ruleset_matches(pattern: str, text: str) -> bool:
    return matches_whole(_translate(pattern, _WILD | {"**": "[^/]*", "?": "[^/]"}), text)


def _alternatives(pattern: str) -> list[str]:
    if re.search(r"[()|]", pattern):
        raise Undecided("a path filter uses an extended glob")
    expanded = [pattern]
    while any(map(_BRACES.search, expanded)):
        expanded = [choice for text in expanded for choice in _expand_braces(text)]
        if len(expanded) > _MAX_ALTERNATIVES:
            raise Undecided("a path filter has too many alternatives")
    return expanded


def _expand_braces(text: str) -> list[str]:
    found = _BRACES.search(text)
    return [text[: found.start()] + choice + text[found.end() :] for choice in found[1].split(",")] if found else [text]


def picomatch_matches(pattern: str, path: str) -> bool:
    if pattern.startswith("!") and not pattern.startswith("!("):
        return not picomatch_matches(pattern[1:], path)
    choices = _alternatives(pattern.removeprefix("./"))
    return any(matches_whole(_translate(choice, _WILD | {"?": "[^/]"}), path) for choice in choices)


def passes(patterns: Sequence[str], text: str) -> bool:
    """Whether a `paths` or `branches` list lets the text through: the last pattern that matches decides."""
    for pattern in reversed(patterns):
        if github_matches(pattern.removeprefix("!"), text):
            return not pattern.startswith("!")
    return False


def filter_matches(patterns: Sequence[str], path: str, *, every: bool) -> bool:
    """Whether a filter of dorny/paths-filter matches a changed file."""
    quantifier: Callable[[Iterator[bool]], bool] = all if every else any
    return quantifier(picomatch_matches(pattern, path) for pattern in patterns)


def samples(pattern: str) -> list[str]:
    """Paths that the pattern matches, with an unlikely name wherever it leaves the choice open."""
    fillings = [{"**/": "", "**": "zq", "*": "zq"}, {"**/": "zq/qz/", "**": "zq/qz", "*": "zq"}]
    tokens = _TOKEN.findall(pattern)
    return [
        "".join(filling.get(token) or ("" if token in ("?", "+", "**/") else token[len(token) > 1]) for token in tokens)
        for filling in fillings
    ]


def _fixed_ends(pattern: str) -> tuple[str, str]:
    parts = re.split(r"\*\*/|[*?]|\[[^\]]*\]", pattern.removeprefix("./"))
    return parts[0], parts[-1]


def are_disjoint(first: str, second: str) -> bool:
    """Whether two patterns of dorny/paths-filter provably match no path in common."""
    return not any(
        (head.startswith(other_head) or other_head.startswith(head))
        and (tail.endswith(other_tail) or other_tail.endswith(tail))
        for head, tail in map(_fixed_ends, _alternatives(first))
        for other_head, other_tail in map(_fixed_ends, _alternatives(second))
    )
