"""The CSV reader: its options, its paths, and the cutting of a large file into parts."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from scrapeflow.core.columns import listed, take
from scrapeflow.core.document import Document, Page
from scrapeflow.core.encoding import decode_stream
from scrapeflow.core.errors import BadValue
from scrapeflow.core.options import checks, option
from scrapeflow.core.path import CompileContext, Context, Path
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape
from scrapeflow.readers.columns import ColumnKey, WantedColumns
from scrapeflow.readers.csv.dialect import count_lines, lines_of
from scrapeflow.readers.csv.layout import Layout, LayoutFinder
from scrapeflow.readers.csv.table import Table
from scrapeflow.values.separators import one_character

_PART_SIZE = 400_000
_MOST = 2**31 - 1
_HEADER_WITHIN = 200_000


class CsvReader(Reader):
    """Delimited text; a path is a column's index or header name."""

    suffixes = (".csv", ".tsv", ".tab", ".psv", ".txt")

    class Options(Reader.Options):
        separator: str | None = option(None, "By default ; or else , tab or |.")
        quote: str | None = option('"', '"" if quotes are plain text.', max_length=1)
        escape: str | None = option("", "Such as \\. By default quotes are doubled.", max_length=1)
        header: bool | None = option(None, "Whether a file read by index has a header row.")
        skip: int | None = option(None, "Lines to pass over at the start.", ge=0, le=_MOST)
        skip_footer: int | None = option(None, "Lines to pass over at the end.", ge=0, le=_MOST)
        ragged: Literal["error", "pad"] = option("error", "For rows of the wrong length.")
        columns: bool = option(False, "One record per file, each path a whole column.")
        max_cell: int = option(16_000_000, "The most characters in a quoted cell.", gt=0, le=_MOST)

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
        self._wanted = WantedColumns()
        self._finder = LayoutFinder(options, self._wanted)

    @property
    def one_item_per_document(self) -> bool:
        return bool(self.options.columns)

    @property
    def splits(self) -> bool:
        return True

    @property
    def splits_small_inputs(self) -> bool:
        # Where columns go by index, one process must compare all the headers.
        return bool(self._wanted.indexes) or type(self).split is not CsvReader.split

    def compile_path(self, path: Any) -> Path:
        key = self._wanted.add(path)
        if isinstance(key, str) and self.options.header is False:
            raise ValueError('a column has no name when "header" is false; use its index')
        return _WholeColumn(key) if self.options.columns else _Cell(key)

    def split(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        texts = decode_stream(blocks, document.encoding)
        size = sys.maxsize if self.options.columns else _PART_SIZE
        parts = self._parts(document, texts, size)
        # Bytes reach a worker, and are split there, without a further conversion.
        return (replace(part, content=part.text.encode(), encoding=None) for part in parts)

    def _parts(self, document: Document, texts: Iterator[str], size: int) -> Iterator[Document]:
        if self.options.skip_footer:
            texts = _without_last_lines(texts, self.options.skip_footer)
        text = ""
        for more in texts:
            text += more
            if len(text) > _HEADER_WITHIN and count_lines(text) > (self.options.skip or 0) + 1:
                break
        layout, text = self._read_head(document.source, text)
        if layout is None:
            # What came so far was blank, which doesn't prove that the rest is.
            rest = next(filter(str.strip, texts), None)
            if rest is not None:
                raise BadValue(f'its first {len(text)} characters hold no row; set "skip"', "bad_input")
            if self._wanted.names:
                skips = self.options.skip or self.options.skip_footer
                cause = '"skip" and "skip_footer" leave nothing of it' if skips else "it is empty"
                raise BadValue(f"{cause}: there is not even a header", "empty_input")
            yield replace(document, content="", layout=False)
            return
        line, pending, wanted = layout.data_line + 1, [text], size
        for more in texts:
            pending.append(more)
            if sum(map(len, pending)) <= wanted:
                continue
            text, start = "".join(pending), 0
            while end := layout.dialect.record_end(text, start, start + size):
                yield _part(document, text[start:end], line, layout)
                line, start = line + count_lines(text[start:end]), end
            pending = [text[start:]]
            # A rest that can't be cut yet waits until it has doubled, which keeps the work linear.
            wanted = max(size, 2 * len(pending[0]))
        if self._wanted.names and self.options.skip_footer is None:
            layout = replace(layout, may_end_in_total=True)
        yield _part(document, "".join(pending), line, layout)

    def _read_head(self, source: str, text: str) -> tuple[Layout | None, str]:
        """The layout, and the text after the header."""
        enough = _HEADER_WITHIN if not self.options.skip else len(text)
        lines = lines_of(text[:enough])
        if len(text) > enough:
            lines = lines[:-1] if len(lines) > 50 else lines_of(text)
        layout = self._finder.find(lines)
        if layout is None:
            return None, text
        if layout.header is not None:
            self._wanted.check_order(source, layout.header)
        return layout, text[sum(map(len, lines[: layout.data_line])) :]

    def load(self, document: Document) -> Page:
        part = document
        if document.layout is None:
            part = next(self._parts(document, iter([document.text]), sys.maxsize))
        if not part.layout:
            return Page(document, [0] if self.options.columns else [])
        table = Table(part.content, part.first_line, part.layout, self.options.ragged == "pad")
        page = Page(document, range(len(table.lines)), table, table.faults, part.layout.preamble)
        if not self.options.columns:
            return page
        for row, fault in table.faults.items():
            fault.line, fault.raw = table.lines[row], table.raw(row)
            raise fault
        return replace(page, items=[0])

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        if self.options.columns or not items or type(items[0]) is not int:
            return super().lines_of(page, items)
        lines: Sequence[int] = page.root.lines
        return lines if items == range(len(lines)) else take(lines, items)

    def raw_of(self, page: Page, item: Any) -> str | None:
        if self.options.columns:
            return page.text
        return str(page.root.raw(item) if type(item) is int else item)


class _Cell(Path):
    shape = Shape(str)

    def __init__(self, key: ColumnKey) -> None:
        self._key = key

    def column(self, context: Context) -> Sequence[Any]:
        table: Table = context.page.root
        return table.cells(table.layout.positions[self._key], context.items)


class _WholeColumn(_Cell):
    shape = Shape(str, 1)

    def column(self, context: Context) -> Sequence[Any]:
        table: Table | None = context.page.root
        return [listed(table.columns[table.layout.positions[self._key]]) if table else []] * len(
            context.items
        )


def _part(document: Document, text: str, line: int, layout: Layout) -> Document:
    if repeats := layout.repeats:
        repeats.refuse_another_order(text, line)
    return replace(document, content=text, first_line=line, layout=layout)


def _without_last_lines(texts: Iterator[str], count: int) -> Iterator[str]:
    """Hold back the last `count` lines, not counting empty ones at the very end, and drop them."""
    held = ""
    for text in texts:
        held += text
        end = len(held.rstrip(" \t\r\n;,|"))
        for _ in range(count):
            end = max(held.rfind("\n", 0, end), held.rfind("\r", 0, end), 0)
            end -= end > 0 and held[end - 1 : end + 1] == "\r\n"
            if not end:
                break
        yield held[:end]
        held = held[end:]
