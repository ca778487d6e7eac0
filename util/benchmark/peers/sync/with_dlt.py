"""dlt's scd2 merge, fed with Arrow tables, which is its quickest way: with_dlt.py FILE URL"""

import os
import sys

import dlt
import polars as pl

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
file, url = sys.argv[1:]
sales = pl.read_csv(file, separator=";", infer_schema=False).with_columns(
    pl.col("id", "quantity").cast(pl.Int64),
    pl.col("sold").str.to_date("%d.%m.%Y"),
    pl.col("price", "total").str.replace(",", ".").cast(pl.Decimal(18, 2)),
)
# For Arrow tables, dlt leaves it to the user to supply the hash of each row.
sales = sales.with_columns(version=sales.hash_rows().cast(pl.String))
destination = dlt.destinations.sqlalchemy(url) if url.startswith("sqlite") else dlt.destinations.postgres(url)
pipeline = dlt.pipeline("sales", pipelines_dir="pipelines", destination=destination, dataset_name="shop")
pipeline.run(
    sales.to_arrow(),
    table_name="sales",
    write_disposition={"disposition": "merge", "strategy": "scd2", "row_version_column_name": "version"},
)
