"""Tells the story of a faulted run, and gives the arguments that replay it."""

from deadgate.findings import Moment
from deadgate.rules.rule import listed
from deadgate.simulate.events import Event
from deadgate.simulate.trials import Trial
from deadgate.workflow.model import Job

_FAULTS = {"failure": ("fails", "--fail"), "cancelled": ("is cancelled or times out", "--cancel")}


def story(trial: Trial, watcher: Job, ending: str = "") -> list[Moment]:
    """One moment for the fault, one for each kind of consequence, and one for the check that stays green."""
    run, job = trial.endings[0].run, trial.jobs[0]
    workflow = run.workflow
    occasion = "" if trial.event.name in ("pull_request", "workflow_call") else f" on {trial.event}"
    moments = [Moment(f"`{job.id}` {_FAULTS[trial.result][0]}{occasion}", job.place)]
    above = workflow.graph.ancestors([watcher.key])
    between = [workflow.jobs[key] for key in run.states if key in run.disturbed and key in above and key != job.key]
    skipped = [
        each for each in between if run.states[each.key].result == "skipped" != trial.healthy.states[each.key].result
    ]
    passed = [each for each in between if run.states[each.key].result == "success"]
    for jobs, one, many in ((skipped, "is skipped", "are skipped"), (passed, "still succeeds", "still succeed")):
        if jobs:
            moments.append(
                Moment(f"{listed([each.id for each in jobs])} {one if len(jobs) == 1 else many}", jobs[0].place)
            )
    if not ending and run.states[watcher.key].result == "skipped":
        ending = "is skipped, which GitHub counts as passing"
    seen = sorted({run.states[need].result for need in watcher.needs})
    ending = ending or f"sees {listed(seen, quote=chr(39))}, and succeeds"
    return [*moments, Moment(f"`{watcher.id}` {ending}", watcher.place)]


def replay_arguments(event: Event, job: Job, result: str = "failure") -> tuple[str, ...]:
    occasion = () if event.name == "pull_request" else ("--event", "tag" if event.tag else event.name)
    return (*occasion, _FAULTS[result][1], job.id)
