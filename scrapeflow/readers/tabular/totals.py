"""Finding total and subtotal rows, which would double every sum if they were read as records.

The signs are a row's sums, its empty cells, its label and the markup. Each occurs in ordinary records too, so
it takes two of them, or a sum that can't be chance. Only rows that show a sign have their sums checked.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from scrapeflow.core.columns import as_lines, empty_positions, take
from scrapeflow.readers.tabular.rows import Rows
from scrapeflow.readers.tabular.sums import RunningSums, SumMatch, group_heads, is_amount, read_amounts
from scrapeflow.readers.tabular.total_labels import column_mentions_total, is_total_label, mentions_total

_COLUMNS_EXAMINED = 32
_TEXT_COLUMNS_SEARCHED = 4
_FEW_TEXT_COLUMNS = 2
_ROWS_SAMPLED = 4
_NOTES_BELOW = 10
_FEW_GAPS, _GAPS_TRIED = 4, 8
_LABEL_SAMPLE_BYTES = 2000


class _Signs(NamedTuple):
    """What a row shows without its sums."""

    gaps: tuple[int, ...]
    """The columns in which it is empty, unlike most rows."""
    amounts: list[int]
    """The columns in which it has one."""
    texts: int
    own_texts: int
    """Those that are not the next or the previous row's too, as a group's name or a currency is."""
    mentions_total: bool
    has_label: bool
    """A cell says "Total" and no more."""
    is_small: bool
    """No amount has more than one digit."""


def find_totals(rows: Rows, body: Sequence[int], filled: Collection[int]) -> set[int]:
    """The numbers of the total rows among those in `body`. An empty cell in a `filled` column is no sign."""
    return {body[place] for place in _Search(rows, body, filled).totals()} if len(body) > 1 else set()


def may_be_totals(rows: Rows, body: Sequence[int], filled: Collection[int], numbers: Iterable[int]) -> bool:
    """False if none of these rows is a total, whatever rows stand above `body`."""
    return len(body) < 2 or _Search(rows, body, filled).may_be_totals(numbers)


class _Search:
    """A row's place is its position in the body."""

    def __init__(self, rows: Rows, body: Sequence[int], filled: Collection[int]) -> None:
        self._rows, self._body, self._filled = rows, body, filled
        self._width = min(rows.width, _COLUMNS_EXAMINED)
        self._cells: dict[int, list[str]] = {}
        self._amounts: dict[int, list[float]] = {}
        # Steps of unlike length, since subtotals come at regular ones.
        places = {len(body) * n**2 // _ROWS_SAMPLED**2 + n for n in range(_ROWS_SAMPLED)} | {1}
        self._sample = {place: self._row(place) for place in places if place < len(body)}
        last = range(len(body) - 1, max(len(body) - _NOTES_BELOW, 0), -1)
        self._last = next((place for place in last if any(map(is_amount, self._row(place)))), last[0])
        self._ends = {0} if rows.has_start else set()
        self._ends |= {self._last} if rows.has_end else set()

    def totals(self) -> set[int]:
        summing = set(self._places(self._rows.summing))
        columns = [list(filter(None, texts)) for texts in zip(*self._sample.values(), strict=True)]
        of_text = [n for n, texts in enumerate(columns) if 2 * sum(map(is_amount, texts)) < len(texts)]
        is_narrow = len(of_text) <= _FEW_TEXT_COLUMNS
        ends = [place for place in self._ends if is_narrow or not all(self._row(place))]
        suspects = {*ends, *summing, *self._places(self._rows.footer)}
        for column in {0, *of_text[:_TEXT_COLUMNS_SEARCHED]}:
            texts = self._rows.texts(column)
            suspects.update(self._labelled(texts, is_narrow=is_narrow))
            suspects.update(() if column in self._filled else self._gaps(texts))
        return summing | self._among(suspects)

    def may_be_totals(self, numbers: Iterable[int]) -> bool:
        for place in self._places(numbers):
            signs = self._signs(place)
            has_gap = not all(cell or n in self._filled for n, cell in enumerate(self._row(place)))
            if not place or signs.mentions_total or (has_gap and signs.own_texts <= 1):
                return True
        return False

    def _places(self, numbers: Iterable[int]) -> list[int]:
        body = self._body
        if body == range(len(self._rows.lines)):
            return list(numbers)
        return [place for n in numbers if (place := bisect_left(body, n)) < len(body) and body[place] == n]

    def _row(self, place: int) -> list[str]:
        if place not in self._cells:
            cells = self._rows.row(self._body[place])[: self._width] if 0 <= place < len(self._body) else ()
            self._cells[place] = [*map(str.strip, cells), *[""] * (self._width - len(cells))]
        return self._cells[place]

    def _labelled(self, texts: Sequence[str], *, is_narrow: bool) -> list[int]:
        """In a table with many columns of text a total has empty cells too, so a sample is enough there."""
        lines = as_lines(texts) or "\n".join(texts).encode(errors="replace")
        if not is_narrow and len(lines) > 2 * _LABEL_SAMPLE_BYTES:
            lines = b"%b %b" % (lines[:_LABEL_SAMPLE_BYTES], lines[-_LABEL_SAMPLE_BYTES:])
        if not column_mentions_total(lines):
            return []
        labels = set(filter(mentions_total, set(texts)))
        return self._places(number for number, text in enumerate(texts) if text in labels)

    def _gaps(self, texts: Sequence[str]) -> list[int]:
        """Many empty cells are as a rule missing values, so the first few are tried before all."""
        empty = empty_positions(texts)
        first = self._places(islice(empty, _GAPS_TRIED))
        if len(first) > _FEW_GAPS and not any(mentions_total(" ".join(self._row(place))) for place in first):
            likely = [place for place in first if self._may_sum(place, self._signs(place))]
            larger = max(sum(self._outweighs(place, step, 2) for place in likely) for step in (1, -1))
            if 2 * larger <= len(first):
                return []
        rest = self._places(empty)
        return first + rest if not rest or self._among(first) else []

    def _outweighs(self, place: int, step: int, neighbours: int) -> bool:
        """Whether it could be a sum of the rows just above it or, with a step of -1, just below."""
        before = [self._row(place - step * distance) for distance in range(1, neighbours + 1)]
        columns = [
            [cell, *(row[n] for row in before)] for n, cell in enumerate(self._row(place)) if is_amount(cell)
        ]
        fitting = sum(
            own == rest[0] or own >= 0.99 * sum(rest) > 0 or min(own, *rest) < 0
            for own, *rest in map(read_amounts, columns)
        )
        return 2 * fitting >= len(columns) > 0

    def _signs(self, place: int) -> _Signs:
        cells, above, below = self._row(place), self._row(place - 1), self._row(place + 1)
        others = [row for other, row in self._sample.items() if other != place]
        gaps = [
            n
            for n, cell in enumerate(cells)
            if not cell and n not in self._filled and 2 * sum(bool(r[n]) for r in others) >= len(others)
        ]
        amounts = [n for n, cell in enumerate(cells) if is_amount(cell)]
        # "2024 Sum" has the form of an amount with its unit.
        amounts = [n for n in amounts if cells[n][-1].isdigit() or not mentions_total(cells[n])]
        texts = {n: cell for n, cell in enumerate(cells) if n not in amounts and any(map(str.isalnum, cell))}
        mentions = mentions_total(" ".join(texts.values()))
        return _Signs(
            tuple(gaps),
            amounts,
            len(texts),
            sum(cell not in (above[n], below[n]) for n, cell in texts.items()),
            mentions,
            mentions and any(map(is_total_label, texts.values())),
            all(len(cells[n]) < 2 for n in amounts),
        )

    def _column(self, step: int, column: int) -> list[float]:
        """Its amounts, from the top or, with a step of -1, from the bottom."""
        if column not in self._amounts:
            self._amounts[column] = take(read_amounts(self._rows.texts(column)), self._body)
        return self._amounts[column][::step]

    def _among(self, suspects: Iterable[int]) -> set[int]:
        signs = {place: self._signs(place) for place in sorted(suspects)}
        totals = {place for place, own in signs.items() if self._needs_no_sum(place, own)}
        signs = {place: own for place, own in signs.items() if place in totals or self._may_sum(place, own)}
        # A total stands below its rows, or above them.
        return totals | self._by_sums(signs, 1) | self._by_sums(signs, -1) if signs else totals

    def _needs_no_sum(self, place: int, signs: _Signs) -> bool:
        if self._body[place] in self._rows.footer:
            return bool(signs.gaps) or signs.mentions_total or signs.texts <= 1
        if not signs.mentions_total or signs.texts > 1:
            return False
        if signs.has_label and signs.gaps:
            return True
        # The total of a list of which only a part is shown is larger than its sum.
        is_last = place == self._last > 1 and self._rows.has_end
        return is_last and (signs.has_label or bool(signs.gaps)) and self._outweighs(place, 1, 3)

    def _may_sum(self, place: int, signs: _Signs) -> bool:
        if not signs.amounts or (signs.own_texts > 1 and not signs.mentions_total):
            return False
        if signs.mentions_total or signs.gaps or self._body[place] in self._rows.footer:
            return True
        return signs.own_texts == 1 and self._outweighs(place, 1 if place else -1, 3)

    def _by_sums(self, signs: dict[int, _Signs], step: int) -> set[int]:
        rows, places = self._rows, range(len(self._body))[::step]
        sums = RunningSums(
            partial(self._column, step), is_cut=not (rows.has_start if step > 0 else rows.has_end)
        )
        totals = set()
        alike: dict[tuple[tuple[int, ...], bool], dict[int, int]] = defaultdict(dict)
        for place, own in list(signs.items())[::step]:
            is_labelled = own.mentions_total or self._body[place] in rows.footer
            is_last = place in self._ends and (place > 0) == (step > 0)
            match = sums.match(places.index(place), own.amounts, is_labelled=is_labelled, is_last=is_last)
            if match.doubled_column is not None:
                groups = self._pivot_groups(place, match.doubled_column) if is_last else []
                totals.update(groups and [place, *groups])
                continue
            is_only_gap = any(all(self._row(place - step * n)[gap] for n in (1, 2)) for gap in own.gaps)
            is_unlabelled_total = is_last and _is_total(match, own, is_only_gap)
            if _is_labelled_total(match, own) if is_labelled else is_unlabelled_total:
                totals.add(place)
            alike[own.gaps, is_labelled][place] = match.rows
        for (gaps, is_labelled), summed in alike.items():
            totals.update(_subtotals(summed) if gaps or is_labelled else ())
        return totals

    def _pivot_groups(self, grand_total: int, column: int) -> list[int]:
        """A pivot table's subtotals look like its other rows, and only the grand total gives them away."""
        places = [place for place in range(len(self._body)) if place != grand_total]
        for order in (places, places[::-1]):
            if heads := group_heads(take(self._column(1, column), order)):
                return take(order, heads)
        return []


def _subtotals(summed: dict[int, int]) -> list[int]:
    """Rows of one form are subtotals if most of them are sums. `summed` has how many rows each one sums."""
    matched = [place for place, size in summed.items() if size]
    is_most = len(matched) > 1 and 3 * len(matched) > 2 * len(summed)
    return matched if is_most and max(summed.values()) > 1 else []


def _is_labelled_total(match: SumMatch, signs: _Signs) -> bool:
    if not signs.has_label and signs.own_texts > 1:
        return match.rows >= 3
    return match.rows >= (1 if signs.gaps or signs.has_label else 2)


def _is_total(match: SumMatch, signs: _Signs, is_only_gap: bool) -> bool:
    """For the first or the last row. With `is_only_gap`, its neighbours fill what it leaves empty."""
    if is_only_gap:
        return match.rows >= 2 and not (signs.is_small and signs.texts)
    # 30 follows 10 and 20 by chance, but 1,482 does not follow three rows that add up to it.
    # The digits of a sum from an earlier part are not known.
    return match.is_whole and match.rows >= 3 and (not match.digits or match.digits >= max(2, 7 - match.rows))
