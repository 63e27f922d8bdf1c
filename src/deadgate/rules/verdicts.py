"""Whether each gate is sound, and what could not be decided."""

from collections.abc import Iterator
from typing import Literal

from deadgate.findings import GateSummary, Unsettled
from deadgate.rules.leaks import leaks_of, responsible_gates
from deadgate.rules.rule import Unit
from deadgate.simulate.commands import command_trials
from deadgate.simulate.gates import gates_of
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.trials import catchers_for, gate_trials
from deadgate.workflow.model import Job, Workflow


@remembered
def doubts_of(project: Project, workflow: Workflow) -> dict[Job, dict[str, str]]:
    """For each gate, the jobs whose fault it may or may not catch, and why."""
    found: dict[Job, dict[str, str]] = {workflow.jobs[key]: {} for key in gates_of(project, workflow)}
    responsible = responsible_gates(project, workflow) if found else {}
    for _, trials in gate_trials(project, workflow) if found else ():
        for trial in trials:
            for gate in responsible.get(trial.jobs[0].key, ()):
                if reason := trial.why_undecided(catchers_for(project, workflow, gate.key)):
                    found[gate] |= {job.key: reason for job in trial.jobs}
    for gate, doubts in found.items():
        if gate.needs and not any(gate.key in bench.in_force for bench, _ in gate_trials(project, workflow)):
            doubts |= dict.fromkeys(gate.needs, "no run was found in which it starts")
    return found


def escaping_jobs(project: Project, workflow: Workflow) -> dict[str, set[str]]:
    """For each gate, the jobs whose fault gets past it and every other check, deliberately or not."""
    found: dict[str, set[str]] = {}
    for gate in gates_of(project, workflow):
        above, catchers = workflow.graph.ancestors([gate]), catchers_for(project, workflow, gate)
        trials = [
            trial for bench, trials in gate_trials(project, workflow) if gate in bench.in_force for trial in trials
        ]
        found[gate] = {
            job.key for trial in trials if trial.jobs[0].key in above and trial.escapes(catchers) for job in trial.jobs
        }
    for leak in leaks_of(project, workflow):
        found[leak.gate.key].update(job.key for job in leak.faults)
    return found


def gate_summaries(project: Project, workflow: Workflow) -> Iterator[GateSummary]:
    escaping = escaping_jobs(project, workflow)
    for gate, doubts in doubts_of(project, workflow).items():
        verdict: Literal["sound", "leaks", "undecided"] = (
            "leaks" if escaping[gate.key] or not gate.needs else "undecided" if doubts else "sound"
        )
        yield GateSummary(workflow.source.path, gate.place.line, gate.id, gate.node.text("name") or gate.id, verdict)


def undecided_in(project: Project, unit: Unit) -> Iterator[Unsettled]:
    for gate, doubts in doubts_of(project, unit).items() if isinstance(unit, Workflow) else ():
        if doubts:
            yield Unsettled(unit.source.path, gate.place.line, gate.id, next(iter(doubts.values())))
    for step, job, reason in command_trials(project, unit).undecided:
        yield Unsettled(step.source.path, step.node.line, job.id if job else None, reason)
