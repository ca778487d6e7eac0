"""PostgreSQL, through psycopg 3."""

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import psycopg
import sqlalchemy as sa

from scrapeflow.writers.sql.databases.native import NativeDatabase
from scrapeflow.writers.sql.databases.portable import Expression, Links, StoredColumn, digest
from scrapeflow.writers.sql.databases.transaction import SAVEPOINT, WAIT_SECONDS, Refusal
from scrapeflow.writers.sql.fitting import value_type
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.sql_types import SqlType, parse_type
from scrapeflow.writers.sql.table_rows import CopyRows, TableRows

_NEW_TYPES: dict[type, str] = {
    str: "text",
    bool: "boolean",
    int: "bigint",
    float: "double precision",
    Decimal: "numeric",
    date: "date",
    datetime: "timestamp",
    list: "jsonb",
    object: "text",
}
_NAME_BYTES = 63
# Bad data, a constraint, a view's check, a trigger's RAISE, a value too large for an index.
_ROW_FAULTS = ("22", "23", "44", "P0001", "54000")
_POLICY_CHECK = "ExecWithCheckOptions"
# Domains are followed to their base type, also inside an array.
_COLUMNS = sa.text("""
    WITH RECURSIVE typed AS (
        SELECT attnum, attname, atttypid AS type, atttypmod AS modifier, attnotnull AS required,
               attgenerated <> '' AS generated, false AS is_array
        FROM pg_attribute WHERE attrelid = to_regclass(:name) AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, attname, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
               greatest(modifier, typtypmod), required OR typnotnull AND NOT is_array, generated,
               is_array OR typtype <> 'd'
        FROM typed JOIN pg_type ON oid = type AND (typtype = 'd' OR typcategory = 'A')
    )
    SELECT attname, format_type(type, modifier), typcategory, is_array, required, generated
    FROM typed JOIN pg_type ON oid = type AND typtype <> 'd' AND typcategory <> 'A' ORDER BY attnum
""")
# COPY refuses views and row-level security, and passes over rules.
_NEEDS_INSERT = sa.text("""
    SELECT relkind = 'v' OR relhasrules OR row_security_active(oid)
    FROM pg_class WHERE oid = to_regclass(:name)
""")
_LOOSE_COLUMNS = sa.text("""
    SELECT attname FROM pg_attribute JOIN pg_collation ON oid = attcollation
    WHERE attrelid = to_regclass(:name) AND NOT collisdeterministic
""")
_SEQUENCES = sa.text("""
    SELECT attname, seqrelid::regclass::text FROM pg_attribute
    JOIN pg_sequence ON seqrelid = pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass
    WHERE attrelid = to_regclass(:name) AND attnum > 0 AND NOT attisdropped AND seqincrement > 0
      AND has_sequence_privilege(seqrelid, 'SELECT') AND has_sequence_privilege(seqrelid, 'UPDATE')
""")


