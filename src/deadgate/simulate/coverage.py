"""The checks that run beside a gate without being above it."""

from deadgate.catalog.roles import Role
from deadgate.simulate.events import Event
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import could_be_a_check, roles_of
from deadgate.simulate.reach import can_run
from deadgate.simulate.trials import gate_trials
from deadgate.workflow.model import Job, Workflow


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
        if job.key not in watched and could_be_a_check(project, workflow, job):
            events = (
                event
                for event in (bench.event for bench, _ in gate_trials(project, workflow))
                if any(can_run(project, workflow, event, job, gate) for gate in gates)
            )
            if event := next(events, None):
                found[job] = event
    return found
