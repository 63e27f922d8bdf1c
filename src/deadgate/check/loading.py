"""Opens a repository: its settings, the files that were asked for, and the files that those call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from deadgate import limits
from deadgate.errors import InputError, Undecided
from deadgate.findings import Problem, Report
from deadgate.settings.config import read_config
from deadgate.settings.declared import declared_requirements
from deadgate.settings.model import Requirements, Settings
from deadgate.simulate.project import Project
from deadgate.workflow import globs
from deadgate.workflow.discovery import Target
from deadgate.workflow.loader import NotAWorkflow
from deadgate.workflow.model import Action, Part, Workflow, is_local, steps_in
from deadgate.workflow.repository import Repository


@dataclass(slots=True)
class Options:
    required: Requirements = field(default_factory=Requirements)
    branch: str | None = None
    # The rules to run; all of them when None.
    rules: frozenset[str] | None = None


@contextmanager
def isolated(report: Report, path: str) -> Iterator[None]:
    """Whatever goes wrong here is charged to one file, and costs no other its findings."""
    try:
        yield
    except InputError as error:
        report.errors.append(Problem(error.path or path, error.line if error.path else 0, error.message))
    except (Undecided, RecursionError, MemoryError) as error:
        cause = str(error) if isinstance(error, Undecided) else "it is too deeply nested or too large"
        report.errors.append(Problem(path, 1, f"could not be checked: {cause}"))
    except Exception as error:
        report.errors.append(Problem(path, 1, f"internal error, please report it: {type(error).__name__}: {error}"))


def open_project(target: Target, options: Options, report: Report) -> Project:
    repository = Repository(target.root, target.overlay)
    settings = Settings()
    with isolated(report, repository.shown(".github")):
        settings = read_config(repository)
    settings.required = settings.required.merged(options.required)
    with isolated(report, repository.shown(".github")):
        settings.required = declared_requirements(repository, options.branch).merged(settings.required)
    return Project(repository, settings)


def exclusion(project: Project) -> Callable[[str], bool]:
    patterns = project.settings.exclude
    return lambda path: bool(patterns) and globs.passes(patterns, path)


def load_units(project: Project, target: Target, report: Report) -> list[Workflow | Action]:
    """What was asked for comes first."""
    repository, is_excluded = project.repository, exclusion(project)
    units: dict[Workflow | Action, None] = {}
    for path, must_be_one in target.files.items():
        with isolated(report, repository.shown(path)):
            try:
                if is_excluded(path):
                    report.excluded += 1
                elif unit := repository.load(path):
                    units[unit] = None
                else:
                    report.remarks.append(f"{repository.shown(path)} is empty or all comments, and was passed over")
            except NotAWorkflow:
                if must_be_one:
                    raise
    for unit in list(units):
        _follow(project, (unit,), units, report, set())
    return [unit for unit in units if not is_excluded(repository.path_of(unit.source.path))]


def calling_parts(unit: Workflow | Action) -> list[Part]:
    jobs: list[Part] = list(unit.jobs.values()) if isinstance(unit, Workflow) else []
    return [part for part in (*jobs, *(step for _, step in steps_in(unit))) if part.uses and is_local(part.uses)]


def _follow(
    project: Project,
    route: tuple[Workflow | Action, ...],
    units: dict[Workflow | Action, None],
    report: Report,
    done: set[Workflow | Action],
) -> None:
    repository = project.repository
    for part in calling_parts(route[-1]):
        with isolated(report, part.source.path):
            path = repository.locate(part.uses)
            callee = repository.load(path) if path and not exclusion(project)(path) else None
            if callee in route:
                raise InputError(
                    f"`{part.uses}` calls itself, directly or through other files",
                    part.source.path,
                    part.place_of_key("uses").line,
                )
            if callee and sum(type(unit) is type(callee) for unit in route) >= limits.CALL_DEPTH:
                raise InputError(
                    f"calls are nested deeper than the limit of {limits.CALL_DEPTH}",
                    part.source.path,
                    part.place_of_key("uses").line,
                )
            if callee and callee not in done:
                units[callee] = None
                done.add(callee)
                _follow(project, (*route, callee), units, report, done)
