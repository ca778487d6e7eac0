"""Splits well-formed CSV into columns, with no work per row in Python."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, repeat

from scrapeflow.core.text_column import TextColumn
from scrapeflow.readers.csv.dialect import Dialect, count_lines

# UTF-8 has no use for these bytes. They stand for a quoted separator, LF and CR, and for a quoted cell.
_STAND_INS, _QUOTED = b"\xfc\xfd\xfe", b"\xff"


class FastSplit:
    """UTF-8 text cut into rows, in which nothing is quoted any more."""

    def __init__(self, content: bytes, dialect: Dialect, width: int) -> None:
        """There are no rows if the text must be read row by row."""
        separator, quote, escape = dialect.separator.encode(), dialect.quote.encode(), dialect.escape.encode()
        if dialect.spaced or len(separator) > 1 or (escape and escape in content):
            content, separator = b"", b";"
        special = separator + b"\n\r"
        if quote and quote in content:
            content = _without_quotes(content, quote, special, dialect.max_cell)
        self._content = content = content.rstrip(b"\r\n")
        self._has_line_breaks = _breaks(content)
        self._separator, self._restore = separator, bytes.maketrans(_STAND_INS, special)
        self._width = width
        self.of_other_widths: list[int] = []
        # Each row's end is a cell of its own, and must turn up after every `width` cells.
        self._row_end = separator + b"\n" + separator
        if b"\r" in content or not content:
            marked, count = self._row_end.join(self._rows), len(self._rows)
        else:
            marked = content.replace(b"\n", self._row_end)
            count = (len(marked) - len(content)) // 2 + 1
        self.size = count
        self.cells = cells = marked.split(separator)
        if len(cells) + 1 != count * (width + 1) or cells[width :: width + 1].count(b"\n") + 1 != count:
            self._even_out()

    @cached_property
    def _rows(self) -> list[bytes]:
        return self._content.splitlines()

    def _even_out(self) -> None:
        """Pad or cut the rows of other widths, so that the columns line up."""
        separator, width, rows = self._separator, self._width, self._rows.copy()
        counts = map(bytes.count, rows, repeat(separator))
        self.of_other_widths = [number for number, count in enumerate(counts) if count != width - 1]
        for number in self.of_other_widths:
            rows[number] = separator.join((rows[number] + separator * width).split(separator)[:width])
        self.cells = self._row_end.join(rows).split(separator)

    def lines(self, first: int) -> Sequence[int]:
        """The line on which each row starts."""
        if not self._has_line_breaks:
            return range(first, first + self.size)
        heights = (count_lines(self._text(row)) + 1 for row in self._rows[:-1])
        return list(accumulate(heights, initial=first))

    def row(self, number: int) -> list[str]:
        separator, start = self._separator, number * (self._width + 1)
        cells = [] if self.of_other_widths else self.cells[start : start + self._width]
        row = separator.join(cells) if cells else self._rows[number]
        if _STAND_INS[0] in row or _breaks(row):
            return list(map(self._text, row.split(separator)))
        return row.decode().split(separator.decode())

    def column(self, position: int) -> Sequence[str]:
        cells = self.cells[position :: self._width + 1]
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
