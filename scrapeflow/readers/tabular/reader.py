"""The base class of readers whose records are numbered rows, and the paths to their cells."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any, ClassVar

from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.document import Document, Page
from scrapeflow.core.path import CompileContext, Context, Path
from scrapeflow.core.reader import TABLE_VARIABLES, Reader
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.readers.tabular.columns import Named, WantedColumns
from scrapeflow.readers.tabular.records import Key, Records
from scrapeflow.readers.tabular.table import TableBody


@dataclass
class TablePage(Page):
    records: Any = field(default=None, kw_only=True)
    """`Records` or `SheetRecords`; None if the document has no rows."""

    def numbers(self, items: Sequence[Any]) -> Sequence[int]:
        """The items as `records` knows them."""
        return items

    def labels_of(self, items: Sequence[Any]) -> Sequence[str]:
        return self.records.labels(items) if self.records and items and type(items[0]) is int else ()

    def place_of(self, item: Any) -> str:
        return ", ".join(self.records.place(item)) if self.records and type(item) is int else ""


@dataclass(frozen=True)
class Cell(Path):
    """A path to a column, or one of `TABLE_VARIABLES`."""

    key: Key
    shape: Shape
    has_link: bool = False
    is_optional: bool = False

    @staticmethod
    def compile(path: Any, wanted: WantedColumns, options: Any, shape: Shape) -> "Cell":
        """`shape` is that of the format's cells."""
        if path not in (*TABLE_VARIABLES, "$preamble"):
            key = wanted.add(path)
            return Cell(key, shape, is_optional=isinstance(key, Named) and key.is_optional)
        if path == "$section" and options.banners != "section":
            raise ValueError('$section needs "banners": "section" in the reader')
        if path in ("$column", "$cell") and not options.unpivot:
            raise ValueError(f'{path} needs the reader\'s "unpivot"')
        return Cell(path, shape if path == "$cell" else Shape(str))

    def as_nodes(self) -> Path:
        return replace(self, shape=Shape(RawNode)) if self.has_link else self

    def column(self, context: Context) -> Sequence[Any]:
        page = context.page
        if not isinstance(page, TablePage) or page.records is None:
            return [None] * len(context.items)
        # Below `each`, the items may be parts of a row.
        items = page.numbers(context.outermost.items)
        values: Sequence[Any] = page.records.values(self.key, items, as_nodes=self.shape.type is RawNode)
        return values


class TabularReader(Reader):
    """A format implements `read_table`. Its pages' items are then numbers, which `Records` explains."""

    own_variables: ClassVar[tuple[str, ...]] = TABLE_VARIABLES
    cell_shape = Shape()
    """The type of a cell: any by default, and `Shape(str)` for a text format."""
    names_are_in_rows: ClassVar[bool] = True
    """False where the columns have names whether or not there is a header."""

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self.wanted = WantedColumns(options, options.header if self.names_are_in_rows else True)

    def read_table(self, document: Document) -> TableBody | None:
        """None for a document with no rows at all.

        1. Put the first rows into a `Grid`.
        2. Have a `HeaderFinder` `find` the header's place in it; if there is none, raise its `missing`.
        3. Return a `TableBody` of the finder's `header` and the `Rows` from the place's `end`.

        The reader's `Options` must extend `TabularOptions`.
        """
        raise NotImplementedError

    def compile_path(self, path: Any) -> Path:
        return Cell.compile(path, self.wanted, self.options, self.cell_shape)

    def load(self, document: Document) -> Page:
        if (table := self.read_table(document)) is None:
            return TablePage(document, [])
        return page_of(document, Records.of(table), [table])

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        if not isinstance(page, TablePage) or not items or type(items[0]) is not int:
            return super().lines_of(page, items)
        lines: Sequence[int | None] = page.records.values("$line", items)
        return lines

    def raw_of(self, page: Page, item: Any) -> str | None:
        return str(page.records.raw(item) if isinstance(page, TablePage) and type(item) is int else item)

    def labels_of(self, page: Page, items: Sequence[Any]) -> Sequence[str]:
        return page.labels_of(items) if isinstance(page, TablePage) else ()

    def place_of(self, page: Page, item: Any) -> str:
        return page.place_of(item) if isinstance(page, TablePage) else ""


def page_of(document: Document, records: Any, tables: list[TableBody]) -> TablePage:
    skipped: set[object] = set(range(sum(table.skipped for table in tables)))
    preamble = tables[0].header.preamble
    return TablePage(
        document, records.items, tables, records.faults, preamble, skipped=skipped, records=records
    )
