"""Reads the settings of other tools, such as package.json, as plain data."""

import json
import re
from typing import Any

from deadgate.errors import InputError
from deadgate.workflow.document import parse_document
from deadgate.workflow.nodes import value_of
from deadgate.workflow.repository import Repository
from deadgate.workflow.source import Source

_JSON_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//.*|/\*(?:[^*]|\*(?!/))*(?:\*/)?|,(?=\s*+[\]}])')


def read_settings(repository: Repository, path: str) -> Any:
    """A TOML, YAML or JSON (with comments) file of the repository; None if it is absent or broken."""
    text = repository.text(path)
    if text is None:
        return None
    try:
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        if path.endswith(".json"):
            return json.loads(_JSON_EXTRAS.sub(lambda found: found[1] or "", text))
        return value_of(parse_document(Source(path, text.encode())))
    except (ValueError, RecursionError, InputError):
        return None


def setting_at(settings: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
