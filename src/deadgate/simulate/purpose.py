"""What steps and jobs are for, from the catalog's roles of the commands and actions in them."""

import re
from collections.abc import Iterator

from deadgate import limits
from deadgate.catalog.catalog import Tool, action_name, words_in
from deadgate.catalog.roles import OPAQUE, VERIFYING, Role
from deadgate.expressions.syntax import Reference
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import opaque
from deadgate.shell.outline import UNREADABLE, tools_in
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.shells import script_of
from deadgate.simulate.situation import may_run_on_windows
from deadgate.workflow.model import Job, Step, Workflow, is_local

_NOT_A_CHECK = re.compile(r"(?i)check ?out|check (if|whether|for)\b")
_HOLE = opaque("hole")
_RELEASE_WORDS = frozenset({"release", "publish", "deploy", "deployment", "announce", "promote"})
_AFTERWARDS_WORDS = frozenset(
    """notify notification notifications slack discord alert report summary summarize comment cleanup clean
    teardown destroy stop metrics telemetry issue label cancel retry rerun""".split()
)
_WINDOWS_ONLY = re.compile(r"(?i)(?!.*(ubuntu|linux|macos)).*windows", re.DOTALL)


@remembered
def tools_of(project: Project, workflow: Workflow | None, job: Job | None, step: Step) -> tuple[Tool, ...]:
    return tuple(_tools(project, workflow, job, step))


def _tools(project: Project, workflow: Workflow | None, job: Job | None, step: Step) -> Iterator[Tool]:
    catalog = project.catalog

    def platform() -> str:
        return "Windows" if job and _WINDOWS_ONLY.match(" ".join(job.node.texts("runs-on"))) else ""

    if script := script_of(step, workflow, job, catalog, platform):
        template = parse_template(script.text)
        language = "bash" if "${{" in script.interpreter.description else script.interpreter.language
        text = template.filled([_HOLE] * len(template.holes))
        tools = list(tools_in(language, text, catalog))
        for_windows = UNREADABLE in tools and job is not None and may_run_on_windows(job)
        yield from tools_in("powershell", text, catalog) if for_windows else tools
    elif is_local(step.uses):
        yield from _tools_of_action(project, step.uses)
    elif step.uses:
        name = action_name(step.uses)
        role = catalog.action_role(step.uses)
        if step.input(catalog.publishing_inputs.get(name, "")) not in ("", "false"):
            role = Role.PUBLISH
        yield Tool(role, name, guessed=not catalog.lists_action(step.uses))


def _tools_of_action(project: Project, uses: str) -> tuple[Tool, ...]:
    key = ("tools of", uses)
    if key not in project.answers:
        project.answers[key] = (Tool(Role.UNKNOWN, uses),)  # what an action that calls itself finds
        if action := project.repository.composite_action(uses):
            found = (tool for step in action.steps for tool in tools_of(project, None, None, step))
            project.answers[key] = tuple(dict.fromkeys(found))
        else:
            project.answers[key] = (
                Tool(project.catalog.role_of_name(uses.rpartition("/")[2]) or Role.UNKNOWN, uses, True),
            )
    tools: tuple[Tool, ...] = project.answers[key]
    return tools


def job_tools(
    project: Project, workflow: Workflow, job: Job, seen: set[Workflow] | None = None
) -> Iterator[tuple[Step | None, Tool]]:
    """Lazily, since most questions are answered by the first few steps. A called workflow's tools have no step."""
    for step in job.steps:
        for tool in tools_of(project, workflow, job, step):
            yield step, tool
    if not job.uses:
        return
    seen = set() if seen is None else seen
    callee = project.repository.called_workflow(job.uses)
    if callee is None or len(seen) > limits.CALL_DEPTH * 5:
        file = job.callee.rpartition("/")[2]
        role = project.catalog.role_of_name(file)
        yield None, Tool(role if role and role in (*VERIFYING, Role.PUBLISH) else Role.UNKNOWN, job.uses, guessed=True)
    elif callee not in seen:
        seen.add(callee)
        for inner in callee.jobs.values():
            for _, tool in job_tools(project, callee, inner, seen):
                yield None, tool


@remembered
def roles_of(project: Project, workflow: Workflow, job: Job) -> frozenset[Role]:
    return frozenset(tool.role for _, tool in job_tools(project, workflow, job))


def step_verifies(project: Project, workflow: Workflow | None, job: Job | None, step: Step) -> bool:
    roles = {tool.role for tool in tools_of(project, workflow, job, step)}
    return bool(roles & VERIFYING) or (
        bool(roles & (OPAQUE | {Role.ASSERTION})) and is_named_as_check(project, step.labels)
    )


def is_named_as_check(project: Project, labels: str) -> bool:
    return project.catalog.role_of_name(_NOT_A_CHECK.sub("", labels)) is Role.VERDICT


@remembered
def verifies(project: Project, workflow: Workflow, job: Job) -> bool:
    """Whether a job is a check: it tests, lints or builds, and is not a release."""
    if is_release(project, workflow, job):
        return False
    tools = (tool for _, tool in job_tools(project, workflow, job))
    decides = "outputs" in job.node  # a job that is asked a question, and is often called "check-something"
    if any(tool.role in VERIFYING and not (tool.guessed and decides) for tool in tools):
        return True
    if decides:
        return False
    promises = project.catalog.promises_check(job.labels) and not is_named_as_follow_up(job)
    named = promises or project.catalog.role_of_name(job.labels) is Role.BUILD
    judges_needs = any(map(reads_result, job.references)) or any("outcome" in read for read in job.condition.references)
    works = roles_of(project, workflow, job) & (OPAQUE if judges_needs else OPAQUE | {Role.ASSERTION})
    return bool(named and works) or any(step_verifies(project, workflow, job, step) for step in job.steps)


def may_verify(project: Project, workflow: Workflow, job: Job) -> bool:
    """Whether a job is a check, or runs a script of the project that nothing says is anything else."""
    if verifies(project, workflow, job):
        return True
    roles = roles_of(project, workflow, job)
    other_ends = {Role.PUBLISH, Role.NOTIFY, Role.POLL, Role.WORKTREE}
    unnamed = project.catalog.role_of_name(job.labels) is None and not is_named_as_follow_up(job)
    return Role.SCRIPT in roles and not roles & other_ends and "outputs" not in job.node and unnamed


def could_be_a_check(project: Project, workflow: Workflow, job: Job) -> bool:
    """Wider still: a job that works on the code, and is not plainly for something else."""
    if may_verify(project, workflow, job):
        return True
    roles = roles_of(project, workflow, job)
    on_code = Role.CHECKOUT in roles or bool(job.uses) or project.catalog.promises_check(job.labels)
    other_ends = roles & {Role.PUBLISH, Role.NOTIFY} or "outputs" in job.node or is_named_as_follow_up(job)
    return on_code and not other_ends


def is_release(project: Project, workflow: Workflow, job: Job) -> bool:
    if project.catalog.promises_check(job.labels) and "publish" not in words_in(job.labels):
        return False
    roles = roles_of(project, workflow, job)
    return Role.PUBLISH in roles or (bool(words_in(job.labels) & _RELEASE_WORDS) and not roles & VERIFYING)


def is_named_as_follow_up(job: Job) -> bool:
    """By its name a notifier, a reporter, clean-up or a release."""
    return bool(words_in(job.labels) & (_AFTERWARDS_WORDS | _RELEASE_WORDS))


def reads_result(reference: Reference) -> bool:
    """Whether a reference can show how a need ended."""
    return reference[0] == "needs" and (len(reference) < 3 or reference[2] != "outputs")
