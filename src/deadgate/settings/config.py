"""Reads `.github/deadgate.yml`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deadgate.errors import InputError
from deadgate.settings.model import Requirements, Settings
from deadgate.spelling import nearest
from deadgate.workflow.document import parse_document
from deadgate.workflow.nodes import Map, Node, Scalar, line_of, value_of
from deadgate.workflow.repository import Repository

if TYPE_CHECKING:
    from jsonschema import ValidationError

CONFIG_FILES = (".github/deadgate.yml", ".github/deadgate.yaml")
SCHEMA = Path(__file__).with_name("config.schema.json")


def read_config(repository: Repository) -> Settings:
    path = next(filter(repository.exists, CONFIG_FILES), None)
    source = repository.source(path) if path else None
    root = parse_document(source) if source else None
    if source is None or root is None:
        return Settings()
    from jsonschema import Draft202012Validator

    config: Any = value_of(root)
    validator = Draft202012Validator(json.loads(SCHEMA.read_text("utf-8")))
    mistakes = [_explained(error, root) for error in validator.iter_errors(config)]
    if mistakes:
        line, message = min(mistakes)
        raise InputError(message, source.path, line)
    return Settings(
        Requirements(dict.fromkeys(config.get("required", ()), f"`{path}`"), complete="required" in config),
        tuple(config.get("gates", ())),
        tuple(config.get("advisory", ())),
        config.get("rules", {}),
        tuple(config.get("exclude", ())),
        config.get("catalog", {}),
    )


def _explained(error: "ValidationError", root: Node) -> tuple[int, str]:
    route = list(error.absolute_path)
    where = f"`{'.'.join(map(str, route))}`" if route else "the configuration"
    schema: Any = error.schema
    given: Any = error.instance
    if error.validator == "additionalProperties" or (
        "propertyNames" in error.schema_path and error.validator == "enum"
    ):
        known = schema.get("properties") or schema["enum"]
        key = given if isinstance(given, str) else next(key for key in given if key not in known)
        hint = nearest(key, known) or f"; the keys are {', '.join(known)}"
        return _line_at(root, [*route, key]), f"unknown key `{key}` in {where}{hint}"
    if error.validator == "enum":
        choices = list(map(str, schema["enum"]))
        return _line_at(root, route), f"{where} must be one of {', '.join(choices)}{nearest(str(given), choices)}"
    if error.validator == "type":
        kind = {"array": "a list", "object": "a mapping", "integer": "a whole number"}.get(
            schema["type"], f"a {schema['type']}"
        )
        return _line_at(root, route), f"{where} must be {kind}"
    return _line_at(root, route), f"{where}: {error.message}"


def _line_at(node: Node, route: list[str | int]) -> int:
    line = 1
    for step in route:
        if isinstance(node, Map) and isinstance(step, str):
            line, node = line_of(node.key_nodes[step]), node[step]
        elif isinstance(node, list) and isinstance(step, int):
            node = node[step]
            line = line_of(node) if isinstance(node, Scalar) else node.line if isinstance(node, Map) else line
    return line
