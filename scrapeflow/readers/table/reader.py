"""The reader of HTML tables."""

import re
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from scrapeflow.core.columns import as_lists, take
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, ConfigError, Problem
from scrapeflow.core.nodes import TREES, select_from
from scrapeflow.core.options import option
from scrapeflow.core.path import CompileContext, Context, Language, Path
from scrapeflow.core.reader import TABLE_VARIABLES
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.inner_text import inner_text, inner_texts
from scrapeflow.markup.tables import MOST_COLUMNS, Cells, HtmlTable
from scrapeflow.readers.html import HtmlPage, HtmlReader
from scrapeflow.readers.table.rows import HtmlRows, texts_of
from scrapeflow.readers.tabular.columns import WantedColumns, normal_name
from scrapeflow.readers.tabular.header import Grid, HeaderFinder, HeaderPlace
from scrapeflow.readers.tabular.options import SpanningOptions
from scrapeflow.readers.tabular.reader import Cell, TablePage
from scrapeflow.readers.tabular.records import Records
from scrapeflow.readers.tabular.table import TableBody

_HEADER_WITHIN = 25
_TYPED_MARKS = re.compile(r"(?:\[(?:[a-z]|(?:note |nb )?\d+)\]|[*†‡])(?=\s|\[|[*†‡]|$)")


@dataclass
class _TablePage(HtmlPage, TablePage):
    """Its items are the <tr> elements of the table's records or, with `unpivot`, numbers."""

    @cached_property
    def _by_element(self) -> dict[Any, int]:
        return dict(zip(self.records.table.rows.elements, count()))

    def numbers(self, items: Sequence[Any]) -> Sequence[int]:
        if items is self.items:
            numbers: Sequence[int] = self.records.items
            return numbers
        return [self._by_element.get(item, item) for item in items]

    def elements(self, items: Sequence[Any]) -> Sequence[Any]:
        if not items or type(items[0]) is not int:
            return items
        return take(self.records.table.rows.elements, self.records.rows_of(items))


