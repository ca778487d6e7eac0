"""The form and range of a field's earlier values, and how well new values agree with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise
from math import floor, log2, sqrt
from typing import Any

from scrapeflow.repair.evidence import Signs
from scrapeflow.repair.values import (
    first_item,
    is_absolute_link,
    is_link,
    is_number,
    is_value,
    key_of,
    tokens,
)
from scrapeflow.values.text import to_text

ENOUGH_VALUES = 3
"""From so many on, values show a form and a range."""
_COMPARED_VALUES = 200
_NOISE = 0.25
"""Keeps two sets of values alike in a respect in which both have little in common, as prose has few words."""
_SIZE_STEPS = (0.5, 1, 2)
"""In doublings."""
_COUNTER = re.compile(r"\d+|[a-z]")
"""The parts of a code or a date, which move on."""
_RUN = re.compile(r"[^\W\d]+|\d+|\s+|.")

_Features = dict[Hashable, float]


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return "link" if is_link(value) else "text"
    return "number" if is_number(value) else "date" if isinstance(value, date) else "other"


def _is_untidy(value: Any) -> bool:
    """Whether it has markup left in it, or is a label."""
    return isinstance(value, str) and bool(re.search(r"&#?\w+;|</\w+>|\w=[\"']|^.{1,30}[:：]$", value))


def _size(value: Any) -> float:
    """A number itself, or a text's length."""
    return abs(float(value)) if is_number(value) else len(to_text(value))


def _doublings(values: Sequence[Any]) -> float:
    return sum(log2(_size(first_item(value)) + 1) for value in values) / max(len(values), 1)


def _digit_share(value: Any) -> float:
    return sum(map(str.isdigit, value)) / len(value) if isinstance(value, str) else 0.0


def _sign(run: str) -> str:
    if run.isdigit():
        return "9" if len(run) < 4 else str(len(run))
    return " " if run.isspace() else "aA"[run[0].isupper()] if run[0].isalpha() else run


@lru_cache(20_000, typed=True)
def _features(value: Any) -> tuple[_Features, ...]:
    """Unit vectors for the value's size, its pattern of letters, digits and marks, and its words."""
    sizes: _Features = {}
    for step in _SIZE_STEPS:
        place = log2(_size(value) + 1) / step
        sizes |= {(step, floor(place)): 1 - place % 1, (step, floor(place) + 1): place % 1}
    if isinstance(value, str):
        signs = ["^", *map(_sign, _RUN.findall(value[:300])), "$"]
        pattern = {pair: sqrt(count) for pair, count in Counter(pairwise(signs)).items()}
        words = dict.fromkeys([own for own in tokens(value) if not _COUNTER.fullmatch(own)] or [value], 1.0)
    else:
        pattern = {("kind", _kind(value)): 1.0, ("is whole", str(is_number(value) and value % 1 == 0)): 1.0}
        # Dates move on, so only numbers may be expected to come again.
        words = {value if is_number(value) else "": 1.0}
    vectors: tuple[Any, ...] = sizes, pattern, words
    norms = [sqrt(_dot(own, own)) for own in vectors]
    return tuple({key: own[key] / norm for key in own} for own, norm in zip(vectors, norms, strict=True))


def _dot(one: _Features, other: _Features) -> float:
    return sum(weight * other.get(key, 0.0) for key, weight in one.items())


def _means(values: Sequence[Any]) -> list[_Features]:
    means: list[_Features] = [defaultdict(float) for _ in range(3)]
    for value in values:
        whole = to_text(value) if isinstance(value, list | dict) else value
        for mean, features in zip(means, _features(whole), strict=True):
            for key, weight in features.items():
                mean[key] += weight / len(values)
    return means


def _cohesion(mean: _Features, count: int) -> float:
    """The mean similarity of two different values of a set, from the mean of their vectors."""
    return (count * _dot(mean, mean) - 1) / (count - 1)


class Profile:
    def __init__(self, earlier: Sequence[Any]) -> None:
        self._recent = list(filter(is_value, earlier))[-_COMPARED_VALUES:]
        self.values = [first_item(value) for value in earlier if is_value(value)]
        """Of a list, only the first item."""
        self.fill_rate = len(self.values) / len(earlier) if earlier else 0.0
        self.counts = Counter(map(key_of, self.values))
        self.kinds = set(map(_kind, self.values))
        self.has_absolute_links = bool(self.values) and all(map(is_absolute_link, self.values))
        self._sizes = sorted(map(_size, self.values))
        self._doublings = _doublings(self._recent)
        self._digit_shares = sorted(map(_digit_share, self.values[-_COMPARED_VALUES:]))
        self._is_untidy = any(map(_is_untidy, self.values))

    def is_of_kind(self, value: Any) -> bool:
        value = first_item(value)
        return is_value(value) and _kind(value) in self.kinds and _is_untidy(value) <= self._is_untidy

    def fits(self, value: Any) -> bool:
        """Whether a single value could be one of them."""
        if not self.is_of_kind(value := first_item(value)):
            return False
        # The fewer the earlier values, the less their range says.
        slack = 2 + 4 / len(self.values)
        return (
            self._sizes[0] / slack <= _size(value) <= self._sizes[-1] * slack
            and self._digit_shares[0] - 0.4 <= _digit_share(value) <= self._digit_shares[-1] + 0.4
        )

    def share_fitting(self, values: Sequence[Any]) -> float:
        return sum(map(self.fits, values)) / max(len(values), 1)

    def share_known(self, values: Sequence[Any]) -> float:
        return sum(key_of(first_item(value)) in self.counts for value in values) / max(len(values), 1)

    def is_comparable(self, values: Sequence[Any]) -> bool:
        """Whether both these and the earlier values are enough to show a form."""
        return min(len(values), len(self.values)) >= ENOUGH_VALUES

    def signs(self, values: Sequence[Any], records: int) -> Signs:
        """What the values alone say, which are those of so many records."""
        return Signs(
            # One earlier value says nothing either way.
            likeness=self.likeness(values) - 0.5 if len(self.values) > 1 else 0.0,
            known=self.share_known(values),
            fill_gap=abs(len(values) / records - self.fill_rate),
            size_gap=abs(_doublings(values) - self._doublings),
        )

    @cached_property
    def _means(self) -> list[_Features]:
        return _means(self._recent)

    def likeness(self, values: Sequence[Any]) -> float:
        """From 0 to 1: whether these and the earlier values are as alike as each set is in itself.

        It is a kernel two-sample statistic, so it suits any kind of value in any language.
        """
        if len(self._recent) < 2:
            return 0.0
        likeness = 1.0
        for new, old in zip(_means(values), self._means, strict=True):
            own = _cohesion(old, len(self._recent))
            theirs = _cohesion(new, len(values)) if len(values) > 1 else own
            likeness *= min((2 * _dot(new, old) + _NOISE) / (own + theirs + _NOISE), 1)
        return likeness
