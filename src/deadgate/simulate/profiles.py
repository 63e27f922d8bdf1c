"""The options that a login shell gets from its profile, which an earlier step may have written."""

import re
from collections.abc import Iterable

from deadgate.shell.invocation import Interpreter
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import tools_of
from deadgate.workflow.model import Job, Step, steps_in

_WRITES_OPTIONS = re.compile(r"set -\w*[eo].{0,80}[/.](?:bash_)?profile")


def with_profile(project: Project, interpreter: Interpreter, job: Job | None, beside: list[Step]) -> Interpreter:
    """`beside` are the steps of the same job or action. An action on its own could be part of any job."""
    if interpreter.options.isdisjoint({"l", "login"}):
        return interpreter
    others = job.steps if job else [step for each in project.repository.workflows for _, step in steps_in(each)]
    if not _makes_strict(project, [*beside, *others]):
        return interpreter
    return interpreter._replace(options=interpreter.options | {"errexit", "pipefail"})


def _makes_strict(project: Project, steps: Iterable[Step]) -> bool:
    return any(
        _WRITES_OPTIONS.search(step.run)
        if step.run
        else any(tool.name in project.catalog.strict_profiles for tool in tools_of(project, None, None, step))
        for step in steps
    )
