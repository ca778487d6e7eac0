"""Parses a crawled page before the workers read it, to find its links and whether it has records."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from itertools import filterfalse, islice
from typing import Any, NamedTuple

from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.path import Context, Variable
from scrapeflow.core.request import Request
from scrapeflow.crawl.addresses import last_number_in
from scrapeflow.crawl.frontier import digest
from scrapeflow.markup.page_links import is_rel_next
from scrapeflow.plan.block import Field
from scrapeflow.plan.chain import Computed, Constant, FromPath
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.link_requests import is_disabled, request_for, script_in
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.value_field import ValueField
from scrapeflow.readers.html import HtmlPage, HtmlReader
from scrapeflow.values.links import address_of
from scrapeflow.values.text import is_empty

_MOST_KEYS = 200
_NO_TABLE = ("empty_input", "no_match")
_ADDRESS_VARIABLES = {"source", "url", "host", "path"}


class JsonKeys(NamedTuple):
    """The keys around a JSON page's records, such as "meta.total"."""

    filled: frozenset[str]
    empty: frozenset[str]
    flags: frozenset[tuple[str, Any]]
    """Those with a boolean or a single word, such as a status, and their values."""


@dataclass
class Scan:
    count: int = 0
    """How many records the page has."""
    records: int = 0
    """A digest of the records as the page spells them."""
    values: int = 0
    """A digest of what the fields' paths find for the first record, which may lie outside it."""
    reads_address: bool = False
    """Whether a field holds the page's address, so that equal rows make different records."""
    is_whole_page: bool = False
    """Whether the page is itself the record."""
    is_blank: bool = False
    """Whether it has one record, in which no field finds anything."""
    is_bare_text: bool = False
    """Whether it has one record, which is markup around a single text, as a placeholder is."""
    has_end_text: bool = False
    has_next_match: bool = False
    missed_link: str | None = None
    """On a start page where `next` finds nothing, a link that leads to a second page."""
    links: list[Request] = field(default_factory=list)
    rel_next: set[str] = field(default_factory=set)
    """The URLs of the links that have `rel="next"`."""
    disabled: set[str] = field(default_factory=set)
    """The URLs of the links that are marked as disabled, unless another link has the same."""
    script: str | None = None
    """What a match of `next` runs in place of leading to a page."""
    cursor: Any = None
    json_keys: JsonKeys | None = None
    repaired: Any = None
    """The Document's, so that the workers need not run the reader's repairs again."""
    content: int = 0
    """In a crawl of a whole site, a digest of the page's bytes."""
    targets: dict[int, str] = field(default_factory=dict)
    """In a crawl of a whole site, the URLs that the page leads to, by their keys in the frontier."""
    has_empty_list: bool = False
    """Whether it is JSON that has the list for its records, with none in it."""

    @property
    def has_records(self) -> bool:
        return self.count > 0 and not self.is_blank and not self.has_end_text

    def keep_repairs(self, document: Document, plan: Plan) -> None:
        # A tree loses its line numbers on the way to another process.
        self.repaired = None if "line" in plan.variables else document.repaired


class ListingScan(NamedTuple):
    """The scan of a page of a listing, for its records and for what `next` finds."""

    document: Document
    block: str
    reader: str
    is_start: bool
    reads_cursor: bool

    def scan(self, checked: CheckedConfig) -> Scan:
        return self.scan_with(checked.of_page(self.block).plan(self.reader), checked)

    def scan_with(self, plan: Plan, checked: CheckedConfig) -> Scan:
        document, crawl = self.document, checked.config.crawl
        end_text = crawl.settings.end_text if crawl else None
        scan = Scan(reads_address=not _ADDRESS_VARIABLES.isdisjoint(plan.variables))
        try:
            page = plan.reader.load(document)
        except BadValue as fault:
            if self.is_start or not (without_table := _load_without_table(plan, document, fault, end_text)):
                raise
            page = without_table
        else:
            read_records(page, plan, scan, end_text, by_values=self.reads_cursor)
        try:
            _read_next(page, plan, scan, self.reads_cursor)
        except BadValue as fault:
            fault.field = fault.field or "next"
            raise
        if self.is_start and plan.block.next and not scan.has_next_match and not self.reads_cursor:
            scan.missed_link = _link_to_second_page(page)
        is_doubtful = not scan.count or scan.is_blank or (scan.is_whole_page and isinstance(page.root, dict))
        if end_text and (is_doubtful or scan.script) and _ends(page.text, end_text):
            scan.has_end_text, scan.script = is_doubtful, None
        if isinstance(page.root, dict | list):
            scan.json_keys = _json_keys(page.root)
            scan.has_empty_list = not scan.count and _has_empty_list(page, plan)
        scan.keep_repairs(document, plan)
        return scan


