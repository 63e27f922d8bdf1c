"""What a check produces. Rules return these as data; reports only print them."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


class Place(NamedTuple):
    path: str
    line: int
    column: int = 1
    width: int = 1


class Moment(NamedTuple):
    """One event in a witness."""

    text: str
    place: Place | None = None
    # Not an event, but something that bears on them, such as who requires the check.
    aside: bool = False


def aside(text: str, place: Place | None = None) -> Moment:
    return Moment(text, place, aside=True)


@dataclass(slots=True)
class Finding:
    rule: str
    level: Level
    place: Place
    job: str | None
    message: str
    witness: tuple[Moment, ...]
    help: str
    label: str = ""
    # The jobs whose failure goes unnoticed, for rules about whole jobs.
    escaped: tuple[str, ...] = ()
    # The arguments of `deadgate simulate` that replay the witness.
    replay: tuple[str, ...] = ()
    # The kind of edit that may close the leak; see deadgate.fix.
    remedy: str = ""
    # Set when several places share one cause, such as a line of a script that many steps call.
    cause: str = ""
    # The lines of this file in which a faulty condition or reference would be this same fault over again.
    explains: range = range(0)
    # Filled in after the rule: the source line, and the text by which a baseline knows the finding again.
    excerpt: str = ""
    anchor: str = ""


class Unsettled(NamedTuple):
    """Something that could not be decided."""

    path: str
    line: int
    job: str | None
    reason: str


class Problem(NamedTuple):
    """Something that could not be read."""

    path: str
    line: int
    message: str


@dataclass(slots=True)
class GateSummary:
    path: str
    line: int
    job: str
    name: str
    verdict: Literal["sound", "leaks", "undecided"]


@dataclass(slots=True)
class Report:
    findings: list[Finding] = field(default_factory=list)
    undecided: list[Unsettled] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    gates: list[GateSummary] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    # For each path that is mentioned, its repository's root and its path from there.
    homes: dict[str, tuple[str, str]] = field(default_factory=dict)
    jobs: int = 0
    excluded: int = 0
    ignored: int = 0
    baselined: int = 0

    def shown(self, pedantic: bool) -> list[Finding]:
        return [finding for finding in self.findings if pedantic or finding.level != "note"]

    def from_root(self, path: str) -> str:
        """A path as GitHub wants it. With several repositories in one report, only the path as shown is clear."""
        first, last = (next(iter(each), ("", ""))[0] for each in (self.homes.values(), reversed(self.homes.values())))
        return self.homes[path][1] if path in self.homes and first == last else path

    def absorb(self, other: "Report") -> None:
        self.findings += other.findings
        self.undecided += other.undecided
        self.errors += other.errors
        self.gates += other.gates
        self.remarks += other.remarks
        self.files += other.files
        self.homes |= other.homes
        self.excluded += other.excluded
