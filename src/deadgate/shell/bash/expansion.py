"""Turns words into fields: parameters, substitutions, splitting, braces and globs."""

import re
from typing import TYPE_CHECKING

from deadgate import limits
from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known, opaque
from deadgate.expressions.world import same_text
from deadgate.patterns import find_all, matches_whole, search
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.arithmetic import calculate
from deadgate.shell.bash.matching import Pattern, glob_to_regex
from deadgate.shell.jumps import Exit

if TYPE_CHECKING:
    from deadgate.shell.bash.interpreter import Shell

_BRACES = re.compile(r"\{(?:(-?\d{1,9})\.\.(-?\d{1,9})|([^{}]*,[^{}]*))\}")
_MAX_TRIMMED = 4096


def text(shell: "Shell", word: sh.Word) -> str:
    """The word as one string, as in an assignment."""
    if isinstance(word, str):
        return word
    return shell.host.sized("".join([piece for piece, _ in pattern(shell, word)]))


def pattern(shell: "Shell", word: sh.Word) -> Pattern:
    if isinstance(word, str):
        return [(word, False)]
    values = [(_value(shell, piece), piece.quoted) for piece in word]
    return [(value if isinstance(value, str) else " ".join(value), quoted) for value, quoted in values]


def fields(shell: "Shell", words: tuple[sh.Word, ...]) -> list[str]:
    found: list[str] = []
    for word in words:
        if isinstance(word, str):
            found.append(word)
        else:
            for alternative in _brace_expanded(shell, word):
                found += _split(shell, alternative)
            shell.host.spend(len(found) // 256)
    return found


def _brace_expanded(shell: "Shell", word: tuple[sh.Piece, ...]) -> list[tuple[sh.Piece, ...]]:
    for position, piece in enumerate(word):
        if type(piece) is sh.Text and not piece.quoted and "{" in piece.text and (found := _BRACES.search(piece.text)):
            if shell.language == "dash":
                break
            choices = found[3].split(",") if found[3] else _counted(int(found[1]), int(found[2]))
            shell.host.spend(len(choices))
            texts = [
                sh.Text(piece.text[: found.start()] + choice + piece.text[found.end() :], False) for choice in choices
            ]
            words = [(*word[:position], each, *word[position + 1 :]) for each in texts]
            return [expanded for each in words for expanded in _brace_expanded(shell, each)]
    return [word]


def _counted(first: int, last: int) -> list[str]:
    if abs(last - first) > limits.LOOP_TURNS:
        raise Undecided("the script counts too far")
    step = 1 if first <= last else -1
    return [str(number) for number in range(first, last + step, step)]


def _split(shell: "Shell", word: tuple[sh.Piece, ...]) -> list[str]:
    found: list[str] = []
    current: str | None = None
    for piece in word:
        value = _value(shell, piece)
        for position, item in enumerate([value] if isinstance(value, str) else value):
            if position and current is not None:
                found.append(current)
                current = None
            if piece.quoted:
                current = (current or "") + item
                continue
            if "*" in item and "noglob" not in shell.options:
                item = item.replace("*", opaque("glob", item))
            for index, part in enumerate([item] if type(piece) is sh.Text else _separated(shell, item)):
                if index % 2 == 0:
                    current = (current or "") + part if part else current
                elif current is not None or part.strip():
                    found.append(current or "")
                    current = None
    return found if current is None else [*found, shell.host.sized(current)]


def _separated(shell: "Shell", value: str) -> list[str]:
    """Text and separators, by turns."""
    separator = separator_pattern(shell)
    return re.split(f"({separator})", value) if separator else [value]


def separator_pattern(shell: "Shell") -> str:
    separators = shell.variables.get("IFS")
    if separators is None or separators == " \t\n":
        return "[ \t\n]+"
    blank = "".join(character for character in separators if character in " \t\n")
    other = re.escape("".join(character for character in separators if character not in blank))
    padding = f"[{blank}]*+" if blank else ""
    return "|".join(filter(None, [other and f"{padding}[{other}]{padding}", blank and f"[{blank}]+"]))


def _value(shell: "Shell", piece: sh.Piece) -> str | list[str]:
    if isinstance(piece, sh.Text):
        return piece.text
    if isinstance(piece, sh.Parameter):
        return _parameter(shell, piece)
    if isinstance(piece, sh.Substitution):
        return shell.substitute(piece)
    return calculate(text(shell, piece.expression), shell.variables)


def key_of(shell: "Shell", name: str, subscript: sh.Word) -> str:
    key = text(shell, subscript)
    array = shell.variables.array(name)
    if array.associative:
        return key
    key = calculate(key, shell.variables)
    return str(int(key) + len(array.items)) if key.startswith("-") else key


def _lookup(shell: "Shell", piece: sh.Parameter) -> str | list[str] | None:
    name = piece.name
    if piece.subscript is not None:
        shell.require_bash()
        items = shell.variables.array(name).items
        if piece.subscript in ((sh.Text("@", False),), (sh.Text("*", False),)):
            return list(items if piece.prefix == "!" else items.values())
        key = key_of(shell, name, piece.subscript)
        exact = is_known(key + "".join(items)) and all(map(is_known, items.values()))
        return items.get(key, None if exact else opaque(key, *items.values()))
    if piece.prefix == "!":
        shell.require_bash()
        name = shell.variables.get(name) or ""
        if not name.isidentifier() or piece.operator in ("*", "@"):
            return opaque("indirect", name)
    if name[0].isalpha() or name[0] == "_":
        return shell.variables.get(name)
    if name.isdecimal() and len(name) < 10:
        numbered = [opaque("0"), *shell.arguments]
        return numbered[int(name)] if int(name) < len(numbered) else None
    special = {"?": str(shell.status), "#": str(len(shell.arguments)), "!": shell.last_job}
    return list(shell.arguments) if name in "@*" else special.get(name, opaque(name))


def _parameter(shell: "Shell", piece: sh.Parameter) -> str | list[str]:
    value = _lookup(shell, piece)
    world = shell.host.world
    if piece.operator and piece.operator[-1] in "-=+?":
        return _defaulted(shell, piece, value)
    if value is None:
        if "nounset" in shell.options:
            raise Exit(shell.error_status)
        if piece.operator in ("/#", "/%"):
            return ""  # unlike an empty value, an unset one has no ends to add to
        value = ""
    if isinstance(value, str):
        value = world.resolve(value)
        if piece.prefix == "#":
            return str(len(value)) if is_known(value) else opaque("length", value)
        return _edited(shell, piece, value) if piece.operator else value
    if piece.prefix == "#":
        return str(len(value)) if all(map(is_known, value)) else opaque("count", *value)
    if piece.operator == ":":
        return [opaque("slice", *value)]
    value = [_edited(shell, piece, item) for item in value] if piece.operator else value
    if piece.quoted and (piece.name == "*" or piece.subscript == (sh.Text("*", False),)):
        separators = shell.variables.get("IFS")
        return shell.host.sized((" " if separators is None else separators[:1]).join(value))
    return value


def _defaulted(shell: "Shell", piece: sh.Parameter, value: str | list[str] | None) -> str | list[str]:
    flat = value if isinstance(value, str) else " ".join(value) if value else None
    action = piece.operator[-1]
    if flat and not is_known(shell.host.world.resolve(flat)) and action != "+":
        return flat if action == "?" else opaque("default", flat)
    missing = flat is None or (piece.operator[0] == ":" and same_text(flat, "", shell.host.world))
    if missing == (action == "+"):
        return "" if action == "+" else value or ""
    if action == "?":
        raise Exit(shell.error_status)
    if (
        not piece.quoted
        and action != "="
        and not isinstance(piece.operand, str)
        and any(p.quoted for p in piece.operand)
    ):
        return [field.replace(" ", opaque("space")) for field in _split(shell, piece.operand)]
    operand = text(shell, piece.operand)
    if action == "=":
        shell.variables.set(piece.name, operand)
    return operand


def _edited(shell: "Shell", piece: sh.Parameter, value: str) -> str:
    symbol = piece.operator
    if symbol[0] not in "#%":
        shell.require_bash()
    operand = pattern(shell, piece.operand)
    written = "".join([each for each, _ in operand])
    if not is_known(value + written) or len(value) > _MAX_TRIMMED or symbol in "@*":
        return opaque(symbol, value, written)
    if symbol[0] in "^,":
        count = len(value) if len(symbol) == 2 else 1
        return (value[:count].upper() if symbol[0] == "^" else value[:count].lower()) + value[count:]
    if symbol == ":":
        bounds = [calculate(bound, shell.variables) for bound in written.split(":", 1)]
        if not is_known("".join(bounds)):
            return opaque(symbol, value, written)
        rest = value[int(bounds[0]) :] if -int(bounds[0]) <= len(value) else ""
        return rest[: int(bounds[1])] if len(bounds) > 1 else rest
    regex = glob_to_regex(operand)
    if symbol[0] == "/":
        applies = written or symbol in ("/#", "/%")  # an empty pattern matches only at an anchor
        return _replaced(shell, symbol, regex, value, text(shell, piece.replacement)) if applies else value
    shell.host.spend(len(value) // 8)
    sizes = range(len(value), -1, -1) if len(symbol) == 2 else range(len(value) + 1)
    for size in sizes:
        cut = size if symbol[0] == "#" else len(value) - size
        if matches_whole(regex, value[:cut] if symbol[0] == "#" else value[cut:]):
            return value[cut:] if symbol[0] == "#" else value[:cut]
    return value


def _replaced(shell: "Shell", symbol: str, regex: str, value: str, replacement: str) -> str:
    regex = "(?s)" + {"/#": rf"\A{regex}", "/%": rf"{regex}\Z"}.get(symbol, regex)
    matches = find_all(regex, value) if symbol == "//" else list(filter(None, [search(regex, value)]))
    if "&" in replacement:
        return opaque(symbol, value, replacement)
    for match in reversed(matches):
        if match[0] or not match.start() or symbol == "/%":
            value = shell.host.sized(value[: match.start()] + replacement + value[match.end() :])
    return value
