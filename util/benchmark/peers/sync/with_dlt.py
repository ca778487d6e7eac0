"""dlt's scd2 merge: with_dlt.py rows|arrow FILE URL

With rows, dlt finds the changes itself. An Arrow table is quicker, but needs a hash of each row.
"""

import csv
import os
import sys
from datetime import date
from decimal import Decimal
from urllib.parse import parse_qsl, quote, urlsplit

import dlt


def rows(file):
    with open(file, newline="", encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter=";"):
            day, month, year = map(int, row["sold"].split("."))
            row["sold"] = date(year, month, day)
            row["id"], row["quantity"] = int(row["id"]), int(row["quantity"])
            row["price"], row["total"] = (Decimal(row[name].replace(",", ".")) for name in ("price", "total"))
            yield row


def arrow_table(file):
    import polars as pl

    sales = pl.read_csv(file, separator=";", infer_schema=False).with_columns(
        pl.col("id", "quantity").cast(pl.Int64),
        pl.col("sold").str.to_date("%d.%m.%Y"),
        pl.col("price", "total").str.replace(",", ".").cast(pl.Decimal(18, 2)),
    )
    return sales.with_columns(version=sales.hash_rows().cast(pl.String)).to_arrow()


def destination(url):
    if url.startswith("sqlite"):
        return dlt.destinations.sqlalchemy(url)
    # dlt insists on a host and a password, which a server on a socket doesn't have.
    folder = dict(parse_qsl(urlsplit(url).query))["host"]
    return dlt.destinations.postgres(f"postgresql://postgres:unused@{quote(folder, safe='')}/postgres")


os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
form, file, url = sys.argv[1:]
scd2 = {"disposition": "merge", "strategy": "scd2"}
pipeline = dlt.pipeline("sales", pipelines_dir="pipelines", destination=destination(url), dataset_name="shop")
if form == "rows":
    pipeline.run(rows(file), table_name="sales", write_disposition=scd2)
else:
    scd2["row_version_column_name"] = "version"
    pipeline.run(arrow_table(file), table_name="sales", write_disposition=scd2)
