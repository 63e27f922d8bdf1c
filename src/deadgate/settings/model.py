"""Settings for one repository, wherever they came from."""

from dataclasses import dataclass, field

from deadgate.catalog.catalog import Entry


@dataclass(slots=True)
class Requirements:
    # Each required check's name, and who says so.
    sources: dict[str, str] = field(default_factory=dict)
    # No other check is required. Files in the repository never prove that: an organisation can add rules.
    complete: bool = False

    def merged(self, other: "Requirements") -> "Requirements":
        return Requirements(other.sources | self.sources, self.complete or other.complete)


@dataclass(slots=True)
class Settings:
    required: Requirements = field(default_factory=Requirements)
    # Jobs, as `job` or `file.yml:job`.
    gates: tuple[str, ...] = ()
    advisory: tuple[str, ...] = ()
    levels: dict[str, str] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    catalog: Entry = field(default_factory=dict)


def lists_job(entries: tuple[str, ...], path: str, job: str) -> bool:
    spellings = {job.lower(), f"{path.rpartition('/')[2]}:{job}".lower()}
    return any(entry.lower() in spellings for entry in entries)
