"""Findings as workflow commands, which GitHub shows beside the lines of a pull request."""

from deadgate.findings import Report
from deadgate.report.safe import details, plain
from deadgate.report.text import render_summary

_LONGEST_MESSAGE = 4096


def _command(level: str, lines: list[str], **properties: object) -> str:
    def escaped(text: str) -> str:
        return text.replace("%", "%25").replace("\n", "%0A")

    listed = ",".join(
        f"{key}={escaped(plain(str(value))).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    message = "\n".join(map(plain, filter(None, lines)))[:_LONGEST_MESSAGE]
    return f"::{level} {listed}::{escaped(message)}\n"


def render_annotations(report: Report, *, pedantic: bool, quiet: bool) -> str:
    commands = [
        _command("error", [message], file=report.from_root(path), line=max(line, 1), title="deadgate")
        for path, line, message in report.errors
    ]
    for finding in report.shown(pedantic):
        path, line, column, width = finding.place
        lines = [finding.message, *details(finding)]
        level = "notice" if finding.level == "note" else finding.level
        commands.append(
            _command(
                level,
                lines,
                file=report.from_root(path),
                line=line,
                endLine=line,
                col=column,
                endColumn=column + width,
                title=finding.rule,
            )
        )
    return "".join(commands) + ("" if quiet or not report.files else render_summary(report, pedantic=pedantic))
