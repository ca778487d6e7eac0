"""Counts a page's records and takes their fingerprint, without running the fields' filters."""

import re
from collections.abc import Sequence
from html import unescape
from itertools import filterfalse
from typing import Any

from scrapeflow.core.columns import Faults
from scrapeflow.core.document import Page
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.path import Variable
from scrapeflow.crawl.frontier import digest
from scrapeflow.crawl.scan.result import Scan
from scrapeflow.plan.block import Field
from scrapeflow.plan.chain import Computed, Constant, FromPath
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.value_field import ValueField
from scrapeflow.values.text import is_empty


def read_records(
    page: Page, plan: Plan, scan: Scan, end_text: str | None = None, *, by_values: bool = True
) -> list[Any]:
    """Notes the page's records in the scan, and returns their items.

    `by_values` knows a page that is itself the record by what its fields find, and not by its bytes.
    """
    faults: Faults = {}
    records = plan.block.find(Scope.of(page), faults)
    items = [item for context in records.contexts for item in context.items]
    if any(fault.code != "no_match" for fault in faults.values()):
        # The workers report the fault.
        scan.count, scan.records, scan.is_whole_page = 1, digest(page.document.content), True
    if not items:
        return items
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
        return items
    scan.values = digest(_spelled(values))
    if (tree := TREES.get(type(items[0]))) and len(set(map(type, items))) == 1:
        text = "\0".join(map(tree.outer_html, items))
    else:
        text = "\0".join([plan.reader.raw_of(page, item) or "" for item in items])
    scan.records = digest("", text)
    if len(items) == 1:
        # A lone record may be a placeholder, but the text around a real one says nothing.
        scan.has_end_text = shows_end_text(text, end_text)
        scan.is_bare_text = _is_bare_text(text)
    return items


def shows_end_text(text: str, end_text: str | None) -> bool:
    return end_text is not None and (end_text in text or end_text in unescape(text))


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
