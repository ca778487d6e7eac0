"""Finding the header among the first rows, and choosing among several tables or sheets."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise, zip_longest
from typing import Any, NamedTuple

from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.tabular.columns import Columns, WantedColumns
from scrapeflow.readers.tabular.fill import Carry

_MOST_LISTED = 8
_TITLES_WITHIN = 6
_MOST_TIED_ROWS = 5


@dataclass
class Grid:
    """The first rows of a file, a table or a sheet."""

    label: str
    """How a message names it among several."""
    table: Any
    """The format's own object for the whole table, if it needs one."""
    rows: list[list[str]]
    """The cells' texts, with spans expanded."""
    lines: Sequence[int | None]
    skip: int
    """How many rows can't be the header: the reader's `skip`, unless the format has left them out."""
    reaches_down: Callable[[int, int], bool] | None = None
    """Whether the cell at a row and a column also covers the place below."""
    marked: int = 0
    """How many rows the markup declares to be the header."""


class HeaderPlace(NamedTuple):
    """Where in a grid the header is. With no header it is empty, and lies before the first record."""

    grid: Grid
    start: int
    end: int
    names: list[str] | None


class Header(NamedTuple):
    """What the start of a table says about the rows below."""

    rows: Sequence[Sequence[str]]
    columns: Columns
    preamble: str
    skipped: int = 0
    """How many rows with any text the options have passed over."""
    title: str | None = None
    """The text of the row just above the header, if that has only one."""
    carry: Carry = Carry()

    @property
    def first_column(self) -> int:
        """A table need not start at the edge of its sheet."""
        columns = zip_longest(*self.rows, fillvalue="")
        return next((position for position, names in enumerate(columns) if "".join(names).strip()), 0)


def only_text(cells: Sequence[str]) -> str | None:
    return texts[0] if len(texts := distinct(cells)) == 1 else None


def distinct(texts: Sequence[str]) -> list[str]:
    """The filled cells; one that spans several places counts once."""
    return [text for text, _ in groupby(filter(None, map(str.strip, texts)))]


