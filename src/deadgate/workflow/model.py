"""Workflows, jobs, steps and composite actions, as views of their YAML nodes."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from deadgate.expressions.syntax import Reference
from deadgate.expressions.template import ALWAYS_TRUE, Condition, parse_condition, parse_template
from deadgate.findings import Place
from deadgate.workflow.graph import NeedsGraph
from deadgate.workflow.nodes import EMPTY, Map, Scalar, line_of, place_of, scalars
from deadgate.workflow.source import Source


def references_in(templated: Iterable[Scalar]) -> set[Reference]:
    return {read for node in templated for hole in parse_template(node.value).holes for read in hole.references}


def is_local(uses: str) -> bool:
    return uses.startswith(("./", "$/"))


class Part:
    """What a job and a step have in common."""

    def __init__(self, source: Source, node: Map) -> None:
        self.source = source
        self.node = node
        self.uses = node.text("uses") if "uses" in node else ""
        self.condition: Condition = ALWAYS_TRUE  # the loader parses `if`

    def read_condition(self) -> None:
        self.condition = parse_condition(self.node.text("if"))

    @property
    def callee(self) -> str:
        """The action or workflow that it uses, without the version."""
        return self.uses.partition("@")[0]

    @property
    def fixed_name(self) -> str:
        """The name without its expressions, whose words say nothing about the purpose."""
        template = parse_template(self.node.text("name"))
        return template.filled([""] * len(template.holes)) if template.holes else template.text

    @property
    def may_be_tolerated(self) -> bool:
        return "continue-on-error" in self.node and self.node.text("continue-on-error") not in ("", "false")

    @property
    def place(self) -> Place:
        return self.source.place(self.node.line)

    def place_of_key(self, key: str) -> Place:
        return place_of(self.source, self.node.key_nodes[key]) if key in self.node else self.place

    def place_of_value(self, key: str, text: str = "") -> Place:
        value = self.node.scalar(key)
        return place_of(self.source, value, text) if value else self.place_of_key(key)


class Step(Part):
    def __init__(self, source: Source, node: Map, background: bool) -> None:
        super().__init__(source, node)
        self.id = node.text("id").lower() if "id" in node else ""
        self.run = node.text("run") if "run" in node else ""
        self.background = background or ("background" in node and node.text("background") == "true")

    @cached_property
    def references(self) -> set[Reference]:
        return references_in(self.node.templated).union(self.condition.references)

    @property
    def handed(self) -> set[Reference]:
        """What the step's script or action is given, as against what decides whether it runs."""
        return references_in(node for node in self.node.templated if node is not self.node.get("if"))

    @cached_property
    def contexts(self) -> set[str]:
        return {read[0] for read in self.references}

    @property
    def title(self) -> str:
        return self.node.text("name") or self.node.text("id") or self.uses or self.run.strip().partition("\n")[0][:60]

    @property
    def labels(self) -> str:
        """What the author calls the step."""
        return f"{self.fixed_name} {self.id}"

    def input(self, name: str) -> str:
        given = self.node.map("with")
        return next((given.text(key) for key in given if key.lower() == name.lower()), "")


class Job(Part):
    def __init__(self, source: Source, key_node: Scalar, node: Map, steps: list[Step]) -> None:
        super().__init__(source, node)
        self.key_node = key_node
        self.id: str = key_node.value
        self.key = self.id.lower()
        self.steps = steps
        self.needs = tuple(dict.fromkeys(need.value.lower() for need in scalars(node.get("needs"))))

    @cached_property
    def references(self) -> set[Reference]:
        """Everything that the job reads, in its steps too."""
        conditions = [self.condition, *(step.condition for step in self.steps)]
        return references_in(self.node.templated).union(*(condition.references for condition in conditions))

    @cached_property
    def handed(self) -> set[Reference]:
        """What every step, or the called workflow, is given."""
        return references_in(self.node.map("env").templated + self.node.map("with").templated)

    @property
    def place(self) -> Place:
        return place_of(self.source, self.key_node)

    @property
    def labels(self) -> str:
        return f"{self.id} {self.fixed_name}"

    def place_of_need(self, key: str) -> Place:
        return next(
            place_of(self.source, need) for need in scalars(self.node.get("needs")) if need.value.lower() == key
        )

    @property
    def has_matrix(self) -> bool:
        strategy = self.node.get("strategy")
        return isinstance(strategy, Scalar) or "matrix" in self.node.map("strategy")

    @property
    def has_many_checks(self) -> bool:
        """It reports a check for each leg or called job; but when it is skipped, just one under another name."""
        return self.has_matrix or bool(self.uses)

    @property
    def header_comments(self) -> str:
        """The comments above the job and among its own keys, before its steps."""
        first = line_of(self.key_node)
        return self.source.comments(first, self.steps[0].node.line - 1 if self.steps else first + len(self.node))


class Workflow:
    def __init__(self, source: Source, node: Map, jobs: dict[str, Job], graph: NeedsGraph) -> None:
        self.source = source
        self.node = node
        self.jobs = jobs  # by lower-case id, each after its needs
        self._positions = {key: position for position, key in enumerate(jobs)}
        self.graph = graph
        on = node.get("on")
        names = list(on) if isinstance(on, Map) else node.texts("on")
        self.triggers = {name: node.map("on").map(name) for name in names}

    def leading_to(self, keys: Collection[str]) -> list[str]:
        """These jobs and their ancestors, in the order of the run."""
        return sorted(self.graph.up_to(keys), key=self._positions.__getitem__)

    def inputs(self, trigger: str) -> dict[str, Map]:
        declared = self.triggers.get(trigger, EMPTY).map("inputs")
        return {name.lower(): declared.map(name) for name in declared}


class Action:
    """A local action. Only a composite one has steps."""

    def __init__(self, source: Source, node: Map, steps: list[Step]) -> None:
        self.source = source
        self.node = node
        self.steps = steps
        self.inputs = {name.lower(): node.map("inputs").map(name) for name in node.map("inputs")}
        self.outputs = {name.lower(): node.map("outputs").map(name) for name in node.map("outputs")}


def steps_in(unit: Workflow | Action) -> Iterator[tuple[Job | None, Step]]:
    if isinstance(unit, Action):
        yield from ((None, step) for step in unit.steps)
    else:
        yield from ((job, step) for job in unit.jobs.values() for step in job.steps)


def conditions_in(unit: Workflow | Action) -> Iterator[tuple[Job | Action, Job | Step]]:
    """Every job and step that has an `if`, after the job or action that it belongs to."""
    owners: list[Job | Action] = list(unit.jobs.values()) if isinstance(unit, Workflow) else [unit]
    for owner in owners:
        if isinstance(owner, Job) and "if" in owner.node:
            yield owner, owner
        yield from ((owner, step) for step in owner.steps if "if" in step.node)
