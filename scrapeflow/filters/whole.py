"""Filters that see the whole value, null included."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from scrapeflow.core.columns import none_is_false
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, Place, sees_null
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.filters.constants import as_type
from scrapeflow.values.text import is_empty, is_false

T = TypeVar("T")


class Default(Filter):
    """This value in place of null, "" or []; never of 0 or false."""

    kind = "whole"

    def __init__(self, value: Any, *, place: Place) -> None:
        shape = replace(place.shape, type=str) if place.shape.type is RawNode else place.shape
        self._value = as_type(value, shape.type)
        own = Shape.of_values([self._value])
        fits = value is None or (value == [] and shape.depth > 0)
        self._shape = shape if fits else Shape.common([shape, own])

    def gives(self) -> Shape:
        return self._shape

    def apply(self, value: Any) -> Any:
        return self._value if is_empty(value) else value

    def shortcut(self, values: Sequence[Any]) -> Sequence[Any] | None:
        return values if none_is_false(values) else None


def not_null(value: T) -> T:
    """Refuse null."""
    if value is None:
        raise BadValue("there is no value; check the path, or give a default", "missing_value")
    return value


def not_(value: Any) -> bool:
    """True for null, false, "" and []; otherwise false."""
    return is_false(value)


FILTERS = {"default": Default, "not_null": sees_null(not_null), "not": sees_null(not_)}
