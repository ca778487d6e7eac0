"""What formats with references share. A reference costs nothing to resolve, but is written out each time."""

from collections.abc import Callable, Hashable
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.core.limits import Limits
from scrapeflow.values.text import to_text

# Each level takes several calls, which count against Python's recursion limit.
_MOST_LEVELS = 200


class References:
    """Builds each value once, however often it is referred to."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._built: dict[Hashable, Any] = {}
        self._open: set[Hashable] = set()

    def value(self, key: Hashable, name: str, build: Callable[[], Any]) -> Any:
        if key not in self._built:
            if key in self._open:
                raise self.fault(f"has a circular reference to {name}")
            self._open.add(key)
            self._built[key] = build()
        return self._built[key]

    def fault(self, reason: str) -> BadValue:
        return BadValue(f"{self._what} {reason}", "bad_payload")


def within_limits(what: str, limits: Limits, resolve: Callable[[], Any]) -> Any:
    """What `resolve` gives, unless it would be too large or too deep with every reference written out."""
    try:
        value = resolve()
        size, levels = _measure(value, {})
    except RecursionError:
        raise limits.too_deep(what, _MOST_LEVELS) from None
    if levels > min(limits.nesting, _MOST_LEVELS):
        raise limits.too_deep(what, _MOST_LEVELS)
    if size > limits.document_bytes:
        message = f"{what} expands to more than {limits.document_bytes:,} bytes through its references"
        raise BadValue(message, "too_large", advice='raise "document_bytes" in the top-level "limits"')
    return value


def _measure(value: Any, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """About how long the value is as JSON, and how deep it nests."""
    if type(value) not in (list, dict):
        return 4 + (len(value) if type(value) is str else 0), 0
    if id(value) not in known:
        size, levels = 2, 0
        for inner in [*value, *value.values()] if type(value) is dict else value:
            inner_size, inner_levels = _measure(inner, known)
            size, levels = size + inner_size, max(levels, inner_levels)
        known[id(value)] = size, levels + 1
    return known[id(value)]


def map_of(entries: list[Any]) -> Any:
    """A JavaScript Map as an object, or as its list of pairs if its keys can't be an object's."""
    if any(type(key) not in (str, int) for key, _ in entries):
        return entries
    named = {to_text(key): value for key, value in entries}
    return named if len(named) == len(entries) else entries
