"""From tree-sitter's tree to ours.

tree-sitter hangs a redirection on a whole list, a negation on one stage of a pipeline, and the rest of a line inside
its here-document. So each list is flattened into commands and operators, and put together again by the shell's rules.
"""

import itertools
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from deadgate.errors import UNPARSED, Undecided
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.words import Scanner, decoded

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_PLAIN_COMMAND = re.compile(r"[\w./-]+(?: +[\w./=:@,+%\x80-\xff-]+)*", re.ASCII)
_ASSIGNED = re.compile(r"([A-Za-z_]\w*)(?:\[(.*?)\])?(\+?)=", re.ASCII)
_REDIRECTION = re.compile(r"(\d*)(&>>?|<<<|>>|>\||[<>]&?)")
# The grammar cannot negate a group, so the `!` is hidden from it.
_NEGATED_GROUP = re.compile(rb"! +(?=\{\s|\(\()")
# The grammar's scanner gives whole code points to C's isdigit, which reads past its table and can crash the process.
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_LISTS = frozenset({"list", "pipeline", "negated_command"})
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "!": "!"}
_REDIRECTS = frozenset({"file_redirect", "herestring_redirect", "heredoc_redirect"})
_COMMANDS = frozenset(
    {"command", "declaration_command", "unset_command", "variable_assignments", "variable_assignment"}
)
# A word that starts a command only where the grammar has lost its way.
_RESERVED = frozenset({"then", "else", "elif", "fi", "do", "done", "esac", "if", "while", "for", "case", "coproc"})
Token = sh.Statement | str


@cache
def _tree_sitter() -> "Parser":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


@lru_cache(maxsize=1024)
def _parse(script: str) -> sh.Statement | None:
    try:
        return _Converter(script.encode(errors="replace") + b"\n", 0).program()
    except (Undecided, RecursionError):
        return None


def parse(script: str) -> sh.Statement:
    tree = _parse(script)
    if tree is None:
        raise Undecided(UNPARSED)
    return tree