class TableReader(HtmlReader):
    """An HTML table; a path is a column's index or header name, and gives the cell."""

    path_language = ""
    own_variables = TABLE_VARIABLES

    class Options(HtmlReader.Options, SpanningOptions):
        table: str | None = option(
            None, "A path to the table; by default the one whose header has the columns."
        )
        max_columns: int = option(MOST_COLUMNS, "The most columns, with spans filled in.", gt=0)

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self.wanted = WantedColumns(options, options.header)
        self._finder = HeaderFinder(self.wanted, "table", options.header_rows)
        self._nodes = _NodeLanguage(self)
        self._first_rows = (options.skip or 0) + 2 * _HEADER_WITHIN
        try:
            self._tables = self._compiled(options.table or "css:table")
        except ValueError as error:
            raise ConfigError([Problem("table", str(error))]) from None

    @property
    def one_item_per_document(self) -> bool:
        return False

    @property
    def node_language(self) -> Language:
        return self._nodes

    @property
    def splits(self) -> bool:
        options = self.options
        ties_rows = options.fill_down or options.banners == "section" or options.skip_footer
        # A subclass may repair the page, which it must see whole.
        return type(self) is TableReader and not ties_rows and not self._looks_outside_rows

    def _rows_to_share(self, page: Page) -> Sequence[Any]:
        rows = self._table(page).rows
        assert isinstance(rows, HtmlRows)
        # A row without cells of its own may be one that a span from above reaches.
        is_reached = any(not len(row) and rows.row(number) for number, row in enumerate(rows.elements))
        return [] if is_reached else rows.elements

    def compile_each(self, path: Any) -> Path:
        return self.compile_path(path)

    def compile_path(self, path: Any) -> Path:
        if isinstance(path, str) and path.startswith(("css:", "xpath:")):
            from_row = self._nodes.compile_path(path)
            return _FromRow(from_row) if self.options.unpivot else from_row
        return Cell.compile(path, self.wanted, self.options, Shape(RawNode))

    def load(self, document: Document) -> Page:
        page = super().load(document)
        table = self._table(page)
        assert isinstance(table.rows, HtmlRows)
        records = Records.of(table)
        if document.views and not records.items:
            # A browser saw the rows in the page's earlier states, which are read from any item of it.
            return page
        return _TablePage(
            document,
            records.items if self.options.unpivot else take(table.rows.elements, records.items),
            page.root,
            records.faults,
            preamble=table.header.preamble,
            configured_url=self.options.base_url,
            skipped=set(range(table.skipped)),
            records=records,
        )

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        return super().lines_of(page, page.elements(items) if isinstance(page, _TablePage) else items)

    def raw_of(self, page: Page, item: Any) -> str | None:
        return super().raw_of(page, page.elements([item])[0] if isinstance(page, _TablePage) else item)

    def labels_of(self, page: Page, items: Sequence[Any]) -> Sequence[str]:
        return page.labels_of(items) if isinstance(page, _TablePage) else ()

    def place_of(self, page: Page, item: Any) -> str:
        return page.place_of(page.numbers([item])[0]) if isinstance(page, _TablePage) else ""

    def read_table(self, document: Document) -> TableBody:
        """With the cells' texts in place of their elements."""
        return self._table(super().load(document), as_text=True)

    def _table(self, page: Page, *, as_text: bool = False) -> TableBody:
        span = self._header(self._candidates(page))
        header, table = self._finder.header(span, page.document.source), span.grid.table
        # Tables that only hold the rows follow one that only holds the header.
        is_header_only = span.end and not any(row.text.strip() for row in table.rows[span.end :])
        tables = [table, *table.continuations()] if is_header_only else [table]
        elements = [row for part in tables for row in part.rows]
        cells = [row for part in self._expanded(tables) for row in part]
        width = len(span.names) if span.names else max(map(len, span.grid.rows))
        if len(tables) > 1:
            _check_width(span, cells[len(table.rows) :], tables[1])
        titles = [inner_text(table.caption)] if table.caption is not None else []
        header = header._replace(
            rows=list(map(texts_of, cells[span.start : span.end])),
            preamble="\n".join(filter(None, [*titles, header.preamble])),
        )
        cut = page.document.layout
        own = cut.own_rows if cut else slice(None)
        rows = HtmlRows(elements[span.end :][own], cells[span.end :][own], width, as_text=as_text)
        if cut:
            rows.lines, rows.has_start, rows.has_end = cut.in_input(rows.lines), cut.has_start, cut.has_end
            header = header if cut.has_start else header._replace(skipped=0)
        return TableBody(rows, header, self.wanted, self.options)

    def _candidates(self, page: Page) -> list[HtmlTable]:
        found = as_lists([select_from(page.root, self._tables, page)])[0]
        if self.options.table and [getattr(node, "tag", None) for node in found] != ["table"]:
            matches = "something else" if len(found) == 1 else f"{len(found)} times"
            message = f'"table" must match one <table>, and {self.options.table} matches {matches}'
            raise BadValue(message, "many_matches" if len(found) > 1 else "no_match")
        return [HtmlTable(element, self.options.max_columns) for element in found]

    def _header(self, tables: list[HtmlTable]) -> HeaderPlace:
        # Reading cells is slow, and most of a page's tables can be ruled out by a word.
        sure = [key.names[0] for key in self.wanted.named if len(key.names) == 1 and not key.is_optional]
        word = max(re.findall(r"[a-z]+", normal_name(" ".join(sure))) or [""], key=len)
        likely = [t for t in tables if word in t.element.text.casefold()] if len(tables) > 1 else tables
        for candidates, with_marks in ((likely, True), (tables, False)):
            starts = self._expanded(candidates, (self.options.skip or 0) + _HEADER_WITHIN)
            grids = [self._grid(*pair, with_marks) for pair in zip(candidates, starts, strict=True)]
            if header := self._finder.choose(grids):
                return header
        raise self._finder.missing(grids)

    def _grid(self, table: HtmlTable, placed: list[Cells], with_marks: bool) -> Grid:
        cells = list(dict.fromkeys(cell for row in placed for cell in row if cell is not None))
        texts = dict(
            zip(cells, inner_texts(cells) if with_marks else map(_without_marks, cells), strict=True)
        )

        def reaches_down(row: int, column: int) -> bool:
            pair = [cells[column] for cells in placed[row : row + 2] if column < len(cells)]
            return len(pair) == 2 and pair[0] is not None and pair[0] is pair[1]

        return Grid(
            f"line {table.element.source_line}",
            table,
            [["" if cell is None else texts[cell] for cell in row] for row in placed],
            [row.source_line for row in table.rows[: len(placed)]],
            self.options.skip or 0,
            reaches_down,
            table.marked,
        )

    def _expanded(self, tables: list[HtmlTable], count: int | None = None) -> list[list[Cells]]:
        """The first rows of each table, or all. The limit is on the tables together."""
        expanded: list[list[Cells]] = []
        left = self.options.max_cells
        for table in tables:
            expanded.append([])
            for cells in table.cells(table.rows[:count]):
                expanded[-1].append(cells)
                if (left := left - len(cells)) < 0:
                    message = f"with spans expanded there are more than {self.options.max_cells} cells"
                    line = table.element.source_line
                    raise BadValue(f'{message}; raise the reader\'s "max_cells"', "too_large", line=line)
        return expanded


def _check_width(header: HeaderPlace, cells: list[Cells], body: HtmlTable) -> None:
    """A header may end in a spare cell above the scroll bar."""
    names, width = header.names or [], max(map(len, cells))
    if width > len(names) or any(names[width:]):
        message = f"the header's table has no rows, and the next one has {width} columns for its {len(names)}"
        advice = 'choose that one with the reader\'s "table", and read it by index'
        raise BadValue(f"{message}; {advice}", "missing_column", line=body.element.source_line)


def _without_marks(cell: Any) -> str:
    """A header cell's text without its footnote marks: [1], *, and superscripts but plain ones, as in km²."""

    def marks(copy: Any) -> list[Any]:
        return [
            sup for sup in copy.select("sup") if sup.select_one("a") is not None or not sup.text.isalnum()
        ]

    text = inner_text(cell if cell.select_one("sup") is None else TREES[type(cell)].without(cell, marks))
    return _TYPED_MARKS.sub("", text)


class _NodeLanguage:
    path_language = "xpath"

    def __init__(self, reader: TableReader) -> None:
        self._reader = reader

    def __copy__(self) -> "_NodeLanguage":
        return _NodeLanguage(copy(self._reader))

    def compile_path(self, path: Any) -> Path:
        return HtmlReader.compile_path(self._reader, path)

    def will_search_for(self, names: Collection[str]) -> None:
        """A pattern or a query may look anywhere."""
        self._reader.will_search_for(names)
        self._reader.needs_whole_document()


class _FromRow(Path):
    """A path that starts from the <tr> of an unpivoted cell."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.shape, self.language, self.only_selects = path.shape, path.language, path.only_selects

    def column(self, context: Context) -> Sequence[Any]:
        assert isinstance(context.page, _TablePage)
        return self._path.column(replace(context, items=context.page.elements(context.items)))
