"""Any database that SQLAlchemy has a dialect for, and the base class of SQLite, PostgreSQL and MySQL."""

import secrets
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn

from scrapeflow.writers.sql.databases.transaction import Transaction
from scrapeflow.writers.sql.fitting import value_type
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.sql_types import Family, SqlType, parse_type
from scrapeflow.writers.sql.table_rows import TableRows

ROW_NUMBER = "scrapeflow_row"
Expression = sa.ColumnElement[Any]
Links = Sequence[tuple[Expression, Expression]]
"""Pairs of a stored and a staged column."""


@dataclass(frozen=True)
class StoredColumn:
    name: str
    sql_type: SqlType
    required: bool
    generated: bool = False
    insert_only: bool = False


@dataclass
class Constraints:
    unique: list[list[str]] = field(default_factory=list)
    foreign: list[sa.engine.interfaces.ReflectedForeignKeyConstraint] = field(default_factory=list)


class Declared(sa.types.UserDefinedType[Any]):
    """A type that is passed to the database as it is spelled."""

    cache_ok = True

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def get_col_spec(self, **_: Any) -> str:
        return self.spelling


def digest(*names: str | None, length: int = 8) -> str:
    return sha256(ascii(names).encode()).hexdigest()[:length]


def key_index_name(table: Table) -> str:
    return f"scrapeflow_key_{digest(table.name, *(column.name for column in table.key))}"


def _temporary_name(table: Table, purpose: str) -> str:
    return f"scrapeflow_{purpose}_{digest(table.name, *(column.name for column in table.columns))}"


