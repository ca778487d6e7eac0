"""Reads the journal's entries as records, before and after their change."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from scrapeflow.core.changes import Change
from scrapeflow.writers.sql.databases.portable import ROW_NUMBER
from scrapeflow.writers.sql.databases.tables import pick
from scrapeflow.writers.sql.joins import among, is_present
from scrapeflow.writers.sql.journal import STATE, Journal, State
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.stored_values import field_value, same_value

Record = dict[str, Any]
"""By field. A child table is a list of these."""


def net_changes(journal: Journal, serials: Sequence[int], table_name: str) -> dict[int, Change]:
    """The change of each of these entries, in order, unless its record is as it was."""
    root, changes = journal.root, {}
    olds = _records(root, {table: _journal_rows(journal, table, serials) for table in journal.relations})
    news = _records(root, {table: _stored_rows(journal, table, serials) for table in journal.relations})
    key_names = [_name(column) for column in root.key]
    for serial in serials:
        old, new = olds.get(serial), news.get(serial)
        key = {name: record[name] for record in filter(None, [new or old]) for name in key_names}
        if old and new:
            if names := list(_differing(root, old, new)):
                old, new = ({name: record[name] for name in names} for record in (old, new))
                changes[serial] = Change("updated", table_name, key, old, new)
        elif old or new:
            changes[serial] = Change("removed" if old else "inserted", table_name, key, old, new)
    return changes


def _journal_rows(journal: Journal, table: Table, serials: Sequence[int]) -> Iterable[Sequence[Any]]:
    relation = journal.relations[table]
    query = sa.select(relation.c[ROW_NUMBER], *_readable(journal, relation, table))
    query = query.where(among(relation.c[ROW_NUMBER], serials), relation.c[STATE] != int(State.INSERTED))
    return journal.database.rows(query)


def _stored_rows(journal: Journal, table: Table, serials: Sequence[int]) -> Iterator[Sequence[Any]]:
    database = journal.database
    stored = database.relation(table, with_mark=True)
    for has_pattern, same_key in journal.joins(pick(stored, table, table.key)):
        query = sa.select(journal.serial, *_readable(journal, stored, table))
        query = query.select_from(journal.entries.join(stored, same_key))
        query = query.where(has_pattern, among(journal.serial, serials), *is_present(stored))
        yield from database.rows(database.joined_select(stored, query))


def _readable(journal: Journal, relation: sa.Table, table: Table) -> list[sa.ColumnElement[Any]]:
    pairs = zip(relation.c, table.load_order, strict=False)
    return [journal.database.readable(expression, column.sql_type) for expression, column in pairs]


def _records(root: Table, rows: dict[Table, Iterable[Sequence[Any]]]) -> dict[int, Record]:
    """From rows that begin with their entry's serial number."""
    found: dict[Table, dict[tuple[int, ...], Record]] = {}
    for table in root.with_descendants():
        order = list(enumerate(table.load_order, 1))
        fields = [(at, _name(c), c) for at, c in order if table is root or c not in table.key]
        places = [0, *(at for at, column in order if column.role == "position")]
        found[table] = {
            tuple(row[at] for at in places): {name: field_value(c, row[at]) for at, name, c in fields}
            | {name: [] for name in table.children}
            for row in rows[table]
        }
    for table, records in found.items():
        for name, child in table.children.items():
            for place in sorted(found[child]):
                if parent := records.get(place[:-1]):
                    parent[name].append(found[child][place])
    return {place[0]: record for place, record in found[root].items()}


def _name(column: Column) -> str:
    return column.field.removeprefix(column.block_path) or column.name


def _differing(table: Table, old: Record, new: Record) -> Iterator[str]:
    for column in table.load_order:
        if column.is_compared and column not in table.key:
            if not same_value(old[name := _name(column)], new[name]):
                yield name
    for name, child in table.children.items():
        pairs = zip(old[name], new[name], strict=False)
        if len(old[name]) != len(new[name]) or any(any(_differing(child, *pair)) for pair in pairs):
            yield name
