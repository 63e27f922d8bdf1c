"""Finds the catalog entry, if any, by which a call of a tool exits 0 on the defects that it detects."""

import itertools
import posixpath
import re
from collections.abc import Callable

from deadgate.catalog.catalog import Argv, Catalog, Entry, has_word
from deadgate.expressions.unknowns import MARKER
from deadgate.workflow.data_files import read_settings, setting_at
from deadgate.workflow.repository import Repository


def weakness_of(
    argv: Argv, catalog: Catalog, repository: Repository, folder: str | None, is_set: Callable[[str], bool]
) -> Entry | None:
    """`folder` is where the command runs, or None if that is unknown; `is_set` asks about the environment."""
    for _, entry, _ in catalog.weaknesses.all_matches(argv):
        if "when" in entry and not any(has_word(argv, word) for word in entry["when"]):
            continue
        if "unless" in entry and any(has_word(argv, word) for word in entry["unless"]):
            continue
        if "unless" in entry and any(MARKER.fullmatch(word) for word in argv):
            continue  # an unknown word could be the very flag
        if any(repository.exists(name) or is_set(name) for name in entry.get("overridden-by", ())):
            continue
        if "setting" in entry and (folder is None or not _is_configured(entry["setting"], argv, repository, folder)):
            continue
        if "selects" in entry and (folder is None or not _selects_nothing(entry["selects"], argv, repository, folder)):
            continue
        return entry
    return None


def _is_configured(files: Entry, argv: Argv, repository: Repository, folder: str) -> bool:
    if any(word.endswith((".ts", ".tsx")) for word in argv):
        return False  # a compiler that is given files leaves its settings unread
    for name, wanted in files.items():
        settings = read_settings(repository, posixpath.join(folder, name))
        if settings is not None:
            found = {key: setting_at(settings, key) for key in wanted}
            return all(bool(found[key]) if value == "present" else found[key] == value for key, value in wanted.items())
    return False


def _selects_nothing(selects: Entry, argv: Argv, repository: Repository, folder: str) -> bool:
    words = [part for word in argv for part in word.split("=", 1)]
    names = [name for flag, name in itertools.pairwise(words) if flag in selects["flags"]]
    if not names or not all(re.fullmatch(r"[@\w][\w/-]*", name, re.ASCII) for name in names):
        return False
    patterns = setting_at(read_settings(repository, posixpath.join(folder, selects["workspace"])), selects["list"])
    members = []
    for pattern in patterns if isinstance(patterns, list) else ():
        parent = posixpath.join(folder, str(pattern).removesuffix("/*"))
        if not parent.isprintable() or set(parent) & set("*?{["):
            return False
        children = repository.names_in(parent) if str(pattern).endswith("/*") else [""]
        found = [_package_name(repository, posixpath.join(parent, child, selects["manifest"])) for child in children]
        if not any(found):
            return False  # a sparse checkout proves nothing
        members += found
    known = [*members, _package_name(repository, posixpath.join(folder, selects["manifest"]))]
    return bool(members) and not any(name in (member, member.rpartition("/")[2]) for name in names for member in known)


def _package_name(repository: Repository, manifest: str) -> str:
    return str(setting_at(read_settings(repository, manifest), "name") or "")