class _Converter:
    def __init__(self, source: bytes, first_line: int) -> None:
        self._view = source.decode("latin-1")
        self._first_line = first_line
        self._negated = {found.end() for found in _NEGATED_GROUP.finditer(source)} if b"!" in source else set()
        masked = _NEGATED_GROUP.sub(lambda found: b" " * len(found[0]), source) if self._negated else source
        masked = _BEYOND_ASCII.sub(lambda found: b"\xc2\xa1".ljust(len(found[0]), b"x"), masked)
        self._root = _tree_sitter().parse(masked).root_node
        self._scanner = Scanner(self._view, self._substitution_at, self._nested)

    def program(self) -> sh.Statement:
        try:
            if self._root.has_error:
                raise Undecided(UNPARSED)
            return self._block(self._root.children)
        finally:
            del self._scanner  # it refers back here, which would keep the syntax tree until a full collection

    def _nested(self, view: str, position: int) -> sh.Statement:
        return _Converter(
            view.encode("latin-1") + b"\n", self._first_line + self._view.count("\n", 0, position)
        ).program()

    def _substitution_at(self, position: int) -> tuple[sh.Statement, int]:
        opening = self._root.descendant_for_byte_range(position + 1, position + 2)
        node = opening.parent if opening and opening.type in ("$(", "<(", ">(") else None
        if node:
            return self._block(node.children), node.end_byte
        # The grammar leaves some substitutions in here-documents and patterns as plain text.
        for closing in list(re.finditer(r"\)", self._view[position : position + 2000]))[:20]:
            try:
                return self._nested(
                    self._view[position + 2 : position + closing.start()], position
                ), position + closing.end()
            except Undecided:
                continue
        raise Undecided(UNPARSED)

    def _block(self, nodes: Sequence["Node"]) -> sh.Statement:
        statements: list[sh.Statement] = []
        for node in nodes:
            if node.is_named:
                if node.type != "comment":
                    statements.append(self._statement(node))
            elif node.type == "&":
                statements[-1] = sh.Subshell(statements[-1], background=True)
        return statements[0] if len(statements) == 1 else sh.Block(tuple(statements))

    def _statement(self, node: "Node") -> sh.Statement:
        tokens: list[Token] = []
        self._flatten(node, tokens)
        if len(tokens) == 1 and not isinstance(tokens[0], str):
            return tokens[0]
        items: list[sh.Statement] = []
        operators: list[str] = []
        stages: list[sh.Statement] = []
        negated = False
        for token in [*tokens, ";"]:
            if not isinstance(token, str):
                stages.append(token)
            elif token == "!":
                negated = not negated
            elif token != "|":
                items.append(sh.Pipeline(tuple(stages), negated) if negated or len(stages) != 1 else stages[0])
                operators.append(token)
                stages, negated = [], False
        return sh.AndOr(tuple(items), tuple(operators[:-1])) if len(items) > 1 else items[0]

    def _flatten(self, node: "Node", tokens: list[Token]) -> None:
        waiting = [node]  # not recursion: a list nests as deep as it is long
        while waiting:
            node = waiting.pop()
            kind = node.type
            if kind in _COMMANDS:
                tokens.append(self._command(node))
            elif kind in _OPERATORS:
                tokens.append(_OPERATORS[kind])
            elif kind in _LISTS or kind == "redirected_statement":
                waiting += reversed(node.children)
            elif kind in _REDIRECTS:
                waiting += reversed(self._attach(node, tokens))
            elif kind != "comment":
                tokens += ["!"] * (node.start_byte in self._negated)
                tokens.append(self._compound(node))

    def _attach(self, node: "Node", tokens: list[Token]) -> list["Node"]:
        """Give a redirection to the command before it. Returns the rest of a here-document's line."""
        redirect, words, rest = self._redirect(node)
        last = tokens.pop() if tokens and not isinstance(tokens[-1], str) else sh.Command((), (), (), 0, "")
        if isinstance(last, sh.Command):
            tokens.append(
                sh.Command(last.words + words, last.assignments, (*last.redirects, redirect), last.line, last.text)
            )
        elif isinstance(last, sh.Redirected):
            tokens.append(sh.Redirected(last.body, (*last.redirects, redirect)))
        elif not isinstance(last, str):
            tokens.append(sh.Redirected(last, (redirect,)))
        return rest

    def _redirect(self, node: "Node") -> tuple[sh.Redirect, tuple[sh.Word, ...], list["Node"]]:
        if node.type == "heredoc_redirect":
            return self._here_document(node)
        start = _REDIRECTION.match(self._view, node.start_byte)
        if not start:
            raise Undecided(UNPARSED)
        target, *words = self._words(start.end(), node.end_byte) or ("",)
        return sh.Redirect(start[1], start[2], target), tuple(words), []

    def _words(self, start: int, end: int) -> tuple[sh.Word, ...]:
        # The grammar can run a command on into a next line that starts with a backslash.
        if "\n\\" in self._view[start:end]:
            raise Undecided(UNPARSED)
        return self._scanner.words(start, end)

    def _here_document(self, node: "Node") -> tuple[sh.Redirect, tuple[sh.Word, ...], list["Node"]]:
        children = node.children
        kinds = [child.type for child in children]
        opening = kinds.index("heredoc_start")
        rest = [child for child in children[opening + 1 :] if not child.type.startswith("heredoc_")]
        arguments = [
            child for position, child in enumerate(children) if node.field_name_for_child(position) == "argument"
        ]
        start = self._view.find("\n", (rest[-1] if rest else children[opening]).end_byte) + 1
        end = max(start, self._view.rfind("\n", 0, children[-1].start_byte) + 1)
        delimiter = self._view[children[opening].start_byte : children[opening].end_byte]
        if not re.fullmatch(r"""['"\\]?[\w.-]+['"]?""", delimiter):
            raise Undecided(UNPARSED)
        if delimiter[0] in "'\"\\":
            body: tuple[sh.Piece, ...] = (sh.Text(decoded(self._view[start:end]), True),)
        else:
            body = self._scanner.pieces(start, end, "", True)[0]
        words = tuple(self._scanner.word(child.start_byte, child.end_byte) for child in arguments)
        return sh.Redirect("", kinds[opening - 1], body), words, [child for child in rest if child not in arguments]

    def _command(self, node: "Node") -> sh.Command:
        start, end = node.start_byte, node.end_byte
        text = self._view[start:end]
        line = self._first_line + node.start_point[0]
        assignments, redirects = [], []
        words: list[sh.Word] = []
        if _PLAIN_COMMAND.fullmatch(text) and node.type == "command":
            words += decoded(text).split(" ") if "  " not in text else filter(None, decoded(text).split(" "))
        else:
            for child in [node] if node.type == "variable_assignment" else node.children:
                kind = child.type
                if kind == "variable_assignment" or kind in _REDIRECTS:
                    words += self._words(start, child.start_byte)
                    start = child.end_byte
                    if kind == "variable_assignment":
                        assignments.append(self._assignment(child))
                    else:
                        redirect, more, _ = self._redirect(child)
                        redirects.append(redirect)
                        words += more
                elif kind == "subshell":  # `time ( ... )`
                    raise Undecided(UNPARSED)
            words += self._words(start, end)
        if words and (words[0] in _RESERVED if isinstance(words[0], str) else text.startswith(("{", "}"))):
            raise Undecided(UNPARSED)
        return sh.Command(tuple(words), tuple(assignments), tuple(redirects), line, decoded(text))

    def _assignment(self, node: "Node") -> sh.Assignment:
        end = node.end_byte
        head = _ASSIGNED.match(self._view, node.start_byte, end)
        if not head:
            raise Undecided(UNPARSED)
        subscript = self._scanner.word(*head.span(2)) if head[2] else None
        if self._view.startswith("(", head.end()):
            return sh.Assignment(head[1], subscript, bool(head[3]), "", self._scanner.words(head.end() + 1, end - 1))
        value = self._scanner.words(head.end(), end)
        if len(value) > 1:
            raise Undecided(UNPARSED)
        return sh.Assignment(head[1], subscript, bool(head[3]), value[0] if value else "")

    def _compound(self, node: "Node") -> sh.Statement:
        kind, children = node.type, node.children
        start, end = node.start_byte, node.end_byte
        if self._view.startswith("((", start) and kind != "subshell":
            return sh.Calculation(self._scanner.pieces(start + 2, end - 2, "\0", True)[0])
        if kind == "test_command":
            return self._test(node)
        if kind in ("compound_statement", "do_group"):
            return sh.Block((self._block(children),))
        if kind == "subshell":
            return sh.Subshell(self._block(children))
        if kind == "if_statement":
            return self._if(children)
        if kind == "while_statement":
            return sh.While(self._block(children[:-1]), self._compound(children[-1]), children[0].type == "until")
        if kind == "for_statement" and children[0].type == "for":
            values = node.children_by_field_name("value")
            words = self._scanner.words(values[0].start_byte, values[-1].end_byte) if values else ()
            everything = ((sh.Parameter("@", True),),)
            listed = children[2].type == "in"
            return sh.For(self._text(children[1]), words if listed else everything, self._compound(children[-1]))
        if kind == "c_style_for_statement":
            return self._counting_loop(children)
        if kind == "case_statement":
            arms = tuple(self._arm(child) for child in children if child.type == "case_item")
            return sh.Case(self._scanner.word(children[1].start_byte, children[1].end_byte), arms)
        if kind == "function_definition":
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name and body:
                redirects = tuple(self._redirect(child)[0] for child in children if child.type in _REDIRECTS)
                return sh.Function(self._text(name), sh.Redirected(self._statement(body), redirects))
        raise Undecided(UNPARSED)

    def _text(self, node: "Node") -> str:
        return self._view[node.start_byte : node.end_byte]

    def _test(self, node: "Node") -> sh.Statement:
        start, end = node.start_byte, node.end_byte
        if self._view.startswith("[[", start):
            return sh.Test(self._scanner.words(start + 2, end - 2, test=True))
        words = self._scanner.words(start + 1, end - 1)
        # Inside `[ ]` these end the command, though the grammar reads them as operators.
        if any(word == (sh.Text(symbol, False),) for word in words for symbol in ("&&", "||", "<", ">", "]")):
            raise Undecided(UNPARSED)
        return sh.Command(("[", *words, "]"), (), (), self._first_line + node.start_point[0], decoded(self._text(node)))

    def _if(self, children: Sequence["Node"]) -> sh.Statement:
        clauses = [child for child in children if child.type in ("elif_clause", "else_clause")]
        branches = []
        otherwise = None
        for part in [[child for child in children if child not in clauses], *(clause.children for clause in clauses)]:
            kinds = [child.type for child in part]
            if kinds[0] == "else":
                otherwise = self._block(part)
            else:
                then = kinds.index("then")
                branches.append((self._block(part[:then]), self._block(part[then:])))
        return sh.If(tuple(branches), otherwise)

    def _counting_loop(self, children: Sequence["Node"]) -> sh.Statement:
        marks = [child for child in children if child.type in ("((", ";", "))")][:4]
        first, condition, step = (
            self._scanner.pieces(before.end_byte, after.start_byte, "\0", True)[0]
            for before, after in itertools.pairwise(marks)
        )
        start = sh.Calculation(
            (*first, sh.Text(",1" if self._view[marks[0].end_byte : marks[1].start_byte].strip() else "1", True))
        )
        goes_on = sh.Calculation(condition if self._view[marks[1].end_byte : marks[2].start_byte].strip() else "1")
        return sh.Block((start, sh.While(goes_on, self._compound(children[-1]), step=step)))

    def _arm(self, node: "Node") -> tuple[tuple[sh.Word, ...], sh.Statement, str]:
        children = node.children
        closing = [child.type for child in children].index(")")
        position = children[0].end_byte if children[0].type == "(" else node.start_byte
        end = children[closing].start_byte
        patterns: list[sh.Word] = []
        while position < end:
            stop = self._scanner.pieces(position, end, "|", False)[1]
            patterns += self._scanner.words(position, stop)
            position = stop + 1
        ending = children[-1].type if children[-1].type in (";&", ";;&") else ";;"
        return tuple(patterns), self._block(children[closing:]), ending
