"""Telling the records among a table's rows from all else."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from scrapeflow.core.columns import Faults, take
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.tabular.columns import ColumnKey, WantedColumns
from scrapeflow.readers.tabular.header import Header, distinct
from scrapeflow.readers.tabular.repeats import empty_or_named, is_repeat
from scrapeflow.readers.tabular.rows import Rows
from scrapeflow.readers.tabular.totals import find_totals

_FEW_ROWS, _COLUMNS_SEARCHED = 50, 8
_BANNER = 'is one cell across all columns; set the reader\'s "banners" to "skip" or "keep"'
_TOTAL = 'looks like a total; set the reader\'s "totals" to "skip", or to "keep" if it is a record'


class Table:
    """Every row that is not empty ends up in `records` or is counted in `skipped`.

    `footer` is the number of rows to pass over at the end.
    """

    def __init__(
        self, rows: Rows, header: Header, wanted: WantedColumns, options: Any, footer: int | None = None
    ) -> None:
        self.rows, self.header, self._wanted, self._options = rows, header, wanted, options
        empty, headings = self._empty_rows_and_headings()
        body = _without(range(len(rows.lines)), empty | headings)
        self._faults = dict(rows.faults)
        unwanted = {*self._banners(), *self._totals(body)}
        self.records = _without(body[: max(len(body) - (footer or 0), 0)], unwanted)
        """The numbers of the rows that are records, good or bad."""
        self.skipped = header.skipped + len(rows.lines) - len(empty) - len(self.records)

    @property
    def faults(self) -> Faults:
        """By position in `records`."""
        faults = self._faults
        return {at: faults[n] for at, n in enumerate(self.records) if n in faults} if faults else {}

    def cells(self, key: ColumnKey, numbers: Sequence[int]) -> Sequence[Any]:
        return self.rows.cells(self.header.positions[key], numbers)

    def _empty_rows_and_headings(self) -> tuple[set[int], set[int]]:
        rows, header = self.rows, self.header
        empty, headings = set[int](), set(filter(rows.is_heading, rows.banners))
        for number in self._may_be_empty_or_heading():
            if rows.is_empty(number):
                empty.add(number)
            # In one column, the header's text may as well be a value.
            elif (
                len(distinct(cells := rows.row(number))) > 1
                or number in rows.banners
                or rows.is_heading(number)
            ):
                if is_repeat(cells, header, self._wanted, rows.lines[number]):
                    headings.add(number)
        return empty, headings

    def _may_be_empty_or_heading(self) -> list[int]:
        rows, header = self.rows, self.header
        names = header.rows[0] if header.rows else ()
        start = next((position for position, name in enumerate(names) if name.strip()), 0)
        first, *others = rows.quickest_first(range(start, rows.width)[:_COLUMNS_SEARCHED] or [start])
        suspects = empty_or_named(rows.texts(first), header)
        # Where a column has missing values, each further one rules most of those rows out.
        for position in others:
            if len(suspects) > _FEW_ROWS:
                suspects = take(suspects, empty_or_named(take(rows.texts(position), suspects), header))
        return suspects

    def _banners(self) -> Collection[int]:
        """Those to pass over."""
        if not self.rows.banners:
            return ()
        return self._settle(self.rows.banners, self._options.banners, _BANNER, "ragged_row")

    def _totals(self, body: Sequence[int]) -> Collection[int]:
        """Those to pass over."""
        rows, choice = self.rows, self._options.totals
        if choice == "keep":
            return ()
        if choice not in ("error", "skip"):
            marks = re.compile(choice).search
            columns = map(rows.texts, range(rows.width))
            return {number for texts in columns for number, text in enumerate(texts) if marks(text)}
        totals = find_totals(rows, _without(body, rows.banners))
        if totals and self._options.skip_footer == 0 and rows.has_end:
            # The config says that the table ends with a record.
            totals.discard(body[-1])
        return self._settle(totals, choice, _TOTAL, "total_row")

    def _settle(self, numbers: Collection[int], choice: str, message: str, code: str) -> Collection[int]:
        if choice == "error":
            last = len(self.rows.lines) - 1 if self.rows.has_end else None
            self._faults |= {n: BadValue(f"the {'last ' * (n == last)}row {message}", code) for n in numbers}
        return numbers if choice == "skip" else ()


def _without(numbers: Sequence[int], dropped: Collection[int]) -> Sequence[int]:
    return [number for number in numbers if number not in dropped] if dropped else numbers
