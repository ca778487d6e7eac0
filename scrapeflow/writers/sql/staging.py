"""Compares a batch's rows with the stored ones, inside the database, by way of a staging table."""

from collections.abc import Callable, Collection
from functools import cache
from itertools import product
from typing import NamedTuple

import sqlalchemy as sa

from scrapeflow.writers.sql.databases.portable import ROW_NUMBER, Database, Expression, pick
from scrapeflow.writers.sql.databases.transaction import Refusal
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.table_rows import TableRows

NullPattern = tuple[bool, ...]
"""Which parts of a key are null. Each gets a join of its own, as IS NOT DISTINCT FROM may use no index."""
# Deleted rows slow every later query, but truncating a stage costs a millisecond or two.
_MOST_DEAD_ROWS = 1000


class Difference(NamedTuple):
    new: list[int]
    """The positions of the rows whose key is not stored."""
    changed: int


class StagingTable:
    """The staging table of one table. `roots` is that of the main table, if this one is a child.

    Statements are built once: finding a refused row runs each of them a dozen times.
    """

    def __init__(
        self, database: Database, table: Table, roots: "StagingTable | None", *, updates: bool
    ) -> None:
        self._database = database
        self._table = table
        self._stored = database.relation(table)
        self._staged = database.create_stage(table)
        self._stored_key = pick(self._stored, table, table.key)
        self._staged_key = pick(self._staged, table, table.key)
        self._values = [(n, column) for n, column in enumerate(table.load_order) if column not in table.key]
        self._updates = updates
        self._rows_held = 0
        self._comparison: Callable[[NullPattern], sa.Executable] = cache(self._build_comparison)
        self._update: Callable[[NullPattern], sa.Executable] = cache(self._build_update)
        self._deletion = self._build_deletion(roots) if roots else None

    def empty(self) -> None:
        """Call before each use and outside a savepoint, whose rollback would bring the rows back."""
        if self._rows_held > _MOST_DEAD_ROWS:
            self._database.truncate_stage(self._staged, self._table)
            self._rows_held = 0
        elif self._rows_held:
            self._database.connection.execute(self._staged.delete())

    def fill(self, rows: TableRows) -> None:
        self._rows_held += rows.count
        if rows.count:
            self._database.load(self._staged, rows.with_numbers(range(rows.count)))

    def compare(self, null_patterns: Collection[NullPattern] = ()) -> Difference:
        """Look up the staged keys and, on a stage that updates, the other columns too."""
        found: list[int] = []
        for pattern in [(), *null_patterns]:
            found += self._database.connection.scalars(self._comparison(pattern)).all()
        new = sorted(number for number in found if number >= 0)
        return Difference(new, len(found) - len(new))

    def update(self, null_patterns: Collection[NullPattern]) -> int:
        """Only rows that differ are written, and only in our columns. Returns how many were."""
        connection, patterns = self._database.connection, [(), *null_patterns]
        for (n, column), pattern in product(self._values, patterns):
            if column.insert_only:
                changed = sa.exists().where(*self._lookup(pattern), ~self._same(n, column))
                if connection.scalar(changed.select()):
                    raise Refusal(f'the column "{column.name}" can\'t be updated', column.name)
        return sum(connection.execute(self._update(pattern)).rowcount for pattern in patterns)

    def delete_outdated(self) -> None:
        """Delete the stored children of the staged records, but for those that are staged again."""
        assert self._deletion is not None
        self._database.connection.execute(self._deletion)

    def _build_comparison(self, pattern: NullPattern) -> sa.Executable:
        has_pattern, same_key = self._lookup(pattern)
        is_new = self._stored_key[-1].is_(None)
        # One number a row is the quickest to fetch: -1 stands for any changed row.
        number = sa.case((is_new, self._staged.c[ROW_NUMBER]), else_=sa.literal_column("-1"))
        wanted = sa.or_(is_new, ~self._same_values()) if self._updates else is_new
        query = sa.select(number).select_from(self._staged.outerjoin(self._stored, same_key))
        return self._database.joined_select(self._stored, query.where(has_pattern, wanted))

    def _build_update(self, pattern: NullPattern) -> sa.Executable:
        values = {self._stored.c[n]: self._staged.c[n] for n, c in self._values if not c.insert_only}
        statement = self._stored.update().where(*self._lookup(pattern), ~self._same_values())
        return self._database.joined_update(self._staged, self._stored, statement.values(values))

    def _build_deletion(self, roots: "StagingTable") -> sa.Executable:
        links = list(zip(self._stored_key, roots._staged_key, strict=False))
        # Without a cascade, rows that stay would stop their outdated parent from going.
        if self._table.parent is not roots._table and not self._table.cascades:
            return self._database.joined_delete(roots._staged, self._stored, links)
        _, same_key = self._lookup(())
        identical = sa.exists().where(same_key, self._same_values()).correlate(self._stored)
        return self._database.joined_delete(roots._staged, self._stored, links, ~identical)

    def _lookup(self, pattern: NullPattern) -> tuple[Expression, Expression]:
        """The conditions that a staged key has this pattern, and that a stored key equals it."""
        nulls = [*pattern, *[False] * (len(self._stored_key) - len(pattern))]
        parts = list(zip(self._stored_key, self._staged_key, nulls, strict=True))
        return (
            sa.and_(*(staged.is_(None) if null else staged.is_not(None) for _, staged, null in parts)),
            sa.and_(*(stored.is_(None) if null else stored == staged for stored, staged, null in parts)),
        )

    def _same(self, position: int, column: Column) -> Expression:
        return self._database.same(self._stored.c[position], self._staged.c[position], column.sql_type)

    def _same_values(self) -> Expression:
        same = [self._same(n, column) for n, column in self._values]
        return _all(same) if same else sa.literal_column("1") == sa.literal_column("1")


def _all(conditions: list[Expression]) -> Expression:
    """SQLite refuses a chain of a thousand conditions, so long ones are grouped."""
    if len(conditions) <= 200:
        return sa.and_(*conditions)
    return _all([_all(conditions[at : at + 200]).is_(True) for at in range(0, len(conditions), 200)])
