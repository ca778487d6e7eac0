"""The progress bar of a long run."""

import time
from contextlib import suppress
from typing import Any, Self

from scrapeflow.pipeline.run import Run

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_UPDATES = 0.2


class ProgressBar:
    def __init__(self, *, shown: bool) -> None:
        self._next_update = time.monotonic() + _SECONDS_BEFORE_SHOWING if shown else float("inf")
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def update(self, run: Run) -> None:
        if time.monotonic() < self._next_update or run.writes_to_terminal:
            return
        self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        if self._bar is None:
            self._start()
        counts = f"{run.report.written:,} written, {run.report.rejected:,} rejected"
        total = run.feed.total_bytes or None
        self._bar.update(self._bar.task_ids[0], completed=run.feed.fed_bytes, total=total, description=counts)
        self._bar.refresh()

    def _start(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        self._bar = Progress(
            console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._bar.add_task("", total=None)
        self._bar.start()

    def __exit__(self, *_: object) -> None:
        if self._bar:
            # The terminal may be gone, and the run committed.
            with suppress(OSError):
                self._bar.stop()
