"""What a locale adds to a job: the same dates in words, and the same amounts, in English and in others."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from util.benchmark.bench import Bench
from util.benchmark.inputs import locales
from util.benchmark.job import Job, Within
from util.benchmark.outputs import csv_rows

ENGLISH = "scrapeflow, in English"
_JOBS: list[tuple[str, Any, Any, str]] = [
    ("German dates in words", locales.write_dates, "date", "de"),
    ("German dates and times in words, all different", locales.write_times, "datetime", "de"),
    ("German amounts", locales.write_amounts, "decimal", "de"),
    ("French amounts", locales.write_amounts, "decimal", "fr"),
]


def job(bench: Bench) -> Iterator[Job]:
    count, output = bench.scaled(1_000_000), csv_rows("out.csv")
    for title, write, step, locale in _JOBS:
        folder: Path = bench.input(write, count)
        config = {"reader": {"type": "csv", "separator": ";"}, "imports": {"value": ["value", step]}}
        own, english = {**config, "locale": locale}, {**config, "decimal": "."}
        yield Job(
            title=f"{count:,} {title}, from CSV to CSV",
            records=count,
            contenders=[
                bench.scrapeflow(own, folder / f"{locale}.csv", "-o", "out.csv", output=output),
                bench.scrapeflow(english, folder / "en.csv", "-o", "out.csv", name=ENGLISH, output=output),
            ],
            targets=[Within(ENGLISH, must=1.5)],
        )
