"""HTML tables."""

from scrapeflow.readers.table.reader import TableReader as TableReader
