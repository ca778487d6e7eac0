"""The checkpoint ledger: a table beside the target, committed with its rows."""

import json
from collections.abc import Mapping

import sqlalchemy as sa

from scrapeflow.core.errors import RunError
from scrapeflow.core.shape import Shape
from scrapeflow.writers.sql.databases.portable import Database
from scrapeflow.writers.sql.databases.tables import digest
from scrapeflow.writers.sql.layout import Column, Table

_FORMAT = 1
_PREFIX = "_scrapeflow_ledger_"
_ENTRIES_PER_STATEMENT = 900


class Ledger:
    """Entries are JSON strings, so that any text survives any database; `id` is a digest of the entry."""

    def __init__(self, database: Database, root: Table) -> None:
        self._database = database
        name = _PREFIX + root.name
        if len(name.encode()) > 63 or database.name_problem(name):
            name = _PREFIX + digest(root.name)
        types = {"id": str, "format": int, "entry": str, "state": str}
        columns = [Column(column, Shape(held)) for column, held in types.items()]
        self.table = Table(name, columns, columns[:1])

    def read(self) -> dict[str, str]:
        _, version, entry, state = self._database.relation(self.table).c
        rows = self._database.connection.execute(sa.select(version, entry, state)).all()
        if any(row[0] != _FORMAT for row in rows):
            raise RunError(f'the checkpoints in "{self.table.name}" are from a later scrapeflow; upgrade')
        return {json.loads(key): json.loads(value) for _, key, value in rows}

    def write(self, entries: Mapping[str, str | None]) -> None:
        database, relation = self._database, self._database.relation(self.table)
        pending = [(digest(key, length=32), key, value) for key, value in entries.items()]
        for start in range(0, len(pending), _ENTRIES_PER_STATEMENT):
            part = pending[start : start + _ENTRIES_PER_STATEMENT]
            database.connection.execute(relation.delete().where(relation.c[0].in_([id for id, _, _ in part])))
            rows = [(id, _FORMAT, json.dumps(k), json.dumps(v)) for id, k, v in part if v is not None]
            if rows:
                columns = zip(self.table.columns, map(list, zip(*rows, strict=True)), strict=True)
                cells = [database.rows_type.cells(column, values) for column, values in columns]
                database.load(relation, database.rows_type.of(cells, len(rows)))

    def exists(self) -> bool:
        is_draft = self._database.stored_name(self.table) != self.table.name
        return is_draft or bool(self._database.describe(self.table))

    def forget(self) -> None:
        """Delete all entries, because their rows are gone."""
        if self.exists():
            self._database.clear(self.table)
