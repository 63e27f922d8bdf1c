"""Findings for programs. docs/commands.md describes the fields."""

from collections import Counter
from dataclasses import asdict

from deadgate.expressions.unknowns import readable
from deadgate.findings import LEVELS, Report
from deadgate.report.safe import json_text, replay_command


def errors_data(report: Report) -> list[dict[str, object]]:
    return [each._replace(line=max(each.line, 1))._asdict() for each in report.errors]


def render_json(report: Report, *, pedantic: bool) -> str:
    levels = Counter(finding.level for finding in report.findings)
    findings = [
        {
            "rule": finding.rule,
            "level": finding.level,
            "path": finding.place.path,
            "line": finding.place.line,
            "column": finding.place.column,
            "job": finding.job,
            "message": readable(finding.message),
            "witness": [readable(moment.text) for moment in finding.witness],
            "help": readable(finding.help),
            "escaped": finding.escaped,
            "replay": replay_command(finding) or None,
        }
        for finding in report.shown(pedantic)
    ]
    return json_text(
        {
            "findings": findings,
            "undecided": [each._replace(reason=readable(each.reason))._asdict() for each in report.undecided],
            "errors": errors_data(report),
            "gates": [asdict(gate) for gate in report.gates],
            "remarks": report.remarks,
            "summary": {
                "files": len(report.files),
                "jobs": report.jobs,
                **{f"{level}s": levels[level] for level in LEVELS},
                "ignored": report.ignored,
                "baselined": report.baselined,
                "excluded": report.excluded,
            },
        }
    )
