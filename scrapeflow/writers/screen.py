"""Writers for trying a config: a table for people, and nothing."""

from typing import Any

from scrapeflow.core.batch import Batch
from scrapeflow.core.writer import Encoder, Job, Writer
from scrapeflow.values.text import printable, to_text
from scrapeflow.writers.file import write_to_stdout, writing
from scrapeflow.writers.flat import flat_columns, flat_fields

_WIDEST_ALIGNED = 40


def _as_cells(batch: Batch) -> list[list[str]]:
    return [
        ["" if value is None else printable(to_text(value)) for value in column]
        for column in flat_columns(batch.shape, batch.columns)
    ]


class PrintWriter(Writer):
    """A table for people, on standard output."""

    to_stdout = True
    may_refuse = False
    can_dry_run = True

    def __init__(self, options: Any, job: Job) -> None:
        super().__init__(options, job)
        self._names = list(map(printable, flat_fields(job.shape)))
        self._widths: list[int] = []

    def encoder(self) -> Encoder:
        return _as_cells

    def write(self, columns: list[list[str]], /) -> None:
        if self.job.dry_run:
            return
        from rich.cells import cell_len

        rows: list[Any] = list(zip(*columns, strict=True))
        if not self._widths:
            self._widths = [
                max(cell_len(name), min(max(map(cell_len, column)), _WIDEST_ALIGNED))
                for name, column in zip(self._names, columns, strict=True)
            ]
            rows = [self._names, ["─" * width for width in self._widths], *rows]
        lines = [
            "  ".join([c + " " * (w - cell_len(c)) for c, w in zip(row, self._widths, strict=True)]).rstrip()
            for row in rows
        ]
        with writing("standard output"):
            write_to_stdout("\n".join([*lines, ""]).encode())


class NopWriter(Writer):
    """Nothing: the run only reads and checks."""

    may_refuse = False
    can_dry_run = True

    def encoder(self) -> Encoder:
        return len

    def write(self, count: int, /) -> None:
        pass
