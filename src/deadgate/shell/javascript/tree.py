"""Parses JavaScript with tree-sitter, and answers what needs no evaluation."""

from functools import lru_cache

import tree_sitter_javascript
from tree_sitter import Node

from deadgate.errors import UNPARSED, Undecided
from deadgate.shell.trees import descendants, parser_for

_FAILING = frozenset({"core.setFailed", "process.exit"})
_POLLING = (
    "github.rest.actions",
    "github.rest.checks",
    "github.actions",
    "github.checks",
    "github.graphql",
    "github.request",
)


@lru_cache(maxsize=64)
def parse(script: str) -> Node:
    root = parser_for(tree_sitter_javascript.language).parse(script.encode(errors="replace")).root_node
    if root.has_error:
        raise Undecided(UNPARSED)
    return root


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _callees(script: str) -> list[tuple[str, Node]]:
    calls = [node for node in descendants(parse(script)) if node.type == "call_expression"]
    return [(text(node.child_by_field_name("function")), node) for node in calls]


def outline(script: str) -> list[tuple[list[str], bool]]:
    """The shell commands that would do the same kinds of thing."""
    nodes = list(descendants(parse(script)))
    names = {text(node) for node in nodes if node.type == "member_expression"}
    callees = {name for name, _ in _callees(script)}
    found = {
        ("false",): bool(
            callees & _FAILING or "process.exitCode" in names or any(node.type == "throw_statement" for node in nodes)
        ),
        ("gh", "api"): any(name.startswith(_POLLING) for name in names),
        ("gh", "issue"): any(name.startswith("github.") for name in callees),
        ("./program.js",): any(name.startswith(("require", "exec.", "import", "fetch")) for name in callees),
    }
    return [(list(argv), True) for argv, present in found.items() if present]


def error_that_cannot_fail(script: str) -> tuple[int, str] | None:
    """The line and text of a `core.error` in a program that does nothing else about what it found."""
    callees = _callees(script)
    returns_value = any(node.type == "return_statement" and parts(node) for node in descendants(parse(script)))
    passes_on = any(name in ("core.setOutput", "core.exportVariable") for name, _ in callees)
    if returns_value or passes_on or outline(script):
        return None
    return next(((node.start_point[0], name) for name, node in callees if name == "core.error"), None)
