"""A compiled config, and what it makes of a batch of documents. There is no I/O here."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from scrapeflow.core.columns import Faults, take
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.path import Context
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape
from scrapeflow.plan.block import Block, Trace
from scrapeflow.plan.extraction import Extraction, positions_in
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.window import Window

if TYPE_CHECKING:
    from scrapeflow.results.validation import Validator


@dataclass(frozen=True)
class Plan:
    reader: Reader
    block: Block
    validator: "Validator | None"
    labels: list[str]
    """The fields whose paths ought to match somewhere in a run."""
    variables: set[str]
    """The names, such as "raw", that its paths use."""

    @cached_property
    def shape(self) -> Shape:
        return self.validator.shape if self.validator else self.block.shape

    @property
    def encoding(self) -> str | None:
        return getattr(self.reader.options, "encoding", None)

    @property
    def one_record_per_document(self) -> bool:
        return self.block.each is None and self.reader.one_item_per_document

    @property
    def splits(self) -> bool:
        """Whether a large input may be read in parts."""
        return (
            self.reader.splits
            and self.block.next is None
            and "raw" not in self.variables
            and self.block.limit is None
        )

    def extract(self, documents: Sequence[Document], window: Window | None = None) -> Extraction:
        """Every record of the documents ends up in the extraction's columns, its rejects or its skipped."""
        found = Extraction(self.reader, self.shape)
        trace = found.trace
        loaded = self._load(documents, found)
        scope = Scope(loaded)
        faults: Faults = {}
        records, owners = self.block.find(scope, faults, trace)
        found.reject(scope, faults, are_records=not self.reader.one_item_per_document)
        for page in (context.page for context in loaded if context.page.skipped):
            if window is None or window.holds((page.document.number, -1)):
                found.pass_over(page)
        if self.block.each:
            found.note_matches(scope, records)
        faults = {}
        if window is None:
            kept = self.block.wanted(records, owners, faults, trace)
        else:
            found.rejected = [rejected for rejected in found.rejected if window.holds(rejected.rank)]
            records, kept = self._wanted_in(window, records, owners, faults, trace)
        found.reject(records, faults)
        found.skip(records, kept, faults)
        found.scope = records.take(kept)
        faults = {}
        found.compact = self.block.read_compact(found.scope, faults, trace)
        found.drop(faults, self.block.shape)
        if self.validator:
            faults = {}
            found.objects = self.validator.validate(found.columns, faults)
            found.drop(faults, self.block.shape)
            faults = {}
            found.compact = self.validator.columns(found.objects, faults)
            found.drop(faults)
        return found

    def _wanted_in(
        self, window: Window, records: Scope, owners: Sequence[int], faults: Faults, trace: Trace
    ) -> tuple[Scope, Sequence[int]]:
        inside = positions_in(window, records)
        own = records.take(inside)
        if self.block.limit is None:
            return own, self.block.wanted(own, take(owners, inside), faults, trace)
        # `limit` counts the records before the window too.
        every: Faults = {}
        kept = set(self.block.wanted(records, owners, every, trace))
        faults.update((n, every[position]) for n, position in enumerate(inside) if position in every)
        return own, [n for n, position in enumerate(inside) if position in kept]

    def count_records(self, document: Document) -> int:
        """How many records, good or bad, a part holds: the next part's `$index` starts after them."""
        page = self.reader.load(document)
        if self.block.each is None:
            return len(page.items)
        return self.block.find(Scope([Context(page, page.items, range(len(page.items)))]), {}, Trace())[
            0
        ].size

    def _load(self, documents: Sequence[Document], found: Extraction) -> list[Context]:
        contexts = []
        for document in documents:
            try:
                if document.fault:
                    raise document.fault
                page = self.reader.load(document)
            except Exception as error:
                found.reject_document(document, BadValue.of(error, "bad_input"))
                continue
            first = document.first_index
            context = Context(page, page.items, range(first, first + len(page.items)))
            if page.items and not self.reader.one_item_per_document:
                found.last_lines[document.number] = self.reader.lines_of(page, page.items[-1:])[0] or 0
            start = 0
            if document.done_line:
                start = bisect_right(
                    [line or 0 for line in self.reader.lines_of(page, page.items)], document.done_line
                )
            if page.faults or start:
                found.reject(Scope([context]), {p: fault for p, fault in page.faults.items() if p >= start})
                context = context.take([p for p in range(start, len(page.items)) if p not in page.faults])
            contexts.append(context)
        return contexts
