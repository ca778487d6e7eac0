"""From a stretch of CSV text to columns, with its malformed rows marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import itemgetter

from scrapeflow.core.columns import Faults, as_lines, take, take_compact
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.csv.dialect import is_blank, lines_of
from scrapeflow.readers.csv.fast_split import Rows
from scrapeflow.readers.csv.layout import Layout
from scrapeflow.readers.totals import TOTAL, total_fault


@lru_cache(64)
def _suspect_line(header_starts: frozenset[str]) -> re.Pattern[bytes]:
    """As a rule, no cell of the first column so much as starts like a space or like the header."""
    starts = [rb"[\0- \x80-\xff]", *(re.escape(start.encode()) for start in header_starts)]
    return re.compile(b"\n(?:%b)" % b"|".join(starts))


@dataclass
class Table:
    """The rows of a text: the wanted columns, and the line on which each row starts."""

    content: str | bytes
    """Bytes are UTF-8."""
    first_line: int
    layout: Layout
    pad: bool

    def __post_init__(self) -> None:
        self.columns: dict[int, Sequence[str | None]] = {}
        self.lines: Sequence[int] = ()
        self.faults: Faults = {}
        self._repeats = self.layout.repeats
        if not self._read_regular():
            self._read_row_by_row()
        if self.layout.may_end_in_total and TOTAL.search(self.text[-1000:].rstrip()):
            self._refuse_total()

    def _refuse_total(self) -> None:
        last = len(self.lines) - 1
        if last > 0 and last not in self.faults:
            (cells,) = self.layout.dialect.reader(lines_of(self.raw(last)))
            if fault := total_fault(cells):
                self.faults[last] = fault

    @cached_property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else self.content.decode()

    @cached_property
    def _physical_lines(self) -> list[str]:
        return lines_of(self.text)

    def raw(self, row: int) -> str:
        start, end, _ = next(
            self.layout.dialect.rows(self._physical_lines, self.lines[row] - self.first_line)
        )
        return "".join(self._physical_lines[start:end]).rstrip("\r\n")

    def _read_regular(self) -> bool:
        layout, width = self.layout, self.layout.width
        wanted = {0, *layout.positions.values(), *[width - 1] * self._has_spare_column}
        try:
            content = self.content.encode() if isinstance(self.content, str) else self.content
        except UnicodeError:
            return False
        rows = Rows(content, layout.dialect)
        if not rows.rows or max(wanted) >= width:
            return False
        lines, columns = rows.lines(self.first_line), rows.columns(width, wanted)
        faults: Faults = {}
        if columns is None and not self.pad:
            lines = self._set_odd_rows_aside(rows, lines, faults)
            columns = rows.columns(width, wanted)
        if columns is None or self._may_hide_other_rows(columns):
            return False
        self.columns.update(columns)
        self.lines, self.faults = lines, faults
        return True

    def _set_odd_rows_aside(self, rows: Rows, lines: Sequence[int], faults: Faults) -> Sequence[int]:
        """Drop the blank ones, and put a good row in the place of each ragged one. Returns the lines left."""
        odd, dropped = rows.of_other_widths(self.layout.width), set[int]()
        good = next((row for number, row in enumerate(rows.rows) if number not in odd), b"")
        for number, cells in odd.items():
            if self._is_no_record(cells):
                dropped.add(number)
            else:
                faults[number - len(dropped)], rows.rows[number] = self._ragged(len(cells)), good
        kept = [number for number in range(len(lines)) if number not in dropped]
        rows.rows = take(rows.rows, kept)
        return take(lines, kept) if dropped else lines

    def _is_no_record(self, cells: list[str]) -> bool:
        if (not cells or not cells[0].strip()) and is_blank(cells):
            return True
        return self._repeats is not None and self._repeats.is_it(cells)

    def _may_hide_other_rows(self, columns: dict[int, Sequence[str]]) -> bool:
        """Blank rows, the header again, or cells past the header's last name."""
        if self._has_spare_column and any(columns[self.layout.width - 1]):
            return True
        header_starts = self._repeats.first_cells if self._repeats else frozenset[str]()
        if (lines := as_lines(columns[0])) and not _suspect_line(header_starts).search(b"\n%b\n" % lines):
            return False
        may_be_blank = not any(all(map(str.strip, column)) for column in columns.values())
        return may_be_blank or not header_starts.isdisjoint(columns[0])

    @property
    def _has_spare_column(self) -> bool:
        return self.layout.header is not None and self.layout.width > len(self.layout.header)

    def _read_row_by_row(self) -> None:
        layout, width = self.layout, self.layout.width
        spare_column = self._has_spare_column
        nulls: list[str | None] = [None] * max([width, *(p + 1 for p in layout.positions.values())])
        rows: list[Sequence[str | None]] = []
        lines = []
        for start, _, cells in layout.dialect.rows(self._physical_lines):
            if isinstance(cells, BadValue):
                self.faults[len(rows)] = cells
                rows.append(nulls)
            elif self._is_no_record(cells):
                continue
            elif self.pad:
                rows.append([*cells, *nulls[len(cells) :]])
            elif len(cells) != width or (spare_column and cells[-1].strip()):
                self.faults[len(rows)] = self._ragged(len(cells))
                rows.append(nulls)
            else:
                rows.append(cells)
            lines.append(self.first_line + start)
        self.lines = lines
        for position in layout.positions.values():
            self.columns[position] = list(map(itemgetter(position), rows))

    def _ragged(self, count: int) -> BadValue:
        header = self.layout.header
        expected = f"the header has {len(header)}" if header else f"other rows have {self.layout.width}"
        if count > len(header or range(self.layout.width)):
            advice = f"quote any cell that holds {self.layout.dialect.separator!r}"
        else:
            advice = 'for a title or a footer set "skip" or "skip_footer"'
        return BadValue(
            f'the row has {count} cell{"s" * (count != 1)} but {expected}; {advice}, or set "ragged": "pad"',
            "ragged_row",
        )

    def cells(self, position: int, rows: Sequence[int]) -> Sequence[str | None]:
        column = self.columns[position]
        return column if rows == range(len(column)) else take_compact(column, rows)
