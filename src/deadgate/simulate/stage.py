"""The runner that a job's steps are played on. Subclasses decide what the programs and actions on it do."""

from deadgate.catalog.catalog import Tool
from deadgate.catalog.roles import OPAQUE, Role
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import marker
from deadgate.shell.host import Call, Host, Reply
from deadgate.simulate.environment import Lookup
from deadgate.simulate.shells import Script
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Job, Step


class Stage(Host):
    # Whether a hole in an action's input is branched on, or left unknown.
    branches_on_holes = True

    def __init__(self, situation: Situation, job: Job | None) -> None:
        super().__init__(situation.world, situation.project.catalog, situation.project.repository)
        self.situation = situation
        self.job = job
        # The step being played, after those of composite actions that led to it.
        self.trail: tuple[Step, ...] = ()
        # What steps wrote to GITHUB_ENV.
        self.exported: dict[str, str] = {}
        # The scripts of steps that were not played, and may have written there too.
        self.unseen_exports: list[str] = []
        # Something that is not modelled has run, and may have set any variable.
        self.ambient = False
        # No program that could write outputs of its own has run in this step.
        self.knows_all_outputs = True

    def execute(self, call: Call, tool: Tool) -> Reply:
        if tool.role in OPAQUE:
            self.ambient, self.knows_all_outputs = True, False
        return super().execute(call, tool)

    def render_script(self, script: Script, scope: Scope) -> str:
        return parse_template(script.text).render(scope)

    def variables_for_script(self, variables: Lookup) -> Lookup:
        return variables

    def plays(self, step: Step) -> bool:
        """Whether to play a step, or take it to succeed unseen."""
        return True

    def before(self, step: Step) -> None:
        """A step's condition held, and it is about to run."""

    def after(self, step: Step, failed: bool, tolerated: bool, outputs: dict[str, str]) -> None:
        """A step has run."""

    def run_action(self, step: Step, role: Role) -> bool:
        """Whether an action that is not modelled succeeds."""
        return True

    def cannot_interpret(self, reason: str) -> None:
        """Raise to give up on the whole job; return to take the step to succeed."""

    def unknown_variable(self, name: str) -> str | None:
        return marker(f"${name}") if self.ambient and not name.islower() else None

    def include_unknown(self, name: str) -> None:
        self.ambient = True
