"""`deadgate score`: plants every fault, and counts those that turn something red."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deadgate.catalog.roles import VERIFYING
from deadgate.expressions.syntax import is_status_call
from deadgate.findings import Finding, Place
from deadgate.rules.never_runs import idle_triggers
from deadgate.rules.registry import GROUPS
from deadgate.rules.rule import Unit
from deadgate.rules.swallowed import swallowed_in
from deadgate.simulate.commands import command_trials
from deadgate.simulate.conditions import leaves
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import tools_of
from deadgate.simulate.trials import gate_trials
from deadgate.views.catching import Fault, before_merging, faults_of
from deadgate.workflow.model import Workflow, conditions_in, is_local, steps_in
from deadgate.workflow.nodes import last_line_of, line_of


class Item(NamedTuple):
    place: Place
    job: str | None
    fault: str


@dataclass(slots=True)
class SubScore:
    name: str
    title: str
    caught: int = 0
    survivors: list[Item] = field(default_factory=list)
    undecided: list[Item] = field(default_factory=list)

    @property
    def planted(self) -> int:
        return self.caught + len(self.survivors) + len(self.undecided)

    @property
    def value(self) -> float:
        return 100 * self.caught / self.planted

    def count(self, fault: Fault, catchers: set[str], text: str) -> None:
        if fault.trial.is_caught(catchers):
            self.caught += 1
        else:
            (self.survivors if fault.trial.escapes(catchers) else self.undecided).append(
                Item(fault.job.place, fault.job.id, text)
            )


class Score(NamedTuple):
    parts: list[SubScore]
    # What has to turn red for a fault to count as caught.
    basis: str

    @property
    def value(self) -> float | None:
        """The mean of the sub-scores, rounded down so that 100 means that nothing survived."""
        return int(10 * sum(part.value for part in self.parts) / len(self.parts) + 1e-9) / 10 if self.parts else None


def _watchers(project: Project, workflow: Workflow) -> set[str]:
    gates = () if project.settings.required.complete else gates_of(project, workflow)
    return {*required_jobs(project, workflow), *gates}


def score(project: Project, units: Sequence[Unit]) -> Score:
    workflows = [unit for unit in units if isinstance(unit, Workflow)]
    guarded = project.settings.required.complete or any(
        _watchers(project, each) for each in before_merging(project, project.repository.workflows + workflows)
    )
    parts = [
        _jobs(project, workflows, guarded),
        _upstream(project, workflows),
        _commands(project, units),
        _operands(project, units),
    ]
    return Score([part for part in parts if part.planted], "a gate or required check" if guarded else "any check")


def _jobs(project: Project, workflows: Sequence[Workflow], guarded: bool) -> SubScore:
    part = SubScore("jobs", "job failures caught")
    for workflow in before_merging(project, workflows):
        watchers = _watchers(project, workflow)
        for fault in faults_of(project, workflow, watchers):
            if fault.trial.result != "failure":
                continue
            if guarded:
                part.count(fault, watchers, f"`{fault.job.id}` fails")
            else:
                part.caught += 1  # its own check is red
    return part


def _upstream(project: Project, workflows: Sequence[Workflow]) -> SubScore:
    part = SubScore("upstream", "upstream states handled")
    for workflow in workflows:
        catchers = _watchers(project, workflow) or set(gates_of(project, workflow))
        direct = {need for key in catchers for need in workflow.jobs[key].needs}
        for bench, trials in gate_trials(project, workflow):
            occasion = "" if bench.event.name == "pull_request" else f" on {bench.event}"
            for trial in trials:
                for job in (job for job in trial.jobs if job.key not in catchers):
                    verb = "fails" if trial.result == "failure" else "is cancelled"
                    part.count(
                        Fault(workflow, job, trial),
                        catchers,
                        f"`{job.id}` {verb}{occasion}" + ("" if job.key in direct else ", and what follows is skipped"),
                    )
    return part


def _group(project: Project, unit: Unit, title: str) -> Iterator[Finding]:
    return (finding for module in GROUPS[title] for finding in module.RULE.check(project, unit))


def _commands(project: Project, units: Sequence[Unit]) -> SubScore:
    part = SubScore("commands", "verdict commands that can fail their job")
    lost: dict[Place, Item] = {}
    lost_verdicts: set[Place] = set()
    written = 0
    for unit in units:
        workflow = unit if isinstance(unit, Workflow) else None
        gates = gates_of(project, workflow) if workflow else {}
        steps = [
            (job, step) for job, step in steps_in(unit) if not is_local(step.uses) and not (job and job.key in gates)
        ]
        written += sum(tool.role in VERIFYING for job, step in steps for tool in tools_of(project, workflow, job, step))
        verdicts = {
            found.command_place for found in swallowed_in(project, unit) if found.escape.target.tool.role in VERIFYING
        }
        for finding in _group(project, unit, "Steps"):
            place = finding.witness[0].place or finding.place
            if not finding.escaped and (finding.level != "note" or place in verdicts):
                lost[place] = Item(place, finding.job, finding.message)
                lost_verdicts |= {place} & verdicts
        doubts = {
            step.place: Item(step.place, job.id if job else None, reason)
            for step, job, reason in command_trials(project, unit).undecided
        }
        part.undecided += [item for item in doubts.values() if item not in part.undecided]
    part.survivors = list(lost.values())
    part.caught = max(0, written - len(lost_verdicts) - len(part.undecided))
    return part


def _operands(project: Project, units: Sequence[Unit]) -> SubScore:
    part = SubScore("operands", "operands that decide their condition")
    for unit in units:
        conditions = [part for _, part in conditions_in(unit)]
        total = sum(not is_status_call(leaf) for each in conditions for leaf in leaves(each.condition.expression))
        lines = {
            line
            for each in conditions
            if (node := each.node.scalar("if"))
            for line in range(line_of(node), last_line_of(node) + 1)
        }
        triggers = list(idle_triggers(project, unit)) if isinstance(unit, Workflow) else []
        dead = [
            Item(each.place, each.job, each.message)
            for each in _group(project, unit, "Conditions")
            if each.place.line in lines and each not in triggers
        ]
        part.survivors += dead
        part.caught += max(0, total - len(dead))
    return part
