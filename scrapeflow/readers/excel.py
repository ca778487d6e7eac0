"""The reader of workbooks."""

import io
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Any

from scrapeflow.core.columns import Faults, take
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, did_you_mean, missing_extra
from scrapeflow.core.options import Bounds, option
from scrapeflow.core.path import Context, Path, Setting
from scrapeflow.core.reader import Reader
from scrapeflow.readers.columns import ColumnKey
from scrapeflow.readers.grid import Grid, GridOptions, Header, HeaderFinder
from scrapeflow.readers.workbook_archive import Place, check_size, damaged, formulas_without_result
from scrapeflow.values.text import to_text

try:
    import python_calamine as calamine
except ImportError:
    calamine = None  # type: ignore[assignment]

_HEADER_WITHIN = 100
# The library's own limit, which it counts from the first filled cell and not from A1.
_MOST_CELLS = 100_000_000
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class _NoResult:
    """Stands in the cell of a formula that was saved without its result."""


class _SheetPage(Page):
    """Its items are row numbers from 0, and its root is the rows."""

    positions: dict[ColumnKey, int]

    @property
    def text(self) -> str:
        return "\n".join(map(_row_text, self.root))


class ExcelReader(Reader):
    """A sheet of an xlsx, xls or ods workbook; a path is a column's index or header name."""

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    class Options(GridOptions):
        sheet: str | Annotated[int, Bounds(strict=True)] | None = option(
            None, "Its name, or its index from 0; by default the one with the columns."
        )
        keep_errors: bool = option(False, "Read #N/A and the like as text, not as a bad record.")
        max_bytes: int = option(1 << 30, "The most that the workbook may unpack to.", gt=0)

    def __init__(self, options: Any, setting: Setting) -> None:
        super().__init__(options, setting)
        if calamine is None:
            raise missing_extra("reading a workbook", "excel")
        self._finder = HeaderFinder(options, "sheet")

    def compile_path(self, path: Any) -> Path:
        return _Cell(self._finder.add(path), self.options.keep_errors)

    def load(self, document: Document) -> Page:
        content = document.content
        if not isinstance(content, bytes) or not content.startswith(_SIGNATURES):
            message = (
                'it is no workbook; for a web page or CSV under this suffix, use the "table" or "csv" reader'
            )
            raise BadValue(message, "bad_input")
        check_size(content, self.options.max_bytes)
        try:
            with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
                header = self._header(book)
        except calamine.PasswordError:
            raise BadValue("the workbook has a password; save a copy without one", "bad_input") from None
        except calamine.CalamineError as error:
            raise (_too_far() if "Cell limit" in str(error) else damaged(error)) from None
        sheet = header.grid.source
        rows = _rows(sheet, unsaved=formulas_without_result(content, sheet.name))
        items, faults = self._records(rows, header)
        page = _SheetPage(document, items, rows, faults, preamble="\n".join(header.preamble))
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
                self._finder.check_repeat(header, list(map(_text, rows[n])), n + 1)
        merged = _merged(header.grid.source)
        banners = {
            n
            for (top, left), (bottom, right) in merged
            if left <= first < last <= right
            for n in range(top, min(bottom + 1, len(rows)))
        }

        def texts_of(n: int) -> list[str]:
            texts = list(map(_text, rows[n]))
            for (top, left), (_, right) in merged:
                if top == n:
                    texts[left + 1 : right + 1] = [""] * (right - left)
            return texts[first : last + 1]

        return self._finder.records(items, banners.__contains__, texts_of)

    def _header(self, book: Any) -> Header:
        grids: list[Grid] = []
        for names in self._sheet_names(book):
            grids += [self._grid(book, name) for name in names]
            if header := self._finder.choose(grids):
                return header
        raise self._finder.missing(grids)

    def _sheet_names(self, book: Any) -> list[list[str]]:
        """The sheets to search first, and those to search then."""
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names, wanted = [sheet.name for sheet in sheets], self.options.sheet
        if wanted is None:
            shown = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
            return [shown, [name for name in names if name not in shown]]
        if isinstance(wanted, int):
            found = names[wanted : wanted + 1] if wanted >= 0 else []
        else:
            found = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        if not found:
            raise BadValue(f"there is no sheet {wanted!r}{did_you_mean(str(wanted), names)}", "missing_sheet")
        return [found[:1]]

    def _grid(self, book: Any, name: str) -> Grid:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > _MOST_CELLS:
            raise _too_far()
        texts = [list(map(_text, row)) for row in _rows(sheet, self.options.skip + _HEADER_WITHIN)]
        tall = {
            (row, column)
            for (top, left), (bottom, right) in _merged(sheet)
            for row in range(top, min(bottom, len(texts)))
            for column in range(left, min(right + 1, len(texts[row])))
        }
        return Grid(f'"{name}"', sheet, texts, range(1, len(texts) + 1), lambda *place: place in tall)

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        return [item + 1 if type(item) is int else None for item in items]

    def raw_of(self, page: Page, item: Any) -> str | None:
        return _row_text(page.root[item]) if type(item) is int else str(item)