def _load_without_table(plan: Plan, document: Document, fault: BadValue, end_text: str | None) -> Page | None:
    """To the `table` reader, a page with no table is unreadable; to a crawl, it has no records."""
    # Where the page has other tables, the columns may have changed, so it must say that it ends.
    lacks_table = fault.code in _NO_TABLE or (
        fault.code == "missing_column" and _ends(document.text, end_text)
    )
    if lacks_table and isinstance(plan.reader, HtmlReader):
        return HtmlReader.load(plan.reader, document)
    return None


def _ends(text: str, end_text: str | None) -> bool:
    return end_text is not None and (end_text in text or end_text in unescape(text))


def read_records(
    page: Page, plan: Plan, scan: Scan, end_text: str | None = None, *, by_values: bool = True
) -> None:
    """`by_values` knows a page that is itself the record by what its fields find, and not by its bytes."""
    faults: Faults = {}
    records = plan.block.find(Scope.of(page), faults)
    items = [item for context in records.contexts for item in context.items]
    if any(fault.code != "no_match" for fault in faults.values()):
        # The workers report the fault.
        scan.count, scan.records, scan.is_whole_page = 1, digest(page.document.content), True
    if not items:
        return
    first = records.take([0])
    fields = _page_fields(plan)
    if len(items) > 1:
        # The records' own markup is in their digest already.
        fields = list(filterfalse(_stays_inside, fields))
    values = _path_values(fields, first)
    scan.count, scan.is_whole_page = len(items), plan.one_record_per_document
    # An item of a JSON list is a record whatever it holds, but an object in the list's place is not.
    is_lone = len(items) == 1 and (items[0] is page.root or scan.is_whole_page or type(items[0]) in TREES)
    if is_lone and values and not plan.block.fetches and _are_empty(values):
        scan.is_blank = plan.keeps_state or _are_empty([_filtered(own, first) for own in fields])
    if scan.is_whole_page:
        # A scroll ends when its answer stays the same, which a clock in the answer would hide.
        by_values = by_values and bool(values) and not plan.block.fetches
        scan.records = digest(_spelled(values) if by_values else page.document.content)
        return
    scan.values = digest(_spelled(values))
    if (tree := TREES.get(type(items[0]))) and len(set(map(type, items))) == 1:
        text = "\0".join(map(tree.outer_html, items))
    else:
        text = "\0".join([plan.reader.raw_of(page, item) or "" for item in items])
    scan.records = digest("", text)
    if len(items) == 1:
        # A lone record may be a placeholder, but the text around a real one says nothing.
        scan.has_end_text = _ends(text, end_text)
        scan.is_bare_text = _is_bare_text(text)


def _read_next(page: Page, plan: Plan, scan: Scan, reads_cursor: bool) -> None:
    if plan.block.next is None:
        return
    faults: Faults = {}
    items = page.items if plan.reader.node_language is plan.reader else [page.root]
    columns = plan.block.next.column(Scope([Context(page, items, range(len(items)))]), faults)
    for fault in faults.values():
        # The last page has no link, even where the chain says "one".
        if fault.code != "no_match":
            raise fault
    matches = [match for found in as_lists(columns) for match in found if match is not None]
    scan.has_next_match = bool(matches)
    if not reads_cursor:
        enabled: set[str] = set()
        for match in matches:
            if request := _request_for(match, page):
                scan.links.append(request)
                (scan.disabled if is_disabled(match) else enabled).add(request.url)
                tree = TREES.get(type(match))
                if tree and is_rel_next(tree.attribute(match, "rel")):
                    scan.rel_next.add(request.url)
        scan.disabled -= enabled
        if not scan.links:
            scan.script = max(filter(None, map(script_in, matches)), key=len, default=None)
    elif len(set(map(repr, matches))) > 1:
        raise BadValue(f"{len(matches)} cursors where one was expected", "many_matches", field="next.value")
    elif matches and matches[0] != "" and matches[0] is not False:
        scan.cursor = matches[0]


