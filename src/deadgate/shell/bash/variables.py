"""A shell's variables."""

from collections.abc import Callable
from typing import NamedTuple


class Array(NamedTuple):
    """Never changed in place, so that a subshell's copy of the table is enough."""

    items: dict[str, str]
    associative: bool = False


Stored = str | Array | None


class Variables:
    __slots__ = ("exported", "inherited", "integers", "scopes", "values")

    def __init__(self, inherited: Callable[[str], str | None]) -> None:
        self.inherited = inherited
        self.values: dict[str, Stored] = {"IFS": " \t\n"}
        self.exported: frozenset[str] = frozenset()
        self.integers: frozenset[str] = frozenset()
        # For each running function, what its `local` variables hide.
        self.scopes: list[dict[str, Stored]] = []

    def copy(self) -> "Variables":
        twin = Variables(self.inherited)
        twin.values, twin.exported, twin.integers = dict(self.values), self.exported, self.integers
        twin.scopes = [dict(scope) for scope in self.scopes]
        return twin

    def stored(self, name: str) -> Stored:
        return self.values[name] if name in self.values else self.inherited(name)

    def get(self, name: str) -> str | None:
        value = self.stored(name)
        return value.items.get("0") if isinstance(value, Array) else value

    def array(self, name: str) -> Array:
        value = self.stored(name)
        return value if isinstance(value, Array) else Array({} if value is None else {"0": value})

    def set(self, name: str, value: str) -> None:
        old = self.values.get(name)
        self.values[name] = Array({**old.items, "0": value}, old.associative) if isinstance(old, Array) else value

    def set_list(self, name: str, items: list[str]) -> None:
        self.values[name] = Array({str(position): item for position, item in enumerate(items)})

    def make_local(self, name: str) -> None:
        if self.scopes and name not in self.scopes[-1]:
            self.scopes[-1][name] = self.stored(name)
            self.values[name] = None

    def environment(self, name: str) -> str | None:
        """What a program started now would see."""
        if name in self.exported:
            return self.get(name)
        inherited = self.inherited(name)
        return self.get(name) if inherited is not None and name in self.values else inherited
