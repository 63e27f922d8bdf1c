"""One workflow under one event: the contexts that all of its jobs share, and each job's own."""

import re
from collections.abc import Callable
from functools import lru_cache

from deadgate.expressions.evaluator import Scope, Status, healthy
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import marker, readable
from deadgate.expressions.values import Lazy, Unknown, Value, to_json, to_string
from deadgate.expressions.world import World
from deadgate.simulate.events import CALLED, Event, events_of, github_context
from deadgate.simulate.project import Project
from deadgate.workflow.matrix import legs_by_value, legs_of
from deadgate.workflow.model import Job, Step, Workflow
from deadgate.workflow.nodes import EMPTY, Map, text_of, value_of

_WINDOWS = re.compile(r"(?i)windows|\bwin(?:\d|\b)")
_MACOS = re.compile(r"(?i)macos|\bmac\b|osx")
_LINUX = re.compile(r"(?i)ubuntu|linux")


def open_object(name: str) -> Lazy:
    """An object of unknown strings."""
    return Lazy(name, lambda key: marker(f"{name}.{key}"))


_SHARED: dict[str, Value] = {
    "vars": open_object("vars"),
    "secrets": open_object("secrets"),
    **{name: Unknown(name) for name in ("strategy", "env", "steps", "job", "jobs", "runner", "matrix", "needs")},
}


class Situation:
    def __init__(
        self,
        project: Project,
        workflow: Workflow | None,
        world: World,
        event: Event | None = None,
        caller: "Situation | None" = None,
        inputs: Value = None,
    ) -> None:
        """Without `event`, the world chooses among the triggers once something depends on it.

        A called workflow has its `caller`'s event, and the `inputs` that it is given. An action alone has no workflow.
        """
        self.project = project
        self.workflow = workflow
        self.world = world
        self.callers: tuple[Workflow | None, ...] = (*caller.callers, caller.workflow) if caller else ()
        # Gives the values that a script can write to an output. It is costly, so only one question sets it.
        self.examine_output: Callable[[Job | None, Step, str], tuple[str, ...]] | None = None
        self.depth = len(self.callers)
        self.events: list[Event] = [event] if event else events_of(workflow) if workflow else [Event(CALLED, EMPTY)]
        self.current_event: Callable[[], Event] = caller.current_event if caller else self._chosen_event
        as_strings = Lazy("github.event.inputs", lambda key: to_string(self._input(key)) or None)
        self.github: Value = caller.github if caller else github_context(self._chosen_event, as_strings)
        contexts = {**_SHARED, "github": self.github, "inputs": inputs or Lazy("inputs", self._input)}
        self.scope = Scope(world, contexts.__getitem__)

    def _chosen_event(self) -> Event:
        return self.events[self.world.choose("event", len(self.events))]

    def _input(self, key: str) -> Value:
        if self.workflow is None:
            return marker(f"inputs.{key}")
        event = self._chosen_event().name
        declared = self.workflow.inputs(event).get(key)
        if declared is None:
            # A called workflow also sees the inputs with which its caller was dispatched.
            return Unknown(f"inputs.{key}") if event == CALLED else None
        kind = declared.text("type")
        if kind == "boolean":
            return Unknown(f"inputs.{key}", "boolean")
        if kind == "number" and event == CALLED:
            return Unknown(f"inputs.{key}", "number")
        options = declared.get("options") if kind == "choice" else None
        optional = ("",) * (not declared.text("default") and declared.text("required") != "true")
        return marker(f"inputs.{key}", (*map(text_of, options), *optional) if isinstance(options, list) else ())

    def job_scope(self, job: Job, needs: Value, status: Status = healthy) -> Scope:
        own: dict[str, Value] = {"needs": needs, "matrix": self._matrix(job) if job.has_matrix else None}
        runner = Lazy("runner", lambda key: _runner(job, self.scope.extended(own, status), key))
        return self.scope.extended({**own, "runner": runner}, status)

    def _matrix(self, job: Job) -> Value:
        """The leg is narrowed one key at a time, so that only the keys that are read are branched on."""
        world = self.world

        def fetch(key: str) -> Value:
            legs = legs_of(job)
            if legs is None:
                return Unknown(f"{job.id}.matrix.{key}")
            live = world.facts.get(("legs", job)) or range(len(legs))
            groups = legs_by_value(job, key, live)
            if len(groups) > 1:
                world.facts["legs", job] = live = groups[world.choose(("leg", job, key, live), len(groups))]
            return legs[live[0]].values.get(key)

        return Lazy(f"{job.id}.matrix", fetch)

    def called(self, job: Job, scope: Scope) -> "Situation | None":
        """The situation inside the local workflow that a job calls."""
        callee = self.project.repository.called_workflow(job.uses)
        if callee is None:
            return None
        given = {key.lower(): node for key, node in job.node.map("with").items()}

        def fetch(key: str) -> Value:
            declared = callee.inputs(CALLED).get(key, EMPTY)
            value = value_of(given.get(key, declared.get("default")))
            value = parse_template(value).value(scope) if isinstance(value, str) and key in given else value
            if value is None:
                return {"boolean": False, "number": 0.0}.get(declared.text("type"), "")
            if isinstance(value, str) and key not in given and "${{" in value:
                return Unknown(f"inputs.{key}")
            return to_string(value) if declared.text("type") == "string" else value

        return Situation(
            self.project, callee, self.world, caller=self, inputs=Lazy("inputs", fetch, callee.inputs(CALLED))
        )


def runner_labels(job: Job, scope: Scope, *, branch: bool = False) -> str:
    runs_on = job.node.get("runs-on")
    labels = runs_on.texts("labels") + runs_on.texts("group") if isinstance(runs_on, Map) else job.node.texts("runs-on")
    shown = []
    for label in labels:
        template = parse_template(label)
        from_matrix = any(read[0] == "matrix" for hole in template.holes for read in hole.references)
        shown.append(to_json(template.value(scope)) if from_matrix or branch else template.render(scope, branch=False))
    return readable(" ".join(shown))


@lru_cache(maxsize=16)
def may_run_on_windows(job: Job) -> bool:
    """A quick test on the labels and the matrix as written."""
    labels = to_json(value_of(job.node.get("runs-on")))
    return bool(
        _WINDOWS.search(labels) or ("matrix" in labels and _WINDOWS.search(to_json(value_of(job.node.get("strategy")))))
    )


def platform_of(job: Job, scope: Scope, *, branch: bool = False) -> str:
    """`Windows`, `macOS` or `Linux`; "" where the labels do not say.

    Without `branch`, `inputs.os || 'ubuntu-latest'` counts as Linux, which is good enough for the default shell.
    """
    labels = runner_labels(job, scope, branch=branch)
    found = [
        name for name, hint in (("Linux", _LINUX), ("Windows", _WINDOWS), ("macOS", _MACOS)) if hint.search(labels)
    ]
    return found[0] if len(found) == 1 else ""


def _runner(job: Job, scope: Scope, key: str) -> Value:
    if key == "os":
        return platform_of(job, scope, branch=True) or marker(f"{job.id}.runner.os", ("Linux", "Windows", "macOS"))
    return marker(f"{job.id}.runner.{key}", ("", "1") if key == "debug" else ())
