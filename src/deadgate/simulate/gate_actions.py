"""The actions that judge `needs`, by their own rules."""

import json
from collections.abc import Callable
from typing import Any

from deadgate.errors import Undecided
from deadgate.expressions.unknowns import is_known

Inputs = Callable[[str], str]


def _results(text: str) -> dict[str, Any] | None:
    try:
        needs = json.loads(text)
    except (ValueError, RecursionError):
        _known(text)
        return None
    if not isinstance(needs, dict) or not all(isinstance(entry, dict) for entry in needs.values()):
        return None
    return {job: entry.get("result") for job, entry in needs.items()}


def _known(text: str) -> str:
    if not is_known(text):
        raise Undecided("the gate's action is given an input that is not known")
    return text


def listed_jobs(text: str) -> set[str]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    names = parsed if isinstance(parsed, list | dict) else _known(text).split(",")
    return {str(name).strip() for name in names}


def _alls_green(given: Inputs) -> bool:
    results = _results(given("jobs"))
    may_skip, may_fail = listed_jobs(given("allowed-skips")), listed_jobs(given("allowed-failures"))

    def accepted(job: str, result: str) -> bool:
        return result in ("success", "skipped") if job in may_skip else job in may_fail or result == "success"

    return bool(results) and all(accepted(job, result) for job, result in (results or {}).items())


def _done_action(given: Inputs) -> bool:
    results = _results(given("needs"))
    may_skip = {name.strip() for name in _known(given("skippable")).split("\n")}
    return results is not None and all(
        result == "success" or (result == "skipped" and job in may_skip) for job, result in results.items()
    )


GATE_ACTIONS: dict[str, Callable[[Inputs], bool]] = {
    "re-actors/alls-green": _alls_green,
    "matrix-org/done-action": _done_action,
}