def _too_far() -> BadValue:
    message = f"a sheet reaches over more than {_MOST_CELLS} cells; delete stray cells far from its data"
    return BadValue(message, "too_large")


def _merged(sheet: Any) -> list[tuple[Place, Place]]:
    try:
        return list(sheet.merged_cell_ranges)
    except calamine.CalamineError:
        # The library can't tell for ods.
        return []


def _rows(sheet: Any, count: int | None = None, unsaved: Sequence[Place] = ()) -> list[list[Any]]:
    """The cells from A1 on. A merged cell stands in each of its places."""
    rows: list[list[Any]] = sheet.to_python(False, count, preserve_errors=True, empty_as_none=True)
    for number, column in unsaved:
        if column < len(rows[0]) and number * len(rows[0]) < _MOST_CELLS:
            rows += [[None] * len(rows[0]) for _ in range(number + 1 - len(rows))]
            rows[number][column] = _NoResult()
    for (top, left), (bottom, right) in _merged(sheet):
        if top < len(rows) and left < len(rows[top]):
            copies = [rows[top][left]] * len(rows[top][left : right + 1])
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = copies
    return rows


def _is_blank(row: list[Any]) -> bool:
    return not any(cell.strip() if type(cell) is str else cell is not None for cell in row)


def _value(cell: Any) -> Any:
    kind = type(cell)
    if kind is float:
        if cell.is_integer():
            return int(cell) if abs(cell) < 2**53 else int(Decimal(repr(cell)))
        # A spreadsheet works to 15 digits, and shows 0.1 + 0.2 as 0.3.
        return Decimal(f"{cell:.15g}")
    if kind is _NoResult:
        return None
    if kind is time:
        return cell.isoformat()
    if kind is timedelta:
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if kind is calamine.CellError else cell


def _text(cell: Any) -> str:
    return "" if cell is None or type(cell) is _NoResult else to_text(_value(cell))


def _row_text(row: list[Any]) -> str:
    return "\t".join(map(_text, row))


class _Cell(Path):
    def __init__(self, key: ColumnKey, keeps_errors: bool) -> None:
        self._key = key
        self._keeps_errors = keeps_errors

    def column(self, context: Context) -> Sequence[Any]:
        page = context.page
        assert isinstance(page, _SheetPage)
        position = page.positions[self._key]
        cells = [row[position] for row in take(page.root, context.items)]
        kinds = set(map(type, cells))
        if calamine.CellError in kinds and not self._keeps_errors:
            error = next(cell.value for cell in cells if type(cell) is calamine.CellError)
            message = 'the cell holds an error; with the reader\'s "keep_errors" it is text, for null_if'
            raise BadValue(message, "cell_error", value=error)
        if _NoResult in kinds and not self._keeps_errors:
            message = (
                "the cell holds a formula that was saved without its result; open the workbook in a "
                'spreadsheet program and save it, or set the reader\'s "keep_errors" to read it as null'
            )
            raise BadValue(message, "cell_error")
        if date in kinds and self._holds_times(page, position):
            cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
        return (
            cells
            if kinds.isdisjoint((float, time, timedelta, calamine.CellError, _NoResult))
            else list(map(_value, cells))
        )

    def _holds_times(self, page: Page, position: int) -> bool:
        """The library gives a time at midnight as a date."""
        if self not in page.memo:
            page.memo[self] = any(type(page.root[row][position]) is datetime for row in page.items)
        return bool(page.memo[self])
