"""Finds the records that are stored with the same values in some of their fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.writers.sql.databases.portable import ROW_NUMBER, Database
from scrapeflow.writers.sql.databases.tables import pick
from scrapeflow.writers.sql.databases.transaction import Refusal
from scrapeflow.writers.sql.joins import among, join_on
from scrapeflow.writers.sql.keys import canonical, encode_keys
from scrapeflow.writers.sql.layout import Table, part_of
from scrapeflow.writers.sql.met_keys import MetKeys
from scrapeflow.writers.sql.staging import StagingTable
from scrapeflow.writers.sql.stored_values import has_spellings, is_stored_as_text


class StoredLookup:
    """`fields` has the key's fields and those to compare."""

    def __init__(self, database: Database, root: Table, fields: Sequence[str]) -> None:
        by_field = {column.field: column for column in root.load_order}
        if unknown := [name for name in fields if name not in by_field]:
            raise ValueError(f'"{unknown[0]}" is not a column of "{root.name}"')
        self._database = database
        self._root = root
        self._table = part_of(
            root, [*map(by_field.__getitem__, fields), *filter(None, [root.mark])], root.key
        )
        self._stage: StagingTable | None = None

    def unchanged(self, columns: Mapping[str, Sequence[Any]], met: MetKeys | None) -> dict[int, bytes]:
        """The keys of those records, by their position. They count as met."""
        key = self._root.key
        values = {c.field: canonical(c, columns[c.field]) for c in key}
        lines = encode_keys(key, list(values.values())).split(b"\n")[:-1]
        values = {**columns, **values}
        # A stage takes each key once, so a repeat is looked up in a later round.
        waiting, found = list(range(len(lines))), dict[int, bytes]()
        while waiting:
            distinct = sorted({lines[position]: position for position in waiting}.values())
            found |= {position: lines[position] for position in self._look_up(values, distinct, met)}
            waiting = sorted({*waiting} - {*distinct})
        return found

    def _look_up(
        self, values: Mapping[str, Sequence[Any]], records: list[int], met: MetKeys | None
    ) -> list[int]:
        """Halves the records until those that no column can hold stand alone."""
        if self._stage is None or not self._stage.exists:
            self._stage = StagingTable(self._database, self._table, "lookup", compares_values=True)
        stage, rows_type = self._stage, self._database.rows_type
        stage.empty()
        try:
            parts = {c: [values[c.field][record] for record in records] for c in self._table.load_order}
            rows = rows_type.of([rows_type.cells(c, part) for c, part in parts.items()], len(records))
            with self._database.savepoint():
                stage.fill(rows)
        except (BadValue, Refusal, UnicodeEncodeError, ArithmeticError):
            halves = (records[: len(records) // 2], records[len(records) // 2 :]) if records[1:] else ()
            return [record for half in halves for record in self._look_up(values, half, met)]
        difference = stage.compare(
            {c.name: [*map(has_spellings, part)] for c, part in parts.items() if is_stored_as_text(c)}
        )
        others = {*difference.new, *difference.returned, *difference.changed, *difference.refreshed}
        others |= {row for c in self._root.key for row, value in enumerate(parts[c]) if value is None}
        same = [row for row in range(len(records)) if row not in others]
        if met and same:
            stored = self._database.relation(self._root)
            same_key = join_on(pick(stored, self._root, self._root.key), stage.key).same_key
            query = met.select(stored).select_from(stage.relation.join(stored, same_key))
            query = query.where(among(stage.relation.c[ROW_NUMBER], same))
            met.add(self._database.joined_select(stored, query))
        return [records[row] for row in same]
