"""The reader of workbooks."""

from collections.abc import Sequence
from typing import Annotated, Any

from scrapeflow.core.columns import Faults
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, did_you_mean, missing_extra
from scrapeflow.core.options import Bounds, option
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.core.reader import Reader
from scrapeflow.readers.grid import Grid, GridOptions, Header, HeaderFinder

try:
    from scrapeflow.readers.excel.book import Sheet, Workbook
    from scrapeflow.readers.excel.cells import Cell, SheetPage, cell_text, row_text

    _HAS_EXTRA = True
except ModuleNotFoundError:
    _HAS_EXTRA = False

_HEADER_WITHIN = 100


class ExcelReader(Reader):
    """A sheet of an xlsx, xlsb, xls or ods workbook; a path is a column's index or header name."""

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    class Options(GridOptions):
        sheet: str | Annotated[int, Bounds(strict=True)] | None = option(
            None, "Its name, or its index from 0; by default the one with the columns."
        )
        keep_errors: bool = option(False, "Read #N/A and the like as text, not as a bad record.")
        max_bytes: int = option(1 << 30, "The most that the workbook may unpack to.", gt=0)

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        if not _HAS_EXTRA:
            raise missing_extra("reading a workbook", "excel")
        self._finder = HeaderFinder(options, "sheet")

    def compile_path(self, path: Any) -> Path:
        return Cell(self._finder.add(path), self.options.keep_errors)

    def load(self, document: Document) -> Page:
        header = self._header(Workbook(document.content, self.options.max_bytes, self.options.max_cells))
        rows = header.grid.source.rows()
        items, faults = self._records(rows, header)
        page = SheetPage(document, items, rows, faults, preamble="\n".join(header.preamble))
        page.positions = self._finder.positions(header, document.source)
        return page

    def _records(self, rows: list[list[Any]], header: Header) -> tuple[list[int], Faults]:
        # Joined exports repeat their header; in one column, the same text may be a value.
        repeats = [row for row in rows[header.start : header.end] if len(row) - row.count(None) > 1]
        empty = [None] * len(rows[0])
        items = [
            n
            for n in range(header.end, len(rows))
            if rows[n] != empty and not _is_blank(rows[n]) and rows[n] not in repeats
        ]
        named = [column for column, name in enumerate(header.names or ()) if name.strip()]
        first, last = (named[0], named[-1]) if named else (0, len(empty) - 1)
        names = {cell for row in repeats for cell in row if type(cell) is str}
        for n in items:
            if type(cell := rows[n][first]) is str and cell in names:
                self._finder.check_repeat(header, list(map(cell_text, rows[n])), n + 1)
        merged = header.grid.source.merged
        banners = {
            n
            for (top, left), (bottom, right) in merged
            if left <= first < last <= right
            for n in range(top, min(bottom + 1, len(rows)))
        }

        def texts_of(n: int) -> list[str]:
            texts = list(map(cell_text, rows[n]))
            for (top, left), (_, right) in merged:
                if top == n:
                    texts[left + 1 : right + 1] = [""] * (right - left)
            return texts[first : last + 1]

        return self._finder.records(items, banners.__contains__, texts_of)

    def _header(self, book: "Workbook") -> Header:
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
        texts = [list(map(cell_text, row)) for row in sheet.rows(self.options.skip + _HEADER_WITHIN)]
        tall = {
            (row, column)
            for (top, left), (bottom, right) in sheet.merged
            for row in range(top, min(bottom, len(texts)))
            for column in range(left, min(right + 1, len(texts[row])))
        }
        return Grid(f'"{name}"', sheet, texts, range(1, len(texts) + 1), lambda *place: place in tall)

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        return [item + 1 if type(item) is int else None for item in items]

    def raw_of(self, page: Page, item: Any) -> str | None:
        return row_text(page.root[item]) if type(item) is int else str(item)


def _is_blank(row: list[Any]) -> bool:
    return not any(cell.strip() if type(cell) is str else cell is not None for cell in row)
