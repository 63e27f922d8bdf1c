"""The tree that the interpreter walks. It is smaller and more regular than tree-sitter's."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


class Text(NamedTuple):
    text: str
    quoted: bool


@dataclass(slots=True, eq=False, repr=False)
class Parameter:
    name: str
    quoted: bool
    prefix: str = ""  # "#" or "!"
    subscript: "Word | None" = None
    operator: str = ""
    operand: "Word" = ""
    replacement: "Word" = ""


@dataclass(slots=True, eq=False, repr=False)
class Substitution:
    body: "Statement"
    quoted: bool
    kind: str = "$"  # or "<" and ">", for process substitution


@dataclass(slots=True, eq=False, repr=False)
class Arithmetic:
    expression: "Word"
    quoted: bool = True


Piece: TypeAlias = Text | Parameter | Substitution | Arithmetic
# A plain `str` is unquoted text with nothing in it to expand.
Word: TypeAlias = str | tuple[Piece, ...]


@dataclass(slots=True, eq=False, repr=False)
class Assignment:
    name: str
    subscript: Word | None
    append: bool
    value: Word
    items: tuple[Word, ...] | None = None  # for `name=(...)`


@dataclass(slots=True, eq=False, repr=False)
class Redirect:
    descriptor: str
    operator: str  # a here-document is "<<", with its body as the target
    target: Word


@dataclass(slots=True, eq=False, repr=False)
class Command:
    words: tuple[Word, ...]
    # Before the command; or, for `export` and its kin, among the arguments.
    assignments: tuple[Assignment, ...]
    redirects: tuple[Redirect, ...]
    line: int
    text: str


@dataclass(slots=True, eq=False, repr=False)
class Redirected:
    body: "Statement"
    redirects: tuple[Redirect, ...]


@dataclass(slots=True, eq=False, repr=False)
class Pipeline:
    parts: tuple["Statement", ...]
    negated: bool


@dataclass(slots=True, eq=False, repr=False)
class AndOr:
    parts: tuple["Statement", ...]
    operators: tuple[str, ...]


@dataclass(slots=True, eq=False, repr=False)
class Block:
    parts: tuple["Statement", ...]


@dataclass(slots=True, eq=False, repr=False)
class Subshell:
    body: "Statement"
    background: bool = False


@dataclass(slots=True, eq=False, repr=False)
class If:
    branches: tuple[tuple["Statement", "Statement"], ...]
    otherwise: "Statement | None"


@dataclass(slots=True, eq=False, repr=False)
class While:
    condition: "Statement"
    body: "Statement"
    until: bool = False
    step: Word = ""  # of `for ((;;step))`


@dataclass(slots=True, eq=False, repr=False)
class For:
    name: str
    words: tuple[Word, ...]
    body: "Statement"


@dataclass(slots=True, eq=False, repr=False)
class Case:
    subject: Word
    arms: tuple[tuple[tuple[Word, ...], "Statement", str], ...]


@dataclass(slots=True, eq=False, repr=False)
class Function:
    name: str
    body: "Statement"


@dataclass(slots=True, eq=False, repr=False)
class Test:
    """`[[ ... ]]`"""

    words: tuple[Word, ...]


@dataclass(slots=True, eq=False, repr=False)
class Calculation:
    """`(( ... ))`"""

    expression: Word


Statement: TypeAlias = (
    Command | Redirected | Pipeline | AndOr | Block | Subshell | If | While | For | Case | Function | Test | Calculation
)

DECLARATIONS = frozenset({"export", "local", "declare", "typeset", "readonly"})


def summary(statement: Statement) -> str:
    """The first command of a statement, as written."""
    while not isinstance(statement, Command):
        if isinstance(statement, Redirected | Subshell):
            statement = statement.body
        elif isinstance(statement, Pipeline | AndOr | Block) and statement.parts:
            statement = statement.parts[0]
        else:
            return type(statement).__name__.lower()
    return statement.text.partition("\n")[0]
