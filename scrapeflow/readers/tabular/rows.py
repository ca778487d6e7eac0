"""The rows below a header, as a format supplies them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import compress, count
from typing import Any

from scrapeflow.core.columns import listed
from scrapeflow.core.errors import BadValue


class Rows:
    """Numbered from 0. They are asked for by column, so that a plain row costs no work of its own.

    A format sets `width` and `lines`, implements `cells`, `texts` and `row`, and lists in `faults` the rows
    with too many or too few cells. In `texts` and `row`, a cell that spans several columns stands in the
    first, and the others are empty.
    """

    width: int
    lines: Sequence[int | None]
    """The line on which each row starts."""
    faults: Mapping[int, BadValue] = {}
    """The rows that are malformed."""
    banners: Collection[int] = ()
    """The rows that are one cell across all columns."""
    footer: Collection[int] = ()
    """The rows that the markup declares to be the footer."""
    summing: Collection[int] = ()
    """The rows with a formula that sums its own column."""
    has_start = has_end = True
    """False where a large input was cut into parts."""
    has_spans = False
    """Whether the format can mark a row as one cell."""
    sheet: str | None = None

    def cells(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        """What a path to this column gives for these rows."""
        raise NotImplementedError

    def nodes(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        """The cells for a filter that takes elements, where the format has links."""
        return self.cells(position, numbers)

    def filled_in(self, position: int) -> Iterable[int]:
        """The rows that have a value in this column."""
        texts = listed(self.texts(position))
        return [number for number in compress(count(), texts) if not texts[number].isspace()]

    def texts(self, position: int) -> Sequence[str]:
        """A column as text, with "" for an empty cell."""
        raise NotImplementedError

    def row(self, number: int) -> Sequence[str]:
        """A row as text, in the same way."""
        raise NotImplementedError

    def quickest_first(self, positions: Sequence[int]) -> Sequence[int]:
        """The order in which to search these columns for empty rows and repeated headers."""
        return positions

    def raw(self, number: int) -> str:
        """The row for the rejects file."""
        return "\t".join(self.row(number))

    def is_empty(self, number: int) -> bool:
        return is_blank(self.row(number))

    def is_below_gap(self, number: int) -> bool:
        return number > 0 and self.is_empty(number - 1)

    def lone_text(self, number: int) -> str | None:
        """The text of the row's only filled cell; None if it has, or may have, more."""
        texts = [text for text in map(str.strip, self.row(number)) if text]
        return texts[0] if len(texts) == 1 else None

    def is_heading(self, number: int) -> bool:
        """Whether the markup declares the row's cells to be headings."""
        return False


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def duration_text(duration: timedelta) -> str:
    """As a spreadsheet shows it, such as 36:00:00.250."""
    seconds, milliseconds = divmod(round(abs(duration).total_seconds() * 1000), 1000)
    minutes, seconds = divmod(seconds, 60)
    fraction = f".{milliseconds:03}" * bool(milliseconds)
    return f"{'-' * (duration.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}{fraction}"
