"""Whether a row's amounts are the sums of the rows next to it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from math import isclose
from typing import NamedTuple

_AMOUNT = re.compile(
    r"\s*(?P<before>[-−(]?(?:[A-Z]{3}\s|[A-Za-z]{1,2}[$.\s])?\W{0,4}?)"
    r"(?P<digits>\d+(?:,\d\d(?=,))*(?:[.,'’٬\s]\d{3})*(?:[.,٫]\d+|[eE][-+]?\d+)?|\d+(?::\d\d){1,2})"
    r"(?P<after>\s?\D{0,4})\s*"
)
_DECIMAL_MARK = re.compile(r"([.,٫])(?:\d{1,2}|\d{4,})(?![\d.,])")
_MOST_ROUNDED = 0.005
_GROUPS_TRIED = 40
_MANY, _VERY_MANY = 50, 1000


def is_amount(text: str) -> bool:
    return text.isdecimal() or (len(text) < 60 and _AMOUNT.fullmatch(text) is not None)


def read_amounts(texts: Sequence[str]) -> list[float]:
    """With 0 for other text. They are only compared with each other, so a wrong decimal mark does no harm."""
    found = _DECIMAL_MARK.search("\n".join(texts))
    mark = found[1] if found else "\0"
    group_marks = re.compile(rf"[^\d{mark}:eE+-]")

    def amount(text: str) -> float:
        if len(text) >= 60 or not (parts := _AMOUNT.fullmatch(text)):
            return 0
        sign = -1 if re.search("[-−(△▲]", parts["before"]) or parts["after"] == "-" else 1
        with suppress(ValueError):
            units = group_marks.sub("", parts["digits"]).replace(mark, ".").split(":")
            return sign * sum(float(unit) / 60.0**place for place, unit in enumerate(units))
        return 0

    other_mark = "," if mark == "." else "."
    with suppress(ValueError):
        # Most columns hold bare numbers. `float` would also take "nan" and "inf".
        if not re.search(f"[{other_mark}nN]", "".join(texts)):
            return [float(text.replace(mark, ".") or 0) for text in texts]
    return list(map(amount, texts))


class SumMatch(NamedTuple):
    rows: int = 0
    """How many amounts were summed."""
    digits: int = 0
    """The significant digits that agree."""
    is_whole: bool = False
    """The sum is that of all other rows."""
    doubled_column: int | None = None
    """A column that sums to twice the amount, so that half of it must be subtotals."""


class RunningSums:
    """Goes through a table in one direction; a row's place is its number in that order.

    `is_cut` says that the table starts before the first row that we have.
    """

    def __init__(self, amounts: Callable[[int], Sequence[float]], is_cut: bool) -> None:
        self._amounts, self._is_cut = amounts, is_cut
        self._columns: dict[int, tuple[Sequence[float], list[float], list[float]]] = {}
        self._matched: list[int] = []
        self._previous = -1

    def match(self, place: int, columns: Sequence[int], *, is_labelled: bool, is_last: bool) -> SumMatch:
        """Compare a row with those since the row asked for before, since an earlier total, and with all."""
        own = {column: amount for column in columns if (amount := self._column(column)[0][place])}
        starts = [self._previous + 1, *(p + 1 for p in self._matched[: -_GROUPS_TRIED - 1 : -1]), 0]
        matches = (
            self._match(own, start, place, is_labelled) for start in dict.fromkeys(starts) if start < place
        )
        best = SumMatch()
        for found in matches:
            if (best := max(best, found, key=lambda match: match.rows)).rows > 1 and not is_last:
                break
        if not best.rows and self._is_cut and (is_last or self._previous < 0):
            best = self._exceeds(own, place, is_last)
        self._previous = place
        if best.rows:
            self._matched.append(place)
        return best

    def _column(self, column: int) -> tuple[Sequence[float], list[float], list[float]]:
        """Its amounts, their running sum, and the running sum of those in matched rows."""
        if column not in self._columns:
            amounts = self._amounts(column)
            self._columns[column] = amounts, list(accumulate(amounts, initial=0.0)), [0.0]
        amounts, _, matched = found = self._columns[column]
        for place in self._matched[len(matched) - 1 :]:
            matched.append(matched[-1] + amounts[place])
        return found

    def _sums(self, column: int, start: int, end: int) -> tuple[float, float]:
        """Without the rows that were taken for totals, and with them, as they may have matched by chance."""
        _, running, matched = self._column(column)
        every = running[end] - running[start]
        return every - matched[-1] + matched[bisect_left(self._matched, start)], every

    def _match(self, own: Mapping[int, float], start: int, end: int, is_labelled: bool) -> SumMatch:
        # The amounts that a report shows are rounded, and its totals are those of the exact ones.
        rounding = (end - start) // 2 if is_labelled else 0
        equal, doubled = [], []
        for column, amount in own.items():
            sums = self._sums(column, start, end)
            tolerance = min(rounding, _MOST_ROUNDED * abs(amount)) + 1e-6
            if any(isclose(amount, total, rel_tol=1e-10, abs_tol=tolerance) for total in sums):
                equal.append(column)
            elif not start and is_labelled and isclose(2 * amount, sums[1]):
                doubled.append(column)
        # Averages, shares and the group's key stand beside the sums.
        if not equal or (not is_labelled and 2 * len(equal) < len(own)):
            return SumMatch(doubled_column=doubled[0], rows=1) if doubled else SumMatch()
        if not is_labelled and end - start > 2 and all(self._doubles(column, end) for column in equal):
            return SumMatch()
        digits = sum(len(f"{abs(own[column]):.12g}".replace(".", "").strip("0")) for column in equal)
        return SumMatch(max(self._count(column, start, end) for column in equal), digits, is_whole=not start)

    def _exceeds(self, own: Mapping[int, float], end: int, is_last: bool) -> SumMatch:
        """The rest of the sum is in an earlier part. A larger amount proves little, but for many rows."""
        larger = [c for c, amount in own.items() if abs(amount) >= abs(self._sums(c, 0, end)[0])]
        if not larger or 2 * len(larger) < len(own):
            return SumMatch()
        # Credits and debits cancel, so that any amount may outweigh their sum.
        unsigned = [column for column in larger if min(self._column(column)[0]) >= 0]
        count = max((self._count(column, 0, end) for column in unsigned), default=0)
        return SumMatch(count, is_whole=count >= _VERY_MANY) if is_last and count >= _MANY else SumMatch(1)

    def _doubles(self, column: int, place: int) -> bool:
        """In 1, 1, 2, 4, 8, every amount is the sum of those before it."""
        first, second, third = self._column(column)[0][place - 2 : place + 1]
        return third == 2 * second == 4 * first

    def _count(self, column: int, start: int, end: int) -> int:
        """The amounts that are neither zero nor sums themselves."""
        sums = len(self._matched) - bisect_left(self._matched, start)
        return max(end - start - list(self._column(column)[0][start:end]).count(0) - sums, 1)


def group_heads(amounts: Sequence[float]) -> list[int]:
    """The places of the subtotals, if the amounts are groups that each start with their sum."""
    heads, left = [], 0.0
    for place, amount in enumerate(amounts):
        if amount and abs(left) < 1e-6:
            heads.append(place)
            left = amount
        else:
            left -= amount
    return heads if abs(left) < 1e-6 else []
