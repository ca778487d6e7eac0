"""The records of a table, or of several sheets, as paths see them.

An item is a number. It is that of the record's row or, with `unpivot`, that of its cell, counted row by row.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import Any

from scrapeflow.core.columns import Faults, is_compact, listed, take
from scrapeflow.core.text_column import TextColumn
from scrapeflow.readers.tabular.columns import ColumnKey
from scrapeflow.readers.tabular.fill import compact
from scrapeflow.readers.tabular.table import TableBody

Key = ColumnKey | str
"""A column, or a variable such as "$section"."""


class Records:
    """One for each of a table's rows that is a record."""

    def __init__(self, table: TableBody) -> None:
        self.table = table
        self.size = len(table.rows.lines)
        """Every item is less than this."""
        self.items = table.records

    @staticmethod
    def of(table: TableBody) -> "Records":
        return UnpivotedRecords(table) if table.header.columns.unpivoted else Records(table)

    @property
    def faults(self) -> Faults:
        """By position in `items`."""
        faults = self.table.faults
        numbers = enumerate(self.rows_of(self.items)) if faults else ()
        return {at: faults[number] for at, number in numbers if number in faults}

    def rows_of(self, items: Sequence[int]) -> Sequence[int]:
        return items

    def values(self, key: Key, items: Sequence[int], *, as_nodes: bool = False) -> Sequence[Any]:
        table = self.table
        if key == "$line":
            return (
                table.rows.lines if items == range(len(table.rows.lines)) else take(table.rows.lines, items)
            )
        if key == "$section":
            return table.sections_of(items)
        if isinstance(key, str):
            return [table.rows.sheet if key == "$sheet" else table.header.preamble] * len(items)
        if (position := table.header.columns.positions.get(key)) is None:
            return [None] * len(items)
        return table.cells(position, items, as_nodes=as_nodes)

    def raw(self, item: int) -> str:
        return self.table.rows.raw(self.rows_of([item])[0])

    def labels(self, items: Sequence[int]) -> Sequence[str]:
        """See `Reader.labels_of`."""
        return ()

    def place(self, item: int) -> list[str]:
        """Where the record's values are, apart from its line."""
        names, [number] = self.table.header.columns.filled, self.rows_of([item])
        return [
            f'column "{names[position]}" filled down from line {line}'
            for position, column in self.table.filled.items()
            if self.table.is_filled_down(number) and (line := column.line_taken_from(number))
        ]


class UnpivotedRecords(Records):
    """One for each cell in the unpivoted columns. A bad row is one record."""

    def __init__(self, table: TableBody) -> None:
        super().__init__(table)
        self._positions = list(table.header.columns.unpivoted)
        self._names = list(table.header.columns.unpivoted.values())
        self._labels = [f'column "{name}"' for name in self._names]
        self._count = count = len(self._positions)
        self._all_rows = range(self.size)
        self.size *= count
        if table.records == self._all_rows and not table.faults:
            self.items = range(self.size)
        else:
            ends = ((n * count, 1 if n in table.faults else count) for n in table.records)
            self.items = list(chain.from_iterable(range(start, start + size) for start, size in ends))

    def rows_of(self, items: Sequence[int]) -> Sequence[int]:
        count = self._count
        return [item // count for item in items]

    def values(self, key: Key, items: Sequence[int], *, as_nodes: bool = False) -> Sequence[Any]:
        count, is_all = self._count, items == range(self.size)
        if key == "$column":
            return compact(
                self._names * len(self._all_rows) if is_all else [self._names[i % count] for i in items]
            )
        if key == "$cell" and is_all:
            return _interleaved(
                [self.table.cells(p, self._all_rows, as_nodes=as_nodes) for p in self._positions]
            )
        if key == "$cell":
            return self._cells(items, as_nodes)
        if is_all:
            return _interleaved([super().values(key, self._all_rows, as_nodes=as_nodes)] * count)
        return super().values(key, self.rows_of(items), as_nodes=as_nodes)

    def _cells(self, items: Sequence[int], as_nodes: bool) -> Sequence[Any]:
        by_column = defaultdict(list)
        for item in items:
            by_column[item % self._count].append(item // self._count)
        cells = {
            column: iter(self.table.cells(self._positions[column], numbers, as_nodes=as_nodes))
            for column, numbers in by_column.items()
        }
        return compact([next(cells[item % self._count]) for item in items])

    def labels(self, items: Sequence[int]) -> Sequence[str]:
        labels, count = self._labels, self._count
        return (
            labels * len(self._all_rows) if items == range(self.size) else [labels[i % count] for i in items]
        )

    def place(self, item: int) -> list[str]:
        own = () if item // self._count in self.table.faults else self.labels([item])
        return [*own, *super().place(item)]


class SheetRecords:
    """The records of several sheets, end to end. It has the methods of `Records`."""

    def __init__(self, sheets: list[Records]) -> None:
        self._sheets = sheets
        self._starts = list(accumulate((sheet.size for sheet in sheets), initial=0))
        self.items: list[int] = []
        self.faults: Faults = {}
        for sheet, start in zip(sheets, self._starts, strict=False):
            self.faults |= {len(self.items) + at: fault for at, fault in sheet.faults.items()}
            self.items += [start + item for item in sheet.items]

    def _by_sheet(self, items: Sequence[int]) -> Iterator[tuple[Records, list[int]]]:
        for number, own in groupby(items, lambda item: bisect_right(self._starts, item) - 1):
            yield self._sheets[number], [item - self._starts[number] for item in own]

    def values(self, key: Key, items: Sequence[int], *, as_nodes: bool = False) -> Sequence[Any]:
        parts = (sheet.values(key, own, as_nodes=as_nodes) for sheet, own in self._by_sheet(items))
        return list(chain.from_iterable(parts))

    def raw(self, item: int) -> str:
        [(sheet, [own])] = self._by_sheet([item])
        return sheet.raw(own)

    def labels(self, items: Sequence[int]) -> Sequence[str]:
        labels: list[str] = []
        for sheet, own in self._by_sheet(items):
            name = _label_of(sheet)
            labels += [f"{name}, {label}" for label in sheet.labels(own)] or [name] * len(own)
        return labels

    def place(self, item: int) -> list[str]:
        [(sheet, [own])] = self._by_sheet([item])
        return [_label_of(sheet), *sheet.place(own)]


def _label_of(sheet: Records) -> str:
    return f'sheet "{sheet.table.rows.sheet}"'


def _interleaved(columns: list[Sequence[Any]]) -> Sequence[Any]:
    """The first value of each column, then the second of each, and so on."""
    size, are_compact = len(columns) * len(columns[0]), all(map(is_compact, columns))
    distinct = {id(column): column for column in columns}
    split = {
        key: c.lines.split(b"\n") if are_compact and is_compact(c) else listed(c)
        for key, c in distinct.items()
    }
    values: list[Any] = [None] * size
    for start, column in enumerate(columns):
        values[start :: len(columns)] = split[id(column)]
    return TextColumn(str, b"\n".join(values), size) if are_compact else values
