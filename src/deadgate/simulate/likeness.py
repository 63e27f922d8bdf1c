"""Groups jobs whose faults a workflow cannot tell apart, so that cost need not grow with the square of its size."""

import re
from collections.abc import Collection, Hashable, Iterable

from deadgate.catalog.roles import OPAQUE, VERIFYING
from deadgate.expressions.values import scalars_in, to_string
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import roles_of
from deadgate.simulate.run import Run
from deadgate.workflow.model import Job, Workflow, is_local
from deadgate.workflow.nodes import value_of

# Below this, trying every job is about as quick as grouping them.
_FEW = 4


def named_by(project: Project, workflow: Workflow, job: Job, *, judges: bool) -> Collection[str]:
    """The jobs that this one may treat differently from the rest."""
    if not judges:
        return {read[1] for read in job.references if read[0] == "needs" and len(read) > 1}
    calls = job.uses or any(is_local(step.uses) for step in job.steps)
    if calls or roles_of(project, workflow, job) & (OPAQUE | VERIFYING):
        return job.needs  # code that is not in view may name any of them
    own = [value_of(node) for key, node in job.node.items() if key != "needs"]
    written = " ".join(map(to_string, scalars_in(own))).lower()
    if re.search(r"startswith|endswith|test\(|\w[-_]\*", written):
        return job.needs  # it may pick jobs by a part of their name
    return set(re.findall(r"[\w-]+", written)) & set(job.needs)


def group(keys: Iterable[str], signature: dict[str, Hashable]) -> list[list[str]]:
    groups: dict[Hashable, list[str]] = {}
    for key in keys:
        groups.setdefault(signature[key], []).append(key)
    return [
        part
        for members in groups.values()
        for part in ([members] if len(members) > _FEW else [[key] for key in members])
    ]


def signatures(run: Run, watchers: Collection[str]) -> dict[str, Hashable]:
    """Two jobs have one signature when a fault in either reaches the same watchful jobs in the same way."""
    project, workflow = run.situation.project, run.workflow
    jobs = [workflow.jobs[key] for key in run.states]
    watchful = {job.key for job in jobs if job.key in watchers or job.condition.status_functions}
    special = watchful.union(
        *(named_by(project, workflow, workflow.jobs[key], judges=key in run.judges) for key in watchful)
    )
    reached: dict[str, frozenset[tuple[str, str]]] = {}
    for job in reversed(jobs):
        ways = set()
        for dependent in workflow.graph.dependents[job.key]:
            if dependent in special and dependent in reached:
                ways.add((dependent, "directly"))
            elif dependent in reached:
                how = run.states[dependent].result
                ways |= {(watcher, how if way == "directly" else way) for watcher, way in reached[dependent]}
        reached[job.key] = frozenset(ways)
    return {
        job.key: job.key
        if job.key in special or job.may_be_tolerated or run.states[job.key].result != "success"
        else reached[job.key]
        for job in jobs
    }
