"""Required checks that files in the repository declare: exported rulesets, `settings.yml` and `.asf.yaml`."""

import json
from collections.abc import Iterator
from typing import Any

from deadgate.errors import InputError, Undecided
from deadgate.settings.model import Requirements
from deadgate.workflow.data_files import setting_at
from deadgate.workflow.document import parse_document
from deadgate.workflow.globs import ruleset_matches
from deadgate.workflow.nodes import value_of
from deadgate.workflow.repository import Repository

RULESETS = ".github/rulesets"
# A checkout does not say which branch is the default, so without `--branch` any of these is taken to be.
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_PROTECTION_KEYS = {"required_status_checks", "enforce_admins", "required_pull_request_reviews", "restrictions"}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def check_names(listed: Any) -> list[str]:
    names = [item.get("context") or item.get("name") if isinstance(item, dict) else item for item in _items(listed)]
    return [name for name in names if isinstance(name, str)]


def classic_checks(protection: Any) -> list[str]:
    return [
        name
        for key in ("contexts", "checks")
        for name in check_names(setting_at(protection, f"required_status_checks.{key}"))
    ]


def rule_checks(rules: Any) -> list[str]:
    wanted = [rule for rule in _items(rules) if setting_at(rule, "type") == "required_status_checks"]
    return [name for rule in wanted for name in check_names(setting_at(rule, "parameters.required_status_checks"))]


def _covers(patterns: Any, branch: str) -> bool:
    for pattern in map(str, _items(patterns)):
        if pattern == "~ALL" or (pattern == "~DEFAULT_BRANCH" and branch in _USUAL_DEFAULTS):
            return True
        try:
            if ruleset_matches(pattern.removeprefix("refs/heads/"), branch):
                return True
        except Undecided:
            continue
    return False


def _ruleset_checks(ruleset: Any, branches: tuple[str, ...]) -> list[str]:
    if not isinstance(ruleset, dict) or ruleset.get("enforcement", "active") != "active":
        return []
    include = setting_at(ruleset, "conditions.ref_name.include") or setting_at(ruleset, "branches.includes")
    exclude = setting_at(ruleset, "conditions.ref_name.exclude") or setting_at(ruleset, "branches.excludes")
    include = include or ([] if "rules" in ruleset else ["~DEFAULT_BRANCH"])
    applies = any(_covers(include, branch) and not _covers(exclude, branch) for branch in branches)
    if not applies or ruleset.get("target", ruleset.get("type", "branch")) != "branch":
        return []
    return rule_checks(ruleset.get("rules")) + check_names(ruleset.get("required_status_checks"))


def _read(repository: Repository, path: str) -> Any:
    if not repository.exists(path):
        return None
    source = repository.source(path)
    if not path.endswith(".json"):
        return value_of(parse_document(source))
    try:
        return json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"broken JSON: {getattr(error, 'msg', 'too large')}", source.path, getattr(error, "lineno", 1)
        ) from None


def _declarations(repository: Repository, branches: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    for name in repository.names_in(RULESETS) if repository.exists(RULESETS) else ():
        exported = _read(repository, f"{RULESETS}/{name}") if name.endswith(".json") else None
        for ruleset in _items(exported) or [exported]:
            yield f"{RULESETS}/{name}", _ruleset_checks(ruleset, branches)
    settings = _read(repository, ".github/settings.yml")
    for entry in _items(setting_at(settings, "branches")):
        protection = setting_at(entry, "protection")
        if (
            setting_at(entry, "name") in branches
            and isinstance(protection, dict)
            and protection.keys() >= _PROTECTION_KEYS
        ):
            yield ".github/settings.yml", classic_checks(protection)
    asf = setting_at(_read(repository, ".asf.yaml"), "github")
    protected = setting_at(asf, "protected_branches")
    for branch in branches if isinstance(protected, dict) else ():
        yield ".asf.yaml", classic_checks(protected.get(branch))
    for path, holder in ((".github/settings.yml", settings), (".asf.yaml", asf)):
        for ruleset in _items(setting_at(holder, "rulesets")):
            yield path, _ruleset_checks(ruleset, branches)


def declared_requirements(repository: Repository, branch: str | None) -> Requirements:
    declarations = _declarations(repository, (branch,) if branch else _USUAL_DEFAULTS)
    return Requirements({name: f"`{path}`" for path, names in declarations for name in names})
