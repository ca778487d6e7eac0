"""Makes the tables of a layout, or adopts those that exist. Nothing is ever dropped or retyped."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.shape import SCALARS, Shape
from scrapeflow.writers.sql.databases.native import NativeDatabase
from scrapeflow.writers.sql.databases.portable import Database
from scrapeflow.writers.sql.databases.tables import Constraints, StoredColumn
from scrapeflow.writers.sql.encoding import TypeEvidence
from scrapeflow.writers.sql.fitting import can_hold, value_type
from scrapeflow.writers.sql.layout import Column, Mode, Table
from scrapeflow.writers.sql.options import UPDATING_MODES

_FIELD_TYPES: dict[type, str] = {
    str: "text",
    bool: "true or false",
    int: "an integer",
    float: "a float",
    Decimal: "a decimal",
    date: "a date",
    datetime: "a date and time",
    list: "a list",
    object: "of any type",
}


class Schema:
    def __init__(self, database: Database, root: Table, mode: Mode, copies: Sequence[Table]) -> None:
        """`copies` are further tables that repeat columns of the layout, such as its history."""
        self._database = database
        self._mode = mode
        self._replacing = mode == "replace"
        self._tables = [*root.with_descendants(), *copies]
        self._existing: list[Table] = []
        self.deleted_rows = 0
        """Of the main table, under replace."""
        self.created: list[Table] = []
        self.had_rows = True
        """False if the main table is known to have been empty or missing."""
        self.is_committed = False
        """After a commit, other programs may have seen the tables, so no column is widened."""

    def prepare(self, helpers: Sequence[Table], *, may_widen: bool) -> None:
        """Make every change of schema that the layout's tables and these further ones need."""
        database = self._database
        stored = {table: database.describe(table) for table in [*self._tables, *helpers]}
        existing = [table for table, columns in stored.items() if columns]
        self._existing = existing
        constraints = {table: database.constraints(table) for table in existing}
        added = {table: self._adopt(table, stored[table], constraints[table]) for table in existing}
        if conflicts := [conflict for table in existing for conflict in _conflicts(table, added[table])]:
            raise RunError("\n".join(conflicts))
        for table in existing:
            self._check_rows(table, added[table], has_parent=table.parent in existing)
            if self._mode in (*UPDATING_MODES, "replace"):
                database.allow_changes(table)
        if self._mode in ("replace", "sync"):
            self.had_rows = self._tables[0] in existing and database.has_rows(self._tables[0])
        # Rows that are about to go must not stand in the way of a new key; but on MySQL DDL would commit.
        if database.transactional_ddl:
            self._clear()
        widens = may_widen and not any(table in self._tables for table in existing)
        for table in stored:
            for column in added.get(table, table.columns):
                self._choose_type(table, column, widens=widens)
            if table not in existing:
                database.create(table)
                self.created.append(table)
                continue
            for column in added[table]:
                database.add_column(table, column)
            key = {column.name.lower() for column in table.key}
            if key and table.is_unique and key not in _name_sets(constraints[table].unique):
                self._add_key(table)

    def start(self) -> None:
        """Get ready for rows, once no table of the transaction needs a change of schema any more."""
        if not self._database.transactional_ddl:
            self._clear()
        self._database.prepare_key(self._tables[0])

    def decide_type(self, evidence: TypeEvidence) -> BadValue | None:
        """Let values decide the type of a provisional column, or say why they come too late."""
        column = self._tables[evidence.table].columns[evidence.column]
        copies = [(table, c) for table in self._tables for c in table.columns if c.origin is column]
        if evidence.trait == "long":
            if column.sql_type.family == "integer":
                if self.is_committed:
                    return _misfit(column, "holds 64 bits; give it a decimal or text type")
                self._widen(copies)
            return None
        zoned = evidence.trait == "zoned"
        if column.shape.zoned is None:
            for table, copy in copies:
                copy.shape = replace(copy.shape, zoned=zoned)
                if zoned:
                    assert isinstance(self._database, NativeDatabase)
                    self._database.drop_stages()
                    copy.sql_type = self._database.new_type(copy, table)
                    self._database.set_zoned(table, copy)
        if column.shape.zoned == zoned:
            return None
        return _misfit(column, 'can\'t mix times with and without a zone; set "timezone" in the config')

    def _widen(self, copies: Sequence[tuple[Table, Column]]) -> None:
        assert isinstance(self._database, NativeDatabase)
        for _, column in copies:
            column.sql_type = self._database.long_integer
        self._database.drop_stages()
        self._database.rebuild(self._tables)

    def _choose_type(self, table: Table, column: Column, *, widens: bool) -> None:
        if column.references:
            column.sql_type, column.provisional = column.references.sql_type, column.references.provisional
            return
        if column.role in ("mark", "validity"):
            # Only now, since a column that is there already may well be one without a zone.
            column.shape = replace(column.shape, zoned=True)
        column.sql_type = self._database.new_type(column, table)
        held = value_type(column.shape)
        if column.role == "field" and isinstance(self._database, NativeDatabase):
            zone_is_open = (
                held is datetime and column.shape.zoned is None and column.sql_type.zoned is not None
            )
            column.provisional = zone_is_open or (held is int and widens and table in self._tables)

    def _adopt(self, table: Table, stored: Sequence[StoredColumn], constraints: Constraints) -> list[Column]:
        """Give the table's columns their stored names and types, and return those that it lacks."""
        _adopt_link_names(table, constraints)
        by_name = {found.name.lower(): found for found in stored} | {found.name: found for found in stored}
        missing = []
        for column in table.columns:
            if found := by_name.get(column.name) or by_name.get(column.name.lower()):
                if found.generated:
                    raise RunError(f"{_place(table, column)} is computed by the database; remove that field")
                column.name, column.sql_type, column.required = found.name, found.sql_type, found.required
                column.insert_only = found.insert_only
            else:
                missing.append(column)
        return missing

    def _check_rows(self, table: Table, added: Sequence[Column], *, has_parent: bool) -> None:
        """Refuse stored rows that the key could not find again."""
        lacking = [c for c in added if c in table.key and (table.parent or c.role != "id")]
        if lacking and (table.parent or not self._replacing) and self._database.has_rows(table):
            if not table.is_unique:
                raise RunError(
                    f'the table "{table.name}" has rows but no column "{lacking[0].name}", '
                    'so it is not a history with this "key"; rename it'
                )
            raise RunError(
                f'the table "{table.name}" has rows but no column "{lacking[0].name}", which is part of its '
                'key; use the "key" that it was loaded with, or another "table"'
            )
        if table.parent and not has_parent and not self._replacing and self._database.has_rows(table):
            raise RunError(
                f'the table "{table.name}" has rows, but "{table.parent.name}" is gone; drop it too'
            )

    def _clear(self) -> None:
        for table in reversed(self._tables):
            if self._replacing and table in self._existing:
                self.deleted_rows = self._database.clear(table)

    def _add_key(self, table: Table) -> None:
        try:
            self._database.add_key(table)
        except self._database.errors as error:
            cause, key = getattr(error, "orig", error), ", ".join(column.name for column in table.key)
            if (refusal := self._database.refusal(cause)) and refusal.is_duplicate:
                raise RunError(
                    f'the table "{table.name}" already repeats the key ({key}); '
                    f"delete the repeated rows, or add a field to the key: {refusal.message}"
                ) from None
            raise RunError(
                f'the key ({key}) needs a unique index, and "{table.name}" can\'t be given one: '
                f"{self._database.explain(cause)}"
            ) from error


