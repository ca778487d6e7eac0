"""Learns from examples whose values stand in JSON: a reply, or the data in a page's scripts."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, show
from scrapeflow.core.media import reader_of
from scrapeflow.learn.discover.choices import json_source
from scrapeflow.learn.discover.json_data import (
    ITEMS,
    JsonListing,
    JsonSource,
    Keys,
    embedded_sources,
    jmespath,
    json_listings,
    scalars,
)
from scrapeflow.learn.discover.json_pager import stated_links
from scrapeflow.learn.examples import Example
from scrapeflow.learn.expectation import expectation
from scrapeflow.learn.inputs import failure
from scrapeflow.learn.learner import LearntConfig, reader_entry, reject_notes
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.trial import plan_of, reader_named
from scrapeflow.values.text import is_empty, to_text

_FILTERS = {int: "int", Decimal: "decimal", date: "date", datetime: "datetime"}
_Record = dict[str, Any]


def _equals(found: Any, wanted: Any) -> bool:
    text = " ".join(to_text(found).split())
    try:
        if isinstance(wanted, date):
            moment = datetime.fromisoformat(text)
            return bool(wanted == (moment if isinstance(wanted, datetime) else moment.date()))
        if isinstance(wanted, int | Decimal) or type(found) in (int, Decimal):
            return Decimal(text) == Decimal(wanted)
    except (ValueError, ArithmeticError):
        return False
    return text == " ".join(wanted.split())


def _ways(item: Any, record: _Record) -> dict[str, set[Keys]]:
    """For each field of an example that has a value, the places in an item that give it."""
    found: dict[Keys, list[Any]] = {}
    for keys, value in scalars(item):
        found.setdefault(keys, []).append(value)
    return {
        name: {
            keys
            for keys, own in found.items()
            if len(own) == len(wanted := as_lists([value])[0]) and all(map(_equals, own, wanted))
        }
        for name, value in record.items()
        if not is_empty(value)
    }


def _paths(listing: JsonListing, records: Sequence[_Record]) -> dict[str, Keys]:
    """Each example is taken to be the item that has most of its values."""
    ways: dict[str, set[Keys]] = {}
    for record in records:
        best = max(
            (_ways(item, record) for item in listing.records), key=lambda w: sum(map(bool, w.values()))
        )
        for name, own in best.items():
            ways[name] = ways.get(name, own) & own
    return {
        name: min(own, key=lambda keys: (-FieldHints(name).share_named(keys), len(keys), keys))
        for name, own in ways.items()
        if own
    }


def _places(sources: Sequence[JsonSource], examples: int) -> Iterator[JsonListing]:
    for source in sources:
        yield from (listing for listing in json_listings(source) if len(listing.records) >= examples)
        if examples == 1 and type(source.data) is dict:
            yield JsonListing(source, (), [source.data])


def _type_filter(values: list[Any], found: list[Any]) -> str:
    """Numbers may be typed as text on the command line."""
    kinds = {type(value) for value in values} - {str} or {type(value) for value in found}
    kinds |= {Decimal} & {type(value) for value in found} if int in kinds else set()
    return next((_FILTERS[kind] for kind in reversed(_FILTERS) if kind in kinds and str not in kinds), "trim")


def learn_from_json(examples: Sequence[Example], documents: Sequence[Document]) -> LearntConfig:
    """The paths come from the document with the most examples."""
    example, document = max(zip(examples, documents, strict=True), key=lambda own: len(own[0].records))
    reader, records = reader_of(document) or "html", example.records
    try:
        if reader == "html":
            page = reader_named(reader).load(document)
            sources = list(embedded_sources(page.root, document))
        else:
            sources = [json_source(document, reader)]
    except BadValue as fault:
        raise failure(fault, document.source) from None
    tried = [(listing, _paths(listing, records)) for listing in _places(sources, len(records))]
    listing, paths = max(tried, key=lambda own: (len(own[1]), len(own[0].records)), default=(None, {}))
    result = LearntConfig()
    given = {name: [r[name] for r in records if not is_empty(r.get(name))] for own in records for name in own}
    for name in [name for name in given if name not in paths]:
        result.failures[name] = (
            f"no place in the JSON of {document.source} gives {show(given[name] or 'null')}"
        )
    if listing is None or not paths:
        return result
    config: dict[str, Any] = {"reader": reader_entry(reader, document)}
    if listing.source.filter or (listing.keys and reader == "json"):
        chain = listing.source.chain(jmespath(listing.keys))
        config["each"] = chain if listing.source.filter else chain[0]
    if reader == "json" and listing.keys and (link := next(stated_links(listing, document), None)):
        config["next"] = link.path
    config["imports"] = {}
    for name, keys in paths.items():
        found = [value for item in listing.records for own, value in scalars(item) if own == keys]
        is_picked = ITEMS in keys and not isinstance(given[name][0], list)
        kind = _type_filter([value for own in as_lists(given[name]) for value in own], found)
        config["imports"][name] = [jmespath(keys), *["first"] * is_picked, kind]
    read, accounting = plan_of(config).extract(documents)
    result.config = config | {"expect": expectation(read.columns, len(documents))}
    result.notes = reject_notes(accounting.rejected)
    for own, source in zip(examples, documents, strict=True):
        columns = plan_of(config).extract([source])[0].columns
        for name in paths:
            wanted = [value for record in own.records for value in as_lists([record.get(name)])[0]]
            values = [value for found in as_lists(list(columns.get(name, ()))) for value in found]
            if not all(any(_equals(value, one) for value in values) for one in wanted):
                result.failures[name] = (
                    f"{jmespath(paths[name])} does not give its examples in {source.source}"
                )
                result.config["imports"].pop(name, None)
                result.config["expect"].get("filled", {}).pop(name, None)
    return result if result.config["imports"] else LearntConfig(failures=result.failures)
