"""`deadgate [PATH]...`"""

import os
from functools import partial
from typing import Any

import click

from deadgate.check.batch import spread
from deadgate.check.examine import Examined, examine
from deadgate.check.settle import settle
from deadgate.cli.common import Invocation, common_options, crash_report, echo, with_progress
from deadgate.errors import InputError
from deadgate.findings import Report
from deadgate.report.annotations import render_annotations
from deadgate.report.json_format import render_json
from deadgate.report.text import render_summary, render_text
from deadgate.rules.registry import RULES
from deadgate.settings.baseline import apply_baseline, baseline_of, read_baseline
from deadgate.spelling import nearest


def _rule_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> set[str]:
    names = {name.strip().lower() for listed in given for name in listed.split(",") if name.strip()}
    for name in names - RULES.keys():
        raise click.BadParameter(f"there is no rule {name!a}{nearest(name, RULES)}")
    return names


def complete_rule(_: click.Context, __: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in RULES if name.startswith(incomplete)]


_RULE_LIST: dict[str, Any] = {
    "multiple": True,
    "metavar": "RULE[,RULE]",
    "callback": _rule_names,
    "shell_complete": complete_rule,
}


@click.command(short_help="Check workflows (the default command).")
@common_options("text", "json", "sarif", "github")
@click.option("--pedantic", is_flag=True, help="Show notes too.")
@click.option("--quiet", "-q", is_flag=True, help="Print findings and errors, and nothing else.")
@click.option("--select", help="Run only these rules.", **_RULE_LIST)
@click.option("--ignore", help="Do not run these rules.", **_RULE_LIST)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "undecided"]),
    default="warning",
    show_default=True,
    help="The least that gives exit status 1.",
)
@click.option("--baseline", type=click.Path(dir_okay=False), metavar="FILE", help="Accept the findings listed in FILE.")
@click.option(
    "--write-baseline",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Accept today's findings, and list them in FILE.",
)
@click.option("--fix", is_flag=True, help="Apply the fixes that can be proven.")
@click.option("--diff", is_flag=True, help="Print those fixes as a patch, and change nothing.")
def check(
    pedantic: bool,
    quiet: bool,
    select: set[str],
    ignore: set[str],
    fail_on: str,
    baseline: str | None,
    write_baseline: str | None,
    fix: bool,
    diff: bool,
    **common: Any,
) -> None:
    """Check workflows for gates, steps and conditions that cannot fail."""
    if diff and (fix or write_baseline or common["output_format"] != "text"):
        raise click.UsageError("--diff prints a patch, so it cannot go with --fix, --write-baseline or --format")
    if fix and "-" in common["paths"]:
        raise click.UsageError("--fix cannot write to standard input; use --diff")
    invocation = Invocation(**common)
    invocation.options.rules = frozenset(select or RULES) - ignore
    if not invocation.options.rules:
        raise click.UsageError("--select and --ignore leave no rule to run")
    accepted = read_baseline(baseline) if baseline and not write_baseline else []
    patches = ""
    if fix or diff:
        from deadgate.cli.fixing import run_fixes

        patches = run_fixes(invocation, accepted, write=fix, pedantic=pedantic, quiet=quiet)
    work = partial(examine, options=invocation.options)
    parts = spread(
        work,
        invocation.targets,
        processes=invocation.processes,
        split=True,
        on_crash=lambda target: Examined(crash_report(target)),
    )
    report = settle(with_progress(parts, quiet=quiet))
    invocation.complete(report)
    if write_baseline:
        accepted = _write_baseline(report, write_baseline)
    apply_baseline(report, accepted)
    invocation.emit(patches if diff else _rendered(report, invocation.format, pedantic, quiet), report)
    if invocation.output and not quiet and report.files:
        echo(render_summary(report, pedantic=pedantic), err=True)
    raise SystemExit(_exit_status(report, fail_on))


def _write_baseline(report: Report, path: str) -> list[dict[str, Any]]:
    from deadgate.cli.writing import write_atomically

    if report.errors:
        report.remarks.append(f"{path} was not written, since not everything could be read")
        return []
    if os.path.isfile(path) and os.path.getsize(path):
        try:
            read_baseline(path)
        except InputError as error:
            raise InputError(f"{error.message}; it is left as it is", path) from None
    write_atomically(path, baseline_of(report))
    return read_baseline(path)


def _rendered(report: Report, output_format: str, pedantic: bool, quiet: bool) -> str:
    if output_format == "sarif":
        from deadgate.report.sarif import render_sarif

        return render_sarif(report, pedantic=pedantic)
    if output_format == "json":
        return render_json(report, pedantic=pedantic)
    return (render_annotations if output_format == "github" else render_text)(report, pedantic=pedantic, quiet=quiet)


def _exit_status(report: Report, fail_on: str) -> int:
    failing = ("error",) if fail_on == "error" else ("error", "warning")
    found = any(finding.level in failing for finding in report.findings) or (
        fail_on == "undecided" and report.undecided
    )
    return 2 if report.errors else int(bool(found))
