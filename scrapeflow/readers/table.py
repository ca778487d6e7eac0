"""The reader of HTML tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import Any

from scrapeflow.core.columns import Faults, as_lists, take
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue, ConfigError, Problem
from scrapeflow.core.nodes import TREES, select_from
from scrapeflow.core.options import option
from scrapeflow.core.path import CompileContext, Context, Language, Path
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.inner_text import inner_text, inner_texts
from scrapeflow.markup.tables import MOST_COLUMNS, Cells, HtmlTable, is_heading
from scrapeflow.readers.columns import ColumnKey
from scrapeflow.readers.grid import Grid, GridOptions, Header, HeaderFinder
from scrapeflow.readers.html import HtmlPage, HtmlReader

_HEADER_WITHIN = 25
_TYPED_MARKS = re.compile(r"(?:\[(?:[a-z]|(?:note |nb )?\d+)\]|[*†‡])(?=\s|\[|[*†‡]|$)")


@dataclass
class _TablePage(HtmlPage):
    columns: Any = None

    @cached_property
    def positions(self) -> dict[Any, int]:
        return dict(zip(self.items, count()))


class TableReader(HtmlReader):
    """An HTML table; a path is a column's index or header name, and gives the cell."""

    class Options(HtmlReader.Options, GridOptions):
        table: str | None = option(None, "A path to it; by default the one with the columns.")
        max_columns: int = option(MOST_COLUMNS, "The most that spans may make.", gt=0)

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self._finder = HeaderFinder(options, "table")
        self._nodes = _NodeLanguage(super().compile_path)
        try:
            self._tables = self._nodes.compile_path(options.table or "css:table")
        except ValueError as error:
            raise ConfigError([Problem("table", str(error))]) from None

    @property
    def one_item_per_document(self) -> bool:
        return False

    @property
    def node_language(self) -> Language:
        return self._nodes

    def compile_path(self, path: Any) -> Path:
        if isinstance(path, str) and path.startswith(("css:", "xpath:")):
            return self._nodes.compile_path(path)
        return _Cell(self._finder.add(path))

    def load(self, document: Document) -> Page:
        page = super().load(document)
        header = self._header(self._candidates(page))
        table: HtmlTable = header.grid.source
        positions = self._finder.positions(header, document.source)
        rows, cells, faults = self._records(table, header)
        width = max(positions.values(), default=0) + 1
        if min(map(len, cells), default=width) < width:
            cells = [row + [None] * (width - len(row)) for row in cells]
        titles = [inner_text(table.caption)] if table.caption is not None else []
        return _TablePage(
            document,
            rows,
            page.root,
            faults,
            preamble="\n".join(titles + header.preamble),
            configured_url=self.options.base_url,
            columns={key: list(map(itemgetter(position), cells)) for key, position in positions.items()},
        )

    def _candidates(self, page: Page) -> list[HtmlTable]:
        found = as_lists([select_from(page.root, self._tables, page)])[0]
        if self.options.table and [getattr(node, "tag", None) for node in found] != ["table"]:
            matches = "something else" if len(found) == 1 else f"{len(found)} times"
            message = f'"table" must match one <table>, and {self.options.table} matches {matches}'
            raise BadValue(message, "many_matches" if len(found) > 1 else "no_match")
        return [HtmlTable(element, self.options.max_columns) for element in found]

    def _header(self, tables: list[HtmlTable]) -> Header:
        # Reading cells is slow, and most of a page's tables can be ruled out by a word.
        word = max(re.findall(r"[a-z]+", " ".join(self._finder.wanted.names.values())) or [""], key=len)
        likely = [t for t in tables if word in t.element.text.casefold()] if len(tables) > 1 else tables
        for candidates, with_marks in ((likely, True), (tables, False)):
            starts = self._expanded(candidates, self.options.skip + _HEADER_WITHIN)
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
            reaches_down,
            table.marked,
        )

    def _records(self, table: HtmlTable, header: Header) -> tuple[list[Any], list[Cells], Faults]:
        """The rows below the header, without those that are empty, a heading, or the header again."""
        rows, [cells] = table.rows, self._expanded([table])
        repeats = {"".join(row.text.split()) for row in table.rows[header.start : header.end]}
        lengths = set(map(len, repeats))
        letters = [sorted(text) for text in repeats]
        width = len(header.names) if header.names else max(map(len, header.grid.rows))

        def is_one_cell(number: int) -> bool:
            own = cells[number]
            return len(own) > 1 and own[0] is own[-1] and own[0] is not None

        def texts_of(number: int) -> list[str]:
            own = cells[number]
            texts = [
                "" if cell in (None, left) else inner_text(cell)
                for cell, left in zip(own, [None, *own], strict=False)
            ]
            return texts + [""] * (width - len(own))

        def is_record(number: int) -> bool:
            row = rows[number]
            if not (text := "".join(row.text.split())):
                return row.select_one("img,a,input,svg,[class]:not(td,th,br)") is not None
            if len(text) in lengths:
                if text in repeats:
                    return width == 1 and not is_heading(row)
                if sorted(text) in letters:
                    self._finder.check_repeat(header, texts_of(number), row.source_line)
            return not (is_one_cell(number) and is_heading(row))

        kept, faults = self._finder.records(
            list(filter(is_record, range(header.end, len(rows)))),
            lambda number: is_one_cell(number) and len(cells[number]) >= width > 1,
            texts_of,
        )
        return take(rows, kept), take(cells, kept), faults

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


def _without_marks(cell: Any) -> str:
    """A header cell's text without its footnote marks: [1], *, and superscripts but plain ones, as in km²."""

    def marks(copy: Any) -> list[Any]:
        return [
            sup for sup in copy.select("sup") if sup.select_one("a") is not None or not sup.text.isalnum()
        ]

    text = inner_text(cell if cell.select_one("sup") is None else TREES[type(cell)].without(cell, marks))
    return _TYPED_MARKS.sub("", text)


@dataclass(eq=False)
class _NodeLanguage:
    compile: Any

    def compile_path(self, path: Any) -> Path:
        compiled: Path = self.compile(path)
        return compiled


class _Cell(Path):
    shape = Shape(RawNode)

    def __init__(self, key: ColumnKey) -> None:
        self._key = key

    def column(self, context: Context) -> Sequence[Any]:
        page = context.page
        assert isinstance(page, _TablePage)
        cells: list[Any] = page.columns[self._key]
        return (
            cells
            if context.items is page.items
            else take(cells, map(page.positions.__getitem__, context.items))
        )
