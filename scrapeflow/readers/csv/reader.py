"""The CSV reader and its options."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.columns import listed
from scrapeflow.core.document import Document, Page
from scrapeflow.core.options import checks, option
from scrapeflow.core.path import CompileContext, Context, Path
from scrapeflow.core.shape import Shape
from scrapeflow.readers.csv.layout import Layout, LayoutFinder
from scrapeflow.readers.csv.rows import CsvRows
from scrapeflow.readers.csv.text_reader import TextReader
from scrapeflow.readers.tabular.options import MOST, TabularOptions
from scrapeflow.readers.tabular.reader import TablePage
from scrapeflow.readers.tabular.table import TableBody
from scrapeflow.values.separators import one_character


class CsvReader(TextReader):
    """Delimited text; a path is a column's index or header name."""

    suffixes, media_types = FORMATS["csv"]

    class Options(TabularOptions):
        separator: str | None = option(None, "The character between cells; by default it is found.")
        quote: str | None = option(
            '"', 'The character around a quoted cell, or "" if quotes are plain text.', max_length=1
        )
        escape: str | None = option(
            "", "The character before a quote inside quotes; by default that quote is doubled.", max_length=1
        )
        ragged: Literal["error", "pad"] = option(
            "error",
            'A row of the wrong length is a bad record; "pad" fills short ones and accepts long ones.',
        )
        columns: bool = option(
            False, "Whether a file is one record, in which each path gives a whole column."
        )
        max_cell: int = option(
            16_000_000, "The most characters in a quoted cell, and in each of the first lines.", gt=0, le=MOST
        )

        @checks("separator")
        def _one_character(cls, separator: str | None) -> str | None:
            return None if separator is None else one_character(separator)

        @checks("quote", "escape")
        def _null_is_none(cls, character: Any) -> Any:
            return "" if character is None else character

        def __post_init__(self) -> None:
            if self.separator in (self.quote, self.escape):
                raise ValueError("the separator can't be the quote or the escape too")

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self._finder = LayoutFinder(options, self.wanted)
        if options.columns:
            self.part_size = sys.maxsize

    @property
    def one_item_per_document(self) -> bool:
        return bool(self.options.columns)

    def compile_path(self, path: Any) -> Path:
        cell = super().compile_path(path)
        return _WholeColumn(cell) if self.options.columns and path != "$sheet" else cell

    def find_layout(self, source: str, lines: list[str]) -> Layout | None:
        return self._finder.find(source, lines)

    def table_of(self, part: Document, options: Any) -> TableBody:
        rows = CsvRows(part.content, part.first_line, part.layout, pad=options.ragged == "pad")
        return TableBody(rows, part.layout.header, self.wanted, options, has_footer=False)

    def read_table(self, document: Document) -> TableBody | None:
        if (table := super().read_table(document)) and isinstance(table.rows, CsvRows):
            table.rows.keep_only(table.header.columns.used)
        return table

    def load(self, document: Document) -> Page:
        page = super().load(document)
        if not self.options.columns:
            return page
        for position, fault in page.faults.items():
            item = page.items[position]
            fault.line, fault.raw = super().lines_of(page, [item])[0], super().raw_of(page, item)
            raise fault
        return replace(page, items=[0])

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        return [None] * len(items) if self.options.columns else super().lines_of(page, items)

    def raw_of(self, page: Page, item: Any) -> str | None:
        return page.text if self.options.columns else super().raw_of(page, item)

    def labels_of(self, page: Page, items: Sequence[Any]) -> Sequence[str]:
        return () if self.options.columns else super().labels_of(page, items)

    def place_of(self, page: Page, item: Any) -> str:
        return "" if self.options.columns else super().place_of(page, item)


class _WholeColumn(Path):
    shape = Shape(str, 1)

    def __init__(self, cell: Path) -> None:
        self._cell = cell

    def column(self, context: Context) -> Sequence[Any]:
        page = context.page
        items = page.records.items if isinstance(page, TablePage) and page.records else []
        return [listed(self._cell.column(Context(page, items, items)))] * len(context.items)
