"""Puts every rule to the files of one repository."""

from dataclasses import dataclass, field

from deadgate.check.loading import Options, calling_parts, exclusion, isolated, load_units, open_project
from deadgate.findings import LEVELS, Finding, Level, Report, Unsettled, aside
from deadgate.rules.registry import GROUPS, RULES
from deadgate.rules.rule import Unit
from deadgate.rules.verdicts import gate_summaries, undecided_in
from deadgate.settings.ignores import Ignore, ignores_in
from deadgate.simulate.names import could_be, every_check, required_jobs
from deadgate.simulate.project import Project
from deadgate.spelling import nearest
from deadgate.workflow.discovery import Target
from deadgate.workflow.model import Action, Workflow
from deadgate.workflow.repository import WORKFLOWS

_ABOUT_CONDITIONS = frozenset(module.RULE.name for module in GROUPS["Conditions"])
_ABOUT_STEPS = frozenset(module.RULE.name for module in GROUPS["Steps"])


@dataclass(slots=True)
class Examined:
    """Plain data, so that it can come back from another process. Findings may still repeat, or be ignored."""

    report: Report = field(default_factory=Report)
    ignores: list[Ignore] = field(default_factory=list)
    # For each file, the rules that ran on it.
    rules_run: dict[str, frozenset[str]] = field(default_factory=dict)
    job_counts: dict[str, int] = field(default_factory=dict)


def examine(target: Target, options: Options) -> Examined:
    examined = Examined()
    report = examined.report
    project = open_project(target, options, report)
    repository, levels = project.repository, project.settings.levels
    rules = frozenset(
        name for name in RULES if levels.get(name) != "off" and (options.rules is None or name in options.rules)
    )
    units = load_units(project, target, report)
    for unit in units:
        path = unit.source.path
        with isolated(report, path):
            examined.ignores += ignores_in(
                unit,
                audited=repository.path_of(path) in target.files,
                level=_level(project, "unused-ignore", "warning"),
            )
            report.findings += findings_in(project, unit, rules, options)
            report.undecided += undecided_in(project, unit)
            report.gates += gate_summaries(project, unit) if isinstance(unit, Workflow) else ()
            report.files.append(path)
            examined.rules_run[path] = rules
            examined.job_counts[path] = len(unit.jobs) if isinstance(unit, Workflow) else 0
    with isolated(report, repository.shown(WORKFLOWS)):
        report.findings += _as_others_call_them(project, target, units, rules, options)
        report.undecided += _unmatched_requirements(project)
    is_excluded = exclusion(project)
    report.findings = [
        finding for finding in report.findings if not is_excluded(repository.path_of(finding.place.path))
    ]
    report.homes = {shown: (target.root, path) for shown, path in repository.paths.items()}
    return examined


def findings_in(project: Project, unit: Unit, rules: frozenset[str], options: Options) -> list[Finding]:
    findings = _folded(
        [finding for name, rule in RULES.items() if name in rules for finding in rule.check(project, unit)]
    )
    for finding in findings:
        _complete(project, unit, finding, options)
    return findings


def _folded(findings: list[Finding]) -> list[Finding]:
    """A typo that makes a gate leak is one fault: the leak is reported, with the typo in its witness."""
    wider = [finding for finding in findings if finding.explains and finding.level != "note"]
    kept = []
    for finding in findings:
        place = finding.place
        host = next((each for each in wider if place.line in each.explains and each.place.path == place.path), None)
        if host and finding.rule in _ABOUT_CONDITIONS:
            host.witness += (aside(f"line {place.line}: {finding.witness[0].text}", place),)
        else:
            kept.append(finding)
    return kept


def _level(project: Project, rule: str, found: Level) -> Level:
    configured = project.settings.levels.get(rule) if found != "note" else None
    return next((level for level in LEVELS if level == configured), found)


def _complete(project: Project, unit: Unit, finding: Finding, options: Options) -> None:
    def line_at(path: str, line: int) -> str:
        found = unit if path == unit.source.path else project.repository.readable(project.repository.path_of(path))
        return found.source.line(line) if found else ""

    finding.excerpt = line_at(*finding.place[:2])
    start = finding.witness[0].place or finding.place
    finding.anchor = (
        ""
        if finding.escaped
        else " ".join(line_at(*start[:2]).partition(" #")[0].split()).removeprefix("- ").removeprefix("run: ")
    )
    finding.level = _level(project, finding.rule, finding.level)
    finding.cause = finding.cause and f"{project.repository.root}:{finding.cause}"
    if finding.replay and isinstance(unit, Workflow):
        given = [name for name in required_jobs(project, unit).values() if name in options.required.sources]
        finding.replay = (unit.source.path, *finding.replay, *(f"--require={name}" for name in dict.fromkeys(given)))


def _as_others_call_them(
    project: Project, target: Target, units: list[Unit], rules: frozenset[str], options: Options
) -> list[Finding]:
    """An action that is named alone gets the findings that its callers' inputs give it in a folder."""
    repository = project.repository
    asked = {
        unit.source.path
        for unit in units
        if isinstance(unit, Action) and unit.steps and repository.path_of(unit.source.path) in target.files
    }
    callers = [each for each in repository.workflows if each not in units and calling_parts(each)] if asked else []
    return [
        finding
        for caller in callers
        for finding in findings_in(project, caller, rules & _ABOUT_STEPS, options)
        if finding.place.path in asked
    ]


def _unmatched_requirements(project: Project) -> list[Unsettled]:
    sources = project.settings.required.sources
    names = {check.name for check in every_check(project)} if sources else set()
    return [
        Unsettled(
            project.repository.shown(WORKFLOWS),
            0,
            None,
            f"no job reports `{name}`, which is required by {source}{nearest(name, names)}",
        )
        for name, source in sources.items()
        if name not in names and not any(could_be(each, name) for each in names)
    ]
