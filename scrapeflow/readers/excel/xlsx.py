"""Surveying an xlsx workbook. Its cells are searched by patterns: a parser would triple the time."""

import re
from functools import partial
from html import unescape

from scrapeflow.readers.excel.links import address, formula_link
from scrapeflow.readers.excel.number_formats import corrections
from scrapeflow.readers.excel.package import Package, elements
from scrapeflow.readers.excel.survey import Allowance, CellLink, Place, SheetSurvey, of_negative
from scrapeflow.values.column_letters import column_index, column_letters

_CELL = rb'<c r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL + rb"[^<>]*(?<!/)>(?!</c>)")
# A formula whose result is empty text has the type "str".
_NO_RESULT = re.compile(
    _CELL + rb'(?![^<>]*t="str")[^<>]*>\s*<f(?:[^<>]*/>|[^<>]*>[^<]*</f>)\s*(?:<v ?/>|<v></v>)?\s*</c>'
)
_NEGATIVE = re.compile(_CELL + rb"[^<>]*>\s*(?:<f[^<>]*>(?:[^<]*</f>)?\s*)?<v>-")
# XlsxWriter, and so pandas, saves 0 for each result unless it is given one.
_NEVER_CALCULATED = re.compile(rb'<calcPr calcId="124519"[^<>]*(?:fullCalcOnLoad="1"|calcOnSave="0")')
_SUMS_OWN_COLUMN = re.compile(
    _CELL + rb"[^<>]*>\s*<f[^<>]*>=?(?:SUM\(|SUBTOTAL\(\d+,\s*)\$?\1\$?(\d+)[:,]\$?\1\$?(?!\3\b)\d"
)
_LINK_FORMULA = re.compile(_CELL + rb"[^<>]*>\s*<f([^<>]*)>([^<]*HYPERLINK\([^<]*)</f>")
_LINKS = re.compile(rb"(?s)<((?:\w+:)?hyperlinks)>.*</\1>")


class XlsxSurveyor:
    def __init__(self, package: Package, allowance: Allowance) -> None:
        self._package, self._allowance = package, allowance
        self._book, styles = package.read(package.book), package.styles()
        self._links = {sheet["name"]: sheet["id"] for sheet in elements(self._book, "sheets", "sheet")}
        self._corrections = corrections(
            {int(f["numFmtId"]): f.get("formatCode", "") for f in elements(styles, "numFmts", "numFmt")},
            [int(style.get("numFmtId", 0)) for style in elements(styles, "cellXfs", "xf")],
        )

    def __call__(self, sheet: str) -> SheetSurvey:
        cells = _as_excel_writes(self._package.linked(self._links[sheet]))
        self._allowance.spend_cells(sheet, *_extent(cells))
        survey = SheetSurvey(unsaved=self._without_result(cells), links=partial(self._hyperlinks, sheet))
        if b"SUM(" in cells or b"SUBTOTAL(" in cells:
            survey.summing = {int(row) - 1 for _, row, _ in _SUMS_OWN_COLUMN.findall(cells)}
        if self._corrections:
            styles = b"|".join(b"%d" % style for style in self._corrections)
            survey.corrections = [
                (int(row) - 1, column_index(letters.decode()), self._corrections[int(style)])
                for letters, row, style in re.findall(rb'%s[^<>]*? s="(%s)"' % (_CELL, styles), cells)
            ]
        if b"<v>-" in cells:
            survey.corrections += [(*place, of_negative) for place in _places(_NEGATIVE, cells)]
        return survey

    def _hyperlinks(self, sheet: str) -> list[CellLink]:
        part, links = self._package.linked(self._links[sheet]), []
        formulas = _LINK_FORMULA.findall(_as_excel_writes(part)) if b"HYPERLINK(" in part else []
        for letters, row, attributes, formula in formulas:
            # A formula that is shared by an area stands in its first cell alone.
            area = re.search(rb'ref="([^"]+)"', attributes)
            first, last = _corners((area[1] if area else letters + row).decode())
            links.append(CellLink(first, last, formula_link(unescape(formula.decode()))))
        if listed := _LINKS.search(part):
            targets = self._package.addresses(self._links[sheet])
            for link in elements(listed[0], "hyperlinks", "hyperlink"):
                target = address(targets.get(link.get("id", ""), ""), link.get("location", ""))
                links.append(CellLink(*_corners(link["ref"]), target))
        return links

    def _without_result(self, cells: bytes) -> list[Place]:
        if b"</f>" not in cells:
            return []
        if _NEVER_CALCULATED.search(self._book):
            cells = cells.replace(b"</f><v>0</v>", b"</f>")
        return _places(_NO_RESULT, cells)


def _corners(area: str) -> tuple[Place, Place]:
    places = [(int(row) - 1, column_index(letters)) for letters, row in re.findall(r"([A-Z]+)\$?(\d+)", area)]
    return places[0], places[-1]


def _places(pattern: re.Pattern[bytes], cells: bytes) -> list[Place]:
    return [(int(row) - 1, column_index(letters.decode())) for letters, row in pattern.findall(cells)]


def _extent(cells: bytes) -> tuple[int, int]:
    """The rows and columns up to the last filled ones, or more, as long as that is little for the size."""
    last = re.compile(_CELL).match(cells, max(cells.rfind(b'<c r="'), 0))
    for letters in (1, 2):
        bound = (int(last[2]) if last else 0), column_index("Z" * letters) + 1
        if 0 < bound[0] * bound[1] <= len(cells) and not re.search(
            b'<c r="' + b"[A-Z]" * (letters + 1), cells
        ):
            return bound
    height, names = 0, set()
    for cell in _FILLED.finditer(cells):
        names.add(cell[1])
        height = max(height, int(cell[2]))
    return height, max((column_index(name.decode()) for name in names), default=-1) + 1


def _as_excel_writes(cells: bytes) -> bytes:
    """With no prefixes, and each cell's place as its first attribute; the format leaves both open."""
    if cells.count(b"<c ") == cells.count(b'<c r="') > 0 and b"<c>" not in cells:
        return cells
    row, column = 0, -1

    def placed(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        attributes = tag[2].replace(b"'", b'"')
        place = re.search(rb'\sr="([A-Z]*)(\d+)"', attributes)
        if tag[1] == b"row":
            row, column = int(place[2]) if place else row + 1, -1
            return tag[0]
        column = column_index(place[1].decode()) if place else column + 1
        return b'<c r="%s%d"%s' % (
            column_letters(column).encode(),
            int(place[2]) if place else row,
            attributes,
        )

    return re.sub(rb"<(row|c)\b([^<>]*)", placed, re.sub(rb"(</?)\w+:", rb"\1", cells))
