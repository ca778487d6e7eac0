"""The rows that have changed since the last commit, as they were before. It is kept in temporary tables.

A key has one entry however often it is written, so that all who read it see the net effect.
"""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import cached_property

import sqlalchemy as sa

from scrapeflow.writers.sql.databases.portable import ROW_NUMBER, Database, Expression, pick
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
        self, source: sa.Table, key: Columns, patterns: Sequence[NullPattern], state: State
    ) -> None:
        """Copy the rows with the keys of a temporary table, and their children, before they change."""
        row = source.c[ROW_NUMBER]
        for pattern in patterns:
            again = self._already_entered(source, key, pattern) if state is State.UPDATED else {}
            self.doubtful.update(again.values())
            is_first = [~among(row, list(again))] if again else []
            for table, relation in self.relations.items():
                stored = self.database.relation(table)
                has_pattern, same_key = join_on(pick(stored, table, table.key), key, pattern)
                query = sa.select(*stored.c, row + number(self._first), number(state))
                query = query.select_from(source.join(stored, same_key)).where(has_pattern, *is_first)
                self.database.insert(relation, self.database.joined_select(stored, query))

    def _already_entered(self, source: sa.Table, key: Columns, pattern: NullPattern) -> dict[int, int]:
        """The serial numbers of the source's rows that have one."""
        # By way of the stored key, which a collation may let differ from the source's.
        stored = self.database.relation(self.root)
        stored_key = pick(stored, self.root, self.root.key)
        has_pattern, same_key = join_on(stored_key, key, pattern)
        joined = source.outerjoin(stored, same_key)
        joined = joined.outerjoin(self.entries, join_on(self.key, stored_key, pattern).same_key)
        query = sa.select(source.c[ROW_NUMBER], self.serial).select_from(joined).where(has_pattern)
        found = self.database.rows(self.database.joined_select(stored, query))
        return {row: serial for row, serial in found if serial is not None}

    # The rest is for a journal that is complete.

    @cached_property
    def _patterns(self) -> list[NullPattern]:
        return null_patterns(self.database, self.key)

    def joins(self, key: Columns) -> Iterator[Join]:
        """From the entries to a table whose key is, or begins with, the main table's."""
        # The range tells a planner without statistics to start from the journal.
        all_entries = self.serial.between(number(0), number(self._end))
        for pattern in self._patterns:
            has_pattern, same_key = join_on(key, self.key, pattern)
            yield Join(sa.and_(has_pattern, all_entries), same_key)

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
