"""SARIF 2.1.0, within what GitHub's code scanning requires and accepts."""

import hashlib
from collections import Counter
from typing import Any
from urllib.parse import quote

import attrs
import sarif_om as om

from deadgate import __version__
from deadgate.findings import LEVELS, Finding, Place, Report
from deadgate.report.explanation import explain_markdown, explain_text
from deadgate.report.safe import json_text, plain, replay_command
from deadgate.rules.registry import RULES

MOST_RESULTS = 25_000
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def _message(text: str) -> Any:
    """In SARIF, `[text](target)` is a link and `{0}` a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}", "<": "\\<"}
    return om.Message(text=plain(text).translate(str.maketrans(escapes)))


def _location(report: Report, place: Place, text: str = "") -> Any:
    line = max(place.line, 1)
    return om.Location(
        physical_location=om.PhysicalLocation(
            artifact_location=om.ArtifactLocation(uri=quote(report.from_root(place.path), errors="surrogateescape")),
            region=om.Region(
                start_line=line, end_line=line, start_column=place.column, end_column=place.column + place.width
            ),
        ),
        message=_message(text) if text else None,
    )


def _result(report: Report, finding: Finding, seen: Counter[str]) -> Any:
    identity = repr((finding.rule, report.from_root(finding.place.path), finding.job, finding.anchor))
    digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
    seen[digest] += 1
    steps = [
        om.ThreadFlowLocation(location=_location(report, moment.place or finding.place, moment.text))
        for moment in finding.witness
    ]
    replay = f" Replay: {replay_command(finding)}" if finding.replay else ""
    return om.Result(
        rule_id=finding.rule,
        rule_index=list(RULES).index(finding.rule),
        level=finding.level,
        message=_message(f"{finding.message}. Help: {finding.help}.{replay}"),
        locations=[_location(report, finding.place)],
        code_flows=[om.CodeFlow(thread_flows=[om.ThreadFlow(locations=steps)])],
        partial_fingerprints={"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
    )


def _as_json(value: Any) -> Any:
    if attrs.has(type(value)):
        fields = [(field, getattr(value, field.name)) for field in attrs.fields(type(value))]
        return {
            field.metadata["schema_property_name"]: _as_json(item)
            for field, item in fields
            if item is not None and (item != field.default or field.name == "level")
        }
    return [_as_json(item) for item in value] if isinstance(value, list) else value


def render_sarif(report: Report, *, pedantic: bool) -> str:
    findings = sorted(report.shown(pedantic), key=lambda finding: LEVELS.index(finding.level))
    notices = [("error", path, line, message) for path, line, message in report.errors]
    notices += [("note", each.path, each.line, f"undecided: {each.reason}") for each in report.undecided]
    notifications = [
        om.Notification(level=level, message=_message(text), locations=[_location(report, Place(path, line))])
        for level, path, line, text in notices
    ]
    if len(findings) > MOST_RESULTS:
        notifications.append(
            om.Notification(
                level="warning", message=_message(f"only {MOST_RESULTS:,} of {len(findings):,} findings fit")
            )
        )
    rules = [
        om.ReportingDescriptor(
            id=rule.name,
            name=rule.name,
            short_description=om.MultiformatMessageString(text=rule.summary),
            full_description=om.MultiformatMessageString(text=" ".join(rule.explanation.split())),
            help=om.MultiformatMessageString(text=explain_text(rule), markdown=explain_markdown(rule)),
            default_configuration=om.ReportingConfiguration(level="warning"),
            properties={"tags": ["correctness", "github-actions"], "precision": "high"},
        )
        for rule in RULES.values()
    ]
    seen: Counter[str] = Counter()
    run = om.Run(
        tool=om.Tool(
            driver=om.ToolComponent(name="deadgate", semantic_version=__version__, version=__version__, rules=rules)
        ),
        results=[_result(report, finding, seen) for finding in findings[:MOST_RESULTS]],
        invocations=[om.Invocation(execution_successful=not report.errors, tool_execution_notifications=notifications)],
        column_kind="unicodeCodePoints",
    )
    return json_text(_as_json(om.SarifLog(schema_uri=_SCHEMA, version="2.1.0", runs=[run])))
