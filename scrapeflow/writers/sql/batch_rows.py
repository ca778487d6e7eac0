"""Picks the rows and keys of some records out of an encoded batch."""

from collections.abc import Sequence
from functools import cached_property

from scrapeflow.writers.sql.encoding import EncodedBatch
from scrapeflow.writers.sql.layout import Table
from scrapeflow.writers.sql.repeats import KeyHashes
from scrapeflow.writers.sql.table_rows import TableRows

Records = Sequence[int]
"""Positions in a batch."""


class BatchRows:
    """An encoded batch's rows, by table and record. `numbers` has each record's `$occurrence` or `_id`."""

    def __init__(self, root: Table, encoded: EncodedBatch, numbers: Sequence[int]) -> None:
        self.encoded = encoded
        self._root = root
        self._numbers = numbers
        self._rows = dict(zip(root.with_descendants(), encoded.rows, strict=True))
        for (table, rows), owners in zip(self._rows.items(), encoded.owners, strict=True):
            if table.counter:
                own = [numbers[owner] for owner in owners] if table.parent else numbers
                if len(table.columns) > 1:
                    self._rows[table] = rows.with_numbers(own)
                else:
                    self._rows[table] = rows.of([rows.cells(table.counter, list(own))], len(own))

    @cached_property
    def keys(self) -> list[bytes]:
        """Equal for the records that are one row; empty without a key."""
        keys = self.encoded.key_lines()
        if keys and self._root.counter:
            return [b"%b\n%d" % pair for pair in zip(keys, self._numbers, strict=True)]
        return keys

    @cached_property
    def _rows_by_record(self) -> dict[Table, list[list[int]]]:
        tables = {}
        for table, owners in zip(self._rows, self.encoded.owners, strict=True):
            if table.parent:
                tables[table] = by_record = [list[int]() for _ in range(self.encoded.count)]
                for row, owner in enumerate(owners):
                    by_record[owner].append(row)
        return tables

    def key_hashes(self, records: Records) -> KeyHashes:
        ready = self.encoded.key_hashes
        if ready and ready.are_ours and len(records) == self.encoded.count:
            return ready
        return KeyHashes.of(self.keys_of(records))

    def keys_of(self, records: Records) -> list[bytes]:
        return (
            self.keys if records == range(self.encoded.count) else [self.keys[record] for record in records]
        )

    def owners_of(self, table: Table, records: Records) -> list[int]:
        """For each row that `rows_of` gives of a child table, the position of its record in `records`."""
        by_record = self._rows_by_record[table]
        return [position for position, record in enumerate(records) for _ in by_record[record]]

    def rows_of(self, table: Table, records: Records) -> TableRows:
        if records == range(self.encoded.count):
            return self._rows[table]
        return self._rows[table].take(self._positions(table, records))

    def spellable(self, table: Table, records: Records) -> dict[str, Sequence[int]]:
        """As in `EncodedBatch`, for the rows that `rows_of` gives."""
        columns = self.encoded.spellable[list(self._rows).index(table)]
        if not columns or records == range(self.encoded.count):
            return dict(columns)
        positions = self._positions(table, records)
        return {name: [flags[row] for row in positions] for name, flags in columns.items()}

    def _positions(self, table: Table, records: Records) -> Sequence[int]:
        if not table.parent:
            return records
        by_record = self._rows_by_record[table]
        return [row for record in records for row in by_record[record]]
