"""The schema that holds both the records of a run and those of an existing file, exactly."""

import json
from typing import Any

import pyarrow as pa

from scrapeflow.core.shape import Shape
from scrapeflow.writers.parquet.columns import MOST_DIGITS, ColumnStats, StatsByField

_TYPES = {
    "text": pa.string(),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "float": pa.float64(),
    "date": pa.date32(),
    "naive": pa.timestamp("us"),
    "zoned": pa.timestamp("us", "UTC"),
}
_INT64_DIGITS = 19
_USUAL_DIGITS = 38
_COPIES_OF_SCHEMA = (
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"huggingface",
)


def _decimal(label: str, stats: ColumnStats, old: Any = None) -> Any:
    # Integers that fitted 64 bits were not measured.
    whole, scale = max(stats.whole_digits, _INT64_DIGITS * ("int" in stats.kinds)), stats.scale
    if old is not None:
        if scale <= old.scale and whole <= old.precision - old.scale:
            return old
        scale = max(scale, old.scale)
    if whole + scale > MOST_DIGITS:
        raise ValueError(f'"{label}" needs more than the {MOST_DIGITS} digits of Parquet; keep it as text')
    is_wide = whole + scale > _USUAL_DIGITS or (old is not None and old.precision > _USUAL_DIGITS)
    return pa.decimal256(MOST_DIGITS, scale) if is_wide else pa.decimal128(_USUAL_DIGITS, scale)


def _new_type(label: str, shape: Shape, stats: ColumnStats) -> Any:
    kinds = stats.kinds
    if shape.type is not object and kinds >= {"naive", "zoned"}:
        raise ValueError(
            f'some times in "{label}" have an offset and some have none; set the top-level "timezone"'
        )
    if not kinds:
        return pa.null() if shape.type is object else _TYPES["naive"]
    if kinds == {"float"} or (
        len(kinds) == 1 and "decimal" not in kinds and stats.whole_digits < _INT64_DIGITS
    ):
        return _TYPES[min(kinds)]
    if kinds <= {"int", "float", "decimal"}:
        return _decimal(label, stats)
    return pa.string()


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _joined_type(label: str, shape: Shape, stats: ColumnStats, old: Any) -> Any:
    """The old type where it will do, a wider one where that loses nothing, and otherwise None."""
    new, types = _new_type(label, shape, stats), pa.types
    if not stats.kinds or old == new:
        return old
    if _is_text(old):
        return (pa.string() if types.is_dictionary(old) else old) if shape.type in (str, object) else None
    if types.is_decimal(old) and (types.is_decimal(new) or types.is_integer(new)):
        return _decimal(label, stats, old)
    if types.is_integer(old) and types.is_decimal(new):
        return _decimal(label, stats | ColumnStats(whole_digits=_INT64_DIGITS + 1))
    if types.is_timestamp(old) and types.is_timestamp(new) and (old.tz is None) == (new.tz is None):
        return old if old.unit == "ns" else pa.timestamp("us", old.tz)
    is_wider = (types.is_integer(old) and types.is_integer(new)) or (
        types.is_floating(old) and types.is_floating(new)
    )
    return new if is_wider else None


def _column_type(label: str, shape: Shape, stats: StatsByField, old: Any) -> Any:
    if old is not None and pa.types.is_null(old):
        old = None
    if shape.depth:
        if old is None or pa.types.is_list(old) or pa.types.is_large_list(old):
            return pa.list_(_column_type(label, shape.item, stats, None if old is None else old.value_type))
    elif shape.type is dict:
        if old is None or pa.types.is_struct(old):
            return pa.struct(fields_for(shape, stats, [] if old is None else list(old), f"{label}."))
    else:
        own = stats.get(label, ColumnStats())
        own = own if own.kinds else ColumnStats.of_shape(shape)
        kind = _new_type(label, shape, own) if old is None else _joined_type(label, shape, own, old)
        if kind is not None:
            return kind
    new = _column_type(label, shape, stats, None)
    raise ValueError(
        f'its column "{label}" holds {old}, and the records have {new}; '
        'give the field that type, move the file, or set "mode": "replace"'
    )


def fields_for(shape: Shape, stats: StatsByField, old: list[Any], prefix: str = "") -> list[Any]:
    """The old fields in their order, then the new ones; ValueError if a field fits no type."""
    fields = {field.name: field.with_nullable(True) for field in old}
    if len(fields) < len(old):
        raise ValueError("two of its columns have one name")
    for name, inner in shape.fields.items():
        known = fields.get(name)
        kind = _column_type(prefix + name, inner, stats, None if known is None else known.type)
        fields[name] = pa.field(name, kind) if known is None else known.with_type(kind)
    return list(fields.values())


def metadata_for(fields: list[Any], old: Any) -> dict[bytes, bytes] | None:
    """The old file's, without what it says of columns that have changed: its program would trust that."""
    if not old.metadata or fields == list(old):
        return old.metadata or None
    metadata = {key: value for key, value in old.metadata.items() if key not in _COPIES_OF_SCHEMA}
    if b"pandas" in metadata:
        # The rest stays, since it also says which columns are the index.
        changed = {new.name for new, was in zip(fields, old, strict=False) if new.type != was.type}
        pandas = json.loads(metadata[b"pandas"])
        for column in pandas.get("columns", ()):
            if column.get("field_name", column.get("name")) in changed:
                column.update(pandas_type="object", numpy_type="object", metadata=None)
        metadata[b"pandas"] = json.dumps(pandas).encode()
    return metadata


def fitted(array: Any, kind: Any) -> Any:
    """The array as this type, with nulls for the fields that it lacks. A cast that would lose data fails."""
    if array.type == kind:
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if pa.types.is_struct(kind):
        held = dict(zip([field.name for field in array.type], array.flatten(), strict=True))
        members = [fitted(held.get(field.name, pa.nulls(len(array))), field.type) for field in kind]
        return pa.StructArray.from_arrays(members, fields=list(kind), mask=array.is_null())
    if pa.types.is_list(kind):
        offsets = array.offsets.cast(pa.int32())
        return pa.ListArray.from_arrays(
            offsets, fitted(array.values, kind.value_type), kind, mask=array.is_null()
        )
    return array.cast(kind)


def fitted_batch(batch: Any, schema: Any) -> Any:
    held = dict(zip(batch.schema.names, batch.columns, strict=True))
    arrays = []
    for field in schema:
        try:
            arrays.append(fitted(held.get(field.name, pa.nulls(len(batch))), field.type))
        except pa.ArrowException as error:
            raise ValueError(f'a value of "{field.name}" does not fit {field.type}: {error}') from None
    return pa.record_batch(arrays, schema=schema)
