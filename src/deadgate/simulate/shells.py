"""Which interpreter GitHub gives a step's script."""

import re
from collections.abc import Callable
from typing import NamedTuple

from deadgate.catalog.catalog import Catalog, action_name
from deadgate.shell.invocation import Interpreter, from_shell_key
from deadgate.workflow.model import Job, Step, Workflow
from deadgate.workflow.nodes import EMPTY, Map, Scalar

_DEBIAN_IMAGE = re.compile(
    r"(?:docker\.io/)?(?:library/)?(?:ubuntu|debian|python|node|golang|rust|ruby|gcc|php)(?::(?!.*alpine).*)?"
)


class Script(NamedTuple):
    node: Scalar
    text: str
    interpreter: Interpreter
    # It runs in a container or on another machine.
    elsewhere: bool = False
    # How it is run depends on the version of the action that runs it.
    unsure: bool = False
    # No `shell` key names its interpreter.
    by_default: bool = False


def run_defaults(workflow: Workflow | None, job: Job | None) -> Map:
    """A job's `defaults.run` replaces the workflow's whole block."""
    if workflow is None or job is None:
        return EMPTY
    return job.node.map("defaults").map("run") or workflow.node.map("defaults").map("run")


def _default_interpreter(workflow: Workflow | None, job: Job | None, platform: str) -> Interpreter:
    dropped = workflow and workflow.node.map("defaults").map("run").text("shell")
    why = ", the default, since the job's `defaults.run` replaces the workflow's" if dropped else ", the default"
    if platform == "Windows":
        return from_shell_key("pwsh", f"{why} on Windows")
    image = job and (job.node.text("container") or job.node.map("container").text("image"))
    if not image or re.fullmatch(r"\$\{\{.*\}\}", image):  # an expression may give no container at all
        return from_shell_key("bash -e {0}", why)
    interpreter = from_shell_key("sh", f"{why} in a container")
    return interpreter._replace(language="dash") if _DEBIAN_IMAGE.fullmatch(image) else interpreter


def script_of(
    step: Step,
    workflow: Workflow | None,
    job: Job | None,
    catalog: Catalog,
    platform: Callable[[], str],
    render: Callable[[str], str] = str,
) -> Script | None:
    """The script that a step runs, whether in `run` or in an action's input. Pass no `job` inside an action."""
    if node := step.node.scalar("run"):
        shell = render(step.node.text("shell") or run_defaults(workflow, job).text("shell"))
        if shell:
            return Script(node, step.run, from_shell_key(shell))
        return Script(node, step.run, _default_interpreter(workflow, job, platform()), by_default=True)
    entry = catalog.action_scripts.get(action_name(step.uses))
    node = step.node.map("with").scalar(entry["input"]) if entry else None
    if not entry or not node or step.input(entry.get("shell-input", "")) not in ("", "bash"):
        return None
    if entry.get("posix-only") and platform() == "Windows":
        return None
    interpreter = from_shell_key(entry["shell"], f", as {action_name(step.uses)} runs it")
    if step.input(entry.get("strict", "")) == "true":
        interpreter = interpreter._replace(options=interpreter.options | {"errexit"})
    return Script(node, node.value, interpreter, entry.get("elsewhere", False), entry.get("unsure", False))
