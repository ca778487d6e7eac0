"""`scrapeflow schema`: the JSON Schema of a config, from the classes that declare its keys."""

import json
import re
from argparse import ArgumentParser
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from scrapeflow.cli.list import entries
from scrapeflow.config.blocks import FIELDS
from scrapeflow.config.load import sections
from scrapeflow.config.tree import Syntax, syntax_of
from scrapeflow.config.validation import nested_options
from scrapeflow.core.options import REQUIRED, Option, Options, options_of
from scrapeflow.core.registry import KINDS

_VARIABLE = {"type": "string", "pattern": r"\$\{\w+\}"}
_COMPLETED_BY_BASES = ("reader", "writer", "login", "next", "start")
_NO_FIELDS = ("imports", "extends")


def _object(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _key(declared: Option) -> dict[str, Any]:
    schema: dict[str, Any]
    if named := syntax_of(declared.annotation) or nested_options(declared.annotation):
        schema = {"anyOf": [named, *[{"type": "null"}] * (declared.default is None)]}
    else:
        schema = TypeAdapter(declared.annotation).json_schema()
    if declared.annotation == list[str]:
        schema["type"] = ["array", "string"]
    if not named:
        schema = {"anyOf": [schema, _VARIABLE]}
    if declared.default is not REQUIRED:
        schema["default"] = to_jsonable_python(declared.default, fallback=str)
    return schema | {"description": declared.description}


def _keys(kind: type[Options]) -> dict[str, Any]:
    return {key.key: _key(key) for key in options_of(kind).values()}


def _definition(named: Syntax | type[Options]) -> dict[str, Any]:
    if isinstance(named, Syntax):
        return named.schema()
    required = [declared.key for declared in options_of(named).values() if declared.default is REQUIRED]
    return _object(_keys(named), *required)


def _resolved(schema: Any, definitions: dict[str, Any]) -> Any:
    """The schema with a reference in place of each Syntax and class, whose own goes into `definitions`."""
    if isinstance(schema, Syntax | type):
        name = schema.name if isinstance(schema, Syntax) else schema.__name__
        if name not in definitions:
            definitions[name] = {}  # It may refer to itself.
            definitions[name] = _resolved(_definition(schema), definitions)
        return {"$ref": f"#/$defs/{name}"}
    if isinstance(schema, dict):
        definitions |= schema.get("$defs", {})
        return {key: _resolved(inner, definitions) for key, inner in schema.items() if key != "$defs"}
    return [_resolved(inner, definitions) for inner in schema] if isinstance(schema, list) else schema


def _any_spelling(kind: str, name: str) -> str:
    letters = [f"[{c.upper()}{c}]" if c.isalpha() else re.escape(c) for c in f"{kind}_{name}"]
    return f"^({''.join(letters[: len(kind) + 1])})?{''.join(letters[len(kind) + 1 :])}$"


def _plugin(kind: str) -> dict[str, Any]:
    """Known names are suggested, and their options checked; any other may be a user's plugin."""
    known = [entry for entry in entries(kind) if entry.plugin]
    name = {"anyOf": [*({"const": e.name, "description": e.summary} for e in known), {"type": "string"}]}
    if kind == "filter":
        described = {entry.name: {"description": entry.summary} for entry in known}
        return {
            "anyOf": [
                name,
                {"type": "object", "properties": described, "minProperties": 1, "maxProperties": 1},
            ]
        }
    rules: list[Any] = [
        {
            "if": {"properties": {"type": {"pattern": _any_spelling(kind, entry.name)}}},
            # None is required, since it may come from -o.
            "then": _object({"type": True, **_keys(entry.plugin.Options)}),
        }
        for entry in known
        if kind != "result"
    ]
    with_options = {
        "type": "object",
        "properties": {"type": name},
        "required": ["type"],
        "allOf": rules or [True],
    }
    return {"anyOf": [name, with_options]}


def config_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    for kind in KINDS:
        definitions[kind] = _resolved(_plugin(kind), definitions)
    keys = {key: schema for section in sections() for key, schema in _keys(section).items()}
    keys["$schema"] = {"type": "string"}
    # An object may be completed by a base's, as when it has a writer's "table" but not its "type".
    partial = {key: {"anyOf": [keys[key], {"type": "object"}]} for key in _COMPLETED_BY_BASES}
    bare_imports = {"allOf": [FIELDS], "not": {"anyOf": [{"required": [key]} for key in _NO_FIELDS]}}
    spellings = [_object(keys), _object(keys | partial, "extends"), bare_imports]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "scrapeflow config",
        "anyOf": _resolved(spellings, definitions),
        "$defs": definitions,
    }


def main(arguments: list[str]) -> int:
    ArgumentParser("scrapeflow schema", description="Print the JSON Schema of a config.").parse_args(
        arguments
    )
    print(json.dumps(config_schema(), indent=2, ensure_ascii=False))
    return 0
