"""A repository together with what is known about it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from deadgate.catalog.catalog import Catalog, built_in, built_in_layers
from deadgate.settings.model import Settings
from deadgate.workflow.repository import Repository

P = ParamSpec("P")
T = TypeVar("T")


class Project:
    def __init__(self, repository: Repository, settings: Settings) -> None:
        self.repository = repository
        self.settings = settings
        self.catalog = Catalog(*built_in_layers(), settings.catalog) if settings.catalog else built_in()
        # False for a checkout of the CI configuration alone, in which no script can be followed.
        self.has_sources = any(not name.startswith(".") for name in repository.names_in(""))
        self.answers: dict[Hashable, Any] = {}


def remembered(question: Callable[Concatenate[Project, P], T]) -> Callable[Concatenate[Project, P], T]:
    """Cache a function of a project for as long as that project lives."""

    @wraps(question)
    def answer(project: Project, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        key = (question, arguments)
        if key not in project.answers:
            project.answers[key] = question(project, *arguments, **keywords)
        known: T = project.answers[key]
        return known

    return answer
