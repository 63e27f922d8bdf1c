"""`# deadgate: ignore[rule] reason` comments, and the lines that each one covers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deadgate.findings import Finding, Level, Place
from deadgate.workflow.model import Action, Job, Step, Workflow, steps_in
from deadgate.workflow.nodes import last_line_of, line_of
from deadgate.workflow.source import Source

_IGNORE = re.compile(r"(?:#|//)\s*deadgate\s*:\s*ignore\b(?:\s*\[([^\]]*)\])?", re.IGNORECASE)


class Ignore(NamedTuple):
    place: Place
    excerpt: str
    rules: tuple[str, ...]
    lines: range
    # The job that it stands in. A finding on the job's own keys is covered from anywhere in it.
    job: str | None
    job_lines: frozenset[int]
    # Its file was asked for, and not merely reached from another, so all that it could match has been looked for.
    audited: bool
    # At which it is reported if it matches nothing.
    level: Level

    def covers(self, finding: Finding) -> bool:
        if finding.rule not in self.rules or finding.place.path != self.place.path:
            return False
        start = finding.witness[0].place if finding.witness and not finding.escaped else None
        lines = {finding.place.line, start.line if start and start.path == self.place.path else 0}
        return any(line in self.lines for line in lines) or finding.place.line in self.job_lines


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _is_blank(text: str) -> bool:
    return text.lstrip()[:1] in ("", "#")


def _block(source: Source, first: int) -> range:
    """A line, and those nested under it or continuing it."""
    head = source.line(first)
    last = first
    for number in range(first + 1, len(source.lines) + 1):
        text = source.line(number)
        listed = (
            _indent(text) == _indent(head) and text.lstrip().startswith("- ") and not head.lstrip().startswith("- ")
        )
        if not _is_blank(text):
            if _indent(text) <= _indent(head) and not listed and not source.line(last).endswith(("\\", "|", "`")):
                break
            last = number
    return range(first, last + 1)


def _lines_of(part: Job | Step) -> range:
    return range(part.place.line, part.node.last_line + 1)


def _is_in_script(step: Step, line: int) -> bool:
    script = step.node.scalar("run")
    nested = _indent(step.source.line(line)) >= step.place_of_key("run").column
    return script is not None and script.style == "|" and line_of(script) < line <= last_line_of(script) and nested


def _covered_lines(unit: Workflow | Action, line: int, subject: int) -> range:
    """`subject` is the line that the comment is about: its own, or the next that is not a comment."""
    if line < subject <= unit.node.line:
        return range(1, len(unit.source.lines) + 1)
    step = next((step for _, step in steps_in(unit) if subject in _lines_of(step)), None)
    return _lines_of(step) if step and not _is_in_script(step, line) else _block(unit.source, subject)


def ignores_in(unit: Workflow | Action, *, audited: bool, level: Level) -> Iterator[Ignore]:
    source = unit.source
    jobs = unit.jobs.values() if isinstance(unit, Workflow) else ()
    for line, text in enumerate(source.lines if "deadgate" in source.text.lower() else (), 1):
        if not (found := _IGNORE.search(text)):
            continue
        subject = line
        while _is_blank(source.line(subject)) and subject < len(source.lines):
            subject += 1
        job = next((job for job in jobs if subject in _lines_of(job)), None)
        yield Ignore(
            Place(source.path, line, found.start() + 1, len(found[0])),
            source.line(line),
            tuple(name.strip().lower() for name in (found[1] or "").split(",")),
            _covered_lines(unit, line, subject),
            job.id if job else None,
            frozenset(_lines_of(job)).difference(*map(_lines_of, job.steps)) if job else frozenset(),
            audited,
            level,
        )
