"""How much a lost exit status matters: whether the command is a verdict, and whether losing it looks deliberate."""

import re

from deadgate.catalog.catalog import words_in
from deadgate.catalog.roles import OPAQUE, VERIFYING, Role
from deadgate.findings import Level, Place
from deadgate.rules.intent import comments_on, excuses, has_lenient_name, is_advisory
from deadgate.settings.model import lists_job
from deadgate.shell.host import Guard
from deadgate.simulate.commands import command_trials
from deadgate.simulate.gates import precedes_merging
from deadgate.simulate.names import required_jobs
from deadgate.simulate.planting import Escape, Trace, is_negated_probe
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import is_named_as_check, roles_of, tools_of
from deadgate.workflow.model import Job, Step, Workflow

_GATHERING = frozenset(
    """report reports generate collect summary show print dump debug logs baseline base warm warmup cache
    prefetch fix autofix update regenerate bless stats metrics coverage diagnostics annotate annotations
    apply bump sync snapshots profile pgo""".split()
)
_SHRUGS = re.compile(
    r"(?i)::(warning|notice)|\bwarn|continu|ignor|non.?(fatal|blocking)|expected|anyway|not (fatal|blocking)|allowed"
)
_NEEDS_A_BUILD = VERIFYING | OPAQUE | {Role.PUBLISH, Role.UPLOAD}
_PASSIVE = frozenset({Role.FILTER, Role.OUTPUT, Role.CHORE, Role.PROBE, Role.WORKTREE})


def level_of(
    project: Project, workflow: Workflow | None, escape: Escape, place: Place, *, on_purpose: bool
) -> Level | None:
    """`on_purpose`: the status is thrown away in so many words. None where it is not worth even a note."""
    target = escape.target
    job = escape.owner if isinstance(escape.owner, Job) else None
    if escape.faulty.exports != escape.healthy.exports and (
        target.tool.role in VERIFYING or escape.faulty.tolerated_by
    ):
        return None  # an output tells later jobs, whose business it now is
    tries = _announces_error(escape)
    if not (tries or _is_verdict(project, workflow, escape)):
        is_work = target.tool.role in OPAQUE | {Role.PUBLISH, Role.REQUEST} or target.tool.role in VERIFYING
        handled = on_purpose and not escape.faulty.tolerated_by and target.tool.role not in VERIFYING
        return (
            "note" if is_work and not handled and not (_reacts(escape) and target.tool.role is not Role.WORK) else None
        )
    if _has_other_route(project, workflow, escape) or _looks_deliberate(project, workflow, escape, place, on_purpose):
        return "note"
    required = workflow is not None and job is not None and job.key in required_jobs(project, workflow)
    return "error" if tries or required else "warning"


def _extra_output(trace: Trace, other: Trace) -> str:
    usual = set(other.printed)
    return "".join([line for line in trace.printed if line not in usual])


def _announces_error(escape: Escape) -> bool:
    return "::error" in _extra_output(escape.faulty, escape.healthy) and not escape.faulty.tolerated_by


def _later_steps(escape: Escape) -> list[Step]:
    steps = escape.owner.steps
    return steps[steps.index(escape.target.trail[0]) + 1 :]


def _later_roles(project: Project, workflow: Workflow | None, escape: Escape) -> set[Role]:
    job = escape.owner if isinstance(escape.owner, Job) else None
    later = {tool.role for step in _later_steps(escape) for tool in tools_of(project, workflow, job, step)}
    return later | {tool.role for tool in escape.faulty.tools}


def _is_verdict(project: Project, workflow: Workflow | None, escape: Escape) -> bool:
    target, call = escape.target, escape.target.call
    role, step = target.tool.role, target.trail[-1]
    guards = {frame.guard for frame in call.frames} if call else set()
    named = is_named_as_check(project, step.labels)
    if target.weakness:
        rewrites = target.weakness["effect"] == "rewrites"
        job_named = isinstance(escape.owner, Job) and bool(
            project.catalog.promises_check(escape.owner.labels)
            or words_in(escape.owner.labels) & {"fmt", "format", "formatting", "style", "rustfmt"}
        )
        return not rewrites or named or job_named
    if is_negated_probe(target):
        return True
    if role in VERIFYING:
        # A name is weak evidence for a command that is asked a question, or for a value.
        asked = target.tool.guessed and bool(
            guards & {Guard.CONDITION, Guard.ARGUMENT, Guard.ASSIGNMENT, Guard.BACKGROUND}
        )
        return not asked and not (role is Role.BUILD and guards & {Guard.ARGUMENT, Guard.ASSIGNMENT})
    checks = [sum(tool.role is Role.VERDICT for tool in trace.tools) for trace in (escape.faulty, escape.healthy)]
    if role is Role.SCRIPT and checks[0] == 0 < checks[1] and Guard.ARGUMENT in guards:
        return True  # it chooses what gets checked
    if escape.faulty.tolerated_by:
        return role is Role.WORK and bool(escape.faulty.readers)
    if role is Role.REQUEST:
        polls = Guard.CONDITION in guards or Guard.AND in guards
        return named and polls and not _later_roles(project, workflow, escape) & (VERIFYING | OPAQUE | {Role.REQUEST})
    is_only_work = not any(tool.role in VERIFYING | OPAQUE for tool in escape.faulty.tools)
    return role is Role.SCRIPT and named and guards == {Guard.PIPE} and is_only_work


