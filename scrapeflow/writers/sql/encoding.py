"""Turns a batch of records into each table's rows. This part of loading runs in the workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Literal, NamedTuple

from scrapeflow.core.batch import Batch
from scrapeflow.core.columns import listed, none_is_false, take
from scrapeflow.core.errors import BadValue
from scrapeflow.values.json import encode_json
from scrapeflow.writers.flat import block_columns, flat_columns, flat_fields, refuse_stray_lists
from scrapeflow.writers.sql.fitting import Values, all_int64, is_int64
from scrapeflow.writers.sql.keys import RejectedKey, canonical, encode_keys, rejected_keys
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.repeats import KeyHashes
from scrapeflow.writers.sql.stored_values import has_spellings, is_stored_as_text
from scrapeflow.writers.sql.table_rows import TableRows

Trait = Literal["long", "zoned", "naive"]


class TypeEvidence(NamedTuple):
    """Records whose values decide the type of a provisional column: long integers, or times."""

    records: Sequence[int]
    trait: Trait
    table: int
    column: int


@dataclass
class EncodedBatch:
    """A batch as rows. Its lists have an item for each table, in the order of `Table.with_descendants`."""

    count: int
    documents: list[tuple[int, int]]
    """The number of each document, and how many records it has here."""
    rows: list[TableRows] = field(default_factory=list)
    owners: list[Sequence[int]] = field(default_factory=list)
    """The record that each row belongs to."""
    spellable: list[dict[str, bytes]] = field(default_factory=list)
    """By the name of a column that `is_stored_as_text`, whether each row's value `has_spellings`."""
    keys: bytes = b""
    """A line of JSON for each record."""
    key_hashes: KeyHashes | None = None
    rejected_keys: list[RejectedKey] = field(default_factory=list)
    """In input order, and only where the writer has a use for them."""
    null_patterns: set[tuple[bool, ...]] = field(default_factory=set)
    """Which fields of the key are null, for keys that have a null."""
    type_evidence: list[TypeEvidence] = field(default_factory=list)
    columns_as_json: bytes = b""
    """The records themselves, only where a rejects file may need some."""

    def key_lines(self) -> list[bytes]:
        return self.keys.split(b"\n")[:-1]


@dataclass(frozen=True)
class BatchEncoder:
    root: Table
    rows_type: type[TableRows]
    keeps_records: bool
    keeps_rejected_keys: bool
    meets_stored_rows: bool

    def __call__(self, batch: Batch) -> EncodedBatch:
        refuse_stray_lists(batch.shape, batch.compact)
        encoded = EncodedBatch(len(batch), [(span.document, len(span.indexes)) for span in batch.spans])
        if batch.dropped and self.keeps_rejected_keys:
            encoded.rejected_keys = list(rejected_keys(self.root, batch))
        if not encoded.count:
            return encoded
        try:
            self._encode(encoded, self.root, batch.compact, {}, range(len(batch)))
            if self.keeps_records:
                encoded.columns_as_json = encode_json(batch.columns)
        except _UNSPELLABLE as error:
            raise _unspellable(error) from error
        encoded.type_evidence.sort(key=lambda evidence: evidence.records[0])
        return encoded

    def _encode(
        self,
        encoded: EncodedBatch,
        table: Table,
        block: Sequence[Values],
        values: dict[Column, Values],
        owners: Sequence[int],
    ) -> None:
        """`block` has a column for each field of the table's block; `values` has a child's key."""
        flat = dict(zip(flat_fields(table.block), flat_columns(table.block, block), strict=True))
        fields = [column for column in table.columns if column.role == "field" and not column.references]
        values.update(zip(fields, (flat[name] for name in flat if name not in table.children), strict=True))
        if table is self.root:
            self._encode_keys(encoded, values)
        cells = [self._cells(column, values[column]) for column in table.load_order if not column.is_counter]
        for position, column in enumerate(table.columns):
            if column.provisional and not column.references:
                found = _traits(column, values[column], owners)
                encoded.type_evidence += [TypeEvidence(*pair, len(encoded.rows), position) for pair in found]
        encoded.rows.append(self.rows_type.of(cells, len(owners)))
        encoded.owners.append(owners)
        untyped = filter(is_stored_as_text, fields) if self.meets_stored_rows else ()
        encoded.spellable.append({c.name: bytes(map(has_spellings, values[c])) for c in untyped})
        for name, child in table.children.items():
            lists = [items or () for items in flat[name]]
            parents = [row for row, items in enumerate(lists) for _ in items]
            key: dict[Column, Values] = {
                link: take(listed(values[part]), parents)
                for link, part in zip(child.links, table.key, strict=True)
                if not link.is_counter
            }
            key[child.key[-1]] = list(chain.from_iterable(map(range, map(len, lists))))
            blocks = block_columns(child.block, list(chain.from_iterable(lists)))
            self._encode(encoded, child, blocks, key, [owners[row] for row in parents])

    def _encode_keys(self, encoded: EncodedBatch, values: dict[Column, Values]) -> None:
        parts = self.root.key_fields
        if nullable := [part for part in parts if not none_is_false(values[part]) and None in values[part]]:
            if not self.root.key_may_be_null:
                raise BadValue(_NULL_KEY, "null_key", field=nullable[0].field)
            patterns = zip(*([value is None for value in values[part]] for part in parts), strict=True)
            encoded.null_patterns = set(filter(any, patterns))
        for part in parts:
            values[part] = canonical(part, values[part])
        if parts:
            encoded.keys = encode_keys(parts, [values[part] for part in parts])
        if self.meets_stored_rows and not self.root.counter:
            encoded.key_hashes = KeyHashes.of(encoded.key_lines())

    def _cells(self, column: Column, values: Values) -> Values:
        try:
            return self.rows_type.cells(column, values)
        except BadValue as fault:
            fault.field = column.field
            raise
        except _UNSPELLABLE as error:
            raise _unspellable(error, column.field) from error


_UNSPELLABLE = (UnicodeEncodeError, ArithmeticError)
_NULL_KEY = 'this part of the key is null; give the field a "default", or skip such records with "where"'


def _unspellable(error: Exception, field: str | None = None) -> BadValue:
    if isinstance(error, UnicodeEncodeError):
        message = f"{error.object[error.start]!a} is half of a character, which no database stores"
    else:
        message = "the value is outside the range of its type"
    return BadValue(message, "does_not_fit", field=field)


def _traits(column: Column, values: Values, owners: Sequence[int]) -> Iterator[tuple[Sequence[int], Trait]]:
    rows = zip(owners, values, strict=True)
    if column.shape.type is datetime:
        zones = [(owner, time.tzinfo) for owner, time in rows if time is not None]
        if zoned := [owner for owner, zone in zones if zone is not None]:
            yield zoned, "zoned"
        if naive := [owner for owner, zone in zones if zone is None]:
            yield naive, "naive"
    elif not all_int64(values):
        yield [owner for owner, number in rows if number and not is_int64(number)], "long"
