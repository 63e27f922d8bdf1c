"""The checks that run beside a gate without being above it."""

from deadgate.catalog.roles import Role
from deadgate.errors import Undecided
from deadgate.expressions.world import World
from deadgate.simulate.events import Event
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import roles_of, verifies
from deadgate.simulate.reach import can_start
from deadgate.simulate.situation import Situation
from deadgate.simulate.trials import judged_events
from deadgate.workflow.model import Job, Workflow


def can_run(project: Project, workflow: Workflow, event: Event, *jobs: Job) -> bool:
    """Whether some run on this event starts all of these jobs."""
    situation = Situation(project, workflow, World(), event)
    return situation.world.attempt(lambda: all(can_start(situation, job) for job in jobs)) is not None


def may_run(project: Project, workflow: Workflow, event: Event, job: Job) -> bool:
    """False only where it is proven that no run on this event starts the job."""
    situation = Situation(project, workflow, World(), event)
    try:
        return situation.world.find(lambda: can_start(situation, job)) is not None
    except (Undecided, RecursionError):
        return True


@remembered
def ungated_checks(project: Project, workflow: Workflow) -> dict[Job, Event]:
    """Each check whose failure no gate or required check can see, with an event on which it runs beside a gate."""
    gates = [workflow.jobs[key] for key in gates_of(project, workflow)]
    if not gates or any(roles_of(project, workflow, gate) & {Role.POLL, Role.POLL_ALL} for gate in gates):
        return {}
    watchers = {*(gate.key for gate in gates), *required_jobs(project, workflow)}
    watched = watchers | workflow.graph.ancestors(watchers) | workflow.graph.descendants(gate.key for gate in gates)
    found = {}
    for job in workflow.jobs.values():
        if job.key not in watched and verifies(project, workflow, job):
            events = (
                event
                for event in judged_events(workflow)
                if any(can_run(project, workflow, event, job, gate) for gate in gates)
            )
            if event := next(events, None):
                found[job] = event
    return found
