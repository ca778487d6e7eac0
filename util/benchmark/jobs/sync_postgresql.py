"""The jobs of sync.py on a PostgreSQL server. The server's own cores and memory are not counted."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from util import databases
from util.benchmark.bench import Bench
from util.benchmark.job import Job, Unavailable
from util.benchmark.jobs.sync import Database, jobs_on
from util.benchmark.outputs import postgresql_rows


def job(bench: Bench) -> Iterator[Job]:
    with ExitStack() as stack:
        try:
            url = stack.enter_context(databases.postgresql(durable=True))
        except databases.MissingProgram as error:
            raise Unavailable(str(error)) from None
        rows = partial(postgresql_rows, url)
        empty = [
            "DROP TABLE IF EXISTS sales, sales_history",
            "DROP SCHEMA IF EXISTS shop, shop_staging CASCADE",
        ]
        # The server does both between two nights.
        settle = ["VACUUM ANALYZE", "CHECKPOINT"]
        steps = (partial(_run, url, [*empty, "CHECKPOINT"]), partial(_run, url, settle))
        # From Arrow, dlt's second night spends minutes in one UPDATE here.
        database = Database("PostgreSQL", url, rows, rows, "shop.sales", *steps, with_arrow=False)
        yield from jobs_on(bench, database)


def _run(url: str, statements: list[str], folder: Path) -> None:
    with databases.engine(url).connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
