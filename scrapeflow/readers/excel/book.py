"""Opening a workbook of any format, and loading its sheets within the limits."""

import io
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeGuard
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from scrapeflow.core.errors import BadValue
from scrapeflow.readers.excel.binary import XlsbSurveyor, survey_xls
from scrapeflow.readers.excel.ods import survey_ods
from scrapeflow.readers.excel.package import Package
from scrapeflow.readers.excel.survey import NO_RESULT, Allowance, CellLink, SheetSurvey
from scrapeflow.readers.excel.xlsx import XlsxSurveyor
from scrapeflow.readers.excel.xml2003 import XmlSheet, is_xml_workbook, read_xml_workbook

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ARCHIVE_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_CONTENT_DAMAGE = (calamine.CalamineError, ExpatError, struct.error, LookupError, ValueError, OverflowError)


def is_workbook(content: bytes | str) -> TypeGuard[bytes]:
    return isinstance(content, bytes) and (content.startswith((_ZIP, _OLE)) or is_xml_workbook(content))


class Sheet:
    """`load` gives so many of its first rows, or all, as the library reads them."""

    def __init__(
        self, name: str, load: Callable[[int | None], list[list[Any]]], size: int, survey: SheetSurvey
    ) -> None:
        self.name, self._load, self.size, self._survey = name, load, size, survey
        self.merged, self.summing = survey.merged, survey.summing

    def links(self) -> list[CellLink]:
        with _refusing_damage():
            return self._survey.links()

    def rows(self, count: int | None = None) -> list[list[Any]]:
        """The cells from A1 on. A merged cell stands in each of its places."""
        with _refusing_damage():
            rows = self._load(count)
        width = len(rows[0]) if rows else 0
        for number, column, correct in self._survey.corrections:
            if number < len(rows) and column < width:
                rows[number][column] = correct(rows[number][column])
        for number, column in self._survey.unsaved if count is None else ():
            if column < width:
                rows += [[None] * width for _ in range(number + 1 - len(rows))]
                rows[number][column] = NO_RESULT
        for (top, left), (bottom, right) in self.merged:
            if top < len(rows) and left < width:
                copies = [rows[top][left]] * len(rows[top][left : right + 1])
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = copies
        return list(rows)


class Workbook:
    def __init__(self, content: bytes, max_bytes: int, max_cells: int) -> None:
        self._xml_sheets: dict[str, XmlSheet] = {}
        with _refusing_damage():
            if is_xml_workbook(content):
                self._xml_sheets = read_xml_workbook(content, Allowance(len(content), max_bytes, max_cells))
                self.names = list(self._xml_sheets)
                self.visible = [name for name, sheet in self._xml_sheets.items() if sheet.is_visible]
                return
            self._survey = _surveyor(content, max_bytes, max_cells)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> Sheet:
        if own := self._xml_sheets.get(name):
            return Sheet(name, own.rows, own.height * own.width, own.survey)
        with _refusing_damage():
            survey = self._survey(name)
            try:
                loaded = self._book.get_sheet_by_name(name, load_merged_cells=True)
                survey.merged = loaded.merged_cell_ranges
            except calamine.MergedCellsNotSupported:
                loaded = self._book.get_sheet_by_name(name, load_merged_cells=False)
        load = partial(loaded.to_python, False, preserve_errors=True, empty_as_none=True)
        return Sheet(name, load, loaded.height * loaded.width, survey)


def _surveyor(content: bytes, max_bytes: int, max_cells: int) -> Callable[[str], SheetSurvey]:
    if content.startswith(_OLE):
        surveys = survey_xls(content, Allowance(len(content), max_bytes, max_cells))
        return defaultdict(SheetSurvey, surveys).__getitem__
    archive = ZipFile(io.BytesIO(content))
    allowance = Allowance(sum(member.file_size for member in archive.infolist()), max_bytes, max_cells)
    if "META-INF/manifest.xml" in archive.namelist():
        return defaultdict(SheetSurvey, survey_ods(archive, allowance)).__getitem__
    package = Package(archive)
    return (XlsbSurveyor if package.book.endswith(".bin") else XlsxSurveyor)(package, allowance)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BadValue:
        raise
    except calamine.PasswordError:
        raise BadValue("the workbook has a password; save a copy without one", "bad_input") from None
    except BaseException as error:
        # A panic in the library is no Exception, and its class can't be imported.
        if isinstance(error, _ARCHIVE_DAMAGE + _CONTENT_DAMAGE) or type(error).__name__ == "PanicException":
            message = f"the workbook is damaged, or is another kind of file: {error}"
            raise BadValue(message, "bad_input") from None
        raise
