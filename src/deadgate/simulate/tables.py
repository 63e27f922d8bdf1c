"""What a gate does for each result of each of its needs, when the others succeed."""

from typing import NamedTuple

from deadgate.errors import Undecided
from deadgate.expressions.world import World
from deadgate.simulate.likeness import group, named_by
from deadgate.simulate.project import Project
from deadgate.simulate.run import JobState, Run
from deadgate.simulate.situation import Situation
from deadgate.simulate.trials import judged_events
from deadgate.workflow.model import Job, Workflow

_SUCCEEDED = JobState("success", "success", clean=True, failed=False)


class Cells(NamedTuple):
    """A gate's own result for each result of one need."""

    failure: str
    cancelled: str
    skipped: str


def gate_table(project: Project, workflow: Workflow, gate: Job) -> dict[str, Cells]:
    world = World()
    situation = Situation(project, workflow, world, judged_events(workflow)[0])

    def played(changed: dict[str, JobState]) -> Run:
        run = Run(situation, [gate.key])
        run.states = dict.fromkeys(workflow.jobs, _SUCCEEDED) | changed
        run.disturbed = set(changed)
        return run

    def result_with(changed: dict[str, JobState]) -> str:
        state = played(changed).play([gate.key]).states[gate.key]
        return "unknown" if state.doubt else state.check

    def cell(need: str, result: str) -> str:
        def play() -> str | None:
            ending = result_with({need: JobState(result, result, clean=False, failed=result == "failure")})
            assumed_more = len(world.facts) > assumed
            return None if assumed_more and result_with({}) == "failure" else ending

        try:
            endings = set(world.paths(play)) - {None}
        except Undecided:
            return "unknown"
        return endings.pop() or "unknown" if len(endings) == 1 else "unknown"

    def row(need: str) -> Cells:
        return Cells(*(cell(need, result) for result in Cells._fields))

    world.satisfy(lambda: played({}).starts(gate))
    assumed = len(world.facts)
    named = set(named_by(project, workflow, gate, judges=True))
    rows = {}
    for members in group(gate.needs, {need: need if need in named else "" for need in gate.needs}):
        first = row(members[0])
        alike = len(members) == 1 or row(members[-1]) == first
        rows.update({need: first if alike else row(need) for need in members})
    return {workflow.jobs[need].id: rows[need] for need in gate.needs}
