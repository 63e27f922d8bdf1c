"""The events that start a workflow, and what the `github` context holds for each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from deadgate.expressions.unknowns import marker, numeric
from deadgate.expressions.values import Lazy, Unknown, Value
from deadgate.shell.host import WORKSPACE
from deadgate.workflow.model import Workflow
from deadgate.workflow.nodes import Map

PULL_REQUESTS = ("pull_request", "pull_request_target")
MERGING = (*PULL_REQUESTS, "merge_group")
CALLED = "workflow_call"
_REVIEWS = ("pull_request_review", "pull_request_review_comment")
EVENT_NAMES = (
    *("pull_request", "push", "pull_request_target", "merge_group", "schedule", "workflow_dispatch", "workflow_run"),
    *("release", "repository_dispatch", "issues", "issue_comment", *_REVIEWS, "check_run", "check_suite", "create"),
    *("delete", "deployment", "deployment_status", "discussion", "discussion_comment", "fork", "gollum", "label"),
    *("milestone", "page_build", "public", "registry_package", "status", "watch", "branch_protection_rule"),
    *("image_version", "dynamic"),
)
DEFAULT_TYPES = ("synchronize", "opened", "reopened")
# The parts of a payload that only some events have.
_CARRIED_BY = {
    "pull_request": (*PULL_REQUESTS, *_REVIEWS),
    "merge_group": ("merge_group",),
    "workflow_run": ("workflow_run", "deployment", "deployment_status"),
    "release": ("release",),
    "schedule": ("schedule",),
    "head_commit": ("push",),
    "commits": ("push",),
    "inputs": ("workflow_dispatch",),
    "issue": ("issues", "issue_comment"),
}
_OBJECTS = frozenset({"pull_request", "head", "base", "repo", "repository", "merge_group", "release", "workflow_run"})
_BOOLEANS = frozenset({"draft", "fork", "merged", "private", "prerelease"})
_NUMBERS = frozenset({"changed_files", "additions", "deletions", "number"})
_MERGE_BOTS = re.compile(r"(?i)auto|try\b.*|staging|trying|.*bors.*|gh-readonly-queue.*|trunk-merge.*|mergify.*|\*+")


@dataclass(slots=True, eq=False)
class Event:
    name: str
    filters: Map
    # A push is two events, since GitHub filters its branches and its tags apart.
    tag: bool = False

    @property
    def types(self) -> tuple[str, ...]:
        listed = tuple(self.filters.texts("types"))
        return listed or (DEFAULT_TYPES if self.name in PULL_REQUESTS else ())

    @property
    def precedes_merging(self) -> bool:
        if self.name in PULL_REQUESTS:
            return self.types != ("closed",)
        if self.name != "push" or self.tag:
            return self.name in ("merge_group", CALLED)
        branches = self.filters.texts("branches")
        return not branches or any(map(_MERGE_BOTS.fullmatch, branches))

    def __str__(self) -> str:
        return "a tag push" if self.tag else self.name


def events_of(workflow: Workflow) -> list[Event]:
    """In the order in which they matter to a merge."""
    events = []
    for name, filters in workflow.triggers.items():
        has_tags, has_branches = (any(key.startswith(kind) for key in filters) for kind in ("tags", "branches"))
        if name != "push" or has_branches or not has_tags:
            events.append(Event(name, filters))
        if name == "push" and (has_tags or not has_branches):
            events.append(Event(name, filters, tag=True))
    order = (*MERGING, "push", CALLED)
    return sorted(events, key=lambda event: order.index(event.name) if event.name in order else len(order))


def _one_of(name: str, patterns: list[str]) -> str:
    """An unknown name that passes a filter. Only a filter of plain names narrows it."""
    plain = not any(set(pattern) & set("*?+[!") for pattern in patterns)
    return patterns[0] if plain and len(patterns) == 1 else marker(name, tuple(patterns) if plain else ())


def _ref(event: Event) -> tuple[str, str]:
    """The ref's prefix and its short name."""
    if event.name in ("pull_request", *_REVIEWS):
        number = numeric("github.event.number") + "/merge"
        return ("refs/pull/", number) if "closed" not in event.types else ("refs/", marker("github.ref"))
    if event.name == "pull_request_target" or event.name == "schedule":
        return "refs/heads/", marker("github.ref_name")
    if event.name == "merge_group":
        return "refs/heads/", "gh-readonly-queue/" + marker("queue entry")
    if event.tag or event.name == "release":
        return "refs/tags/", _one_of("github.ref_name", event.filters.texts("tags"))
    if event.name == "push":
        return "refs/heads/", _one_of("github.ref_name", event.filters.texts("branches"))
    return "refs/", marker("github.ref")


def github_context(current: Callable[[], Event], string_inputs: Value) -> Lazy:
    """`current` gives the event; it is called only when something read depends on it."""

    def payload(key: str) -> Value:
        if key == "repository":
            return _field("github.event", key)
        event = current()
        if event.name not in EVENT_NAMES or event.name == "dynamic":  # a caller's, or one that is not documented
            return Unknown(f"github.event.{key}")
        if key in _CARRIED_BY and event.name not in _CARRIED_BY[key]:
            return None
        if key == "action" and event.types:
            return _one_of("github.event.action", list(event.types))
        if key == "ref" and event.name == "push":
            return "".join(_ref(event))
        return string_inputs if key == "inputs" else _field("github.event", key)

    whole_payload = Lazy("github.event", payload)

    def fetch(key: str) -> Value:
        if key == "event":
            return whole_payload
        if key not in ("event_name", "ref", "ref_name", "ref_type", "head_ref", "base_ref"):
            return WORKSPACE if key == "workspace" else Unknown(f"github.{key}")
        event = current()
        prefix, short = _ref(event)
        if key == "event_name":
            return marker("github.event_name", EVENT_NAMES) if event.name == CALLED else event.name
        if key == "ref":
            return prefix + short
        if key in ("head_ref", "base_ref"):
            listed = event.filters.texts("branches") if key == "base_ref" else []
            return _one_of(f"github.{key}", listed) if event.name in (*PULL_REQUESTS, *_REVIEWS, CALLED) else ""
        if prefix == "refs/":
            return marker(f"github.{key}", ("branch", "tag") if key == "ref_type" else ())
        return short if key == "ref_name" else "tag" if prefix == "refs/tags/" else "branch"

    return Lazy("github", fetch)


def _field(parent: str, key: str) -> Value:
    name = f"{parent}.{key}"
    if key in _OBJECTS:
        return Lazy(name, lambda inner: _field(name, inner))
    return Unknown(name, "boolean" if key in _BOOLEANS else "number" if key in _NUMBERS else "any")
