"""What becomes of a planted failure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from deadgate.catalog.catalog import Tool
from deadgate.expressions.unknowns import is_known
from deadgate.simulate.survey import Target
from deadgate.workflow.model import Action, Job, Step


@dataclass(slots=True)
class Trace:
    """What a play did from the target onwards."""

    green: bool = True
    reached: bool = False
    # A search found a phrase that has nothing to do with failing, so a healthy run could have gone this way too.
    incidental: bool = False
    # Something that is not modelled has been given what the failure left behind.
    doubt: str = ""
    # The same tool ran again with other options, and may have met the same defect.
    overlapped: bool = False
    tolerated_by: Step | None = None
    steps: list[Step] = field(default_factory=list)
    # The later steps that look at the target's step, whether or not they then run.
    readers: list[Step] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)
    saved: dict[str, str] = field(default_factory=dict)
    exports: dict[str, str] = field(default_factory=dict)
    files: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Escape:
    """A failure after which the job is still green, beside the same play without it."""

    target: Target
    owner: Job | Action
    faulty: Trace
    healthy: Trace

    @property
    def job(self) -> Job | None:
        return self.owner if isinstance(self.owner, Job) else None


def mentions(step: Step, leftovers: Iterable[str]) -> bool:
    """Whether a step may read one of these variables or files. Playing every later step would cost too much."""
    names = [re.split(r"[/\\]", name)[-1] for name in leftovers]
    maps = (step.node.map("with"), step.node.map("env"))
    text = " ".join([step.run, step.node.text("if"), *(each.text(key) for each in maps for key in each)])
    globs = [f"*.{name.rpartition('.')[2]}" for name in names if "." in name]
    return any(name in text or not is_known(name) for name in names + globs if name)
