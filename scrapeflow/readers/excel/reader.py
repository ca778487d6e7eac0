"""The reader of workbooks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, did_you_mean, missing_extra
from scrapeflow.core.options import Bounds, keys_of, option
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.core.reader import TABLE_VARIABLES
from scrapeflow.readers.tabular.columns import normal_name
from scrapeflow.readers.tabular.header import Grid, HeaderFinder, HeaderPlace
from scrapeflow.readers.tabular.options import SpanningOptions, TabularOptions
from scrapeflow.readers.tabular.reader import Cell, TablePage, TabularReader, page_of
from scrapeflow.readers.tabular.records import Records, SheetRecords
from scrapeflow.readers.tabular.table import TableBody

try:
    from scrapeflow.readers.excel.book import Sheet, Workbook, is_workbook
    from scrapeflow.readers.excel.rows import SheetRows, cell_text

    _HAS_EXTRA = True
except ModuleNotFoundError:
    _HAS_EXTRA = False

_HEADER_WITHIN = 100
_Sheet = str | Annotated[int, Bounds(strict=True)]


class ExcelReader(TabularReader):
    """Sheets of an xlsx, xlsb, xls, ods or XML workbook; a path is a column's index or header name."""

    suffixes, media_types = FORMATS["excel"]
    own_variables = (*TABLE_VARIABLES, "$preamble")

    class Options(SpanningOptions):
        sheet: _Sheet | Annotated[list[_Sheet], Bounds(min_length=1)] | None = option(
            None,
            'A name, an index from 0, a list of those, or "*"; by default the sheet with the columns.',
        )
        keep_errors: bool = option(
            False, "Whether a cell such as #N/A is read as that text, and not as a bad record."
        )
        max_bytes: int = option(
            1 << 30, "The largest workbook, unpacked and with repeated cells spelt out.", gt=0
        )

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        if not _HAS_EXTRA:
            raise missing_extra("reading a workbook", "excel")
        self._finder = HeaderFinder(self.wanted, "sheet", options.header_rows)
        self._paths: list[Any] = []
        self._text_readers: dict[str, Any] = {}

    def compile_path(self, path: Any) -> Path:
        cell = Cell.compile(path, self.wanted, self.options, self.cell_shape)
        self._paths.append(path)
        return replace(cell, has_link=path == "$cell" or path not in self.own_variables)

    def load(self, document: Document) -> Page:
        options = self.options
        if not is_workbook(document.content):
            return super().load(document)
        book = Workbook(document.content, options.max_bytes, options.max_cells)
        omissions: list[str] = []
        tables = [self._table(span, document.source) for span in self._headers(book, omissions)]
        sheets = list(map(Records.of, tables))
        page = _SheetPage(
            **vars(page_of(document, SheetRecords(sheets) if self._reads_many else sheets[0], tables))
        )
        if options.sheet == "*":
            page.omissions = omissions
            page.notes += ["sheets without the columns"] * (len(book.visible) - len(tables))
            page.notes += ["hidden sheets passed over"] * (len(book.names) - len(book.visible))
        return page

    @property
    def _reads_many(self) -> bool:
        return self.options.sheet == "*" or isinstance(self.options.sheet, list)

    def _table(self, span: HeaderPlace, source: str) -> TableBody:
        options, sheet = self.options, span.grid.table
        with self._naming(sheet.name):
            header = self._finder.header(
                span, f'{source}, sheet "{sheet.name}"' if self._reads_many else source
            )
            rows = SheetRows(sheet, span.end, span.names, keep_errors=options.keep_errors)
            return TableBody(rows, header, self.wanted, options)

    @contextmanager
    def _naming(self, sheet: str) -> Iterator[None]:
        try:
            yield
        except BadValue as fault:
            fault.message = f'sheet "{sheet}": {fault.message}' if self._reads_many else fault.message
            raise

    def read_table(self, document: Document) -> TableBody | None:
        """Many programs export a web page or delimited text, and name it .xls so that Excel opens it."""
        start = document.content[:1000]
        start = start.decode("latin-1") if isinstance(start, bytes) else start
        is_markup = re.match(r"[^\w,;]*<", start.replace("\0", "").lstrip("ï»¿ÿþ")) is not None
        name = "table" if is_markup else "csv"
        if name not in self._text_readers:
            keys = keys_of(SpanningOptions if is_markup else TabularOptions)
            options = {key: value for key in keys if (value := getattr(self.options, key)) is not None}
            self._text_readers[name] = self.setting.new_reader(name, options)
            for path in self._paths:
                self._text_readers[name].compile_path(path)
        try:
            table: TableBody | None = self._text_readers[name].read_table(document)
        except BadValue as fault:
            fault.message = f'it is no workbook, and as "table" or "csv" reads it, {fault.message}'
            raise
        return table

    def _headers(self, book: "Workbook", omissions: list[str]) -> list[HeaderPlace]:
        """One for each sheet to read. `omissions` gets those in which a column seems to have been renamed."""
        wanted = self.options.sheet
        if wanted == "*":
            grids = [self._grid(book.sheet(name)) for name in book.visible]
            found = list(map(self._finder.find, grids))
            omissions += [
                f"sheet {grid.label} was passed over, since {self._finder.missing([grid]).message}"
                for grid, span in zip(grids, found, strict=True)
                if not span and self._has_most_columns(grid)
            ]
            if spans := list(filter(None, found)):
                return spans
            raise self._finder.missing(grids)
        if wanted is None:
            return [self._only_header(book, book.visible, [n for n in book.names if n not in book.visible])]
        spans = []
        for name in dict.fromkeys(
            _sheet_name(book, own) for own in (wanted if self._reads_many else [wanted])
        ):
            with self._naming(name):
                spans.append(self._only_header(book, [name]))
        return spans

    def _has_most_columns(self, grid: Grid) -> bool:
        depth = self.options.header_rows or 1
        runs = (grid.rows[start : start + depth] for start in range(grid.skip, len(grid.rows)))
        return any(self.wanted.is_nearly_header(self._finder.names(rows)) for rows in runs)

    def _only_header(self, book: "Workbook", *groups: list[str]) -> HeaderPlace:
        """A later group of sheets is searched only if none before it has the columns."""
        grids: list[Grid] = []
        for names in groups:
            grids += [self._grid(book.sheet(name)) for name in names]
            if header := self._finder.choose(grids):
                return header
        raise self._finder.missing(grids)

    def _grid(self, sheet: "Sheet") -> Grid:
        skip = self.options.skip or 0
        texts = [list(map(cell_text, row)) for row in sheet.rows(skip + _HEADER_WITHIN)]
        tall = {
            (row, column)
            for (top, left), (bottom, right) in sheet.merged
            for row in range(top, min(bottom, len(texts)))
            for column in range(left, min(right + 1, len(texts[row])))
        }
        reaches_down = (lambda *place: place in tall) if sheet.merged else None
        return Grid(f'"{sheet.name}"', sheet, texts, range(1, len(texts) + 1), skip, reaches_down)


def _sheet_name(book: "Workbook", wanted: str | int) -> str:
    names = book.names
    if isinstance(wanted, int):
        found = names[wanted : wanted + 1] if wanted >= 0 else []
    else:
        found = [name for name in names if normal_name(name) == normal_name(wanted)]
    if not found:
        raise BadValue(f"there is no sheet {wanted!r}{did_you_mean(str(wanted), names)}", "missing_sheet")
    return wanted if isinstance(wanted, str) and wanted in found else found[0]


class _SheetPage(TablePage):
    @property
    def text(self) -> str:
        return "\n\n".join(table.rows.sheet_text() for table in self.root)