def _link_to_second_page(page: Page) -> str | None:
    """One that says that it is the next, or that has the number 2 both as its text and in its address."""
    for link in page.root.select("a[href], link[href]") if isinstance(page, HtmlPage) else ():
        href, text = link.attr("href"), link.text.strip()
        is_second = len(text) == 1 and text.isdecimal() and int(text) == 2 == last_number_in(f"///{href}")
        if (
            (is_second or is_rel_next(link.attr("rel")))
            and not is_disabled(link)
            and _request_for(link, page)
        ):
            return str(href)
    return None


def _has_empty_list(page: Page, plan: Plan) -> bool:
    """An error in the place of the records has no list at all, which a path tells by giving null."""
    if (each := plan.block.each) is None:
        return not page.items
    holders = replace(plan.block, each=None).find(Scope.of(page), {})
    return list(each.origin.column(holders, {})) == [[]]


def _page_fields(plan: Plan) -> list[Field]:
    """The fields that read the page itself."""

    def reads_page(own: Field) -> bool:
        origin = own.chain.origin if isinstance(own, ValueField) else None
        is_variable = isinstance(origin, FromPath) and isinstance(origin.path, Variable)
        if plan.keeps_state and not isinstance(origin, FromPath):
            # Reading it would run filters.
            return False
        is_computed = isinstance(own, ValueField) and bool(own.chain.needs)
        return not (own.fetches or is_variable or is_computed or isinstance(origin, Constant | Computed))

    return list(filter(reads_page, plan.block.fields))


def _stays_inside(own: Field) -> bool:
    origin = own.chain.origin if isinstance(own, ValueField) else None
    return isinstance(origin, FromPath) and getattr(origin.path, "stays_inside", False)


def _path_values(fields: list[Field], record: Scope) -> list[Any]:
    """What each field's path finds. Filters are left out, since they may be slow or keep state."""
    return [
        own.chain.origin.column(record, {})[0] if isinstance(own, ValueField) else _filtered(own, record)
        for own in fields
    ]


def _filtered(own: Field, record: Scope) -> list[Any]:
    own.read(record, {})
    return [record.columns[name][0] for name in own.shapes]


def _spelled(value: Any) -> str:
    if tree := TREES.get(type(value)):
        return tree.outer_html(value)
    return "\0".join(map(_spelled, value)) if type(value) is list else repr(value)


def _are_empty(values: Sequence[Any]) -> bool:
    return all(_are_empty(value) if type(value) is list else is_empty(plain(value)) for value in values)


def _is_bare_text(markup: str) -> bool:
    texts = [part for part in re.split(r"<[^<>]*>", markup) if part.strip()]
    return markup.startswith("<") and len(texts) == 1 and not re.search(r"\s(href|src)=", markup)


def _request_for(match: Any, page: Page) -> Request | None:
    try:
        return request_for(match, page)
    except BadValue as fault:
        if fault.code != "bad_url":
            raise
        # The client refuses it in its turn, and the summary counts it.
        return Request(str(fault.value), referrer=address_of(page))


def _json_keys(root: dict[str, Any] | list[Any]) -> JsonKeys:
    """Breadth first through objects, and not into lists, which hold the records."""
    pairs = list(islice(root.items(), _MOST_KEYS)) if isinstance(root, dict) else [("[]", root)]
    for key, inner in pairs:
        if isinstance(inner, dict):
            pairs += [(f"{key}.{name}", inner[name]) for name in islice(inner, _MOST_KEYS - len(pairs))]
    empty = frozenset(key for key, value in pairs if value in (None, "", [], {}))
    flags = frozenset(pair for pair in pairs if type(pair[1]) in (bool, str) and str(pair[1]).isalpha())
    return JsonKeys(frozenset(key for key, _ in pairs) - empty, empty, flags)
