"""Tracked source folders whose change runs no check at all."""

import posixpath
from collections.abc import Sequence

from deadgate.errors import Undecided
from deadgate.expressions.world import World
from deadgate.simulate.changes import assume_changes, starts_on
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import verifies
from deadgate.simulate.reach import can_start
from deadgate.simulate.situation import Situation
from deadgate.simulate.trials import judged_events
from deadgate.workflow.model import Workflow

_SOURCE = frozenset(
    """.py .pyi .js .jsx .mjs .cjs .ts .tsx .vue .svelte .go .rs .java .kt .scala .cs .fs .c .h .cc .cpp .hpp
    .m .swift .rb .php .sh .ps1 .dart .ex .exs .erl .hs .ml .lua .zig .tf .proto .sql""".split()
)
_DEPTH = 2


def _runs_a_check(project: Project, workflow: Workflow, path: str, answers: dict[object, bool]) -> bool:
    event, world = judged_events(workflow)[0], World()
    try:
        if not starts_on(event, [path]):
            return False
        assume_changes(project, workflow, [path], world)
        key = (workflow, *world.facts.values())
        if key not in answers:
            situation = Situation(project, workflow, world, event)
            checks = [job for job in workflow.jobs.values() if verifies(project, workflow, job)]
            answers[key] = any(world.find(lambda job=job: can_start(situation, job)) is not None for job in checks)  # type: ignore[misc]
    except Undecided:
        return True
    return answers[key]


def unchecked_folders(project: Project, workflows: Sequence[Workflow], tracked: Sequence[str]) -> list[str]:
    """Folders, two levels deep, in which no source file starts a check. One file stands for its like in a folder."""
    samples: dict[str, dict[tuple[str, str], str]] = {}
    for path in tracked:
        folder, ending = posixpath.dirname(path), posixpath.splitext(path)[1]
        if folder and ending in _SOURCE and not path.startswith("."):
            samples.setdefault("/".join(folder.split("/")[:_DEPTH]), {}).setdefault((folder, ending), path)
    answers: dict[object, bool] = {}
    blind = {
        folder
        for folder, files in samples.items()
        if not any(_runs_a_check(project, workflow, path, answers) for path in files.values() for workflow in workflows)
    }
    checked_tops = {folder.partition("/")[0] for folder in samples.keys() - blind}
    return sorted(
        {folder if folder.partition("/")[0] in checked_tops else folder.partition("/")[0] for folder in blind}
    )
