"""`deadgate simulate`"""

from dataclasses import replace
from functools import partial
from typing import Any

import click

from deadgate.cli.common import Invocation, common_options
from deadgate.cli.viewing import WithChangedFiles, change_options, changed_files, emit_answers, view_each
from deadgate.findings import Report
from deadgate.report.answers import Data, outcome_data, outcome_text
from deadgate.rules.rule import Unit
from deadgate.simulate.events import CALLED, EVENT_NAMES
from deadgate.simulate.project import Project
from deadgate.spelling import nearest
from deadgate.views.what_if import Scenario, what_if
from deadgate.workflow.model import Workflow

_EVENTS = (*EVENT_NAMES, CALLED, "tag")


def _view(
    scenario: Scenario, changed: tuple[str, ...], since: str | None, project: Project, units: list[Unit], _: Report
) -> Data:
    workflows = [unit for unit in units if isinstance(unit, Workflow)]
    return outcome_data(what_if(project, workflows, replace(scenario, changed=changed_files(project, changed, since))))


@click.command(cls=WithChangedFiles, short_help="Play one run: what if this job fails?")
@common_options("text", "json")
@click.option("--fail", multiple=True, metavar="JOB", help="This job fails.")
@click.option("--cancel", multiple=True, metavar="JOB", help="This job is cancelled, or times out.")
@click.option(
    "--event", default="pull_request", show_default=True, metavar="NAME", help="The event; `tag` is a push of a tag."
)
@click.option(
    "--set", "values", multiple=True, metavar="NAME=VALUE", help="Fix a value, such as needs.plan.outputs.rust=false."
)
@change_options
def simulate(
    fail: tuple[str, ...],
    cancel: tuple[str, ...],
    event: str,
    values: tuple[str, ...],
    changed: tuple[str, ...],
    since: str | None,
    **common: Any,
) -> None:
    """Show which workflows start, what each job does and why, and whether the merge is blocked."""
    if event not in _EVENTS:
        raise click.BadParameter(f"there is no event {event!a}{nearest(event, _EVENTS)}", param_hint="--event")
    if any("=" not in value for value in values):
        raise click.BadParameter("it takes NAME=VALUE", param_hint="--set")
    if set(fail) & set(cancel):
        raise click.UsageError("a job cannot both fail and be cancelled")
    faults = dict.fromkeys(fail, "failure") | dict.fromkeys(cancel, "cancelled")
    scenario = Scenario(event, faults, dict(value.split("=", 1) for value in values))
    invocation = Invocation(**common)
    answers, report = view_each(invocation, partial(_view, scenario, changed, since))
    emit_answers(invocation, answers, report, outcome_text)
    raise SystemExit(2 if report.errors else 0)
