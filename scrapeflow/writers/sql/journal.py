"""The rows that have changed since the last commit, as they were before. It is kept in temporary tables.

A key has one entry however often it is written, so that all who read it see the net effect.
"""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

import sqlalchemy as sa

from scrapeflow.writers.sql.databases.portable import ROW_NUMBER, Database, Expression
from scrapeflow.writers.sql.databases.tables import pick
from scrapeflow.writers.sql.joins import Columns, Join, NullPattern, among, join_on, null_patterns, number
from scrapeflow.writers.sql.layout import Table
from scrapeflow.writers.sql.table_rows import TableRows

STATE = "scrapeflow_state"
_ENTRIES_PER_QUERY = 2000


class State(IntEnum):
    INSERTED = 0
    UPDATED = 1
    REMOVED = 2


class Journal:
    """Each entry has a serial number, in the order of the run, which the rows of its children repeat."""

    def __init__(self, database: Database, root: Table) -> None:
        self.database = database
        self.root = root
        self.relations = {
            table: database.create_scratch(table, "journal", [STATE], indexed=True)
            for table in root.with_descendants()
        }
        self.entries = self.relations[root]
        self.key = pick(self.entries, root, root.key)
        self.serial, self.state = self.entries.c[ROW_NUMBER], self.entries.c[STATE]
        self._statements = cache(self._build_statements)
        self._first = self._end = 0
        self.doubtful: set[int] = set()
        """The entries whose rows may be as they were: written twice, or protected by a trigger."""

    def reserve(self, count: int) -> None:
        """The next calls are about rows that are numbered from 0 to this count."""
        self._first, self._end = self._end, self._end + count

    def doubt(self, numbers: Collection[int]) -> None:
        self.doubtful.update(self._first + row for row in numbers)

    def add_inserted(self, rows: TableRows, numbers: Sequence[int]) -> None:
        if numbers:
            numbered = rows.take(numbers).with_numbers([self._first + row for row in numbers])
            self.database.load(self.entries, numbered.with_numbers([int(State.INSERTED)] * len(numbers)))

    def add_whole_table(self) -> None:
        """For a table that was empty before."""
        stored = self.database.relation(self.root)
        serial = sa.func.row_number().over(order_by=pick(stored, self.root, self.root.key)) - number(1)
        self.reserve(self.database.insert(self.entries, sa.select(*stored.c, serial, number(State.INSERTED))))

    def add_stored(
        self, source: sa.Table, table: Table, patterns: Sequence[NullPattern], state: State
    ) -> None:
        """Copy the rows with the keys of a temporary table, and their children, before they change.

        `table` has the source's columns.
        """
        for pattern in patterns:
            lookup, copies = self._statements(source, table, pattern, state)
            found = self.database.rows(lookup) if state is State.UPDATED else ()
            again = {row: serial for row, serial in found if serial is not None}
            self.doubtful.update(again.values())
            for relation, query in copies.items():
                wanted = query.where(~among(source.c[ROW_NUMBER], list(again))) if again else query
                self.database.insert(relation, wanted, first=self._first)

    def _build_statements(
        self, source: sa.Table, columns: Table, pattern: NullPattern, state: State
    ) -> tuple[sa.Executable, dict[sa.Table, sa.Select[Any]]]:
        """One finds the entries that the source's rows have already; the others copy each table's rows."""
        key, row, copies = pick(source, columns, self.root.key), source.c[ROW_NUMBER], {}
        for table, relation in reversed(self.relations.items()):
            stored = self.database.relation(table)
            stored_key = pick(stored, table, table.key)
            has_pattern, same_key = join_on(stored_key, key, pattern)
            query = sa.select(*stored.c, row + sa.bindparam("first", type_=sa.BigInteger), number(state))
            query = query.select_from(source.join(stored, same_key)).where(has_pattern)
            copies[relation] = self.database.joined_select(stored, query)
        # By way of the main table's stored key, which a collation may let differ from the source's.
        joined = source.outerjoin(stored, same_key)
        joined = joined.outerjoin(self.entries, join_on(self.key, stored_key, pattern).same_key)
        lookup = sa.select(row, self.serial).select_from(joined).where(has_pattern)
        return self.database.joined_select(stored, lookup), copies

    # The rest is for a journal that is complete.

    @cached_property
    def _patterns(self) -> list[NullPattern]:
        return null_patterns(self.database, self.key)

    def joins(self, key: Columns) -> Iterator[Join]:
        """From the entries to a table whose key is, or begins with, the main table's."""
        # Or else the planner may read the whole table, and look its rows up here.
        own = list(map(self.database.unindexed, self.key))
        return (join_on(key, own, pattern) for pattern in self._patterns)

    def has_state(self, state: State) -> Expression:
        return self.state == number(state)

    def count(self, state: State) -> int:
        query = sa.select(sa.func.count()).where(self.has_state(state))
        return self.database.connection.scalar(query) or 0

    def serials(self) -> Iterator[Sequence[int]]:
        """Of all entries, in order, some at a time."""
        query, last = sa.select(self.serial).order_by(self.serial).limit(_ENTRIES_PER_QUERY), -1
        while part := self.database.connection.scalars(query.where(self.serial > number(last))).all():
            yield part
            last = part[-1]

    def doubtful_serials(self) -> Iterator[Sequence[int]]:
        serials = sorted(self.doubtful)
        return (serials[at : at + _ENTRIES_PER_QUERY] for at in range(0, len(serials), _ENTRIES_PER_QUERY))

    def forget(self, serials: Sequence[int]) -> None:
        if serials:
            self.database.connection.execute(self.entries.delete().where(among(self.serial, serials)))

    def drop(self) -> None:
        for relation in self.relations.values():
            self.database.drop_scratch(relation)
