"""The options that tabular readers share."""

import re
from typing import Literal

from scrapeflow.core.options import checks, option
from scrapeflow.core.reader import Reader

MOST = 2**31 - 1


class TabularOptions(Reader.Options):
    header: bool | None = option(None, "Whether rows that are read by index have a header.")
    skip: int | None = option(None, "Rows (in CSV, lines) to pass over at the start.", ge=0, le=MOST)
    skip_footer: int | None = option(None, "Rows (in CSV, lines) to pass over at the end.", ge=0, le=MOST)
    totals: str = option(
        "error",
        'For total rows: "error", "skip", "keep", or a regular expression for a cell of the rows to skip.',
        min_length=1,
    )

    @checks("totals")
    def _regular_expression(cls, totals: str) -> str:
        try:
            re.compile(totals)
        except re.error as error:
            raise ValueError(f'write "error", "skip", "keep" or a regular expression: {error}') from None
        return totals


class SpanningOptions(TabularOptions):
    """For formats in which a cell can span rows and columns."""

    header_rows: int | None = option(None, "Rows whose texts are joined into the names.", ge=1)
    banners: Literal["error", "skip", "keep"] = option(
        "error", "For a row that is one cell across all columns, such as a note."
    )
    max_cells: int = option(10_000_000, "The most places that spans, repeats and gaps may make.", gt=0)
