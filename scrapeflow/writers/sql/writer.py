"""The writer that loads records into a database."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy

import msgspec

from scrapeflow.core import plugin
from scrapeflow.core.errors import BadValue, ConfigError, Problem, RunError
from scrapeflow.core.options import option
from scrapeflow.core.writer import Encoder, Job, Refusals, Writer
from scrapeflow.values.json import decode_json, encode_json
from scrapeflow.writers.sql.databases.portable import digest
from scrapeflow.writers.sql.encoding import BatchEncoder, EncodedBatch
from scrapeflow.writers.sql.layout import Mode, lay_out
from scrapeflow.writers.sql.ledger import Ledger
from scrapeflow.writers.sql.loading import TableLoader
from scrapeflow.writers.sql.schema import Schema
from scrapeflow.writers.sql.urls import database_type, parse_url


class SqlWriter(Writer):
    """Tables in SQLite, PostgreSQL, MariaDB, MySQL or another SQLAlchemy database."""

    can_checkpoint = True

    class Options(plugin.Options):
        url: str = option(description="A SQLAlchemy URL, such as sqlite:///shop.db")
        table: str | None = option(None, "By default, the config file's stem")
        schema: str | None = option(None, "The schema that holds the table")
        key: list[str] = option([], "The fields that identify a record, and $occurrence")
        mode: Mode = option("append", "What happens to the rows that the table already has")

    def __init__(self, options: Options, job: Job) -> None:
        super().__init__(options, job)
        self._mode = options.mode
        key = options.key
        if self.merges_repeats and not key:
            message = f'"{options.mode}" needs the fields that identify a record, such as "key": ["sku"]'
            raise ConfigError([Problem("key", message)])
        self._root = lay_out(job.name if options.table is None else options.table, job.shape, key)
        url = parse_url(options.url)
        self._database = database_type(url)(url, options.schema)
        if problems := list(self._name_problems()):
            raise ConfigError(problems)
        self._schema = Schema(self._database, self._root, options.mode)
        self._ledger = Ledger(self._database, self._root)
        self._stored_before: Collection[int] = ()

    def _name_problems(self) -> Iterator[Problem]:
        schema, dot, name = (self.options.table or "").partition(".")
        if dot and self.options.schema in (None, schema):
            yield Problem("table", self._database.dot_advice(schema, name))
        for table in self._root.with_descendants():
            if problem := self._database.name_problem(table.name, table):
                yield Problem("table", f'the table name "{table.name}" {problem}')
            for column in table.columns:
                if problem := self._database.name_problem(column.name):
                    yield Problem("", f'the column name "{column.name}" {problem}; rename its field')

    @property
    def files(self) -> list[str]:
        return self._database.files

    @property
    def merges_repeats(self) -> bool:
        return self._mode in ("upsert", "ignore")

    @property
    def removes_records(self) -> bool:
        return self._mode == "replace"

    @property
    def had_records(self) -> bool:
        return self._schema.had_rows

    @property
    def sees_all_records(self) -> bool:
        return self._root.counts_occurrences

    def recount(self, positions: Collection[int]) -> None:
        self._stored_before = positions

    def open(self) -> None:
        with self._explaining_errors("open"):
            self._database.open(self._root, checkpoints=self.job.checkpoint)
            self._schema.prepare([self._ledger.table] if self.job.checkpoint else [])
            if self._mode == "replace" or self._root in self._schema.created:
                self._ledger.forget()
            self._loader = TableLoader(
                self._database, self._root, self._mode, has_rejects=self.job.has_rejects
            )

    def encoder(self) -> Encoder:
        # A copy, so that batches are encoded alike before and after the data has settled a type.
        root, rows_type = deepcopy(self._root), self._database.rows_type
        return BatchEncoder(root, rows_type, self.job.has_rejects)

    def write(self, encoded: EncodedBatch, /) -> Refusals | None:
        refused: dict[int, BadValue] = {}
        with self._explaining_errors("write to"):
            for evidence in encoded.type_evidence:
                if fault := self._schema.decide_type(evidence):
                    refused.update((record, copy(fault)) for record in evidence.records)
            self._loader.load(encoded, refused, self._stored_before)
        self.records_skipped = self._loader.counts.skipped
        refused = {record: fault for record, fault in refused.items() if record not in self._stored_before}
        self._stored_before = ()
        if refused and encoded.columns_as_json:
            self._attach_records(refused, encoded.columns_as_json)
        return dict(sorted(refused.items())) or None

    def _attach_records(self, refused: Refusals, columns_as_json: bytes) -> None:
        decoded = msgspec.json.decode(columns_as_json, type=list[list[msgspec.Raw]])
        columns = dict(zip(self.job.shape.fields, decoded, strict=True))
        for record, fault in refused.items():
            fault.raw = encode_json({name: column[record] for name, column in columns.items()}).decode()
            if fault.value is None and fault.field in columns:
                fault.value = decode_json(columns[fault.field][record])

    def ledger(self) -> dict[str, str]:
        with self._explaining_errors("read the checkpoints of"):
            return self._ledger.read()

    def checkpoint(self, entries: Mapping[str, str | None]) -> None:
        with self._explaining_errors("commit to"):
            self._ledger.write(entries)
            self._database.commit(last=False)
        self._schema.is_committed = True

    def receipt(self) -> str | None:
        with self._explaining_errors("commit to"):
            receipt = self._database.issue_receipt()
        return receipt and f"{digest(self._database.label)}:{receipt}"

    def was_committed(self, receipt: str) -> bool:
        database, _, own = receipt.partition(":")
        with self._explaining_errors("open"):
            return database != digest(self._database.label) or not self._database.was_rolled_back(own)

    def commit(self) -> None:
        self.notes.update(self._loader.notes())
        with self._explaining_errors("commit to"):
            self._database.commit(last=True)
        if self._database.warning:
            self.notes[f"commits after which {self._database.warning}"] = 1

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explaining_errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not isinstance(error, (OSError, *self._database.errors)):
                raise
            # SQLAlchemy's own message would quote the statement and link to its manual.
            cause = getattr(error, "orig", None) or error
            reason = cause.strerror if isinstance(cause, OSError) else self._database.explain(cause)
            place = f'"{self._root.name}" in {self._database.label}'
            raise RunError(f"can't {action} {place}: {reason}") from error
