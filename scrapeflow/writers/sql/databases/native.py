"""What SQLite, PostgreSQL and MySQL share."""

from typing import Any, ClassVar

import sqlalchemy as sa

from scrapeflow.writers.sql.databases.portable import ROW_NUMBER, Database, Declared
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.sql_types import SqlType


class NativeDatabase(Database):
    """Takes rows that workers have spelled, past SQLAlchemy's types, and has temporary tables."""

    temporary_schema: ClassVar[str | None] = None
    long_integer: ClassVar[SqlType]
    """For integers of more than 64 bits."""

    def _bind_type(self, sql_type: SqlType) -> sa.types.TypeEngine[Any]:
        return Declared(sql_type.declared)

    def _stored(self, table: Table) -> str:
        return self.quote(self.schema, self.stored_name(table))

    def _names(self, columns: list[Column]) -> str:
        return ", ".join(self.quote(column.name) for column in columns)

    def set_zoned(self, table: Table, column: Column) -> None:
        """Change a new column that holds no time yet to the type that `column` now has."""
        raise NotImplementedError

    def rebuild(self, tables: list[Table]) -> None:
        """Make tables that nobody has seen yet anew, rows and all, after a column's type has changed."""
        copies = {table: f"scrapeflow_copy_{number}" for number, table in enumerate(tables)}
        for table in reversed(tables):
            self.run(f"CREATE TEMPORARY TABLE {copies[table]} AS SELECT * FROM {self._stored(table)}")
            self.run(f"DROP TABLE {self._stored(table)}")
        for table in tables:
            self.create(table)
            self.run(f"INSERT INTO {self._stored(table)} SELECT * FROM {copies[table]}")
            self._drop_temporary(copies[table])

    def _stage(self, table: Table, schema: str | None = None) -> sa.Table:
        return super()._stage(table, self.temporary_schema)

    def _stage_source(self, stage: sa.Table, table: Table) -> str:
        """A query without rows that gives a stage the types of its table."""
        columns = f"{self._names(table.load_order)}, 0 AS {ROW_NUMBER}"
        return f"SELECT {columns} FROM {self._stored(table)} LIMIT 0"

    def _create_stage(self, stage: sa.Table, table: Table) -> None:
        self.run(f"CREATE TEMPORARY TABLE {stage.name} AS {self._stage_source(stage, table)}")
        if key := self._names(table.key) if table.parent else self._loose_key(table):
            self.run(f"CREATE UNIQUE INDEX {stage.name}_key ON {stage.name} ({key})")

    def _loose_key(self, table: Table) -> str | None:
        """The key as an index spells it, if the table takes different texts, such as a and A, for one.

        Two such rows must not be staged together, or either might win an update.
        """
        raise NotImplementedError

    def _drop_stage(self, stage: sa.Table) -> None:
        self._drop_temporary(stage.name)

    def _drop_temporary(self, name: str) -> None:
        self.run(f"DROP TABLE {self.quote(self.temporary_schema, name)}")
