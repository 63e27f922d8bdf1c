"""The table of which check catches which fault, which `score` and `required` are both read off."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from deadgate.expressions.world import World
from deadgate.simulate.changes import assume_changes, starts_on
from deadgate.simulate.events import CALLED
from deadgate.simulate.gates import gates_of, precedes_merging
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import verifies
from deadgate.simulate.trials import Bench, Trial, judged_events
from deadgate.workflow.model import Job, Workflow


@dataclass(slots=True, eq=False)
class Fault:
    workflow: Workflow
    job: Job
    trial: Trial

    def as_dict(self) -> dict[str, object]:
        return {
            "path": self.workflow.source.path,
            "line": self.job.place.line,
            "job": self.job.id,
            "result": self.trial.result,
        }


def before_merging(project: Project, workflows: Sequence[Workflow]) -> list[Workflow]:
    """A called workflow is left out: its faults are those of the jobs that call it."""
    return [each for each in workflows if precedes_merging(project, each) and judged_events(each)[0].name != CALLED]


def faults_of(
    project: Project, workflow: Workflow, watchers: Collection[str], changed: Sequence[str] | None = None
) -> Iterator[Fault]:
    """A failure and a cancellation of each check, and of each job that a check waits for."""
    event, gates = judged_events(workflow)[0], gates_of(project, workflow)
    checks = [key for key, job in workflow.jobs.items() if key not in gates and verifies(project, workflow, job)]
    if not checks or (changed is not None and not starts_on(event, changed)):
        return
    world = World()
    if changed is not None:
        assume_changes(project, workflow, changed, world)
    suspects = workflow.graph.up_to(checks)
    for trial in Bench(project, workflow, event, watchers, also=suspects, facts=world.facts).trials():
        yield from (Fault(workflow, job, trial) for job in trial.jobs if job.key in suspects)
