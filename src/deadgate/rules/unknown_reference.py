import re
from collections.abc import Iterator

from deadgate.catalog.roles import Role
from deadgate.expressions.syntax import references
from deadgate.expressions.world import World
from deadgate.findings import Finding, Moment, Place
from deadgate.rules.defects import guards_a_check
from deadgate.rules.references import Dangling, dangling_in
from deadgate.rules.rule import Rule, Unit
from deadgate.simulate.conditions import Setting, leaves
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import tools_of
from deadgate.simulate.situation import Situation
from deadgate.workflow.model import Job, Workflow, references_in


def _matters(project: Project, unit: Unit, found: Dangling) -> bool:
    part, context = found.part, found.reference[0]
    workflow = unit if isinstance(unit, Workflow) else None
    if found.in_condition:
        if context in ("matrix", "inputs"):  # often an option that nothing sets at present
            return guards_a_check(project, unit, found.job, part) and _switches_off(project, workflow, unit, found)
        return guards_a_check(project, unit, found.job, part) or all(
            found.reference in references(leaf) for leaf in leaves(part.condition.expression)
        )
    if isinstance(part, Job):
        return context == "steps" and workflow is not None and _feeds_a_condition(workflow, part, found)
    tools = tools_of(project, workflow, found.job, part)
    return (
        context in ("steps", "needs")
        and any(tool.role is Role.ASSERTION for tool in tools)
        and all(tool.role in (Role.ASSERTION, Role.OUTPUT) for tool in tools)
    )


def _switches_off(project: Project, workflow: Workflow | None, unit: Unit, found: Dangling) -> bool:
    owner = found.job or unit
    assert not isinstance(owner, Workflow)
    setting = Setting(Situation(project, workflow, World()), owner, None if isinstance(found.part, Job) else found.part)
    return setting.constant(found.part.condition.expression) is False


def _feeds_a_condition(workflow: Workflow, job: Job, found: Dangling) -> bool:
    outputs = job.node.map("outputs")
    names = {
        name.lower()
        for name in outputs
        if (node := outputs.scalar(name)) and references_in([node]) == {found.reference}
    }
    conditions = (
        part.condition
        for key in workflow.graph.dependents[job.key]
        for part in (workflow.jobs[key], *workflow.jobs[key].steps)
    )
    return any(
        read[:3] == ("needs", job.key, "outputs") and read[-1] in names
        for condition in conditions
        for read in condition.references
    )


def _place(found: Dangling) -> Place:
    source, node = found.part.source, found.part.node
    written = re.compile(re.escape(".".join(found.reference)) + r"(?![\w-])", re.IGNORECASE)
    first = found.part.place_of_key("if").line if found.in_condition else node.line
    for line in range(first, node.last_line + 2):
        if match := written.search(source.line(line)):
            return source.place(line, match.start(), match[0])
    return found.part.place_of_value("if")


def _check(project: Project, unit: Unit) -> Iterator[Finding]:
    for found in dangling_in(project, unit):
        place, name = _place(found), ".".join(found.reference)
        job = found.job.id if found.job else None
        yield Finding(
            "unknown-reference",
            "warning" if _matters(project, unit, found) else "note",
            place,
            job,
            f"`{name}` does not exist",
            (Moment(found.reason, place),),
            found.advice,
            cause=f"{place.path}:{job}:{found.reason}",
        )


RULE = Rule(
    "unknown-reference",
    "An expression reads a need, output, step, input or matrix key that does not exist.",
    """GitHub gives an empty value instead of an error, so a condition on it is quietly false. It is a warning where it
    switches something off or stands in an assertion, and a note elsewhere.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: ./plan.sh
          - if: steps.plan.outputs.code == 'true'
            run: make test
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - id: plan
            run: ./plan.sh
          - if: steps.plan.outputs.code == 'true'
            run: make test
    """,
    _check,
)
