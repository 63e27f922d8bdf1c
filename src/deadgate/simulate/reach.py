"""What a job's condition can see when nothing is assumed about how its needs ended."""

from deadgate.errors import ExpressionError
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.template import ALWAYS_TRUE
from deadgate.expressions.unknowns import marker
from deadgate.expressions.values import Lazy, Value
from deadgate.expressions.world import World
from deadgate.simulate.events import Event
from deadgate.simulate.outputs import outputs_of
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.situation import Situation, open_object
from deadgate.workflow.model import Job, Workflow

RESULTS = ("success", "failure", "cancelled", "skipped")
_NEAREST_GUARDS = 12


def open_scope(situation: Situation, job: Job, *, implicit_success: bool = True) -> Scope:
    """Each need may have any result that lets the job's condition be looked at."""
    assert situation.workflow
    jobs, world = situation.workflow.jobs, situation.world
    any_result = bool(job.condition.status_functions) or not implicit_success

    def result_of(key: str) -> str:
        return marker(f"needs.{key}.result", RESULTS) if any_result else "success"

    def field(key: str, name: str) -> Value:
        if name != "outputs":
            return result_of(key) if name == "result" else None
        if world.test("equals", result_of(key), "success"):
            return outputs_of(situation, jobs[key], lambda: open_scope(situation, jobs[key]), "success")
        return open_object(f"needs.{key}.leftovers")

    def need(key: str) -> Value:
        return Lazy(f"needs.{key}", lambda name: field(key, name), ("result", "outputs")) if key in listed else None

    def status(function: str, _: list[str]) -> bool:
        if function == "success":
            return all(world.test("equals", result_of(key), "success") for key in job.needs)
        return not world.decide(("never", function, job))

    listed = set(job.needs)
    return situation.job_scope(job, Lazy("needs", need, job.needs), status)


@remembered
def guards(_: Project, workflow: Workflow) -> dict[str, tuple[Job, ...]]:
    """For each job, the nearest ancestors with a condition that must have held for it to start."""
    found: dict[str, tuple[Job, ...]] = {}
    for key, job in workflow.jobs.items():
        needs = [] if job.condition.status_functions else [workflow.jobs[need] for need in job.needs]
        direct = [need for need in needs if need.condition is not ALWAYS_TRUE]
        further = [guard for need in needs for guard in found[need.key]]
        found[key] = tuple(dict.fromkeys([*direct, *further]))[:_NEAREST_GUARDS]
    return found


def is_reached(situation: Situation, job: Job) -> bool:
    """Whether the conditions above a job hold on this path."""
    assert situation.workflow
    return all(
        own_condition_holds(situation, guard) for guard in guards(situation.project, situation.workflow)[job.key]
    )


def own_condition_holds(situation: Situation, job: Job) -> bool:
    try:
        return job.condition is ALWAYS_TRUE or job.condition.holds(open_scope(situation, job))
    except ExpressionError:
        return False


def can_start(situation: Situation, job: Job) -> bool:
    return own_condition_holds(situation, job) and is_reached(situation, job)


def can_run(project: Project, workflow: Workflow, event: Event, *jobs: Job) -> bool:
    """Whether some run on this event starts all of these jobs."""
    situation = Situation(project, workflow, World(), event)
    return situation.world.attempt(lambda: all(can_start(situation, job) for job in jobs)) is not None


def may_run(project: Project, workflow: Workflow, event: Event, job: Job) -> bool:
    """False only where it is proven that no run on this event starts the job."""
    situation = Situation(project, workflow, World(), event)
    return situation.world.is_possible(lambda: can_start(situation, job))


def is_meant_to_run(project: Project, workflow: Workflow, event: Event, job: Job) -> bool:
    """Whether a job's own condition can hold on this event, whatever becomes of its needs."""
    situation = Situation(project, workflow, World(), event)
    return situation.world.attempt(lambda: own_condition_holds(situation, job)) is not None
