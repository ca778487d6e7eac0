"""The Parquet reader."""

from importlib.util import find_spec

from scrapeflow.core.errors import missing_extra

if find_spec("pyarrow") is None:
    raise missing_extra("the Parquet reader", "parquet")

from scrapeflow.readers.parquet.reader import ParquetReader as ParquetReader
