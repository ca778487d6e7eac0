"""Values made ready for a column, a whole column at a time. Nothing is rounded, cut or altered."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import msgspec

from scrapeflow.core.columns import all_finite, all_within, joined, none_is_false, ready_texts
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import SCALARS, Shape
from scrapeflow.values.json import encode_json
from scrapeflow.values.text import DIGITS_AS_ZERO, to_text
from scrapeflow.writers.sql.layout import Column
from scrapeflow.writers.sql.sql_types import Family, SqlType

Values = Sequence[Any]
_NUMBERS = (int, float, Decimal)
_TYPES_HELD: dict[Family, tuple[type, ...]] = {
    "parsed": (str,),
    "guessed": (str,),
    "integer": (bool, *_NUMBERS),
    "decimal": (bool, *_NUMBERS),
    "float": _NUMBERS,
    "number": (bool, *_NUMBERS),
    "boolean": (bool,),
    "date": (date,),
    "datetime": (datetime, date),
    "unsupported": (),
}


def value_type(shape: Shape) -> type:
    """`list` for what can only be JSON, and `object` where only the data can tell."""
    if shape.depth or shape.type is dict:
        return list
    return shape.type if shape.type in SCALARS else object


def can_hold(sql_type: SqlType, shape: Shape) -> bool:
    """Whether any value of this shape can go into such a column."""
    held = value_type(shape)
    if sql_type.family == "array" and sql_type.item:
        return held is object or (
            shape.depth > 0 and can_hold(sql_type.item, _array_item(sql_type.item, shape))
        )
    if sql_type.family not in _TYPES_HELD:
        return True
    if held is datetime and None not in (sql_type.zoned, shape.zoned) and sql_type.zoned != shape.zoned:
        return False
    return held in _TYPES_HELD[sql_type.family] or (held is object and sql_type.family != "unsupported")


def fit(column: Column, values: Values) -> Values:
    """The values in the Python type of the column's family, with JSON as text; or BadValue."""
    sql_type, held = column.sql_type, value_type(column.shape)
    if column.required and not none_is_false(values) and None in values:
        raise BadValue(f'the column "{column.name}" is NOT NULL; give the field a "default"', "null_value")
    try:
        if held is object and sql_type.family in _TYPES_HELD:
            types = (*_TYPES_HELD[sql_type.family], type(None))
            _require(values, lambda value: type(value) in types, "holds another type")
        return _FITTERS[sql_type.family](values, held, column)
    except _Unfit as unfit:
        reason, value = unfit.args
        message = f'the column "{column.name}" is {sql_type.declared or "untyped"}, which {reason}'
        raise BadValue(message, "does_not_fit", value=value) from None


def each(function: Callable[[Any], Any], values: Values) -> Values:
    return [None if value is None else function(value) for value in values]


def is_int64(number: float | Decimal) -> bool:
    return -(2**63) <= number < 2**63


def all_int64(integers: Values) -> bool:
    return all_within(integers, -(2**63), 2**63 - 1)


class _Unfit(Exception):
    """A reason, which continues "the column is TYPE, which …", and the value."""


def _require(values: Values, test: Callable[[Any], Any], reason: str) -> None:
    for value in values:
        if value is not None and not test(value):
            raise _Unfit(reason, value)


def _exact(number: float | Decimal) -> Decimal:
    return Decimal(repr(number) if type(number) is float else number)


def _require_finite(values: Values) -> None:
    if not math.isfinite(sum(filter(None, values), 0.0)):
        _require(values, math.isfinite, "takes finite numbers only")


def texts_of(values: Values, held: type) -> Values:
    if held is str:
        return values
    if ready := ready_texts(values):
        return ready
    if held in (Decimal, date):
        texts: Values = msgspec.to_builtins(values)
        if "E" not in joined(texts):
            return texts
    return each(to_text, values)


def _fit_text(values: Values, held: type, column: Column) -> Values:
    sql_type = column.sql_type
    texts = texts_of(values, held)
    if sql_type.size is not None and max(map(len, filter(None, texts)), default=0) > sql_type.size:
        size = sql_type.size
        _require(texts, lambda text: len(text) <= size, f"holds at most {size} characters")
    if (limit := sql_type.byte_size) is not None:
        _require(texts, lambda text: len(text.encode()) <= limit, f"holds at most {limit} bytes")
    if sql_type.padded:
        _require(texts, lambda text: not text.endswith(" "), "would lose the spaces at the end")
    if sql_type.choices is not None:
        _require(texts, sql_type.choices.__contains__, "has no such value")
    if form := sql_type.form:
        pattern = re.compile(form.pattern, re.IGNORECASE | re.ASCII)
        _require(texts, pattern.fullmatch, f"may round or drop a part of it; write it like {form.example}")
    return texts


