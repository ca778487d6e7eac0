"""Surveying an ods workbook, in which a few bytes can repeat a cell over the whole sheet."""

import re
from datetime import timedelta
from functools import partial
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

from scrapeflow.readers.excel.links import formula_link
from scrapeflow.readers.excel.number_formats import is_code
from scrapeflow.readers.excel.survey import Allowance, CellLink, Correction, SheetSurvey
from scrapeflow.values.column_letters import column_index

_CELLS = ("table:table-cell", "table:covered-table-cell")
_MOST_COLUMNS = 16_384
_SUM = re.compile(r"of:=(?:SUM\(|SUBTOTAL\(\d+;\s*)\[\.\$?([A-Z]+)\$?(\d+):\.\$?\1\$?(?!\2\b)\d")


def survey_ods(archive: ZipFile, allowance: Allowance) -> dict[str, SheetSurvey]:
    """All sheets, as the library loads all. Nothing for a file with a password."""
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        return {}
    handler = _OdsHandler(allowance)
    for member in filter(archive.namelist().__contains__, ("styles.xml", "content.xml")):
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
        parser.CharacterDataHandler, parser.buffer_text = handler.texts.append, True
        with archive.open(member) as stream:
            parser.ParseFile(stream)
    return handler.surveys


class _PaddedStyles:
    """The names of the number styles that add zeros, and of the cell styles that use them."""

    def __init__(self) -> None:
        self.names: set[str | None] = set()
        self._current = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        get = attributes.get
        if name := get("style:name"):
            # The two members may each have a style of one name.
            self._current = name
            self.names.discard(name)
        if tag == "number:number":
            is_plain = get("number:decimal-places", "0") == "0" and get("number:grouping") != "true"
            pads = is_plain and int(get("number:min-integer-digits", 1)) > 1
        else:
            uses = ("style:data-style-name", "style:apply-style-name", "style:parent-style-name")
            pads = next(filter(None, map(get, uses)), None) in self.names
        if pads:
            self.names.add(self._current)


class _OdsHandler:
    def __init__(self, allowance: Allowance) -> None:
        self.surveys: dict[str, SheetSurvey] = {}
        self.texts: list[str] = []
        self._allowance = allowance
        self._padded = _PaddedStyles()
        self._cell: dict[str, str] = {}
        self._sheet = ""
        self._links: list[CellLink] = []
        self._address: str | None = None
        self._column_styles: list[str | None] = []
        self._row = self._column = self._rows = self._height = self._width = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELLS:
            self._cell, self._address = attributes, None
            self.texts.clear()
        elif tag == "text:a":
            self._address = self._address or attributes.get("xlink:href")
        elif tag == "text:s":
            self._allowance.spend_bytes(int(attributes.get("text:c", 1)))
            self.texts.append(" " * int(attributes.get("text:c", 1)))
        elif tag == "table:table-row":
            self._row, self._column = self._row + self._rows, 0
            self._rows = int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table-column":
            count = int(attributes.get("table:number-columns-repeated", 1))
            count = min(count, _MOST_COLUMNS - len(self._column_styles))
            self._column_styles += [attributes.get("table:default-cell-style-name")] * count
        elif tag == "table:table":
            self._sheet, self._column_styles = attributes.get("table:name", ""), []
            self._row = self._rows = self._height = self._width = 0
            self._links = []
            self.surveys[self._sheet] = SheetSurvey(links=self._links.copy)
        elif not self.surveys:
            self._padded.start(tag, attributes)

    def end(self, tag: str) -> None:
        if tag in _CELLS:
            start = self._column
            self._column += int(self._cell.get("table:number-columns-repeated", 1))
            if "office:value-type" in self._cell:
                self._filled(range(start, self._column))
        elif tag == "office:annotation":
            self._address = None
            self.texts.clear()
        elif tag == "table:table":
            self._allowance.spend_cells(self._sheet, self._height, self._width)

    def _filled(self, columns: range) -> None:
        cell, row, survey = self._cell, self._row, self.surveys[self._sheet]
        if row + self._rows > self._height or columns.stop > self._width:
            self._height, self._width = row + self._rows, max(self._width, columns.stop)
            self._allowance.check_cells(self._sheet, self._height, self._width)
        if copies := self._rows * len(columns) - 1:
            self._allowance.spend_bytes(copies * sum(map(len, self.texts)))
        if "table:number-rows-spanned" in cell or "table:number-columns-spanned" in cell:
            down, across = (int(cell.get(f"table:number-{way}-spanned", 1)) for way in ("rows", "columns"))
            survey.merged.append(((row, columns[0]), (row + down - 1, columns[0] + across - 1)))
        formula = cell.get("table:formula", "")
        if link := self._address or ("HYPERLINK(" in formula and formula_link(formula)):
            self._links.append(CellLink((row, columns[0]), (row + self._rows - 1, columns[-1]), link))
        if (summed := _SUM.match(formula)) and column_index(summed[1]) == columns[0]:
            survey.summing.add(row)
        kind = cell["office:value-type"]
        if kind == "time" or (kind == "float" and self._padded.names):
            for column in columns:
                if correct := _duration if kind == "time" else self._padding(column):
                    survey.corrections += [(n, column, correct) for n in range(row, row + self._rows)]

    def _padding(self, column: int) -> Correction | None:
        style = self._cell.get("table:style-name") or next(iter(self._column_styles[column : column + 1]), "")
        return partial(_shown, "".join(self.texts).strip()) if style in self._padded.names else None


def _shown(text: str, value: Any) -> Any:
    return text if text and is_code(value) else value


def _duration(value: Any) -> Any:
    """The library leaves a negative time, or one of a day or more, as it is written."""
    if isinstance(value, str) and (parts := re.fullmatch(r"(-?)PT(\d+)H(\d+)M([\d.]+)S", value)):
        duration = timedelta(hours=int(parts[2]), minutes=int(parts[3]), seconds=float(parts[4]))
        return -duration if parts[1] else duration
    return value
