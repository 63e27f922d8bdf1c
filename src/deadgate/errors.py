"""The ways in which an analysis stops short."""

from typing import Literal

UNPARSED = "the script could not be parsed"


class InputError(Exception):
    """Something the user gave cannot be read. Always ends in exit status 2."""

    def __init__(self, message: str, path: str = "", line: int = 1) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.path else self.message


class Undecided(Exception):
    """The simulation cannot tell what happens. Never a finding, and never called sound."""


class ExpressionError(Exception):
    """GitHub would refuse the expression, or fail the job on it."""

    def __init__(self, kind: Literal["lexing", "parsing", "evaluation"], message: str) -> None:
        super().__init__(message)
        self.kind = kind
