"""`scrapeflow schema`."""

import json
import re
from argparse import ArgumentParser
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from scrapeflow.cli.list import entries
from scrapeflow.config.crawl import CrawlSettings, Paging
from scrapeflow.config.model import OUTPUT_SHORTHANDS, Settings
from scrapeflow.config.validation import nested_options
from scrapeflow.core.options import REQUIRED, Options, options_of


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


def _object(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _options(kind: type[Options], definitions: dict[str, Any]) -> dict[str, Any]:
    properties = {}
    for declared in options_of(kind).values():
        if nested := nested_options(declared.annotation):
            definitions[nested.__name__] = _options(nested, definitions)
            schema: dict[str, Any] = {"anyOf": [_ref(nested.__name__), {"type": "null"}]}
        else:
            schema = TypeAdapter(declared.annotation).json_schema()
            definitions |= schema.pop("$defs", {})
        if declared.annotation == list[str]:
            schema["type"] = ["array", "string"]
        if declared.default is not REQUIRED:
            schema["default"] = to_jsonable_python(declared.default, fallback=str)
        properties[declared.key] = schema | {"description": declared.description}
    return _object(properties, *(d.key for d in options_of(kind).values() if d.default is REQUIRED))


def _any_spelling(kind: str, name: str) -> str:
    letters = [f"[{c.upper()}{c}]" if c.isalpha() else re.escape(c) for c in f"{kind}_{name}"]
    return f"^({''.join(letters[: len(kind) + 1])})?{''.join(letters[len(kind) + 1 :])}$"


def _plugin(kind: str, definitions: dict[str, Any]) -> dict[str, Any]:
    """Known names are suggested, and their options checked; any other may be a user's plugin."""
    known = [entry for entry in entries(kind) if entry.plugin]
    name = {"anyOf": [*({"const": e.name, "description": e.summary} for e in known), {"type": "string"}]}
    rules: list[Any] = []
    for entry in known if kind != "result" else ():
        options = _options(entry.plugin.Options, definitions)
        # Any option may be "${NAME}", and a required one may come from -o.
        properties = {key: {"anyOf": [s, _ref("variable")]} for key, s in options["properties"].items()}
        matches = {"properties": {"type": {"pattern": _any_spelling(kind, entry.name)}}}
        rules.append({"if": matches, "then": _object({"type": True, **properties})})
    with_options = {
        "type": "object",
        "properties": {"type": name},
        "required": ["type"],
        "allOf": rules or [True],
    }
    return {"anyOf": [name, with_options]}


def config_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    settings, crawl = _options(Settings, definitions), _options(CrawlSettings, definitions)
    http = definitions["HttpOptions"]["properties"]
    http |= {key: {"anyOf": [option, _ref("variable")]} for key, option in http.items()}
    filters = {entry.name: {"description": entry.summary} for entry in entries("filter")}
    chains = {"type": "array", "items": _ref("chain")}
    block = {
        "main": {"description": "The one node that relative paths start from.", **_ref("chain")},
        "each": {"description": "One record per match.", **_ref("chain")},
        "where": {"description": "Chains that must all give something for a record to be kept.", **chains},
        "limit": {"description": "The most records of this block.", "type": "integer", "minimum": 1},
        "imports": _ref("imports"),
    }
    nested = {
        "inline": {"description": "Its fields join the parent's.", "type": "boolean"},
        "follow": {"description": "A link; the block reads the document behind it.", **_ref("chain")},
        "reader": _plugin("reader", definitions),
    }
    definitions |= {
        "variable": {"type": "string", "pattern": r"\$\{\w+\}"},
        "path": {
            "anyOf": [
                {"type": ["string", "integer"]},
                *(_object({k: v}, k) for k, v in {"value": True, "column": {"type": "string"}}.items()),
                *(_object({key: chains}, key) for key in ("any", "all")),
            ]
        },
        "filter": {
            "anyOf": [
                *({"const": name, **described} for name, described in filters.items()),
                {"type": "string"},
                {"type": "object", "properties": filters, "minProperties": 1, "maxProperties": 1},
            ]
        },
        "chain": {
            "anyOf": [
                _ref("path"),
                {"type": "array", "minItems": 1, "prefixItems": [_ref("path")], "items": _ref("filter")},
            ]
        },
        "block": _object({**block, **nested}, "imports"),
        "imports": {
            "type": "object",
            "minProperties": 1,
            "additionalProperties": {"anyOf": [_ref("chain"), _ref("block")]},
        },
    }
    config = {
        **{key: {"type": "string"} for key in ("$schema", "separator", *OUTPUT_SHORTHANDS)},
        **{kind: _plugin(kind, definitions) for kind in ("reader", "result", "writer")},
        **block,
        **settings["properties"],
        **crawl["properties"],
        "next": {"description": "More documents.", "anyOf": [_ref("chain"), _options(Paging, definitions)]},
        "find": {"description": 'Like "each", with CSS or XPath and no prefix.', **_ref("chain")},
        "get": {"description": 'Like "imports"; a bare path gives its one match.', "type": "object"},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "scrapeflow config",
        "anyOf": [_object(config), {**_ref("imports"), "not": {"required": ["imports"]}}],
        "$defs": definitions,
    }


def main(arguments: list[str]) -> int:
    ArgumentParser("scrapeflow schema", description="Print the JSON Schema of a config.").parse_args(
        arguments
    )
    print(json.dumps(config_schema(), indent=2, ensure_ascii=False))
    return 0
