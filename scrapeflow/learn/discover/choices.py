"""What a document could be read as, the likeliest first."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from math import inf
from typing import Any, NamedTuple

from scrapeflow.core.document import Document
from scrapeflow.core.errors import show
from scrapeflow.learn.discover.boxes import boxes_of
from scrapeflow.learn.discover.fields import ListingFields, is_link, link_filter
from scrapeflow.learn.discover.json_data import (
    JsonListing,
    JsonSource,
    embedded_sources,
    jmespath,
    json_imports,
    json_listings,
)
from scrapeflow.learn.discover.json_pager import possible_links, stated_links
from scrapeflow.learn.discover.listings import Listing, favour_nearest, find_listings
from scrapeflow.learn.discover.pager import NextLink, Pager
from scrapeflow.learn.discover.paths import each_path
from scrapeflow.learn.discover.separated import SeparatedListing, separated_listings
from scrapeflow.learn.discover.single import PageSubject, SingleRecord
from scrapeflow.learn.field_names import free_name
from scrapeflow.learn.inputs import LoadedInput
from scrapeflow.learn.learner import reader_entry
from scrapeflow.learn.page_locale import declared_locale
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.structure import StructurePaths, is_bold_row
from scrapeflow.learn.tables.draft import draft
from scrapeflow.learn.tables.sample import path_in_page, table_sample
from scrapeflow.learn.trial import Sample, Trial, reader_named
from scrapeflow.learn.weights import ListingScore
from scrapeflow.markup.dom import Element, is_element, is_text_node

_RECORDS_ALIGNED = 100
_SHELL_SIZE = 1000
"""A page with less text than this is only the frame that its scripts fill."""


class Sketch(NamedTuple):
    """A config without `start`, `next`, `key` and `expect`."""

    config: dict[str, Any]
    is_typed: bool = False
    is_data: bool = False
    """Its values come from JSON or structured data, and not from text that is meant for people."""
    locale: str | None = None
    """In which its texts are written."""
    notes: Sequence[str] = ()
    next: NextLink | None = None
    possible_next: Iterable[NextLink] = ()


class Alternative(NamedTuple):
    summary: str
    sketch: Callable[[], Sketch]


def _summary(count: int, where: str, sample: Any) -> str:
    return f"{count} record{'s' * (count > 1)} in {where}, such as {show(str(sample)[:60])}"


def _json_choice(listing: JsonListing, document: Document, reader: str) -> Alternative:
    source, path = listing.source, jmespath(listing.keys)
    config = {
        "reader": reader_entry(reader, document),
        **({} if reader == "jsonl" else {"each": source.chain(path) if source.filter else path}),
    }

    def sketch() -> Sketch:
        found = Sketch({**config, "imports": json_imports(listing.records)}, is_data=True)
        if reader != "json":
            return found
        possible = possible_links(listing, document.url) if document.url else ()
        return found._replace(next=next(stated_links(listing, document), None), possible_next=possible)

    texts = (value for value in listing.records[0].values() if type(value) is str)
    sample = max(texts, key=lambda text: min(text.count(" "), 2), default=listing.records[0])
    return Alternative(_summary(len(listing.records), f"the JSON at {path}", sample), sketch)


def _ranked(sources: Iterable[JsonSource]) -> list[tuple[float, JsonListing]]:
    scored = [(listing.score, listing) for source in sources for listing in json_listings(source)]
    return sorted((own for own in scored if own[0]), key=lambda own: -own[0])


def json_source(document: Document, reader: str) -> JsonSource:
    """Raises BadValue."""
    page = reader_named(reader).load(document)
    return JsonSource(list(page.items) if reader == "jsonl" else page.root)


def json_choices(document: Document, reader: str) -> list[Alternative]:
    source = json_source(document, reader)
    listings = [listing for _, listing in _ranked([source]) if reader == "json" or len(listing.keys) == 1]
    choices = [_json_choice(listing, document, reader) for listing in listings]
    if type(source.data) is dict and (imports := json_imports([source.data])):
        whole = Sketch({"reader": reader_entry(reader, document), "imports": imports}, is_data=True)
        # What has a name and little in its lists is a record, and no envelope around records.
        is_record = bool(listings) and 2 * len(repr(listings[0].records)) < len(repr(source.data))
        is_record = is_record and not source.data.keys().isdisjoint(("id", "name", "title"))
        choices.insert(
            0 if is_record else len(choices), Alternative("the whole as one record", lambda: whole)
        )
    return choices


class PageChoices:
    def __init__(self, inputs: Sequence[LoadedInput]) -> None:
        """Raises BadValue."""
        self._inputs, self._document = inputs, inputs[0].document
        self._reader = reader_named("html")
        self._page = self._reader.load(self._document)
        self._trial = Trial(self._reader, [Sample(self._page, self._page.root)])
        self._structure = StructurePaths(FieldHints(""))
        self._pager = cache(self._find_pager)
        self._body = boxes_of(self._page.root.select_one("body") or self._page.root.select_one("*"))

    def choices(self) -> list[Alternative]:
        listings = self._listings()
        pager = self._pager(listings[0] if listings else None)
        numbers, link = pager.page_numbers(), pager.next_link()
        if numbers is not None:
            favour_nearest(listings, numbers)
        choices = self._listing_choices(listings)
        subject = PageSubject(self._document, self._body, listings[0] if listings else None)
        is_listing = subject.is_listing(has_numbers=numbers is not None, has_next=link is not None)
        is_listing |= bool(choices) and self._body.size < _SHELL_SIZE and not subject.is_evident
        # An article may go on over several pages, but a lone link leads to the next article.
        singles = [
            self._single_choice(own, link if own.kind == "article" and numbers is not None else None)
            for own in subject.single_records(self._trial, has_listing=bool(choices))
        ]
        return choices + singles if is_listing else singles + choices

    def _listings(self) -> list[Listing]:
        found = [*find_listings(self._body), *separated_listings(self._body)]
        return sorted(found, key=lambda listing: -listing.score)

    def _listing_choices(self, listings: list[Listing]) -> list[Alternative]:
        """Those that the page shows and those in its scripts, without the far worse ones."""
        shown = [(own.score, self._listing_choice(own)) for own in listings]
        shown += self._short_tables(listings)
        best = max((score for score, _ in shown), default=0.0)
        # Scripts hold menus and the points of maps too, so they never outrank a good listing in the page.
        most = best if best > ListingScore.CONVINCING else inf
        embedded = [
            (min(score * ListingScore.IN_SCRIPT, most), self._embedded_choice(own))
            for score, own in _ranked(embedded_sources(self._page.root, self._document))
        ]
        scored = sorted([*shown, *embedded], key=lambda own: -own[0])
        return [choice for score, choice in scored if score >= ListingScore.LISTED_SHARE * scored[0][0]]

    def _single_choice(self, record: SingleRecord, link: NextLink | None) -> Alternative:
        def sketch() -> Sketch:
            config = {"reader": reader_entry("html", self._document), "imports": record.imports()}
            if record.kind == "facts":
                return Sketch(config, locale=declared_locale([self._page]))
            return Sketch(config, is_data=True, next=link)

        return Alternative(f"{record.summary}, as one record", sketch)

    def _short_tables(self, listings: list[Listing]) -> Iterator[tuple[float, Alternative]]:
        """A header makes a table a listing, even if it has one row or all its rows are the same."""
        for table in self._page.root.select("table:has(td):has(th + th):not(:has(table))"):
            if all(listing.records[0][0].element.closest("table") != table for listing in listings):
                summary = f"the <table> on line {table.source_line or 1}"
                yield ListingScore.LEAST, Alternative(summary, partial(self._table, table))

    def _embedded_choice(self, listing: JsonListing) -> Alternative:
        choice = _json_choice(listing, self._document, "html")
        return choice._replace(
            sketch=lambda: choice.sketch()._replace(
                next=Pager(self._trial, (), len(listing.records)).next_link()
            )
        )

    def holding_here(self, link: NextLink) -> NextLink:
        """The link of the page before, with the first of its paths that leads on from this page too."""
        pager = self._pager(next(iter(self._listings()), None))
        own, paths = pager.next_link(), [link.path, *link.other_paths]
        return link._replace(path=next((p for p in paths if own and own.url in pager.urls_of(p)), link.path))

    def _find_pager(self, listing: Listing | None) -> Pager:
        records = listing.records if listing else []
        return Pager(
            self._trial,
            {box.element for record in records for box in record},
            listing.count if listing else 0,
        )

    def _listing_choice(self, listing: Listing) -> Alternative:
        head = listing.records[0][0]
        where = f"<{head.tag}> from line {head.element.source_line or 1}"
        return Alternative(_summary(listing.count, where, listing.sample), partial(self._listing, listing))

    def _listing(self, listing: Listing) -> Sketch:
        link = self._pager(listing).next_link()
        if (table := _data_table(listing)) is not None:
            return self._table(table)._replace(next=link)
        each: Any
        if isinstance(listing, SeparatedListing):
            each = [path_in_page(self._trial, listing.records[0][0].element), "one", *listing.filters]
            imports = listing.imports(self._page)
        else:
            records = listing.records[:: listing.count // _RECORDS_ALIGNED + 1]
            trial = Trial(self._reader, [Sample(self._page, record[0].element) for record in records])
            each = each_path(self._structure, self._trial, listing.records)
            imports = ListingFields(self._structure, trial, records).imports() or {"text": [".", "first"]}
        config = {"reader": reader_entry("html", self._document), "each": each, "imports": imports}
        return Sketch(config, next=link, locale=declared_locale([self._page]))

    def _table(self, table: Element) -> Sketch:
        drafted = draft(self._inputs, table_sample(self._trial, table))
        config = {key: value for key, value in drafted.config.items() if key != "expect"}
        rows = [row for row in table.select("tr:has(td)") if row.closest("table") == table]
        links = [link for row in rows if (link := row.select_one("a[href]")) and is_link(link.attr("href"))]
        if len({link.attr("href") for link in links}) > max(1, 0.8 * len(rows)):
            chain = ["css:a[href]", "first", link_filter(self._page, links)]
            config["imports"] = {**config["imports"], free_name("url", config["imports"]): chain}
            config["imports"] |= _without_counts(table, links, config["imports"])
        return Sketch(config, is_typed=True, notes=drafted.notes)


def _without_counts(table: Element, links: list[Element], imports: dict[str, Any]) -> dict[str, Any]:
    """The column of the rows' links, if only some have more after them, such as a number of comments."""
    rests = [list(link.next_siblings) for link in links]
    extras = ["".join(own.text for own in rest if is_element(own)).strip() for rest in rests]
    is_bare = any(is_text_node(own) and own.data.strip() for rest in rests for own in rest)
    if is_bare or all(extras) or {bool(re.search(r"\d", own)) for own in extras if own} != {True}:
        return {}
    cell, head = links[0].closest("td, th"), table.select("tr")[0].select("td, th")
    place = sum(map(is_element, cell.previous_siblings)) if cell is not None else len(head)
    names = (" ".join(own.text.split()) for own in head[place : place + 1])
    return {own: [*imports[own], {"remove": "css:a ~ *"}] for own in names if len(imports.get(own, ())) == 1}


def _data_table(listing: Listing) -> Element | None:
    """The table whose rows these are, if its columns are the fields."""
    rows = [record[0] for record in listing.records]
    tables = {row.element.closest("table") for row in rows}
    if rows[0].tag != "tr" or len(tables) > 1 or (table := tables.pop()) is None:
        return None
    cells = [cell for row in rows[:_RECORDS_ALIGNED] for cell in row.children]
    first = table.select_one("tr")
    has_header = first is not None and (len(first.select("th, thead td")) > 1 or is_bold_row(first))
    count = min(len(rows), _RECORDS_ALIGNED)
    is_plain = len(cells) >= 2 * count and sum(len(cell.texts) > 2 for cell in cells) < count / 2
    is_bare = not any(cell.children for cell in cells)
    has_one_row_each = 2 * sum(len(record) == 1 for record in listing.records) > len(rows)
    return table if is_plain and (has_header or is_bare) and has_one_row_each else None
