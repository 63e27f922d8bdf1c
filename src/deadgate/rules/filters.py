"""Filters that can never match, or that name a workflow which is gone."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from deadgate.catalog.roles import Role
from deadgate.errors import Undecided
from deadgate.findings import Finding, Level, Moment, Place
from deadgate.simulate.changes import path_filters
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import may_verify
from deadgate.spelling import nearest
from deadgate.workflow import globs
from deadgate.workflow.model import Job, Workflow
from deadgate.workflow.nodes import Map, place_of, scalars
from deadgate.workflow.repository import WORKFLOWS, YAML_ENDINGS


def _finding(
    level: Level, place: Place, job: Job | None, message: str, proof: str, advice: str, cause: str = ""
) -> Finding:
    return Finding(
        "never-runs", level, place, job.id if job else None, message, (Moment(proof, place),), advice, cause=cause
    )


def _level(project: Project, workflow: Workflow) -> Level:
    return "warning" if any(may_verify(project, workflow, job) for job in workflow.jobs.values()) else "note"


def dead_filters(project: Project, workflow: Workflow) -> Iterator[Finding]:
    for event, filters in workflow.triggers.items():
        if filters:
            with suppress(Undecided):
                yield from _unmatchable(project, workflow, event, filters)
                yield from _gone_files(project, workflow, filters)
    yield from _gone_workflows(project, workflow)
    for job in workflow.jobs.values():
        with suppress(Undecided):
            yield from _disjoint_patterns(project, job)


def _unmatchable(project: Project, workflow: Workflow, event: str, filters: Map) -> Iterator[Finding]:
    for key in ("paths", "branches", "tags"):
        patterns = filters.texts(key)
        wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
        rooted = key == "paths" and wanted and all(pattern.startswith(("./", "/")) for pattern in wanted)
        negated = len(wanted) < len(patterns) and not any(
            globs.passes(patterns, sample) for each in wanted for sample in globs.samples(each)
        )
        if rooted or (negated and (key == "paths" or event != "push")):
            proof = (
                "paths are matched without a leading `./` or `/`"
                if rooted
                else "a later `!` pattern takes back everything that is matched"
                if wanted
                else "`!` only takes back what an earlier pattern matched"
            )
            place = place_of(workflow.source, filters.key_nodes[key])
            yield _finding(
                _level(project, workflow),
                place,
                None,
                f"this `{key}` filter matches nothing, so `{event}` never starts the workflow",
                proof,
                f"correct the patterns, or use `{key}-ignore`",
            )


def _gone_files(project: Project, workflow: Workflow, filters: Map) -> Iterator[Finding]:
    repository = project.repository
    own = repository.path_of(workflow.source.path)
    for node in scalars(filters.get("paths")):
        path = node.value
        literal = path.startswith(f"{WORKFLOWS}/") and path.endswith(YAML_ENDINGS) and not set(path) & set("*?+[")
        if literal and own.startswith(WORKFLOWS) and not repository.exists(path):
            watches_itself = globs.passes(filters.texts("paths"), own)
            yield _finding(
                "note" if watches_itself else _level(project, workflow),
                place_of(workflow.source, node),
                None,
                f"the filter names `{path}`, which does not exist",
                "the pattern never matches"
                + ("" if watches_itself else ", and a change to this workflow does not run it"),
                "name the file as it is now"
                + (nearest(path, repository.workflow_paths) if watches_itself else f": `{own}`"),
                cause=f"{workflow.source.path}:{path}",
            )


def _gone_workflows(project: Project, workflow: Workflow) -> Iterator[Finding]:
    repository = project.repository
    wanted = scalars(workflow.triggers["workflow_run"].get("workflows")) if "workflow_run" in workflow.triggers else []
    if not wanted or len(repository.workflows) < max(2, len(repository.workflow_paths)):
        return  # an unreadable or absent neighbour could be the one
    names = [
        name
        for each in repository.workflows
        for name in (each.node.text("name"), repository.path_of(each.source.path))
        if name
    ]
    gone = [
        node
        for node in wanted
        if not any(
            node.value.lower() in (name.lower(), name.rpartition("/")[2]) or globs.github_matches(node.value, name)
            for name in names
            if not set(node.value) & set("+?[") or node.value.lower() == name.lower()
        )
    ]
    for node in gone:
        if not node.value.lower().startswith(_BUILT_IN):
            yield _finding(
                _level(project, workflow) if len(gone) == len(wanted) else "note",
                place_of(workflow.source, node),
                None,
                f"no workflow is called `{node.value}`",
                "`workflow_run` matches by `name`, so this never starts the workflow",
                "use the workflow's present name" + nearest(node.value, names),
            )


# GitHub runs these without a file in the repository.
_BUILT_IN = ("codeql", "dependabot", "pages", "copilot", "dependency graph", "automatic dependency")


def _disjoint_patterns(project: Project, job: Job) -> Iterator[Finding]:
    for step in job.steps:
        if (
            "with" in step.node
            and step.input("predicate-quantifier") == "every"
            and project.catalog.action_role(step.uses) is Role.PATHS
        ):
            for name, patterns in path_filters(project, step).items():
                wanted = [pattern for pattern in patterns[:40] if not pattern.startswith("!")]
                if pair := next((pair for pair in combinations(wanted, 2) if globs.are_disjoint(*pair)), None):
                    filters = step.node.map("with").scalar("filters")
                    yield _finding(
                        "warning",
                        place_of(step.source, filters, f"{name}:") if filters else step.place,
                        job,
                        f"the filter `{name}` matches nothing, so what waits for it never runs",
                        "with `predicate-quantifier: every`, one file would "
                        f"have to match both `{pair[0]}` and `{pair[1]}`",
                        "join the alternatives in one pattern, with braces",
                    )
