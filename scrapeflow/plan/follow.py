"""A nested block that reads the document behind a link."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from scrapeflow.core.columns import Faults, as_lists, lift_faults, spread
from scrapeflow.core.deferred_fetch import Pending, fetched
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.media import reader_of
from scrapeflow.core.path import Context
from scrapeflow.core.reader import Reader
from scrapeflow.core.request import Request
from scrapeflow.core.shape import Shape
from scrapeflow.plan.block import NestedField
from scrapeflow.plan.chain import Chain
from scrapeflow.plan.link_requests import request_for
from scrapeflow.plan.scope import Columns, Scope

_NOT_TEXT = 'it is not text, as a page would give; if the link leads to JSON, give the block "reader": "json"'


class LinkedBlock(NamedTuple):
    """The block, compiled for one reader."""

    reader: Reader
    nested: NestedField
    check: Callable[[Page], None] | None = None
    """Raises BadValue for a page that the block was not written for."""


@dataclass
class FollowField:
    name: str
    label: str
    link: Chain
    expected: LinkedBlock
    block_for: Callable[[str | None], LinkedBlock] | None
    """By a document's kind, giving one object for each; None if the config names the reader."""

    @property
    def shapes(self) -> dict[str, Shape]:
        return self.expected.nested.shapes

    @property
    def fetches(self) -> int:
        return 1 + self.expected.nested.fetches

    def columns(self, scope: Scope, faults: Faults) -> Columns:
        links = as_lists(self.link.read(self.label, scope, faults))
        opened: dict[Request, tuple[LinkedBlock, Page]] = {}
        groups: dict[int, tuple[LinkedBlock, dict[int, Page]]] = {}
        for position, (matches, page) in enumerate(zip(links, scope.pages, strict=True)):
            # A record that is already bad needs no request.
            if position in faults and not isinstance(faults[position], Pending):
                continue
            try:
                if request := _only_request(matches, page):
                    if request not in opened:
                        opened[request] = self._open(fetched(request))
                    linked, detail = opened[request]
                    groups.setdefault(id(linked), (linked, {}))[1][position] = detail
            except BadValue as fault:
                fault.field = self.label
                faults.setdefault(position, fault)
        columns: dict[str, list[Any]] = {name: [None] * scope.size for name in self.shapes}
        for linked, pages in groups.values():
            for name, values in _read(linked, pages, scope, faults).items():
                for position, value in zip(pages, values, strict=True):
                    if linked is self.expected or _has_text_where_declared(value, self.shapes[name]):
                        columns[name][position] = value
                    else:
                        misfit = BadValue(_NOT_TEXT, "bad_input", field=self.label, value=value)
                        faults.setdefault(position, _with_source(misfit, pages[position].document))
        return columns

    def _open(self, document: Document) -> tuple[LinkedBlock, Page]:
        try:
            linked = self.block_for(reader_of(document)) if self.block_for else self.expected
            encoding = getattr(linked.reader.options, "encoding", None) or document.encoding
            page = linked.reader.load(replace(document, encoding=encoding))
            if page.faults:
                raise next(iter(page.faults.values()))
            if linked.check:
                linked.check(page)
        except Exception as error:
            raise _with_source(BadValue.of(error, "bad_input"), document) from error.__cause__
        return linked, page


def _has_text_where_declared(value: Any, shape: Shape) -> bool:
    """Whether the value is text wherever the shape has text."""
    if shape.depth and type(value) is list:
        return all(_has_text_where_declared(item, shape.item) for item in value)
    if shape.fields and type(value) is dict:
        return all(_has_text_where_declared(value[name], inner) for name, inner in shape.fields.items())
    return value is None or shape.type is not str or type(value) is str


def _only_request(matches: list[Any], page: Page) -> Request | None:
    requests = list(dict.fromkeys(filter(None, (request_for(match, page) for match in matches))))
    if len(requests) > 1:
        advice = 'narrow the path, or put this block inside one with "each"'
        raise BadValue(f"{len(requests)} links where one was expected; {advice}", "many_matches")
    return requests[0] if requests else None


def _read(linked: LinkedBlock, pages: dict[int, Page], parent: Scope, faults: Faults) -> Columns:
    """One value for each page, in each of the block's columns."""
    details = list(pages.values())
    contexts = list(map(Context.of, details))
    owners = spread(range(len(details)), [len(page.items) for page in details])
    own: Faults = {}
    columns = linked.nested.gather(Scope(contexts, owners, parent.unmatched), len(details), own)
    lift_faults(
        {n: _with_source(fault, details[n].document) for n, fault in own.items()}, list(pages), faults
    )
    return columns


def _with_source(fault: BadValue, document: Document) -> BadValue:
    """The reject will name the listing, so the message names the page behind the link."""
    if not isinstance(fault, Pending):
        line = f", line {fault.line}" if fault.line else ""
        fault.message, fault.line = f"in {document.source}{line}: {fault.message}", None
    return fault
