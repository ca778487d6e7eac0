"""The base class of readers whose records are numbered rows."""

from collections.abc import Sequence
from typing import Any

from scrapeflow.core.columns import take
from scrapeflow.core.document import Document, Page
from scrapeflow.core.path import CompileContext, Context, Path
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape
from scrapeflow.readers.tabular.columns import ColumnKey, WantedColumns
from scrapeflow.readers.tabular.table import Table


class TabularReader(Reader):
    """A format implements `read_table`. A page's root is then the Table, and its items are row numbers."""

    cell_shape = Shape()

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self.wanted = WantedColumns(options.header)

    def read_table(self, document: Document) -> Table | None:
        """None for a document with no rows at all.

        Find the header in a `Grid` of the first rows with `HeaderFinder(self.wanted, ...)`, and give it to
        `Table` with the `Rows` below it. The reader's `Options` must extend `TabularOptions`.
        """
        raise NotImplementedError

    def compile_path(self, path: Any) -> Path:
        return Cell(self.wanted.add(path), self.cell_shape)

    def load(self, document: Document) -> Page:
        if (table := self.read_table(document)) is None:
            return Page(document, [])
        skipped: set[object] = set(range(table.skipped))
        return Page(document, table.records, table, table.faults, table.header.preamble, skipped=skipped)

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        if not items or type(items[0]) is not int:
            return super().lines_of(page, items)
        lines: Sequence[int | None] = page.root.rows.lines
        return lines if items == range(len(lines)) else take(lines, items)

    def raw_of(self, page: Page, item: Any) -> str | None:
        return str(page.root.rows.raw(item) if type(item) is int else item)


class Cell(Path):
    def __init__(self, key: ColumnKey, shape: Shape) -> None:
        self.key, self.shape = key, shape

    def column(self, context: Context) -> Sequence[Any]:
        table: Table | None = context.page.root
        return table.cells(self.key, context.items) if table else []