def _reacts(escape: Escape) -> bool:
    """Whether the failure makes anything happen beyond printing."""
    faulty, healthy = escape.faulty, escape.healthy
    extra_tools = [tool for tool in faulty.tools if tool not in healthy.tools and tool.role not in _PASSIVE]
    return bool(extra_tools) or any(step not in healthy.steps for step in faulty.steps)


def _judges_reports(project: Project, workflow: Workflow, job: Job, step: Step) -> bool:
    tools = tools_of(project, workflow, job, step)
    judges = any(tool.role is Role.ASSERTION or (tool.role is Role.VERDICT and tool.guessed) for tool in tools)
    return judges and not words_in(step.run).isdisjoint({"results", "reports", "junit", "surefire"})


def _has_other_route(project: Project, workflow: Workflow | None, escape: Escape) -> bool:
    """Ways to red that are likely, but that the simulation cannot show."""
    target = escape.target
    job = escape.owner if isinstance(escape.owner, Job) else None
    if target.tool.role is Role.BUILD and _later_roles(project, workflow, escape) & _NEEDS_A_BUILD:
        return True
    to_code_scanning = any("upload-sarif" in step.uses for step in _later_steps(escape))
    if to_code_scanning and "sarif" in target.trail[-1].run.lower():
        return True
    if (
        workflow is None
        or job is None
        or not (target.weakness or escape.faulty.tolerated_by or (target.call and target.call.tested))
    ):
        return False
    if escape.faulty.overlapped or any(_judges_reports(project, workflow, job, step) for step in _later_steps(escape)):
        return True
    dependents = (workflow.jobs[key] for key in workflow.graph.dependents[job.key])
    if Role.UPLOAD in _later_roles(project, workflow, escape) and any(
        Role.DOWNLOAD in roles_of(project, workflow, each) for each in dependents
    ):
        return True
    # A lenient run beside a strict one, as in "errors stop the build, and style is advice".
    runs = sum(tool.name == target.tool.name for step in job.steps for tool in tools_of(project, workflow, job, step))
    lenient = sum(
        each.owner is job and each.target.tool.name == target.tool.name
        for each in command_trials(project, workflow).escapes
    )
    return bool(target.weakness) and target.tool.role is Role.VERDICT and runs > lenient


def _looks_deliberate(
    project: Project, workflow: Workflow | None, escape: Escape, place: Place, on_purpose: bool
) -> bool:
    target, call = escape.target, escape.target.call
    step = target.trail[-1]
    job = escape.owner if isinstance(escape.owner, Job) else None
    if (target.weakness or {}).get("unsure") or (target.script and target.script.unsure and call and not call.errexit):
        return True
    if job and (job.may_be_tolerated or lists_job(project.settings.advisory, job.source.path, job.id)):
        return True
    guards = {frame.guard for frame in call.frames} if call else set()
    written_out = on_purpose or bool(target.weakness)
    if not (written_out or guards & {Guard.OR, Guard.CONDITION} or (not guards and "$?" in step.run)):
        # Nobody loses a status in a pipe because the job is called "nightly": only a word about this line counts.
        return excuses(step.source.comments(place.line, place.line)) and "pipefail" not in step.run
    if _is_declared_lenient(project, escape, place, on_purpose):
        return True
    if _announces_error(escape):
        return False
    return _is_put_to_other_use(project, escape, written_out) or (
        written_out and workflow is not None and not precedes_merging(project, workflow)
    )


def _is_declared_lenient(project: Project, escape: Escape, place: Place, on_purpose: bool) -> bool:
    """By a name, a comment, or a switch that is set leg by leg."""
    target, tolerant, owner = escape.target, escape.faulty.tolerated_by, escape.owner
    step = target.trail[-1]
    if any(has_lenient_name(each.labels) or excuses(comments_on(each)) for each in target.trail):
        return True
    if on_purpose and isinstance(owner, Job) and (is_advisory(project, owner) or excuses(owner.header_comments)):
        return True
    if tolerant:
        line = tolerant.place_of_key("continue-on-error").line
        commented = line > tolerant.node.line and bool(tolerant.source.comments(line, line))
        return commented or tolerant.node.text("continue-on-error") != "true"
    if target.weakness and target.call is None and target.weakness["effect"] == "silenced":
        return not any(
            reader.run for reader in escape.faulty.readers
        )  # an input that says so by name, and no step to raise it
    return (
        on_purpose
        and place.line > step.place_of_key("run").line + 1
        and bool(step.source.comments(place.line, place.line))
    )


def _is_put_to_other_use(project: Project, escape: Escape, written_out: bool) -> bool:
    """The command is run for what it prints or to learn something, or its failure is dealt with short of failing."""
    faulty, healthy, call = escape.faulty, escape.healthy, escape.target.call
    labels = escape.target.trail[-1].labels
    words = words_in(labels)
    if words & {"base", "baseline"} or _reacts(escape):
        return True
    if _SHRUGS.search(_extra_output(faulty, healthy) + _extra_output(healthy, faulty)):
        return True
    if faulty.tolerated_by and faulty.readers:
        return False
    gathers = bool(words & _GATHERING) and not is_named_as_check(project, labels)
    keeps_output = written_out and bool(
        call and call.captured and all(frame.guard is not Guard.PIPE for frame in call.frames)
    )
    return gathers or keeps_output or (faulty.saved != healthy.saved and not faulty.tolerated_by and not faulty.readers)
