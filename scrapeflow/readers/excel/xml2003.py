"""Excel 2003 XML (SpreadsheetML), which many programs export under the suffix .xls."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any
from xml.parsers import expat

from python_calamine import CellError, CellErrorType

from scrapeflow.core.errors import BadValue
from scrapeflow.readers.excel.links import formula_link
from scrapeflow.readers.excel.number_formats import corrections
from scrapeflow.readers.excel.survey import Allowance, CellLink, Correction, NoValue, Place, SheetSurvey

_ROOT = re.compile(rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?:\w+:)?Workbook\b")
_SUMS_OWN_COLUMN = re.compile(r"=(?:SUM\(|SUBTOTAL\(\d+,\s*)(R[][\d-]+)C:(?!\1C)R[][\d-]+C[,)]")
_TIME_FORMATS = dict.fromkeys(("Short Time", "Medium Time", "Long Time"), "h:mm")
_DAY_OF_TIMES = date(1899, 12, 31)


def is_xml_workbook(content: bytes) -> bool:
    return _ROOT.match(content[:4000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")) is not None


@dataclass
class XmlSheet:
    is_visible: bool = True
    cells: dict[Place, Any] = field(default_factory=dict)
    height: int = 0
    width: int = 0
    survey: SheetSurvey = field(default_factory=SheetSurvey)

    def rows(self, count: int | None) -> list[list[Any]]:
        height, cell = self.height if count is None else min(count, self.height), self.cells.get
        return [[cell((row, column)) for column in range(self.width)] for row in range(height)]


def read_xml_workbook(content: bytes, allowance: Allowance) -> dict[str, XmlSheet]:
    handler, parser = _Xml2003Handler(allowance), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
    parser.CharacterDataHandler, parser.buffer_text = handler.texts.append, True
    parser.Parse(content.lstrip(), True)
    return handler.sheets


class _Xml2003Handler:
    def __init__(self, allowance: Allowance) -> None:
        self.sheets: dict[str, XmlSheet] = {}
        self.texts: list[str] = []
        self._allowance = allowance
        self._opened: list[str] = []
        self._corrections: dict[str, Correction | None] = {}
        """By the names of styles."""
        self._style = self._row_style = self._name = self._type = ""
        self._sheet = XmlSheet()
        self._links: list[CellLink] = []
        self._column_styles: list[tuple[range, str]] = []
        self._cell: dict[str, str] = {}
        self._value: Any = None
        self._row = self._next_row = self._column = 0

    def start(self, tag: str, written: dict[str, str]) -> None:
        self._opened.append(tag := tag.rpartition(":")[2])
        attributes = {name.rpartition(":")[2]: value for name, value in written.items()}
        if tag == "Cell":
            self._cell, self._value = attributes, None
            self._column = _index(attributes, self._column)
        elif tag in ("Data", "Visible"):
            self._type = attributes.get("Type", "")
            self.texts.clear()
        elif tag == "Row":
            self._row, self._column = _index(attributes, self._next_row), 0
            self._next_row = self._row + 1 + int(attributes.get("Span", 0))
            self._row_style = attributes.get("StyleID", "")
        elif tag == "Column":
            first = _index(attributes, self._column_styles[-1][0].stop if self._column_styles else 0)
            columns = range(first, first + 1 + int(attributes.get("Span", 0)))
            self._column_styles.append((columns, attributes.get("StyleID", "")))
        elif tag == "Worksheet":
            self._start_sheet(attributes.get("Name", f"Sheet{len(self.sheets) + 1}"))
        elif tag == "Style":
            self._style = attributes.get("ID", "")
            self._corrections[self._style] = self._corrections.get(attributes.get("Parent", ""))
        elif tag == "NumberFormat" and (code := attributes.get("Format")):
            self._corrections[self._style] = corrections({0: _TIME_FORMATS.get(code, code)}, [0]).get(0)

    def _start_sheet(self, name: str) -> None:
        if name in self.sheets:
            raise BadValue(f'two sheets are named "{name}"; rename one', "bad_input")
        self._name, self._links, self._next_row, self._column_styles = name, [], 0, []
        self._sheet = self.sheets[name] = XmlSheet(survey=SheetSurvey(links=self._links.copy))

    def end(self, _: str) -> None:
        tag = self._opened.pop()
        # A comment has a Data element too.
        if tag == "Data" and self._opened[-1] == "Cell":
            self._value = _typed(self._type, "".join(self.texts))
        elif tag == "Cell":
            self._end_cell()
        elif tag == "Visible":
            self._sheet.is_visible = "Hidden" not in "".join(self.texts)
        elif tag == "Worksheet":
            self._allowance.spend_cells(self._name, self._sheet.height, self._sheet.width)

    def _end_cell(self) -> None:
        cell, sheet, (row, column) = self._cell, self._sheet, (place := (self._row, self._column))
        last = row + int(cell.get("MergeDown", 0)), column + int(cell.get("MergeAcross", 0))
        self._column = last[1] + 1
        formula = cell.get("Formula", "")
        if last != place:
            sheet.survey.merged.append((place, last))
        if link := cell.get("HRef") or ("HYPERLINK(" in formula and formula_link(formula)):
            self._links.append(CellLink(place, place, link))
        if _SUMS_OWN_COLUMN.match(formula):
            sheet.survey.summing.add(row)
        if formula and self._value is None:
            sheet.survey.unsaved.append(place)
        elif self._value in (None, ""):
            return
        sheet.height, sheet.width = max(sheet.height, row + 1), max(sheet.width, column + 1)
        of_column = (style for columns, style in self._column_styles if column in columns)
        correct = self._corrections.get(cell.get("StyleID") or self._row_style or next(of_column, ""))
        sheet.cells[place] = correct(self._value) if correct else self._value


def _index(attributes: dict[str, str], default: int) -> int:
    """From 0. Cells and rows that are left out make it jump ahead."""
    index = int(attributes.get("Index", default + 1)) - 1
    if index < default:
        raise ValueError(f"the Index {index + 1} goes back")
    return index


def _typed(kind: str, text: str) -> Any:
    """The value in the form that the library gives for other workbooks."""
    if kind == "String" or not text.strip():
        return text
    if kind == "Error":
        return CellError(CellErrorType.Unknown, text)
    try:
        if kind == "Number" and re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?", text.strip()):
            # Programs write long identifiers as numbers, and a float would round them.
            return int(text) if text.strip().lstrip("-").isdigit() else float(text)
        if kind == "Boolean":
            return {"0": False, "1": True}[text.strip()]
        if kind == "DateTime":
            moment = datetime.fromisoformat(text.strip())
            if moment.date() == _DAY_OF_TIMES:
                return moment.time()
            return moment.date() if moment.time() == time() else moment
    except (KeyError, ValueError):
        pass
    return NoValue(f'the cell has the type {kind}, and holds "{text}"; correct the export') if kind else text
