"""Compares new values with a field's earlier ones."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from difflib import SequenceMatcher
from math import sqrt
from statistics import mean
from typing import Any

from scrapeflow.learn.trial import REFUSED
from scrapeflow.values.text import is_empty, to_text

ENOUGH_VALUES = 3
"""From so many on, values show a form and a range."""
FITTING_FROM = 0.7
"""The share of a column's values that must have the earlier form."""
ALIKE_ABOVE = 0.55
MARGIN = 0.25
"""By so much the best column's score must beat that of any with other values."""
_COMPARED_LETTERS = 300
_TYPED_FORMS = frozenset(("link", "number", "date"))


def is_value(value: Any) -> bool:
    return value is not REFUSED and not is_empty(value)


def is_number(value: Any) -> bool:
    return type(value) in (int, float, Decimal)


def first_item(value: Any) -> Any:
    while isinstance(value, list):
        value = value[0] if value else None
    return value


def is_wording(value: Any) -> bool:
    """A text that is mostly letters, as a price or a code is not."""
    text = first_item(value)
    return isinstance(text, str) and sum(map(str.isalpha, text)) > 2 * sum(map(str.isdigit, text))


def key_of(value: Any) -> Hashable:
    """Equal for values that differ only in their spaces, or in how an output has stored them."""
    if isinstance(value, list):
        return tuple(map(key_of, value))
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    if is_number(value):
        return Decimal(str(value))
    return " ".join(to_text(value).split()) if is_value(value) else None


def similarity(new: Any, old: Any) -> float:
    """From 0 to 1: how likely the new value is the old one, edited."""
    new, old = first_item(new), first_item(old)
    if not is_value(new) or not is_value(old):
        return 0.0
    if is_number(new) and is_number(old):
        return 1 - min(abs(float(new) - float(old)) / (max(abs(float(new)), abs(float(old))) or 1), 1)
    if not isinstance(new, str) or not isinstance(old, str):
        return float(key_of(new) == key_of(old))
    one, other = (_tokens(text[:_COMPARED_LETTERS]) for text in (new, old))
    if not (shared := (Counter(one) & Counter(other)).total()):
        return 0.0
    in_order = SequenceMatcher(None, one, other, autojunk=False).ratio()
    return (in_order + shared / min(len(one), len(other))) / 2


def _tokens(text: str) -> list[str]:
    """Words and numbers; in scripts that have no spaces, single characters."""
    return re.findall(r"\d+|[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_]+", text.casefold())


def _form(value: Any) -> str:
    """The value with a sign for each run of words, and for each number."""
    if not isinstance(value, str):
        return "number" if is_number(value) else "date" if isinstance(value, date) else "other"
    if re.fullmatch(r"(https?:/)?/\S*", value):
        return "link"
    return re.sub(r"\d+(?:[.,]\d+)*", "9", re.sub(r"[^\W\d]+(?:[ '’-]+[^\W\d]+)*", "a", value.strip()))


def _is_untidy(value: Any) -> bool:
    """Whether it has markup left in it, or is a label."""
    return isinstance(value, str) and bool(re.search(r"&#?\w+;|</\w+>|\w=[\"']|^.{1,30}[:：]$", value))


def _size(value: Any) -> float:
    """A number itself, or a text's length."""
    return float(value) if is_number(value) else 0.0 if isinstance(value, date) else len(to_text(value))


def _digit_share(value: Any) -> float:
    return mean(map(str.isdigit, value)) if isinstance(value, str) else 0.0


class Profile:
    """The form and range of a field's earlier values. Of a list, only the first item counts."""

    def __init__(self, earlier: Sequence[Any]) -> None:
        self.values = [first_item(value) for value in earlier if is_value(value)]
        self.fill_rate = len(self.values) / len(earlier) if earlier else 0.0
        self.counts = Counter(map(key_of, self.values))
        self._forms = set(map(_form, self.values))
        self._sizes = sorted(map(_size, self.values))
        self._digit_shares = sorted(map(_digit_share, self.values[-500:]))
        self._is_untidy = any(map(_is_untidy, self.values))
        self.is_numeric = self._forms == {"number"}
        self.has_fixed_form = len(self.counts) >= ENOUGH_VALUES * len(self._forms) and all(
            "9" in form or form in _TYPED_FORMS for form in self._forms
        )
        self._is_vocabulary = len(self.values) >= ENOUGH_VALUES * len(self.counts) and not self.is_numeric

    def fits(self, value: Any) -> bool:
        value = first_item(value)
        if not is_value(value):
            return False
        if _is_untidy(value) and not self._is_untidy:
            return False
        form = _form(value)
        if form not in self._forms and (self.has_fixed_form or form in _TYPED_FORMS):
            return False
        if isinstance(value, str) and self._forms <= _TYPED_FORMS and form != "link":
            return False
        # The fewer the earlier values, the less their range says.
        slack = 1.5 + 4 / len(self.values)
        low, high, size = self._sizes[0], self._sizes[-1], _size(value)
        digits = _digit_share(value)
        return (
            min(low / slack, low * slack) <= size <= max(high * slack, high / slack)
            and self._digit_shares[0] - 0.3 <= digits <= self._digit_shares[-1] + 0.3
        )

    def share_fitting(self, values: Sequence[Any]) -> float:
        return mean(map(self.fits, values)) if values else 0.0

    def share_known(self, values: Sequence[Any]) -> float:
        return mean(key_of(first_item(value)) in self.counts for value in values) if values else 0.0

    def likeness(self, values: Sequence[Any]) -> float:
        """From 0 to 1: whether a whole column is spread as the earlier one was. Few values give 0."""
        if min(len(values), len(self.values)) < ENOUGH_VALUES:
            return 0.0
        if self._is_vocabulary:
            return self.share_known(values)
        values = list(map(first_item, values))
        sizes, old = sorted(map(_size, values)), self._sizes
        # The Kolmogorov-Smirnov distance.
        distance = max(
            abs(bisect_right(sizes, size) / len(sizes) - bisect_right(old, size) / len(old))
            for size in (*sizes, *old[:: len(old) // 50 + 1])
        )
        # Two small samples of one kind differ by about this much.
        distance = max(distance - sqrt(1 / len(sizes) + 1 / len(old)) / 2, 0)
        recent = self.values[-len(values) :]
        variety, old_variety = (len(set(map(key_of, own))) / len(own) for own in (values, recent))
        return (1 - distance) * min(variety / old_variety, 1)
