"""Splits a word into text and expansions. tree-sitter finds the words; its trees inside them are too irregular."""

import re
from collections.abc import Callable

from deadgate.errors import UNPARSED, Undecided
from deadgate.shell.bash.syntax import Arithmetic, Parameter, Piece, Statement, Substitution, Text, Word

PLAIN = re.compile(r"[\w./=:@,+%!\x80-\xff-]+", re.ASCII)
_ORDINARY = re.compile(r"[^\\'\"$`<>{}()\[\]/&| \t\n]+")
_ORDINARY_QUOTED = re.compile(r"[^\\\"$`}/\]]+")
_CHARACTER = re.compile(r"(?s).?[\x80-\xbf]*")
_NAME = re.compile(r"[A-Za-z_]\w*|[0-9?@*#$!-]", re.ASCII)
_BRACED_NAME = re.compile(r"([#!](?=[\w@*?]))?([A-Za-z_]\w*|[0-9]+|[?@*#$!-])", re.ASCII)
_OPERATOR = re.compile(r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@*]")
_ANSI_STRING = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*)`", re.DOTALL)
_BLANKS = re.compile(r"(?:[ \t\n]|\\\n|(?<=\s)#.*)*")
_TEST_OPERATOR = re.compile(r"&&|\|\||[()<>]")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|0?[0-7]{1,3}|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "a": "\a", "\\": "\\", "'": "'", '"': '"'}


def unescape(text: str) -> str:
    """Backslash escapes, as in `$'...'`, `echo -e` and `printf`."""

    def replace(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567" or len(code) > 1:
            return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
        return _ESCAPES.get(code, found[0])

    return _ESCAPE.sub(replace, text)


def decoded(text: str) -> str:
    return text if text.isascii() else text.encode("latin-1").decode(errors="replace")


class Scanner:
    """Works on the script's bytes seen as Latin-1, so that offsets agree with tree-sitter's."""

    def __init__(
        self,
        view: str,
        substitution_at: Callable[[int], tuple[Statement, int]],
        parse_nested: Callable[[str, int], Statement],
    ) -> None:
        self.view = view
        self._substitution_at = substitution_at
        self._parse_nested = parse_nested

    def word(self, start: int, end: int) -> Word:
        if PLAIN.fullmatch(self.view, start, end):
            return decoded(self.view[start:end])
        return self.pieces(start, end, "", False)[0]

    def words(self, start: int, end: int, *, test: bool = False) -> tuple[Word, ...]:
        """Split at blanks; in a `test`, at the operators of `[[ ]]` too."""
        found: list[Word] = []
        while (start := _BLANKS.match(self.view, start, end).end()) < end:  # type: ignore[union-attr]
            is_regex = bool(found) and found[-1] == (Text("=~", False),)
            if test and not is_regex and (operator := _TEST_OPERATOR.match(self.view, start, end)):
                found.append(operator[0])
                start = operator.end()
                continue
            stops = " \t\n)&|" if test and not is_regex else " \t\n"
            pieces, stop = self.pieces(start, end, stops, False)
            if stop == start:
                raise Undecided(UNPARSED)
            found.append(decoded(self.view[start:stop]) if PLAIN.fullmatch(self.view, start, stop) else pieces)
            start = stop
        return tuple(found)

    def pieces(self, position: int, end: int, stops: str, quoted: bool) -> tuple[tuple[Piece, ...], int]:
        view = self.view
        ordinary = _ORDINARY_QUOTED if quoted else _ORDINARY
        found: list[Piece] = []
        depth = 0  # of parentheses, which belong to a pattern together with all that is inside them
        while position < end:
            if plain := ordinary.match(view, position, end):
                _add(found, plain[0], quoted)
                position = plain.end()
                continue
            character = view[position]
            if character in stops and not depth:
                break
            following = view[position + 1 : position + 2]
            if character == "$" or character == "`" or (character in "<>" and following == "("):
                position = self._expansion(found, position, end, quoted)
            elif character == "\\":
                following = _CHARACTER.match(view, position + 1)[0]  # type: ignore[index]
                keeps_backslash = quoted and following not in ("$`\\\n" + stops)
                if following != "\n":
                    _add(found, "\\" + following if keeps_backslash else following, True)
                position += 1 + len(following)
            elif character == "'":
                closing = view.find("'", position + 1, end)
                if closing < 0:
                    raise Undecided(UNPARSED)
                _add(found, view[position + 1 : closing], True)
                position = closing + 1
            elif character == '"' and (stops or not quoted):
                inner, position = self.pieces(position + 1, end, '"', True)
                found += inner or [Text("", True)]
                position += 1
            else:
                depth += (character == "(") - (character == ")" and depth > 0)
                _add(found, character, quoted)
                position += 1
        return tuple(found), position

    def _expansion(self, found: list[Piece], position: int, end: int, quoted: bool) -> int:
        view = self.view
        if view.startswith("$((", position):
            closing = self._closing_parenthesis(position + 1, end)
            found.append(Arithmetic(self.pieces(position + 3, closing - 1, "\0", True)[0]))
            return closing + 1
        if view.startswith("(", position + 1) and view[position] != "`":
            body, stop = self._substitution_at(position)
            found.append(Substitution(body, quoted, view[position]))
            return stop
        if view.startswith("${", position):
            return self._braced(found, position + 2, end, quoted)
        if view[position] == "`":
            if not (ticks := _BACKTICKS.match(view, position, end)):
                raise Undecided(UNPARSED)
            found.append(Substitution(self._parse_nested(re.sub(r"\\([$`\\])", r"\1", ticks[1]), position), quoted))
            return ticks.end()
        if not quoted and (ansi := _ANSI_STRING.match(view, position, end)):
            found.append(Text(unescape(decoded(ansi[1])), True))
            return ansi.end()
        if name := _NAME.match(view, position + 1, end):
            found.append(Parameter(name[0], quoted))
            return name.end()
        _add(found, "$", quoted)
        return position + 1

    def _closing_parenthesis(self, opening: int, end: int) -> int:
        depth = 0
        for position in range(opening, end):
            depth += (self.view[position] == "(") - (self.view[position] == ")")
            if not depth:
                return position
        raise Undecided(UNPARSED)

    def _braced(self, found: list[Piece], position: int, end: int, quoted: bool) -> int:
        name = _BRACED_NAME.match(self.view, position, end)
        if not name:
            raise Undecided(UNPARSED)
        position = name.end()
        subscript: Word | None = None
        operand: Word = ""
        replacement: Word = ""
        if self.view.startswith("[", position):
            subscript, position = self.pieces(position + 1, end, "]", False)
            position += 1
        operator = _OPERATOR.match(self.view, position, end)
        symbol = operator[0] if operator else ""
        if operator:
            is_pattern = symbol[0] in "#%/"
            stops = "/}" if symbol[0] == "/" else "}"
            operand, position = self.pieces(operator.end(), end, stops, quoted and not is_pattern)
            if self.view.startswith("/", position):
                replacement, position = self.pieces(position + 1, end, "}", False)
        if not self.view.startswith("}", position):
            raise Undecided(UNPARSED)
        found.append(Parameter(name[2], quoted, name[1] or "", subscript, symbol, operand, replacement))
        return position + 1


def _add(found: list[Piece], text: str, quoted: bool) -> None:
    text = decoded(text)
    last = found[-1] if found else None
    if type(last) is Text and last.quoted == quoted:
        found[-1] = Text(last.text + text, quoted)
    else:
        found.append(Text(text, quoted))
