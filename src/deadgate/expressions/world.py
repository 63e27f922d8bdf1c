"""What has been assumed about the unknowns, and the search over other assumptions.

Code that meets an unknown asks the world and gets a definite answer. `paths` plays that code again and again,
changing one answer at a time, so no interpreter has to fork its own state.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from deadgate import limits
from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.unknowns import MARKER, is_known, is_numeric, is_opaque, name_of, options_of

T = TypeVar("T")
Facts = dict[Hashable, Any]

RELATIONS: dict[str, Callable[[str, str], bool]] = {
    "equals": str.__eq__,
    "starts": str.startswith,
    "ends": str.endswith,
    "contains": str.__contains__,
    "within": lambda text, literal: text in literal,
}


@lru_cache(maxsize=4096)
def _fold_foreign(text: str) -> str:
    return "".join([c if len(up := c.upper()) > 1 or up.isascii() != c.isascii() else up for c in text])


def fold(text: str) -> str:
    """Upper case as .NET compares it: one character for one, and nothing foreign turns into ASCII."""
    return text.upper() if text.isascii() else _fold_foreign(text)


class WouldBranch(Exception):
    """Raised inside `World.peek` instead of making an assumption."""


class World:
    def __init__(self, facts: Facts | None = None) -> None:
        self.facts: Facts = dict(facts or {})
        # True once this path has branched on something that is not modelled, rather than on a real input.
        self.guessed = False
        # How many more commands of scripts may be played, over all paths.
        self.fuel = sys.maxsize
        self._forced: tuple[int, ...] = ()
        self._trail: list[tuple[Hashable, int, int]] = []
        self._peeking = False

    def choose(self, key: Hashable, count: int) -> int:
        """One of `count` alternatives; the same one each time `key` is asked on this path."""
        if count == 1:
            return 0
        chosen: int | None = self.facts.get(key)
        if chosen is None:
            if self._peeking:
                raise WouldBranch
            position = len(self._trail)
            chosen = min(self._forced[position], count - 1) if position < len(self._forced) else 0
            self._trail.append((key, count, chosen))
            self.facts[key] = chosen
        return chosen

    def decide(self, key: Hashable) -> bool:
        return self.choose(key, 2) == 0

    def guess(self, key: Hashable) -> bool:
        self.guessed = True
        return self.decide(key)

    def peek(self, compute: Callable[[], T], otherwise: Callable[[], T]) -> T:
        """The computed value if it follows from what is already assumed."""
        was_peeking, self._peeking = self._peeking, True
        try:
            return compute()
        except WouldBranch:
            return otherwise()
        finally:
            self._peeking = was_peeking

    def first(self, compute: Callable[[], T]) -> T:
        """The computed value under the first alternative of each new choice. The others are not searched."""
        outer = self._forced, self._trail, self._peeking
        self._forced, self._trail, self._peeking = (), [], False
        try:
            return compute()
        finally:
            self._forced, self._trail, self._peeking = outer

    def paths(
        self, play: Callable[[], T], *, budget: int = limits.PATHS, each_once: bool = False
    ) -> Generator[T, None, None]:
        """Play under every set of further assumptions, nearest first. Each is in force while its result is yielded.

        `each_once` takes every alternative once instead of in every combination.
        """
        outer = (self.facts, self._forced, self._trail, self.guessed, self._peeking)
        waiting: deque[tuple[int, ...]] = deque([()])
        tried: set[tuple[Hashable, int]] = set()
        dropped = False
        try:
            while waiting:
                budget -= 1
                forced = waiting.popleft()
                trail: list[tuple[Hashable, int, int]] = []
                self.facts, self._forced, self._trail = dict(outer[0]), forced, trail
                self.guessed = self._peeking = False
                result = play()
                self._forced, self._trail = (), []
                yield result
                taken = tuple([chosen for _, _, chosen in trail])
                for position in range(len(forced), len(trail)):
                    key, count, _ = trail[position]
                    for other in range(1, count):
                        if each_once and (key, other) in tried:
                            continue
                        tried.add((key, other))
                        if len(waiting) < budget:
                            waiting.append((*taken[:position], other))
                        else:
                            dropped = True
            if dropped:
                raise Undecided("there are too many combinations of unknown values")
        finally:
            self.facts, self._forced, self._trail, self.guessed, self._peeking = outer

    def find(self, holds: Callable[[], bool], *, budget: int = limits.PATHS) -> Facts | None:
        """Assumptions under which `holds` is true, or None if there are none."""
        search = self.paths(holds, budget=budget)
        try:
            return next((self.facts for held in search if held), None)
        finally:
            search.close()

    def attempt(self, holds: Callable[[], bool]) -> Facts | None:
        """As `find`, for callers to whom "not found in time" is as good as "none"."""
        try:
            return self.find(holds)
        except Undecided:
            return None

    def is_possible(self, holds: Callable[[], bool], *, budget: int = limits.PATHS) -> bool:
        """False only where it is proven that nothing makes `holds` true."""
        try:
            return self.find(holds, budget=budget) is not None
        except (Undecided, ExpressionError, RecursionError):
            return True

    @contextmanager
    def assuming(self, facts: Facts) -> Iterator[None]:
        """Goes back for a while to what was assumed on another path."""
        outer, self.facts = self.facts, dict(facts)
        try:
            yield
        finally:
            self.facts = outer

    def satisfy(self, holds: Callable[[], bool]) -> bool:
        """Make `holds` true by assuming more, if a way is found."""
        found = self.attempt(holds)
        if found is not None:
            self.facts = found
        return found is not None

    def pin(self, mark: str, value: str) -> None:
        self.facts[mark] = value

    def pinned(self) -> dict[str, str]:
        """The unknowns that have been given a value, by name."""
        marks = [key for key in self.facts if isinstance(key, str) and MARKER.fullmatch(key) and not is_opaque(key)]
        return {name_of(mark): self.facts[mark] for mark in marks}

    def resolve(self, text: str) -> str:
        if is_known(text):
            return text
        if MARKER.fullmatch(text):
            value: str = self.facts.get(text, text)
            return value
        return MARKER.sub(lambda found: self.facts.get(found[0], found[0]), text)

    def settle(self, text: str) -> str:
        """The text with a value chosen for each unknown that has few."""
        for mark in MARKER.findall(self.resolve(text)):
            for option in options_of(mark):
                if self.test("equals", mark, option):
                    break
        return self.resolve(text)

    def test(self, relation: str, text: str, literal: str) -> bool:
        """Whether `text` stands in the relation to `literal`, ignoring case, consistently with earlier answers."""
        if text.isascii() and literal.isascii():
            return RELATIONS[relation](text.upper(), literal.upper())
        text, literal = self.resolve(text), self.resolve(literal)
        if is_known(text):
            if is_known(literal):
                return RELATIONS[relation](fold(text), fold(literal))
            if relation in ("equals", "contains"):
                return self.test("within" if relation == "contains" else relation, literal, text)
        if is_opaque(text) or is_opaque(literal):
            self.guessed = True
        if not is_known(literal):
            return text == literal or self.decide((relation, text, literal))
        marks = MARKER.findall(text)
        if len(marks) == 1 and options_of(marks[0]):
            return self._test_options(relation, text, literal, marks[0])
        return self._test_open(relation, text, literal, marks)

    def _test_options(self, relation: str, text: str, literal: str, mark: str) -> bool:
        related = RELATIONS[relation]
        live = self.facts.get(("left", mark)) or options_of(mark)
        fitting = [option for option in live if related(fold(text.replace(mark, option)), fold(literal))]
        if len(fitting) in (0, len(live)):
            return bool(fitting)
        truth = self.decide((relation, text, literal))
        left = fitting if truth else [option for option in live if option not in fitting]
        self.facts["left", mark] = left
        if len(left) == 1:
            self.pin(mark, left[0])
        return truth

    def _test_open(self, relation: str, text: str, literal: str, marks: list[str]) -> bool:
        wanted = fold(literal)
        parts = MARKER.split(fold(text))
        earlier: tuple[tuple[str, str, bool], ...] = self.facts.get(("answers", text), ())
        forced = _forced_by_shape(relation, parts, wanted, all(map(is_numeric, marks)))
        if forced is None:
            forced = _forced_by_answers(relation, wanted, earlier)
        if forced is not None:
            return forced
        truth = self.decide((relation, text, wanted))
        self.facts["answers", text] = (*earlier, (relation, wanted, truth))
        if truth and relation == "equals" and len(marks) == 1:
            self.pin(marks[0], literal[len(parts[0]) : len(literal) - len(parts[1])])
        return truth


def same_text(left: str, right: str, world: World) -> bool:
    """Equality as scripts see it: known texts differ by case too."""
    left, right = world.resolve(left), world.resolve(right)
    return left == right if is_known(left + right) else world.test("equals", left, right)


def _forced_by_shape(relation: str, parts: list[str], literal: str, numbers_only: bool) -> bool | None:
    """The answer, if the known parts of a text already give it."""
    head, tail = parts[0], parts[-1]
    if relation == "starts":
        certain, possible = head.startswith(literal), literal.startswith(head)
    elif relation == "ends":
        certain, possible = tail.endswith(literal), literal.endswith(tail)
    elif relation == "contains":
        certain, possible = any(literal in part for part in parts), True
    elif relation == "within":
        certain, possible = False, all(part in literal for part in parts)
    else:
        long_enough = len(literal) >= sum(map(len, parts))
        certain, possible = False, long_enough and literal.startswith(head) and literal.endswith(tail)
    if numbers_only and possible:
        possible = RELATIONS[relation](re.sub(r"\d+", "0", "0".join(parts)), re.sub(r"\d+", "0", literal))
    return True if certain else None if possible else False


def _forced_by_answers(relation: str, literal: str, earlier: tuple[tuple[str, str, bool], ...]) -> bool | None:
    for old_relation, old_literal, truth in earlier:
        if (old_relation, old_literal) == (relation, literal):
            return truth
        if relation == "equals":
            if RELATIONS[old_relation](literal, old_literal) != truth:
                return False
        elif relation == old_relation == "starts":
            if old_literal.startswith(literal) if truth else literal.startswith(old_literal):
                return truth
            if truth and not literal.startswith(old_literal):
                return False
    return None
