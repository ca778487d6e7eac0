"""A sync with history, of a feed in which 1% of the rows have changed, on SQLite.

The plain load puts the same feed into a new table with the same key. dlt gets a fifth of the rows, as do we
beside it.
"""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from util.benchmark.bench import Bench
from util.benchmark.inputs import nights, sales
from util.benchmark.job import OURS, Contender, Faster, Job, MemoryUnder, Output, Within
from util.benchmark.outputs import sqlite_rows

PLAIN = "scrapeflow, plain load"
DLT = "dlt, scd2"
DLT_ARROW = "dlt, scd2 from Polars and Arrow"
_DLT_PACKAGES = ["dlt[postgres,sqlalchemy]==1.31.0", "polars", "pyarrow"]


@dataclass(frozen=True)
class Database:
    name: str
    url: str
    our_rows: Callable[[str], Output]
    dlt_rows: Callable[[str], Output]
    dlt_table: str
    empty: Callable[[Path], object] = lambda folder: None
    settle: Callable[[Path], object] = lambda folder: os.sync()
    """No run should pay for the writes of the one before it."""
    with_arrow: bool = True


def job(bench: Bench) -> Iterator[Job]:
    ours, dlts = partial(sqlite_rows, "out.db"), partial(sqlite_rows, "out__shop.db")
    yield from jobs_on(bench, Database("SQLite", "sqlite:///out.db", ours, dlts, "sales"))


def jobs_on(bench: Bench, database: Database) -> Iterator[Job]:
    def ours(name: str, file: Path, table: str, **options: object) -> Contender:
        writer = {"type": "sql", "url": database.url, "table": "sales", "key": ["id"], **options}
        output = database.our_rows(f"SELECT * FROM {table}")
        return bench.scrapeflow({**sales.CONFIG, "writer": writer}, file, name=name, output=output)

    def sync(file: Path) -> Contender:
        return ours(OURS, file, "sales_history WHERE valid_to IS NULL", mode="sync", history=True)

    def dlt(name: str, form: str, file: Path) -> Contender:
        output = database.dlt_rows(f"SELECT * FROM {database.dlt_table} WHERE _dlt_valid_to IS NULL")
        arguments = ("sync/with_dlt.py", form, file, database.url)
        return bench.script(name, *arguments, packages=_DLT_PACKAGES, output=output, slow=True)

    def second_night(contender: Callable[[Path], Contender], feeds: Path) -> Contender:
        before = partial(_load, bench, database, contender(feeds / "first.csv"))
        return replace(contender(feeds / "second.csv"), before=before)

    count = bench.scaled(1_000_000)
    feeds = bench.input(nights.write_nights, count)
    plain = replace(ours(PLAIN, feeds / "second.csv", "sales"), before=database.empty)
    yield Job(
        title=f"Sync of {count:,} rows with history, 1% changed, {database.name}",
        records=count,
        contenders=[second_night(sync, feeds), plain],
        targets=[Within(PLAIN, must=1.5), MemoryUnder(250)],
        comparable=sales.comparable,
    )
    count = bench.scaled(200_000)
    feeds = bench.input(nights.write_nights, count)
    from_arrow = second_night(partial(dlt, DLT_ARROW, "arrow"), feeds)
    yield Job(
        title=f"Sync of {count:,} rows with history, 1% changed, {database.name}",
        records=count,
        contenders=[
            second_night(sync, feeds),
            second_night(partial(dlt, DLT, "rows"), feeds),
            *([from_arrow] if database.with_arrow else []),
        ],
        targets=[Faster(DLT, must=10), Faster(DLT_ARROW, aim=10)],
        comparable=sales.comparable,
    )


def _load(bench: Bench, database: Database, first_night: Contender, folder: Path) -> None:
    database.empty(folder)
    program, *arguments = first_night.command
    if first_night.packages is not None:
        program = shutil.which(program, path=bench.environment(first_night.packages)) or program
    subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True)
    database.settle(folder)
