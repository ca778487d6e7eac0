"""The reader of text in columns of fixed width."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from scrapeflow.core.columns import Faults, take_compact
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.core.options import checks, option
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.readers.csv.dialect import Dialect, lines_of
from scrapeflow.readers.csv.layout import Layout, refuse_other_encoding
from scrapeflow.readers.csv.text_reader import TextReader
from scrapeflow.readers.tabular.columns import ColumnKey, column_key, normal_name
from scrapeflow.readers.tabular.fill import compact
from scrapeflow.readers.tabular.header import Header
from scrapeflow.readers.tabular.options import MOST, TabularOptions
from scrapeflow.readers.tabular.rows import Rows
from scrapeflow.readers.tabular.table import TableBody

_HEADER_WITHIN = 50
_RULE = re.compile(r"[\s+|]*+[-=_─━═]{3}[-=_─━═\s+|]*+")
# With no separator and no quotes, each line is a row.
_LINES = Dialect("\0", "", "", MOST)
_TAB = "the line has a tab, whose width is not known; replace tabs with spaces"
_CUT_CHARACTER = 'a column starts or ends inside a character; check the reader\'s "columns" and "count"'


class FixedReader(TextReader):
    """Text in columns of fixed width; a path is the name of one of the reader's `columns`."""

    suffixes = (".txt", ".dat", ".prn", ".fwf")
    names_are_in_rows = False

    class Options(TabularOptions):
        columns: dict[str, list[int]] = option(
            description='Each column\'s first and last character, from 1, as in {"sku": [1, 4]}.'
        )
        count: Literal["characters", "bytes"] = option(
            "characters", 'What the positions count: "characters", or "bytes", as Shift JIS files often do.'
        )
        header: bool | None = option(
            None, 'Whether the first line is a header, even if its names are not those of "columns".'
        )
        max_cell: int = option(16_000_000, "The most characters in each of the first lines.", gt=0, le=MOST)

        @checks("columns")
        def _first_and_last(cls, columns: dict[str, list[int]]) -> dict[str, list[int]]:
            for name, span in columns.items():
                if len(span) != 2 or not 1 <= span[0] <= span[1] <= MOST:
                    raise ValueError(f'"{name}" needs its first and last character, from 1, as in [5, 9]')
            if not columns:
                raise ValueError('name at least one, as in {"sku": [1, 4]}')
            return dict(sorted(columns.items(), key=lambda column: column[1]))

        def __post_init__(self) -> None:
            if self.count == "bytes" and (self.encoding or "").startswith(("utf-16", "utf-32", "iso2022")):
                raise ValueError(f'in {self.encoding} a line can\'t be cut by "bytes"; count characters')

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self._names = list(options.columns)
        self._normal_names = set(map(normal_name, self._names))

    def compile_path(self, path: Any) -> Path:
        if path not in self.own_variables:
            self._check_known(column_key(path))
        return super().compile_path(path)

    def _check_known(self, key: ColumnKey) -> None:
        if isinstance(key, int):
            if key >= len(self._names):
                raise ValueError(f'"columns" has {len(self._names)}, numbered from 0')
        elif not key.is_optional and key.normal_names.isdisjoint(self._normal_names):
            raise ValueError(f'"columns" has no {key}{did_you_mean(key.names[0], self._names)}')

    def find_layout(self, source: str, lines: list[str]) -> Layout:
        refuse_other_encoding(lines)
        skip = self.options.skip or 0
        head = self._header_lines(lines, skip)
        titles = lines[: min(head, default=skip)]
        header = Header(
            list(head.values()) or [self._names],
            self.wanted.among(source, self._names),
            "".join(titles).strip("\r\n"),
            sum(bool(line.strip()) for line in lines[:skip]),
            "".join(titles[-1:]).strip() or None,
        )
        return Layout(_LINES, header, len(self._names), max(head, default=skip - 1) + 1)

    def _header_lines(self, lines: list[str], skip: int) -> dict[int, Sequence[str]]:
        """Their cells, by their numbers. A line that spells the columns' names is a header by default."""
        options = self.options
        rows = _FixedRows(lines[skip : skip + _HEADER_WITHIN], skip, options)
        filled = {line: rows.row(n) for n, line in enumerate(rows.lines) if not rows.is_empty(n)}
        is_declared = options.header or (options.header_rows and options.header is None)
        needed = 1 if is_declared else max(len(self._names) // 2 + 1, 2)
        for line, cells in filled.items() if options.header is not False else ():
            if (
                sum(normal_name(a) == normal_name(b) for a, b in zip(cells, self._names, strict=True))
                >= needed
            ):
                return dict([(n, row) for n, row in filled.items() if n >= line][: options.header_rows or 1])
        return dict(list(filled.items())[: options.header_rows or 1]) if is_declared else {}

    def table_of(self, part: Document, options: Any) -> TableBody:
        text = part.content.decode() if isinstance(part.content, bytes) else part.content
        rows = _FixedRows(lines_of(text), part.first_line, options)
        rows.has_start, rows.has_end = part.layout.has_start, part.layout.has_end
        return TableBody(rows, part.layout.header, self.wanted, options, has_footer=False)


class _FixedRows(Rows):
    lines: Sequence[int]
    faults: Faults

    def __init__(self, lines: list[str], first_line: int, options: Any) -> None:
        self._raw, self.lines = lines, range(first_line, first_line + len(lines))
        self._spans = [slice(first - 1, last) for first, last in options.columns.values()]
        self.width, self.faults = len(self._spans), {}
        text = "".join(lines)
        if "\f" in text or any(mark * 3 in text for mark in "-=_─━═"):
            # Printed reports have rules between their rows, and a form feed before each page.
            lines = ["" if _RULE.fullmatch(line) else line.lstrip("\f") for line in lines]
        if "\t" in text:
            tabbed = (
                n for n, line in enumerate(lines) if "\t" in line.rstrip()[: max(s.stop for s in self._spans)]
            )
            self.faults = {number: BadValue(_TAB, "ragged_row") for number in tabbed}
        self._lines = lines
        if options.banners in ("section", "skip"):
            last = self._spans[-1].start
            short = (n for n, line in enumerate(lines) if not line[last:].strip())
            self.banners = set(filter(self._runs_over_columns, short))
        if options.count == "bytes" and not text.isascii():
            self._columns = self._cut_bytes(options.encoding or "utf-8")
        else:
            self._columns = [compact([line[span].strip() for line in lines]) for span in self._spans]

    def _runs_over_columns(self, number: int) -> bool:
        """Whether the line is one text, in which a column's end cuts a word."""
        line = self._lines[number]
        ends = (line[span.stop - 1 : span.stop + 1] for span in self._spans)
        return "  " not in line.strip() and any(len(end) == 2 and end.isalpha() for end in ends)

    def _cut_bytes(self, encoding: str) -> list[Sequence[str]]:
        columns: list[list[str]] = [[] for _ in self._spans]
        for number, line in enumerate(self._lines):
            content = line.encode(encoding, "replace")
            for column, span in zip(columns, self._spans, strict=True):
                column.append(cell := content[span].decode(encoding, "replace").strip())
                if cell not in line:
                    self.faults.setdefault(number, BadValue(_CUT_CHARACTER, "ragged_row"))
        return list(map(compact, columns))

    def cells(self, position: int, numbers: Sequence[int]) -> Sequence[str]:
        column = self._columns[position]
        return column if numbers == range(len(column)) else take_compact(column, numbers)

    def texts(self, position: int) -> Sequence[str]:
        return self._columns[position]

    def row(self, number: int) -> Sequence[str]:
        return [column[number] for column in self._columns]

    def lone_text(self, number: int) -> str | None:
        is_lone = number in self.banners or (number not in self.faults and super().lone_text(number))
        return self._lines[number].strip() if is_lone else None

    def raw(self, number: int) -> str:
        return self._raw[number].rstrip("\r\n")

    def is_empty(self, number: int) -> bool:
        """Text outside the columns makes a record too, so that nothing is lost unseen."""
        return not self._lines[number].strip()
