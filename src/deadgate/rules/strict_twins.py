"""A lenient run of a check beside a strict one, which would catch the same defect."""

import re
from itertools import takewhile

from deadgate.catalog.catalog import Argv, Tool
from deadgate.catalog.roles import OPAQUE, Role
from deadgate.expressions.syntax import unparse
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import marker
from deadgate.shell.outline import calls_in
from deadgate.simulate.arguments import selection
from deadgate.simulate.commands import command_trials
from deadgate.simulate.escapes import Escape
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import job_tools, tools_of
from deadgate.workflow.model import Job, Step, Workflow
from deadgate.workflow.nodes import value_of

_CHANGES_SETTING = re.compile(r"(?m)\b(?:cd|pushd|export) |^\s{0,40}\w+=\S* +\w")


def has_strict_twin(project: Project, workflow: Workflow, job: Job, escape: Escape, *, on_purpose: bool) -> bool:
    target = escape.target
    if target.tool.role is not Role.VERDICT:
        return False
    lost = [
        each.target
        for each in command_trials(project, workflow).escapes
        if each.owner is job and each.target.tool.name == target.tool.name
    ]
    if target.weakness:  # as in "errors stop the build, and style is advice"
        return sum(each.name == target.tool.name for _, each in job_tools(project, workflow, job)) > len(lost)
    if target.call is None or len(target.trail) > 1:
        return False
    step = target.trail[0]
    written = set(_runs_of(project, step, target.tool))
    wanted = written.pop() if len(written) == 1 else _chosen(target.call.argv)

    def strict_runs(other: Step) -> int:
        return _runs_of(project, other, target.tool).count(wanted) - sum(each.trail[0] is other for each in lost)

    # Leniency that is written out may be for one leg or input; a pipe is excused only by a run just before it.
    alternatives = [each for each in job.steps if "if" in each.node] if "if" in step.node else [step]
    earlier = [each for each in _checks_before(project, workflow, job, step) if "if" not in each.node]
    near = earlier + alternatives * on_purpose
    return any(_is_set_up_alike(step, each) and strict_runs(each) > 0 for each in near)


def _runs_of(project: Project, step: Step, tool: Tool) -> list[tuple[str, ...]]:
    template = parse_template(step.run)
    script = template.filled([marker(unparse(hole.expression)) for hole in template.holes])
    return [_chosen(argv) for argv in calls_in(script, project.catalog) if project.catalog.tool(argv).name == tool.name]


def _chosen(argv: Argv) -> tuple[str, ...]:
    own = list(takewhile("--".__ne__, argv)) if argv[0] == "cargo" and "clippy" in argv else argv
    return tuple(selection(own))


def _checks_before(project: Project, workflow: Workflow, job: Job, step: Step) -> list[Step]:
    """The steps just before this one, back to any that could have changed what is checked."""

    def changes_nothing(other: Step) -> bool:
        return not any(
            tool.role in OPAQUE | {Role.CHORE, Role.CHECKOUT} for tool in tools_of(project, workflow, job, other)
        )

    return list(takewhile(changes_nothing, reversed(job.steps[: job.steps.index(step) + 1])))[1:]


def _is_set_up_alike(step: Step, other: Step) -> bool:
    same_keys = all(
        value_of(step.node.get(key)) == value_of(other.node.get(key)) for key in ("env", "working-directory")
    )
    return same_keys and not _CHANGES_SETTING.search(f"{step.run}\n{other.run}")
