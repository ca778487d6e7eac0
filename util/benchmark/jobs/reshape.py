"""Filling down and unpivoting, from CSV to CSV."""

from collections.abc import Iterator

from util.benchmark.bench import Bench
from util.benchmark.inputs import reports
from util.benchmark.job import Faster, Job, MemoryUnder, Record
from util.benchmark.outputs import csv_rows


def _comparable(record: Record) -> object:
    """pandas writes the price 1.50 as 1.5."""
    return tuple(float(value) if name == "price" else value for name, value in record.items())


def job(bench: Bench) -> Iterator[Job]:
    count, output = bench.scaled(1_000_000), csv_rows("out.csv")
    for done, config, write, method, records in (
        ("filled down", reports.FILL_DOWN, reports.write_grouped, "ffill", count),
        ("unpivoted", reports.UNPIVOT, reports.write_wide, "melt", count * len(reports.YEARS)),
    ):
        file = bench.input(write, count) / "rows.csv"
        yield Job(
            title=f"{count:,} CSV rows {done}, to CSV",
            records=records,
            contenders=[
                bench.scrapeflow(config, file, "-o", "out.csv", output=output),
                bench.script("pandas", f"reshape/with_{method}.py", file, packages=["pandas"], output=output),
            ],
            targets=[Faster("pandas", must=2), MemoryUnder(200)],
            comparable=_comparable,
        )
