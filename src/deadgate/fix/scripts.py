"""Candidate edits for a lost exit status. A whole script is made stricter only where that cannot break it."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from deadgate.catalog.roles import VERIFYING, Role
from deadgate.errors import Undecided
from deadgate.findings import Finding
from deadgate.fix.edits import Edit, add_key, indent_of, insert, lines_after, lines_before
from deadgate.rules.rule import Unit
from deadgate.rules.swallowed import Swallowed, swallowed_in
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.parser import parse
from deadgate.shell.outline import tools_in
from deadgate.simulate.project import Project
from deadgate.simulate.situation import may_run_on_windows
from deadgate.workflow.nodes import last_line_of, line_of
from deadgate.workflow.source import Source

# These stop reading early, which kills the writer; or they fail when there is nothing to say.
_BREAKS_UNDER_PIPEFAIL = re.compile(
    r"(?:head|yes|read|[ef]?grep|rg|diff|cmp|less)\b|(?:sed|awk)\b.*(?:\d ?q|exit|;q)", re.DOTALL
)
_CONTINUED = ("\\", "|", "&&", "`")


def script_edits(project: Project, unit: Unit, finding: Finding) -> Iterator[list[Edit]]:
    alike = [each for each in swallowed_in(project, unit) if each.loss.value == finding.rule]
    found = next((each for each in alike if each.place == finding.place), None)
    script = found.escape.target.script if found else None
    if found is None or script is None or found.step.node.flow:
        return
    source, line = found.step.source, found.command_place.line
    is_block = script.node.style == "|"
    body = next((number for number in range(line_of(script.node) + 1, line + 1) if source.line(number)), line)
    first, last = _statement(source, line, body, last_line_of(script.node))
    indent = indent_of(source, first)
    if finding.remedy == "pipefail":
        yield from _pipefail(
            found, [each for each in alike if each.step is found.step], (body, first, last) if is_block else None
        )
    elif finding.remedy == "lastexitcode" and is_block and _has_one_shell(found):
        yield [lines_after(source, last, indent, "if ($LASTEXITCODE) { exit $LASTEXITCODE }")]
    elif finding.remedy == "errexit" and is_block:
        roles = {tool.role for tool in tools_in("bash", script.text, project.catalog)}
        if roles <= VERIFYING | {Role.OUTPUT} and "$?" not in script.text:
            yield [lines_before(body, indent_of(source, body), "set -e")]
        if " #" not in source.line(last):
            yield [insert(last, len(source.line(last)), " || exit $?")]


def _has_one_shell(found: Swallowed) -> bool:
    """Whether every leg of the job gives this script to the same shell."""
    job, script = found.escape.job, found.escape.target.script
    varies = job is not None and may_run_on_windows(job) and "${{" in " ".join(job.node.texts("runs-on"))
    return not (varies and script and script.by_default)


def _statement(source: Source, line: int, first: int, last: int) -> tuple[int, int]:
    start = end = line
    while start > first and source.line(start - 1).endswith(_CONTINUED):
        start -= 1
    while end < last and source.line(end).endswith(_CONTINUED):
        end += 1
    return start, end


def _pipelines(node: object) -> Iterator[sh.Pipeline]:
    if isinstance(node, sh.Pipeline) and len(node.parts) > 1:
        yield node
    inside = [getattr(node, field.name) for field in fields(node)] if is_dataclass(node) else ()
    for child in node if isinstance(node, tuple) else inside:
        yield from _pipelines(child)


def _safe_pipelines(text: str) -> int | None:
    """How many pipelines the text has; None if pipefail could fail one in a healthy run."""
    try:
        pipelines = list(_pipelines(parse(re.sub(r"\$\{\{.*?\}\}", "x", text))))
    except Undecided:
        return None
    stages = [sh.summary(stage) for pipeline in pipelines for stage in pipeline.parts]
    return None if any(map(_BREAKS_UNDER_PIPEFAIL.match, stages)) else len(pipelines)


def _pipefail(found: Swallowed, in_step: list[Swallowed], block: tuple[int, int, int] | None) -> Iterator[list[Edit]]:
    script, source = found.escape.target.script, found.step.source
    if script is None or found.language != "bash" or not _has_one_shell(found):
        return
    whole = _safe_pipelines(script.text) == len({each.command_place.line for each in in_step})
    if block and whole:
        yield [lines_before(block[0], indent_of(source, block[0]), "set -o pipefail")]
    elif block and _safe_pipelines("\n".join(source.line(number) for number in range(block[1], block[2] + 1))):
        indent = indent_of(source, block[1])
        yield [
            lines_before(block[1], indent, "set -o pipefail"),
            lines_after(source, block[2], indent, "set +o pipefail"),
        ]
    elif whole and script.by_default:
        yield [add_key(source, found.step.node, "run", "shell", "bash")]
    elif whole and not script.node.style:
        yield [insert(line_of(script.node), script.node.start_mark.column, "set -o pipefail; ")]
