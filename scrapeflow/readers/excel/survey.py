"""What is learnt of a sheet before the library loads it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import time
from typing import Any, NamedTuple

from scrapeflow.core.errors import BadValue

Place = tuple[int, int]
"""A row and a column, from 0."""
Correction = Callable[[Any], Any]
"""From the library's value of a cell to the right one."""

_LIBRARY_CELLS = 100_000_000


class NoValue(NamedTuple):
    """Stands in a cell whose value can't be known."""

    message: str


NO_RESULT = NoValue(
    "the cell holds a formula that was saved without its result; open the workbook in a "
    'spreadsheet program and save it, or set the reader\'s "keep_errors" to read it as null'
)
_NEGATIVE_MOMENT = NoValue(
    "the cell holds a date before the workbook's calendar starts, or a negative time of day; save the "
    'workbook as .ods, or set the reader\'s "keep_errors" to read it as null'
)


def of_negative(value: Any) -> Any:
    """The library takes a negative date or time for a time of day."""
    return _NEGATIVE_MOMENT if type(value) is time else value


class CellLink(NamedTuple):
    """The link of each cell in an area."""

    first: Place
    last: Place
    address: str | NoValue


@dataclass
class SheetSurvey:
    corrections: list[tuple[int, int, Correction]] = field(default_factory=list)
    """Each after its row and column."""
    unsaved: list[Place] = field(default_factory=list)
    """Formulas without a saved result. Libraries write such cells, and they would pass for empty ones."""
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    summing: set[int] = field(default_factory=set)
    """The rows with a formula that sums other rows of its own column."""
    links: Callable[[], list[CellLink]] = list
    """Finds them, which few configs need."""


class Allowance:
    """The library gives every place of a sheet memory, filled or not, and aborts the process without it."""

    def __init__(self, size: int, max_bytes: int, max_cells: int) -> None:
        self._max_bytes, self._max_cells = max_bytes, max_cells
        self._bytes = 0
        self.spend_bytes(size)
        # A workbook that is large by what it holds is `max_bytes`' concern.
        self._cells_left = max_cells + size

    def spend_bytes(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self._max_bytes:
            message = f"the workbook unpacks to more than {self._max_bytes} bytes"
            raise BadValue(f'{message}; raise the reader\'s "max_bytes"', "too_large")

    def check_cells(self, sheet: str, height: int, width: int) -> None:
        if height * width > _LIBRARY_CELLS:
            limit = f"more than the {_LIBRARY_CELLS} cells that the workbook library takes;"
        elif height * width > self._cells_left:
            limit = f'more than the reader\'s "max_cells", {self._max_cells}, allows; raise it, or'
        else:
            return
        reach = f'sheet "{sheet}" reaches over {height} rows and {width} columns'
        raise BadValue(f"{reach}, {limit} delete stray cells far from its data", "too_large")

    def spend_cells(self, sheet: str, height: int, width: int) -> None:
        self.check_cells(sheet, height, width)
        self._cells_left -= height * width
