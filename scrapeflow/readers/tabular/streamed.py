"""The base class of tabular readers that cut a large input into parts, for all cores."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.options import changed
from scrapeflow.readers.tabular.fill import Carry
from scrapeflow.readers.tabular.reader import TabularReader
from scrapeflow.readers.tabular.table import TableBody
from scrapeflow.readers.tabular.totals import may_be_totals

_TAIL_SHARES = (1 / 64, 1 / 8)


class StreamedReader(TabularReader):
    """A part's `layout` is a named tuple with its `header` and `has_end`, or False if there are no rows.

    Workers see only their own part, so each is told what the rows above it hand down.
    """

    @property
    def splits(self) -> bool:
        return True

    @property
    def splits_small_inputs(self) -> bool:
        # Where columns go by index, one process must compare all the headers.
        return bool(self.wanted.indexes) or type(self).split is not StreamedReader.split

    def parts(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        raise NotImplementedError

    def table_of(self, part: Document, options: Any) -> TableBody:
        raise NotImplementedError

    def tail_of(self, part: Document, share: float) -> Document | None:
        """About this share of a part's rows, from its end; None if it can't be cut."""
        raise NotImplementedError

    def split(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        hands_down, carry = self.options.fill_down or self.options.banners == "section", None
        for part in self.parts(document, blocks):
            if carry:
                part = replace(
                    part, layout=part.layout._replace(header=part.layout.header._replace(carry=carry))
                )
            yield part
            if hands_down and part.layout and not part.layout.has_end:
                carry = self._carry_after(part)

    def _carry_after(self, part: Document) -> Carry:
        """As a rule the last rows settle it. Which rows are totals, though, only the whole part can tell."""
        options = self.options
        finds_totals = options.totals in ("error", "skip")
        tails = filter(None, (self.tail_of(part, share) for share in _TAIL_SHARES))
        for piece in chain(tails, [part]):
            table = self.table_of(piece, changed(options, totals="keep") if finds_totals else options)
            sources = [number for column in table.filled.values() if (number := column.last_row) is not None]
            if len(sources) == len(table.filled) and (options.banners != "section" or table.sections):
                break
        if finds_totals and may_be_totals(table.rows, table.records, table.filled, sources):
            table = self.table_of(part, options)
        return table.carry()
