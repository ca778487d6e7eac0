"""Finding the header among the first rows of a table or a sheet, and choosing among several of those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from scrapeflow.core.columns import Faults
from scrapeflow.core.errors import BadValue
from scrapeflow.core.options import Options, option
from scrapeflow.readers.columns import ColumnKey, WantedColumns
from scrapeflow.readers.totals import total_fault

Row = TypeVar("Row")

_MOST_LISTED = 8
_TITLES_WITHIN = 6
_MOST_TIED_ROWS = 5


class GridOptions(Options):
    header: bool | None = option(None, "Whether rows that are read by index have a header.")
    header_rows: int | None = option(None, "Rows whose texts are joined into the names.", ge=1)
    skip: int = option(0, "Rows to pass over at the start.", ge=0)
    skip_footer: int | None = option(None, "Rows to pass over at the end.", ge=0)
    banners: Literal["error", "skip", "keep"] = option(
        "error", "For a row that is one cell across all columns, such as a note."
    )
    max_cells: int = option(10_000_000, "The most places that spans, repeats and gaps may make.", gt=0)


@dataclass
class Grid:
    """The start of a table or a sheet."""

    label: str
    source: Any
    rows: list[list[str]]
    """The cells' texts, with spans expanded."""
    lines: Sequence[int | None]
    reaches_down: Callable[[int, int], bool]
    """Whether the cell at a row and a column also covers the place below."""
    marked: int = 0
    """How many rows the markup declares to be the header."""


class Header(NamedTuple):
    grid: Grid
    start: int
    end: int
    names: list[str] | None

    @property
    def preamble(self) -> list[str]:
        rows = self.grid.rows[: self.start]
        return [line for row in rows if (line := "\t".join(_distinct(row)))]


def _distinct(texts: Sequence[str]) -> list[str]:
    """A cell that spans several places counts once."""
    return [text for text, _ in groupby(filter(None, map(str.strip, texts)))]


def _joined(rows: Sequence[Sequence[str]]) -> list[str]:
    return [" ".join(_distinct(column)) for column in zip_longest(*rows, fillvalue="")]


def _tied_end(grid: Grid, start: int) -> int:
    """The end of the rows that the markup, or cells that span rows, tie to this one."""
    end = max(start + 1, grid.marked)
    while end < min(len(grid.rows), start + _MOST_TIED_ROWS) and any(
        grid.reaches_down(end - 1, column) for column in range(len(grid.rows[end - 1]))
    ):
        end += 1
    return end


