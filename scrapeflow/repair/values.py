"""Compares one value with another."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import combinations
from math import sqrt
from statistics import mean
from typing import Any

from scrapeflow.learn.trial import REFUSED
from scrapeflow.values.text import is_empty, to_text

NUMBER_AND_DATE_FILTERS = ("int", "float", "decimal", "date", "datetime")
UNMISTAKABLE_LENGTH = 20
"""A text this long is not in a page by chance."""
_FEWEST_COMPARED = 3
_MOST_COMPARED = 60
_ORDER_KEPT_ABOVE = 0.75
_UNEXPLAINED_ABOVE = 0.7
_COMPARED_LETTERS = 300
_TOKEN = re.compile(r"\d+|[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_]+")


def is_value(value: Any) -> bool:
    return value is not REFUSED and not is_empty(value)


def is_number(value: Any) -> bool:
    return type(value) in (int, float, Decimal)


def first_item(value: Any) -> Any:
    while isinstance(value, list):
        value = value[0] if value else None
    return value


def is_link(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(https?:/)?/\S*", value))


def is_absolute_link(value: Any) -> bool:
    return is_link(value) and value.startswith("http")


def is_wording(value: Any) -> bool:
    """A text that is mostly letters, as a price or a code is not."""
    text = first_item(value)
    return isinstance(text, str) and sum(map(str.isalpha, text)) > 2 * sum(map(str.isdigit, text))


def key_of(value: Any) -> Hashable:
    """Equal for values that differ only in spaces, in their items' order, or in how they were stored."""
    if type(value) is str:
        return " ".join(value.split()) or None
    if not is_value(value):
        return None
    if isinstance(value, list):
        return frozenset(Counter(map(key_of, value)).items())
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    return Decimal(str(value)) if is_number(value) else " ".join(to_text(value).split())


def tokens(text: str) -> list[str]:
    """The words and numbers at a text's start; in scripts that have no spaces, single characters."""
    return _TOKEN.findall(text[:_COMPARED_LETTERS].casefold())


def similarity(new: Any, old: Any) -> float:
    """From 0 to 1: how likely the new value is the old one, edited."""
    if isinstance(new, list) and isinstance(old, list):
        return max((similarity(item, first_item(old)) for item in new), default=0.0)
    new, old = first_item(new), first_item(old)
    if not is_value(new) or not is_value(old):
        return 0.0
    if is_number(new) and is_number(old):
        return 1 - min(abs(float(new) - float(old)) / (max(abs(float(new)), abs(float(old))) or 1), 1)
    # Two addresses on one site have most of their words in common.
    if not isinstance(new, str) or not isinstance(old, str) or is_link(old):
        return float(key_of(new) == key_of(old))
    one, other = tokens(new), tokens(old)
    if set(one).isdisjoint(other):
        return 0.0
    shared = (Counter(one) & Counter(other)).total()
    in_order = SequenceMatcher(None, one, other, autojunk=False).ratio()
    return (in_order + shared / sqrt(len(one) * len(other))) / 2


def are_unrelated(pairs: Sequence[tuple[Any, Any]]) -> bool:
    """Whether the new values of some records say nothing of those records' earlier ones."""
    new, old = [own for own, _ in pairs], [own for _, own in pairs]
    if len(pairs) < _FEWEST_COMPARED or len(set(map(key_of, old))) < 2:
        return False
    if 3 * sum(key_of(one) == key_of(other) for one, other in pairs) > len(pairs):
        return False
    if all(map(is_number, (*new, *old))):
        # After a sale or a year's growth, the greatest are still the greatest.
        numbers = [(float(one), float(other)) for one, other in pairs[:_MOST_COMPARED]]
        orders = [(a - b) * (c - d) for (a, c), (b, d) in combinations(numbers, 2)]
        return sum(own > 0 for own in orders) <= _ORDER_KEPT_ABOVE * sum(map(bool, orders))
    own, other = (mean(map(similarity, new, old[shift:] + old[:shift])) for shift in (0, 1))
    return 1 - own > _UNEXPLAINED_ABOVE * (1 - other)
