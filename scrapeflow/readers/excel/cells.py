"""The values of a sheet's cells, and the path to a column of them."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from python_calamine import CellError

from scrapeflow.core.columns import take
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.path import Context, Path
from scrapeflow.readers.columns import ColumnKey
from scrapeflow.values.text import to_text


class NoResult:
    """Stands in the cell of a formula that was saved without its result."""


class SheetPage(Page):
    """Its items are row numbers from 0, and its root is the rows."""

    positions: dict[ColumnKey, int]

    @property
    def text(self) -> str:
        return "\n".join(map(row_text, self.root))


def _value(cell: Any) -> Any:
    kind = type(cell)
    if kind is float:
        if cell.is_integer():
            return int(cell) if abs(cell) < 2**53 else int(Decimal(repr(cell)))
        # A spreadsheet works to 15 digits, and shows 0.1 + 0.2 as 0.3.
        return Decimal(f"{cell:.15g}")
    if kind is NoResult:
        return None
    if kind is time:
        return cell.isoformat()
    if kind is timedelta:
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if kind is CellError else cell


def cell_text(cell: Any) -> str:
    return "" if cell is None or type(cell) is NoResult else to_text(_value(cell))


def row_text(row: list[Any]) -> str:
    return "\t".join(map(cell_text, row))


class Cell(Path):
    def __init__(self, key: ColumnKey, keeps_errors: bool) -> None:
        self._key = key
        self._keeps_errors = keeps_errors

    def column(self, context: Context) -> Sequence[Any]:
        page = context.page
        assert isinstance(page, SheetPage)
        position = page.positions[self._key]
        cells = [row[position] for row in take(page.root, context.items)]
        kinds = set(map(type, cells))
        if CellError in kinds and not self._keeps_errors:
            error = next(cell.value for cell in cells if type(cell) is CellError)
            message = 'the cell holds an error; with the reader\'s "keep_errors" it is text, for null_if'
            raise BadValue(message, "cell_error", value=error)
        if NoResult in kinds and not self._keeps_errors:
            message = (
                "the cell holds a formula that was saved without its result; open the workbook in a "
                'spreadsheet program and save it, or set the reader\'s "keep_errors" to read it as null'
            )
            raise BadValue(message, "cell_error")
        if date in kinds and self._holds_times(page, position):
            cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
        return (
            cells
            if kinds.isdisjoint((float, time, timedelta, CellError, NoResult))
            else list(map(_value, cells))
        )

    def _holds_times(self, page: Page, position: int) -> bool:
        """The library gives a time at midnight as a date."""
        if self not in page.memo:
            page.memo[self] = any(type(page.root[row][position]) is datetime for row in page.items)
        return bool(page.memo[self])
