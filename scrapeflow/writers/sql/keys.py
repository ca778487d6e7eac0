"""Records' keys as lines of JSON, which are equal exactly when the records are one row."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from scrapeflow.core.batch import Batch, Dropped
from scrapeflow.core.columns import listed
from scrapeflow.core.shape import Shape
from scrapeflow.values.json import encode_json_lines
from scrapeflow.values.text import to_text
from scrapeflow.writers.flat import flat_columns, flat_fields
from scrapeflow.writers.sql.fitting import Values, each, value_type
from scrapeflow.writers.sql.layout import Column, Table


class RejectedKey(NamedTuple):
    """The key of a record that was rejected before it reached the writer."""

    document: int
    records_before: int
    """How many of the batch's good records stand before it."""
    line: bytes
    readable: tuple[bool, ...]
    """For each field of the key, whether it could be read. The others are null in `line`."""
    is_document: bool
    """It stands for a document that could not be read."""


def canonical(column: Column, values: Values) -> Values:
    """One spelling for equal keys, which a database may be comparing as text."""
    return (
        each(canonical_value, values) if value_type(column.shape) in (Decimal, datetime, object) else values
    )


def canonical_value(value: Any) -> Any:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC)
    if isinstance(value, Decimal) and value.is_finite():
        # Two places, because most decimals are money.
        whole, _, fraction = format(value or Decimal(0), "f").partition(".")
        return Decimal(f"{whole}.{fraction.rstrip('0'):0<2}")
    return value


def encode_keys(fields: Sequence[Column], columns: Sequence[Values]) -> bytes:
    """A line for each record, from the canonical values of the key's fields."""
    # A database stores the number 7 and the text "7" of an untyped field alike.
    parts = [
        each(to_text, values) if value_type(field.shape) is object else listed(values)
        for field, values in zip(fields, columns, strict=True)
    ]
    return encode_json_lines(parts[0] if len(parts) == 1 else zip(*parts, strict=True))


def rejected_keys(root: Table, batch: Batch) -> Iterator[RejectedKey]:
    ranks = [(span.document, index) for span in batch.spans for index in span.indexes]
    fields = root.key_fields
    for dropped in sorted(batch.dropped, key=lambda dropped: dropped.rank):
        values = _readable_key_values(root, dropped)
        line = encode_keys(fields, [[values.get(column)] for column in fields]).rstrip(b"\n")
        readable = tuple(column in values for column in fields)
        yield RejectedKey(
            dropped.rank[0], bisect_left(ranks, dropped.rank), line, readable, dropped.rank[1] < 0
        )


def _readable_key_values(root: Table, dropped: Dropped) -> dict[Column, Any]:
    flat: dict[str, Values] = {}
    for name in root.block.fields.keys() & dropped.columns.keys():
        field = Shape(dict, fields={name: root.block.fields[name]})
        # Before a model has had it, a value may have any form.
        with suppress(TypeError, KeyError):
            columns = flat_columns(field, [[dropped.columns[name][dropped.position]]])
            flat.update(zip(flat_fields(field), columns, strict=True))
    values = {}
    for column in root.key_fields:
        if column.field in flat and column.field != dropped.bad_field:
            [value] = flat[column.field]
            if value is None or value_type(column.shape) in (type(value), object):
                with suppress(TypeError, ValueError, ArithmeticError):
                    part = canonical(column, [value])
                    encode_keys([column], [part])
                    values[column] = part[0]
    return values
