"""What the start of a CSV file says about the rest: separator, titles, header and width."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from scrapeflow.core.errors import BadValue
from scrapeflow.readers.csv.dialect import Dialect
from scrapeflow.readers.csv.sampling import (
    SEPARATORS,
    SampledRow,
    declared_separator,
    sample,
    spaced,
    usual_width,
    with_spacing,
)
from scrapeflow.readers.tabular.columns import WantedColumns
from scrapeflow.readers.tabular.header import Grid, Header, HeaderFinder, distinct, only_text
from scrapeflow.readers.tabular.rows import is_blank

_ROWS_SAMPLED = 50
_dialect = lru_cache(64)(Dialect)


class Layout(NamedTuple):
    dialect: Dialect
    header: Header
    width: int
    data_line: int
    """The first line after the header, from 0."""
    has_start: bool = True
    has_end: bool = True
    """Whether this is the file's first part, and its last."""

    @property
    def has_spare_column(self) -> bool:
        """Every row ends with a separator, and the header does not."""
        return any(self.width > len(names) for names in self.header.rows)


class LayoutFinder:
    def __init__(self, options: Any, wanted: WantedColumns) -> None:
        self._options = options
        self._wanted = wanted
        self._finder = HeaderFinder(wanted, "file", options.header_rows)

    def find(self, source: str, lines: list[str]) -> Layout | None:
        """The layout of a file that starts with these lines; None if it has no rows."""
        options, skip = self._options, self._options.skip or 0
        declared = declared_separator(lines)
        separator, skip = options.separator or declared, max(skip, bool(declared))
        separators = (separator,) if separator else SEPARATORS
        refuse_other_encoding(lines)
        if not any(line.strip().strip("".join(separators)) for line in islice(lines, skip, None)):
            return None
        escape = "" if options.escape == options.quote else options.escape
        dialects = [_dialect(s, options.quote, escape, options.max_cell) for s in separators]
        choose = self._by_names if self._wanted.signs else self._by_width
        dialect, rows = choose(dialects, lines, skip)
        head, rows = rows[: self._depth], rows[self._depth :]
        names = self._finder.names([row.cells for row in head]) if head else None
        width = self._width(names, [row.cells for row in rows])
        columns = self._wanted.find(source, names, max(width, len(names or ()), self._padded_width))
        if names and max(columns.used, default=0) >= width and options.ragged != "pad":
            width = len(names)
        titles = lines[bool(declared) : head[0].start if head else skip]
        skipped = sum(bool(line.strip().strip(dialect.separator)) for line in lines[bool(declared) : skip])
        above = sample(dialect, titles[-1:], 0, 1) if titles else []
        header = Header(
            [row.cells + [""] * (len(names or ()) - len(row.cells)) for row in head],
            columns,
            "".join(titles).strip("\r\n"),
            skipped,
            only_text(above[0].cells) if above else None,
        )
        return Layout(dialect, header, width, head[-1].end if head else skip)

    @property
    def _depth(self) -> int:
        """How many rows the header has."""
        if self._wanted.has_header is False:
            return 0
        return self._options.header_rows or int(bool(self._wanted.has_header or self._wanted.signs))

    @property
    def _padded_width(self) -> int:
        return self._wanted.least_width if self._options.ragged == "pad" else 0

    def _by_names(
        self, dialects: list[Dialect], lines: list[str], skip: int
    ) -> tuple[Dialect, list[SampledRow]]:
        """The dialect under which the names are found soonest, and the rows from the header on."""
        # The separators in the first line are the likeliest, and as a rule the first that is tried fits.
        dialects = sorted(dialects, key=lambda dialect: dialect.separator not in lines[skip])
        for count in (1, _ROWS_SAMPLED, len(lines))[self._depth > 1 :]:
            grids, found = [], []
            for dialect in dialects:
                # Names are compared without their spaces, but a quote after a space must be seen as one.
                rows = sample(spaced(dialect), lines, skip, count)
                grids.append(
                    Grid("", None, [row.cells for row in rows], [row.start + 1 for row in rows], skip=0)
                )
                if not (span := self._finder.find(grids[-1])):
                    continue
                start, names = rows[span.start].start, span.names or []
                # One row settles it, unless that may be a title which is spelt like the only name.
                if count > 1 or len(distinct(names)) > 1:
                    found.append((len(names) == 1, start, dialect))
                    if count == 1:
                        break
            for _, start, dialect in sorted(found, key=lambda header: header[:2]):
                dialect = with_spacing(dialect, lines[start : start + 1], is_configured=len(dialects) == 1)
                if rows := sample(dialect, lines, start, _ROWS_SAMPLED):
                    return dialect, rows
        raise self._finder.missing(grids, '"separator" or "quote"')

    def _by_width(
        self, dialects: list[Dialect], lines: list[str], skip: int
    ) -> tuple[Dialect, list[SampledRow]]:
        """The one dialect that gives the wanted columns, and its first rows."""
        fitting = []
        dialects = [d for d in dialects if self._parts_wanted_name(d, lines, skip)] or dialects
        for dialect in dialects:
            dialect = with_spacing(
                dialect, lines[skip : skip + _ROWS_SAMPLED], is_configured=len(dialects) == 1
            )
            rows = sample(dialect, lines, skip, _ROWS_SAMPLED)
            widths = [len(row.cells) for row in rows] or [0]
            usual = max(widths) if self._options.ragged == "pad" else _width_of(rows)
            if usual >= max(2, self._wanted.least_width):
                fitting.append((dialect, rows, widths.count(usual) / len(widths)))
                if dialect.separator == ";" and fitting[0][2] > 0.5:
                    break
        fitting = [fit for fit in fitting if fit[2] == max(regularity for *_, regularity in fitting)]
        if len(fitting) > 1 or (len(dialects) > 1 and fitting and self._could_be_decimals(*fitting[0][:2])):
            choices = " or ".join([repr(d.separator) for d, *_ in fitting] + ["';'"] * (len(fitting) == 1))
            message = f'the separator could be {choices}; set the reader\'s "separator"'
            raise BadValue(message, "ambiguous_separator", line=skip + 1)
        samples = [fit[:2] for fit in fitting] or [
            (d, sample(d, lines, skip, _ROWS_SAMPLED)) for d in dialects
        ]
        # With none that fits, the widest gives the best message about the missing column.
        dialect, rows = max(samples, key=lambda pair: _width_of(pair[1]))
        if self._depth and not rows:
            raise BadValue("its header has a quote that doesn't close", "unclosed_quote", line=skip + 1)
        return dialect, _without_titles(
            rows, self._depth
        ) if self._depth and self._options.skip is None else rows

    def _parts_wanted_name(self, dialect: Dialect, lines: list[str], skip: int) -> bool:
        """Whether the first row has several cells, of which one is the name of an optional column."""
        rows = sample(spaced(dialect), lines, skip, 1) if self._wanted.named else []
        return any(len(row.cells) > 1 and any(map(self._wanted.has_name, row.cells)) for row in rows)

    def _could_be_decimals(self, dialect: Dialect, rows: list[SampledRow]) -> bool:
        """Whether the file may as well be one column of numbers such as 7,25."""
        texts = [",".join(row.cells) for row in rows[self._depth :]]
        only_first_column = dialect.separator == "," and self._wanted.least_width == 1
        return only_first_column and all(re.fullmatch(r"\D?-?[\d. ]+(,\d+)?\D{0,4}", text) for text in texts)

    def _width(self, header: list[str] | None, rows: list[list[str]]) -> int:
        widths = list(map(len, rows))
        if header is None:
            return usual_width(rows)[0] or self._wanted.least_width
        # Some exports end the header, or else every row, with a separator.
        if len(set(widths)) == 1 and abs(widths[0] - len(header)) == 1:
            longer = rows if widths[0] > len(header) else [header]
            if len(header) > 1 and not any(cells[-1].strip() for cells in longer):
                return widths[0]
        return len(header)


def refuse_other_encoding(lines: list[str]) -> None:
    if lines and lines[0].startswith("ï»¿"):
        raise BadValue(
            'it has the byte-order mark of UTF-8; drop the reader\'s "encoding"', "encoding", line=1
        )
    if lines and "\0" in lines[0]:
        message = 'it has NUL bytes, so it is not text, or needs "encoding": "utf-16"'
        raise BadValue(message, "encoding", line=1)


def _width_of(rows: list[SampledRow]) -> int:
    return usual_width(row.cells for row in rows)[0]


def _without_titles(rows: list[SampledRow], depth: int) -> list[SampledRow]:
    width = _width_of(rows)
    while width > 1 and len(rows[0].cells) == 1:
        rows = rows[1:]
    if (
        width > 1
        and len(rows) > depth == 1
        and is_blank(rows[0].cells[1:])
        and not is_blank(rows[1].cells[1:])
    ):
        raise BadValue(
            'this row could be a title or the header; set "skip" to the number of lines above the header, '
            "or use header names as paths",
            "ambiguous_header",
            line=rows[0].start + 1,
        )
    return rows
