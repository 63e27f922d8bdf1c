"""`# deadgate: ignore[rule] reason` comments, and the lines that each one covers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deadgate.findings import Finding, Level, Place
from deadgate.workflow.model import Action, Workflow, steps_in
from deadgate.workflow.nodes import Scalar, last_line_of, line_of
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


def ignores_in(unit: Workflow | Action, *, audited: bool, level: Level) -> Iterator[Ignore]:
    source = unit.source
    if "deadgate" not in source.text.lower():
        return
    for number, text in enumerate(source.lines, 1):
        if not (found := _IGNORE.search(text)):
            continue
        subject = number
        while _is_blank(source.line(subject)) and subject < len(source.lines):
            subject += 1
        step = next((step for _, step in steps_in(unit) if step.node.line <= subject <= step.node.last_line), None)
        script = step.node.get("run") if step else None
        in_script = (
            isinstance(script, Scalar)
            and script.style == "|"
            and line_of(script) < number <= last_line_of(script)
            and _indent(text) > step.place_of_key("run").column - 1
        )  # type: ignore[union-attr]
        jobs = unit.jobs.values() if isinstance(unit, Workflow) else ()
        job = next((job for job in jobs if job.place.line <= subject <= job.node.last_line), None)
        in_steps = (
            {line for each in job.steps for line in range(each.node.line, each.node.last_line + 1)} if job else set()
        )
        whole_file = subject <= unit.node.line and subject != number
        yield Ignore(
            Place(source.path, number, found.start() + 1, len(found[0])),
            source.line(number),
            tuple(name.strip().lower() for name in (found[1] or "").split(",")),
            range(1, len(source.lines) + 1)
            if whole_file
            else range(step.node.line, step.node.last_line + 1)
            if step and not in_script
            else _block(source, subject),
            job.id if job else None,
            frozenset(range(job.place.line, job.node.last_line + 1)) - in_steps if job else frozenset(),
            audited,
            level,
        )
