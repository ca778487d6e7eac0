"""The rows of a sheet, and the values of their cells."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from python_calamine import CellError

from scrapeflow.core.columns import take
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.excel.book import Sheet
from scrapeflow.readers.excel.links import as_elements
from scrapeflow.readers.excel.survey import NoValue
from scrapeflow.readers.tabular.rows import Rows, duration_text
from scrapeflow.values.text import to_text


def _value(cell: Any) -> Any:
    kind = type(cell)
    if kind is float:
        if cell.is_integer():
            return int(cell) if abs(cell) < 2**53 else int(Decimal(repr(cell)))
        # A spreadsheet works to 15 digits, and shows 0.1 + 0.2 as 0.3.
        return Decimal(f"{cell:.15g}")
    if kind is NoValue:
        return None
    if kind is time:
        return cell.isoformat()
    if kind is timedelta:
        return duration_text(cell)
    return cell.value if kind is CellError else cell


def cell_text(cell: Any) -> str:
    return "" if cell is None or type(cell) is NoValue else to_text(_value(cell))


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if type(cell) is str else cell is not None


class SheetRows(Rows):
    """Those from the row `start` on, below a header with these names."""

    has_spans = True

    def __init__(self, sheet: Sheet, start: int, names: list[str] | None, *, keep_errors: bool) -> None:
        self._sheet_rows, self._keep_errors = sheet.rows(), keep_errors
        self._rows = self._sheet_rows[start:]
        self._sheet, self._start, self.sheet = sheet, start, sheet.name
        self.width = len(self._sheet_rows[0])
        self.lines = range(start + 1, start + 1 + len(self._rows))
        self.summing = [row - start for row in sheet.summing if 0 <= row - start < len(self._rows)]
        named = [column for column, name in enumerate(names or ()) if name.strip()] or [0, self.width - 1]
        self._merged: dict[int, list[range]] = {}
        """For each row, the columns that a cell further left covers."""
        for (top, left), (bottom, right) in sheet.merged:
            for number in range(max(top - start, 0), min(bottom + 1 - start, len(self._rows))):
                self._merged.setdefault(number, []).append(range(left + 1, min(right + 1, self.width)))
        self.banners = {
            number
            for number, areas in self._merged.items()
            if any(area.start - 1 <= named[0] < named[-1] < area.stop for area in areas)
        }
        self._texts: dict[int, list[str]] = {}
        self._links: dict[int, list[Any]] = {}
        self._holds_times: dict[int, bool] = {}

    def cells(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        cells = [row[position] for row in take(self._rows, numbers)]
        kinds = set(map(type, cells))
        if CellError in kinds and not self._keep_errors:
            error = next(cell.value for cell in cells if type(cell) is CellError)
            message = 'the cell holds an error; with the reader\'s "keep_errors" it is text, for null_if'
            raise BadValue(message, "cell_error", value=error)
        if NoValue in kinds and not self._keep_errors:
            raise BadValue(next(cell.message for cell in cells if type(cell) is NoValue), "cell_error")
        if date in kinds and self._is_column_of_times(position):
            cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
        is_plain = kinds.isdisjoint((float, time, timedelta, CellError, NoValue))
        return cells if is_plain else list(map(_value, cells))

    def nodes(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        if position not in self._links:
            self._links[position] = self._links_in(position)
        texts = [cell_text(row[position]) for row in take(self._rows, numbers)]
        return as_elements(texts, take(self._links[position], numbers))

    def _links_in(self, column: int) -> list[Any]:
        links: list[Any] = [None] * len(self._sheet_rows)
        # A merged cell's link stands in each of its places, as its value does.
        merged = dict(self._sheet.merged)
        for first, last, address in self._sheet.links():
            (top, left), (bottom, right) = first, merged.get(first, last) if first == last else last
            if left <= column <= right:
                links[top : bottom + 1] = [address] * len(links[top : bottom + 1])
        return links[self._start :]

    def filled_in(self, position: int) -> list[int]:
        return [number for number, row in enumerate(self._rows) if _is_filled(row[position])]

    def lone_text(self, number: int) -> str | None:
        return None if NoValue in map(type, self._rows[number]) else super().lone_text(number)

    def _is_column_of_times(self, position: int) -> bool:
        """The library gives a time at midnight as a date."""
        if position not in self._holds_times:
            self._holds_times[position] = any(type(row[position]) is datetime for row in self._rows)
        return self._holds_times[position]

    def texts(self, position: int) -> Sequence[str]:
        if position not in self._texts:
            cells = (row[position] for row in self._rows)
            self._texts[position] = texts = [c if type(c) is str else cell_text(c) for c in cells]
            for number, areas in self._merged.items():
                if any(position in area for area in areas):
                    texts[number] = ""
        return self._texts[position]

    def row(self, number: int) -> Sequence[str]:
        texts = list(map(cell_text, self._rows[number]))
        for area in self._merged.get(number, ()):
            texts[area.start : area.stop] = [""] * len(area)
        return texts

    def is_empty(self, number: int) -> bool:
        return not any(map(_is_filled, self._rows[number]))

    def sheet_text(self) -> str:
        return "\n".join("\t".join(map(cell_text, row)) for row in self._sheet_rows)
