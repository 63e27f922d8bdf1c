"""Plays a list of steps: conditions, outcomes, outputs, GITHUB_ENV and composite actions."""

import re
from typing import NamedTuple

from deadgate import limits
from deadgate.catalog.catalog import action_name
from deadgate.catalog.roles import Role
from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.evaluator import Scope, healthy
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import marker, opaque
from deadgate.expressions.values import Lazy, Value, is_truthy, to_string
from deadgate.shell.host import WORKSPACE, Call, Site, within_repository
from deadgate.shell.programs import run_script
from deadgate.simulate import environment
from deadgate.simulate.gate_actions import GATE_ACTIONS
from deadgate.simulate.profiles import with_profile
from deadgate.simulate.shells import Script, run_defaults, script_of
from deadgate.simulate.situation import open_object, platform_of
from deadgate.simulate.stage import Stage
from deadgate.workflow.model import Action, Job, Part, Step
from deadgate.workflow.nodes import value_of

_WAITS = frozenset({"wait", "wait-all", "parallel"})
_OLD_OUTPUT = re.compile(r"::set-output name=([\w-]+)::(.*)")


class StepResult(NamedTuple):
    outcome: str
    conclusion: str
    outputs: Value


SKIPPED = StepResult("skipped", "skipped", {})


def is_tolerated(part: Part, scope: Scope) -> bool:
    if not part.may_be_tolerated:
        return False
    value = value_of(part.node.get("continue-on-error"))
    return is_truthy(parse_template(value).value(scope) if isinstance(value, str) else value, scope.world)


def unknown_outputs(stage: Stage, owner: str, step: Step) -> Lazy:
    """The outputs of a step that is not played."""
    name = f"{owner}.steps.{step.id}.outputs"
    if step.uses and stage.catalog.action_role(step.uses) is Role.PATHS:
        lists = ("changes", "_count", "_files")
        return Lazy(name, lambda key: marker(f"{name}.{key}", () if key.endswith(lists) else ("true", "false")))
    examine = stage.situation.examine_output
    if examine and step.run:
        return Lazy(name, lambda key: marker(f"{name}.{key}", examine(stage.job, step, key)))
    return open_object(name)


def job_steps(stage: Stage, owner: Job | Action, scope: Scope) -> "Steps":
    """The steps of a job, or of an action on its own."""
    workflow = stage.situation.workflow
    job = owner if isinstance(owner, Job) else None

    def ambient(name: str) -> str | None:
        names = environment.spellings(name)
        return environment.runner_variable(name, scope) or stage.unknown_variable(names[0])

    declared = environment.layer(workflow.node.get("env") if workflow else None, scope, ambient)
    declared = environment.layer(job.node.get("env") if job else None, scope, declared)

    def variables(name: str) -> str | None:
        written = [stage.exported[each] for each in environment.spellings(name) if each in stage.exported]
        if written:
            return written[0]
        exact = environment.spellings(name)[0]
        overwritten = any(f"{exact}=" in script or f"{exact}<<" in script for script in stage.unseen_exports)
        return marker(f"GITHUB_ENV.{exact}") if overwritten else declared(name)

    return Steps(stage, owner.steps, scope, variables, job.id if job else "action", job)


