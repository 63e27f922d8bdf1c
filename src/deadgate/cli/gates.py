"""`deadgate gates`"""

from typing import Any

import click

from deadgate.check.loading import isolated
from deadgate.cli.common import Invocation, common_options
from deadgate.cli.viewing import view_each
from deadgate.findings import Report
from deadgate.report.gates import GATE_FORMATS
from deadgate.rules.rule import Unit
from deadgate.simulate.project import Project
from deadgate.views.gates import WorkflowView, view_gates
from deadgate.workflow.model import Workflow


def _view(project: Project, units: list[Unit], report: Report) -> list[WorkflowView]:
    views = []
    for unit in units:
        with isolated(report, unit.source.path):
            if isinstance(unit, Workflow) and (view := view_gates(project, unit)):
                views.append(view)
    return views


@click.command(short_help="Show what each gate does for each result of each need.")
@common_options(*GATE_FORMATS)
def gates(**common: Any) -> None:
    """Show what each gate does when one need fails, is cancelled or is skipped, and the others succeed."""
    invocation = Invocation(**common)
    found, report = view_each(invocation, _view)
    invocation.emit(GATE_FORMATS[invocation.format]([view for _, views in found for view in views], report), report)
    raise SystemExit(2 if report.errors else 0)
