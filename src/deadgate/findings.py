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
    # Filled in once the finding is final: the source line, and the file's path within its repository.
    excerpt: str = ""
    repository_path: str = ""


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


class Cells(NamedTuple):
    """A gate's own result for each result of one need."""

    failure: str
    cancelled: str
    skipped: str


@dataclass(slots=True)
class GateSummary:
    path: str
    line: int
    job: str
    name: str
    verdict: Literal["sound", "leaks", "undecided"]
    table: dict[str, Cells] = field(default_factory=dict)


@dataclass(slots=True)
class Report:
    findings: list[Finding] = field(default_factory=list)
    undecided: list[Unsettled] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    gates: list[GateSummary] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    jobs: int = 0
    ignored: int = 0
    baselined: int = 0

    def absorb(self, other: "Report") -> None:
        self.findings += other.findings
        self.undecided += other.undecided
        self.errors += other.errors
        self.gates += other.gates
        self.remarks += other.remarks
        self.files += other.files
        self.jobs += other.jobs
        self.ignored += other.ignored
        self.baselined += other.baselined
