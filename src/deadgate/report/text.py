"""Findings for a person at a terminal. Colours are stripped where the output is not one."""

from collections import Counter
from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from click import style

from deadgate.findings import LEVELS, Finding, Report, Unsettled
from deadgate.report.safe import counted, details, plain

COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_WIDEST = 160
_MOST_LISTED = 8


def _width(text: str) -> int:
    return sum(0 if combining(each) else 1 + (east_asian_width(each) in "WF") for each in text)


def render_finding(finding: Finding) -> str:
    place, colour = finding.place, COLOURS[finding.level]
    before, rest = finding.excerpt[: place.column - 1], finding.excerpt[place.column - 1 :]
    before = "..." + before[-40:] if len(before) > _WIDEST else before
    rest = rest[:_WIDEST] + "..." if len(rest) > _WIDEST else rest
    gutter = " " * len(str(place.line))
    bar = style(f"{gutter} |", fg="blue")
    carets = "^" * max(1, _width(plain(rest[: place.width])))
    lines = [
        style(f"{finding.level}[{finding.rule}]", fg=colour, bold=True)
        + style(f": {plain(finding.message)}", bold=True),
        style(f"{gutter}--> ", fg="blue") + plain(f"{place.path}:{place.line}:{place.column}"),
        bar,
        style(f"{place.line} | ", fg="blue") + plain(before + rest),
        f"{bar} {' ' * _width(plain(before))}" + style(f"{carets} {plain(finding.label)}".rstrip(), fg=colour),
        bar,
        *(style(f"{gutter} = ", fg="blue") + plain(detail) for detail in details(finding)),
    ]
    return "\n".join(lines) + "\n"


def render_problems(report: Report) -> str:
    return "".join(
        style("error: ", fg="red", bold=True) + plain(f"{path}{f':{line}' * bool(line)}: {message}") + "\n"
        for path, line, message in report.errors
    )


def undecided_line(each: Unsettled) -> str:
    where = f"{each.path}:{each.line}" if each.line else each.path
    return plain(f"{where}: {f'`{each.job}`: ' if each.job else ''}{each.reason}")


def _summary(report: Report, pedantic: bool) -> Iterator[str]:
    gates = {(gate.path, gate.line) for gate in report.gates}
    chief = [each for each in report.undecided if pedantic or not each.line or (each.path, each.line) in gates]
    yield from (style("undecided: ", fg="magenta") + undecided_line(each) for each in chief)
    yield from (f"note: {plain(remark)}" for remark in report.remarks)
    sound = [gate for gate in report.gates if gate.verdict == "sound"]
    for gate in sound if pedantic or len(sound) <= _MOST_LISTED else ():
        yield style("sound: ", fg="green") + plain(f"`{gate.job}` in {gate.path}")
    verdicts = Counter(gate.verdict for gate in report.gates)
    words = (("sound", "sound"), ("leaks", "leaking"), ("undecided", "undecided"))
    kinds = ", ".join(f"{verdicts[verdict]} {word}" for verdict, word in words if verdicts[verdict])  # type: ignore[index]
    about_gates = f"{counted(len(report.gates), 'gate')} ({kinds})" if report.gates else "no gates"
    yield f"Checked {counted(len(report.files), 'file')}, {counted(report.jobs, 'job')} and {about_gates}."
    levels = Counter(finding.level for finding in report.findings)
    found = [counted(levels[level], level) for level in LEVELS[:2] if levels[level]]
    hidden = "" if pedantic else " (shown by --pedantic)"
    others = [
        (levels["note"], counted(levels["note"], "note") + hidden),
        (len(report.undecided), f"{len(report.undecided)} undecided" + hidden * (len(chief) < len(report.undecided))),
        (report.ignored, f"{report.ignored} ignored"),
        (report.baselined, f"{report.baselined} in the baseline"),
        (report.excluded, f"{counted(report.excluded, 'file')} excluded"),
        (len(report.errors), f"{counted(len(report.errors), 'problem')} with the input"),
    ]
    head = (
        style(f"Found {' and '.join(found)}", bold=True)
        if found
        else style("No findings", fg=None if report.errors else "green")
    )
    yield "; ".join([head, *(text for count, text in others if count)]) + "."


def render_summary(report: Report, *, pedantic: bool) -> str:
    return "".join(line + "\n" for line in _summary(report, pedantic))


def render_text(report: Report, *, pedantic: bool, quiet: bool) -> str:
    findings = "".join(render_finding(finding) + "\n" for finding in report.shown(pedantic))
    return findings if quiet or not report.files else findings + render_summary(report, pedantic=pedantic)
