"""A file of accepted findings, so that only new ones fail. Entries hold no line numbers, and so survive edits."""

import json
import os
from typing import Any

from deadgate.errors import InputError
from deadgate.findings import Finding, Report
from deadgate.workflow.source import read_source

VERSION = 1
# For these the cause is the gate itself, however many jobs it lets through.
_WHOLE_GATE = ("gate-skipped", "gate-ignores-cancel")
_IDENTITY = ("rule", "path", "job", "text")


def _entry(finding: Finding, report: Report) -> dict[str, Any]:
    root, path = report.homes[finding.place.path]
    entry: dict[str, Any] = {"rule": finding.rule, "path": path, "job": finding.job, "text": finding.anchor}
    if finding.escaped and finding.rule not in _WHOLE_GATE:
        entry["jobs"] = sorted(finding.escaped)
    return entry | {"repository": os.path.basename(root)}


def baseline_of(report: Report) -> bytes:
    entries = [_entry(finding, report) for finding in report.findings if finding.level != "note"]
    if len({root for root, _ in report.homes.values()}) == 1:
        for entry in entries:
            del entry["repository"]  # so that it holds in a clone by any name
    entries.sort(key=lambda entry: [str(entry.get(key)) for key in ("repository", "path", "job", "rule", "text")])
    return (json.dumps({"version": VERSION, "findings": entries}, indent=2) + "\n").encode()


def read_baseline(path: str) -> list[dict[str, Any]]:
    source = read_source(path, path)
    try:
        stored = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise InputError("not a baseline: broken JSON", path, getattr(error, "lineno", 1)) from None
    if not isinstance(stored, dict) or "version" not in stored:
        raise InputError("not a baseline: it has no `version`", path)
    if stored["version"] != VERSION:
        raise InputError(f"this baseline has format {stored['version']}; this deadgate reads format {VERSION}", path)
    entries = stored.get("findings")
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        raise InputError(f"not a baseline: each of `findings` needs {', '.join(_IDENTITY)}", path)
    return entries


def _is_entry(entry: object) -> bool:
    return (
        isinstance(entry, dict) and all(key in entry for key in _IDENTITY) and isinstance(entry.get("jobs", []), list)
    )


def apply_baseline(report: Report, entries: list[dict[str, Any]]) -> None:
    """Each entry accepts one finding."""
    waiting: dict[str, list[dict[str, Any]]] = {}
    for entry in entries:
        waiting.setdefault(repr([entry[key] for key in _IDENTITY]), []).append(entry)
    kept = []
    for finding in report.findings:
        own = _entry(finding, report)
        candidates = waiting.get(repr([own[key] for key in _IDENTITY]), []) if finding.level != "note" else []
        for entry in candidates:
            same_repository = entry.get("repository", own["repository"]) == own["repository"]
            if same_repository and all(job in entry.get("jobs", ()) for job in own.get("jobs", ())):
                candidates.remove(entry)
                report.baselined += 1
                break
        else:
            kept.append(finding)
    report.findings = kept
