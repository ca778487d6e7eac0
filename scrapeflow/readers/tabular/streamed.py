"""The base class of tabular readers that cut a large input into parts, for all cores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.options import changed
from scrapeflow.readers.tabular.fill import Carry
from scrapeflow.readers.tabular.reader import TabularReader
from scrapeflow.readers.tabular.table import Table
from scrapeflow.readers.tabular.totals import may_be_totals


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

    def table_of(self, part: Document, options: Any) -> Table:
        raise NotImplementedError

    def tail_of(self, part: Document) -> Document | None:
        """The last few rows of a part that is not the last one, if they can be had quickly."""
        return None

    def split(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        hands_down, carry = self.options.fill_down or self.options.banners == "section", None
        for part in self.parts(document, blocks):
            if carry:
                part = replace(
                    part, layout=part.layout._replace(header=part.layout.header._replace(carry=carry))
                )
            yield part
            if hands_down and part.layout and not part.layout.has_end:
                carry = self._carry_of_tail(part) or self.table_of(part, self.options).carry()

    def _carry_of_tail(self, part: Document) -> Carry | None:
        """As a rule the last rows settle it. Which are totals, though, only the whole part can tell."""
        options = self.options
        if (tail := self.tail_of(part)) is None:
            return None
        finds_totals = options.totals in ("error", "skip")
        table = self.table_of(tail, changed(options, totals="keep") if finds_totals else options)
        sources = [number for column in table.filled.values() if (number := column.last_row) is not None]
        if len(sources) < len(table.filled) or (options.banners == "section" and not table.sections):
            return None
        if finds_totals and may_be_totals(table.rows, table.records, table.filled, sources):
            return None
        return table.carry()