class Database(Transaction):
    """Types, tables and rows in SQLAlchemy's own terms. One transaction may hold any number of tables."""

    rows_type: ClassVar[type[TableRows]] = TableRows
    transactional_ddl: ClassVar[bool] = True
    temporary_schema: ClassVar[str | None] = None
    compares_by_value: ClassVar[tuple[Family, ...]] = ("integer", "float", "number", "decimal", "datetime")
    """The types in which a value has one spelling, or in which the spelling makes no difference."""
    prefers_except: ClassVar[bool] = False
    """EXCEPT is its quickest way to the keys that one table has and another lacks."""

    def __init__(self, url: sa.URL, schema: str | None) -> None:
        super().__init__(url)
        self.schema = schema
        self.stages: list[str] = []
        """The staging tables that there are now."""
        self._scratch_tables: list[str] = []

    @property
    def identity(self) -> object:
        return self.url, self.schema

    def name_problem(self, name: str, table: Table | None = None) -> str | None:
        """Why a column, or else that table, can't have this name."""
        limit = self.url.get_dialect().max_identifier_length
        return f"is longer than {limit} characters" if len(name) > limit else None

    def dot_advice(self, schema: str, name: str) -> str:
        """For a table called SCHEMA.NAME."""
        return (
            f'for the table "{name}" in "{schema}", write "table": "{name}", "schema": "{schema}"; '
            'if the dot is part of the name, say so by naming its "schema"'
        )

    def commit(self, *, last: bool) -> None:
        self.drop_temporaries()
        super().commit(last=last)

    # Types

    def new_type(self, column: Column, table: Table) -> SqlType:
        held, zoned = value_type(column.shape), bool(column.shape.zoned)
        types: dict[type, sa.types.TypeEngine[Any]] = {
            bool: sa.Boolean(),
            int: sa.BigInteger(),
            float: sa.Double(),
            Decimal: sa.Numeric(38, 10),
            date: sa.Date(),
            datetime: sa.DateTime(timezone=zoned),
        }
        new = types.get(held, sa.Unicode(255) if column in table.key else sa.UnicodeText())
        return self._from_sqlalchemy(new)

    def _from_sqlalchemy(self, reflected: sa.types.TypeEngine[Any]) -> SqlType:
        if isinstance(reflected, sa.types.NullType):
            return SqlType("of an unknown type", "unsupported")
        sql_type = parse_type(reflected.compile(self.connection.dialect))
        # Some databases spell these as a number or a date.
        if isinstance(reflected, sa.Boolean):
            return SqlType(sql_type.declared, "boolean")
        if isinstance(reflected, sa.DateTime) and sql_type.family == "date":
            return SqlType(sql_type.declared, "datetime", scale=0, zoned=False)
        return replace(sql_type, family="text") if sql_type.family == "json" else sql_type

    def _bind_type(self, sql_type: SqlType) -> sa.types.TypeEngine[Any]:
        """The type that binds a column's values."""
        types: dict[str, sa.types.TypeEngine[Any]] = {
            "boolean": sa.Boolean(),
            "integer": sa.BigInteger(),
            "float": sa.Double(),
            "decimal": sa.Numeric(sql_type.size, sql_type.scale),
            "date": sa.Date(),
            "datetime": sa.DateTime(timezone=bool(sql_type.zoned)),
        }
        return types.get(sql_type.family, sa.Unicode(sql_type.size))

    # Tables

    def stored_name(self, table: Table) -> str:
        return table.name

    def relation(
        self, table: Table, metadata: sa.MetaData | None = None, *, with_mark: bool = False
    ) -> sa.Table:
        """The table for queries. `relation.c` is in load order; the mark, if it has one, comes last."""
        columns = self._columns(table)
        if with_mark and (mark := table.mark):
            columns.append(sa.Column(mark.name, self._bind_type(mark.sql_type), key="mark"))
        name, metadata = self.stored_name(table), metadata or sa.MetaData()
        return sa.Table(name, metadata, *columns, schema=self.schema, info={"table": table})

    def _columns(self, table: Table) -> list[sa.Column[Any]]:
        # A key of our own keeps odd names out of the bound parameters.
        return [
            sa.Column(
                column.name, self._bind_type(column.sql_type), key=f"c{n}", info={"origin": column.origin}
            )
            for n, column in enumerate(table.load_order)
        ]

    def describe(self, table: Table) -> list[StoredColumn]:
        """Empty if there is no such table."""
        with self._inspector() as inspector:
            if not inspector.has_table(table.name, self.schema):
                return []
            return [
                StoredColumn(c["name"], self._from_sqlalchemy(c["type"]), not c["nullable"], "computed" in c)
                for c in inspector.get_columns(table.name, self.schema)
            ]

    def _reflected_name(self, table: Table) -> str:
        return table.name

    def constraints(self, table: Table) -> Constraints:
        with self._inspector() as inspector:
            foreign = inspector.get_foreign_keys(self._reflected_name(table), self.schema)
            return Constraints(self._unique_indexes(inspector, table), foreign)

    def _unique_indexes(self, inspector: sa.Inspector, table: Table) -> list[list[str]]:
        place = (self._reflected_name(table), self.schema)
        unique = [inspector.get_pk_constraint(*place)["constrained_columns"]]
        with suppress(NotImplementedError):
            unique += [found["column_names"] for found in inspector.get_unique_constraints(*place)]
        for index in inspector.get_indexes(*place, include_auto_indexes=True):
            partial = any(option.endswith("_where") for option in index.get("dialect_options", {}))
            if index["unique"] and not partial:
                unique.append([name or "" for name in index["column_names"]])
        return unique

    @contextmanager
    def _inspector(self) -> Iterator[sa.Inspector]:
        with warnings.catch_warnings():
            # They are about types and indexes that the load doesn't use.
            warnings.simplefilter("ignore", sa.exc.SAWarning)
            yield sa.inspect(self.connection)

    def create(self, table: Table) -> None:
        self._definition(table, sa.MetaData()).create(self.connection)

    def _definition(self, table: Table, metadata: sa.MetaData, **options: Any) -> sa.Table:
        parts: list[sa.schema.SchemaItem] = [
            sa.Column(
                column.name,
                Declared(column.sql_type.declared),
                nullable=table.key_may_be_null or column not in table.key,
                autoincrement=False,
            )
            for column in table.columns
        ]
        if table.key and not table.is_unique:
            # A table that has been renamed keeps the name of its index.
            name = f"scrapeflow_index_{secrets.token_hex(4)}"
            parts.append(sa.Index(name, *(column.name for column in table.key), **self._index_options(table)))
        elif table.key:
            constraint = sa.UniqueConstraint if table.key_may_be_null else sa.PrimaryKeyConstraint
            parts.append(constraint(*(column.name for column in table.key)))
        if table.parent:
            targets = pick(self.relation(table.parent, metadata), table.parent, table.parent.key)
            parts.append(sa.ForeignKeyConstraint([c.name for c in table.links], targets, ondelete="CASCADE"))
        return sa.Table(self.stored_name(table), metadata, *parts, schema=self.schema, **options)

    def _index_options(self, table: Table) -> dict[str, Any]:
        return {}

    def add_column(self, table: Table, column: Column) -> None:
        definition = CreateColumn(sa.Column(column.name, Declared(column.sql_type.declared)))
        name = self.connection.dialect.identifier_preparer.format_table(self.relation(table))
        self.connection.exec_driver_sql(f"ALTER TABLE {name} ADD {definition.compile(self.connection)}")

    def add_key(self, table: Table) -> None:
        key = pick(self.relation(table), table, table.key)
        sa.Index(key_index_name(table), *key, unique=True).create(self.connection)

    def prepare_key(self, root: Table) -> None:
        """Called once the main table exists, before any row is loaded."""

    def allow_changes(self, table: Table) -> None:
        """Do what the database needs before rows of this table are updated or deleted."""

    def check_rows_at_once(self, tables: Sequence[Table], *, replacing: bool) -> None:
        """Have deferred constraints checked as rows are written, so that one at fault can be left out."""

    def has_rows(self, table: Table) -> bool:
        query = sa.select(sa.literal_column("1", sa.Integer)).select_from(self.relation(table)).limit(1)
        return self.connection.execute(query).first() is not None

    def clear(self, table: Table) -> int:
        """Returns how many rows it had."""
        # TRUNCATE would show an empty table to some readers.
        return self.connection.execute(self.relation(table).delete()).rowcount

    # Rows

    def load(self, relation: sa.Table, rows: TableRows) -> int:
        """Returns how many rows the database passed over without an error, if it tells."""
        keys = relation.c.keys()
        records = [dict(zip(keys, row, strict=True)) for row in zip(*rows.columns, strict=True)]
        result = self.connection.execute(relation.insert(), records)
        can_count = self.connection.dialect.supports_sane_multi_rowcount and result.rowcount >= 0
        return max(rows.count - result.rowcount, 0) if can_count else 0

    def insert(self, relation: sa.Table, query: sa.Select[Any], **parameters: int) -> int:
        """Fill a table's first columns from a query. Returns the number of rows."""
        statement = relation.insert().from_select(list(relation.c)[: len(query.selected_columns)], query)
        options = {"preserve_rowcount": True}
        return self.connection.execute(statement, parameters, execution_options=options).rowcount

    # Temporary tables have the columns of a table, and then one for a number.

    def create_stage(self, table: Table, purpose: str) -> sa.Table:
        """For the rows of one batch. A change of type drops it."""
        self._create_stage(name := _temporary_name(table, purpose), table)
        self.stages.append(name)
        return self._temporary_relation(name, table, [ROW_NUMBER])

    def create_scratch(
        self, table: Table, purpose: str, more_numbers: Sequence[str] = (), *, indexed: bool = False
    ) -> sa.Table:
        """It lasts until the commit, and takes nulls. If `indexed`, rows are found by key and by number."""
        name, numbers = _temporary_name(table, purpose), [ROW_NUMBER, *more_numbers]
        self._create_scratch(name, table, numbers, indexed=indexed)
        self._scratch_tables.append(name)
        return self._temporary_relation(name, table, numbers)

    def index_scratch(self, scratch: sa.Table, table: Table) -> None:
        """Call once it is full, before a whole table's rows are looked up in it by key."""
        sa.Index(f"{scratch.name}_lookup", *pick(scratch, table, table.key)).create(self.connection)

    def drop_scratch(self, scratch: sa.Table) -> None:
        self._scratch_tables.remove(scratch.name)
        self._drop_temporary(scratch.name)

    def _temporary_relation(self, name: str, table: Table, numbers: Sequence[str]) -> sa.Table:
        columns = [*self._columns(table), *(sa.Column(number, sa.BigInteger) for number in numbers)]
        return sa.Table(name, sa.MetaData(), *columns, schema=self.temporary_schema)

    def _create_stage(self, name: str, table: Table) -> None:
        self._create_scratch(name, table, [ROW_NUMBER], indexed=False)

    def _create_scratch(self, name: str, table: Table, numbers: Sequence[str], *, indexed: bool) -> None:
        # Temporary tables are not portable; this one is dropped before anyone can see it.
        columns = [sa.Column(c.name, Declared(c.sql_type.declared)) for c in table.load_order]
        columns += [sa.Column(number, sa.BigInteger) for number in numbers]
        relation = sa.Table(name, sa.MetaData(), *columns)
        for n, parts in enumerate([[c.name for c in table.key], [ROW_NUMBER]] if indexed else []):
            sa.Index(f"{name}_{n}", *(relation.c[part] for part in parts))
        relation.create(self.connection)

    def truncate_stage(self, stage: sa.Table, table: Table) -> None:
        """Empty it, and free the space of its deleted rows."""
        self.connection.execute(stage.delete())

    def drop_stages(self) -> None:
        while self.stages:
            self._drop_temporary(self.stages.pop())

    def drop_temporaries(self) -> None:
        self.drop_stages()
        while self._scratch_tables:
            self._drop_temporary(self._scratch_tables.pop())

    def _drop_temporary(self, name: str) -> None:
        sa.Table(name, sa.MetaData(), schema=self.temporary_schema).drop(self.connection)

    def same(self, stored: Expression, staged: Expression, sql_type: SqlType) -> Expression:
        """Whether two values are identical, whatever the collation; true of two nulls, and never null."""
        return stored.is_not_distinct_from(staged)

    def readable(self, value: Expression, sql_type: SqlType) -> Expression:
        """A column in the form in which the driver returns its values whole."""
        return value

    def time(self, time: datetime, sql_type: SqlType) -> Expression:
        """A time of our own. A column without zones gets it in UTC."""
        time = time.astimezone(UTC)
        return self._time(time.replace(tzinfo=None) if sql_type.zoned is False else time, sql_type)

    def _time(self, time: datetime, sql_type: SqlType) -> Expression:
        return sa.literal(
            time if sql_type.family == "datetime" else time.isoformat(), self._bind_type(sql_type)
        )

    @contextmanager
    def reading_whole_tables(self) -> Iterator[None]:
        """For queries that are about all the rows of a table, where others are about a batch."""
        yield

    # Joins must go from the stage into the table; the other way reads the whole table for every batch.

    def unindexed(self, column: Expression) -> Expression:
        """A column in a form for which the planner uses neither an index nor statistics."""
        return column

    def joined_select(self, stored: sa.Table, query: sa.Select[Any]) -> sa.Select[Any]:
        return query

    def joined_update(self, stage: sa.Table, stored: sa.Table, statement: sa.Update) -> sa.Executable:
        return statement

    def joined_delete(
        self, stage: sa.Table, stored: sa.Table, links: Links, *wanted: Expression
    ) -> sa.Executable:
        return stored.delete().where(sa.exists().where(*(a == b for a, b in links)), *wanted)


def pick(relation: sa.Table, table: Table, columns: Sequence[Column]) -> list[sa.Column[Any]]:
    """Some of a table's columns, in its relation or its stage."""
    order = table.load_order
    return [relation.c[order.index(column)] for column in columns]
