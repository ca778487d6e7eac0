"""The items of a batch that a block's paths start from, across all its pages."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from scrapeflow.core.columns import Faults, is_compact, map_column, spread
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.path import Context, Path
from scrapeflow.core.unreadable import readable


class Scope:
    """Contexts end to end. A position in a scope is a position in every column made from it."""

    def __init__(self, contexts: list[Context]) -> None:
        self.contexts = [context for context in contexts if context.items]
        self.sizes = [len(context.items) for context in self.contexts]
        self.size = sum(self.sizes)

    @cached_property
    def pages(self) -> list[Page]:
        return spread([context.page for context in self.contexts], self.sizes)

    def take(self, positions: Sequence[int]) -> "Scope":
        """The items at these ascending positions."""
        if len(positions) == self.size:
            return self
        contexts, start = [], 0
        for context, size in zip(self.contexts, self.sizes, strict=True):
            own = positions[bisect_left(positions, start) : bisect_left(positions, start + size)]
            contexts.append(context if len(own) == size else context.take([p - start for p in own]))
            start += size
        return Scope(contexts)

    def evaluate(self, path: Path, faults: Faults) -> Sequence[Any]:
        column: list[Any] = []
        for context in self.contexts:
            try:
                values = path.column(context)
                if len(self.contexts) == 1 and is_compact(values):
                    return values
                column += values
            except Exception:
                for position in range(len(context.items)):
                    try:
                        column += path.column(context.take([position]))
                    except Exception as error:
                        faults.setdefault(len(column), BadValue.of(error, "bad_path"))
                        column.append(None)
        return column

    def readable(self, values: Sequence[Any], faults: Faults) -> Sequence[Any]:
        """The column, with a null and a fault for each value that its document leaves in doubt."""
        if not any(context.page.document.has_unreadable for context in self.contexts):
            return values
        return map_column(readable, faults, values, [page.document for page in self.pages])

    def singles(self, path: Path, *, first: bool) -> list[Any] | None:
        column: list[Any] = []
        try:
            for context in self.contexts:
                if (values := path.singles(context, first=first)) is None:
                    return None
                column += values
        except Exception:
            return None
        return column

    def descend(
        self, matches: list[list[Any]], *, are_records: bool, numbered_per_page: bool = False
    ) -> "Scope":
        """The scope of what each item matched."""
        contexts, start = [], 0
        for context, size in zip(self.contexts, self.sizes, strict=True):
            own = matches[start : start + size]
            start += size
            items = list(chain.from_iterable(own))
            lengths = list(map(len, own))
            parent = context.repeat(lengths)
            indexes: Sequence[int]
            if not are_records:
                indexes = parent.indexes
            elif numbered_per_page:
                first = context.page.document.first_index
                indexes = range(first, first + len(items))
            else:
                indexes = list(chain.from_iterable(map(range, lengths)))
            records = items if are_records and not context.is_embedded else context.records
            contexts.append(Context(context.page, items, indexes, records, parent, context.is_embedded))
        return Scope(contexts)
