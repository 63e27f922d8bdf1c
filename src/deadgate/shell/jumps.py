"""The ways in which control leaves a statement early."""

from typing import Any


class Exit(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Return(Exit):
    pass


class Break(Exception):
    def __init__(self, levels: int, *, resume: bool) -> None:
        self.levels = levels
        self.resume = resume  # `continue`


class Returned(Exception):
    """A function of Python or JavaScript ends with a value, where a shell's ends with a status."""

    def __init__(self, value: Any) -> None:
        self.value = value
