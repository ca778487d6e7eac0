"""Marks that tell whether two pages hold the same records, whatever clocks and pagers surround them."""

import re
from typing import Any, NamedTuple

from scrapeflow.core.columns import Faults
from scrapeflow.core.document import Page
from scrapeflow.core.nodes import TREES
from scrapeflow.core.path import Variable
from scrapeflow.crawl.frontier import mark
from scrapeflow.plan.block import Field, ValueField
from scrapeflow.plan.chain import Constant, FromPath
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.values.text import is_empty

_leaves_its_record = re.compile(r"""['"(:|] ?/|\.\.|ancestor|preceding|following|\$root|\$parent""").search


class Records(NamedTuple):
    mark: int | None
    """None for a page that has none."""
    text: bytes = b""
    is_page: bool = False
    """Whether the only one is the whole document."""
    is_single: bool = False


class Likeness:
    def __init__(self, imports: Any, *, is_counted: bool) -> None:
        self._is_counted = is_counted
        # Around the records of a counted page stands its own number, also past the end.
        written = imports if isinstance(imports, dict) and not is_counted else {}
        self._outside = {name for name, chain in written.items() if _leaves_its_record(repr(chain))}

    def records_of(self, page: Page, plan: Plan) -> Records:
        faults: Faults = {}
        records = plan.block.find(Scope.of(page), faults)
        if any(fault.code != "no_match" for fault in faults.values()):
            return Records(mark(page.document.content))
        items = [item for context in records.contexts for item in context.items]
        if not items:
            return Records(None)
        is_page = len(items) == 1 and items[0] is page.root
        if plan.one_record_per_document:
            return Records(self._mark_of_only_record(records, page, plan), is_page=is_page)
        fields = plan.block.fields if self._outside else []
        outside = [field for field in fields if not self._outside.isdisjoint(field.shapes)]
        around = repr(_values(outside, records.take([0]))) if outside else ""
        if (tree := TREES.get(type(items[0]))) and len(set(map(type, items))) == 1:
            text = b"\0".join(map(str.encode, map(tree.outer_html, items)))
        else:
            text = "\0".join([plan.reader.raw_of(page, item) or "" for item in items]).encode(
                errors="replace"
            )
        return Records(mark(around, text), text, is_page, len(items) == 1)

    def _mark_of_only_record(self, record: Scope, page: Page, plan: Plan) -> int | None:
        """A count has no last link, so empty values end it. Equal values may well be another record's."""
        if self._is_counted and not plan.block.fetches:
            values = _values(plan.block.fields, record)
            if values and all(map(is_empty, values)):
                return None
        return mark(page.document.url or page.document.source, page.document.content)


def _values(fields: list[Field], record: Scope) -> list[Any]:
    """Of the fields that read the page itself."""
    return [
        column[0] for field in filter(_reads_page, fields) for column in field.columns(record, {}).values()
    ]


def _reads_page(field: Field) -> bool:
    origin = field.chain.origin if isinstance(field, ValueField) else None
    is_variable = isinstance(origin, FromPath) and isinstance(origin.path, Variable)
    return not (field.fetches or is_variable or isinstance(origin, Constant))
