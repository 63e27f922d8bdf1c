"""The names under which jobs report their checks, and which of them are required."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deadgate.errors import ExpressionError
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import MARKER, is_known, marker
from deadgate.expressions.values import Value, scalars_in, to_string
from deadgate.expressions.world import World
from deadgate.simulate.events import CALLED
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.situation import Situation
from deadgate.workflow.matrix import Leg, legs_of
from deadgate.workflow.model import Job, Workflow

_LONGEST = 100
_MOST_NAMES = 2048
_MOST_CALLS = 300


class Check(NamedTuple):
    # It may hold unknowns.
    name: str
    # The job whose steps it reports on, which is in another workflow when the name has a caller in front.
    job: Job
    # It is one leg of a matrix, so the name changes whenever the matrix does.
    leg: bool = False


def _own_names(situation: Situation, job: Job, leg: Leg | None) -> list[str]:
    template = parse_template(job.node.text("name") or job.id)
    scope = situation.scope.extended({"matrix": dict(leg.values)} if leg else {})
    try:
        name = template.render(scope, branch=False).strip() or job.id
    except ExpressionError:
        name = marker("name")
    naming: list[Value] = [leg.values[key] for key in leg.named_by] if leg else [marker("leg")]
    values = list(filter(None, map(to_string, scalars_in(naming))))
    suffixed = f"{name} ({', '.join(values)})" if values else name
    if any(read[0] == "matrix" for hole in template.holes for read in hole.references):
        return [name]
    # Whether a computed name that ignores the matrix gets the suffix is unsettled.
    return list(dict.fromkeys([suffixed, name])) if template.holes else [suffixed]


def _checks(situation: Situation, job: Job, calls: Iterator[int]) -> list[Check]:
    """`calls` runs out when too many calls have been followed."""
    checks: list[Check] = []
    for leg in legs_of(job) or [None]:  # type: ignore[list-item]
        scope = situation.scope.extended({"matrix": dict(leg.values)} if leg else {})
        inside = situation.called(job, scope) if job.uses and next(calls, None) is not None else None
        callee = inside.workflow if inside and inside.workflow not in inside.callers else None
        inner = (
            [check for each in callee.jobs.values() for check in _checks(inside, each, calls)]
            if inside and callee
            else []
        )
        for name in _own_names(situation, job, leg):
            name = name[: _LONGEST - 3] + "..." if len(name) > _LONGEST and is_known(name) else name
            if not job.uses:
                checks.append(Check(name, job, job.has_matrix))
            for check in inner or [Check(marker("job"), job)] * bool(job.uses):
                checks.append(Check(f"{name} / {check.name}", check.job, check.leg or job.has_matrix))
        if len(checks) > _MOST_NAMES:
            break
    return list(dict.fromkeys(checks))[:_MOST_NAMES]


@remembered
def checks_of(project: Project, workflow: Workflow, job: Job) -> list[Check]:
    return _checks(Situation(project, workflow, World()), job, iter(range(_MOST_CALLS)))


def every_check(project: Project) -> list[Check]:
    repository = project.repository
    loaded = dict.fromkeys([*repository.workflows, *repository.loaded_workflows()])
    return [
        check for workflow in loaded for job in workflow.jobs.values() for check in checks_of(project, workflow, job)
    ]


def could_be(name: str, wanted: str) -> bool:
    """Whether a name with unknown parts could be the wanted one. A wholly unknown name proves nothing."""
    if is_known(name):
        return name == wanted
    head, *middle, tail = MARKER.split(name)
    if not re.search(r"\w", "".join([head, *middle, tail])):
        return False
    fits_ends = wanted.startswith(head) and wanted.endswith(tail) and len(wanted) >= len(head + tail)
    return fits_ends and all(part in wanted for part in middle)


@remembered
def _reported_as(project: Project, workflow: Workflow) -> dict[str, list[Check]]:
    """Each job's checks, including the names it has when another workflow of the repository calls it."""
    found = {key: list(checks_of(project, workflow, job)) for key, job in workflow.jobs.items()}
    for other in project.repository.workflows if CALLED in workflow.triggers else ():
        for caller in other.jobs.values():
            for check in checks_of(project, other, caller) if caller.uses else ():
                if workflow.jobs.get(check.job.key) is check.job:
                    found[check.job.key].append(check)
    return found


@remembered
def required_jobs(project: Project, workflow: Workflow) -> dict[str, str]:
    """The jobs that report a required check, each with that check's name."""
    wanted = project.settings.required.sources
    found = {}
    for key, checks in _reported_as(project, workflow).items() if wanted else ():
        exact = (check.name for check in checks if check.name in wanted)
        loose = (name for check in checks if not is_known(check.name) for name in wanted if could_be(check.name, name))
        if name := next(exact, None) or next(loose, None):
            found[key] = name
    return found
