"""Checks repaired fields against each other, since two of one form may have changed places."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.values import is_value

_ENOUGH_EARLIER = 4


def reversed_pairs(fields: Sequence[ConfigField]) -> Iterator[tuple[ConfigField, ConfigField]]:
    """Fields of which the first was always the less, as a price is beside a former one, and now is not."""
    ordered = [own for own in fields if not own.shape.depth and own.profile.kinds in ({"number"}, {"date"})]
    for low, high in permutations(ordered, 2):
        before, now = _are_less(low.earlier, high.earlier), _are_less(low.current, high.current)
        if len(before) >= _ENOUGH_EARLIER and all(before) and len(now) > 1 and not any(now):
            yield low, high


def _are_less(low: Sequence[Any], high: Sequence[Any]) -> list[bool]:
    pairs = zip(low, high, strict=True)
    return [one < other for one, other in pairs if is_value(one) and type(one) is type(other)]