class HeaderFinder:
    """`kind` is the option that names one grid: "table" or "sheet"."""

    def __init__(self, options: Any, kind: str) -> None:
        self._options = options
        self._kind = kind
        self.wanted = WantedColumns()

    def add(self, path: Any) -> ColumnKey:
        key = self.wanted.add(path)
        if isinstance(key, str) and self._options.header is False:
            raise ValueError('a column has no name when "header" is false; use its index')
        return key

    def choose(self, grids: Sequence[Grid]) -> Header | None:
        """The header of the one grid that has the wanted columns."""
        found = [header for grid in grids if (header := self._find(grid))]
        found = [header for header in found if header.end <= header.grid.marked] or found
        # A header that stays in view is often a table of its own.
        found = [header for header in found if header.end < len(header.grid.rows)] or found
        if len(found) > 1:
            labels = ", ".join(header.grid.label for header in found[:_MOST_LISTED])
            raise BadValue(
                f"{len(found)} {self._kind}s have these columns ({labels}); "
                f'choose one with the reader\'s "{self._kind}"',
                f"ambiguous_{self._kind}",
            )
        return found[0] if found else None

    def missing(self, grids: Sequence[Grid]) -> BadValue:
        """The error for when `choose` finds nothing."""
        if not any(grid.rows for grid in grids):
            return BadValue(f"there is no {self._kind} with any rows", "empty_input")
        if not self.wanted.names:
            index = self.wanted.least_width - 1
            message = (
                f"no {self._kind} has a column {index}; they are numbered from 0, "
                f'and a name made of digits is written {{"column": "{index}"}}'
            )
            return BadValue(message, "missing_column")
        rows = [
            (grid.lines[start], _joined(grid.rows[start:end]))
            for grid in grids
            for start, end in self._stretches(grid)
        ]
        return self.wanted.no_header(rows, '; check the names, or set the reader\'s "header_rows"')

    def positions(self, header: Header, source: str) -> dict[ColumnKey, int]:
        if header.names is not None:
            self.wanted.check_order(source, header.names)
        return self.wanted.positions(header.names, max(map(len, header.grid.rows)))

    def check_repeat(self, header: Header, texts: Sequence[str], line: int | None) -> None:
        """Refuse a row that is the header in another order: the rows below it would be swapped."""
        width = len(texts)
        if self.wanted.names and self.wanted.is_header(texts):
            if self.wanted.positions(texts, width) != self.wanted.positions(header.names, width):
                message = 'the header comes again, with its columns moved; read each part with "skip" and '
                raise BadValue(message + '"skip_footer"', "moved_column", line=line)

    def records(
        self, rows: list[Row], is_banner: Callable[[Row], bool], texts_of: Callable[[Row], list[str]]
    ) -> tuple[list[Row], Faults]:
        """The rows without the footer, and those among them that look like no record.

        `texts_of` gives a cell that spans several places in the first of them.
        """
        options, faults = self._options, {}
        rows = rows[: max(len(rows) - (options.skip_footer or 0), 0)]
        if options.banners == "skip":
            rows = [row for row in rows if not is_banner(row)]
        elif options.banners == "error":
            message = (
                'the row is one cell across all columns; set the reader\'s "banners" to "skip" or "keep"'
            )
            faults = {n: BadValue(message, "ragged_row") for n, row in enumerate(rows) if is_banner(row)}
        if self.wanted.names and options.skip_footer is None and len(rows) > 1:
            if fault := total_fault(texts_of(rows[-1])):
                faults[len(rows) - 1] = fault
        return rows, faults

    def _stretches(self, grid: Grid) -> list[tuple[int, int]]:
        """The runs of rows that could be the header."""
        depth = self._options.header_rows
        return [
            (start, end)
            for start in range(self._options.skip, len(grid.rows))
            if any(grid.rows[start])
            for end in ([start + depth] if depth else range(start + 1, _tied_end(grid, start) + 1))
        ]

    def _find(self, grid: Grid) -> Header | None:
        if not self.wanted.names:
            fits = max(map(len, grid.rows), default=0) >= self.wanted.least_width
            return self._by_position(grid) if fits else None
        best = None
        for start, end in self._stretches(grid):
            # A title may be spelt like the only name, or be joined to the header's first row.
            is_title = best and len(_distinct(grid.rows[best.start])) == 1
            if best and (not is_title or start > best.start + _TITLES_WITHIN):
                break
            if best and len(_distinct(grid.rows[start])) == 1:
                continue
            if self.wanted.is_header(names := _joined(grid.rows[start:end])):
                best = Header(grid, start, end if self._options.header_rows else max(end, grid.marked), names)
        if best is None:
            return None
        columns = [column for column, name in enumerate(best.names or ()) if self.wanted.asks_for(name)]
        while any(grid.reaches_down(best.end - 1, column) for column in columns):
            best = best._replace(end=best.end + 1)
        return best

    def _by_position(self, grid: Grid) -> Header:
        options = self._options
        start = options.skip
        if options.header is False or not (options.header or options.header_rows or grid.marked > start):
            return Header(grid, start, start, None)
        # Rows with a single text are titles, unless there are no others.
        filled = [n for n in range(start, len(grid.rows)) if any(grid.rows[n])] or [start]
        wide = [n for n in filled[:_TITLES_WITHIN] if n < len(grid.rows) and len(_distinct(grid.rows[n])) > 1]
        start = wide[0] if wide and not 0 < grid.marked <= wide[0] else filled[0]
        end = start + options.header_rows if options.header_rows else max(start + 1, grid.marked)
        return Header(grid, start, end, _joined(grid.rows[start:end]))
