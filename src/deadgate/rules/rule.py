"""What a rule is, and the wording that rules share."""

from collections.abc import Callable, Iterable, Sequence
from textwrap import dedent
from typing import NamedTuple

from deadgate.findings import Finding
from deadgate.simulate.project import Project
from deadgate.workflow.model import Action, Workflow

Unit = Workflow | Action
Check = Callable[[Project, Unit], Iterable[Finding]]


class Rule(NamedTuple):
    name: str
    summary: str
    explanation: str
    # Whole workflows. The tests run both, and `deadgate explain` and docs/rules.md show them.
    bad: str
    good: str
    check: Check
    # The checks to pass as `--require` with the examples.
    required: tuple[str, ...] = ()

    def example(self, text: str) -> str:
        return dedent(text).strip() + "\n"


def workflows_only(check: Callable[[Project, Workflow], Iterable[Finding]]) -> Check:
    return lambda project, unit: check(project, unit) if isinstance(unit, Workflow) else ()


def listed(names: Sequence[str], *, quote: str = "`", most: int = 4, joiner: str = "and") -> str:
    shown = [f"{quote}{name}{quote}" for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most} more")
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def brief(text: str, width: int = 60) -> str:
    line = " ".join(text.replace("\\\n", " ").split())
    return line if len(line) <= width else line[: width - 3] + "..."
