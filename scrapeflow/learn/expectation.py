"""An `expect` that a dead path fails and a healthy run passes."""

from collections.abc import Mapping, Sequence
from math import floor
from typing import Any

from scrapeflow.values.text import is_empty

_RISK = 0.01
_HIGHEST_FLOOR = 0.5


def expectation(columns: Mapping[str, Sequence[Any]], documents: int) -> dict[str, Any]:
    """From each field's values in the documents seen. A field that was ever missing there gets no floor."""
    filled = {
        name: _floor(documents)
        for name, values in columns.items()
        if values and not any(map(is_empty, values))
    }
    return {"min_records": int(any(columns.values())), **({"filled": filled} if filled else {})}


def _floor(seen: int) -> float:
    """The lowest rate that so many full documents leave likely, squared for small runs.

    The records of one document count as one: a category's page may have a field that the next lacks.
    """
    lowest = _RISK ** (1 / (seen + 1))
    return min(max(floor(lowest**2 * 20 + 1e-9), 1) / 20, _HIGHEST_FLOOR)
