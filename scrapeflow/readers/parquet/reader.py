"""The reader of Parquet files. A large one is cut into batches of rows, in Arrow's own format."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.readers.parquet.rows import ArrowRows
from scrapeflow.readers.tabular.header import Header
from scrapeflow.readers.tabular.options import RowOptions
from scrapeflow.readers.tabular.streamed import StreamedReader
from scrapeflow.readers.tabular.table import TableBody

_SIGNATURE = b"PAR1"
_PART_CELLS, _PART_BYTES = 100_000, 4_000_000


class _FileLayout(NamedTuple):
    header: Header
    has_start: bool
    has_end: bool


class ParquetReader(StreamedReader):
    """A Parquet file; a path is a column's index or name."""

    suffixes, media_types = FORMATS["parquet"]
    names_are_in_rows = False
    Options = RowOptions

    def parts(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        start = next(blocks, b"")
        # The file's index is at its end. Only a plain local file can be read from there without being held.
        is_local = document.path is not None and _starts_with(document.path, start)
        yield from self._parts(
            document, document.path if is_local else b"".join([start, *blocks]), is_whole=False
        )

    def read_table(self, document: Document) -> TableBody:
        if document.layout is None:
            content = document.content if isinstance(document.content, bytes) else b""
            document = next(self._parts(document, content, is_whole=True))
        return self.table_of(document, self.options)

    def table_of(self, part: Document, options: Any) -> TableBody:
        rows = ArrowRows(_unpacked(part), part.first_line)
        rows.has_start, rows.has_end = part.layout.has_start, part.layout.has_end
        return TableBody(rows, part.layout.header, self.wanted, options, has_footer=False)

    def tail_of(self, part: Document, share: float) -> Document:
        rows = _unpacked(part)
        start = int(len(rows) * (1 - share))
        return _part(part, rows.slice(start), part.first_line + start, part.layout._replace(has_start=False))

    def _parts(self, document: Document, source: str | bytes | None, *, is_whole: bool) -> Iterator[Document]:
        with _refusing_damage(), _opened(source) as file:
            names, count = file.schema_arrow.names, file.metadata.num_rows
            start = min(self.options.skip or 0, count)
            end = max(count - (self.options.skip_footer or 0), start)
            columns = self.wanted.among(document.source, names)
            header = Header([names], columns, "", skipped=count - (end - start))
            if is_whole or start == end:
                yield _part(
                    document,
                    file.read().slice(start, end - start),
                    start + 1,
                    _FileLayout(header, True, True),
                )
                return
            first = 0
            for batch in file.iter_batches(_batch_size(file.metadata), use_threads=False):
                own = range(max(first, start), min(first + len(batch), end))
                if own:
                    layout = _FileLayout(header, own.start == start, own.stop == end)
                    yield _part(document, batch.slice(own.start - first, len(own)), own.start + 1, layout)
                    header = header._replace(skipped=0)
                first += len(batch)


def _starts_with(path: str, start: bytes) -> bool:
    if not start or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(start)) == start


def _opened(source: str | bytes | None) -> Any:
    if isinstance(source, bytes) and not source.startswith(_SIGNATURE):
        raise (
            BadValue("it is no Parquet file", "bad_input")
            if source
            else BadValue("it is empty", "empty_input")
        )
    return pq.ParquetFile(
        pa.BufferReader(source) if isinstance(source, bytes) else source,
        # With a buffer, a row group is read in pieces.
        buffer_size=1 << 16,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",
    )


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise BadValue(
            f"the Parquet file is damaged, or is another kind of file: {error}", "bad_input"
        ) from None


def _batch_size(metadata: Any) -> int:
    """The batches are of one size, so that the last is not too short to show a total."""
    size = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
    count: int = metadata.num_rows
    parts = max(count * metadata.num_columns // _PART_CELLS, size // _PART_BYTES) + 1
    return -(-count // parts)


def _part(document: Document, rows: Any, first_line: int, layout: _FileLayout) -> Document:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        stream.write(rows)
    return replace(document, content=sink.getvalue().to_pybytes(), first_line=first_line, layout=layout)


def _unpacked(part: Document) -> Any:
    return pa.ipc.open_stream(part.content).read_all()
