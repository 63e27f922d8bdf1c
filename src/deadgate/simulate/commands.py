"""Finds every command in a workflow or action whose failure leaves its job green."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from deadgate import limits
from deadgate.catalog.catalog import action_name
from deadgate.catalog.roles import VERIFYING, Role
from deadgate.errors import UNPARSED, Undecided
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import is_known
from deadgate.expressions.values import to_json
from deadgate.expressions.world import World
from deadgate.shell.host import Guard
from deadgate.shell.outline import UNREADABLE
from deadgate.simulate.escapes import Escape
from deadgate.simulate.gates import callers_of, gates_of
from deadgate.simulate.planting import is_negated_probe, plant
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import is_named_as_check, tools_of
from deadgate.simulate.reach import open_scope
from deadgate.simulate.shells import script_of
from deadgate.simulate.situation import Situation, may_run_on_windows
from deadgate.simulate.survey import Target, Trail, survey
from deadgate.workflow.model import Action, Job, Step, Workflow, is_local
from deadgate.workflow.nodes import value_of

# Under errexit, a script with none of these stops at its first failure.
_LOSES_STATUS = re.compile(r"[|&`(]|<<|(?<![\w-])(?:!|set|trap|if|while|until|eval|source|-exec(?:dir)?)(?![\w-])")
# `! grep` on a line of its own, and `git status` asked as if it could say no.
_DOUBTFUL_PROBE = re.compile(r"(?m)^[ \t]{0,40}! |git (?:status|diff)[^|\n]{0,200}\|\||if (?:! )?git (?:status|diff)")
# A program given by its path or by a variable, or a value that is taken from a pipe.
_MAY_BE_WORK = re.compile(r"(?m)(?:^|[(;&|]|if|sudo) {0,40}\"?(?:\$|[\w.-]{0,80}[/\\])|=\"?\$\([^|]{0,400}\|")
_COMMENT = re.compile(r"(?m)^ {0,40}#.*")
_STARTS_SHELL = frozenset({"bash", "sh", "dash", "ssh", "su", "nix-shell"})
_WORD = re.compile(r"[\w.+-]+")
_SELDOM_WORTH_PLANTING = frozenset({Role.REQUEST, Role.UNKNOWN})
_WORTH_PLANTING = VERIFYING | {Role.PUBLISH, Role.WORK, Role.SCRIPT} | _SELDOM_WORTH_PLANTING


@dataclass(slots=True)
class CommandTrials:
    escapes: list[Escape] = field(default_factory=list)
    # A step with a verdict whose fate could not be told, its job, and why.
    undecided: list[tuple[Step, Job | None, str]] = field(default_factory=list)
    quiet: set[Hashable] = field(default_factory=set)


@remembered
def command_trials(project: Project, unit: Workflow | Action) -> CommandTrials:
    trials = CommandTrials()
    workflow = unit if isinstance(unit, Workflow) else None
    situation = Situation(project, workflow, World())
    gates = gates_of(project, workflow) if workflow else {}
    owners: list[Job | Action] = (
        [job for job in unit.jobs.values() if job.key not in gates] if isinstance(unit, Workflow) else [unit]
    )
    for owner in owners:
        if isinstance(owner, Job) and owner.node.text("if") in ("false", "${{ false }}"):
            continue
        for route in _routes(project, owner.steps, (), set()):
            if _deserves_a_look(project, workflow, owner, route):
                for each in _situations(situation, route):
                    _try_step(each, owner, route, trials)
    return trials


def _routes(project: Project, steps: list[Step], above: Trail, seen: set[Hashable]) -> Iterator[Trail]:
    """An action is entered once for each way in which it is used."""
    for step in steps:
        action = project.repository.composite_action(step.uses) if is_local(step.uses) else None
        if action is None or step in above or len(above) >= limits.CALL_DEPTH:
            yield (*above, step)
        elif (way := (action, step.id, step.may_be_tolerated, to_json(value_of(step.node.get("with"))))) not in seen:
            seen.add(way)
            yield from _routes(project, action.steps, (*above, step), seen)


def _situations(alone: Situation, route: Trail) -> Iterator[Situation]:
    """A called workflow may be handed the very command to run, so it is also played as its callers call it."""
    yield alone
    if alone.workflow and re.search(r"(?m)^[ \t]{0,40}\$\{\{ *inputs\.", route[-1].run):
        for workflow, job in callers_of(alone.project, alone.workflow)[:8]:
            caller = Situation(alone.project, workflow, World())
            yield caller.called(job, open_scope(caller, job)) or alone


def _deserves_a_look(project: Project, workflow: Workflow | None, owner: Job | Action, route: Trail) -> bool:
    """A quick test that spares interpreting most steps. It may say yes in vain, but never a wrong no."""
    step, catalog = route[-1], project.catalog
    job = owner if isinstance(owner, Job) else None
    tolerated = any(each.may_be_tolerated for each in route)
    if step.uses and (name := action_name(step.uses)) not in catalog.action_scripts:
        return tolerated or name in catalog.disarming_inputs or name in catalog.action_arguments
    inner_job = job if len(route) == 1 else None
    script = script_of(step, workflow, inner_job, catalog, lambda: "Windows" if job and may_run_on_windows(job) else "")
    if script is None or script.interpreter.language in ("python", "github-script"):
        return False
    template = parse_template(script.text)
    text = _COMMENT.sub("", template.filled(["$_"] * len(template.holes))).strip()
    words = set(_WORD.findall(text))
    named = is_named_as_check(project, step.labels)
    if tolerated or _may_hide_commands(project, text, words) or catalog.may_be_weak(words, named=named):
        return True
    stops_at_failure = "errexit" in script.interpreter.options or not re.search("[\n;]", text)
    if stops_at_failure and not _LOSES_STATUS.search(text):
        return False
    if _DOUBTFUL_PROBE.search(text):
        return True
    if not (named or catalog.may_matter(words) or _MAY_BE_WORK.search(text)):
        return False
    takes_from_pipe = "|" in text and "=" in text and ("$(" in text or "`" in text)
    worth = _WORTH_PLANTING if named or takes_from_pipe else _WORTH_PLANTING - _SELDOM_WORTH_PLANTING
    tools = tools_of(project, workflow, inner_job, step)
    return UNREADABLE in tools or any(tool.role in worth or not is_known(tool.name) for tool in tools)


def _may_hide_commands(project: Project, text: str, words: set[str]) -> bool:
    if not words.isdisjoint(_STARTS_SHELL) or text.startswith("$_") or "\n$_" in text:
        return True
    if "/" in text and any(
        project.repository.exists(path) for path in re.findall(r"(?m)^(?:sudo )?([\w.-]*/[\w./-]+)", text)
    ):
        return True
    return (
        "$_/" in text
        or "ACTION_PATH" in text
        or (project.has_sources and (".sh" in text or not words.isdisjoint(project.catalog.package_managers)))
    )


def _weakness_applies(project: Project, target: Target) -> bool:
    """Some weaknesses matter only where the command is plainly meant as a check."""
    call, step = target.call, target.trail[-1]
    condition = (target.weakness or {}).get("only-if")
    if condition is None or call is None or call.captured:
        return condition is None
    if condition == "tested":
        return bool(call.frames) and call.frames[-1].guard in (Guard.OR, Guard.CONDITION)
    others = (tool for tool in tools_of(project, None, None, step) if tool.name != target.tool.name)
    return is_named_as_check(project, step.labels) and not any(tool.role in _WORTH_PLANTING for tool in others)


def _matters(project: Project, target: Target, tolerated: bool) -> bool:
    call, role = target.call, target.tool.role
    if target.weakness or is_negated_probe(target):
        return True
    if call is None:
        return tolerated and role in VERIFYING
    if (call.fatal and not tolerated) or role not in _WORTH_PLANTING:
        return False
    if role in _SELDOM_WORTH_PLANTING and not is_named_as_check(project, target.trail[-1].labels):
        guards = {frame.guard for frame in call.frames}
        return not call.tested and {Guard.PIPE, Guard.ASSIGNMENT} <= guards
    return True


def _try_step(situation: Situation, owner: Job | Action, route: Trail, trials: CommandTrials) -> None:
    project, step = situation.project, route[-1]
    job = owner if isinstance(owner, Job) and len(route) == 1 else None
    tolerated = any(each.may_be_tolerated for each in route)
    # A step of an action that is quiet for one caller is quiet for all that give it the same inputs.
    given = [each.node.map("with") for each in route[:-1]] if "inputs" in step.run else []
    likeness = (step, *(inputs.text(name) for inputs in given for name in inputs))
    if likeness in trials.quiet and not tolerated:
        return
    tools = tools_of(project, situation.workflow if job else None, job, step)
    verdicts = sum(tool.role in VERIFYING for tool in tools)
    varies = job is not None and job.has_matrix and "shell" not in step.node and may_run_on_windows(job)
    situation.world.fuel = limits.STEP_TRIALS
    found, doubt = survey(situation, owner, route, None if varies or project.has_sources else verdicts)
    found = [each if _weakness_applies(project, each) else replace(each, weakness=None) for each in found]
    targets = sorted(
        (each for each in found if _matters(project, each, tolerated)), key=lambda each: each.tool.role not in VERIFYING
    )
    if found and not targets and len(route) > 1:
        trials.quiet.add(likeness)
    if not verdicts and doubt != UNPARSED and UNREADABLE not in tools:
        doubt = ""
    if any(target.tool.role in VERIFYING for target in targets[limits.PLANTS_PER_STEP :]):
        doubt = f"only the first {limits.PLANTS_PER_STEP} commands that could lose their status were tried"
    for target in targets[: limits.PLANTS_PER_STEP]:
        try:
            if escape := plant(situation, owner, target):
                trials.escapes.append(escape)
        except Undecided as error:
            doubt = doubt or str(error) * (target.tool.role in VERIFYING)
    if doubt:
        trials.undecided.append((step, job, doubt))
