"""Tries each finding's candidate edits, and keeps those that are proven."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from deadgate.check.examine import examine
from deadgate.check.loading import Options, isolated, open_project
from deadgate.check.settle import settle
from deadgate.errors import InputError
from deadgate.findings import Finding, Report
from deadgate.fix.conditions import brace_edits
from deadgate.fix.edits import Edit, applied
from deadgate.fix.gates import gate_edits
from deadgate.fix.proof import Version, is_proven
from deadgate.fix.scripts import script_edits
from deadgate.rules.rule import Unit
from deadgate.settings.ignores import ignores_in
from deadgate.simulate.project import Project
from deadgate.workflow.discovery import Target
from deadgate.workflow.model import Workflow

_MOST_FIXES = 100


@dataclass(slots=True)
class Change:
    root: str
    path: str
    shown: str
    before: bytes
    after: bytes
    fixed: list[str] = field(default_factory=list)


def _candidates(project: Project, unit: Unit, finding: Finding) -> Iterator[list[Edit]]:
    if finding.remedy in ("gate", "needs") and isinstance(unit, Workflow):
        return gate_edits(project, unit, finding)
    return (brace_edits if finding.remedy == "braces" else script_edits)(project, unit, finding)


def plan_fixes(
    target: Target, options: Options, accepts: Callable[[Report], None], *, pedantic: bool
) -> tuple[list[Change], Report]:
    """The proven changes, and the report as it is without them. `accepts` takes baselined findings out of a report."""
    report = settle([examine(target, options)])
    accepts(report)
    wanted: dict[str, set[tuple[str, str | None]]] = {}
    for finding in report.findings:
        if finding.remedy and (finding.level != "note" or (pedantic and finding.remedy == "braces")):
            wanted.setdefault(finding.place.path, set()).add((finding.rule, finding.job))
    changes = []
    for shown, kinds in wanted.items():
        with isolated(report, shown):
            if change := _fix_file(target, report.homes[shown][1], kinds, options):
                changes.append(change)
    return changes, report


def _version(project: Project, path: str, data: bytes | None, options: Options) -> Version | None:
    project = Project(project.repository.with_file(path, data), project.settings) if data else project
    try:
        unit = project.repository.load(path)
    except InputError:
        return None
    return Version.of(project, unit, options) if unit else None


def _fix_file(target: Target, path: str, kinds: set[tuple[str, str | None]], options: Options) -> Change | None:
    original = current = _version(open_project(target, options, Report()), path, None, options)
    if original is None or current is None:
        return None
    fixed: list[str] = []
    while len(fixed) < _MOST_FIXES and (step := _improve(current, path, kinds, options)):
        current = step[1]
        fixed.append(step[0].rule)
    source = original.unit.source
    return Change(target.root, path, source.path, source.data, current.unit.source.data, fixed) if fixed else None


def _improve(
    current: Version, path: str, kinds: set[tuple[str, str | None]], options: Options
) -> tuple[Finding, Version] | None:
    source = current.unit.source
    ignores = list(ignores_in(current.unit, audited=False, level="note"))
    for finding in current.findings:
        due = (finding.rule, finding.job) in kinds and (finding.level != "note" or finding.remedy == "braces")
        if (
            not due
            or not finding.remedy
            or finding.place.path != source.path
            or any(each.covers(finding) for each in ignores)
        ):
            continue
        for data in dict.fromkeys(
            applied(source, edits) for edits in _candidates(current.project, current.unit, finding) if edits
        ):
            after = _version(current.project, path, data, options)
            if after and is_proven(finding, current, after):
                return finding, after
    return None
