"""One run of a workflow: which jobs start, and how each ends."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from deadgate import limits
from deadgate.catalog.roles import Role
from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.template import ALWAYS_TRUE
from deadgate.expressions.values import Lazy, Settled, Value, members
from deadgate.simulate.environment import raise_errors
from deadgate.simulate.judging import READS_ARTIFACTS, judge
from deadgate.simulate.outputs import outputs_of
from deadgate.simulate.purpose import reads_result, roles_of
from deadgate.simulate.situation import Situation
from deadgate.simulate.steps import is_tolerated
from deadgate.workflow.model import Job, Workflow

RED = frozenset({"failure", "cancelled"})


class JobState(NamedTuple):
    # What its dependents see, and what its own check shows. They differ under `continue-on-error`.
    result: str
    check: str
    # It and all its ancestors succeeded; it or an ancestor failed. These answer `success()` and `failure()`.
    clean: bool
    failed: bool
    # Set when it is taken to succeed, but could fail because of a fault; to why.
    doubt: str = ""


class Run:
    def __init__(self, situation: Situation, judges: Collection[str] = ()) -> None:
        """The steps of `judges` are always played; those of other jobs only when a fault may reach them."""
        assert situation.workflow
        self.situation = situation
        self.workflow: Workflow = situation.workflow
        self.judges = judges
        self.states: dict[str, JobState] = {}
        self._entries: dict[str, Settled] = {}  # what `needs` shows of each job
        self.has_doubts = False
        self.faults: Mapping[str, str] = {}
        # The jobs that a fault has reached.
        self.disturbed: set[str] = set()
        # GitHub is reported to show a job's `if` all of its ancestors in `needs`. Nothing may rely on that.
        self.leaks_ancestors = False

    def needs_context(self, needs: Collection[str]) -> Value:
        jobs, entries = self.workflow.jobs, self._entries
        listed = set(needs)

        def fetch(key: str) -> Value:
            if key not in listed:
                return None
            if key not in entries:
                result = self.states[key].result
                outputs = outputs_of(self.situation, jobs[key], lambda: self.scope(jobs[key]), result)
                entries[key] = Settled(result=result, outputs=outputs)
            return entries[key]

        return Lazy("needs", fetch, [jobs[key].id for key in needs])

    def scope(self, job: Job, needs: Collection[str] | None = None) -> Scope:
        def status(function: str, named: list[str]) -> bool:
            states = [self.states[key] for key in named or job.needs if key in self.states]
            if function == "success":
                return all(state.clean for state in states)
            return function == "failure" and any(state.failed for state in states)

        return self.situation.job_scope(job, self.needs_context(job.needs if needs is None else needs), status)

    def starts(self, job: Job) -> bool:
        if job.condition is ALWAYS_TRUE:
            return all(self.states[need].clean for need in job.needs)
        visible = sorted(self.workflow.graph.ancestors([job.key])) if self.leaks_ancestors else None
        return job.condition.holds(self.scope(job, visible))

    def settle(self, job: Job, result: str, doubt: str = "") -> None:
        self._entries.pop(job.key, None)
        self.has_doubts = self.has_doubts or bool(doubt)
        seen = "success" if result == "failure" and is_tolerated(job, self.scope(job)) else result
        above = [self.states[need] for need in job.needs if need in self.states]
        clean = seen == "success" and all(state.clean for state in above)
        self.states[job.key] = JobState(
            seen, result, clean, seen == "failure" or any(state.failed for state in above), doubt
        )

    def advance(self, job: Job) -> None:
        try:
            if not self.starts(job):
                self.settle(job, "skipped")
            elif job.key in self.faults:
                self.settle(job, self.faults[job.key])
            else:
                self.settle(job, *self._ending(job))
        except ExpressionError:
            self.settle(job, "failure")

    def play(self, keys: Iterable[str] | None = None) -> "Run":
        for key in self.workflow.jobs if keys is None else keys:
            self.advance(self.workflow.jobs[key])
        return self

    def with_faults(self, faults: Mapping[str, str], again: Collection[str] = ()) -> "Run":
        """This run with these jobs ending as given. Only what they can reach is played, and the jobs in `again`."""
        run = Run(self.situation, self.judges)
        run.states, run.faults, run.leaks_ancestors = dict(self.states), faults, self.leaks_ancestors
        if not self._entries:  # made here, where every faulted run can share them
            members(self.needs_context(self.states))
        run._entries = dict(self._entries)
        for key, before in self.states.items():
            job = self.workflow.jobs[key]
            if key in faults or not run.disturbed.isdisjoint(job.needs):
                run.advance(job)
                if run.states[key] != before or key not in faults:
                    run.disturbed.add(key)
            elif key in again:
                run.advance(job)
        return run

    def _ending(self, job: Job) -> tuple[str, str]:
        """How a job that has started ends, and why that may be wrong."""
        disturbed = self.situation.depth > 0 or not self.disturbed.isdisjoint(job.needs)
        if not disturbed and job.key not in self.judges:
            return "success", ""
        scope = self.scope(job)
        raise_errors(job.node.map("strategy").templated, scope)  # such as a matrix made from a missing output
        roles = roles_of(self.situation.project, self.workflow, job)
        if job.uses:
            passed, doubt = self._call(job, scope)
        elif (
            job.key in self.judges
            or any(map(reads_result, job.references))
            or (Role.ASSERTION in roles and _reads_needs(job))
        ):
            passed, doubt = judge(self.situation, job, scope)
        else:
            passed, doubt = True, READS_ARTIFACTS * (Role.DOWNLOAD in roles)
        return ("success", doubt * disturbed) if passed else ("failure", "")

    def _call(self, job: Job, scope: Scope) -> tuple[bool, str]:
        handed = any(read[0] == "needs" for read in job.handed)
        if not handed and job.key not in self.judges:
            return True, ""
        inside = self.situation.called(job, scope) if self.situation.depth < limits.CALL_DEPTH else None
        if inside is None or inside.workflow is None:
            return True, f"`{job.callee}` is handed the results" * handed
        if inside.workflow in self.situation.callers:
            raise Undecided("workflows call each other in a circle")
        states = Run(inside, inside.workflow.jobs).play().states.values()
        doubt = next((state.doubt for state in states if state.doubt), "")
        return not any(state.result in RED for state in states), doubt

    def doubt_about(self, checks: Collection[str]) -> str:
        """Why one of these checks, or a job above them that was taken to succeed, could have failed."""
        doubtful = [key for key, state in self.states.items() if state.doubt] if self.has_doubts else []
        watched = self.workflow.graph.up_to(checks) if doubtful else set()
        for key in (key for key in doubtful if key in watched):
            doubt = self.states[key].doubt
            return doubt if key in checks else f"`{self.workflow.jobs[key].id}` runs after the fault: {doubt}"
        return ""

    def is_red(self, key: str) -> bool:
        """Whether a job's check blocks a merge."""
        job, state = self.workflow.jobs[key], self.states[key]
        stays_pending = state.check == "skipped" and key in self.disturbed and job.has_many_checks
        return state.check in RED or stays_pending


def _reads_needs(job: Job) -> bool:
    return any("needs" in step.contexts for step in job.steps)
