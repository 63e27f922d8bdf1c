"""Parses Python, and answers what needs no evaluation."""

import ast

from deadgate.errors import UNPARSED, Undecided


def parse(script: str) -> ast.Module:
    try:
        return ast.parse(script)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise Undecided(UNPARSED) from None


def outline(script: str) -> list[tuple[list[str], bool]]:
    nodes = list(ast.walk(parse(script)))
    exits = any(
        isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) == "exit"
        for node in nodes
    )
    fails = exits or any(isinstance(node, ast.Raise | ast.Assert) for node in nodes)
    modules = {
        getattr(node, "module", None) or alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    return [(["false" if fails else "echo"], True)] + [(["./program.py"], True)] * (
        not modules <= {"json", "os", "sys"}
    )
