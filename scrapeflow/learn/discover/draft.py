"""From a document to a whole config that the engine has run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError, RunError
from scrapeflow.core.media import reader_of
from scrapeflow.core.nodes import plain
from scrapeflow.core.request import Request
from scrapeflow.core.secrets import without_password
from scrapeflow.learn.discover.choices import PageChoices, Sketch, json_choices
from scrapeflow.learn.discover.naming import name_by_kind
from scrapeflow.learn.discover.pager import NextLink
from scrapeflow.learn.discover.typed_values import json_type_filters, type_filters, with_room_to_grow
from scrapeflow.learn.expectation import expectation
from scrapeflow.learn.inputs import LoadedInput, failure
from scrapeflow.learn.learner import LearntConfig, reject_notes
from scrapeflow.learn.page_locale import with_locale
from scrapeflow.learn.tables.draft import draft, tables_in
from scrapeflow.learn.trial import plan_of
from scrapeflow.values.text import is_empty

Fetch = Callable[[Request], Document]
_Columns = dict[str, list[Any]]
_MOST_LISTED = 6
_LINKS_TRIED = 4
_KEYS = ("id", "sku", "asin", "isbn", "uuid", "url", "slug")


def discover(
    inputs: Sequence[LoadedInput], number: int | None, fetch: Fetch
) -> tuple[LearntConfig, list[str]]:
    """The config for the choice of this number, and a line for each choice that there was."""
    first = inputs[0].document
    reader = reader_of(first)
    try:
        if reader not in ("html", "json", "jsonl"):
            tables = tables_in(first)
            place, lines = _chosen([table.summary for table in tables], number)
            result = draft(inputs, tables[place])
            return replace(result, config=start_of(first) | result.config), lines
        choices = PageChoices(inputs).choices() if reader == "html" else json_choices(first, reader)
    except BadValue as fault:
        raise failure(fault, first.source) from None
    if not choices:
        advice = "name the values that you want with --example NAME=VALUE"
        if reader == "html" and "<script" in first.text.lower():
            advice += '; if scripts fill the page, save it from a browser first, and run with "render"'
        raise RunError(f"{first.source}: it has no listing, structured data or article; {advice}")
    place, lines = _chosen([choice.summary for choice in choices], number)
    return _completed(choices[place].sketch(), [own.document for own in inputs], fetch), lines


def _chosen(summaries: list[str], number: int | None) -> tuple[int, list[str]]:
    """The index of the choice with this number, and the lines that list the choices, if there are several."""
    chosen, last = 1 if number is None else number, len(summaries)
    lines = [
        f"{'*' if own == chosen else ' '} {own}. {summary}"
        for own, summary in enumerate(summaries, 1)
        if own <= _MOST_LISTED or own in (chosen, last)
    ]
    if not 1 <= chosen <= last:
        raise ConfigError("\n".join([f"--listing {chosen}: there is no such listing", *lines]))
    return chosen - 1, lines if last > 1 else []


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
            second = next_page(config, tried, documents[0], fetch)
            if isinstance(second, Document):
                link = PageChoices([LoadedInput(second)]).holding_here(tried) if tried.other_paths else tried
                documents = documents + [second] * all(own.url != second.url for own in documents)
                break
            notes += [f'check "next": {tried.url} {second}'] * (tried is link)
    if not sketch.is_typed:
        config = _typed(sketch, documents, notes)
    columns, rejects = _columns(config, documents)
    config = start | config | ({"next": link.path} if link else {})
    config["imports"] = config.pop("imports")
    config |= _key(columns) | {"expect": expectation(columns, len(documents))}
    return LearntConfig(config, notes=list(dict.fromkeys(notes + rejects)))


def next_page(config: dict[str, Any], link: NextLink, first: Document, fetch: Fetch) -> Document | str:
    """The page behind the link if it has other records, and otherwise what is wrong with it."""
    try:
        second = fetch(Request(link.url, referrer=first.url))
    except BadValue as fault:
        return f"can't be read: {fault.message}"
    own, found = (_columns(config, [document])[0] for document in (first, second))
    # A field may refuse all its records until that page is learnt from too.
    if not any(found.values()) and not _refusals(config, [second]):
        return "gives no records"
    return "gives the same records" if found == own else second


def _refusals(config: dict[str, Any], documents: list[Document]) -> dict[str, str]:
    """The fields that make bad records, each with a cause."""
    rejects = [bad.reject for bad in plan_of(config).extract(documents)[1].rejected]
    return {own.field: own.message for own in rejects if own.field and own.field in config["imports"]}


def _typed(sketch: Sketch, documents: list[Document], notes: list[str]) -> dict[str, Any]:
    """The config with the fields that give values, and the types that all their values fit."""
    config, imports = sketch.config, sketch.config["imports"]
    while (refused := _refusals(config, documents)) and len(refused) < len(imports):
        for name, cause in refused.items():
            notes.append(f'"{name}" is left out: {cause}')
            del imports[name]
    columns, rejects = _columns(config, documents)
    untyped = {name: entry for name, entry in imports.items() if not all(map(is_empty, columns[name]))}
    if not untyped:
        raise RunError("\n".join(rejects) or f"{documents[0].source}: no field has a value; use --example")
    config = {**config, "imports": _with_types(untyped, columns, sketch, notes)}
    config = with_locale(config, sketch.locale)
    while refused := {
        n: c for n, c in _refusals(config, documents).items() if config["imports"][n] != untyped[n]
    }:
        for name, cause in refused.items():
            notes.append(f'"{name}" is left as text: {cause}')
            config["imports"][name] = untyped[name]
    return config


def _with_types(
    imports: dict[str, Any], columns: _Columns, sketch: Sketch, notes: list[str]
) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    for name, entry in imports.items():
        values = [value for own in as_lists(columns[name]) for value in own]
        if isinstance(entry, dict):
            inner = {key: [record[key] for record in values] for key in entry["imports"]}
            typed[name] = {**entry, "imports": _with_types(entry["imports"], inner, sketch, notes)}
        elif sketch.is_data:
            typed[name] = [*entry, *json_type_filters(name, values)]
        else:
            is_text = name in ("title", "url") or name.endswith("_url")
            # One size of 42 doesn't show that the next is no "XL".
            is_text |= len(values) == 1 and name_by_kind([str(values[0])]) not in ("price", "date")
            filters, doubt = ([], None) if is_text else type_filters(name, values, sketch.locale)
            typed[name] = [*entry, *filters]
            notes += [f'"{name}" is left as text: {doubt}'] * bool(doubt)
    return typed if sketch.is_data else with_room_to_grow(typed, columns)


def _key(columns: _Columns) -> dict[str, Any]:
    """An identifier that every record seen has, and no two share."""
    for name in _KEYS:
        values = [value for value in columns.get(name, ()) if type(value) in (str, int) and value != ""]
        if len(values) > 1 and len(set(values)) == len(columns[name]):
            return {"key": [name]}
    return {}
