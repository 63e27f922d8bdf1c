"""`deadgate gates`: each gate's table, and the fate of each job's failure."""

from typing import Literal, NamedTuple

from deadgate.findings import GateSummary
from deadgate.rules.verdicts import doubts_of, escaping_jobs, gate_summaries
from deadgate.simulate.gates import gates_of
from deadgate.simulate.project import Project
from deadgate.simulate.tables import Cells, gate_table
from deadgate.workflow.model import Workflow

Fate = Literal["gate", "caught", "leaking", "undecided", "ungated"]


class GateView(NamedTuple):
    summary: GateSummary
    table: dict[str, Cells]
    # The jobs, direct needs or not, whose failure or cancellation gets through.
    escaping: list[str]


class JobView(NamedTuple):
    id: str
    needs: tuple[str, ...]
    fate: Fate
    # A leak travels through this job on its way to a gate.
    on_leak: bool


class WorkflowView(NamedTuple):
    path: str
    gates: list[GateView]
    jobs: list[JobView]


def view_gates(project: Project, workflow: Workflow) -> WorkflowView | None:
    gates = gates_of(project, workflow)
    if not gates:
        return None
    jobs, graph = workflow.jobs, workflow.graph
    escaping = escaping_jobs(project, workflow)
    leaking = set().union(*escaping.values())
    doubtful = {key for doubts in doubts_of(project, workflow).values() for key in doubts}
    above = graph.ancestors(gates)
    leaky_gates = [key for key in gates if escaping[key]]
    on_leak = (leaking | graph.descendants(leaking)) & graph.up_to(leaky_gates)

    def fate(key: str) -> Fate:
        return (
            "gate"
            if key in gates
            else "leaking"
            if key in leaking
            else "undecided"
            if key in doubtful
            else "caught"
            if key in above
            else "ungated"
        )

    return WorkflowView(
        workflow.source.path,
        [
            GateView(
                summary,
                gate_table(project, workflow, jobs[summary.job.lower()]),
                [job.id for key, job in jobs.items() if key in escaping[summary.job.lower()]],
            )
            for summary in gate_summaries(project, workflow)
        ],
        [
            JobView(job.id, tuple(jobs[need].id for need in job.needs), fate(key), key in on_leak)
            for key, job in jobs.items()
        ],
    )
