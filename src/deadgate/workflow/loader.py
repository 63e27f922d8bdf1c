"""Checks a document's shape and expressions, and makes the model. Unknown keys are tolerated."""

from typing import TypeVar

from deadgate.errors import ExpressionError, InputError
from deadgate.expressions.template import TemplateError, parse_template
from deadgate.workflow.document import parse_document
from deadgate.workflow.graph import CycleError, NeedsGraph
from deadgate.workflow.model import Action, Job, Part, Step, Workflow
from deadgate.workflow.nodes import Map, Node, Scalar, line_of, scalars
from deadgate.workflow.source import Source

P = TypeVar("P", bound=Part)


class NotAWorkflow(InputError):
    """YAML of some other kind."""


def load(source: Source) -> Workflow | Action | None:
    """The workflow or action in a file, or None if it holds only comments."""
    root = parse_document(source)
    if root is None:
        return None
    if isinstance(root, Map) and "jobs" in root:
        return _workflow(source, root)
    if isinstance(root, Map) and "runs" in root:
        runs = _mapping(source, root, "runs")
        _check_expressions(source, [*runs.templated, *_values_of_outputs(root)])
        return Action(source, root, _steps(source, runs))
    raise NotAWorkflow("neither a workflow nor an action: there is no `jobs` or `runs` key", source.path)


def _values_of_outputs(action: Map) -> list[Scalar]:
    outputs = action.map("outputs")
    return [value for name in outputs if (value := outputs.map(name).scalar("value"))]


def _error(source: Source, parent: Map, key: str, message: str) -> InputError:
    return InputError(message, source.path, line_of(parent.key_nodes[key]))


def _mapping(source: Source, parent: Map, key: str) -> Map:
    node = parent[key]
    if not isinstance(node, Map) or not node:
        raise _error(source, parent, key, f"`{key}` must be a mapping with something in it")
    return node


def _check_keys(source: Source, node: Map, known: tuple[str, ...]) -> None:
    """Refuse the unknown keys that GitHub refuses too, and that would change our answer if passed over."""
    for key in node if "<<" in node or not "".join(node).islower() else ():
        if key == "<<":
            raise _error(source, node, key, "GitHub does not support YAML merge keys (`<<`)")
        if not key.islower() and key.lower() in known:
            raise _error(source, node, key, f"GitHub reads keys by exact case: write `{key.lower()}`")


def _workflow(source: Source, root: Map) -> Workflow:
    _check_keys(source, root, ("on", "env", "defaults"))
    if not root.map("on") and not root.texts("on"):
        raise InputError("the workflow has no trigger: `on` is missing or empty", source.path, root.line)
    listed = _mapping(source, root, "jobs")
    _check_expressions(source, [*listed.templated, *root.map("env").templated])
    jobs: dict[str, Job] = {}
    for job_id in listed:
        node = _mapping(source, listed, job_id)
        _check_keys(source, node, ("if", "needs", "steps", "uses", "continue-on-error", "env", "strategy"))
        job = _with_condition(Job(source, listed.key_nodes[job_id], node, _steps(source, node)))
        if jobs.setdefault(job_id.lower(), job) is not job:
            raise _error(source, listed, job_id, f"the job id `{job_id}` is repeated (ids ignore case)")
        if not job.steps and not job.uses:
            raise _error(source, listed, job_id, f"the job `{job_id}` has neither `steps` nor `uses`")
    for job in jobs.values():
        if job.node.map("needs"):
            raise _error(source, job.node, "needs", "`needs` must be a job id or a list of them")
        for need in scalars(job.node.get("needs")):
            if need.value.lower() not in jobs:
                raise InputError(f"`{job.id}` needs `{need.value}`, which is not a job", source.path, line_of(need))
    graph = NeedsGraph({key: job.needs for key, job in jobs.items()})
    try:
        return Workflow(source, root, {key: jobs[key] for key in graph.order()}, graph)
    except CycleError as cycle:
        chain = " needs ".join(f"`{jobs[key].id}`" for key in [*cycle.jobs, cycle.jobs[0]])
        raise _error(source, jobs[cycle.jobs[0]].node, "needs", f"the jobs form a cycle: {chain}") from None


def _steps(source: Source, owner: Map, key: str = "steps") -> list[Step]:
    listed: Node = owner.get(key, [])
    if not isinstance(listed, list):
        raise _error(source, owner, key, f"`{key}` must be a list of steps")
    steps = []
    for node in listed:
        if not isinstance(node, Map):
            raise _error(source, owner, key, f"each item of `{key}` must be a mapping")
        _check_keys(source, node, ("if", "run", "uses", "shell", "continue-on-error", "env", "with", "id"))
        if "parallel" in node:
            steps += _steps(source, node, "parallel")
        elif "run" in node and not isinstance(node["run"], Scalar):
            raise _error(source, node, "run", "`run` must be a string; quote a command that starts with `[` or `{`")
        steps.append(_with_condition(Step(source, node, background=key == "parallel")))
    return steps


def _with_condition(part: P) -> P:
    if "if" in part.node:
        if not isinstance(part.node["if"], Scalar):
            raise _error(part.source, part.node, "if", "`if` must be a string")
        try:
            part.read_condition()
        except ExpressionError as error:
            raise _error(part.source, part.node, "if", f"broken expression: {error}") from None
    return part


def _check_expressions(source: Source, templated: list[Scalar]) -> None:
    for node in templated:
        try:
            parse_template(node.value)
        except TemplateError as error:
            within = 1 + node.value.count("\n", 0, error.offset) if node.style == "|" else 0
            raise InputError(f"broken expression: {error}", source.path, line_of(node) + within) from None
