"""From the paths on the command line to files, grouped by repository."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from deadgate.findings import Problem
from deadgate.workflow.repository import ACTION_FILES, STANDARD_INPUT, WORKFLOWS, YAML_ENDINGS, shown_path

_PASSED_OVER = frozenset({"node_modules", "vendor", "venv", "target", "__pycache__"})


@dataclass(slots=True)
class Target:
    root: str
    # Each file, and whether it must be a workflow or action: YAML that merely lies in a given folder need not be.
    files: dict[str, bool] = field(default_factory=dict)
    overlay: dict[str, bytes] = field(default_factory=dict)


def root_of(folder: str) -> str:
    """The folder that holds `.github`; failing that, the top of the git checkout or the folder itself."""
    inside, separator, _ = os.path.join(folder, "").rpartition(f"{os.sep}.github{os.sep}")
    if separator:
        return inside or os.sep
    candidate = folder
    while not any(os.path.lexists(os.path.join(candidate, name)) for name in (".github", ".git")):
        candidate, name = os.path.split(candidate)
        if not name:
            return folder
    return candidate


def discover(paths: Sequence[str], standard_input: bytes = b"") -> tuple[list[Target], list[Problem]]:
    targets: dict[str, Target] = {}
    problems = []

    def target_for(folder: str) -> Target:
        root = root_of(folder)
        return targets.setdefault(root, Target(root))

    for given in paths:
        if given == "-":
            target = target_for(os.getcwd())
            target.files[STANDARD_INPUT], target.overlay[STANDARD_INPUT] = True, standard_input
            continue
        path = os.path.abspath(given if os.path.lexists(given) else given.replace("\\", "/"))
        named = not os.path.isdir(path)
        found = [path] if named else list(_files_in(path, given=True))
        if not os.path.lexists(path):
            problems.append(Problem(shown_path(path), 0, "no such file or folder"))
            continue
        if not found:
            problems.append(Problem(shown_path(path), 0, f"no workflows here: nothing in {WORKFLOWS}, no action.yml"))
        for file in found:
            target = target_for(os.path.dirname(file))
            relative = file[len(os.path.join(target.root, "")) :].replace(os.sep, "/")
            must = named or relative.startswith(WORKFLOWS) or os.path.basename(file) in ACTION_FILES
            target.files[relative] = target.files.get(relative, False) or must
    return list(targets.values()), problems


def _files_in(folder: str, *, given: bool) -> Iterator[str]:
    """In a repository only `.github` and the root's own action count; other folders are searched for repositories."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        yield folder  # reading it gives the message
        return
    parent, name = os.path.split(folder)
    is_root = any(entry.name == ".github" for entry in entries)
    is_workflows = name == "workflows" and os.path.basename(parent) == ".github"
    takes_any = is_workflows or (given and not is_root and name != ".github")
    for entry in entries:
        if entry.name in ACTION_FILES or (takes_any and entry.name.lower().endswith(YAML_ENDINGS)):
            yield entry.path
        elif (entry.name in (".github", "workflows") and entry.is_dir()) or (
            not is_root
            and entry.is_dir(follow_symlinks=False)
            and entry.name[0] != "."
            and entry.name not in _PASSED_OVER
        ):
            yield from _files_in(entry.path, given=False)
