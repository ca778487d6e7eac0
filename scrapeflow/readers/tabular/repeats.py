"""The header again, further down: what joining exports leaves, and what long tables have on each page."""

import re
from collections.abc import Sequence
from functools import lru_cache

from scrapeflow.core.columns import as_lines
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.tabular.columns import WantedColumns, normal_name
from scrapeflow.readers.tabular.header import Header, distinct

_SPACE_OR_NOT_ASCII = re.compile(rb"\n[\0- \x80-\xff]")


def _key(text: str) -> str:
    # A byte-order mark keeps the quotes of the first cell from being read as quotes.
    return text.strip().strip('\ufeff"').casefold()


def _keys(cells: Sequence[str]) -> list[str]:
    return distinct(list(map(_key, cells)))


@lru_cache(64)
def _names(cells: tuple[str, ...]) -> tuple[frozenset[str], tuple[bytes, ...]]:
    names = frozenset(map(_key, cells))
    return names | {""}, tuple(b"\n%b\n" % name.encode(errors="replace") for name in names)


def empty_or_named(column: Sequence[str], header: Header) -> list[int]:
    """The rows whose cell is empty or one of the header's. No other row is empty, or a header."""
    names, name_lines = _names(tuple(cell for row in header.rows for cell in row))
    if lines := as_lines(column):
        lines = b"\n%b\n" % lines.lower()
        if (
            not _SPACE_OR_NOT_ASCII.search(lines)
            and lines.isascii()
            and not any(map(lines.__contains__, name_lines))
        ):
            return []
    return [number for number, text in enumerate(column) if _key(text) in names]


def is_repeat(cells: Sequence[str], header: Header, wanted: WantedColumns, line: int | None) -> bool:
    """Whether a row is the header. In another order it is an error: the rows below would be swapped."""
    keys = _keys(cells)
    for row in header.rows:
        if keys == _keys(row):
            # Under "a;b", the row "A;B" may as well be two codes.
            return max(map(len, keys), default=0) > 2 or distinct(cells)[-1:] == distinct(row)[-1:]
    if len(wanted.names) > 1 and wanted.is_header(cells):
        found = {name: cells[header.positions[name] :][:1] for name in wanted.names}
        if all(cell and normal_name(cell[0]) == wanted.names[name] for name, cell in found.items()):
            return True
    elif all(sorted(keys) != sorted(_keys(row)) for row in header.rows):
        return False
    raise BadValue(
        'the header comes again, with its columns moved; read each part with "skip" and "skip_footer"',
        "moved_column",
        line=line,
    )
