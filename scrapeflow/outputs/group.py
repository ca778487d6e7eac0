"""Where a run's outcomes go: records to the writer, rejects to their file, and both into commits."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING

from scrapeflow.config.model import Config
from scrapeflow.core.errors import BadValue, Reject, RunError, ScrapeflowError
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Encoder, Refusals, Writer
from scrapeflow.outputs.expectations import Tally
from scrapeflow.plan.window import Rank
from scrapeflow.workers.task import Outcome, Task

if TYPE_CHECKING:
    from scrapeflow.checkpoint.progress import Checkpoints
    from scrapeflow.outputs.rejects import RejectsFile

_SECONDS_BETWEEN_CHECKPOINTS = 0.25
_WORK_PER_CHECKPOINT = 10
"""Checkpoints grow rarer as they grow dearer, so they take a tenth of the time at most."""


class Store:
    def __init__(self, config: Config, writer: Writer, tally: Tally, report: Report) -> None:
        self._config, self._writer, self._tally, self._report = config, writer, tally, report
        self._rejects: RejectsFile | None = None
        self.checkpoints: Checkpoints | None = None
        self.committed = 0
        """How many records are stored for good."""
        self._next_checkpoint = 0.0
        self._last_document = -1

    def open(self, stack: ExitStack) -> Encoder:
        """Open the outputs until the stack closes."""
        stack.callback(self._writer.close)
        with _blaming_writer():
            self._writer.open()
        if path := self._config.settings.rejects:
            from scrapeflow.outputs.rejects import RejectsFile

            self._rejects = RejectsFile(path)
            stack.callback(self._rejects.close)
            self._rejects.open()
        if self._writer.job.checkpoint:
            from scrapeflow.checkpoint.progress import Checkpoints

            ledger = self._writer.ledger()
            merges, recounts = self._writer.merges_repeats, self._writer.sees_all_records
            self.checkpoints = Checkpoints(ledger, self._report, merges_repeats=merges, recounts=recounts)
            if self._rejects:
                self._rejects.recover(self._writer, ledger)
            self._next_checkpoint = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        with _blaming_writer():
            return self._writer.encoder()

    def take(self, task: Task, outcome: Outcome) -> None:
        """Store an outcome, but for the reject that ends a run; see `reject`."""
        if not task.inputs:
            return
        first = task.inputs[0].number
        starts_input = first != self._last_document
        self._last_document = task.inputs[-1].number
        old, rejects = set[int](), outcome.rejects
        if self.checkpoints:
            self._checkpoint_if_due(task, starts_input)
            self.checkpoints.note(task, outcome)
            old, rejects = self.checkpoints.recounted(outcome)
        self._tally.add(outcome)
        refusals: Refusals = {}
        skipped_before = self._writer.records_skipped
        if outcome.count or outcome.encoded is not None:
            with _blaming_writer():
                if old:
                    self._writer.recount(old)
                refusals = self._writer.write(outcome.encoded) or {}
        skipped = self._writer.records_skipped - skipped_before
        self._report.skipped += skipped
        self._report.written += outcome.count - len(refusals) - len(old) - skipped
        if outcome.failed_document is None:
            self.reject([*rejects, *_as_rejects(refusals, outcome)])
        else:
            self.reject(_as_rejects(refusals, outcome))
            if self.checkpoints and (starts_input or outcome.failed_document != first):
                self._checkpoint(outcome.failed_document)

    def reject(self, rejects: list[Reject]) -> None:
        """Raises if the run can't go on."""
        for reject in rejects:
            self._tally.reject(reject)
            if self._rejects and not (self.checkpoints and self.checkpoints.has_rejected(reject)):
                self._rejects.add(reject)

    def _checkpoint_if_due(self, task: Task, starts_input: bool) -> None:
        first, is_due = task.inputs[0], time.monotonic() > self._next_checkpoint
        # A long input that fails must not take the finished ones with it.
        if starts_input and (is_due or getattr(first, "is_part", False)):
            self._checkpoint(first.number)
        elif is_due and task.window and task.window.start:
            self._checkpoint(*task.window.start)

    def _checkpoint(self, end: int | None, index: int = 0) -> None:
        """Commit the inputs numbered below `end`; while the records fall short, they wait for better ones."""
        assert self.checkpoints is not None
        if not self._tally.shortfall() and (entries := self.checkpoints.entries_before(end, index)):
            self._commit_entries(entries)

    def _commit_entries(self, entries: dict[str, str | None]) -> None:
        started = time.monotonic()
        if self._rejects:
            self._rejects.checkpoint_with(self._writer, entries)
        else:
            self._writer.checkpoint(entries)
        self.committed = self._report.written
        self._tally.note_commit()
        pause = max(_SECONDS_BETWEEN_CHECKPOINTS, (time.monotonic() - started) * _WORK_PER_CHECKPOINT)
        self._next_checkpoint = time.monotonic() + pause

    def commit(self, cut_at: Rank | None) -> None:
        """The last commit. `cut_at` is the first record that `max_requests` left unread."""
        if shortfall := self._tally.shortfall():
            raise shortfall
        if self.checkpoints:
            self._checkpoint(*cut_at or (None, 0))
            if self._writer.merges_repeats and not self._report.cut_short:
                # Reading a page again is harmless, so the next run crawls afresh and finds what has changed.
                if entries := self.checkpoints.without_pages():
                    self._commit_entries(entries)
        with _blaming_writer():
            if self._rejects:
                self._rejects.commit_with(self._writer.commit)
            else:
                self._writer.commit()
        self.committed = self._report.written


@contextmanager
def _blaming_writer() -> Iterator[None]:
    try:
        yield
    except (ScrapeflowError, BrokenPipeError):
        raise
    except Exception as error:
        raise RunError(f"the writer failed: {BadValue.of(error)}") from error


def _as_rejects(refusals: Refusals, outcome: Outcome) -> list[Reject]:
    starts = list(accumulate((len(span.indexes) for span in outcome.spans), initial=0)) if refusals else []
    rejects = []
    for position, fault in sorted(refusals.items()):
        number = bisect_right(starts, position) - 1
        span, at = outcome.spans[number], position - starts[number]
        fault.line = span.lines[at]
        rejects.append(Reject.of(fault, span.source, None if fault.line else span.indexes[at]))
    return rejects
