"""Decides whether an edited file is better: the leak closed, nothing new found, and healthy runs still green."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from deadgate.check.examine import findings_in
from deadgate.check.loading import Options
from deadgate.errors import Undecided
from deadgate.expressions.world import World
from deadgate.findings import Finding
from deadgate.rules.registry import RULES
from deadgate.rules.rule import Unit
from deadgate.rules.verdicts import undecided_in
from deadgate.simulate.events import Event, events_of
from deadgate.simulate.gates import gates_of
from deadgate.simulate.ordinary import ordinary_run
from deadgate.simulate.project import Project
from deadgate.simulate.run import Run
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Workflow

_HEALTHY_RUNS = 400


class Version(NamedTuple):
    """One state of a file, and all that the rules say about it."""

    project: Project
    unit: Unit
    findings: list[Finding]

    @classmethod
    def of(cls, project: Project, unit: Unit, options: Options) -> "Version":
        return cls(project, unit, findings_in(project, unit, frozenset(RULES), options))

    def faults(self) -> Counter[tuple[str, str | None]]:
        return Counter((finding.rule, finding.job) for finding in self.findings if finding.level != "note")


def is_proven(finding: Finding, before: Version, after: Version) -> bool:
    key = (finding.rule, finding.job)

    def of_any_level(version: Version) -> int:
        return sum(max(1, len(each.escaped)) for each in version.findings if (each.rule, each.job) == key)

    closed = of_any_level(after) < of_any_level(before) and (
        after.faults()[key] < before.faults()[key] or finding.level == "note"
    )
    doubts = [len(list(undecided_in(version.project, version.unit))) for version in (before, after)]
    if not closed or after.faults() - before.faults() or doubts[1] > doubts[0]:
        return False
    if not (
        isinstance(before.unit, Workflow) and isinstance(after.unit, Workflow) and finding.remedy in ("gate", "needs")
    ):
        return True
    if gates_of(before.project, before.unit).keys() - gates_of(after.project, after.unit).keys():
        return False
    events = zip(events_of(before.unit), events_of(after.unit), strict=True)
    return all(_stays_green(before, after, pair) for pair in events)


def _stays_green(before: Version, after: Version, events: tuple[Event, Event]) -> bool:
    """No run without a fault turns a gate red that was not red before, whichever jobs are skipped in it."""

    def plan(version: Version, event: Event, world: World) -> tuple[Situation, list[str], list[str]]:
        assert isinstance(version.unit, Workflow)
        gates = list(gates_of(version.project, version.unit))
        return Situation(version.project, version.unit, world, event), version.unit.leading_to(gates), gates

    def red(situation: Situation, keys: list[str], gates: list[str]) -> set[str]:
        run = Run(situation, gates).play(keys)
        return {key for key in gates if run.is_red(key)}

    def is_safe(world: World) -> bool:
        new, old = plan(after, events[1], world), plan(before, events[0], world)
        with suppress(Undecided):
            return all(world.paths(lambda: red(*new) <= red(*old), budget=_HEALTHY_RUNS, each_once=True))
        return False

    fullest = World()
    situation, keys, gates = plan(after, events[1], fullest)
    ordinary_run(situation, keys, gates, [])
    return all(map(is_safe, (World(), fullest)))
