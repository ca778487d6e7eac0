"""Stores encoded batches under a mode, and finds the records that the database refuses."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from scrapeflow.core.errors import BadValue
from scrapeflow.values.json import decode_json
from scrapeflow.writers.sql.batch_rows import BatchRows, Records
from scrapeflow.writers.sql.databases.portable import Database, pick
from scrapeflow.writers.sql.databases.transaction import Refusal
from scrapeflow.writers.sql.encoding import EncodedBatch
from scrapeflow.writers.sql.layout import Mode, Table
from scrapeflow.writers.sql.occurrence import Occurrences
from scrapeflow.writers.sql.repeats import RepeatCount
from scrapeflow.writers.sql.staging import StagingTable
from scrapeflow.writers.sql.table_rows import TableRows


@dataclass
class Counts:
    """What became of the records that were not refused."""

    found_stored: int = 0
    """Records whose key was stored already, by this run or an earlier one."""
    skipped: int = 0
    """Records whose own row was dropped."""
    dropped_rows: int = 0
    """Rows of any table that a trigger, rule or policy kept out without an error."""


class TableLoader:
    """Loads one main table and its children."""

    def __init__(self, database: Database, root: Table, mode: Mode, *, has_rejects: bool) -> None:
        self._database = database
        self._root = root
        self._tables = list(self._root.with_descendants())
        self._mode = mode
        self._merges = mode in ("upsert", "ignore")
        self._has_rejects = has_rejects
        self._relations: dict[str, sa.Table] = {}
        self._stages: dict[Table, StagingTable] = {}
        self._occurrences = Occurrences()
        self._refused: dict[int, BadValue] = {}
        self.counts = Counts()
        self._next_id = self._first_free_id()
        has_old_keys = self._merges and database.has_rows(self._root)
        # Without old keys, every key that is found stored is a repeat.
        self._repeats = RepeatCount() if has_old_keys else None
        # New keys are simply inserted; only where others are likely is it worth looking them up.
        self._expects_new_keys = not has_old_keys

    def load(
        self, encoded: EncodedBatch, refused: dict[int, BadValue], stored_before: Collection[int]
    ) -> None:
        """Store all the other records, and add the database's refusals to `refused`."""
        self._refused = refused
        numbers = self._numbers(encoded)
        if not (records := _without(range(encoded.count), {*refused, *stored_before})):
            return
        batch = BatchRows(self._root, encoded, numbers)
        self._store(batch, records)
        if self._repeats:
            self._repeats.add(batch.keys_of(_without(records, refused)))

    def notes(self) -> Counter[str]:
        repeats = self._repeats.total() if self._repeats else self.counts.found_stored
        already_stored = "updated or unchanged" if self._mode == "upsert" else "ignored as already stored"
        counts = {"repeated keys": repeats, already_stored: self.counts.found_stored - repeats}
        return +Counter(counts | {"rows that a trigger, rule or policy kept out": self.counts.dropped_rows})

    def _first_free_id(self) -> int:
        highest = 0
        for table in self._tables:
            if table.counter and table.counter.role == "id":
                [column] = pick(self._database.relation(table), table, [table.counter])
                highest = max(highest, self._database.connection.scalar(sa.select(sa.func.max(column))) or 0)
        return highest + 1

    def _numbers(self, encoded: EncodedBatch) -> Sequence[int]:
        if self._root.counts_occurrences:
            return self._occurrences.number(encoded, self._refused)
        self._next_id += encoded.count
        return range(self._next_id - encoded.count, self._next_id)

    def _store(self, batch: BatchRows, records: Records) -> None:
        """Halve what the database refuses until the records at fault stand alone."""
        if not records:
            return
        # No unique index sees that keys with a null are equal.
        looks_up = bool(batch.keys) and (not self._expects_new_keys or bool(batch.encoded.null_patterns))
        refusal = self._attempt(batch, records, looks_up=looks_up)
        if refusal and batch.keys and not looks_up and (refusal.is_duplicate or len(records) == 1):
            refusal = self._attempt(batch, records, looks_up=True)
        if refusal and len(records) == 1:
            names = {column.name: column.field for table in self._tables for column in table.columns}
            self._refused[records[0]] = BadValue(
                f"the database refused the record: {refusal.message}",
                "refused_by_database",
                field=names.get(refusal.column or "") or None,
            )
        elif refusal:
            for half in (records[: len(records) // 2], records[len(records) // 2 :]):
                self._store(batch, half)
                if not self._has_rejects and self._refused and min(self._refused) <= half[-1]:
                    break

    def _attempt(self, batch: BatchRows, records: Records, *, looks_up: bool) -> Refusal | None:
        """Store all of these records or none."""
        if looks_up:
            self._empty_stages()
        distinct = self._distinct(batch, records) if self._merges or looks_up else records
        counts_before = replace(self.counts)
        try:
            with self._database.savepoint():
                new = self._write(batch, distinct, looks_up=looks_up)
                if self.counts.skipped > counts_before.skipped:
                    # A trigger may drop an insert because the key is stored, which calls for an update.
                    if self._merges and not looks_up:
                        raise Refusal("a row was dropped", is_duplicate=True)
                    # A count doesn't tell whose children to leave out, or which repeat to store instead.
                    if len(records) > 1 and (self._root.children or len(distinct) < len(records)):
                        raise Refusal("a row was dropped")
        except Refusal as refusal:
            self.counts = counts_before
            return refusal
        if looks_up:
            self._expects_new_keys = len(new) == len(distinct)
        if self._merges:
            self.counts.found_stored += len(records) - len(new)
        elif len(new) < len(records):
            for record in set(records).difference(new):
                self._refused[record] = self._repeated(batch.keys[record])
        return None

    def _empty_stages(self) -> None:
        # They are made when first needed, and a commit or a change of type drops them.
        if self._root not in self._database.staged:
            roots = StagingTable(self._database, self._root, None, updates=self._mode == "upsert")
            self._stages = {self._root: roots}
            for child in self._tables[1:] if self._mode == "upsert" else ():
                self._stages[child] = StagingTable(self._database, child, roots, updates=False)
        for stage in self._stages.values():
            stage.empty()

    def _distinct(self, batch: BatchRows, records: Records) -> Records:
        """One record for each key, in the order in which the keys first occur."""
        keys = batch.keys_of(records)
        if len(set(keys)) == len(records):
            return records
        if self._mode == "upsert":
            return list(dict(zip(keys, records, strict=True)).values())
        return sorted(dict(zip(reversed(keys), reversed(records), strict=True)).values())

    def _write(self, batch: BatchRows, records: Records, *, looks_up: bool) -> Records:
        """Store records of distinct keys, and return those whose key is new."""
        new, dropped = records, 0
        if looks_up:
            stage, patterns = self._stages[self._root], batch.encoded.null_patterns
            stage.fill(batch.rows_of(self._root, records))
            difference = stage.compare(patterns)
            if len(difference.new) < len(records):
                new = [records[row] for row in difference.new]
            # A driver that can't count says -1.
            if difference.changed and 0 <= (updated := stage.update(patterns)) < difference.changed:
                dropped = difference.changed - updated
                self.counts.found_stored -= dropped
                self.counts.dropped_rows += dropped
        dropped += self._insert(self._root, batch.rows_of(self._root, new))
        if dropped:
            self.counts.skipped += dropped
        elif looks_up and self._mode == "upsert":
            self._replace_children(batch, records)
        else:
            for table in self._tables[1:]:
                self._insert(table, batch.rows_of(table, new))
        return new

    def _replace_children(self, batch: BatchRows, records: Records) -> None:
        children = {table: batch.rows_of(table, records) for table in self._tables[1:]}
        for table, rows in reversed(children.items()):
            self._stages[table].fill(rows)
            self._stages[table].delete_outdated()
        for table, rows in children.items():
            self._insert(table, rows.take(self._stages[table].compare().new))

    def _insert(self, table: Table, rows: TableRows) -> int:
        """Returns how many of the rows were dropped."""
        if (name := self._database.stored_name(table)) not in self._relations:
            self._relations[name] = self._database.relation(table)
        dropped = self._database.load(self._relations[name], rows) if rows.count else 0
        self.counts.dropped_rows += dropped
        return dropped

    def _repeated(self, key: bytes) -> BadValue:
        return BadValue(
            'the table already has this key; set "mode" to "upsert" or "ignore", or add a field to "key"',
            "repeated_key",
            field=", ".join(column.field for column in self._root.key_fields),
            value=decode_json(key.partition(b"\n")[0]),
        )


def _without(records: Records, others: Collection[int]) -> Records:
    return [record for record in records if record not in others] if others else records
