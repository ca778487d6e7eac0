"""The reader of workbooks."""

import re
from typing import Annotated, Any

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, did_you_mean, missing_extra
from scrapeflow.core.options import Bounds, option
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.readers.tabular.header import Grid, HeaderFinder, Span
from scrapeflow.readers.tabular.options import SpanningOptions
from scrapeflow.readers.tabular.reader import TabularReader
from scrapeflow.readers.tabular.table import Table

try:
    from scrapeflow.readers.excel.book import Sheet, Workbook, is_workbook
    from scrapeflow.readers.excel.rows import SheetRows, cell_text

    _HAS_EXTRA = True
except ModuleNotFoundError:
    _HAS_EXTRA = False

_HEADER_WITHIN = 100
_TEXT_OPTIONS = ("header", "header_rows", "skip", "skip_footer", "totals")


class ExcelReader(TabularReader):
    """A sheet of an xlsx, xlsb, xls or ods workbook; a path is a column's index or header name."""

    suffixes, media_types = FORMATS["excel"]

    class Options(SpanningOptions):
        sheet: str | Annotated[int, Bounds(strict=True)] | None = option(
            None, "Its name, or its index from 0; by default the one with the columns."
        )
        keep_errors: bool = option(False, "Read #N/A and the like as text, not as a bad record.")
        max_bytes: int = option(1 << 30, "The most that the workbook may unpack to.", gt=0)

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        if not _HAS_EXTRA:
            raise missing_extra("reading a workbook", "excel")
        self._finder = HeaderFinder(self.wanted, "sheet", options.header_rows)
        self._paths: list[Any] = []
        self._text_readers: dict[str, Any] = {}

    def compile_path(self, path: Any) -> Path:
        self._paths.append(path)
        return super().compile_path(path)

    def load(self, document: Document) -> Page:
        page = super().load(document)
        return _SheetPage(**vars(page)) if is_workbook(document.content) else page

    def read_table(self, document: Document) -> Table | None:
        options = self.options
        if not is_workbook(document.content):
            return self._read_text(document)
        span = self._header(Workbook(document.content, options.max_bytes, options.max_cells))
        rows = SheetRows(span.grid.source, span.end, span.names, keep_errors=options.keep_errors)
        return Table(
            rows, self._finder.header(span, document.source), self.wanted, options, options.skip_footer
        )

    def _read_text(self, document: Document) -> Table | None:
        """Many programs export a web page or delimited text, and name it .xls so that Excel opens it."""
        start = document.content[:1000]
        start = start.decode("latin-1") if isinstance(start, bytes) else start
        is_markup = re.match(r"[^\w,;]*<", start.replace("\0", "").lstrip("ï»¿ÿþ")) is not None
        name = "table" if is_markup else "csv"
        if name not in self._text_readers:
            keys = (*_TEXT_OPTIONS, "banners", "max_cells") if is_markup else _TEXT_OPTIONS
            options = {key: value for key in keys if (value := getattr(self.options, key)) is not None}
            self._text_readers[name] = self.setting.new_reader(name, options)
            for path in self._paths:
                self._text_readers[name].compile_path(path)
        try:
            table: Table | None = self._text_readers[name].read_table(document)
        except BadValue as fault:
            fault.message = f'it is no workbook, and as "table" or "csv" reads it, {fault.message}'
            raise
        return table

    def _header(self, book: "Workbook") -> Span:
        grids: list[Grid] = []
        for names in self._sheet_names(book):
            grids += [self._grid(book.sheet(name), name) for name in names]
            if header := self._finder.choose(grids):
                return header
        raise self._finder.missing(grids)

    def _sheet_names(self, book: "Workbook") -> list[list[str]]:
        """The sheets to search first, and those to search then."""
        names, wanted = book.names, self.options.sheet
        if wanted is None:
            return [book.visible, [name for name in names if name not in book.visible]]
        if isinstance(wanted, int):
            found = names[wanted : wanted + 1] if wanted >= 0 else []
        else:
            found = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        if not found:
            raise BadValue(f"there is no sheet {wanted!r}{did_you_mean(str(wanted), names)}", "missing_sheet")
        return [found[:1]]

    def _grid(self, sheet: "Sheet", name: str) -> Grid:
        skip = self.options.skip or 0
        texts = [list(map(cell_text, row)) for row in sheet.rows(skip + _HEADER_WITHIN)]
        tall = {
            (row, column)
            for (top, left), (bottom, right) in sheet.merged
            for row in range(top, min(bottom, len(texts)))
            for column in range(left, min(right + 1, len(texts[row])))
        }
        return Grid(f'"{name}"', sheet, texts, range(1, len(texts) + 1), skip, lambda *place: place in tall)


class _SheetPage(Page):
    @property
    def text(self) -> str:
        text: str = self.root.rows.sheet_text()
        return text
