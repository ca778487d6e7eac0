"""What a Plan found in a batch of documents, and what became of each record."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from scrapeflow.core.batch import Batch, Dropped, Span
from scrapeflow.core.columns import Faults, listed, take, take_compact
from scrapeflow.core.deferred_fetch import Pending
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, Reject
from scrapeflow.core.path import Context
from scrapeflow.core.reader import Reader
from scrapeflow.core.request import Request
from scrapeflow.core.shape import Shape
from scrapeflow.plan.block import Trace
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.window import Rank, Window


class Waiting(NamedTuple):
    """A record that can't be finished without this document."""

    rank: Rank
    request: Request


class Rejected(NamedTuple):
    rank: Rank
    reject: Reject


def _locate(scope: Scope, positions: Sequence[int]) -> list[tuple[Context, int]]:
    starts = list(accumulate(scope.sizes, initial=0))
    numbers = [bisect_right(starts, position) - 1 for position in positions]
    return [(scope.contexts[n], p - starts[n]) for n, p in zip(numbers, positions, strict=True)]


def _ranks(scope: Scope, positions: Sequence[int]) -> list[Rank]:
    return [(context.page.document.number, context.indexes[at]) for context, at in _locate(scope, positions)]


def positions_in(window: Window, scope: Scope) -> list[int]:
    return [p for p, rank in enumerate(_ranks(scope, range(scope.size))) if window.holds(rank)]


class Extraction:
    def __init__(self, reader: Reader, shape: Shape) -> None:
        self._reader = reader
        self._shape = shape
        self.trace = Trace()
        self.scope = Scope([])
        """The good records."""
        self.compact: Sequence[Sequence[Any]] = []
        """Their columns, of which some may be TextColumn."""
        self.objects: list[Any] | None = None
        self.rejected: list[Rejected] = []
        self._dropped: list[Dropped] = []
        self.waiting: list[Waiting] = []
        self._skipped: list[tuple[Scope, Sequence[int], Faults]] = []
        self._passed_over: list[Page] = []
        self.skipped = 0
        self.searched: set[int] = set()
        """The documents in which the top-level `each` was looked for…"""
        self.with_matches: set[int] = set()
        """…and found."""
        self.last_lines: dict[int, int] = {}

    @property
    def columns(self) -> list[list[Any]]:
        return list(map(listed, self.compact))

    def reject_document(self, document: Document, fault: BadValue) -> None:
        self.rejected.append(Rejected((document.number, -1), Reject.of(fault, document.source)))

    def reject(self, scope: Scope, faults: Faults, *, are_records: bool = True) -> None:
        for (context, at), fault in zip(_locate(scope, list(faults)), faults.values(), strict=True):
            if isinstance(fault, Pending):
                self.waiting.append(
                    Waiting((context.page.document.number, context.indexes[at]), fault.request)
                )
                continue
            page, item = context.page, self._reader.places(context)[at]
            fault.line = fault.line or self._reader.lines_of(page, [item])[0]
            fault.raw = fault.raw or self._reader.raw_of(page, item)
            index = context.indexes[at]
            # A part of a split input doesn't know how many records came before it; its lines say where.
            knows_index = are_records and not (self._reader.splits and fault.line)
            reject = Reject.of(fault, page.document.source, index if knows_index else None)
            self.rejected.append(Rejected((page.document.number, index), reject))

    def note_matches(self, searched: Scope, records: Scope) -> None:
        self.searched = {context.page.document.number for context in searched.contexts}
        self.with_matches = {context.page.document.number for context in records.contexts}

    def skip(self, scope: Scope, kept: Sequence[int], faults: Faults) -> None:
        """Count the records that are neither kept nor bad."""
        self._skipped.append((scope, kept, faults))
        self.skipped += scope.size - len(kept) - len(faults)

    def pass_over(self, page: Page) -> None:
        self._passed_over.append(page)
        self.skipped += len(page.skipped)

    def drop(self, faults: Faults, shape: Shape | None = None) -> None:
        """Reject some of the good records. `shape` is that of the columns, until a model has had them."""
        if faults:
            columns = dict(zip((shape or self._shape).fields, self.compact, strict=True))
            for rank, position in zip(_ranks(self.scope, list(faults)), faults, strict=True):
                self._dropped.append(Dropped(rank, faults[position].field, columns, position))
            self.reject(self.scope, faults)
            self._keep([position for position in range(self.scope.size) if position not in faults])

    def _keep(self, positions: Sequence[int]) -> None:
        self.scope = self.scope.take(positions)
        self.compact = [take_compact(column, positions) for column in self.compact]
        self.objects = self.objects and take(self.objects, positions)

    def ranks(self) -> list[Rank]:
        return _ranks(self.scope, range(self.scope.size))

    def cut(self, end: Rank) -> None:
        """Forget the records from this one on, as if they had not been read."""
        self._keep([position for position, rank in enumerate(self.ranks()) if rank < end])
        self.rejected = [rejected for rejected in self.rejected if rejected.rank < end]
        self.searched = {number for number in self.searched if (number, 0) < end}
        self.with_matches &= self.searched
        self.skipped = sum(len(p.skipped) for p in self._passed_over if (p.document.number, -1) < end)
        for scope, kept, faults in self._skipped:
            skipped = sorted(set(range(scope.size)) - set(kept) - faults.keys())
            self.skipped += sum(rank < end for rank in _ranks(scope, skipped))

    def batch(self, start: int = 0, end: int | None = None) -> Batch:
        """The good records, or a stretch of them."""
        scope, columns, objects = self.scope, self.compact, self.objects
        if end is not None:
            scope, columns = scope.take(range(start, end)), [column[start:end] for column in columns]
            objects = objects and objects[start:end]
        spans = [
            Span(
                c.page.document.source,
                c.page.document.number,
                c.indexes,
                self._reader.lines_of(c.page, self._reader.places(c)),
            )
            for c in scope.contexts
        ]
        return Batch(self._shape, columns, spans, objects, self._dropped if end is None else ())
