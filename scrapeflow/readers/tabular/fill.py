"""Values that rows take from those above them: filled-down cells and the names of sections."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scrapeflow.core.columns import as_lines, is_compact, take
from scrapeflow.core.errors import BadValue
from scrapeflow.core.text_column import TextColumn
from scrapeflow.readers.tabular.rows import Rows


class Source(NamedTuple):
    """The cell whose value the empty ones below it take."""

    line: int | None
    is_malformed: bool
    """Its row is, so the cell may belong to another column."""
    value: Any


class Carry(NamedTuple):
    """What the earlier parts of an input hand down to the next."""

    section: str | None = None
    sources: Mapping[int, Source] = {}
    """By the position of their columns."""


def compact(values: Sequence[Any]) -> Sequence[Any]:
    lines = None if is_compact(values) else as_lines(values)
    return values if lines is None else TextColumn(str, lines, len(values))


class FilledColumn:
    """A column in which an empty cell takes the value above it. Rows that are `passed_over` give none."""

    def __init__(
        self,
        rows: Rows,
        position: int,
        passed_over: Collection[int],
        malformed: Collection[int],
        carried: Source | None,
    ) -> None:
        self._rows, self._position, self._malformed, self._carried = rows, position, malformed, carried
        gives = rows.are_filled(position)
        for number in passed_over:
            gives[number] = False
        self._first = last = next((number for number, is_filled in enumerate(gives) if is_filled), len(gives))
        """The first row with a value. Those above it stand for themselves in `_sources`."""
        self._sources = [last := number if is_filled else last for number, is_filled in enumerate(gives)]
        self._sources[: self._first] = range(self._first)

    def cells(
        self, read: Callable[[int, Sequence[int]], Sequence[Any]], numbers: Sequence[int]
    ) -> Sequence[Any]:
        sources = self._sources if numbers == range(len(self._sources)) else take(self._sources, numbers)
        cells = read(self._position, sources)
        if not self._carried or min(numbers, default=self._first) >= self._first:
            return cells
        first, value = self._first, self._carried.value
        return compact([value if n < first else cell for n, cell in zip(numbers, cells, strict=True)])

    @property
    def last_row(self) -> int | None:
        """The last that has a value."""
        return self._sources[-1] if self._first < len(self._sources) else None

    def last_source(self) -> Source | None:
        if (number := self.last_row) is None:
            return self._carried
        try:
            value = self._rows.cells(self._position, [number])[0]
        except BadValue:
            return Source(self._rows.lines[number], True, None)
        return Source(self._rows.lines[number], number in self._malformed, value)

    def line_taken_from(self, number: int) -> int | None:
        """None if the row has its own value, or none."""
        if number < self._first:
            return self._carried.line if self._carried else None
        return None if self._sources[number] == number else self._rows.lines[self._sources[number]]

    def below_malformed(self) -> Iterator[int]:
        """The rows that would take their value from a malformed one."""
        if self._carried and self._carried.is_malformed:
            yield from range(self._first)
        for source in self._malformed:
            number = source + 1
            while source >= self._first and number < len(self._sources) and self._sources[number] == source:
                yield number
                number += 1
