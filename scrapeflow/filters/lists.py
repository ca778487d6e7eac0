"""Filters from a list to a shorter list. They judge a node by its text, and keep it a node."""

import re
from typing import Annotated, Any, TypeVar

from scrapeflow.core.columns import as_lists
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, Place, narrows
from scrapeflow.core.nodes import plain
from scrapeflow.core.options import Bounds
from scrapeflow.core.shape import Shape
from scrapeflow.values.text import is_empty, to_text

T = TypeVar("T")
_NEEDS_LIST = 'it takes a list, but gets one value; cut a text with regex, as in {"regex": "^.(.{4})"}'


def not_empty(values: list[T]) -> list[T]:
    """Drop null, "", [] and text that is only spaces."""
    texts = map(plain, values)
    return [
        value
        for value, text in zip(values, texts, strict=True)
        if not is_empty(text.strip() if isinstance(text, str) else text)
    ]


def unique(values: list[T]) -> list[T]:
    """Keep the first of equal values."""
    firsts: dict[Any, T] = {}
    for value in values:
        key = plain(value)
        firsts.setdefault((to_text(key),) if isinstance(key, list | dict | bool) else key, value)
    return list(firsts.values())


def limit(values: list[T], count: Annotated[int, Bounds(ge=0)]) -> list[T]:
    """Keep the first `count`."""
    return values[:count]


class Slice(Filter):
    """A list from `start` up to, not including, `stop`; negatives count from the end. Refuses a text."""

    kind = "filter"
    # Only the data can show whether a JSON value is a list.
    sees_lone_values = True

    def __init__(
        self, start: int = 0, stop: int | None = None, step: Annotated[int, Bounds(gt=0)] = 1, *, place: Place
    ) -> None:
        if place.shape.depth == 0 and place.shape.type is not object:
            raise ValueError(_NEEDS_LIST)
        self._slice = slice(start, stop, step)

    def apply(self, values: list[T]) -> list[T]:
        if isinstance(values, str):
            raise BadValue(_NEEDS_LIST)
        return as_lists([values])[0][self._slice]


def _is_match(value: Any, pattern: re.Pattern[str]) -> bool:
    return value is not None and pattern.search(to_text(plain(value))) is not None


def matches(values: list[T], pattern: re.Pattern[str]) -> list[T]:
    """Keep those in which the regular expression is found."""
    return [value for value in values if _is_match(value, pattern)]


def excludes(values: list[T], pattern: re.Pattern[str]) -> list[T]:
    """Drop those in which the regular expression is found."""
    return [value for value in values if not _is_match(value, pattern)]


def sort(values: list[T], reverse: bool = False) -> list[T]:
    """Sort numbers and dates by value and text by code point; nulls go last."""
    present = [value for value in values if value is not None]
    try:
        return sorted(present, key=plain, reverse=reverse) + [v for v in values if v is None]
    except TypeError:
        raise BadValue("values of different types can't be sorted", value=plain(values)) from None


def reverse(values: list[T]) -> list[T]:
    """Last to first."""
    return values[::-1]


class Flatten(Filter):
    """Turn a list of lists into one list."""

    kind = "filter"

    def __init__(self, *, place: Place) -> None:
        self._shape = place.shape

    def gives(self) -> Shape:
        return self._shape.item.item.listed()

    def apply(self, values: list[T]) -> list[Any]:
        are_lists = self._shape.depth > 1
        flat: list[Any] = []
        for value in values:
            if isinstance(value, list):
                flat += value
            elif not (are_lists and value is None):
                flat.append(value)
        return flat


FILTERS = {
    "not_empty": narrows(not_empty),
    "unique": narrows(unique),
    "limit": narrows(limit),
    "slice": Slice,
    "matches": narrows(matches),
    "excludes": narrows(excludes),
    "sort": narrows(sort),
    "reverse": narrows(reverse),
    "flatten": Flatten,
}
