"""Plays a step with no fault, down each of its branches, to find the commands worth planting one in."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field

from deadgate.catalog.catalog import Entry, Tool, action_name
from deadgate.catalog.roles import OPAQUE, VERIFYING, Role
from deadgate.catalog.weaknesses import weakness_of
from deadgate.errors import Undecided
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.template import Hole, fill, parse_template
from deadgate.expressions.world import Facts, World
from deadgate.shell.host import Call, Reply, Site
from deadgate.simulate.environment import Lookup
from deadgate.simulate.reach import open_scope
from deadgate.simulate.shells import Script
from deadgate.simulate.situation import Situation
from deadgate.simulate.stage import Stage
from deadgate.simulate.steps import Steps, job_steps
from deadgate.workflow.model import Action, Job, Step

# A step, after the steps of composite actions that lead to it.
Trail = tuple[Step, ...]
Turn = tuple[tuple[str, ...], str | None]
_FEW_PATHS = 2
_OWN_VALUES = frozenset({"matrix", "inputs", "env", "steps"})


@dataclass(slots=True)
class Target:
    """A command, or a whole step, that can be made to fail."""

    trail: Trail
    tool: Tool
    facts: Facts
    call: Call | None = None
    script: Script | None = None
    # For each line of the script as run, its line as written: values can add lines and expressions can span them.
    lines: tuple[int, ...] = ()
    weakness: Entry | None = None
    # The arguments and folders with which a loop runs it when all goes well.
    turns: set[Turn] = field(default_factory=set)


def turn_of(call: Call) -> Turn:
    return tuple(call.argv), call.folder


_Found = dict[tuple[Site, ...], Target]


class StepStage(Stage):
    """Plays one step of a job, or of an action on its own, and takes the steps before it to have gone well."""

    judges_results = False
    branches_on_holes = False

    def __init__(self, situation: Situation, owner: Job | Action, route: Trail) -> None:
        super().__init__(situation, owner if isinstance(owner, Job) else None)
        self.owner = owner
        self.route = route
        self.ambient = True
        self.script: Script | None = None
        self.lines: tuple[int, ...] = ()

    def steps(self) -> Steps:
        return job_steps(self, self.owner, open_scope(self.situation, self.job) if self.job else self.situation.scope)

    def plays(self, step: Step) -> bool:
        return step in self.route

    def variables_for_script(self, variables: Lookup) -> Lookup:
        return lambda name: self.world.first(lambda: variables(name))

    def render_script(self, script: Script, scope: Scope) -> str:
        def value(hole: Hole) -> str:
            own = bool(hole.references) and all(read[0] in _OWN_VALUES for read in hole.references)
            return self.world.first(lambda: fill(hole, scope, True)) if own else fill(hole, scope, False)

        template = parse_template(script.text)
        values = [self.world.resolve(value(hole)) for hole in template.holes]
        if self.trail == self.route:
            self.script, self.lines = script, tuple(_written_lines(script.text, template.holes, values))
        return template.filled(values)

    def cannot_interpret(self, reason: str) -> None:
        raise Undecided(reason)


def _written_lines(text: str, holes: tuple[Hole, ...], values: list[str]) -> Iterator[int]:
    spans = [(hole.start, hole.end, value) for hole, value in zip(holes, values, strict=True)]
    if not any("\n" in value + text[start:end] for start, end, value in spans):
        return
    line = position = 0
    yield 0
    for start, end, value in [*spans, (len(text), len(text), "")]:
        for _ in range(text.count("\n", position, start)):
            line += 1
            yield line
        yield from [line] * value.count("\n")
        line += text.count("\n", start, end)
        position = end


class _SurveyStage(StepStage):
    def __init__(self, situation: Situation, owner: Job | Action, route: Trail, by_language: dict[str, _Found]) -> None:
        super().__init__(situation, owner, route)
        self._by_language = by_language
        self._all_went_well = True

    @property
    def _found(self) -> _Found:
        """Legs of one matrix can give one script to different shells."""
        return self._by_language.setdefault(self.script.interpreter.language if self.script else "", {})

    def _note(self, call: Call, tool: Tool, weakness: Entry | None = None) -> None:
        if self.trail == self.route and call.chain not in self._found:
            self._found[call.chain] = Target(
                self.route, tool, dict(self.world.facts), call, self.script, self.lines, weakness
            )

    def _note_turn(self, call: Call, reply: Reply) -> Reply:
        if self._all_went_well and (target := self._found.get(call.chain)):
            target.turns.add(turn_of(call))
        self._all_went_well = self._all_went_well and not reply.status
        return reply

    def execute(self, call: Call, tool: Tool) -> Reply:
        if call.chain not in self._found and tool.role is not Role.OUTPUT:

            def is_set(name: str) -> bool:
                return call.environ(name) != self.unknown_variable(name)

            self._note(call, tool, weakness_of(call.argv, self.catalog, self.repository, call.folder, is_set))
        return self._note_turn(call, super().execute(call, tool))

    def follow(self, call: Call, interpret: Callable[[], Reply]) -> Reply:
        reply = super().follow(call, interpret)
        inside = (target for chain, target in self._found.items() if chain[: len(call.chain)] == call.chain)
        if not any(target.tool.role in VERIFYING for target in inside):
            self._note(call, self.catalog.tool(call.argv))  # it may pass judgement by means of its own
        return self._note_turn(call, reply)

    def run_action(self, step: Step, role: Role) -> bool:
        if self.trail == self.route:
            tool = Tool(role, action_name(step.uses), guessed=not self.catalog.lists_action(step.uses))
            self._found[()] = Target(self.route, tool, dict(self.world.facts), weakness=self._weakness_of_action(step))
        return True

    def _weakness_of_action(self, step: Step) -> Entry | None:
        name = action_name(step.uses)
        if entry := self.catalog.disarming_inputs.get(name):
            given = step.input(entry["input"])
            if given.lower() == entry["value"]:
                return {"effect": "silenced", "when": [f"{entry['input']}: {given}"]}
            if not given and entry.get("default") and not any(map(step.input, entry.get("unless", ()))):
                return {"effect": "prints", "advice": f"set `{entry['input']}`"}
        if (
            (entry := self.catalog.action_arguments.get(name))
            and (given := step.input(entry["input"]))
            and "${{" not in given
        ):
            return weakness_of(
                [*entry["command"].split(), *given.split()], self.catalog, self.repository, None, lambda _: False
            )
        return None


def survey(situation: Situation, owner: Job | Action, route: Trail, verdicts: int | None) -> tuple[list[Target], str]:
    """The targets in a step, and why there may be more.

    `verdicts` is how many the script is known to hold; once they are found, a few more branches are enough.
    """
    found: dict[str, _Found] = {}
    doubts = []

    def play() -> None:
        try:
            _SurveyStage(situation, owner, route, found).steps().play_all()
        except Undecided as doubt:
            doubts.append(str(doubt))

    def targets() -> list[Target]:
        return [target for each in found.values() for target in each.values()]

    with suppress(Undecided), closing(situation.world.paths(play, each_once=True)) as search:
        for played, _ in enumerate(search, 1):
            seen = targets()
            if (
                seen
                and verdicts is not None
                and played >= _FEW_PATHS
                and sum(each.tool.role in VERIFYING for each in seen) >= verdicts
            ):
                break
    return targets(), doubts[0] if doubts else ""


def values_of_output(situation: Situation, job: Job | None, step: Step, key: str) -> tuple[str, ...]:
    """("true", "false") if a script writes just those two to an output; otherwise nothing."""
    if job is None or step not in job.steps or not re.search(r"(?s)true.*false|false.*true", step.run[:20_000]):
        return ()
    written: set[str] = set()

    class Branching(StepStage):
        def execute(self, call: Call, tool: Tool) -> Reply:
            return super().execute(
                call, tool._replace(role=Role.PROBE) if tool.role not in OPAQUE or call.tested else tool
            )

        def after(self, step: Step, failed: bool, tolerated: bool, outputs: dict[str, str]) -> None:
            written.update(value for name, value in outputs.items() if name.lower() == key)

    alone = Situation(situation.project, situation.workflow, World())
    with suppress(Undecided):
        for _ in alone.world.paths(lambda: Branching(alone, job, (step,)).steps().play_all(), each_once=True):
            pass
    return ("true", "false") if written == {"true", "false"} else ()
