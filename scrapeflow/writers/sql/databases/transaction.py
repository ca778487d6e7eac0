"""A run's connection to its database."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from scrapeflow.core.errors import RunError
from scrapeflow.writers.sql.layout import Table

WAIT_SECONDS = 3600
"""How long a run waits for a lock, unless the URL or the server sets a limit."""
SAVEPOINT = "scrapeflow"


@dataclass(eq=False)
class Refusal(Exception):
    """The database's reason for not taking a row."""

    message: str
    column: str | None = None
    is_duplicate: bool = False
    """Whether the cause may be a key that is already stored."""


class Transaction:
    """One connection, inside a transaction from `open` on. `close` undoes what was not committed."""

    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.warning: str | None = None
        """What went wrong after the rows were committed."""
        self._connection: sa.Connection | None = None

    @property
    def connection(self) -> sa.Connection:
        assert self._connection is not None
        return self._connection

    @property
    def label(self) -> str:
        return self.url.set(drivername=self.url.get_backend_name(), query={}).render_as_string()

    @property
    def files(self) -> list[str]:
        return []

    @property
    def identity(self) -> object:
        """Equal for writers that can share one transaction."""
        return self.url

    def open(self, roots: Sequence[Table], *, checkpoints: bool, dry_run: bool) -> None:
        """Connect, and wait until no other run is writing these tables or their children."""
        self._connect(self.url)

    def _connect(self, url: sa.URL, **options: Any) -> None:
        try:
            # The linter takes a join on keys that are both null for a mistake.
            engine = sa.create_engine(url, poolclass=sa.NullPool, enable_from_linting=False, **options)
            self._connection = engine.connect()
        except (TypeError, ValueError) as error:
            # The URL's options are the driver's arguments.
            raise RunError(f"the driver can't use an option in the URL of {self.label}: {error}") from error

    def issue_receipt(self) -> str | None:
        """A text by which a later run can tell whether this transaction committed, if there is a way."""
        return None

    def was_rolled_back(self, receipt: str) -> bool:
        """True only if that is certain."""
        return False

    def commit(self, *, last: bool) -> None:
        self.connection.commit()

    def close(self) -> None:
        if self._connection is not None:
            # A broken connection has lost its transaction anyway.
            with suppress(sa.exc.SQLAlchemyError):
                self._connection.close()
            self._connection = None

    def run(self, statement: str) -> Any:
        return self.connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    def rows(self, query: sa.Executable) -> Sequence[Sequence[Any]]:
        return self.connection.execute(query).all()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the database refuses a row, undo all that the block did, and raise Refusal."""
        self._set_savepoint()
        try:
            yield
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else self.refusal(getattr(error, "orig", error))
            if refusal is None:
                raise
            self._end_savepoint(keep=False)
            raise refusal from None
        self._end_savepoint(keep=True)

    def _set_savepoint(self) -> None:
        self.connection.dialect.do_savepoint(self.connection, SAVEPOINT)

    def _end_savepoint(self, *, keep: bool) -> None:
        if not keep:
            self.connection.dialect.do_rollback_to_savepoint(self.connection, SAVEPOINT)
        # Also after a rollback, or each refused row would nest the rest of the run one level deeper.
        self.connection.dialect.do_release_savepoint(self.connection, SAVEPOINT)

    @property
    def errors(self) -> tuple[type[Exception], ...]:
        if self._connection is None:
            return (sa.exc.SQLAlchemyError,)
        return (sa.exc.SQLAlchemyError, self._connection.dialect.loaded_dbapi.Error)

    def refusal(self, error: BaseException) -> Refusal | None:
        """None if this error of the driver's is no row's fault."""
        driver = self.connection.dialect.loaded_dbapi
        at_fault = isinstance(error, driver.IntegrityError | driver.DataError)
        return Refusal(self.explain(error), is_duplicate=True) if at_fault else None

    def explain(self, error: BaseException) -> str:
        return " ".join(str(error).split())
