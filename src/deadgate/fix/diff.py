"""A change as a patch."""

import difflib

from deadgate.fix.fixer import Change
from deadgate.workflow.source import Source

_NO_NEWLINE = "\n\\ No newline at end of file\n"


def _is_command(line: str) -> bool:
    return line.lstrip().startswith("::") or "##[" in line


def patch(change: Change) -> str:
    """With less context where a line of it would be a command to GitHub's runner."""
    before, after = (list(filter(None, Source(change.shown, data).lines)) for data in (change.before, change.after))
    if change.before.startswith("\ufeff".encode()):
        before[0], after[0] = "\ufeff" + before[0], "\ufeff" + after[0]
    name = change.shown if change.shown.isprintable() else ascii(change.shown)
    for context in (3, 1, 0):
        lines = list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=context))
        if not any(map(_is_command, lines)):
            break
    return "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines).replace("##[", "## [")
