"""Splits well-formed CSV into columns, with no work per row in Python."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat

from scrapeflow.core.text_column import TextColumn
from scrapeflow.readers.csv.dialect import Dialect, count_lines

# UTF-8 has no use for these bytes. They stand for a quoted separator, LF and CR, and for a quoted cell.
_STAND_INS, _QUOTED = b"\xfc\xfd\xfe", b"\xff"


class Rows:
    """UTF-8 text cut into rows, in which nothing is quoted any more."""

    def __init__(self, content: bytes, dialect: Dialect) -> None:
        """There are no rows if the text must be read row by row."""
        separator, quote, escape = dialect.separator.encode(), dialect.quote.encode(), dialect.escape.encode()
        if dialect.spaced or len(separator) > 1 or (escape and escape in content):
            content, separator = b"", b";"
        special = separator + b"\n\r"
        if quote and quote in content:
            content = _without_quotes(content, quote, special, dialect.max_cell)
        self.rows = content.rstrip(b"\r\n").splitlines()
        self._has_line_breaks = _breaks(content)
        self._separator, self._restore = separator, bytes.maketrans(_STAND_INS, special)

    def lines(self, first: int) -> Sequence[int]:
        """The line on which each row starts."""
        if not self._has_line_breaks:
            return range(first, first + len(self.rows))
        heights = (count_lines(self._text(row)) + 1 for row in self.rows[:-1])
        return list(accumulate(heights, initial=first))

    def columns(self, width: int, wanted: Iterable[int]) -> dict[int, Sequence[str]] | None:
        """None unless each row has `width` cells."""
        separator, count = self._separator, len(self.rows)
        # Each row's end is a cell of its own, and must turn up after every `width` cells.
        cells = (separator + b"\n" + separator).join(self.rows).split(separator)
        if len(cells) + 1 != count * (width + 1) or cells[width :: width + 1].count(b"\n") + 1 != count:
            return None
        return {position: self._column(cells[position :: width + 1]) for position in wanted}

    def of_other_widths(self, width: int) -> dict[int, list[str]]:
        counts = map(bytes.count, self.rows, repeat(self._separator))
        odd = [number for number, count in enumerate(counts) if count != width - 1]
        return {number: list(map(self._text, self.rows[number].split(self._separator))) for number in odd}

    def _column(self, cells: list[bytes]) -> Sequence[str]:
        lines = b"\n".join(cells)
        if self._has_line_breaks and _breaks(lines):
            return list(map(self._text, cells))
        return TextColumn(str, lines.replace(_STAND_INS[:1], self._separator), len(cells))

    def _text(self, piece: bytes) -> str:
        return piece.translate(self._restore).decode()


def _without_quotes(content: bytes, quote: bytes, special: bytes, max_cell: int) -> bytes:
    """With stand-ins for what the quotes protected; empty unless they are at cells' ends, or doubled."""
    pieces = content.split(quote)
    other = b"[^%b]" % re.escape(special + _QUOTED)
    misplaced = b"%b(?:(?<=%b%b)|%b)" % (_QUOTED, other, _QUOTED, other)
    if len(pieces) % 2 == 0 or re.search(misplaced, _QUOTED.join(pieces[::2])):
        return b""
    if len(content) > max_cell and max(map(len, pieces[1::2])) > max_cell:
        return b""
    pieces[1::2] = _QUOTED.join(pieces[1::2]).translate(bytes.maketrans(special, _STAND_INS)).split(_QUOTED)
    pieces[2:-1:2] = [piece or quote for piece in pieces[2:-1:2]]
    return b"".join(pieces)


def _breaks(text: bytes) -> bool:
    return _STAND_INS[1] in text or _STAND_INS[2] in text
