"""Telling the records among a table's rows from all else."""

import re
from collections.abc import Collection, Sequence
from itertools import filterfalse, pairwise
from typing import Any

from scrapeflow.core.columns import spread, take
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.tabular.columns import WantedColumns
from scrapeflow.readers.tabular.fill import Carry, FilledColumn, compact
from scrapeflow.readers.tabular.header import Header, distinct
from scrapeflow.readers.tabular.repeats import empty_or_named, is_repeat
from scrapeflow.readers.tabular.rows import Rows
from scrapeflow.readers.tabular.sections import lone_cells, notes_at_end
from scrapeflow.readers.tabular.totals import find_totals

_FEW_ROWS, _COLUMNS_SEARCHED = 50, 8
_BANNER = 'is one cell across all columns; set the reader\'s "banners" to "section", "skip" or "keep"'
_TOTAL = 'looks like a total; set the reader\'s "totals" to "skip", or to "keep" if it is a record'
_NOTE = (
    "looks like a note below the table; "
    'set the reader\'s "skip_footer" to pass over it, or to 0 if it is a record'
)


class TableBody:
    """Every row that is not empty ends up in `records` or is counted in `skipped`.

    `has_footer` is false if the format has already left out the rows of `skip_footer`.
    """

    def __init__(
        self, rows: Rows, header: Header, wanted: WantedColumns, options: Any, *, has_footer: bool = True
    ) -> None:
        self.rows, self.header, self._wanted, self._options = rows, header, wanted, options
        empty, repeats = self._empty_rows_and_repeats()
        headings = repeats.union(filter(rows.is_heading, rows.banners))
        body = _without(range(len(rows.lines)), empty | headings)
        self.faults = dict(rows.faults)
        """The records that are bad, by the numbers of their rows."""
        self._refused: set[int] = set()
        self._section_names: dict[int, str] = {}
        banners = self._banners(repeats)
        totals = self._totals(_without(body, banners))
        footer = (options.skip_footer or 0) if has_footer else 0
        self.records = _without(body[: max(len(body) - footer, 0)], {*banners, *totals})
        """The numbers of the rows that are records, good or bad."""
        self._refuse_notes()
        self.skipped = header.skipped + len(rows.lines) - len(empty) - len(self.records)
        self.sections = {n: name for n, name in self._section_names.items() if n not in totals}
        """By the numbers of the rows that name them."""
        self._first_section = header.carry.section or self._section_above_header(repeats)
        self.filled = {
            position: self._fill(position, {*headings, *banners, *totals, *self._refused})
            for position in header.columns.filled
        }

    def cells(self, position: int, numbers: Sequence[int], *, as_nodes: bool = False) -> Sequence[Any]:
        read = self.rows.nodes if as_nodes else self.rows.cells
        return (
            self.filled[position].cells(read, numbers) if position in self.filled else read(position, numbers)
        )

    def is_filled_down(self, number: int) -> bool:
        """Whether the row takes values from above, as one that is itself at fault does not."""
        return number not in self._refused and number not in self.rows.faults

    def sections_of(self, numbers: Sequence[int]) -> Sequence[str | None]:
        sizes = [end - start for start, end in pairwise([0, *self.sections, len(self.rows.lines)])]
        return compact(take(spread([self._first_section, *self.sections.values()], sizes), numbers))

    def carry(self) -> Carry:
        """What the rows below these take from them."""
        sources = {p: source for p, column in self.filled.items() if (source := column.last_source())}
        return Carry(next(reversed(self.sections.values()), self._first_section), sources)

    def _empty_rows_and_repeats(self) -> tuple[set[int], set[int]]:
        rows, header = self.rows, self.header
        empty, repeats = set[int](), set[int]()
        for number in self._may_be_empty_or_repeat():
            if rows.is_empty(number):
                empty.add(number)
            # In one column, the header's text may as well be a value.
            elif (
                len(distinct(cells := rows.row(number))) > 1
                or len(header.rows) > 1
                or number in rows.banners
                or rows.is_heading(number)
            ):
                if is_repeat(cells, header, self._wanted, rows.lines[number]):
                    repeats.add(number)
        return empty, repeats

    def _may_be_empty_or_repeat(self) -> list[int]:
        rows, header = self.rows, self.header
        start = header.first_column
        # Where the header comes again with other years, only the names beside them are the same.
        searched = [p for p in range(start, rows.width) if p not in header.columns.unpivoted]
        first, *others = rows.quickest_first(searched[:_COLUMNS_SEARCHED] or [start])
        suspects = empty_or_named(rows.texts(first), header)
        # Where a column has missing values, each further one rules most of those rows out.
        for position in others:
            if len(suspects) > _FEW_ROWS:
                suspects = take(suspects, empty_or_named(take(rows.texts(position), suspects), header))
        return suspects

    def _banners(self, repeats: Collection[int]) -> Collection[int]:
        """Those to pass over."""
        rows, choice = self.rows, self._options.banners
        if choice == "section" or (choice == "skip" and not rows.has_spans):
            lone = {n: text for n, text in lone_cells(rows, self.header).items() if n not in repeats}
            self._section_names = lone if choice == "section" else {}
            return {*lone, *rows.banners}
        return self._settle(rows.banners, choice, _BANNER, "ragged_row")

    def _section_above_header(self, repeats: Collection[int]) -> str | None:
        """Where each section has the header below its name, the first name is the last of the titles."""
        if self.rows.has_start and any(number + 1 in repeats for number in self.sections):
            return self.header.title
        return None

    def _totals(self, body: Sequence[int]) -> Collection[int]:
        """Those to pass over."""
        rows, choice = self.rows, self._options.totals
        if choice == "keep":
            return ()
        if choice not in ("error", "skip"):
            marks = re.compile(choice).search
            columns = map(rows.texts, range(rows.width))
            return {number for texts in columns for number, text in enumerate(texts) if marks(text)}
        totals = find_totals(rows, _without(body, rows.banners), self.header.columns.filled)
        if totals and self._options.skip_footer == 0 and rows.has_end:
            # The config says that the table ends with a record.
            totals.discard(body[-1])
        return self._settle(totals, choice, _TOTAL, "total_row")

    def _refuse_notes(self) -> None:
        rows, options = self.rows, self._options
        if rows.has_end and options.skip_footer != 0 and options.totals != "keep":
            notes = notes_at_end(rows, self.header, self.records)
            self._settle([n for n in notes if n not in self.faults], "error", _NOTE, "ragged_row")

    def _settle(self, numbers: Collection[int], choice: str, message: str, code: str) -> Collection[int]:
        if choice == "error" and numbers:
            filled = filterfalse(self.rows.is_empty, reversed(range(len(self.rows.lines))))
            last = next(filled, None) if self.rows.has_end else None
            self.faults |= {n: BadValue(f"the {'last ' * (n == last)}row {message}", code) for n in numbers}
            self._refused.update(numbers)
        return numbers if choice == "skip" else ()

    def _fill(self, position: int, passed_over: Collection[int]) -> FilledColumn:
        carried = self.header.carry.sources.get(position)
        column = FilledColumn(self.rows, position, passed_over, self.rows.faults, carried)
        for number in column.below_malformed():
            message = "that row is malformed, so the value is not known; correct it"
            self.faults.setdefault(number, BadValue(message, "ragged_row"))
        return column


def _without(numbers: Sequence[int], dropped: Collection[int]) -> Sequence[int]:
    return [number for number in numbers if number not in dropped] if dropped else numbers
