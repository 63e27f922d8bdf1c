"""`deadgate score`"""

from typing import Any

import click

from deadgate.cli.common import Invocation, common_options
from deadgate.cli.viewing import emit_answers, view_each
from deadgate.findings import Report
from deadgate.report.answers import Data, score_data, score_text
from deadgate.rules.rule import Unit
from deadgate.simulate.project import Project
from deadgate.views import score as scoring


def _view(project: Project, units: list[Unit], _: Report) -> Data:
    return score_data(scoring.score(project, units))


@click.command(short_help="Plant every fault, and count those that are caught.")
@common_options("text", "json")
@click.option("--min", "minimum", type=click.FloatRange(0, 100), metavar="N", help="Exit 1 if the score is below N.")
def score(minimum: float | None, **common: Any) -> None:
    """Mutation testing for CI: plant every fault, and count those that turn a gate or required check red."""
    invocation = Invocation(**common)
    answers, report = view_each(invocation, _view)
    emit_answers(invocation, answers, report, score_text)
    scores = [data["score"] for _, data in answers]
    if report.errors or (minimum is not None and None in scores):
        raise SystemExit(2)
    raise SystemExit(int(minimum is not None and any(value < minimum for value in scores)))
