"""Compares one value with another."""

import re
from collections import Counter
from collections.abc import Hashable
from datetime import UTC, datetime
from decimal import Decimal
from difflib import SequenceMatcher
from math import sqrt
from typing import Any

from scrapeflow.learn.trial import REFUSED
from scrapeflow.values.text import is_empty, to_text

UNMISTAKABLE_LENGTH = 20
"""A text this long is not in a page by chance."""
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
