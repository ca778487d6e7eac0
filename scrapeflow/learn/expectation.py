"""An `expect` that a dead path fails and a healthy run passes."""

from collections.abc import Mapping, Sequence
from math import floor
from typing import Any

from scrapeflow.values.text import is_empty

_RISK = 0.01
_HIGHEST_FLOOR = 0.5
_USUAL_ABOVE = 0.6
_HIGHEST_USUAL = 0.75
"""Records without a field come in groups, so it takes at least four to fail a run."""


def expectation(columns: Mapping[str, Sequence[Any]], documents: int) -> dict[str, Any]:
    """From each field's values in the documents seen. One that was ever missing there gets no floor."""
    filled, usual = {}, {}
    for name, values in columns.items():
        count = sum(not is_empty(value) for value in values)
        if values and count == len(values):
            filled[name] = _floor(documents)
        elif count > len(values) * _USUAL_ABOVE:
            # Laplace's estimate, so that a few records promise little.
            usual[name] = min(round((count + 1) / (len(values) + 2), 2), _HIGHEST_USUAL)
    rates = {"filled": filled, "usually_filled": usual}
    return {"min_records": int(any(columns.values())), **{key: own for key, own in rates.items() if own}}


def _floor(seen: int) -> float:
    """The lowest rate that so many full documents leave likely, squared for small runs.

    The records of one document count as one: a category's page may have a field that the next lacks.
    """
    lowest = _RISK ** (1 / (seen + 1))
    return min(max(floor(lowest**2 * 20 + 1e-9), 1) / 20, _HIGHEST_FLOOR)
