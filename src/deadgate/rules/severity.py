"""How much a lost exit status matters: whether the command is a verdict, and whether losing it looks deliberate."""

import re

from deadgate.catalog.catalog import words_in
from deadgate.catalog.roles import OPAQUE, VERIFYING, Role
from deadgate.findings import Level, Place
from deadgate.rules.intent import comments_on, excuses, has_lenient_name, is_advisory
from deadgate.rules.other_routes import has_other_route, later_roles
from deadgate.settings.model import lists_job
from deadgate.shell.host import Guard
from deadgate.simulate.escapes import Escape, Trace
from deadgate.simulate.gates import precedes_merging
from deadgate.simulate.names import required_jobs
from deadgate.simulate.planting import is_negated_probe
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import is_named_as_check
from deadgate.workflow.model import Workflow

_GATHERING = frozenset(
    """report reports generate collect summary show print dump debug logs baseline base warm warmup cache
    prefetch fix autofix update regenerate bless stats metrics coverage diagnostics annotate annotations
    apply bump sync snapshots profile pgo""".split()
)
_STYLE = frozenset({"fmt", "format", "formatting", "style", "rustfmt"})
_SHRUGS = re.compile(
    r"(?i)::(warning|notice)|\bwarn|continu|ignor|non.?(fatal|blocking)|expected|anyway|not (fatal|blocking)|allowed"
)
_WORK = VERIFYING | OPAQUE | {Role.PUBLISH, Role.REQUEST}
_PASSIVE = frozenset({Role.FILTER, Role.OUTPUT, Role.CHORE, Role.PROBE, Role.WORKTREE})


def level_of(
    project: Project, workflow: Workflow | None, escape: Escape, place: Place, *, on_purpose: bool
) -> Level | None:
    """`on_purpose`: the status is thrown away in so many words. None where it is not worth even a note."""
    role, job = escape.target.tool.role, escape.job
    if escape.faulty.exports != escape.healthy.exports and (role in VERIFYING or escape.faulty.tolerated_by):
        return None  # an output tells later jobs, whose business it now is
    tries = _announces_error(escape)
    if not (tries or _is_verdict(project, workflow, escape)):
        shrugged_off = on_purpose and not escape.faulty.tolerated_by and role not in VERIFYING
        handled = shrugged_off or (_reacts(escape) and role is not Role.WORK)
        return "note" if role in _WORK and not handled else None
    if has_other_route(project, workflow, escape) or _looks_deliberate(project, workflow, escape, place, on_purpose):
        return "note"
    required = workflow is not None and job is not None and job.key in required_jobs(project, workflow)
    return "error" if tries or required else "warning"


def _extra_output(trace: Trace, other: Trace) -> str:
    usual = set(other.printed)
    return "".join([line for line in trace.printed if line not in usual])


def _announces_error(escape: Escape) -> bool:
    return "::error" in _extra_output(escape.faulty, escape.healthy) and not escape.faulty.tolerated_by


def _is_verdict(project: Project, workflow: Workflow | None, escape: Escape) -> bool:
    target, call = escape.target, escape.target.call
    role, step = target.tool.role, target.trail[-1]
    guards = {frame.guard for frame in call.frames} if call else set()
    named = is_named_as_check(project, step.labels)
    if target.weakness:
        rewrites = target.weakness["effect"] == "rewrites"
        job_labels = escape.job.labels if escape.job else ""
        return (
            not rewrites or named or project.catalog.promises_check(job_labels) or bool(words_in(job_labels) & _STYLE)
        )
    if is_negated_probe(target):
        return True
    if role in VERIFYING and call is None and target.tool.guessed:
        # An action called `check-permission` or `build-number` answers a question.
        return project.catalog.promises_check(" ".join(words_in(target.tool.name) - {"check", "checks"}))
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
        return named and polls and not later_roles(project, workflow, escape) & (VERIFYING | OPAQUE | {Role.REQUEST})
    is_only_work = not any(tool.role in VERIFYING | OPAQUE for tool in escape.faulty.tools)
    return role is Role.SCRIPT and named and guards == {Guard.PIPE} and is_only_work


def _reacts(escape: Escape) -> bool:
    """Whether the failure makes anything happen beyond printing."""
    faulty, healthy = escape.faulty, escape.healthy
    extra_tools = [tool for tool in faulty.tools if tool not in healthy.tools and tool.role not in _PASSIVE]
    return bool(extra_tools) or any(step not in healthy.steps for step in faulty.steps)


def _looks_deliberate(
    project: Project, workflow: Workflow | None, escape: Escape, place: Place, on_purpose: bool
) -> bool:
    target, call = escape.target, escape.target.call
    step = target.trail[-1]
    job = escape.job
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
    target, tolerant, job = escape.target, escape.faulty.tolerated_by, escape.job
    step = target.trail[-1]
    if any(has_lenient_name(each.labels) or excuses(comments_on(each)) for each in target.trail):
        return True
    if on_purpose and (has_lenient_name(step.node.text("if")) or "|| ${{" in step.run):
        return True
    if on_purpose and job and (is_advisory(project, job) or excuses(job.header_comments)):
        return True
    if tolerant:
        line = tolerant.place_of_key("continue-on-error").line
        commented = line > tolerant.node.line and bool(tolerant.source.comments(line, line))
        return commented or tolerant.node.text("continue-on-error") != "true"
    if target.weakness and target.call is None and target.weakness["effect"] == "silenced":
        # The input says so by name, and no step tries to raise the failure.
        return not any(reader.run for reader in escape.faulty.readers)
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
