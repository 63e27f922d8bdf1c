"""`deadgate required`"""

from functools import partial
from typing import Any

import click

from deadgate.cli.common import Invocation, common_options
from deadgate.cli.viewing import WithChangedFiles, change_options, changed_files, emit_answers, view_each
from deadgate.findings import Report
from deadgate.report.answers import Data, advice_data, advice_text
from deadgate.report.safe import json_text
from deadgate.rules.rule import Unit
from deadgate.simulate.project import Project
from deadgate.views.required import advise
from deadgate.workflow.model import Workflow


def _view(changed: tuple[str, ...], since: str | None, project: Project, units: list[Unit], _: Report) -> Data:
    workflows = [unit for unit in units if isinstance(unit, Workflow)]
    return advice_data(advise(project, workflows, changed_files(project, changed, since)))


@click.command(cls=WithChangedFiles, short_help="Suggest which checks branch protection should require.")
@common_options("text", "json", "ruleset")
@change_options
def required(changed: tuple[str, ...], since: str | None, **common: Any) -> None:
    """Choose a small set of checks that between them catch every fault that any check can."""
    invocation = Invocation(**common)
    answers, report = view_each(invocation, partial(_view, changed, since))
    emit_answers(
        invocation,
        answers,
        report,
        (lambda data: json_text(data["ruleset"])) if invocation.format == "ruleset" else advice_text,
    )
    raise SystemExit(2 if report.errors else 0)
