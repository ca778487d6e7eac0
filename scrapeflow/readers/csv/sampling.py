"""The first rows of a CSV file, from which its dialect and its width are told."""

import re
from collections import Counter
from collections.abc import Iterable, Sized
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scrapeflow.readers.csv.dialect import Dialect
from scrapeflow.readers.tabular.rows import is_blank

SEPARATORS = (";", ",", "\t", "|")


class SampledRow(NamedTuple):
    start: int
    end: int
    cells: list[str]


def declared_separator(lines: list[str]) -> str | None:
    """Excel takes it from a first line such as "sep=;"."""
    found = re.fullmatch(r'(?i)"?sep=(.)"?\1*\s*', lines[0]) if lines else None
    return found[1] if found else None


def sample(dialect: Dialect, lines: list[str], start: int, count: int) -> list[SampledRow]:
    """The first rows that are neither blank nor malformed."""
    rows = islice(dialect.rows(lines, start), count * 4)
    sound = (
        SampledRow(start, end, list(dialect.without_formulas(cells)) if "=" in lines[start] else cells)
        for start, end, cells in rows
        if isinstance(cells, list) and not is_blank(cells)
    )
    return list(islice(sound, count))


def usual_width(rows: Iterable[Sized]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it.

    Of equally common ones it is the first, unless that is a title's single cell.
    """
    counts = Counter(map(len, rows))
    width = max(counts, key=lambda width: (counts[width], width > 1), default=0)
    return width, counts[width] / max(counts.total(), 1)


def with_spacing(dialect: Dialect, lines: list[str], *, is_configured: bool) -> Dialect:
    """People type "a, b, c": where every separator has a space after it, the space is part of it."""
    text, separator = "".join(lines), dialect.separator
    if not 0 < text.count(f"{separator} ") == text.count(separator):
        return dialect
    # A configured separator is taken at its word, unless that would leave quotes in the cells.
    if is_configured and not (dialect.quote and f"{separator} {dialect.quote}" in text):
        return dialect
    return spaced(dialect)


@lru_cache(64)
def spaced(dialect: Dialect) -> Dialect:
    return replace(dialect, spaced=dialect.separator not in " \t")
