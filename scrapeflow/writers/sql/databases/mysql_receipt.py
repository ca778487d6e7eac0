"""Tells a later run whether a commit took place, which MySQL itself doesn't remember.

A receipt is an empty table, made on another connection, into which the run's transaction inserts a row.
If the table is still empty afterwards, the transaction did not commit.
"""

import secrets

import sqlalchemy as sa

from scrapeflow.writers.sql.databases.native import NativeDatabase
from scrapeflow.writers.sql.databases.tables import digest

_TOKEN = sa.text("""
    SELECT table_comment FROM information_schema.tables WHERE table_schema = :schema AND table_name = :name
""")


class ReceiptTable:
    def __init__(self, database: NativeDatabase, root: str) -> None:
        name = f"_scrapeflow_receipt_{digest(root)}"
        self._database = database
        self._table = database.quote(database.schema, name)
        token = database.connection.scalar(_TOKEN, {"schema": database.schema, "name": name})
        self._exists = token is not None
        is_empty = self._exists and not database.run(f"SELECT 1 FROM {self._table}").first()
        self.uncommitted: str | None = token if is_empty else None
        """The token of the run before this one, if that did not commit."""

    def issue(self) -> str | None:
        """None if the user may not make the table."""
        token, insert = secrets.token_hex(8), f"INSERT INTO {self._table} VALUES (1)"
        create = f"CREATE TABLE {self._table} (id int PRIMARY KEY) ENGINE = InnoDB COMMENT '{token}'"
        try:
            with self._database.connection.engine.connect() as other:
                # The INSERT is rolled back; it only tests the privilege.
                for statement in (f"DROP TABLE IF EXISTS {self._table}", create, insert):
                    other.exec_driver_sql(statement, execution_options={"no_parameters": True})
                    self._exists = True
        except sa.exc.DBAPIError:
            return None
        self._database.run(insert)
        return token

    def discard(self) -> None:
        """Call after the commit or the rollback."""
        if self._exists:
            self._database.run(f"DROP TABLE IF EXISTS {self._table}")
