"""`deadgate required`: a small set of checks that between them catch every fault that any check can."""

from collections.abc import Sequence
from typing import NamedTuple

from deadgate.expressions.template import ALWAYS_TRUE
from deadgate.expressions.unknowns import is_known
from deadgate.rules.verdicts import gate_summaries
from deadgate.simulate.changes import is_path_filtered
from deadgate.simulate.coverage import ungated_checks
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import Check, checks_of, could_be
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import verifies
from deadgate.simulate.reach import guards
from deadgate.simulate.trials import judged_events
from deadgate.views.blind_spots import unchecked_folders
from deadgate.views.catching import Fault, before_merging, faults_of
from deadgate.views.git import tracked_files
from deadgate.workflow.model import Job, Workflow

_GITHUB_ACTIONS_APP = 15368


class Candidate(NamedTuple):
    workflow: Workflow
    job: Job
    # All of these must be required for the job to count: a matrix has one for each leg.
    names: tuple[str, ...]
    stable: bool
    is_gate: bool
    catches: frozenset[Fault]
    # Why requiring it would leave some pull requests pending.
    objection: str


class Advice(NamedTuple):
    # Each with the number of faults that it adds.
    chosen: list[tuple[Candidate, int]]
    left_out: list[Candidate]
    faults: int
    uncaught: list[Fault]
    undecided: list[Fault]
    # These three are None where the required checks are not known.
    missed: list[Fault] | None
    add: list[str] | None
    drop: list[str] | None
    unchecked_folders: list[str]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for candidate, _ in self.chosen for name in candidate.names))


def _checks(project: Project, workflow: Workflow, job: Job) -> list[Check]:
    """For a call, the called workflow's own gates stand for it if they miss nothing."""
    checks = checks_of(project, workflow, job)
    callee = project.repository.called_workflow(job.uses)
    summaries = list(gate_summaries(project, callee)) if callee else []
    if (
        callee
        and summaries
        and all(gate.verdict == "sound" for gate in summaries)
        and not ungated_checks(project, callee)
    ):
        return [
            check
            for check in checks
            if check.job.key in gates_of(project, callee) and callee.jobs[check.job.key] is check.job
        ]
    return checks


def _objection(project: Project, workflow: Workflow, job: Job, checks: list[Check], for_one_change: bool) -> str:
    if not all(is_known(check.name) for check in checks):
        return "its name is known only when it runs"
    if for_one_change:
        return ""
    event = judged_events(workflow)[0]
    if is_path_filtered(event):
        return "a `paths` filter would leave it pending on other changes"
    if event.types and "synchronize" not in event.types:
        return "it does not run when commits are pushed, and would stay pending"
    conditional = (job.condition is not ALWAYS_TRUE and job.condition.references) or guards(project, workflow)[job.key]
    inner_matrix = any(check.job is not job and check.job.has_matrix and "if" in check.job.node for check in checks)
    if (conditional and job.has_many_checks) or inner_matrix:
        return "when it is skipped it reports under another name, and would stay pending"
    return ""


def _greedy_cover(candidates: list[Candidate]) -> list[tuple[Candidate, int]]:
    chosen = []
    gains = {position: set(candidate.catches) for position, candidate in enumerate(candidates) if candidate.catches}
    while gains:
        best = max(
            gains,
            key=lambda at: (
                candidates[at].stable,
                len(gains[at]),
                -len(candidates[at].names),
                candidates[at].is_gate,
                -at,
            ),
        )
        chosen.append((candidates[best], len(gains[best])))
        covered = gains[best]
        gains = {position: left for position, gain in gains.items() if (left := gain - covered)}
    return chosen


def advise(project: Project, workflows: Sequence[Workflow], changed: Sequence[str] | None) -> Advice:
    merging = before_merging(project, workflows)
    faults: list[Fault] = []
    candidates = []
    for workflow in merging:
        gates = gates_of(project, workflow)
        checks = [key for key, job in workflow.jobs.items() if key in gates or verifies(project, workflow, job)]
        watchers = workflow.graph.up_to(checks)
        own = list(faults_of(project, workflow, watchers, changed))
        faults += own
        caught: dict[str, set[Fault]] = {}
        for fault in own:
            for key in {key for ending in fault.trial.endings for key in ending.red}:
                if fault.trial.is_caught([key]):
                    caught.setdefault(key, set()).add(fault)
        for key in (key for key in workflow.jobs if key in caught):
            job = workflow.jobs[key]
            reported = _checks(project, workflow, job)
            objection = _objection(project, workflow, job, reported, changed is not None)
            names = tuple(dict.fromkeys(check.name for check in reported))
            candidates.append(
                Candidate(
                    workflow,
                    job,
                    names,
                    not any(check.leg for check in reported),
                    key in gates,
                    frozenset(caught[key]),
                    objection,
                )
            )
    chosen = _greedy_cover([candidate for candidate in candidates if not candidate.objection])
    covered = {fault for candidate, _ in chosen for fault in candidate.catches}
    open_faults = [fault for fault in faults if fault not in covered]
    undecided = [
        fault
        for fault in open_faults
        if fault.trial.doubt or any(ending.guessed or ending.run.has_doubts for ending in fault.trial.endings)
    ]
    return Advice(
        chosen,
        [candidate for candidate in candidates if candidate.objection and not candidate.catches <= covered],
        len(faults),
        [fault for fault in open_faults if fault not in undecided],
        undecided,
        *_against_present(project, candidates, faults, chosen),
        unchecked_folders(project, merging, tracked_files(project.repository.root)),
    )


def _against_present(
    project: Project, candidates: list[Candidate], faults: list[Fault], chosen: list[tuple[Candidate, int]]
) -> tuple[list[Fault] | None, list[str] | None, list[str] | None]:
    """What today's required checks miss, what to add, and which of them the suggested set makes needless."""
    required = project.settings.required
    if not required.sources and not required.complete:
        return None, None, None
    present = [
        each
        for each in candidates
        if all(
            name in required.sources
            or (not is_known(name) and any(could_be(name, wanted) for wanted in required.sources))
            for name in each.names
        )
    ]
    caught = {fault for candidate in present for fault in candidate.catches}
    suggested = dict.fromkeys(name for candidate, _ in chosen for name in candidate.names)
    covered = {fault for candidate, _ in chosen for fault in candidate.catches}
    # A name that no job here reports may come from another service, so it is never ours to drop.
    needless = {name for each in candidates if each.catches <= covered or each.objection for name in each.names}
    return (
        [fault for fault in faults if fault not in caught],
        [name for name in suggested if name not in required.sources],
        [name for name in required.sources if name in needless and name not in suggested],
    )


def ruleset(names: Sequence[str]) -> dict[str, object]:
    """In the shape that GitHub's "Import a ruleset" takes."""
    checks = [{"context": name, "integration_id": _GITHUB_ACTIONS_APP} for name in names]
    parameters = {"strict_required_status_checks_policy": False, "required_status_checks": checks}
    return {
        "name": "Required checks",
        "target": "branch",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        "rules": [{"type": "required_status_checks", "parameters": parameters}] if names else [],
        "bypass_actors": [],
    }
