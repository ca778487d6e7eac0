"""The rows of an Arrow table, and the values of their cells."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from math import isfinite
from typing import Any

import pyarrow as pa

from scrapeflow.core.columns import take
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import SCALARS
from scrapeflow.readers.tabular.rows import Rows, duration_text
from scrapeflow.values.text import to_text

_is = pa.types
_PLAIN_TYPES = (_is.is_integer, _is.is_boolean, _is.is_decimal, _is.is_null, _is.is_date32)


class ArrowRows(Rows):
    """A row's line is its number in the file, from 1."""

    def __init__(self, table: Any, first_line: int) -> None:
        self._table = table
        self.width, self.lines = table.num_columns, range(first_line, first_line + table.num_rows)
        self._values: dict[int, list[Any]] = {}
        self._texts: dict[int, list[str]] = {}

    def cells(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        if position not in self._values:
            self._values[position] = _values(self._table.column(position))
        column = self._values[position]
        cells = column if numbers == range(len(column)) else take(column, numbers)
        if BadValue in map(type, cells):
            fault = next(cell for cell in cells if type(cell) is BadValue)
            raise BadValue(fault.message, fault.code)
        return cells

    def texts(self, position: int) -> Sequence[str]:
        if position not in self._texts:
            self._texts[position] = _texts(self._table.column(position))
        return self._texts[position]

    def row(self, number: int) -> Sequence[str]:
        return [_texts(column.slice(number, 1))[0] for column in self._table.columns]


def _is_text(kind: Any) -> bool:
    return bool(_is.is_string(kind) or _is.is_large_string(kind))


def _texts(column: Any) -> list[str]:
    if _is_text(column.type):
        return [text or "" for text in column.to_pylist()]
    return ["" if value is None else to_text(value) for value in _values(column)]


def _values(column: Any) -> list[Any]:
    """With a BadValue for each cell that has no value that we can write."""
    kind = column.type
    if _is.is_dictionary(kind):
        return _values(column.cast(kind.value_type))
    if _is.is_float32(kind):
        # As a double, 0.1 would be 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    elif getattr(kind, "unit", None) == "ns":
        column = column.cast(_in_microseconds(kind), safe=False)
    try:
        values: list[Any] = column.to_pylist()
    except (ValueError, OverflowError):
        return [_cell(scalar) for scalar in column]
    if _is_text(kind) or any(is_of(kind) for is_of in _PLAIN_TYPES):
        return values
    if _is.is_floating(kind) and isfinite(sum(filter(None, values))):
        return values
    return list(map(_checked, values))


def _in_microseconds(kind: Any) -> Any:
    """Python's times have nothing finer."""
    if _is.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if _is.is_duration(kind) else pa.time64("us")


def _cell(scalar: Any) -> Any:
    try:
        return _checked(scalar.as_py())
    except (ValueError, OverflowError) as error:
        return BadValue(f"the cell's value is out of Python's range: {error}", "cell_error")


def _checked(value: Any) -> Any:
    try:
        return _plain(value)
    except ValueError as error:
        return BadValue(str(error), "cell_error")


def _plain(value: Any) -> Any:
    if type(value) is float and not isfinite(value):
        raise ValueError(f"the cell holds {value}, which is no number; have the source write null")
    if isinstance(value, datetime):
        offset = value.utcoffset()
        zone = None if offset is None else timezone(offset)
        return datetime(*value.timetuple()[:6], value.microsecond, zone)
    if value is None or type(value) in SCALARS:
        return value
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list):
        # A map is a list of pairs.
        is_map = bool(value) and type(value[0]) is tuple
        return {to_text(key): _plain(inner) for key, inner in value} if is_map else list(map(_plain, value))
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            raise ValueError("the cell holds bytes that are not text in UTF-8") from None
    return duration_text(value) if isinstance(value, timedelta) else to_text(value)
