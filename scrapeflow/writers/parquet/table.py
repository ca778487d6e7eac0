"""Collects a run's records as one Arrow table in memory."""

from typing import Any

import pyarrow as pa

from scrapeflow.core.errors import RunError
from scrapeflow.core.shape import Shape
from scrapeflow.core.writer import Encoder, Writer
from scrapeflow.writers.parquet.columns import StatsByField, encode, joined_stats
from scrapeflow.writers.parquet.schema import fields_for, fitted_batch


class TableWriter(Writer):
    """Give it the records' `shape` before the run, and take its `table` afterwards."""

    shape: Shape
    table: Any

    def open(self) -> None:
        self._batches: list[Any] = []
        self._stats: StatsByField = {}

    def encoder(self) -> Encoder:
        return encode

    def write(self, encoded: Any, /) -> None:
        batch, stats = encoded
        self._batches.append(batch)
        self._stats = joined_stats(self._stats, stats)

    def prepare_commit(self) -> None:
        try:
            schema = pa.schema(fields_for(self.shape, self._stats, []))
            # In place, so that the numbers are not held both as text and as decimals.
            for number, batch in enumerate(self._batches):
                self._batches[number] = fitted_batch(batch, schema)
        except ValueError as error:
            raise RunError(f"the records fit no Arrow table: {error}") from None
        self.table = pa.Table.from_batches(self._batches, schema)
