"""Keeps text that comes from a workflow from acting on a terminal, a log or a page."""

import re
import shlex

from deadgate.expressions.unknowns import readable
from deadgate.findings import Finding

# Controls, line separators, direction overrides, and what a file name that is not UTF-8 turns into.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line that prints as it reads. The runner obeys `##[` anywhere in a line, and `::` at its start."""
    text = _UNPRINTABLE.sub(lambda found: " " if found[0] == "\t" else ascii(found[0])[1:-1], readable(text))
    return re.sub(r"^(\s*):(?=:)", r"\1: ", text.replace("##[", "## ["))


def markdown(text: str) -> str:
    """Every sign that Markdown or HTML could act on, and those that start a link or a mention, as an entity."""
    return re.sub(r"[\\`*_{}\[\]()<>#+!|~&@:$.]", lambda found: f"&#{ord(found[0])};", plain(text))


def json_text(value: object) -> str:
    import json

    return json.dumps(value, indent=2).replace("##[", "#\\u0023[") + "\n"


def replay_command(finding: Finding) -> str:
    return shlex.join(["deadgate", "simulate", *finding.replay]) if finding.replay else ""


def details(finding: Finding) -> list[str]:
    """The witness, what bears on it, the help, and the command that replays it."""
    story = " -> ".join(moment.text for moment in finding.witness if not moment.aside)
    asides = [f"note: {moment.text}" for moment in finding.witness if moment.aside]
    return [story, *asides, f"help: {finding.help}"] + [f"replay: {replay_command(finding)}"] * bool(finding.replay)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
