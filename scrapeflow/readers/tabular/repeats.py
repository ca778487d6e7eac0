"""The header again, further down: what joining exports leaves, and what long tables have on each page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, count, pairwise, repeat

from scrapeflow.core.columns import as_lines
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.tabular.columns import Columns, WantedColumns, normal_name
from scrapeflow.readers.tabular.header import Header, distinct

_SPACE_OR_NOT_ASCII = re.compile(rb"\n[\0- \x80-\xff]")


def _normal(cells: Iterable[str]) -> Iterator[str]:
    # A byte-order mark keeps the quotes of the first cell from being read as quotes.
    return map(str.casefold, map(str.strip, map(str.strip, cells), repeat('\ufeff"')))


def _keys(cells: Sequence[str]) -> list[str]:
    """A cell that spans several places stands in the first, and empty cells at the end don't count."""
    keys = ["" if key == left else key for left, key in pairwise(["", *_normal(cells)])]
    while keys and not keys[-1]:
        keys.pop()
    return keys


@lru_cache(64)
def _names(cells: tuple[str, ...]) -> tuple[frozenset[str], set[bytes]]:
    """The names, with the empty one, and their starts as far as they are ASCII."""
    names = frozenset(_normal(cells))
    starts = {re.split("[^ -~]", name)[0].encode() for name in names}
    return names | {""}, starts - {b""}


def empty_or_named(column: Sequence[str], header: Header) -> list[int]:
    """The rows whose cell is empty or one of the header's. No other row is empty, or a header."""
    names, starts = _names(tuple(chain.from_iterable(header.rows)))
    if lines := as_lines(column):
        # As a rule, no cell so much as starts like a space or like a name.
        lines = b"\n%b\n" % lines.lower()
        if not _SPACE_OR_NOT_ASCII.search(lines) and not any(
            s[0] in lines and b"\n" + s in lines for s in starts
        ):
            return []
    return list(compress(count(), map(names.__contains__, _normal(column))))


def is_repeat(cells: Sequence[str], header: Header, wanted: WantedColumns, line: int | None) -> bool:
    """Whether a row is the header. In another order it is an error: the rows below would be swapped."""
    keys = _keys(cells)
    for row in header.rows:
        if keys == _keys(row):
            # Under "a;b", the row "A;B" may as well be two codes.
            return max(map(len, keys), default=0) > 2 or distinct(cells)[-1:] == distinct(row)[-1:]
    if wanted.signs > 1 and wanted.is_header(cells):
        if _has_same_columns(cells, header.columns, wanted):
            return True
    elif all(sorted(keys) != sorted(_keys(row)) for row in header.rows):
        return False
    raise BadValue(
        "the header comes again, with its columns moved or changed; "
        'read each part with "skip" and "skip_footer"',
        "moved_column",
        line=line,
    )


def _has_same_columns(cells: Sequence[str], columns: Columns, wanted: WantedColumns) -> bool:
    for key in wanted.named:
        found = [position for position, cell in enumerate(cells) if normal_name(cell) in key.normal_names]
        if (found or key in columns.positions) and columns.positions.get(key) not in found:
            return False
    return not wanted.unpivot or wanted.unpivoted(cells) == columns.unpivoted
