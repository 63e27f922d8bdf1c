"""The options that a login shell gets from its profile, which an earlier step may have written."""

import re

from deadgate.shell.invocation import Interpreter, split_options
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import tools_of
from deadgate.workflow.model import Job, Step, steps_in

_WRITES_OPTIONS = re.compile(r"set (-[\w -]{1,40}).{0,80}[/.](?:bash_)?profile")


def with_profile(project: Project, interpreter: Interpreter, job: Job | None, beside: list[Step]) -> Interpreter:
    """`beside` are the steps of the same job or action. An action on its own could be part of any job."""
    if interpreter.options.isdisjoint({"l", "login"}):
        return interpreter
    others = job.steps if job else [step for each in project.repository.workflows for _, step in steps_in(each)]
    written = {option for step in (*beside, *others) for option in _written_by(project, step)}
    return interpreter._replace(options=interpreter.options | written)


def _written_by(project: Project, step: Step) -> list[str]:
    if step.run:
        changes = [split_options(words.split())[0] for words in _WRITES_OPTIONS.findall(step.run)]
        return [option for each in changes for option, on in each.items() if on]
    strict = any(tool.name in project.catalog.strict_profiles for tool in tools_of(project, None, None, step))
    return ["errexit", "pipefail"] * strict
