"""Values that rows take from those above them: filled-down cells and the names of sections."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from scrapeflow.core.columns import as_lines, is_compact, spread, take, take_compact
from scrapeflow.core.errors import BadValue
from scrapeflow.core.text_column import TextColumn
from scrapeflow.readers.tabular.rows import Rows


class FillSource(NamedTuple):
    """The cell whose value the empty ones below it take."""

    line: int | None
    is_malformed: bool
    """Its row is, so the cell may belong to another column."""
    value: Any


class Carry(NamedTuple):
    """What the earlier parts of an input hand down to the next."""

    section: str | None = None
    sources: Mapping[int, FillSource] = {}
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
        carried: FillSource | None,
    ) -> None:
        self._rows, self._position, self._malformed, self._carried = rows, position, malformed, carried
        self._size = len(rows.lines)
        self._with_value = [number for number in rows.filled_in(position) if number not in passed_over]
        self._first = self._with_value[0] if self._with_value else self._size

    def cells(
        self, read: Callable[[int, Sequence[int]], Sequence[Any]], numbers: Sequence[int]
    ) -> Sequence[Any]:
        if self._whole:
            return self._whole if numbers == range(self._size) else take_compact(self._whole, numbers)
        cells = read(self._position, take(self._sources, numbers))
        if not self._carried:
            return cells
        first, value = self._first, self._carried.value
        return [value if number < first else cell for number, cell in zip(numbers, cells, strict=True)]

    @cached_property
    def _lengths(self) -> list[int]:
        """How many rows each value stands for."""
        return [end - start for start, end in pairwise([*self._with_value, self._size])]

    @cached_property
    def _sources(self) -> list[int]:
        """For each row, the one whose cell it takes. Those above the first value keep their own."""
        return [*range(self._first), *spread(self._with_value, self._lengths)]

    @cached_property
    def _whole(self) -> TextColumn | None:
        """A compact column is filled with no work for its empty cells."""
        if not is_compact(self._rows.texts(self._position)):
            return None
        column = self._rows.cells(self._position, range(self._size))
        carried = as_lines([self._carried.value]) if self._carried else b""
        if not is_compact(column) or carried is None:
            return None
        lines = column.lines.split(b"\n")
        start = [carried] * self._first if carried else lines[: self._first]
        runs = [
            (lines[n] + b"\n") * length for n, length in zip(self._with_value, self._lengths, strict=True)
        ]
        return TextColumn(str, b"\n".join([*start, b"".join(runs)])[:-1], self._size)

    @property
    def last_row(self) -> int | None:
        """The last that has a value."""
        return self._with_value[-1] if self._with_value else None

    def last_source(self) -> FillSource | None:
        if (number := self.last_row) is None:
            return self._carried
        try:
            value = self._rows.cells(self._position, [number])[0]
        except BadValue:
            return FillSource(self._rows.lines[number], True, None)
        return FillSource(self._rows.lines[number], number in self._malformed, value)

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
            while number < self._size and self._sources[number] == source:
                yield number
                number += 1
