"""The first rows of a CSV file, a sheet or an HTML table, and which of them is the header."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.signatures import refuse_other_format
from scrapeflow.learn.page_locale import declared_locale
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.trial import Sample, Trial, plan_of
from scrapeflow.markup.inner_text import inner_text
from scrapeflow.markup.tables import HtmlTable
from scrapeflow.readers.csv.dialect import Dialect, lines_of
from scrapeflow.readers.csv.sampling import SEPARATORS, declared_separator, sample, usual_width, with_spacing
from scrapeflow.readers.tabular.header import joined_names
from scrapeflow.readers.tabular.rows import is_blank
from scrapeflow.sources.source import suffix_of

_ROWS_SAMPLED = 200
_SAMPLE_SIZE = 1_000_000
_QUOTINGS: tuple[dict[str, str], ...] = ({}, {"escape": "\\"}, {"quote": ""})


class Grid(NamedTuple):
    reader: str
    options: dict[str, Any]
    rows: list[tuple[int, list[str]]]
    """Those that are not blank, each with the number of lines or rows above it."""
    header_rows: int = 0
    """As far as the markup tells."""
    note: str | None = None
    locale: str | None = None


def grid_of(document: Document) -> Grid:
    content = document.content
    assert isinstance(content, bytes)
    refuse_other_format(content, READER_BY_SUFFIX)
    reader = READER_BY_SUFFIX.get(suffix_of(document.source))
    if reader == "excel":
        return _sheet(content)
    if reader == "html" or (reader is None and content[:200].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")):
        return _table(document)
    if reader not in ("csv", None):
        raise BadValue("without examples, learn takes a CSV file, a workbook or a page with a table")
    return _delimited(document.text[:_SAMPLE_SIZE])


def _filled(rows: Iterable[list[str]]) -> list[tuple[int, list[str]]]:
    return [(number, cells) for number, cells in enumerate(rows) if not is_blank(cells)]


def _delimited(text: str) -> Grid:
    lines = lines_of(text)
    declared = declared_separator(lines)
    fits = []
    for separator in declared or SEPARATORS:
        for quoting in _QUOTINGS:
            dialect = Dialect(separator, quoting.get("quote", '"'), quoting.get("escape", ""), _SAMPLE_SIZE)
            dialect = with_spacing(dialect, lines, is_configured=False)
            found = list(islice(dialect.rows(lines, bool(declared)), _ROWS_SAMPLED))
            faults = sum(isinstance(cells, BadValue) for *_, cells in found) / max(len(found), 1)
            rows = sample(dialect, lines, bool(declared), _ROWS_SAMPLED)
            width, regularity = usual_width(row.cells for row in rows)
            grid = Grid("csv", {"separator": separator, **quoting}, [(row.start, row.cells) for row in rows])
            # Commas also stand in prose and in numbers, so another separator that fits is likelier.
            fits.append(((width > 1, round(regularity - faults, 2), separator != ","), grid))
            if not faults and (regularity == 1 or '\\"' not in text):
                break
    return max(fits, key=lambda fit: fit[0])[1]


def _sheet(content: bytes) -> Grid:
    # Building the reader reports a missing extra, so it comes before the imports that need one.
    limits = plan_of({"reader": "excel", "imports": {"any": "$source"}}).reader.options
    from scrapeflow.readers.excel.book import Workbook
    from scrapeflow.readers.excel.rows import cell_text

    book = Workbook(content, limits.max_bytes, limits.max_cells)
    sheets = {name: book.sheet(name) for name in book.visible or book.names}
    name = max(sheets, key=lambda own: sheets[own].size)
    rows = _filled(list(map(cell_text, row)) for row in sheets[name].rows(_ROWS_SAMPLED))
    if len(sheets) == 1:
        return Grid("excel", {}, rows)
    return Grid(
        "excel", {"sheet": name}, rows, note=f'of {len(sheets)} sheets, this is the largest: "{name}"'
    )


def _table(document: Document) -> Grid:
    reader = plan_of({"reader": "html", "imports": {"any": "$source"}}).reader
    page = reader.load(document)
    everything = list(map(HtmlTable, page.root.select("table")))
    # A table around tables, without a header, is the page's layout.
    tables = [t for t in everything if len(t.rows) > 1 and (t.marked or not t.element.select_one("table"))]
    if not tables:
        raise BadValue("it has no table; name the values that you want with --example NAME=VALUE")
    table = max(tables, key=lambda own: (own.marked > 0, len(own.element.select("td"))))
    rows = _filled(
        ["" if cell is None else " ".join(inner_text(cell).split()) for cell in row]
        for row in table.cells(table.rows[:_ROWS_SAMPLED])
    )
    if len(everything) == 1:
        return Grid("table", {}, rows, table.marked, locale=declared_locale([page]))
    trial = Trial(reader, [Sample(page, page.root)])
    routes = sorted(
        StructurePaths(FieldHints("")).routes(page.root, table.element), key=lambda route: route.cost
    )
    path = next(route.path for route in routes if trial.matches(route.path) == [[table.element]])
    note = f"of {len(everything)} tables, this is the largest, on line {table.element.source_line}"
    return Grid("table", {"table": path}, rows, table.marked, note, declared_locale([page]))


def _is_value(text: str) -> bool:
    return re.fullmatch(r"\W{0,3}\d[\d\W]*(?:T[\d:.+Z-]+|[eE][-+]?\d+)?", text.strip()) is not None


def _are_years(cells: list[str]) -> bool:
    years = [int(cell) for cell in cells if re.fullmatch(r"(19|20)\d\d", cell.strip())]
    steps = {later - earlier for earlier, later in pairwise(years)}
    return len(steps) == 1 and 0 < abs(steps.pop()) <= 10 and len(years) == sum(map(_is_value, cells))


def _without_titles(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    width, _ = usual_width(cells for _, cells in rows)
    filled = [len({cell.strip() for cell in cells} - {""}) for _, cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    for row, count in zip(rows, filled, strict=True):
        # A sparse row of numbers is data; a title has words.
        is_full = count > max(usual / 2, width > 2) or all(map(_is_value, filter(None, row[1])))
        if abs(len(row[1]) - width) <= (width > 2) and is_full:
            yield row


def find_header(grid: Grid) -> tuple[int, list[str] | None]:
    """How many lines or rows stand above the table proper, and its names if it has a header."""
    rows = list(_without_titles(grid.rows)) or grid.rows
    start, first = rows[0]
    if marked := [cells for number, cells in rows if number < grid.header_rows]:
        return start, joined_names(marked)
    values = [cell for cell in first if _is_value(cell)]
    heads_values = any(
        name.strip() and not _is_value(name) and any(below) and all(map(_is_value, filter(None, below)))
        for name, *below in zip(*(cells for _, cells in rows[:20]), strict=False)
    )
    return start, first if not values or heads_values or _are_years(first) else None
