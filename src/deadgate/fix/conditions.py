"""Candidate edits for misplaced `${{ }}` in a condition."""

import re
from collections.abc import Iterator

from deadgate.errors import ExpressionError
from deadgate.expressions.parser import parse
from deadgate.expressions.syntax import Operation
from deadgate.expressions.template import parse_template
from deadgate.findings import Finding
from deadgate.fix.edits import Edit, insert, replace_scalar
from deadgate.rules.rule import Unit
from deadgate.simulate.project import Project
from deadgate.workflow.model import conditions_in
from deadgate.workflow.nodes import line_of


def brace_edits(_: Project, unit: Unit, finding: Finding) -> Iterator[list[Edit]]:
    for _owner, part in conditions_in(unit):
        node = part.node.scalar("if")
        if not node or part.place_of_value("if") != finding.place:
            continue
        if part.condition.padded and node.style in ("|", ">"):
            yield [insert(line_of(node), node.start_mark.column + 1, "-")]
        elif whole := _without_braces(node.value):
            yield [replace_scalar(part.source, node, f"${{{{ {whole} }}}}")]


def _without_braces(text: str) -> str | None:
    template = parse_template(text.strip())
    values = []
    for hole in template.holes:
        inner = template.text[hole.start + 3 : hole.end - 2].strip()
        loose = (
            isinstance(hole.expression, Operation)
            and not hole.expression.name.isalpha()
            and hole.expression.name != "!"
        )
        values.append(f"\0({inner})\0" if loose else f"\0{inner}\0")
    # Quotes around one whole hole only made it text. A hole inside longer text has no such plain meaning.
    whole = re.sub(r"'\0([^\0]*)\0'", "\0\\1\0", template.filled(values))
    outside = whole.split("\0")[::2]
    if any(piece.count("'") % 2 for piece in outside):
        return None
    whole = re.sub(r"\s*\n\s*", " ", whole.replace("\0", ""))
    try:
        parse(whole)
    except ExpressionError:
        return None
    return whole
