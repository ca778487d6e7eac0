"""CSV rows to a typed table in memory. Each script then dumps its table, so that they can be compared."""

import sys
from collections.abc import Iterator

from util.benchmark.bench import PEERS, ROOT, Bench
from util.benchmark.inputs import sales
from util.benchmark.job import OURS, Contender, Faster, Job, Record
from util.benchmark.outputs import arrow_rows


def _comparable(record: Record) -> object:
    """To pandas a date is a midnight."""
    return sales.comparable({**record, "sold": str(record["sold"]).removesuffix(" 00:00:00")})


def job(bench: Bench) -> Iterator[Job]:
    count = bench.scaled(1_000_000)
    file, output = bench.input(sales.write_sales, count) / "sales.csv", arrow_rows("out.arrow")
    script = PEERS / "arrow" / "with_to_arrow.py"
    ours = ["env", f"PYTHONPATH={ROOT}", sys.executable, script, bench.config(sales.CONFIG), file]
    yield Job(
        title=f"{count:,} CSV rows to a table in memory",
        records=count,
        contenders=[
            Contender(OURS, ours, output),
            bench.script(
                "pandas", "arrow/with_pandas.py", file, packages=["pandas", "pyarrow"], output=output
            ),
        ],
        targets=[Faster("pandas", must=1)],
        comparable=_comparable,
    )
