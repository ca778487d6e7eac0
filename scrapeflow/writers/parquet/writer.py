"""The Parquet writer."""

import pickle
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from scrapeflow.core.writer import Encoder
from scrapeflow.writers.parquet.columns import StatsByField, encode, joined_stats
from scrapeflow.writers.parquet.schema import fields_for, fitted_batch, metadata_for
from scrapeflow.writers.spooled import SpooledWriter

_ROW_GROUP_BYTES = 32 << 20
_OLD_ROWS_AT_ONCE = 4096


class ParquetWriter(SpooledWriter):
    """A Parquet file with typed columns, in which blocks are structs and lists are lists."""

    def examine(self, old: str | None) -> None:
        self._stats: StatsByField = {}
        self._batches = 0
        self._old: Any = None
        if old and self.options.mode == "append":
            try:
                # Spark's times would be read as nanoseconds, in which the year 9999 silently overflows.
                file = pq.ParquetFile(
                    old, pre_buffer=False, buffer_size=1 << 20, coerce_int96_timestamp_unit="us"
                )
                self._old = self.resources.enter_context(file)
            except (pa.ArrowException, OSError):
                raise ValueError('it is not a Parquet file; move it, or set "mode": "replace"') from None
        self._old_schema = self._old.schema_arrow if self._old else pa.schema([])
        self._schema = self._fitting_schema()

    def _fitting_schema(self) -> Any:
        fields = fields_for(self.job.shape, self._stats, list(self._old_schema))
        return pa.schema(fields, metadata_for(fields, self._old_schema))

    def encoder(self) -> Encoder:
        return encode

    def add(self, encoded: Any) -> None:
        batch, stats = encoded
        stats = joined_stats(self._stats, stats)
        if stats != self._stats:
            self._stats = stats
            self._schema = self._fitting_schema()
        pickle.dump(batch, self.spool, pickle.HIGHEST_PROTOCOL)
        self._batches += 1

    def _all_batches(self) -> Iterator[Any]:
        if self._old:
            yield from self._old.iter_batches(_OLD_ROWS_AT_ONCE, use_threads=False)
            # Windows can't rename over an open file.
            self._old.close()
        self.spool.seek(0)
        for _ in range(self._batches):
            yield pickle.load(self.spool)

    def _compression(self) -> str:
        """That of the old file, which would otherwise swell."""
        is_known = self._old and self._old.num_row_groups and self._old_schema
        codec = self._old.metadata.row_group(0).column(0).compression if is_known else None
        return codec if codec in ("ZSTD", "GZIP", "BROTLI") else "SNAPPY"

    def assemble(self, output: IO[bytes]) -> None:
        with pq.ParquetWriter(output, self._schema, compression=self._compression()) as file:
            group: list[Any] = []
            size = 0
            for batch in (fitted_batch(batch, self._schema) for batch in self._all_batches()):
                group.append(batch)
                size += batch.nbytes
                if size > _ROW_GROUP_BYTES:
                    file.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
            if group:
                file.write_table(pa.Table.from_batches(group))
