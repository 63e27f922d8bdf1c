from collections.abc import Iterator
from contextlib import suppress

from deadgate.catalog.catalog import action_name
from deadgate.errors import Undecided
from deadgate.expressions.template import parse_template
from deadgate.findings import Finding, Moment
from deadgate.rules.intent import comments_on, excuses, has_lenient_name
from deadgate.rules.rule import Rule, Unit
from deadgate.rules.swallowed import Loss, Swallowed, swallowed_rule
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import is_named_as_check
from deadgate.workflow.model import steps_in
from deadgate.workflow.nodes import place_in


def _describe(found: Swallowed) -> tuple[str, str, str]:
    weakness = found.escape.target.weakness or {}
    usual = (
        "it repairs the files and exits 0" if weakness["effect"] == "rewrites" else "it reports the defect and exits 0"
    )
    return (
        f"{found.subject} cannot fail on what it finds",
        weakness.get("because", usual),
        weakness.get("advice", "make it exit non-zero"),
    )


def _annotating_scripts(project: Project, unit: Unit) -> Iterator[Finding]:
    for job, step in steps_in(unit):
        script = step.node.map("with").scalar("script") if action_name(step.uses) == "actions/github-script" else None
        if not script or "core.error" not in script.value:
            continue
        from deadgate.shell.javascript.tree import error_that_cannot_fail

        template = parse_template(script.value)
        with suppress(Undecided):
            if found := error_that_cannot_fail(template.filled(["hole"] * len(template.holes))):
                place = place_in(step.source, script, *found)
                meant = (
                    is_named_as_check(project, step.labels)
                    and not has_lenient_name(step.labels)
                    and not excuses(comments_on(step))
                )
                yield Finding(
                    "toothless-check",
                    "warning" if meant else "note",
                    place,
                    job.id if job else None,
                    "the script reports an error, but cannot fail",
                    (Moment("`core.error` adds an annotation", place), Moment("the step and the job succeed")),
                    "call `core.setFailed` instead",
                    "this only annotates",
                )


def _check(project: Project, unit: Unit) -> Iterator[Finding]:
    yield from swallowed_rule(Loss.TOOTHLESS, _describe)(project, unit)
    yield from _annotating_scripts(project, unit)


RULE = Rule(
    "toothless-check",
    "As invoked, the tool cannot fail on the defects that it detects.",
    """Many formatters rewrite files and exit 0, and many scanners only print. Nothing is reported when a later command
    fails on the changes or the output, or commits them.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - name: Check formatting
            run: gofmt -l .
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - name: Check formatting
            run: test -z "$(gofmt -l .)"
    """,
    _check,
)
