"""The checks that run beside a gate without being above it."""

from deadgate.catalog.roles import POLLING
from deadgate.simulate.events import Event
from deadgate.simulate.gates import gates_of, watchers_of
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.purpose import could_be_a_check, roles_of
from deadgate.simulate.trials import Bench, gate_trials
from deadgate.workflow.model import Job, Workflow


@remembered
def ungated_checks(project: Project, workflow: Workflow) -> dict[Job, Event]:
    """Each check whose failure no gate or required check can see, with an event on which it runs beside a gate."""
    gates = gates_of(project, workflow)
    if not gates or any(roles_of(project, workflow, workflow.jobs[key]) & POLLING for key in gates):
        return {}
    watchers = watchers_of(project, workflow)
    watched = workflow.graph.up_to(watchers) | workflow.graph.descendants(gates)
    outside = [
        job for key, job in workflow.jobs.items() if key not in watched and could_be_a_check(project, workflow, job)
    ]
    found: dict[Job, Event] = {}
    for judged, _ in gate_trials(project, workflow) if outside else ():
        bench = Bench(project, workflow, judged.event, watchers, also=[job.key for job in outside])
        for job in (job for job in outside if job not in found):
            run = bench.healthy_run(job)
            # A gate that is skipped in the usual run too is there for when something fails.
            if run and any(run.states[key].result == judged.usual.states[key].result for key in judged.in_force):
                found[job] = judged.event
    return found
