"""Candidates for a block's `each`, `main` and `next`."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from scrapeflow.learn.discover.boxes import boxes_of
from scrapeflow.learn.discover.listings import find_listings
from scrapeflow.learn.discover.pager import NextLink, Pager
from scrapeflow.learn.discover.paths import each_path
from scrapeflow.learn.locate.occurrences import PageText
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.siblings import elements_among
from scrapeflow.learn.paths.steps import tag_step
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.scoring.listing import find_each, holders, weight
from scrapeflow.markup.dom import Element, Node, is_element
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.pairing import is_identifying
from scrapeflow.repair.records import PageRecords
from scrapeflow.repair.values import first_item, is_value, key_of

_EXAMPLES = 3
_MENUS = "nav, footer, aside"
_LISTINGS_TRIED = 4
_GUARDS_TRIED = 30
_HINTS = FieldHints("")


def _shown_records(fields: Sequence[ConfigField], number: int) -> list[dict[str, Any]]:
    """The earlier records that this page still shows, the most complete first, with their texts there."""
    texts = [
        {key: source.text for source, value in field.readings[number] for key in (key_of(value), source.text)}
        for field in fields
    ]
    records: dict[str, dict[str, Any]] = {}
    for values in zip(*(field.earlier for field in fields), strict=True):
        shown = [
            (field, value, own[key_of(value)])
            for field, value, own in zip(fields, map(first_item, values), texts, strict=True)
            if is_value(value) and own.get(key_of(value))
        ]
        if identity := next((text for field, value, text in shown if is_identifying(field, value)), None):
            records[identity] = {field.name: text for field, _, text in shown}
    return sorted(records.values(), key=len, reverse=True)[:_EXAMPLES]


def misses_records(records: PageRecords, fields: Sequence[ConfigField]) -> bool:
    """Whether earlier records stand beside these, in elements of another class.

    Where they share a class, the path may be meant to choose among them, as `.offer.in-stock` is.
    """
    roots = {root for _, root in records.all_places if is_element(root)}
    classes = {name for root in roots for name in (root.attr("class") or "").split()}
    known = {key_of(value) for field in fields for value in field.earlier if is_identifying(field, value)}
    known -= {key_of(own.text) for root in roots for own in root.iter_elements(include_self=True)}
    missed = (
        any(key_of(own.text) in known for own in sibling.iter_elements(include_self=True))
        for parent in {root.parent for root in roots}
        for sibling in elements_among(parent or ())
        if classes and classes.isdisjoint((sibling.attr("class") or "").split())
    )
    return sum(missed) > 1


def listing_paths(outer: PageRecords, fields: Sequence[ConfigField]) -> Iterator[str]:
    """To the listings that `learn` sees in the first page."""
    root = outer.roots[0]
    if (body := root if is_element(root) else root.select_one("body")) is not None:
        found = [
            own for own in find_listings(boxes_of(body)) if own.records[0][0].element.closest(_MENUS) is None
        ]
        for listing in found[:_LISTINGS_TRIED]:
            yield each_path(StructurePaths(_HINTS), outer.trial([0]), listing.records)


def holder_paths(outer: PageRecords, fields: Sequence[ConfigField]) -> Iterator[str]:
    """To the elements that hold earlier records. `fields` are read on `outer`."""
    shown = [_shown_records(fields, number) for number in range(len(outer))]
    number = max(range(len(outer)), key=lambda own: len(shown[own]))
    if len(shown[number]) > 1:
        found = find_each(outer.trial(range(len(outer))), number, outer.pages[number], shown[number], _HINTS)
        yield from [each.path for each in found if each.roots[0].closest(_MENUS) is None][:_LISTINGS_TRIED]


def path_without(path: str, outer: PageRecords, records: PageRecords, strays: set[Node]) -> str | None:
    """The path of the records, narrowed to leave out these, such as an advert or a header among them."""
    wanted = [root for root in records.roots if root not in strays]
    if not 0 < len(strays) < len(wanted):
        return None
    trial = outer.trial(range(len(outer)))
    inner = list(islice(wanted[0].iter_elements(), _GUARDS_TRIED))
    steps = [step for own in inner for step in (tag_step(own), *StructurePaths(_HINTS).named(own)[:1])]
    for step in sorted(steps, key=lambda step: step.cost):
        narrower = f"{path}:has({step.css})"
        found = {own for matches in trial.matches(narrower) for own in matches}
        if found.issuperset(wanted) and found.isdisjoint(strays):
            return narrower
    return None


def next_path(pages: PageRecords, records: Sequence[tuple[PageText, Node]]) -> NextLink | None:
    """The first link to a next page that any of the pages has."""
    for number, page in enumerate(pages.pages):
        own = {root for on, root in records if on is page and is_element(root)}
        if link := Pager(pages.trial([number]), own, len(own)).next_link():
            return link
    return None


def link_path(records: PageRecords, texts: set[str]) -> str | None:
    """To the link whose text or address is a field's value. No other is tried, since it may be a button."""
    root = records.roots[0]
    links = (own for own in root.iter_elements(include_self=True) if own.tag == "a")
    paths = (_only_path(records, root, own) for own in links if texts & {key_of(own.text), own.attr("href")})
    return next(map(records.spelling, filter(None, paths)), None)


def main_paths(outer: PageRecords, fields: Sequence[ConfigField]) -> Iterator[str]:
    """To the smallest element that holds an earlier record, to those around it, and to the whole page."""
    shown = ((page, own) for n, page in enumerate(outer.pages) for own in _shown_records(fields, n))
    for page, record in islice(shown, 1):
        held = {node: weight(own) for node, own in holders(page, record).items() if is_element(node)}
        least = max(held.values()) - 0.3
        fullest = sorted(
            (own for own in held if held[own] > least), key=lambda own: -len(list(own.ancestors))
        )
        yield from filter(None, (_only_path(outer, page.page.root, own) for own in fullest[:_LISTINGS_TRIED]))
    yield "css:main" if all(len(root.select("main")) == 1 for root in outer.roots) else "css:body"


def _only_path(records: PageRecords, root: Node, element: Element) -> str | None:
    """The best path from the root to the element that finds just one in every record."""
    trial = records.trial(range(len(records)))
    routes = sorted(StructurePaths(_HINTS).routes(root, element), key=lambda route: route.cost)
    return next((r.path for r in routes if all(len(found) == 1 for found in trial.matches(r.path))), None)
