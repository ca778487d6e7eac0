"""Readers of what contenders wrote. A file's name is relative to the folder of the run."""

import csv
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from util.benchmark.job import Output, Record


def json_lines(name: str) -> Output:
    def read(folder: Path) -> Iterator[Record]:
        with (folder / name).open("rb") as file:
            yield from map(msgspec.json.decode, file)

    return read


def json_document(name: str) -> Output:
    """An array of records, or a single one."""

    def read(folder: Path) -> list[Record]:
        data = json.loads((folder / name).read_bytes())
        return data if isinstance(data, list) else [data]

    return read


def csv_rows(name: str) -> Output:
    def read(folder: Path) -> Iterator[Record]:
        with (folder / name).open(newline="", encoding="utf-8") as file:
            yield from csv.DictReader(file)

    return read


def arrow_rows(name: str) -> Output:
    def read(folder: Path) -> Iterator[Record]:
        from pyarrow import feather

        for batch in feather.read_table(folder / name).to_batches(10_000):
            yield from batch.to_pylist()

    return read


def sqlite_rows(name: str, query: str) -> Output:
    def read(folder: Path) -> Iterator[Record]:
        with closing(sqlite3.connect(folder / name)) as connection:
            yield from _records(connection.execute(query))

    return read


def postgresql_rows(url: str, query: str) -> Output:
    def read(folder: Path) -> Iterator[Record]:
        import psycopg

        with psycopg.connect(url) as connection:
            yield from _records(connection.execute(query.encode()))

    return read


def _records(cursor: Any) -> Iterator[Record]:
    names = [column[0] for column in cursor.description]
    while rows := cursor.fetchmany(10_000):
        for row in rows:
            yield dict(zip(names, row, strict=True))
