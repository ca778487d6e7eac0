"""What a computed field adds to a job: the same rows to CSV, with `quantity * price` and without."""

from collections.abc import Iterator
from decimal import Decimal

from util.benchmark.bench import Bench
from util.benchmark.inputs import sales
from util.benchmark.job import Job, Record, Within
from util.benchmark.outputs import csv_rows

WITHOUT = "scrapeflow, without the field"
_IMPORTS = {name: chain for name, chain in sales.CONFIG["imports"].items() if name != "total"}
CONFIG = {**sales.CONFIG, "imports": {**_IMPORTS, "total": "calc:quantity * price"}}


def _with_total(record: Record) -> object:
    return sorted({"total": str(int(record["quantity"]) * Decimal(record["price"])), **record}.items())


def job(bench: Bench) -> Iterator[Job]:
    count = bench.scaled(1_000_000)
    arguments = bench.input(sales.write_sales, count) / "sales.csv", "-o", "out.csv"
    output = csv_rows("out.csv")
    yield Job(
        title=f"{count:,} CSV rows to CSV, with a computed field",
        records=count,
        contenders=[
            bench.scrapeflow(CONFIG, *arguments, output=output),
            bench.scrapeflow({**CONFIG, "imports": _IMPORTS}, *arguments, name=WITHOUT, output=output),
        ],
        targets=[Within(WITHOUT, must=1.3)],
        comparable=_with_total,
    )