def _name_sets(lists: Sequence[Sequence[str]]) -> list[set[str]]:
    return [{name.lower() for name in names} for names in lists]


def _adopt_link_names(table: Table, constraints: Constraints) -> None:
    """A child table of the user's making may have its own names for the parent's key."""
    table.cascades = False
    if table.parent is None:
        return
    key = [column.name.lower() for column in table.parent.key]
    for foreign in constraints.foreign:
        targets = [name.lower() for name in foreign["referred_columns"]]
        if foreign["referred_table"].lower() == table.parent.name.lower() and sorted(targets) == sorted(key):
            for link, part in zip(table.links, key, strict=True):
                link.name = foreign["constrained_columns"][targets.index(part)]
            table.cascades = foreign.get("options", {}).get("ondelete", "").upper() == "CASCADE"
    if len({column.name.lower() for column in table.columns}) < len(table.columns):
        raise RunError(
            f'a field has the name of the column that links "{table.name}" to its parent; rename it'
        )


def _conflicts(table: Table, added: Sequence[Column]) -> Iterator[str]:
    for column in table.columns:
        if column not in added and not can_hold(column.sql_type, column.shape):
            yield (
                f"{_place(table, column)} is {column.sql_type.declared}, "
                f"but the field is {_describe(column.shape)}; change the field's filters or the column's type"
            )


def _describe(shape: Shape) -> str:
    held = value_type(shape)
    if shape.depth and shape.type in SCALARS:
        return f"a list in which each value is {_describe(replace(shape, depth=0))}"
    if held is datetime and shape.zoned is not None:
        return f"a time {'with' if shape.zoned else 'without'} a zone"
    return _FIELD_TYPES[held]


def _place(table: Table, column: Column) -> str:
    return f'the column "{column.name}" of "{table.name}"'


def _misfit(column: Column, reason: str) -> BadValue:
    message = f'the column "{column.name}" is {column.sql_type.declared}, which {reason}'
    return BadValue(message, "does_not_fit", field=column.field)
