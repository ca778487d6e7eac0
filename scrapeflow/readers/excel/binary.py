"""Surveying xls and xlsb workbooks, which are series of records: see [MS-XLS] and [MS-XLSB]."""

import io
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from struct import unpack_from

import olefile

from scrapeflow.readers.excel.links import address
from scrapeflow.readers.excel.number_formats import corrections
from scrapeflow.readers.excel.package import Package
from scrapeflow.readers.excel.survey import Allowance, CellLink, Correction, SheetSurvey, of_negative

_Cells = Iterator[tuple[int, int, int, bool]]
"""The row, column and style of each filled cell, and whether it may be a negative number."""

_EXCEL_95, _EXCEL_97 = b"\0\5", b"\0\6"
_XLS_CODE_PAGE, _XLS_LINK, _XLS_START = 66, 440, 2057
_XLS_END, _XLS_PASSWORD, _XLS_SHEET, _XLS_STYLE, _XLS_FORMAT, _XLS_NUMBERS = 10, 47, 133, 224, 1054, 189
_CODECS = {10000: "mac_roman", 32768: "mac_roman", 32769: "cp1252", 1200: "cp1252"}
_XLS_CELLS = frozenset((6, 214, 253, 515, 516, 517, 638))
_XLSB_ROW, _XLSB_FORMAT, _XLSB_STYLE, _XLSB_SHEET, _XLSB_CELL_STYLES = 0, 44, 47, 156, 617
_XLSB_CELLS, _XLSB_LINK = range(2, 12), 494
# The parts that a link in xls has, and the first bytes of the class of one to a URL: see [MS-OSHARED].
_HAS_TARGET, _HAS_LOCATION, _HAS_TEXT, _HAS_FRAME, _TARGET_IS_TEXT = 1, 8, 16, 128, 256
_URL_CLASS = b"\xe0\xc9\xea\x79"


def _survey(
    sheet: str, cells: _Cells, by_style: Mapping[int, Correction], allowance: Allowance
) -> SheetSurvey:
    survey, last_row, last_column = SheetSurvey(), -1, -1
    for row, column, style, is_negative in cells:
        if row > last_row:
            last_row = row
        if column > last_column:
            last_column = column
        if style in by_style:
            survey.corrections.append((row, column, by_style[style]))
        if is_negative:
            survey.corrections.append((row, column, of_negative))
    allowance.spend_cells(sheet, last_row + 1, last_column + 1)
    return survey


def survey_xls(content: bytes, allowance: Allowance) -> dict[str, SheetSurvey]:
    """All sheets, as the library loads all. Nothing for a file with a password."""
    with olefile.OleFileIO(io.BytesIO(content)) as container:
        name = next(filter(container.exists, ("Workbook", "Book")), None)
        book: bytes = container.openstream(name).read() if name else b""
    if book[4:6] not in (_EXCEL_95, _EXCEL_97):
        return {}
    codes, styles, starts = {}, list[int](), {}
    # Excel 95 has texts of single bytes, in the workbook's code page.
    is_unicode, codec = book[4:6] == _EXCEL_97, "cp1252"
    for kind, record in _xls_records(book, 0):
        if kind == _XLS_PASSWORD:
            return {}
        if kind == _XLS_CODE_PAGE:
            [page] = unpack_from("<H", record)
            codec = _CODECS.get(page, f"cp{page}")
        elif kind == _XLS_FORMAT:
            number, length = unpack_from("<HH", record)
            codes[number] = (
                _xls_text(record[4:], length) if is_unicode else record[3:].decode(codec, "replace")
            )
        elif kind == _XLS_STYLE:
            styles += unpack_from("<H", record, 2)
        elif kind == _XLS_SHEET:
            sheet = _xls_text(record[7:], record[6]) if is_unicode else record[7:].decode(codec, "replace")
            starts[sheet] = unpack_from("<I", record)[0]
    by_style = corrections(codes, styles)
    surveys = {}
    for sheet, start in starts.items():
        surveys[sheet] = _survey(sheet, _xls_cells(_xls_records(book, start)), by_style, allowance)
        surveys[sheet].links = partial(_xls_links, book, start, codec)
    return surveys