class HeaderFinder:
    """`kind` is the option that names one grid, such as "sheet"."""

    def __init__(self, wanted: WantedColumns, kind: str, header_rows: int | None) -> None:
        self._wanted, self._kind, self._header_rows = wanted, kind, header_rows

    def choose(self, grids: Sequence[Grid]) -> HeaderPlace | None:
        """The header of the one grid that has the wanted columns."""
        found = [span for span in map(self.find, grids) if span]
        found = [span for span in found if span.end <= span.grid.marked] or found
        # A header that stays in view is often a copy, in a table of its own.
        found = [span for span in found if span.end < len(span.grid.rows)] or found
        if len(found) > 1:
            labels = ", ".join(span.grid.label for span in found[:_MOST_LISTED])
            raise BadValue(
                f"{len(found)} {self._kind}s have these columns ({labels}); "
                f'choose one with the reader\'s "{self._kind}"',
                f"ambiguous_{self._kind}",
            )
        return found[0] if found else None

    def missing(self, grids: Sequence[Grid], options: str = '"header_rows"') -> BadValue:
        """The error for when no grid has the columns; `options` are those that could help."""
        if not any(grid.rows for grid in grids):
            return BadValue(f"there is no {self._kind} with any rows", "empty_input")
        if not self._wanted.signs:
            index = self._wanted.least_width - 1
            message = (
                f"no {self._kind} has a column {index}; they are numbered from 0, "
                f'and a name made of digits is written {{"column": "{index}"}}'
            )
            return BadValue(message, "missing_column")
        rows = [(grid.lines[span.start], span.names or []) for grid in grids for span in self._spans(grid)]
        return self._wanted.no_header(rows, f"; check the names, or set the reader's {options}")

    def header(self, span: HeaderPlace, source: str) -> Header:
        grid, start, end, names = span
        columns = self._wanted.find(source, names, max(map(len, grid.rows)))
        titles = ["\t".join(distinct(row)) for row in grid.rows[:start]]
        skipped = sum(map(bool, titles[: grid.skip]))
        title = only_text(grid.rows[start - 1]) if start else None
        return Header(grid.rows[start:end], columns, "\n".join(filter(None, titles)), skipped, title)

    def find(self, grid: Grid) -> HeaderPlace | None:
        if self._wanted.signs:
            return self._by_names(grid)
        fits = max(map(len, grid.rows), default=0) >= self._wanted.least_width
        return self._by_position(grid) if fits else None

    def _spans(self, grid: Grid) -> Iterator[HeaderPlace]:
        """The runs of rows that could be the header."""
        depth = self._header_rows
        for start in range(grid.skip, len(grid.rows)):
            if any(grid.rows[start]):
                ends = [start + depth] if depth else range(start + 1, _tied_end(grid, start) + 1)
                yield from (self._span(grid, start, end) for end in ends)

    def _by_names(self, grid: Grid) -> HeaderPlace | None:
        best = None
        for span in self._spans(grid):
            if best and span.start > best.start + _TITLES_WITHIN:
                break
            # A title may be spelt like the only name, or be joined to the header's first row.
            may_be_title = len(distinct(grid.rows[span.start])) == 1
            if not (best and may_be_title) and self._wanted.is_header(span.names or []):
                best = span
                if not may_be_title:
                    break
        if best and not self._header_rows and _tied_end(grid, best.start) > best.start + 1:
            best = self._fullest(best)
        if best is None or not grid.reaches_down:
            return best
        columns = [column for column, name in enumerate(best.names or ()) if self._wanted.asks_for(name)]
        end = best.end if self._header_rows else max(best.end, grid.marked)
        while any(grid.reaches_down(end - 1, column) for column in columns):
            end += 1
        return best._replace(end=end)

    def _fullest(self, first: HeaderPlace) -> HeaderPlace:
        """Of the ways to read a header of several rows, the one with the most wanted names, each once."""
        tied = range(first.start, _tied_end(first.grid, first.start))
        spans = [self._span(first.grid, start, end + 1) for start in tied for end in tied if start <= end]

        def merit(span: HeaderPlace) -> tuple[int, int]:
            found = list(filter(self._wanted.asks_for, span.names or []))
            return len(set(found)), -len(found)

        return max([first, *(span for span in spans if self._wanted.is_header(span.names or []))], key=merit)

    def _by_position(self, grid: Grid) -> HeaderPlace:
        start, has_header = grid.skip, self._wanted.has_header
        if has_header is False or not (has_header or self._header_rows or grid.marked > start):
            return HeaderPlace(grid, start, start, None)
        # Rows with a single text are titles, unless there are no others.
        filled = [n for n in range(start, len(grid.rows)) if any(grid.rows[n])] or [start]
        wide = [n for n in filled[:_TITLES_WITHIN] if n < len(grid.rows) and len(distinct(grid.rows[n])) > 1]
        start = wide[0] if wide and not 0 < grid.marked <= wide[0] else filled[0]
        return self._span(
            grid, start, start + self._header_rows if self._header_rows else max(start + 1, grid.marked)
        )

    def _span(self, grid: Grid, start: int, end: int) -> HeaderPlace:
        return HeaderPlace(
            grid, start, end, self.names(grid.rows[start:end], has_spans=bool(grid.reaches_down))
        )

    def names(self, rows: list[list[str]], *, has_spans: bool = False) -> list[str]:
        """Without spans, only the config can tell whether a name reaches over the empty cells beside it."""
        names = joined_names(rows)
        if has_spans or len(rows) < 2:
            return names
        pairs = zip(names, joined_names(widened(rows)), strict=True)
        return [name if self._wanted.has_name(name) else wide for name, wide in pairs]


def widened(rows: list[list[str]]) -> list[list[str]]:
    """A merged cell is exported as its text and empty cells. It reaches over columns with names below it."""
    columns = [list(map(str.strip, texts)) for texts in zip_longest(*rows, fillvalue="")]
    for left, column in pairwise(columns):
        for depth in range(len(rows) - 1):
            if column[depth] or not any(column[depth + 1 :]) or not any(left[depth + 1 :]):
                break
            column[depth] = left[depth]
    return list(map(list, zip(*columns, strict=True)))


def joined_names(rows: list[list[str]]) -> list[str]:
    """The columns' names under a header of these rows."""
    if len(rows) == 1:
        return rows[0]
    return [" ".join(distinct(texts)) for texts in zip_longest(*rows, fillvalue="")]


def _tied_end(grid: Grid, start: int) -> int:
    """The end of the rows that the markup, or cells that span rows, tie to this one."""
    end = max(start + 1, grid.marked)
    while grid.reaches_down and end < min(len(grid.rows), start + _MOST_TIED_ROWS):
        if not any(grid.reaches_down(end - 1, column) for column in range(len(grid.rows[end - 1]))):
            break
        end += 1
    return end
