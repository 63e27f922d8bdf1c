"""One repository's files. Everything is read through here, and nothing outside the root."""

import os
import posixpath
from collections.abc import Mapping
from functools import cached_property

from deadgate.errors import InputError
from deadgate.workflow.loader import load
from deadgate.workflow.model import Action, Workflow, is_local
from deadgate.workflow.source import Source, read_source

STANDARD_INPUT = "<stdin>"
WORKFLOWS = ".github/workflows"
YAML_ENDINGS = (".yml", ".yaml")
ACTION_FILES = ("action.yml", "action.yaml")


def shown_path(path: str) -> str:
    """Relative to the working directory, with `/`."""
    try:
        return os.path.relpath(path).replace(os.sep, "/")
    except ValueError:  # another Windows drive
        return path.replace(os.sep, "/")


class Repository:
    """Paths are relative to the root, with `/`. `overlay` stands in for files: standard input, or a fix on trial."""

    def __init__(self, root: str, overlay: Mapping[str, bytes] | None = None) -> None:
        self.root = root
        self.overlay = dict(overlay or {})
        self._inside = os.path.join(os.path.realpath(root), "")
        self._shown = shown_path(root)
        self._loaded: dict[str, Workflow | Action | InputError | None] = {}
        # From each path as shown to the user, back to the path from the root.
        self.paths: dict[str, str] = {}
        self._folders: dict[str, list[str]] = {}

    def with_file(self, path: str, data: bytes) -> "Repository":
        """This repository with other contents for one file."""
        other = Repository(self.root, {**self.overlay, path: data})
        other._loaded = {name: loaded for name, loaded in self._loaded.items() if name != path}
        other.paths = dict(self.paths)
        return other

    def shown(self, path: str) -> str:
        shown = f"{self._shown}/{path}"
        shown = shown_path(os.path.join(self.root, path)) if shown.startswith("..") else posixpath.normpath(shown)
        shown = path if path == STANDARD_INPUT else shown
        self.paths[shown] = path
        return shown

    def path_of(self, shown: str) -> str:
        return self.paths[shown]

    def real_path(self, path: str) -> str | None:
        """Where the path leads, unless that is outside the repository."""
        real = os.path.realpath(os.path.join(self.root, path)) if "\0" not in path else ""
        return real if os.path.join(real, "").startswith(self._inside) else None

    def names_in(self, folder: str) -> list[str]:
        if folder not in self._folders:
            real = self.real_path(folder)
            try:
                self._folders[folder] = sorted(os.listdir(real)) if real else []
            except OSError:
                self._folders[folder] = []
        return self._folders[folder]

    def exists(self, path: str) -> bool:
        folder, name = posixpath.split(posixpath.normpath(path))
        return path in self.overlay or name in self.names_in(folder)

    def source(self, path: str) -> Source:
        shown = self.shown(path)
        if path in self.overlay:
            return Source(shown, self.overlay[path])
        real = self.real_path(path)
        if real is None:
            raise InputError("this is a link to a file outside the repository, which is never read", shown)
        return read_source(real, shown)

    def text(self, path: str) -> str | None:
        """A supporting file's text, or None where it is absent or unreadable: such a file then proves nothing."""
        try:
            return self.source(posixpath.normpath(path)).text.replace("\r\n", "\n") if self.exists(path) else None
        except InputError:
            return None

    def load(self, path: str) -> Workflow | Action | None:
        if path not in self._loaded:
            try:
                self._loaded[path] = load(self.source(path))
            except InputError as error:
                self._loaded[path] = error
        loaded = self._loaded[path]
        if isinstance(loaded, InputError):
            raise loaded
        return loaded

    def readable(self, path: str | None) -> Workflow | Action | None:
        try:
            return self.load(path) if path else None
        except InputError:
            return None

    def locate(self, uses: str) -> str | None:
        """The file behind a local `uses`, if it is in the repository."""
        if not is_local(uses):
            return None
        path = posixpath.normpath(uses[2:] or ".")
        candidates = [path] if path.endswith(YAML_ENDINGS) else [posixpath.join(path, name) for name in ACTION_FILES]
        return next((posixpath.normpath(found) for found in candidates if self.exists(found)), None)

    def called_workflow(self, uses: str) -> Workflow | None:
        found = self.readable(self.locate(uses))
        return found if isinstance(found, Workflow) else None

    def composite_action(self, uses: str) -> Action | None:
        found = self.readable(self.locate(uses))
        return found if isinstance(found, Action) and found.steps else None

    def loaded_workflows(self) -> list[Workflow]:
        """Those read so far, which may lie outside the usual folder."""
        return [found for found in self._loaded.values() if isinstance(found, Workflow)]

    @cached_property
    def workflow_paths(self) -> list[str]:
        return [f"{WORKFLOWS}/{name}" for name in self.names_in(WORKFLOWS) if name.lower().endswith(YAML_ENDINGS)]

    @cached_property
    def workflows(self) -> list[Workflow]:
        """Every readable workflow, whether or not it was asked for: a file's findings must not depend on that."""
        return [found for path in self.workflow_paths if isinstance(found := self.readable(path), Workflow)]
