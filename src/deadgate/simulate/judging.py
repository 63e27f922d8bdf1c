"""Plays the steps of a job that may pass judgement on its needs."""

import re

from deadgate.catalog.catalog import Tool
from deadgate.catalog.roles import OPAQUE, POLLING, VERIFYING, Role
from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.evaluator import Scope
from deadgate.shell.host import Call, Reply
from deadgate.simulate.environment import SUMMARY_FILE, raise_errors
from deadgate.simulate.purpose import tools_of
from deadgate.simulate.situation import Situation
from deadgate.simulate.stage import Stage
from deadgate.simulate.steps import job_steps
from deadgate.workflow.model import Job, Step, references_in

READS_ARTIFACTS = "it reads artifacts, which a failed job may or may not leave"
_TOKENS = (("github", "token"), ("secrets", "github_token"))
_WAITS = re.compile(r"(?i)wait|status|check|conclusion|gate")
_API = re.compile(r"(?i)/actions/runs|/check-runs|/statuses|api\.github")


def judge(situation: Situation, job: Job, scope: Scope) -> tuple[bool, str]:
    """Whether the job's steps succeed; and if so, why they might fail all the same."""
    stage = _JudgingStage(situation, job)
    try:
        raise_errors(job.node.map("env").templated, scope)
        return job_steps(stage, job, scope).play_all(), stage.doubt
    except ExpressionError:
        return False, ""
    except Undecided as doubt:
        return True, str(doubt)


class _JudgingStage(Stage):
    def __init__(self, situation: Situation, job: Job) -> None:
        super().__init__(situation, job)
        self.doubt = ""
        assert situation.workflow
        self._shared = job.handed | references_in(situation.workflow.node.map("env").templated)
        self._shared_contexts = {read[0] for read in self._shared}
        # An earlier step has put results where any later one could find them.
        self._left_behind = False
        self._wrote = False

    def _is_handed_results(self) -> bool:
        read = self._shared_contexts.union(*(step.contexts for step in self.trail))
        passed_in = self.situation.depth > 0 and "inputs" in read
        return self._left_behind or passed_in or "needs" in read or ("steps" in read and self._wrote)

    def _could_fetch_results(self) -> bool:
        return any(token in step.references or token in self._shared for step in self.trail for token in _TOKENS)

    def _suspect(self, name: str) -> None:
        if self._is_handed_results():
            self.doubt = self.doubt or f"`{name}` is handed the results"
        elif self._could_fetch_results():
            self.doubt = self.doubt or f"`{name}` has a token, and could ask GitHub for the results"

    def after(self, step: Step, failed: bool, tolerated: bool, outputs: dict[str, str]) -> None:
        if self._is_handed_results():
            self._wrote = True
            self._left_behind = bool(self.exported) or any(name != SUMMARY_FILE for name in self.files)

    def execute(self, call: Call, tool: Tool) -> Reply:
        if tool.role is Role.POLL or (tool.role is Role.REQUEST and _API.search(" ".join(call.argv))):
            self.doubt = self.doubt or "it asks GitHub's API how the jobs ended"
        elif tool.role in OPAQUE | VERIFYING or (tool.role is Role.FILTER and self._has_input(call)):
            self._suspect(call.argv[0])
        return super().execute(call, tool)

    def _has_input(self, call: Call) -> bool:
        return bool(call.stdin) or any(map(self.surely_has, call.argv[1:]))

    def may_refuse(self, call: Call) -> bool:
        return call.tested or self._is_handed_results()

    def run_action(self, step: Step, role: Role) -> bool:
        unlisted = not self.catalog.lists_action(step.uses) and role is not Role.CHORE
        if role in POLLING or (unlisted and _WAITS.search(step.callee)):
            self.doubt = self.doubt or f"`{step.callee}` can ask GitHub's API how the jobs ended"
        elif role is Role.DOWNLOAD:
            self.doubt = self.doubt or READS_ARTIFACTS
        elif unlisted:
            self._suspect(step.callee)
        self.ambient = self.ambient or unlisted
        return True

    def include_unknown(self, name: str) -> None:
        super().include_unknown(name)
        self._suspect(name)

    def cannot_interpret(self, reason: str) -> None:
        self.ambient = True
        tools = tools_of(self.situation.project, self.situation.workflow, self.job, self.trail[0])
        if any(tool.role is Role.POLL for tool in tools) or self._is_handed_results() or self._could_fetch_results():
            self.doubt = self.doubt or reason
