"""Ways to red that are likely, but that playing one job cannot show. Each lowers a finding to a note."""

from deadgate.catalog.catalog import words_in
from deadgate.catalog.roles import OPAQUE, VERIFYING, Role
from deadgate.rules.strict_twins import has_strict_twin
from deadgate.simulate.escapes import Escape, mentions
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import job_tools, roles_of, tools_of
from deadgate.workflow.model import Job, Step, Workflow

_MAY_JUDGE = VERIFYING | OPAQUE | {Role.ASSERTION, Role.REPORT}
_ABOUT_CHANGES = frozenset("diff cmp dirty clean changes changed unchanged uncommitted modified porcelain git".split())
_NEEDS_A_BUILD = VERIFYING | OPAQUE | {Role.PUBLISH, Role.UPLOAD}


def has_other_route(project: Project, workflow: Workflow | None, escape: Escape) -> bool:
    target, job = escape.target, escape.job
    if target.tool.role is Role.BUILD and later_roles(project, workflow, escape) & _NEEDS_A_BUILD:
        return True
    if target.weakness and target.weakness["effect"] == "rewrites" and _may_see_changes(project, workflow, escape):
        return True
    to_code_scanning = any("upload-sarif" in step.uses for step in _later_steps(escape))
    if to_code_scanning and "sarif" in target.trail[-1].run.lower():
        return True
    if workflow is None or job is None:
        return False
    receivers = _receivers(project, workflow, job) if Role.UPLOAD in later_roles(project, workflow, escape) else []
    if any(_judges_files(project, workflow, each, escape.faulty.files) for each in receivers):
        return True
    on_purpose = bool(target.weakness or escape.faulty.tolerated_by or (target.call and target.call.tested))
    if has_strict_twin(project, workflow, job, escape, on_purpose=on_purpose):
        return True
    # The rest are taken on trust, so only where the author plainly chose to let the job go on.
    return on_purpose and (
        bool(receivers)
        or escape.faulty.overlapped
        or any(_judges_reports(project, workflow, job, step) for step in _later_steps(escape))
    )


def _later_steps(escape: Escape) -> list[Step]:
    steps = escape.owner.steps
    return steps[steps.index(escape.target.trail[0]) + 1 :]


def later_roles(project: Project, workflow: Workflow | None, escape: Escape) -> set[Role]:
    later = {tool.role for step in _later_steps(escape) for tool in tools_of(project, workflow, escape.job, step)}
    return later | {tool.role for tool in escape.faulty.tools}


def _may_see_changes(project: Project, workflow: Workflow | None, escape: Escape) -> bool:
    """Whether a later program that cannot be read is named for looking at the working tree."""
    later = [
        (tool, step.labels) for step in _later_steps(escape) for tool in tools_of(project, workflow, escape.job, step)
    ]
    return any(
        words_in(f"{tool.name} {labels}") & _ABOUT_CHANGES
        for tool, labels in [*later, *((tool, "") for tool in escape.faulty.tools)]
        if tool.role in _MAY_JUDGE or (tool.role is Role.CHORE and "check" in words_in(tool.name))
    )


def _receivers(project: Project, workflow: Workflow, job: Job) -> list[Job]:
    """The later jobs that download artifacts."""
    later = (workflow.jobs[key] for key in workflow.graph.descendants([job.key]))
    return [each for each in later if Role.DOWNLOAD in roles_of(project, workflow, each)]


def _judges_files(project: Project, workflow: Workflow, job: Job, files: set[str]) -> bool:
    return any(
        step and tool.role in _MAY_JUDGE and mentions(step, files) for step, tool in job_tools(project, workflow, job)
    )


def _judges_reports(project: Project, workflow: Workflow, job: Job, step: Step) -> bool:
    tools = tools_of(project, workflow, job, step)
    judges = any(tool.role is Role.ASSERTION or (tool.role is Role.VERDICT and tool.guessed) for tool in tools)
    return judges and not words_in(step.run).isdisjoint({"results", "reports", "junit", "surefire"})
