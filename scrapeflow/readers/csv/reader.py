"""The CSV reader: its options, its paths, and the cutting of a large file into parts."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.columns import listed
from scrapeflow.core.document import Document, Page
from scrapeflow.core.encoding import decode_stream
from scrapeflow.core.options import checks, option
from scrapeflow.core.path import CompileContext, Context, Path
from scrapeflow.core.shape import Shape
from scrapeflow.readers.csv.parts import Cutter
from scrapeflow.readers.csv.rows import CsvRows
from scrapeflow.readers.tabular.options import MOST, TabularOptions
from scrapeflow.readers.tabular.reader import Cell, TabularReader
from scrapeflow.readers.tabular.table import Table
from scrapeflow.values.separators import one_character

_PART_SIZE = 400_000


class CsvReader(TabularReader):
    """Delimited text; a path is a column's index or header name."""

    suffixes, media_types = FORMATS["csv"]
    cell_shape = Shape(str)

    class Options(TabularOptions):
        separator: str | None = option(None, "By default ; or else , tab or |.")
        quote: str | None = option('"', '"" if quotes are plain text.', max_length=1)
        escape: str | None = option("", "Such as \\. By default quotes are doubled.", max_length=1)
        ragged: Literal["error", "pad"] = option("error", "For rows of the wrong length.")
        columns: bool = option(False, "One record per file, each path a whole column.")
        max_cell: int = option(16_000_000, "The most characters in a quoted cell.", gt=0, le=MOST)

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
        self._cutter = Cutter(options, self.wanted)

    @property
    def one_item_per_document(self) -> bool:
        return bool(self.options.columns)

    @property
    def splits(self) -> bool:
        return True

    @property
    def splits_small_inputs(self) -> bool:
        # Where columns go by index, one process must compare all the headers.
        return bool(self.wanted.indexes) or type(self).split is not CsvReader.split

    def compile_path(self, path: Any) -> Path:
        if self.options.columns:
            return _WholeColumn(self.wanted.add(path), Shape(str, 1))
        return super().compile_path(path)

    def split(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        texts = decode_stream(blocks, document.encoding)
        parts = self._cutter.parts(document, texts, sys.maxsize if self.options.columns else _PART_SIZE)
        # Bytes reach a worker, and are split there, without a further conversion.
        return (replace(part, content=part.text.encode(), encoding=None) for part in parts)

    def read_table(self, document: Document) -> Table | None:
        part = document
        if document.layout is None:
            part = next(self._cutter.parts(document, iter([document.text]), sys.maxsize))
        if not part.layout:
            return None
        rows = CsvRows(part.content, part.first_line, part.layout, pad=self.options.ragged == "pad")
        table = Table(rows, part.layout.header, self.wanted, self.options)
        rows.keep_only(table.header.positions.values())
        return table

    def load(self, document: Document) -> Page:
        page = super().load(document)
        if not self.options.columns:
            return page
        for position, fault in page.faults.items():
            number = page.items[position]
            fault.line, fault.raw = page.root.rows.lines[number], page.root.rows.raw(number)
            raise fault
        return replace(page, items=[0])

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        return [None] * len(items) if self.options.columns else super().lines_of(page, items)

    def raw_of(self, page: Page, item: Any) -> str | None:
        return page.text if self.options.columns else super().raw_of(page, item)


class _WholeColumn(Cell):
    def column(self, context: Context) -> Sequence[Any]:
        table: Table | None = context.page.root
        return [listed(table.cells(self.key, table.records)) if table else []] * len(context.items)
