"""Finds the ordinary run: no fault, and unknowns chosen so that the jobs in question, and most others, run."""

from collections.abc import Collection, Sequence
from functools import partial

from deadgate.errors import ExpressionError
from deadgate.expressions.template import ALWAYS_TRUE
from deadgate.expressions.world import World
from deadgate.simulate.events import Event
from deadgate.simulate.project import Project
from deadgate.simulate.reach import can_start
from deadgate.simulate.run import Run
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Job, Workflow


def ordinary_run(situation: Situation, keys: Sequence[str], judges: Collection[str], wanted: Sequence[Job]) -> Run:
    """Plays `keys`, in order. The assumptions stay in the situation's world, apart from those a judge's steps make."""
    world = situation.world
    run = Run(situation, judges)
    for job in wanted:
        world.satisfy(partial(can_start, situation, job))
    for key in keys:
        job = run.workflow.jobs[key]
        if job.condition is not ALWAYS_TRUE:
            world.satisfy(partial(_starts, run, job))
        if key in judges:
            # Its own unknowns stay open, or it could be green for the wrong reason, such as an early exit.
            world.attempt(partial(_stays_green, run, job))
        else:
            run.advance(job)
    return run


def _starts(run: Run, job: Job) -> bool:
    try:
        return run.starts(job)
    except ExpressionError:
        return False


def _stays_green(run: Run, job: Job) -> bool:
    run.advance(job)
    return not run.is_red(job.key)


def runs_on(project: Project, workflow: Workflow, event: Event, *jobs: Job) -> bool:
    """Whether a run was found on this event in which all of these jobs start, and nothing fails."""
    keys = workflow.leading_to([job.key for job in jobs])
    run = ordinary_run(Situation(project, workflow, World(), event), keys, (), jobs)
    return all(run.states[job.key].result == "success" for job in jobs)