class Postgresql(NativeDatabase):
    rows_type = CopyRows
    temporary_schema = "pg_temp"
    long_integer = parse_type("numeric")
    _checks_at_once = False
    _has_savepoint = False

    def __init__(self, url: sa.URL, schema: str | None) -> None:
        super().__init__(url, schema)
        self._needs_insert: set[str] = set()
        self._buffers: set[str] = set()
        """The temporary tables through which those tables are loaded."""
        self._sequences: list[tuple[Table, str, str]] = []
        """For each serial or identity column that we fill: its table, its name and its sequence."""

    def name_problem(self, name: str, table: Table | None = None) -> str | None:
        is_cut = len(name.encode()) > _NAME_BYTES
        return f"is longer than the {_NAME_BYTES} bytes that PostgreSQL keeps" if is_cut else None

    def open(self, root: Table, *, checkpoints: bool) -> None:
        defaults = {"connect_timeout": "30", "application_name": "scrapeflow"}
        query = {**defaults, **self.url.query, "client_encoding": "utf8"}
        self._connect(
            self.url.set(drivername="postgresql+psycopg", query=query),
            # A snapshot from before the wait for the lock would miss the other run's rows.
            isolation_level="READ COMMITTED",
            # A plan made while the table was small would be kept as it grows.
            connect_args={"prepare_threshold": None, "autocommit": False},
            use_native_hstore=False,
        )
        self._begin()
        find = "SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
        find = f"SELECT coalesce(({find} WHERE c.oid = to_regclass(:name)), current_schema())"
        self.schema = self.schema or self.connection.scalar(sa.text(find), {"name": self._stored(root)})
        # A lock that ends with the transaction also works through a connection pooler.
        lock = "pg_advisory_lock" if checkpoints else "pg_advisory_xact_lock"
        self.run(f"SELECT {lock}({int(digest(self.schema, root.name, length=15), 16)})")

    def _begin(self) -> None:
        self.run(
            f"SELECT set_config('lock_timeout', '{WAIT_SECONDS}s', true) "
            "WHERE current_setting('lock_timeout') = '0'"
        )
        if self._checks_at_once:
            self.expect_refusals()

    def expect_refusals(self) -> None:
        self._checks_at_once = True
        self.run("SET CONSTRAINTS ALL IMMEDIATE")

    def commit(self, *, last: bool) -> None:
        # Otherwise the next row that takes its number from the sequence would clash with one of ours.
        for table, column, sequence in self._sequences:
            highest = f"(SELECT max({self.quote(column)}) AS top FROM {self._stored(table)}) t"
            self.run(
                f"SELECT setval(seqrelid, least(top, seqmax)) FROM {highest}, {sequence} s, pg_sequence "
                "WHERE seqrelid = s.tableoid AND top >= last_value"
            )
        super().commit(last=last)
        self._has_savepoint = False
        if not last:
            self._begin()

    def _set_savepoint(self) -> None:
        # The one before is released only now, which saves a round trip for each batch.
        release = f"RELEASE {SAVEPOINT}; " if self._has_savepoint else ""
        self._driver.execute(f"{release}SAVEPOINT {SAVEPOINT}".encode())
        self._has_savepoint = True

    def _end_savepoint(self, *, keep: bool) -> None:
        if not keep:
            self._driver.execute(f"ROLLBACK TO {SAVEPOINT}".encode())

    @property
    def _driver(self) -> psycopg.Connection[Any]:
        driver = self.connection.connection.driver_connection
        assert isinstance(driver, psycopg.Connection)
        return driver

    def refusal(self, error: BaseException) -> Refusal | None:
        if not isinstance(error, psycopg.Error):
            return None
        # A row that a policy refuses has the same code as a missing privilege.
        if (error.sqlstate or "").startswith(_ROW_FAULTS) or error.diag.source_function == _POLICY_CHECK:
            return Refusal(
                self.explain(error), error.diag.column_name, is_duplicate=error.sqlstate == "23505"
            )
        return None

    def explain(self, error: BaseException) -> str:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return "the table is still locked by another run or program, and lock_timeout has passed"
        if isinstance(error, psycopg.Error) and (message := error.diag.message_primary):
            detail = error.diag.message_detail or ""
            return message if detail.startswith("Failing row") or not detail else f"{message}: {detail}"
        return super().explain(error)

    def new_type(self, column: Column, table: Table) -> SqlType:
        held = value_type(column.shape)
        zoned = held is datetime and column.shape.zoned
        return parse_type("timestamp with time zone" if zoned else _NEW_TYPES[held])

    def set_zoned(self, table: Table, column: Column) -> None:
        self.run(f"ALTER TABLE {self._stored(table)} ALTER {self.quote(column.name)} TYPE timestamptz")

    def describe(self, table: Table) -> list[StoredColumn]:
        place = {"name": self._stored(table)}
        if self.connection.scalar(_NEEDS_INSERT, place):
            self._needs_insert.add(table.name)
        ours = {column.name.lower() for column in table.columns}
        for name, sequence in self.connection.execute(_SEQUENCES, place):
            if name.lower() in ours:
                self._sequences.append((table, name, sequence))
        return [
            StoredColumn(name, _parse_type(declared, category, is_array=is_array), *rest)
            for name, declared, category, is_array, *rest in self.connection.execute(_COLUMNS, place)
        ]

    def load(self, relation: sa.Table, rows: TableRows) -> int:
        if relation.name not in self._needs_insert:
            return rows.count - self._copy(self._load_target(relation), rows)
        buffer, columns = f"scrapeflow_buffer_{digest(relation.name)}", self._names(relation.c)
        table = self.quote(relation.schema, relation.name)
        self._buffers.add(buffer)
        self.run(f"CREATE TEMPORARY TABLE IF NOT EXISTS {buffer} AS SELECT {columns} FROM {table} LIMIT 0")
        self._copy(f"pg_temp.{buffer}", rows)
        insert = f"INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE SELECT * FROM pg_temp.{buffer}"
        stored: int = self.run(insert).rowcount
        self.run(f"TRUNCATE pg_temp.{buffer}")
        return max(rows.count - stored, 0)

    def _copy(self, target: str, rows: TableRows) -> int:
        with self._driver.cursor() as cursor:
            with cursor.copy(f"COPY {target} FROM STDIN".encode()) as copy:
                copy.write(rows.data + b"\n")
            return cursor.rowcount

    def drop_stages(self) -> None:
        super().drop_stages()
        while self._buffers:
            self.run(f"DROP TABLE IF EXISTS pg_temp.{self._buffers.pop()}")

    def _create_stage(self, name: str, table: Table) -> None:
        # Left to itself, the planner reads the whole table again for every batch.
        for setting in ("enable_hashjoin", "enable_mergejoin", "enable_seqscan", "enable_material", "jit"):
            self.run(f"SET LOCAL {setting} = off")
        super()._create_stage(name, table)

    def _collated_key(self, table: Table) -> str | None:
        loose = set(self.connection.scalars(_LOOSE_COLUMNS, {"name": self._stored(table)}))
        is_loose = any(c.name in loose or c.sql_type.declared.endswith("citext") for c in table.key)
        return self._names(table.key) if is_loose else None

    def truncate_stage(self, stage: sa.Table, table: Table) -> None:
        self.run(f"TRUNCATE pg_temp.{stage.name}")

    def same(self, stored: Expression, staged: Expression, sql_type: SqlType) -> Expression:
        # Some types have no equality, and citext's ignores case.
        if sql_type.family in ("json", "parsed", "array") or sql_type.declared.endswith("citext"):
            stored, staged = sa.cast(stored, sa.Text), sa.cast(staged, sa.Text)
        return stored.is_not_distinct_from(staged)

    def joined_delete(
        self, stage: sa.Table, stored: sa.Table, links: Links, *wanted: Expression
    ) -> sa.Executable:
        # LATERAL with OFFSET is the one kind of join that the planner can't turn around.
        address = sa.literal_column("ctid", sa.Text)
        linked = [column == staged for column, staged in links]
        found = sa.select(address).select_from(stored).where(*linked, *wanted).correlate(stage)
        each = found.offset(sa.literal_column("0")).lateral()
        addresses = sa.select(*each.c).select_from(stage.join(each, sa.true())).scalar_subquery()
        # Partitions repeat addresses, so the conditions are checked once more.
        is_linked = sa.tuple_(*(a for a, _ in links)).in_(sa.select(*(b for _, b in links)))
        at_address = address == sa.any_(sa.func.array(addresses))
        return stored.delete().where(at_address, is_linked.is_(True), *wanted)


def _parse_type(declared: str, category: str, *, is_array: bool) -> SqlType:
    sql_type = parse_type(declared)
    if declared == "name":
        sql_type = SqlType(declared, "text", byte_size=_NAME_BYTES)
    # Enums, geometry, ranges, intervals, times of day and extensions' types.
    elif sql_type.family == "unsupported" and category in "EGRTDUS" and declared != "bytea":
        sql_type = replace(sql_type, family="parsed")
    if is_array:
        # Only an array of boxes has another separator than the comma.
        return SqlType(f"{declared}[]", "unsupported" if declared == "box" else "array", item=sql_type)
    return sql_type