def _fit_integer(values: Values, held: type, column: Column) -> Values:
    if held is bool:
        return [None if value is None else 1 if value else 0 for value in values]
    if held is not int:
        _require(values, lambda n: _exact(n).is_finite() and n == int(n), "would lose the fraction")
        values = each(lambda number: int(_exact(number)), values)
    count = 2 ** (column.sql_type.size or 64)
    low, high = (0, count - 1) if column.sql_type.unsigned else (-count // 2, count // 2 - 1)
    if not column.provisional and not all_within(values, low, high):
        reason = f"holds {low} to {high}; give it a decimal or text type"
        _require(values, lambda number: low <= number <= high, reason)
    return values


def _plainly_fit(decimals: Values, whole_digits: int, scale: int) -> bool:
    """A quick test on the digits of all the values at once, which spares most columns the exact one."""
    texts = " ".join(filter(None, texts_of(decimals, Decimal)))
    forms = [form.partition(b".") for form in set(texts.encode().translate(DIGITS_AS_ZERO, b"-").split())]
    return "E" not in texts and all(len(a) <= whole_digits and len(b) <= scale for a, _, b in forms)


def _fit_decimal(values: Values, held: type, column: Column) -> Values:
    numbers = values if held is Decimal else each(_exact, values)
    if not all_finite(numbers):
        _require(numbers, Decimal.is_finite, "takes finite numbers only")
    size, scale = column.sql_type.size, column.sql_type.scale
    if size is not None and scale is not None and not _plainly_fit(numbers, size - scale, scale):
        too_large, unit = Decimal(10) ** (size - scale), 10 ** abs(scale)

        def has_scale(number: Decimal) -> bool:
            numerator, denominator = number.as_integer_ratio()
            return unit % denominator == 0 if scale >= 0 else denominator == 1 and numerator % unit == 0

        _require(numbers, lambda n: n.copy_abs() < too_large, "is too small for it")
        _require(numbers, has_scale, "would round it")
    return numbers


def _fit_float(values: Values, held: type, column: Column) -> Values:
    if held is not float:
        _require(values, lambda n: _exact(float(_exact(n))) == _exact(n), "would round it")
        values = each(float, values)
    _require_finite(values)
    if digits := column.sql_type.size:
        _require(values, lambda number: float(f"{number:.{digits}g}") == number, "would round it")
    if (scale := column.sql_type.scale) is not None:
        _require(values, lambda number: round(number, scale) == number, "would round it")
    return values


def _fit_number(values: Values, held: type, column: Column) -> Values:
    floats: Values = [None if n is None or (is_int64(n) and n == int(n)) else n for n in values]
    floats = _fit_float(floats, held, column)
    return [int(n) if f is None and n is not None else f for n, f in zip(values, floats, strict=True)]


def _fit_datetime(values: Values, held: type, column: Column) -> Values:
    if held is not datetime:
        values = each(lambda d: d if isinstance(d, datetime) else datetime(d.year, d.month, d.day), values)
    if column.sql_type.zoned is not None and not column.provisional:
        if column.sql_type.zoned:
            _require(values, lambda time: time.tzinfo, 'needs a time zone; set "timezone" in the config')
        else:
            _require(values, lambda time: not time.tzinfo, "would lose the time zone")
    if column.sql_type.scale is not None and (step := 10 ** max(6 - column.sql_type.scale, 0)) > 1:
        _require(values, lambda time: time.microsecond % step == 0, "would round the seconds")
    return values


def _fit_json(values: Values, held: type, column: Column) -> Values:
    if column.sql_type.size and held is not list:
        _fit_number([value for value in values if type(value) in _NUMBERS], object, column)
    if column.sql_type.rounds_numbers and column.shape.holds(int, Decimal, object):
        _require(values, _survives_as_doubles, "would round a number in it; import the numbers as text")
    return each(lambda value: encode_json(value).decode(), values)


def _survives_as_doubles(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_survives_as_doubles, value.values() if isinstance(value, dict) else value))
    if isinstance(value, Decimal):
        return Decimal(f"{float(value):.15g}") == value
    return not isinstance(value, int) or -(2**63) <= value < 2**64


def _array_item(sql_type: SqlType, shape: Shape) -> Shape:
    """Inner lists are an array's further dimensions, unless its items are JSON."""
    return shape.item if sql_type.family == "json" else replace(shape, depth=0)


def _fit_array(values: Values, held: type, column: Column) -> Values:
    """PostgreSQL's literals, in which each item has the limits of its own type."""
    sql_type = column.sql_type.item
    assert sql_type is not None
    item = Column(
        column.name,
        _array_item(sql_type, column.shape),
        sql_type=replace(sql_type, declared=column.sql_type.declared),
    )

    def literal(items: list[Any]) -> str:
        if sql_type.family != "json" and list in set(map(type, items)):
            if not all(type(inner) is list and len(inner) == len(items[0]) > 0 for inner in items):
                raise _Unfit("needs inner lists of one length", items)
            return "{" + ",".join(map(literal, items)) + "}"
        texts = each(lambda value: to_text(value).replace("\\", "\\\\").replace('"', '\\"'), fit(item, items))
        return "{" + ",".join("NULL" if text is None else f'"{text}"' for text in texts) + "}"

    _require(values, lambda value: type(value) is list, "holds lists")
    return each(literal, values)


def _fit_untyped(values: Values, held: type, column: Column) -> Values:
    def is_native(value: Any) -> bool:
        if type(value) is float:
            return math.isfinite(value)
        return isinstance(value, int) and is_int64(value)

    return each(lambda value: value if is_native(value) else to_text(value), values)


def _fit_guessed(values: Values, held: type, column: Column) -> Values:
    number = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*", re.ASCII)
    _require(values, lambda text: not number.fullmatch(text), "would turn this text into a number")
    return values


_FITTERS: dict[Family, Callable[[Values, type, Column], Values]] = {
    "text": _fit_text,
    "parsed": _fit_text,
    "guessed": _fit_guessed,
    "integer": _fit_integer,
    "decimal": _fit_decimal,
    "float": _fit_float,
    "number": _fit_number,
    "boolean": lambda values, held, column: values,
    "date": lambda values, held, column: values,
    "datetime": _fit_datetime,
    "json": _fit_json,
    "array": _fit_array,
    "untyped": _fit_untyped,
}
