"""Weighs the evidence that a column of the new pages is a field, and gives each field its column or none."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from statistics import mean
from typing import Any

from scrapeflow.core.errors import show
from scrapeflow.repair.values import first_item, is_link, is_value, is_wording, key_of, tokens
from scrapeflow.values.text import to_text
from scrapeflow.writers.stored import Record

POSSIBLE_ABOVE = -3.5
"""A column with a score between this and zero can't be chosen by itself, but can cast doubt on another."""
_PLAUSIBLE_ABOVE = -1.7
"""Such a score would do in the right place among the other columns."""
_COLUMNS_COMPARED = 10
_RIVALS_TRIED = 3
_SAME_ABOVE = 0.7
_MARGIN = 1.0
_LIKENESS_MARGIN = 0.12
_ORDER_BONUS = 2.0
_ORDER_KEPT_FROM = 0.8


@dataclass(frozen=True, eq=False)
class PageColumn:
    """The values that stand in the same place in each record, as a candidate for one field."""

    values: Mapping[int, Any]
    """By the number of the record."""
    score: float = POSSIBLE_ABOVE
    """Above zero, the evidence is enough."""
    reason: str = ""
    position: float = 0.0
    """Where it stands in its record."""
    path: str = ""
    likeness: float = 0.0
    is_declared: bool = False
    """The page itself says that it is the field."""
    label: str = ""

    @cached_property
    def keys(self) -> frozenset[tuple[int, Hashable]]:
        return frozenset((number, key_of(value)) for number, value in self.values.items())

    @property
    def worth(self) -> float:
        """What it adds to a choice of columns."""
        return max(self.score - POSSIBLE_ABOVE, 0)

    @property
    def sample(self) -> str:
        value = show(self.path or to_text(next(iter(self.values.values()))))
        return f"{value} (beside {show(self.label.strip())})" if self.label else value

    def is_variant(self, other: "PageColumn") -> bool:
        """Whether it is the same thing: in some of the records, cut short, or spelt in another way."""
        shared = self.values.keys() & other.values.keys()
        alike = sum(_is_variant(self.values[number], other.values[number]) for number in shared)
        return 2 * alike > len(shared)


def _is_variant(one: Any, other: Any) -> bool:
    one, other = first_item(one), first_item(other)
    if key_of(one) == key_of(other) or not isinstance(one, str) or is_link(one):
        return key_of(one) == key_of(other)
    short, long = sorted((set(tokens(str(own))) for own in (one, other)), key=len)
    return len(short & long) > _SAME_ABOVE * len(short) if is_wording(one) else bool(short) and short < long


def numbered(values: Sequence[Any]) -> dict[int, Any]:
    return {number: value for number, value in enumerate(values) if is_value(value)}


_Choice = dict[str, PageColumn]


class Matching:
    """Finds the best choice of columns for all fields at once, and keeps the parts of it that are clear.

    A field's column is clear if the best choice without it is worse by a margin. `columns` has the candidates
    of each field that needs one, in the config's order, and `taken` has the values of the other fields.
    Fields may share a column if they had the same values in the `earlier` records.
    """

    def __init__(
        self,
        columns: Mapping[str, Iterable[PageColumn]],
        taken: Mapping[str, Sequence[Any]],
        earlier: Sequence[Record],
    ) -> None:
        self._names = list(columns)
        self._earlier = {
            name: [key_of(own.get(name)) for own in earlier[-20:]] for name in (*columns, *taken)
        }
        fixed = {name: PageColumn(numbered(values)) for name, values in taken.items()}
        self._pairs: list[tuple[str, PageColumn]] = []
        for name, found in columns.items():
            distinct = {own.keys: own for own in sorted(found, key=lambda own: own.score)}
            free = [own for own in distinct.values() if self._is_free(name, own, fixed)]
            self._pairs += [
                (name, own) for own in sorted(free, key=lambda own: -own.score)[:_COLUMNS_COMPARED]
            ]
        self._pairs.sort(key=lambda pair: -pair[1].score)
        self.chosen: _Choice = {}
        self.doubts: dict[str, str] = {}
        """Why a field has not got its likeliest column."""
        self._order_bonus = 0.0
        self._choose()
        # Once most fields show that the page has them in the config's order, that can settle a doubt.
        positions = [self.chosen[name].position for name in self._names if name in self.chosen]
        in_order = [one <= other for one, other in combinations(positions, 2)]
        if len(in_order) > 1 and mean(in_order) >= _ORDER_KEPT_FROM:
            self._order_bonus = _ORDER_BONUS
            self._choose()

    def _choose(self) -> None:
        first = self._greedy({})
        others = (self._best_without(name, own) for name, own in first.items() if name not in self.chosen)
        best = max([first, *others], key=self._worth)
        clear = {}
        for name, column in best.items():
            if name in self.chosen:
                continue
            if column.score <= 0:
                if column.score <= _PLAUSIBLE_ABOVE:
                    continue
                if not (self._order_bonus and self._is_in_order(name, best)):
                    self.doubts[name] = f"it may be {column.sample}, but too little says so"
                    continue
                column = replace(column, reason="its place among the others, and the form of its values")
            other = self._best_without(name, column)
            if self._worth(other) < self._worth(best) - _MARGIN:
                clear[name] = self._likest_variant(name, column, best)
            elif name in other:
                self.doubts[name] = f"it could be either {column.sample} or {other[name].sample}"
            else:
                self.doubts[name] = f"{column.sample} could as well be another field"
        self.chosen |= clear

    def _is_in_order(self, name: str, choice: _Choice) -> bool:
        """Whether its column stands between those of its placed neighbours."""
        names = [own for own in self._names if own == name or own in self.chosen]
        positions = [
            choice[own].position for own in names[max(names.index(name) - 1, 0) : names.index(name) + 2]
        ]
        return positions == sorted(positions)

    def _likest_variant(self, name: str, column: PageColumn, choice: _Choice) -> PageColumn:
        """A name may be that of an element which has the value and some more."""
        others = {other: own for other, own in choice.items() if other != name}
        variants = [
            own
            for other, own in self._pairs
            if other == name and own.score > 0 and own.is_variant(column) and self._is_free(name, own, others)
        ]
        return max(
            variants, key=lambda own: own.likeness - _LIKENESS_MARGIN * (own is not column), default=column
        )

    def _best_without(self, name: str, column: PageColumn) -> _Choice:
        """The field has one of its next best columns, and the others make way; or it has none."""
        rivals = [own for other, own in self._pairs if other == name and not own.is_variant(column)]
        free = [own for own in rivals if self._is_free(name, own, self.chosen)][:_RIVALS_TRIED]
        return max([*(self._greedy({name: own}) for own in free), self._greedy({}, name)], key=self._worth)

    def _greedy(self, start: _Choice, left_out: str | None = None) -> _Choice:
        choice = self.chosen | start
        for name, column in self._pairs:
            if name not in choice and name != left_out and self._is_free(name, column, choice):
                choice[name] = column
        return choice

    def _is_free(self, name: str, column: PageColumn, choice: _Choice) -> bool:
        return all(
            len(column.keys & own.keys) <= _SAME_ABOVE * min(len(column.keys), len(own.keys))
            or self._earlier[name] == self._earlier[other]
            for other, own in choice.items()
        )

    def _worth(self, choice: _Choice) -> float:
        positions = [choice[name].position for name in self._names if name in choice]
        out_of_order = sum(one > other for one, other in pairwise(positions))
        return sum(own.worth for own in choice.values()) - self._order_bonus * out_of_order
