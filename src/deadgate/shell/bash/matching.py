"""Shell patterns and POSIX regular expressions, on known and unknown text."""

import re

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known
from deadgate.expressions.world import World, same_text
from deadgate.patterns import matches_whole

# A pattern is its pieces of text, each with whether it was quoted.
Pattern = list[tuple[str, bool]]

_GLOB_TOKEN = re.compile(r"[@?*+!]\(|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\\?.", re.DOTALL)
_BASIC_TOKEN = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\?.", re.DOTALL)
_SPECIAL = re.compile(r"[*?\[(\\]")
_SHAPES = {(False, True): "starts", (True, False): "ends", (True, True): "contains"}


def glob_to_regex(pattern: Pattern) -> str:
    pieces = []
    groups = []
    for text, quoted in pattern:
        for token in [] if quoted else _GLOB_TOKEN.findall(text):
            if token == "!(":
                raise Undecided("the script uses a negated pattern")
            if len(token) == 2 and token[0] != "\\" and token[1] == "(":
                groups.append(token[0].strip("@"))
                pieces.append("(?:")
            elif groups and token in "|)":
                pieces.append(token + (groups.pop() if token == ")" else ""))
            elif len(token) > 2:
                pieces.append("[^" + token[2:] if token[1] == "!" else token)
            else:
                pieces.append({"*": ".*", "?": "."}.get(token) or re.escape(token[-1]))
        if quoted:
            pieces.append(re.escape(text))
    return "".join(pieces)


def glob_matches(pattern: Pattern, text: str, world: World) -> bool:
    pattern = [(piece, quoted) for piece, quoted in pattern if piece]
    whole = "".join([piece for piece, _ in pattern])
    if not any(not quoted and _SPECIAL.search(piece) for piece, quoted in pattern):
        return same_text(text, whole, world)
    text = world.settle(text)
    if whole == "*":
        return True
    if is_known(text + whole):
        return matches_whole(glob_to_regex(pattern), text)
    core = whole.strip("*")
    if is_known(core) and not _SPECIAL.search(core):
        return world.test(_SHAPES[whole.startswith("*"), whole.endswith("*")], text, core)
    return world.guess(("matches", whole, text))


def posix_to_regex(expression: str, *, extended: bool) -> str:
    pieces = []
    for token in _BASIC_TOKEN.findall(expression):
        if len(token) > 2:
            pieces.append(token.replace("\\", "\\\\"))
        elif token in ("\\<", "\\>"):
            pieces.append(r"\b")
        elif len(token) == 2 and token[1].isalpha() and token[1] not in "wWsSbB":
            raise Undecided("a regular expression uses an escape that differs between tools")
        elif not extended and token[-1] in "|(){}+?":
            pieces.append(token[1] if len(token) == 2 else "\\" + token)
        else:
            pieces.append(r"\Z" if token == "$" else token)
    return "".join(pieces)
