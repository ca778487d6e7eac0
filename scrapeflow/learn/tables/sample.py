"""The first rows of a CSV file, a sheet or an HTML table."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, cast

from scrapeflow.core.builtins import READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, show
from scrapeflow.core.media import reader_of
from scrapeflow.core.signatures import refuse_other_format
from scrapeflow.learn.page_locale import declared_locale
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.trial import Trial, reader_named
from scrapeflow.markup.dom import Element
from scrapeflow.markup.inner_text import inner_text
from scrapeflow.markup.tables import HtmlTable
from scrapeflow.readers.csv.dialect import Dialect, lines_of
from scrapeflow.readers.csv.sampling import SEPARATORS, declared_separator, sample, usual_width, with_spacing
from scrapeflow.readers.tabular.rows import is_blank

_ROWS_SAMPLED = 200
_SAMPLE_SIZE = 1_000_000
_QUOTINGS: tuple[dict[str, str], ...] = ({}, {"escape": "\\"}, {"quote": ""})


class TableSample(NamedTuple):
    reader: str
    options: dict[str, Any]
    rows: list[tuple[int, list[str]]]
    """Those that are not blank, each with the number of lines or rows above it."""
    header_rows: int = 0
    """As far as the markup tells."""
    sheets: Sequence[str] = ()
    """Of a workbook, those that have these columns."""
    locale: str | None = None

    @property
    def summary(self) -> str:
        where = f"the sheet{'s' * (len(self.sheets) > 1)} {', '.join(map(show, self.sheets))}"
        text = " ".join(
            filter(None, max((cells for _, cells in self.rows[:5]), key=lambda own: len(set(own))))
        )
        return f"{where if self.sheets else 'the table'}, with {show(text[:60])}"

    @property
    def has_spans(self) -> bool:
        """Whether a merged cell stands in each of its places, and not only in the first."""
        return self.reader != "csv"


def samples_of(document: Document) -> list[TableSample]:
    """That of a CSV file, or one for each sheet of a workbook, the largest first. Raises BadValue."""
    content = document.content
    if not isinstance(content, str):
        refuse_other_format(content, READER_BY_SUFFIX)
        if reader_of(document) not in ("csv", "excel", None):
            raise BadValue("learn takes a page, JSON, a CSV file or a workbook")
    if isinstance(content, bytes) and reader_of(document) == "excel":
        samples = _sheets(content)
    else:
        samples = [_delimited(document.text[:_SAMPLE_SIZE])]
    if not any(own.rows for own in samples):
        raise BadValue("it has no rows")
    return [own for own in samples if own.rows]


def _filled(rows: Iterable[list[str]]) -> list[tuple[int, list[str]]]:
    return [(number, cells) for number, cells in enumerate(rows) if not is_blank(cells)]


def _delimited(text: str) -> TableSample:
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
            grid = TableSample(
                "csv", {"separator": separator, **quoting}, [(row.start, row.cells) for row in rows]
            )
            # Commas also stand in prose and in numbers, so another separator that fits is likelier.
            fits.append(((width > 1, round(regularity - faults, 2), separator != ","), grid))
            if not faults and (regularity == 1 or '\\"' not in text):
                break
    return max(fits, key=lambda fit: fit[0])[1]


def _sheets(content: bytes) -> list[TableSample]:
    # Building the reader reports a missing extra, so it comes before the imports that need one.
    limits = reader_named("excel").options
    from scrapeflow.readers.excel.book import Workbook
    from scrapeflow.readers.excel.rows import cell_text

    book = Workbook(content, limits.max_bytes, limits.max_cells)
    sheets = {name: book.sheet(name) for name in book.visible or book.names}
    return [
        TableSample(
            "excel",
            {"sheet": name} if len(sheets) > 1 else {},
            _filled(list(map(cell_text, row)) for row in sheets[name].rows(_ROWS_SAMPLED)),
            sheets=[name],
        )
        for name in sorted(sheets, key=lambda name: -sheets[name].size)
    ]


def path_in_page(page: Trial, element: Element) -> str:
    """The cheapest that finds only this element. `page` has the whole page as its sample."""
    routes = StructurePaths(FieldHints("")).routes(page.samples[0].root, element)
    paths = (route.path for route in sorted(routes, key=lambda route: route.cost))
    return next(path for path in paths if page.matches(path) == [[element]])


def table_sample(page: Trial, element: Element) -> TableSample:
    """`page` has the whole page as its sample."""
    table = HtmlTable(cast(Any, element))
    rows = _filled(
        ["" if cell is None else " ".join(inner_text(cell).split()) for cell in row]
        for row in table.cells(table.rows[:_ROWS_SAMPLED])
    )
    own, root = page.samples[0]
    grid = TableSample("table", {}, rows, table.marked, locale=declared_locale([own]))
    if len(root.select("table")) == 1:
        return grid
    return grid._replace(options={"table": path_in_page(page, element)})
