"""From a document to a whole config that the engine has run."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import islice
from typing import Any

from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError, RunError
from scrapeflow.core.media import reader_of
from scrapeflow.core.nodes import plain
from scrapeflow.core.request import Request
from scrapeflow.core.secrets import without_password
from scrapeflow.learn.discover.choices import Choice, PageChoices, Sketch, json_choices
from scrapeflow.learn.discover.pager import NextLink
from scrapeflow.learn.discover.typed_values import json_type_filters, type_filters
from scrapeflow.learn.expectation import expectation
from scrapeflow.learn.inputs import Input, failure
from scrapeflow.learn.learner import LearntConfig, reject_notes
from scrapeflow.learn.page_locale import with_locale
from scrapeflow.learn.tables.draft import draft
from scrapeflow.learn.trial import plan_of
from scrapeflow.values.text import is_empty

Fetch = Callable[[Request], Document]
_Columns = dict[str, list[Any]]
_MOST_LISTED = 6
_LINKS_TRIED = 4
_KEYS = ("id", "sku", "asin", "isbn", "uuid", "url", "slug")


def discover(inputs: Sequence[Input], number: int | None, fetch: Fetch) -> tuple[LearntConfig, list[str]]:
    """The config for the choice of this number, and a line for each choice that there was."""
    first = inputs[0].document
    reader = reader_of(first)
    if reader not in ("html", "json", "jsonl"):
        if number is not None:
            raise ConfigError("--listing is for pages and JSON")
        result = draft(inputs)
        result.config = start_of(first) | result.config
        return result, []
    try:
        choices = PageChoices(inputs).choices() if reader == "html" else json_choices(first, reader)
    except BadValue as fault:
        raise failure(fault, first.source) from None
    if not choices:
        advice = "name the values that you want with --example NAME=VALUE"
        raise RunError(f"{first.source}: it has no listing, structured data or article; {advice}")
    number = 1 if number is None else number
    lines = _lines(choices, number)
    if not 1 <= number <= len(choices):
        raise ConfigError("\n".join([f"--listing {number}: there is no such listing", *lines]))
    result = _completed(choices[number - 1].sketch(), [own.document for own in inputs], fetch)
    return result, lines if len(choices) > 1 else []


def _lines(choices: list[Choice], chosen: int) -> list[str]:
    last = len(choices)
    return [
        f"{'*' if number == chosen else ' '} {number}. {choice.summary}"
        for number, choice in enumerate(choices, 1)
        if number <= _MOST_LISTED or number in (chosen, last)
    ]


def start_of(document: Document) -> dict[str, Any]:
    is_fetched = document.url and not document.path and "status" in document.headers
    return {"start": without_password(document.source)} if is_fetched else {}


def _columns(config: dict[str, Any], documents: Sequence[Document]) -> tuple[_Columns, list[str]]:
    records, accounting = plan_of(config).extract(documents)
    columns = {name: list(map(plain, records.columns.get(name, ()))) for name in config["imports"]}
    return columns, reject_notes(accounting.rejected)


def _completed(sketch: Sketch, documents: list[Document], fetch: Fetch) -> LearntConfig:
    config, notes, link = sketch.config, list(sketch.notes), sketch.next
    if start := start_of(documents[0]):
        for tried in [link] if link else islice(sketch.possible_next, _LINKS_TRIED):
            second = _next_page(config, tried, documents[0], fetch)
            if isinstance(second, Document):
                link = tried
                documents = [*documents, second] if all(d.url != second.url for d in documents) else documents
                break
            notes += [f'check "next": {tried.url} {second}'] * (tried is link)
    columns, rejects = _columns(config, documents)
    if not sketch.is_typed:
        config["imports"] = {
            n: own for n, own in config["imports"].items() if not all(map(is_empty, columns[n]))
        }
        if not config["imports"]:
            raise RunError(
                "\n".join(rejects) or f"{documents[0].source}: no field has a value; use --example"
            )
        untyped = deepcopy(config["imports"])
        notes += _add_types(config["imports"], columns, _is_json(config), sketch.locale)
        config = _without_refusals(with_locale(config, sketch.locale), untyped, documents)
        columns, rejects = _columns(config, documents)
    config = start | config | ({"next": link.path} if link else {})
    config |= (
        {"imports": config.pop("imports")} | _key(columns) | {"expect": expectation(columns, len(documents))}
    )
    return LearntConfig(config, notes=list(dict.fromkeys(notes + rejects)))


def _without_refusals(
    config: dict[str, Any], untyped: dict[str, Any], documents: list[Document]
) -> dict[str, Any]:
    """A field that makes bad records loses its type, or else its place."""
    imports = config["imports"]
    while (
        names := {bad.reject.field for bad in plan_of(config).extract(documents)[1].rejected} & imports.keys()
    ):
        for name in filter(None, names):
            if imports[name] != untyped[name]:
                imports[name] = untyped[name]
            elif len(imports) > 1:
                del imports[name]
            else:
                return config
    return config


def _is_json(config: dict[str, Any]) -> bool:
    reader = config["reader"]
    kind = reader["type"] if isinstance(reader, dict) else reader
    return kind != "html" or isinstance(config.get("each"), list)


def _next_page(config: dict[str, Any], link: NextLink, first: Document, fetch: Fetch) -> Document | str:
    """The page behind the link if it has other records, and otherwise what is wrong with it."""
    try:
        second = fetch(Request(link.url, referrer=first.url))
    except BadValue as fault:
        return f"can't be read: {fault.message}"
    own, found = (_columns(config, [document])[0] for document in (first, second))
    if not any(found.values()):
        return "gives no records"
    return "gives the same records" if found == own else second


def _add_types(imports: dict[str, Any], columns: _Columns, is_json: bool, locale: str | None) -> list[str]:
    notes = []
    for name, entry in imports.items():
        values = [value for own in as_lists(columns[name]) for value in own]
        if isinstance(entry, dict):
            inner = {key: [record[key] for record in values] for key in entry["imports"]}
            notes += _add_types(entry["imports"], inner, is_json, locale)
            continue
        if name == "url" or name.endswith("_url") or (name == "title" and not is_json):
            entry += ["trim"] * is_json
            continue
        is_data = is_json or any(isinstance(step, dict) and "schema_org" in step for step in entry)
        filters, doubt = (
            (json_type_filters(name, values), None) if is_data else type_filters(name, values, locale)
        )
        entry += filters
        notes += [f'"{name}" is left as text: {doubt}'] * bool(doubt)
    return notes


def _key(columns: _Columns) -> dict[str, Any]:
    """An identifier that every record seen has, and no two share."""
    for name in _KEYS:
        values = columns.get(name, [])
        if len(values) > 1 and all(type(value) in (str, int) and value != "" for value in values):
            if len(set(values)) == len(values):
                return {"key": [name]}
    return {}
