"""Turns what the rules found into the final report: ignores applied, one finding for each cause, in order."""

from collections.abc import Iterable

from deadgate.check.examine import Examined
from deadgate.findings import LEVELS, Finding, Moment, Report
from deadgate.rules.registry import RULES
from deadgate.settings.ignores import Ignore
from deadgate.spelling import nearest

_UNUSED = "unused-ignore"


def settle(parts: Iterable[Examined]) -> Report:
    report = Report()
    ignores: dict[str, dict[Ignore, set[str]]] = {}
    rules_run: dict[str, frozenset[str]] = {}
    job_counts: dict[str, int] = {}
    for part in parts:
        report.absorb(part.report)
        rules_run |= part.rules_run
        job_counts |= part.job_counts
        for ignore in part.ignores:
            ignores.setdefault(ignore.place.path, {})[ignore] = set()
    standing = []
    ignored = set()
    for finding in report.findings:
        covering = [used for ignore, used in ignores.get(finding.place.path, {}).items() if ignore.covers(finding)]
        for used in covering:
            used.add(finding.rule)
            ignored.add((finding.rule, finding.place))
        if not covering:
            standing.append(finding)
    for path, in_file in ignores.items():
        standing += [
            stale
            for ignore, used in in_file.items()
            if (stale := _stale(ignore, used, rules_run.get(path, frozenset())))
        ]
    report.findings = sorted(
        _one_for_each_cause(standing), key=lambda finding: (finding.place, finding.rule, finding.message)
    )
    report.ignored, report.jobs = len(ignored), sum(job_counts.values())
    report.files, report.remarks = sorted(set(report.files)), sorted(set(report.remarks))
    report.errors = sorted(set(report.errors))
    report.undecided = sorted(
        set(report.undecided), key=lambda each: (each.path, each.line, each.job or "", each.reason)
    )
    report.gates = sorted(
        {(gate.path, gate.job): gate for gate in report.gates}.values(), key=lambda gate: (gate.path, gate.line)
    )
    return report


def _one_for_each_cause(findings: list[Finding]) -> list[Finding]:
    """The gravest and first of them stands for the rest."""
    seen: set[object] = set()
    kept = []
    for finding in sorted(
        findings, key=lambda each: (LEVELS.index(each.level), each.place, each.message, each.job or "")
    ):
        keys = {(finding.rule, finding.place, finding.escaped)} | (
            {(finding.rule, finding.cause)} if finding.cause else set()
        )
        if seen.isdisjoint(keys):
            kept.append(finding)
        seen |= keys
    return kept


def _stale(ignore: Ignore, used: set[str], rules_run: frozenset[str]) -> Finding | None:
    idle = [name for name in ignore.rules if name not in used and (name in rules_run or name not in RULES)]
    if not idle or not ignore.audited or _UNUSED not in rules_run:
        return None
    name = idle[0]
    if name in RULES:
        message, advice = (
            f"this ignore matches no `{name}` finding",
            "remove it, or move it beside the line that it is for",
        )
    elif name:
        message, advice = f"there is no rule `{name}`", "name a rule from `deadgate explain`" + nearest(name, RULES)
    else:
        message, advice = "this ignore names no rule", "write `# deadgate: ignore[rule] reason`"
    witness = (Moment("it ignores nothing now, and could hide a later finding", ignore.place),)
    return Finding(
        _UNUSED, ignore.level, ignore.place, ignore.job, message, witness, advice, excerpt=ignore.excerpt, anchor=name
    )
