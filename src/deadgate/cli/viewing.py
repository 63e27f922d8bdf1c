"""What the commands that show a view of the simulator share."""

import os
import posixpath
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import click

from deadgate.check.batch import spread
from deadgate.check.loading import Options, isolated, load_units, open_project
from deadgate.cli.common import F, Invocation, crash_report, with_progress
from deadgate.findings import Report
from deadgate.report.json_format import errors_data
from deadgate.report.safe import json_text, plain
from deadgate.rules.rule import Unit
from deadgate.simulate.project import Project
from deadgate.views.git import changed_since
from deadgate.workflow.discovery import Target
from deadgate.workflow.repository import shown_path

T = TypeVar("T")
View = Callable[[Project, list[Unit], Report], T]


def _view_one(view: View[T], options: Options, target: Target) -> tuple[T | None, Report]:
    report = Report()
    project = open_project(target, options, report)
    units = load_units(project, target, report)
    report.files = [unit.source.path for unit in units]
    with isolated(report, shown_path(target.root)):
        return view(project, units, report) if units else None, report
    return None, report


def view_each(invocation: Invocation, view: View[T]) -> tuple[list[tuple[str, T]], Report]:
    """Each repository's root and its view, and what could not be read."""
    work = partial(_view_one, view, invocation.options)
    results = with_progress(
        spread(
            work,
            invocation.targets,
            processes=invocation.processes,
            on_crash=lambda target: (None, crash_report(target)),
        )
    )
    whole = Report()
    for _, report in results:
        whole.absorb(report)
    invocation.complete(whole)
    roots = [shown_path(target.root) for target in invocation.targets]
    return [(root, found) for root, (found, _) in zip(roots, results, strict=True) if found is not None], whole


def emit_answers(
    invocation: Invocation,
    answers: list[tuple[str, dict[str, Any]]],
    report: Report,
    as_text: Callable[[dict[str, Any]], str],
) -> None:
    """In JSON, one repository's answer stands at the top level; several are listed under `repositories`."""
    several = len(invocation.targets) > 1
    if invocation.format == "json":
        labelled = [{"repository": root, **data} for root, data in answers]
        text = json_text(
            {**({"repositories": labelled} if several else next(iter(labelled), {})), "errors": errors_data(report)}
        )
    else:
        text = "\n".join(
            click.style(f"== {plain(root)}\n", bold=True) * several + as_text(data) for root, data in answers
        )
    invocation.emit(text, report)


class WithChangedFiles(click.Command):
    """Lets `--changed` take every word up to the next option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for word in args:
            continues = spelt[-2:-1] == ["--changed"] and not word.startswith("-")
            spelt += ["--changed", word] if continues else [word]
        return super().parse_args(ctx, spelt)


def change_options(command: F) -> F:
    command = click.option("--since", metavar="REF", help="Take the changed files from git: those since REF.")(command)
    return click.option("--changed", multiple=True, metavar="FILE...", help="The files that the change touches.")(
        command
    )


def changed_files(project: Project, changed: Sequence[str], since: str | None) -> list[str] | None:
    """From the repository's root. A path that exists from here, inside the repository, is taken from here."""
    root = project.repository.root

    def from_root(path: str) -> str:
        whole = os.path.abspath(path)
        local = (os.path.isabs(path) or os.path.lexists(path)) and whole.startswith(os.path.join(root, ""))
        return posixpath.normpath((os.path.relpath(whole, root) if local else path).replace("\\", "/"))

    return [*map(from_root, changed), *(changed_since(root, since) if since else ())] if changed or since else None
