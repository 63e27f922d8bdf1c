"""Environment variables as a step sees them, layer by layer. A value is worked out only when it is read."""

from collections.abc import Callable

from deadgate.errors import Undecided
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import MARKER, is_known, marker
from deadgate.expressions.values import Lazy, to_string
from deadgate.shell.host import WORKSPACE
from deadgate.workflow.nodes import Map, Node, Scalar, text_of

OUTPUT_FILE = "/github/output"
ENV_FILE = "/github/env"
SUMMARY_FILE = "/github/summary"
_FROM_RUNNER = {
    "GITHUB_OUTPUT": OUTPUT_FILE,
    "GITHUB_ENV": ENV_FILE,
    "GITHUB_STEP_SUMMARY": SUMMARY_FILE,
    "GITHUB_WORKSPACE": WORKSPACE,
    "GITHUB_ACTIONS": "true",
    "CI": "true",
}
_FROM_CONTEXT = {"GITHUB_EVENT_NAME": "event_name", "GITHUB_REF": "ref", "GITHUB_REF_NAME": "ref_name"}
_ALWAYS_SET = (
    "GITHUB_",
    "RUNNER_",
    "ACTIONS_",
    "BASH",
    "HOME",
    "PATH",
    "PWD",
    "USER",
    "RANDOM",
    "SECONDS",
    "LINENO",
    "OSTYPE",
)
# Expressions reach us with their keys in lower case, so `env.X` asks for a name with this in front.
_ANY_CASE = "="

Lookup = Callable[[str], str | None]


def layer(node: "Node | None", scope: Scope, below: Lookup) -> Lookup:
    """An `env` block over the layers below it. Its entries see those layers, and not each other."""
    if node is None:
        return below
    if not isinstance(node, Map):
        return lambda name: marker(f"env.{name}")

    def lookup(name: str) -> str | None:
        key = next((key for key in node if key.lower() == name[1:]), "") if name.startswith(_ANY_CASE) else name
        if key not in node:
            return below(name)
        return parse_template(text_of(node[key])).render(scope.extended({"env": env_context(below)}))

    return lookup


def env_context(lookup: Lookup) -> Lazy:
    return Lazy("env", lambda key: lookup(_ANY_CASE + key))


def spellings(name: str) -> tuple[str, ...]:
    """The exact names to try for a lookup."""
    return (name[1:].upper(), name[1:]) if name.startswith(_ANY_CASE) else (name,)


def runner_variable(name: str, scope: Scope) -> str | None:
    if name in _FROM_CONTEXT:
        github = scope.context("github")
        return to_string(github.fetch(_FROM_CONTEXT[name])) if isinstance(github, Lazy) else None
    return _FROM_RUNNER.get(name) or (marker(f"${name}") if name.startswith(_ALWAYS_SET) else None)


def parse_assignments(text: str) -> dict[str, str]:
    """What a step wrote to GITHUB_OUTPUT or GITHUB_ENV. The key "" holds lines that are wholly unknown."""
    values = {}
    lines = iter(text.split("\n"))
    for line in lines:
        name, equals, value = line.partition("=")
        if "<<" in name:
            name, _, delimiter = line.partition("<<")
            values[name] = "\n".join(iter(lambda: next(lines, delimiter), delimiter))  # noqa: B023
        elif not is_known(name):
            values[""] = "".join(MARKER.findall(line))
        elif equals:
            values[name] = value
        elif line:
            raise Undecided("a step writes a line to GITHUB_OUTPUT or GITHUB_ENV that is not `name=value`")
    return values


def raise_errors(templated: list[Scalar], scope: Scope) -> None:
    """GitHub works these out whether or not anything reads them, and an error in one fails the job."""
    for node in templated:
        if "fromjson" in node.value.lower():
            parse_template(node.value).render(scope, branch=False)
