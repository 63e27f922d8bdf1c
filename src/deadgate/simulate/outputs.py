"""A job's outputs, worked out only when something reads them."""

from collections.abc import Callable

from deadgate import limits
from deadgate.errors import ExpressionError
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import marker
from deadgate.expressions.values import Lazy, Value
from deadgate.simulate.events import CALLED
from deadgate.simulate.situation import Situation, open_object
from deadgate.simulate.stage import Stage
from deadgate.simulate.steps import StepResult, job_steps
from deadgate.workflow.matrix import legs_of
from deadgate.workflow.model import Job
from deadgate.workflow.nodes import EMPTY


def declared_outputs(situation: Situation, job: Job) -> dict[str, str] | None:
    """Each output's template by lower-case name; None for a workflow that is not in the repository."""
    if not job.uses:
        block = job.node.map("outputs")
        return {name.lower(): block.text(name) for name in block}
    callee = situation.project.repository.called_workflow(job.uses)
    if callee is None or situation.depth >= limits.CALL_DEPTH:
        return None
    block = callee.triggers.get(CALLED, EMPTY).map("outputs")
    return {name.lower(): block.map(name).text("value") for name in block}


def outputs_of(situation: Situation, job: Job, scope: Callable[[], Scope], result: str) -> Value:
    """A job that did not succeed is taken to have stopped before any step set an output."""
    name = f"needs.{job.id}.outputs"
    if result == "skipped" or not (job.uses or "outputs" in job.node):
        return {}
    # Legs share their outputs, and the last to finish wins, so another leg can cover for a failed one.
    finished = result == "success" or (job.has_matrix and len(legs_of(job) or "??") > 1)
    declared = declared_outputs(situation, job)
    if declared is None or (job.uses and finished):
        return Lazy(name, open_object(name).fetch, declared or ()) if finished else {}
    world = situation.world

    def fetch(key: str) -> Value:
        if key not in declared or job.uses:
            return None
        if (given := world.facts.get(marker(f"{name}.{key}"))) is not None and finished:
            return str(given)
        stage = Stage(situation, job)
        stage.ambient = True
        steps = job_steps(stage, job, scope())
        steps.failed = not finished
        for step in job.steps:
            if finished:
                steps.assume(step)
            else:
                steps.results[step.id] = StepResult(result, result, {})
        try:
            return parse_template(declared[key]).render(steps.scope) or None
        except ExpressionError:
            return None

    def glance(key: str) -> Value:
        return marker(f"{name}.{key}")

    return Lazy(name, fetch, declared if finished else (), glance)
