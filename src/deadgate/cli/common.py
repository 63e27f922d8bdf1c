"""Options and plumbing that the commands share."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import click

from deadgate import limits
from deadgate.check.batch import tune_collector
from deadgate.check.loading import Options
from deadgate.errors import InputError
from deadgate.findings import Problem, Report
from deadgate.report.text import render_problems
from deadgate.settings.model import Requirements
from deadgate.workflow.discovery import Target, discover
from deadgate.workflow.repository import shown_path

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
_PATIENCE_SECONDS = 0.7


def common_options(*formats: str) -> Callable[[F], F]:
    decorators = [
        click.argument("paths", nargs=-1, type=click.Path(allow_dash=True, readable=False), metavar="[PATH]..."),
        click.option(
            "--format", "output_format", type=click.Choice(formats), default="text", help="How to print the result."
        ),
        click.option(
            "--output", "-o", type=click.Path(dir_okay=False), metavar="FILE", help="Write the result to FILE."
        ),
        click.option("--require", multiple=True, metavar="NAME", help="A required check. Repeat it to name them all."),
        click.option("--repo", metavar="OWNER/NAME", help="Ask GitHub which checks are required."),
        click.option("--branch", metavar="NAME", help="The branch whose required checks count."),
        click.option("--jobs", "-j", "processes", type=click.IntRange(1), metavar="N", help="Use at most N processes."),
    ]

    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


class Invocation:
    """What the common options ask for."""

    def __init__(
        self,
        paths: Sequence[str],
        output_format: str,
        output: str | None,
        require: Sequence[str],
        repo: str | None,
        branch: str | None,
        processes: int | None,
    ) -> None:
        tune_collector()
        self.paths = paths or (".",)
        self.format = output_format
        self.output = output
        self.processes = processes
        self.remarks: list[str] = []
        piped = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if "-" in self.paths else b""
        self.targets, self.problems = discover(self.paths, piped)
        self.options = Options(Requirements(dict.fromkeys(require, "`--require`"), complete=bool(require)), branch)
        if repo:
            self._ask_github(repo, branch)

    def _ask_github(self, repo: str, branch: str | None) -> None:
        from deadgate.settings.github_api import fetch_requirements

        if len(self.targets) > 1:
            raise click.UsageError("--repo names one repository, but the paths lie in several")
        try:
            fetched = fetch_requirements(repo, branch, os.environ)
        except InputError as error:
            self.problems.append(Problem(repo, 0, error.message))
            return
        self.options.required = self.options.required.merged(fetched)
        if not fetched.sources:
            self.remarks.append(f"{repo} is not protected: GitHub says that no check is required")

    def complete(self, report: Report) -> None:
        """Add the problems that lie outside any one file."""
        report.errors = sorted({*report.errors, *self.problems})
        report.remarks += self.remarks
        # A hook that is handed only excluded files has done as it was told.
        asked_for_excluded = report.excluded and not any(map(os.path.isdir, self.paths))
        if not report.files and not report.errors and not asked_for_excluded:
            report.errors.append(Problem(self.paths[0], 0, "nothing was found to check"))

    def emit(self, text: str, report: Report) -> None:
        if self.output and self.output != "-":
            from deadgate.cli.writing import write_atomically

            write_atomically(self.output, click.unstyle(text).encode(errors="backslashreplace"))
        else:
            echo(text)
        if self.format not in ("json", "sarif", "github") or self.output or (report.errors and self.format == "sarif"):
            echo(render_problems(report), err=True)


def echo(text: str, *, err: bool = False) -> None:
    colour = False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
    click.echo(text, nl=False, err=err, color=colour)


def crash_report(target: Target) -> Report:
    return Report(
        errors=[Problem(shown_path(target.root), 0, "internal error, please report it: a worker process died")]
    )


def with_progress(work: tuple[int, Iterator[T]], *, quiet: bool = False) -> list[T]:
    """Collect the results. On a terminal, a bar appears once that has taken a while."""
    count, results = work
    done = []
    started = time.monotonic()
    for result in results:
        done.append(result)
        if not quiet and len(done) < count and time.monotonic() - started > _PATIENCE_SECONDS and sys.stderr.isatty():
            with click.progressbar(results, length=count, label="Checking", file=sys.stderr) as bar:
                bar.update(len(done))
                done += bar
    return done
