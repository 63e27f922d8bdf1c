"""Expands `strategy.matrix` into legs, as GitHub does."""

import itertools
import math
from functools import lru_cache
from typing import NamedTuple

from deadgate import limits
from deadgate.expressions.comparison import equals
from deadgate.expressions.unknowns import is_known, marker
from deadgate.expressions.values import Unknown, Value, to_string
from deadgate.expressions.world import World, fold
from deadgate.workflow.model import Job
from deadgate.workflow.nodes import value_of


class Leg(NamedTuple):
    values: dict[str, Value]
    # The keys whose values GitHub puts in the check's name.
    named_by: tuple[str, ...]


def _unknown_if_computed(value: Value, name: str) -> Value:
    if isinstance(value, str) and "${{" in value:
        return Unknown(name) if value.startswith("${{") else marker(name)
    if isinstance(value, dict):
        return {key: _unknown_if_computed(item, f"{name}.{key}") for key, item in value.items()}
    return value


def _fits(wanted: Value, actual: Value) -> bool:
    if type(wanted) is str and type(actual) is str:
        return is_known(wanted) and fold(wanted) == fold(actual)
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(key in actual and _fits(value, actual[key]) for key, value in wanted.items())
    if (
        isinstance(wanted, Unknown)
        or isinstance(actual, Unknown)
        or not is_known(to_string(wanted) + to_string(actual))
    ):
        return False
    return wanted == actual if isinstance(wanted, list) else equals(wanted, actual, World())


def _entries(listed: Value, job: Job) -> list[dict[str, Value]]:
    return [
        {key.lower(): _unknown_if_computed(value, f"{job.id}.matrix.{key}") for key, value in entry.items()}
        for entry in (listed if isinstance(listed, list) else [])
        if isinstance(entry, dict)
    ]


@lru_cache(maxsize=256)
def legs_of(job: Job) -> list[Leg] | None:
    """One empty leg for a plain job; None where an expression decides which keys there are."""
    if not job.has_matrix:
        return [Leg({}, ())]
    matrix = value_of(job.node.map("strategy").get("matrix"))
    if not isinstance(matrix, dict) or any("${{" in key for key in matrix):
        return None
    include, exclude = matrix.pop("include", []), matrix.pop("exclude", [])
    if not isinstance(include, list) or not all(isinstance(entry, dict) for entry in include):
        return None
    axes = {
        key.lower(): [_unknown_if_computed(item, f"{job.id}.matrix.{key}") for item in _listed(values)]
        for key, values in matrix.items()
    }
    if math.prod(map(len, axes.values())) * (1 + len(include) // 64) > limits.MATRIX_LEGS:
        return None
    excluded = _entries(exclude, job)[: limits.MATRIX_LEGS]
    crossed = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())] if axes else []
    original = [Leg(values, tuple(axes)) for values in crossed if not any(_fits(entry, values) for entry in excluded)]
    added = []
    for entry in _entries(include, job):
        on_axes: dict[str, Value] = {key: entry[key] for key in axes if key in entry}
        matching = [leg for leg in original if _fits(on_axes, leg.values)]
        for leg in matching:
            leg.values.update(entry)
        if not matching:
            added.append(Leg(entry, tuple(on_axes | entry)))
    return original + added or None


def _listed(values: Value) -> list[Value]:
    return values if isinstance(values, list) else [values]


@lru_cache(maxsize=1024)
def legs_by_value(job: Job, key: str, positions: range | tuple[int, ...]) -> list[tuple[int, ...]]:
    """These legs, grouped by what they give one key."""
    legs = legs_of(job) or []
    groups: dict[str, list[int]] = {}
    for position in positions:
        groups.setdefault(repr(legs[position].values.get(key)), []).append(position)
    return [tuple(group) for group in groups.values()]
