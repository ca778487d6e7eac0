"""A worksheet's XML, kept on disk, and the place in it where new rows go."""

import mmap
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from datetime import date, datetime
from itertools import islice
from typing import IO, Any

from lxml import etree

from scrapeflow.core.shape import Shape
from scrapeflow.values.column_letters import column_index, column_letters
from scrapeflow.writers.excel.workbook import MAIN, WorkbookPackage, tag, text_of

_ROWS_SEARCHED_FOR_HEADER = 50
_HOLDS_VALUE = re.compile(rb"<(?:v>|v [^>]*[^/]>|is[ >]|f[ >/])")
_ROW_NUMBER = re.compile(rb"""<row[^>]*\sr=["'](\d+)""")
_MERGED = re.compile(rb"""<mergeCell ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)["']\s*(?:/>|></mergeCell>)""")
_WIDTHS = {str: 24, object: 24, date: 12, datetime: 25}


def blank_sheet(columns: Mapping[str, Shape]) -> bytes:
    """With its header frozen, and columns wide enough that dates don't show as ####."""
    sizes = [min(max(len(name) + 2, _WIDTHS.get(shape.type, 16)), 60) for name, shape in columns.items()]
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{w}" customWidth="1"/>' for n, w in enumerate(sizes, 1)
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<worksheet xmlns="{MAIN}">'
        '<dimension ref="A1"/><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{widths}</cols><sheetData/></worksheet>"
    ).encode()


class SheetXml:
    def __init__(self, file: IO[bytes]) -> None:
        file.flush()
        self._file = file
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as xml:
            opening = re.search(rb"<sheetData\s*(/?)>", xml)
            if opening is None:
                raise ValueError(
                    "its XML is in a form that we don't edit; save it again in Excel or LibreOffice"
                )
            self._head, self._start = xml[: opening.start()], opening.end()
            closing = self._start if opening[1] else xml.rfind(b"</sheetData>")
            self._tail = xml[closing if opening[1] else closing + len(b"</sheetData>") :]
            del opening
            self._find_last_row(xml, closing)

    def _find_last_row(self, xml: mmap.mmap, end: int) -> None:
        """Rows that were only formatted don't count, or new rows would land far below the data."""
        self.last_row = 0
        self._blank_rows: list[tuple[int, bytes]] = []
        while (start := xml.rfind(b"<row", self._start, end)) >= 0:
            row = xml[start:end]
            if (number := _ROW_NUMBER.match(row)) is None:
                raise ValueError("its rows have no numbers; save it again in Excel or LibreOffice")
            if _HOLDS_VALUE.search(row):
                self.last_row = int(number[1])
                break
            self._blank_rows.append((int(number[1]), row))
            end = start
        self._end = end

    def last_taken_row(self, columns: Collection[int]) -> int:
        """In these columns, a merged cell may reach below the last row that holds a value."""
        areas = (area for area in _MERGED.finditer(self._tail) if _covers(area, columns))
        return max([self.last_row, *(int(area[4]) for area in areas if int(area[2]) <= self.last_row)])

    @property
    def size(self) -> int:
        return self._end + len(self._tail)

    def _rows(self) -> Iterator[Any]:
        self._file.seek(0)
        for _, row in etree.iterparse(self._file, tag=tag("row"), resolve_entities=False):
            yield row
            row.getparent().remove(row)

    def has_formulas(self) -> bool:
        return any(next(row.iter(tag("f")), None) is not None for row in self._rows())

    def first_rows(self, workbook: WorkbookPackage) -> Iterator[dict[int, str]]:
        """The texts of the rows that may be the header, by column."""
        shared, strings = workbook.shared_strings(), list[str]()
        for row in islice(self._rows(), _ROWS_SEARCHED_FOR_HEADER):
            texts, index = {}, -1
            for cell in row.iter(tag("c")):
                index = column_index(cell.get("r")) if cell.get("r") else index + 1
                texts[index] = cell.findtext(tag("v")) or text_of(cell)
                if cell.get("t") == "s" and texts[index]:
                    number = int(texts[index])
                    strings += islice(shared, max(number + 1 - len(strings), 0))
                    texts[index] = strings[number]
            yield texts

    def write(self, target: IO[bytes], rows: IO[bytes], last_row: int, columns: Collection[int]) -> None:
        """The sheet with these rows after its own, in these columns and up to `last_row`."""

        def dimension(found: re.Match[bytes]) -> bytes:
            letters = column_letters(max(column_index(found[1].decode()), *columns))
            return f'<dimension ref="A1:{letters}{max(int(found[2]), last_row)}"'.encode()

        target.write(
            re.sub(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', dimension, self._head) + b"<sheetData>"
        )
        self._file.truncate(self._end)
        self._file.seek(self._start)
        shutil.copyfileobj(self._file, target, 1 << 20)
        taken = self.last_taken_row(columns)
        target.writelines(row for number, row in reversed(self._blank_rows) if number <= taken)
        rows.seek(0)
        shutil.copyfileobj(rows, target, 1 << 20)
        target.writelines(row for number, row in reversed(self._blank_rows) if number > last_row)
        target.write(b"</sheetData>")
        tail = _unmerged(self._tail, range(taken + 1, last_row + 1), columns)
        target.write(
            re.sub(rb'(<autoFilter ref="\w+:[A-Z]+)%d"' % self.last_row, rb'\g<1>%d"' % last_row, tail)
        )


def _covers(area: re.Match[bytes], columns: Collection[int]) -> bool:
    left, right = column_index(area[1].decode()), column_index(area[3].decode())
    return any(left <= column <= right for column in columns)


def _unmerged(xml: bytes, rows: range, columns: Collection[int]) -> bytes:
    """Without the empty merged cells in these rows and columns, which would hide the new values."""

    def kept(area: re.Match[bytes]) -> bytes:
        is_in_rows = int(area[2]) < rows.stop and int(area[4]) >= rows.start
        return b"" if rows and is_in_rows and _covers(area, columns) else area[0]

    if (unmerged := _MERGED.sub(kept, xml)) == xml:
        return xml
    # The count is optional, and an empty list is not allowed.
    return re.sub(
        rb"<mergeCells>\s*</mergeCells>", b"", re.sub(rb"<mergeCells [^>]*>", b"<mergeCells>", unmerged)
    )
