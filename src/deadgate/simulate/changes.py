"""What a set of changed files starts: workflows, through `paths`, and jobs, through dorny/paths-filter."""

from collections.abc import Sequence

from deadgate.catalog.roles import Role
from deadgate.errors import InputError
from deadgate.expressions.unknowns import marker
from deadgate.expressions.values import scalars_in
from deadgate.expressions.world import World
from deadgate.simulate.events import Event
from deadgate.simulate.project import Project, remembered
from deadgate.workflow import globs
from deadgate.workflow.document import parse_document
from deadgate.workflow.model import Step, Workflow
from deadgate.workflow.nodes import value_of
from deadgate.workflow.source import Source


def is_path_filtered(event: Event) -> bool:
    return not event.tag and ("paths" in event.filters or "paths-ignore" in event.filters)


def starts_on(event: Event, changed: Sequence[str]) -> bool:
    if not is_path_filtered(event):
        return True
    if "paths" in event.filters:
        return any(globs.passes(event.filters.texts("paths"), path) for path in changed)
    return not all(globs.passes(event.filters.texts("paths-ignore"), path) for path in changed)


@remembered
def path_filters(project: Project, step: Step) -> dict[str, list[str]]:
    """The filters of a dorny/paths-filter step, which are inline or in a file; none if they cannot be read."""
    given = step.input("filters")
    text = given if ":" in given else project.repository.text(given) if given else None
    try:
        filters = value_of(parse_document(Source("filters", text.encode()))) if text and "${{" not in text else None
    except InputError:
        return {}
    # Lists nest through anchors, and a pattern may be keyed by the kinds of change.
    listed = filters.items() if isinstance(filters, dict) else ()
    return {name: [each for each in scalars_in(value) if isinstance(each, str)] for name, value in listed}


def assume_changes(project: Project, workflow: Workflow, changed: Sequence[str], world: World) -> None:
    for job in workflow.jobs.values():
        for step in job.steps:
            if step.uses and project.catalog.action_role(step.uses) is Role.PATHS:
                every = step.input("predicate-quantifier") == "every"
                for name, patterns in path_filters(project, step).items():
                    matched = any(globs.filter_matches(patterns, path, every=every) for path in changed)
                    world.pin(
                        marker(f"{job.id}.steps.{step.id}.outputs.{name.lower()}", ("true", "false")),
                        str(matched).lower(),
                    )
