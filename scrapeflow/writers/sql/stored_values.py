"""From what a database returns to the value of a field."""

from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from scrapeflow.core.shape import Shape
from scrapeflow.values.json import decode_json
from scrapeflow.values.text import to_text
from scrapeflow.writers.sql.fitting import value_type
from scrapeflow.writers.sql.keys import canonical_value
from scrapeflow.writers.sql.layout import Column

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def field_value(column: Column, stored: Any) -> Any:
    """A value that another program stored, and that is not of the field's type, is given as it is."""
    sql_type = column.sql_type
    if isinstance(stored, str) and (sql_type.family == "json" or value_type(column.shape) is list):
        with suppress(ValueError):
            stored = decode_json(stored)
    elif isinstance(stored, datetime) and sql_type.zoned and not stored.tzinfo:
        stored = stored.replace(tzinfo=UTC)
    elif isinstance(stored, Decimal) and sql_type.scale:
        # Without the zeros that the column pads it with.
        stored = canonical_value(stored)
    return typed(column.shape, stored)


def typed(shape: Shape, value: Any) -> Any:
    """A value from JSON or from a database, in the types of its shape."""
    if isinstance(value, list):
        return [typed(shape.item, item) for item in value]
    if isinstance(value, dict):
        return {name: typed(shape.fields.get(name, Shape()), inner) for name, inner in value.items()}
    try:
        return None if value is None else _scalar(shape.type, value)
    except (TypeError, ValueError, ArithmeticError):
        return value


def _scalar(held: type, value: Any) -> Any:
    if held is datetime:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo else time
    if type(value) is held:
        return value
    if held is date:
        time = datetime.fromisoformat(str(value))
        return time.date() if time.time() == datetime.min.time() else time
    if held is bool:
        return _BOOLEANS.get(str(value), value)
    if held in (Decimal, float):
        return held(str(value))
    if held is int and (number := Decimal(str(value))) == int(number):
        return int(number)
    return value


def is_stored_as_text(column: Column) -> bool:
    """Whether the field has no fixed type, and its column may not tell the number 1.10 from that text."""
    return value_type(column.shape) is object and column.sql_type.family in ("text", "untyped")


def has_spellings(value: Any) -> bool:
    """Whether it is a number, or may hold one."""
    return type(value) in (int, float, Decimal, list, dict)


def spell_same_value(one: Any, other: Any) -> bool:
    """Whether two stored values are equal when they are read as JSON."""
    try:
        return same_value(decode_json(to_text(one)), decode_json(to_text(other)))
    except (ValueError, ArithmeticError, RecursionError):
        return False


def same_value(one: Any, other: Any) -> bool:
    """As `==`, but true is not 1."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_value, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_value(one[name], other[name]) for name in one)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