class Steps:
    def __init__(
        self, stage: Stage, steps: list[Step], scope: Scope, variables: environment.Lookup, owner: str, job: Job | None
    ) -> None:
        """`job` is None inside a composite action, where the job's defaults do not reach."""
        self.failed = False
        self.results: dict[str, StepResult] = {}
        self._stage = stage
        self._steps = steps
        self._variables = variables
        self._owner = owner
        self._job = job
        # Steps that came earlier but were not played, and background steps that nothing has waited for yet.
        self._unseen: dict[str, Step] = {}
        self._background: list[tuple[Step, StepResult]] = []
        status = Lazy(
            "job", lambda key: ("failure" if self.failed else "success") if key == "status" else marker(f"job.{key}")
        )
        seen = Lazy("steps", self._step_context, [step.id for step in steps if step.id])
        self.scope = scope.extended(
            {"steps": seen, "env": environment.env_context(variables), "job": status}, self._status
        )

    def _status(self, function: str, _: list[str]) -> bool:
        return function == ("failure" if self.failed else "success")

    def _step_context(self, key: str) -> Value:
        if key in self._unseen:
            step = self._unseen.pop(key)  # while it is worked out, a step cannot see itself
            try:
                ran = step.condition.holds(self.scope.extended({}, healthy))
            finally:
                self._unseen[key] = step
            either = marker(f"{self._owner}.steps.{key}.outcome", ("success", "failure"))
            outputs = unknown_outputs(self._stage, self._owner, step)
            may_have_failed = step.may_be_tolerated and self._stage.judges_results
            result = StepResult(either if may_have_failed else "success", "success", outputs) if ran else SKIPPED
        elif key in self.results:
            result = self.results[key]
        else:
            return None
        return {"outputs": result.outputs, "outcome": result.outcome, "conclusion": result.conclusion}

    def _outputs(self, step: Step, written: dict[str, str], *, complete: bool) -> Value:
        known = {name.lower(): value for name, value in written.items()}
        rest = unknown_outputs(self._stage, self._owner, step)
        return Lazy(
            rest.name, lambda key: known.get(key, None if complete else written.get("") or rest.fetch(key)), known
        )

    def assume(self, step: Step) -> None:
        """Take a step to have gone well, without playing it."""
        if step.id:
            self._unseen[step.id] = step
        if "GITHUB_ENV" in step.run:
            self._stage.unseen_exports.append(step.run)

    def play_all(self) -> bool:
        """Whether the steps end in success."""
        for step in self._steps:
            if self._background and not _WAITS.isdisjoint(step.node):
                self._collect([name.lower() for name in step.node.texts("wait")])
            elif not self._stage.plays(step):
                self.assume(step)
            elif step.background:
                self._background.append((step, self._play(step)))
            else:
                self._record(step, self._play(step))
        self._collect([])
        return not self.failed

    def _collect(self, names: list[str]) -> None:
        waiting, self._background = self._background, []
        for step, result in waiting:
            if names and step.id not in names:
                self._background.append((step, result))
            else:
                self._record(step, result)

    def _record(self, step: Step, result: StepResult) -> None:
        self.results[step.id] = result
        self.failed = self.failed or result.conclusion == "failure"

    def _play(self, step: Step) -> StepResult:
        stage = self._stage
        variables = environment.layer(step.node.get("env"), self.scope, self._variables)
        scope = self.scope.extended({"env": environment.env_context(variables)}) if "env" in step.node else self.scope
        outer = stage.trail
        stage.trail = (*outer, step)
        try:
            if stage.judges_results:
                environment.raise_errors(step.node.map("env").templated, scope)
            if not step.condition.holds(scope):
                return SKIPPED
            stage.knows_all_outputs = True
            stage.before(step)
            passed, outputs = self._perform(step, scope, variables)
            tolerated = not passed and is_tolerated(step, scope)
            stage.after(step, not passed, tolerated, outputs if isinstance(outputs, dict) else {})
        except ExpressionError:
            return StepResult("failure", "failure", {})
        finally:
            stage.trail = outer
        shown = self._outputs(
            step, outputs or {}, complete=outputs is not None and stage.knows_all_outputs and "" not in outputs
        )
        return StepResult("success" if passed else "failure", "success" if passed or tolerated else "failure", shown)

    def _perform(self, step: Step, scope: Scope, variables: environment.Lookup) -> tuple[bool, dict[str, str] | None]:
        """Whether the step succeeds, and its outputs if they are known."""
        stage = self._stage

        def render(text: str) -> str:
            return parse_template(text).render(scope)

        def platform() -> str:
            return platform_of(stage.job, scope) if stage.job else ""

        if script := script_of(step, stage.situation.workflow, self._job, stage.catalog, platform, render):
            try:
                return self._run(step, script, scope, variables)
            except Undecided as doubt:
                stage.cannot_interpret(str(doubt))
                return True, None
        if rule := GATE_ACTIONS.get(action_name(step.uses)):
            passed = rule(lambda name: render(step.input(name)))
            return passed, {
                "result": "success" if passed else "failure",
                "success": to_string(passed),
                "failure": to_string(not passed),
            }
        if action := stage.repository.composite_action(step.uses):
            return self._composite(step, action, scope, variables)
        return not step.uses or stage.run_action(step, stage.catalog.action_role(step.uses)), None

    def _run(
        self, step: Step, script: Script, scope: Scope, variables: environment.Lookup
    ) -> tuple[bool, dict[str, str] | None]:
        stage = self._stage
        text = stage.render_script(script, scope)
        written = step.node.text("working-directory") or run_defaults(stage.situation.workflow, self._job).text(
            "working-directory"
        )
        folder = within_repository(".", parse_template(written).render(scope, branch=False)) if written else "."
        interpreter = with_profile(stage.situation.project, script.interpreter, stage.job, self._steps)
        call = Call(
            [opaque("script")],
            stage.variables_for_script(variables),
            interpreter,
            None if script.elsewhere else folder,
        )
        logged = len(stage.log)
        status = run_script(stage, interpreter, text, call, Site("", 0, "")).status
        outputs = dict(_OLD_OUTPUT.findall("".join(stage.log[logged:])))
        outputs |= environment.parse_assignments("".join(stage.files.pop(environment.OUTPUT_FILE, ())))
        stage.exported |= environment.parse_assignments("".join(stage.files.pop(environment.ENV_FILE, ())))
        return status == 0, outputs

    def _composite(
        self, step: Step, action: Action, scope: Scope, variables: environment.Lookup
    ) -> tuple[bool, dict[str, str]]:
        stage = self._stage
        if len(stage.trail) > limits.CALL_DEPTH or step in stage.trail[:-1]:
            raise Undecided(f"actions call each other in a circle, or deeper than the limit of {limits.CALL_DEPTH}")

        def given(name: str) -> Value:
            text = step.input(name) or (action.inputs[name].text("default") if name in action.inputs else "")
            try:
                return parse_template(text).render(scope, branch=stage.branches_on_holes)
            except ExpressionError:
                return marker(f"inputs.{name}")

        folder = stage.repository.path_of(action.source.path).rpartition("/")[0]
        github = stage.situation.github
        assert isinstance(github, Lazy)
        located = f"{WORKSPACE}/{folder}"
        contexts: dict[str, Value] = {
            "inputs": Lazy("inputs", given, action.inputs),
            "github": Lazy("github", lambda key: located if key == "action_path" else github.fetch(key)),
        }
        stage.spend(len(action.steps))

        def inner_variables(name: str) -> str | None:
            return located if name == "GITHUB_ACTION_PATH" else variables(name)

        inner = Steps(stage, action.steps, scope.extended(contexts), inner_variables, f"{self._owner}.{step.id}", None)
        passed = inner.play_all()
        values = {name: parse_template(node.text("value")) for name, node in action.outputs.items()}
        return passed, {name: value.render(inner.scope, branch=False) for name, value in values.items()}
