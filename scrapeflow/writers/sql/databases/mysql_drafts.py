"""Changes of schema that stay hidden until the commit, on a database where DDL commits at once.

A new table is made under a draft name, with its real name as its comment, and a new column is
INVISIBLE. The statement that reveals them is also the one that commits the rows.
"""

from collections import defaultdict

import sqlalchemy as sa

from scrapeflow.core.errors import RunError
from scrapeflow.writers.sql.databases.native import NativeDatabase
from scrapeflow.writers.sql.databases.tables import digest

_DRAFT_TABLES = """
    SELECT table_name, table_comment FROM information_schema.tables
    WHERE table_schema = :schema AND table_name LIKE :prefix
"""
_DRAFT_COLUMNS = """
    SELECT table_name, column_name, column_comment FROM information_schema.columns
    WHERE table_schema = :schema AND extra LIKE '%INVISIBLE%' AND column_comment LIKE :prefix
"""


class Drafts:
    def __init__(self, database: NativeDatabase, root: str, *, atomic_blocks: bool) -> None:
        self._database = database
        self._root = root
        self._atomic_blocks = atomic_blocks
        self._prefix = f"_scrapeflow_draft1_{digest(root)}_"
        self._tables: dict[str, str] = {}
        """The draft name of each new table."""
        self._columns: dict[tuple[str, str], str] = {}
        """The final definition of each hidden column, by table and name."""
        self._redefined: dict[tuple[str, str], str] = {}
        self._indexes: list[tuple[str, str]] = []

    def stored_name(self, table: str) -> str:
        return self._tables.get(table, table)

    def with_real_names(self, message: str) -> str:
        for name, draft in self._tables.items():
            message = message.replace(draft, name)
        return message

    def add_table(self, table: str) -> None:
        self._tables[table] = self._prefix + digest(table)

    def add_column(self, table: str, name: str, definition: str) -> None:
        # The comment lets a later run finish or undo what we began.
        comment = (self._prefix + definition).replace("'", "''")
        bare = definition.partition(" COMMENT ")[0]
        self._alter(table, f"ADD {self._database.quote(name)} {bare} INVISIBLE COMMENT '{comment}'")
        self._columns[table, name] = definition

    def redefine(self, table: str, name: str, definition: str) -> None:
        self._redefined[table, name] = definition

    def add_indexes(self, table: str, definitions: dict[str, str]) -> None:
        self._alter(table, ", ".join(f"ADD {definition}" for definition in definitions.values()))
        self._indexes += [(table, name) for name in definitions]

    def publish(self) -> str | None:
        """Commit, and reveal the drafts. If only the commit succeeds, returns what went wrong."""
        changes = defaultdict(list)
        for (table, name), definition in (self._columns | self._redefined).items():
            changes[table].append(f"MODIFY {self._database.quote(name)} {definition}")
        statements = [f"ALTER TABLE {self._quote(table)} {', '.join(c)}" for table, c in changes.items()]
        if self._tables:
            pairs = (f"{self._quote(draft)} TO {self._quote(name)}" for name, draft in self._tables.items())
            statements.insert(0, f"RENAME TABLE {', '.join(pairs)}")
        if self._atomic_blocks and len(statements) > 1:
            # The server runs a block to its end even if we are killed.
            statements = [f"BEGIN NOT ATOMIC {'; '.join(statements)}; END"]
        self._indexes = []
        try:
            for statement in statements:
                self._database.run(statement)
        except sa.exc.DBAPIError as error:
            if self._root in self._tables or error.connection_invalidated:
                raise
            self._database.connection.commit()
            return f"new columns or tables are still hidden: {self._database.explain(error.orig or error)}"
        self._database.connection.commit()
        self._forget()
        return None

    def discard(self) -> None:
        """Call after a rollback."""
        for table, index in self._indexes:
            self._alter(table, f"DROP INDEX {index}")
        if self._tables or self._columns:
            self.recover()

    def recover(self) -> None:
        """Reveal the drafts of a run that got as far as its commit, and drop those of any other."""
        self._forget()
        database = self._database
        place = {"schema": database.schema, "prefix": self._prefix.replace("_", r"\_") + "%"}
        for draft, name in database.connection.execute(sa.text(_DRAFT_TABLES), place):
            self._tables[name] = draft
        for table, name, comment in database.connection.execute(sa.text(_DRAFT_COLUMNS), place):
            self._columns[table, name] = comment.removeprefix(self._prefix)
        # While the main table is a draft, nobody has seen any of the run.
        if self._root not in self._tables and self._hold_data():
            if problem := self.publish():
                raise RunError(f'the rows of an earlier run are in "{self._root}", but its {problem}')
            return
        if self._tables:
            database.run("SET foreign_key_checks = 0")
            database.run(f"DROP TABLE {', '.join(map(self._quote, self._tables.values()))}")
            database.run("SET foreign_key_checks = 1")
        for table, name in self._columns:
            self._alter(table, f"DROP {database.quote(name)}")
        database.connection.commit()
        self._forget()

    def _hold_data(self) -> bool:
        sources = [self._quote(draft) for draft in self._tables.values()]
        sources += [
            f"{self._quote(table)} WHERE {self._database.quote(name)} IS NOT NULL"
            for table, name in self._columns
        ]
        return any(self._database.run(f"SELECT 1 FROM {source} LIMIT 1").first() for source in sources)

    def _forget(self) -> None:
        self._tables, self._columns, self._redefined, self._indexes = {}, {}, {}, []

    def _quote(self, table: str) -> str:
        return self._database.quote(self._database.schema, table)

    def _alter(self, table: str, change: str) -> None:
        self._database.run(f"ALTER TABLE {self._quote(table)} {change}")
