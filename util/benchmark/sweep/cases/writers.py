"""Every writer and mode."""

from typing import Any

from util.benchmark.inputs import sales
from util.benchmark.sweep.case import Case


def _case(name: str, target: str | None, size: int = 300_000, again: bool = False, **writer: Any) -> Case:
    config = {**sales.CONFIG, "writer": writer} if writer else sales.CONFIG
    return Case(name, sales.write_sales, size, config, target, second_run=again)


def _over_the_same_rows(name: str, target: str, size: int, mode: str) -> Case:
    return _case(f"{name}, {mode} over the same rows", target, size, True, type="sql", mode=mode, key=["id"])


CASES = [
    _case("nop", None, type="nop"),
    _case("print", None, 50_000, type="print"),
    _case("json to standard output", "-"),
    _case("json, appended", "out.json", again=True),
    _case("jsonl, replaced", "out.jsonl", again=True, type="jsonl", mode="replace"),
    _case("csv, appended", "out.csv", again=True),
    _case("python", "out.py", 100_000),
    _case("parquet", "out.parquet"),
    _case("excel", "out.xlsx", 30_000),
    _case("SQLite", "out.db"),
    *(
        _over_the_same_rows("SQLite", "out.db", 100_000, mode)
        for mode in ("upsert", "replace", "ignore", "sync")
    ),
    _case("PostgreSQL", "postgresql"),
    _over_the_same_rows("PostgreSQL", "postgresql", 100_000, "upsert"),
    _case("MariaDB", "mariadb", 100_000),
    _over_the_same_rows("MariaDB", "mariadb", 50_000, "upsert"),
]