def _xls_records(book: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """Those of the sheet that starts here, without those of the charts inside it."""
    depth = 0
    while position + 4 <= len(book):
        kind, length = unpack_from("<HH", book, position)
        depth += (kind == _XLS_START) - (kind == _XLS_END)
        if depth < 1:
            return
        position += 4 + length
        if depth == 1:
            yield kind, book[position - length : position]


def _xls_links(book: bytes, start: int, codec: str) -> list[CellLink]:
    return [_xls_link(record, codec) for kind, record in _xls_records(book, start) if kind == _XLS_LINK]


def _xls_link(record: bytes, codec: str) -> CellLink:
    top, bottom, left, right, parts = unpack_from("<4H20xI", record)
    stream = io.BytesIO(record[32:])

    def counted(unit: int) -> bytes:
        return stream.read(unit * unpack_from("<I", stream.read(4))[0])

    def text(unit: int = 2) -> str:
        return counted(unit).decode("utf-16-le", "replace").partition("\0")[0]

    for part in (_HAS_TEXT, _HAS_FRAME):
        if parts & part:
            text()
    if not parts & _HAS_TARGET:
        target = ""
    elif parts & _TARGET_IS_TEXT:
        target = text()
    elif stream.read(16).startswith(_URL_CLASS):
        target = text(1)
    else:
        # A file's path, in the code page and then perhaps in Unicode, after a count of parent folders.
        parents, path = (
            unpack_from("<H", stream.read(2))[0],
            counted(1).rstrip(b"\0").decode(codec, "replace"),
        )
        stream.read(24)
        target = "..\\" * parents + (counted(1)[6:].decode("utf-16-le", "replace") or path)
    return CellLink((top, left), (bottom, right), address(target, text() if parts & _HAS_LOCATION else ""))


def _xls_text(flagged: bytes, length: int) -> str:
    if flagged[0] & 1:
        return flagged[1 : 1 + 2 * length].decode("utf-16-le", "replace")
    return flagged[1 : 1 + length].decode("latin-1")


def _xls_cells(records: Iterable[tuple[int, bytes]]) -> _Cells:
    for kind, record in records:
        if kind in _XLS_CELLS:
            row, column, style = unpack_from("<HHH", record)
            # A number's sign is in its last byte, and only a formula goes on after it.
            yield row, column, style, record[:14][-1] > 127
        elif kind == _XLS_NUMBERS:
            row, first = unpack_from("<HH", record)
            for column, position in enumerate(range(4, len(record) - 2, 6), first):
                yield row, column, unpack_from("<H", record, position)[0], record[position + 5] > 127


class XlsbSurveyor:
    def __init__(self, package: Package, allowance: Allowance) -> None:
        self._package, self._allowance = package, allowance
        self._links = {}
        for kind, record in _xlsb_records(package.read(package.book)):
            if kind == _XLSB_SHEET:
                link = _xlsb_text(record[8:])
                self._links[_xlsb_text(record[12 + 2 * len(link) :])] = link
        codes, styles = {}, list[int]()
        for kind, record in _xlsb_records(package.styles()):
            if kind == _XLSB_FORMAT:
                codes[unpack_from("<H", record)[0]] = _xlsb_text(record[2:])
            elif kind == _XLSB_CELL_STYLES:
                styles.clear()  # Those before were the named styles.
            elif kind == _XLSB_STYLE:
                styles += unpack_from("<H", record, 2)
        self._corrections = corrections(codes, styles)

    def __call__(self, sheet: str) -> SheetSurvey:
        cells = _xlsb_cells(self._package.linked(self._links[sheet]))
        survey = _survey(sheet, cells, self._corrections, self._allowance)
        survey.links = partial(self._hyperlinks, self._links[sheet])
        return survey

    def _hyperlinks(self, part: str) -> list[CellLink]:
        targets, links = self._package.addresses(part), []
        for kind, record in _xlsb_records(self._package.linked(part)):
            if kind == _XLSB_LINK:
                top, bottom, left, right, length = unpack_from("<4Ii", record)
                # A link within the workbook has no target, which may be written as a length of -1.
                target = targets.get(_xlsb_text(record[16:]), "") if length > 0 else ""
                location = _xlsb_text(record[20 + 2 * max(length, 0) :])
                links.append(CellLink((top, left), (bottom, right), address(target, location)))
        return links


def _xlsb_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(part):
        kind, position = _xlsb_number(part, position)
        length, position = _xlsb_number(part, position)
        position += length
        yield kind, part[position - length : position]


def _xlsb_number(part: bytes, position: int) -> tuple[int, int]:
    """A number in seven bits a byte, and the position after it."""
    if (low := part[position]) < 128:
        return low, position + 1
    high, position = _xlsb_number(part, position + 1)
    return high << 7 | low & 127, position


def _xlsb_text(counted: bytes) -> str:
    return counted[4 : 4 + 2 * unpack_from("<I", counted)[0]].decode("utf-16-le", "replace")


def _xlsb_cells(part: bytes) -> _Cells:
    row = 0
    for kind, record in _xlsb_records(part):
        if kind == _XLSB_ROW:
            [row] = unpack_from("<I", record)
        elif kind in _XLSB_CELLS:
            column, style = unpack_from("<II", record)
            yield row, column, style & 0xFFFFFF, record[:16][-1] > 127
