"""`TABLE_history`: every version of each row, with the times between which it was the current one.

Each child table has a history too, whose rows have the times of their parent's version.
"""

from datetime import datetime

import sqlalchemy as sa

from scrapeflow.core.errors import ConfigError, Problem, RunError
from scrapeflow.core.shape import Shape
from scrapeflow.writers.sql.databases.portable import Database, Expression, pick
from scrapeflow.writers.sql.joins import join_on, null_patterns
from scrapeflow.writers.sql.journal import Journal, State
from scrapeflow.writers.sql.layout import Column, Table, copy_of

_TIMES = ("valid_from", "valid_to")


class History:
    def __init__(self, database: Database, root: Table, now: datetime) -> None:
        self._database = database
        self._root = root
        self._now = now
        self.tables = {table: self._lay_out(table) for table in root.with_descendants()}

    def _lay_out(self, table: Table) -> Table:
        name = f"{table.name}_history"
        taken = [f'a field is called "{c.name}"' for c in table.load_order if c.name.lower() in _TIMES]
        if any(other.name.lower() == name.lower() for other in self._root.with_descendants()):
            taken.append(f'a list has the table "{name}"')
        if taken:
            raise ConfigError([Problem("history", f"{taken[0]}, and the history needs that name; rename it")])
        history = copy_of(name, table.load_order, table.key[: len(self._root.key)])
        valid_from, valid_to = (Column(time, Shape(datetime), "validity") for time in _TIMES)
        history.columns += [valid_from, valid_to]
        history.key.append(valid_from)
        return history

    def catch_up(self) -> None:
        """Take in the rows that came or went while no history was kept."""
        database, root = self._database, self._root
        rows = database.relation(root, with_mark=True)
        key, is_present = pick(rows, root, root.key), [rows.c[-1].is_(None)] if root.mark else []
        for table, history in self.tables.items():
            stored, versions = database.relation(table), database.relation(history)
            is_current = versions.c[-1].is_(None)
            of_present = [] if table is root else [join_on(pick(stored, table, table.key), key).same_key]
            source = rows if table is root else stored
            wanted = [*of_present, *is_present] if root.mark else []
            if self._count(source, *wanted) == self._count(versions, is_current):
                continue
            own = pick(source, table, table.key)
            theirs = pick(versions, table, table.key)
            for pattern in null_patterns(database, theirs):
                has_pattern, same_key = join_on(own, theirs, pattern)
                is_stored = sa.exists().select_from(source).where(same_key, *wanted).correlate(versions)
                ending = versions.update().where(is_current, has_pattern, ~is_stored)
                database.connection.execute(ending.values({versions.c[-1]: self._time(history, -1)}))
            for pattern in null_patterns(database, own):
                has_pattern, same_key = join_on(theirs, own, pattern)
                has_version = sa.exists().where(same_key, is_current).correlate(source)
                query = self._new_versions(source, table).where(has_pattern, ~has_version, *wanted)
                database.insert(versions, query)

    def record(self, journal: Journal) -> None:
        """End the versions of the journal's rows, and begin new ones for those that are still there."""
        database = self._database
        for table, history in self.tables.items():
            stored, versions = database.relation(table), database.relation(history)
            for join in journal.joins(pick(versions, history, history.key)):
                if table is self._root:
                    self._refuse_later_versions(journal, versions, *join)
                ending = versions.update().where(*join, versions.c[-1].is_(None))
                ending = ending.values({versions.c[-1]: self._time(history, -1)})
                database.connection.execute(database.joined_update(journal.entries, versions, ending))
            for has_pattern, same_key in journal.joins(pick(stored, table, table.key)):
                query = self._new_versions(stored, table).select_from(journal.entries.join(stored, same_key))
                query = query.where(has_pattern, ~journal.has_state(State.REMOVED))
                database.insert(versions, database.joined_select(stored, query))

    def _new_versions(self, stored: sa.Table, table: Table) -> sa.Select[tuple[object, ...]]:
        history = self.tables[table]
        valid_from = self._time(history, -2)
        return sa.select(*pick(stored, table, table.load_order), valid_from)

    def _refuse_later_versions(
        self, journal: Journal, versions: sa.Table, has_pattern: Expression, same_key: Expression
    ) -> None:
        history = self.tables[self._root]
        is_later = sa.or_(*(versions.c[at] > self._time(history, at) for at in (-2, -1)))
        query = sa.select(journal.serial).select_from(journal.entries.join(versions, same_key))
        query = self._database.joined_select(versions, query.where(has_pattern, is_later).limit(1))
        if self._database.connection.execute(query).first():
            raise RunError(
                f'"{history.name}" has versions from after this run\'s time, {self._now.isoformat()}; '
                "check --now or the clock, and load the oldest input first"
            )

    def _count(self, relation: sa.Table, *conditions: Expression) -> int | None:
        return self._database.connection.scalar(
            sa.select(sa.func.count()).select_from(relation).where(*conditions)
        )

    def _time(self, history: Table, position: int) -> Expression:
        return self._database.time(self._now, history.columns[position].sql_type)
