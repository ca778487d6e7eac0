"""Splits CSV in which each row is full, with no work per row in Python."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scrapeflow.core.spelled import Spelled
from scrapeflow.readers.csv.dialect import Dialect, count_lines

# UTF-8 has no use for these bytes. They stand for a quoted separator, LF and CR, and for a quoted cell.
_STAND_INS, _QUOTED = b"\xfc\xfd\xfe", b"\xff"


class Regular(NamedTuple):
    columns: dict[int, Sequence[str]]
    rows: int
    heights: list[int] | None
    """How many lines each row has, if any has several."""


def split_regular(content: bytes, dialect: Dialect, width: int, wanted: Iterable[int]) -> Regular | None:
    """The wanted columns of UTF-8 text; None if it must be read row by row."""
    separator, quote, escape = dialect.separator.encode(), dialect.quote.encode(), dialect.escape.encode()
    if dialect.spaced or len(separator) > 1 or (escape and escape in content):
        return None
    special = separator + b"\n\r"
    if quote and quote in content:
        content = _without_quotes(content, quote, special, dialect.max_cell)
    rows = content.rstrip(b"\r\n").splitlines()
    # Each row's end is a cell of its own, and must turn up after every `width` cells.
    cells = (separator + b"\n" + separator).join(rows).split(separator)
    if len(cells) + 1 != len(rows) * (width + 1) or cells[width :: width + 1].count(b"\n") + 1 != len(rows):
        return None
    restore = bytes.maketrans(_STAND_INS, special)
    columns = {position: _column(cells[position :: width + 1], separator, restore) for position in wanted}
    heights = [count_lines(row.translate(restore).decode()) + 1 for row in rows] if _breaks(content) else None
    return Regular(columns, len(rows), heights)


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


def _column(cells: list[bytes], separator: bytes, restore: bytes) -> Sequence[str]:
    lines = b"\n".join(cells)
    if _breaks(lines):
        return [cell.translate(restore).decode() for cell in cells]
    return Spelled(str, lines.replace(_STAND_INS[:1], separator), len(cells))
