"""Batches as Arrow arrays, and what their values need of a column's type.

A decimal's scale, an integer's width and the type of an untyped column are known only after the last
record. So such values travel as text, and Arrow casts them when the file is written.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import accumulate, chain
from struct import pack
from types import NoneType
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from scrapeflow.core.batch import Batch
from scrapeflow.core.columns import is_compact, listed
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import Shape
from scrapeflow.core.text_column import TextColumn
from scrapeflow.values.text import DIGITS_AS_ZERO, to_text
from scrapeflow.writers.flat import block_columns, refuse_stray_lists

MOST_DIGITS = 76
_KINDS = {bool: "bool", int: "int", float: "float", Decimal: "decimal", date: "date"}
_DIRECT = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64(), date: pa.date32()}


@dataclass(frozen=True)
class ColumnStats:
    """What has been seen in one column of plain values."""

    kinds: frozenset[str] = frozenset()
    """Of text, bool, int, float, decimal, date, naive and zoned."""
    whole_digits: int = 0
    scale: int = 0

    def __or__(self, other: "ColumnStats") -> "ColumnStats":
        return ColumnStats(
            self.kinds | other.kinds, max(self.whole_digits, other.whole_digits), max(self.scale, other.scale)
        )

    @staticmethod
    def of_shape(shape: Shape) -> "ColumnStats":
        if shape.type is object or (shape.type is datetime and shape.zoned is None):
            return ColumnStats()
        kind = (
            ("zoned" if shape.zoned else "naive")
            if shape.type is datetime
            else _KINDS.get(shape.type, "text")
        )
        return ColumnStats(frozenset([kind]))


StatsByField = dict[str, ColumnStats]
"""By a field's label, such as `sizes.label`."""


def joined_stats(earlier: StatsByField, stats: StatsByField) -> StatsByField:
    return {label: own | earlier.get(label, ColumnStats()) for label, own in stats.items()}


def _kinds(values: list[Any]) -> frozenset[str]:
    types = set(map(type, values)) - {NoneType}
    kinds = {_KINDS.get(kind, "text") for kind in types - {datetime}}
    if datetime in types:
        kinds |= {"naive" if v.tzinfo is None else "zoned" for v in values if type(v) is datetime}
    return frozenset(kinds)


def _as_text(values: list[Any], kinds: frozenset[str], label: str) -> tuple[Any, ColumnStats]:
    texts = [None if value is None else to_text(value) for value in values]
    if not kinds or not kinds <= {"int", "float", "decimal"}:
        return pa.array(texts, pa.string()), ColumnStats(kinds)
    if "float" in kinds:
        texts = [text and to_text(Decimal(text)) for text in texts]
    # Only a number of hundreds of digits keeps its exponent.
    parts = [("9" * (MOST_DIGITS + 1) if "E" in t else t).lstrip("-0").partition(".") for t in texts if t]
    stats = ColumnStats(kinds, max(len(part[0]) for part in parts), max(len(part[2]) for part in parts))
    if kinds != {"float"} and stats.whole_digits + stats.scale > MOST_DIGITS:
        for value, (whole, _, fraction) in zip((v for v in values if v is not None), parts, strict=True):
            if len(whole) + len(fraction) > MOST_DIGITS:
                message = f"a number in Parquet has at most {MOST_DIGITS} digits; keep this field as text"
                raise BadValue(message, "unwritable", field=label, value=value)
    return pa.array(texts, pa.string()), stats


def _plain(values: list[Any], shape: Shape, label: str) -> tuple[Any, ColumnStats]:
    if shape.type is datetime:
        kinds = _kinds(values)
        return pa.array(values, pa.timestamp("us", "UTC" if "zoned" in kinds else None)), ColumnStats(kinds)
    if shape.type not in _DIRECT:
        return _as_text(values, _kinds(values), label)
    try:
        array = pa.array(values, _DIRECT[shape.type])
    except OverflowError:
        # Only text can hold such an integer on its way to a decimal column.
        array, stats = _as_text(values, frozenset(["int"]), label)
        return array, stats | ColumnStats(frozenset(["decimal"]))
    return array, ColumnStats.of_shape(shape)


def _from_lines(column: TextColumn) -> tuple[Any, ColumnStats]:
    """Arrow splits and reads the text itself, so no value becomes a Python object."""
    # `pa.array` would import pandas, in each worker.
    ends, lines = pa.py_buffer(pack("2i", 0, len(column.lines))), pa.py_buffer(column.lines)
    texts = pc.split_pattern(pa.StringArray.from_buffers(1, ends, lines), "\n").values
    if column.has_nulls:
        texts = pc.if_else(pc.equal(texts, ""), None, texts)
    stats = ColumnStats.of_shape(Shape(column.type))
    if column.type is not Decimal:
        return texts.cast(_DIRECT[column.type]), stats
    digits = b"\n" + column.lines.replace(b"-", b"")
    forms = set(digits.replace(b"\n0.", b"\n.").translate(DIGITS_AS_ZERO).split(b"\n"))
    wholes, _, fractions = zip(*(form.partition(b".") for form in forms), strict=True)
    return texts, ColumnStats(stats.kinds, max(map(len, wholes)), max(map(len, fractions)))


def _array(values: Sequence[Any], shape: Shape, label: str, stats: StatsByField) -> Any:
    if not shape.depth and shape.type is not dict:
        if is_compact(values) and values.type is shape.type:
            array, stats[label] = _from_lines(values)
        else:
            array, stats[label] = _plain(listed(values), shape, label)
        return array
    nulls = pa.array([value is None for value in values], pa.bool_())
    if shape.depth:
        lists = [value or () for value in values]
        offsets = pa.array(accumulate(map(len, lists), initial=0), pa.int32())
        items = _array(list(chain.from_iterable(lists)), shape.item, label, stats)
        return pa.ListArray.from_arrays(offsets, items, mask=nulls)
    members = [
        _array(column, inner, f"{label}.{name}", stats)
        for (name, inner), column in zip(shape.fields.items(), block_columns(shape, values), strict=True)
    ]
    return pa.StructArray.from_arrays(members, list(shape.fields), mask=nulls)


def encode(batch: Batch) -> tuple[Any, StatsByField]:
    refuse_stray_lists(batch.shape, batch.compact)
    stats: StatsByField = {}
    fields = batch.shape.fields
    arrays = [
        _array(column, fields[name], name, stats) for name, column in zip(fields, batch.compact, strict=True)
    ]
    return pa.record_batch(arrays, list(fields)), stats
