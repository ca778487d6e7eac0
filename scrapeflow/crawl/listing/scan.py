"""The scan of a listing's page: for its records, and for what `next` finds."""

from dataclasses import replace
from typing import Any, NamedTuple

from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES
from scrapeflow.core.path import Context
from scrapeflow.core.request import Request
from scrapeflow.crawl.scan.json_keys import json_keys
from scrapeflow.crawl.scan.missed_links import (
    link_to_second_page,
    possible_cursors,
    possible_links,
    summary_of,
)
from scrapeflow.crawl.scan.records import read_records, shows_end_text
from scrapeflow.crawl.scan.result import Scan
from scrapeflow.markup.page_links import is_rel_next
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.link_requests import is_disabled, request_for, script_in
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.readers.html import HtmlReader
from scrapeflow.values.links import address_of

_NO_TABLE = ("empty_input", "no_match")
_ADDRESS_VARIABLES = {"source", "url", "host", "path"}


class ListingScan(NamedTuple):
    document: Document
    block: str
    reader: str
    is_start: bool
    reads_cursor: bool
    may_be_probed_after: bool = False
    is_probe: bool = False

    def scan(self, checked: CheckedConfig) -> Scan:
        return self.scan_with(checked.of_block(self.block).plan(self.reader), checked)

    def scan_with(self, plan: Plan, checked: CheckedConfig) -> Scan:
        document, crawl = self.document, checked.config.crawl
        end_text = crawl.settings.end_text if crawl else None
        scan = Scan(reads_address=not _ADDRESS_VARIABLES.isdisjoint(plan.variables))
        try:
            page = plan.reader.load(document)
        except BadValue as fault:
            if self.is_start or not (without_table := _load_without_table(plan, document, fault, end_text)):
                raise
            page, records = without_table, []
        else:
            records = read_records(page, plan, scan, end_text, by_values=self.reads_cursor)
        try:
            _read_next(page, plan, scan, self.reads_cursor)
        except BadValue as fault:
            fault.field = fault.field or "next"
            raise
        if plan.block.next and not scan.has_next_match:
            self._find_missed_links(page, records, scan)
        if self.is_probe or scan.possible_links or scan.possible_cursors:
            scan.summary = summary_of(page, records)
        is_doubtful = not scan.count or scan.is_blank or (scan.is_whole_page and isinstance(page.root, dict))
        if end_text and (is_doubtful or scan.script) and shows_end_text(page.text, end_text):
            scan.has_end_text, scan.script = is_doubtful, None
        if isinstance(page.root, dict | list):
            scan.json_keys = json_keys(page.root)
            scan.has_empty_list = not scan.count and _has_empty_list(page, plan)
        scan.keep_repairs(document, plan)
        return scan

    def _find_missed_links(self, page: Page, records: list[Any], scan: Scan) -> None:
        if self.is_start and not self.reads_cursor:
            scan.missed_link = link_to_second_page(page)
        if not (self.may_be_probed_after and records):
            return
        if not self.reads_cursor:
            scan.possible_links = dict(possible_links(page, records, is_first=self.is_start))
        elif self.is_start:
            scan.possible_cursors = possible_cursors(page, len(records))


def _load_without_table(plan: Plan, document: Document, fault: BadValue, end_text: str | None) -> Page | None:
    """To the `table` reader, a page with no table is unreadable; to a crawl, it has no records."""
    # Where the page has other tables, the columns may have changed, so it must say that it ends.
    lacks_table = fault.code in _NO_TABLE or (
        fault.code == "missing_column" and shows_end_text(document.text, end_text)
    )
    if lacks_table and isinstance(plan.reader, HtmlReader):
        return HtmlReader.load(plan.reader, document)
    return None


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


def _has_empty_list(page: Page, plan: Plan) -> bool:
    """An error in the place of the records has no list at all, which a path tells by giving null."""
    if (each := plan.block.each) is None:
        return not page.items
    holders = replace(plan.block, each=None).find(Scope.of(page), {})
    return list(each.origin.column(holders, {})) == [[]]


def _request_for(match: Any, page: Page) -> Request | None:
    try:
        return request_for(match, page)
    except BadValue as fault:
        if fault.code != "bad_url":
            raise
        # The client refuses it in its turn, and the summary counts it.
        return Request(str(fault.value), referrer=address_of(page))
