"""Gives each outcome's records to their writers and its rejects to their file, and decides when to commit."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from scrapeflow.core import signals
from scrapeflow.core.batch import Span
from scrapeflow.core.changes import TooManyMissing
from scrapeflow.core.errors import Reject, StdoutClosed
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Refusals
from scrapeflow.outputs.expectations import Expectations, Gap
from scrapeflow.outputs.group import OutputGroup
from scrapeflow.outputs.sync import end_syncs, note_obstacle
from scrapeflow.plan.window import Rank
from scrapeflow.workers.task import Outcome, Task

if TYPE_CHECKING:
    from scrapeflow.checkpoint.progress import Checkpoints

_SECONDS_BETWEEN_CHECKPOINTS = 0.25
_WORK_PER_CHECKPOINT = 10
"""Checkpoints grow rarer as they grow dearer, so they take a tenth of the time at most."""


class Loader:
    def __init__(
        self,
        outputs: OutputGroup,
        expectations: Expectations,
        report: Report,
        checkpoints: "Checkpoints | None",
    ) -> None:
        self._outputs = outputs
        self.writers = {page: outputs.writer_of(page) for page in expectations.blocks}
        """By `Task.page`."""
        self._expectations, self._report, self._checkpoints = expectations, report, checkpoints
        self.checkpointed = 0
        """How many records checkpoints have committed."""
        self._next_checkpoint = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        self._last_document = -1

    def load(self, task: Task, outcome: Outcome) -> None:
        """Store an outcome, but for the reject that ends a run; see `end_at_reject`."""
        if not task.inputs:
            return
        first, checkpoints = task.inputs[0].number, self._checkpoints
        starts_input = first != self._last_document
        self._last_document = task.inputs[-1].number
        rejects, stored_before = list(zip(outcome.reject_ranks, outcome.rejects, strict=True)), set[int]()
        if checkpoints:
            self._checkpoint_if_due(task, starts_input)
            checkpoints.check(outcome.spans)
            if self.writers[task.page].sees_all_records:
                places = enumerate(_places(outcome.spans))
                stored_before = {position for position, place in places if not checkpoints.is_missing(*place)}
                rejects = [(rank, r) for rank, r in rejects if checkpoints.is_missing(rank, r.line)]
        self._expectations.add(task, outcome)
        refusals = self._write(task.page, outcome, stored_before)
        for position, digests in enumerate(outcome.files):
            self._outputs.note_named(
                digests, is_written=position < outcome.count and position not in refusals
            )
        refused = _as_rejects(refusals, outcome.spans)
        rejects = [*rejects, *refused] if outcome.failed_document is None else refused
        self._reject(task.page, rejects)
        if checkpoints:
            checkpoints.note(task, outcome, rejects)
            if outcome.failed_document is not None and (starts_input or outcome.failed_document != first):
                self._checkpoint(outcome.failed_document)

    def end_at_reject(self, task: Task, outcome: Outcome) -> None:
        """Raises the bad record of a run that has no rejects file, once the records before it are used."""
        if outcome.failed_document is not None:
            self._reject(task.page, zip(outcome.reject_ranks, outcome.rejects, strict=True))

    def _write(self, page: str, outcome: Outcome, stored_before: set[int]) -> Refusals:
        if not outcome.count and outcome.encoded is None:
            return {}
        writer, report = self.writers[page], self._report
        skipped_before = writer.records_skipped
        try:
            with self._outputs.calling_writer():
                if stored_before:
                    writer.recount(stored_before)
                refusals = writer.write(outcome.encoded) or {}
        except StdoutClosed:
            report.stdout_closed = True
            report.skipped += outcome.count
            return {}
        skipped = writer.records_skipped - skipped_before
        report.skipped += skipped
        self._expectations.add_written(page, outcome.count - len(refusals) - len(stored_before) - skipped)
        return refusals

    def _reject(self, page: str, rejects: Iterable[tuple[Rank, Reject]]) -> None:
        checkpoints = self._checkpoints
        for rank, reject in rejects:
            is_retry = bool(checkpoints and checkpoints.is_retry(rank))
            self._expectations.reject(page, reject, is_document=rank[1] < 0, is_retry=is_retry)
            if file := self._outputs.rejects:
                file.add(reject, may_repeat=bool(checkpoints and checkpoints.may_repeat(rank)))

    def _checkpoint_if_due(self, task: Task, starts_input: bool) -> None:
        first, is_due = task.inputs[0], time.monotonic() > self._next_checkpoint
        # A long input that fails must not take the finished ones with it.
        if starts_input and (is_due or getattr(first, "is_part", False)):
            self._checkpoint(first.number)
        elif is_due and task.window and task.window.start:
            self._checkpoint(*task.window.start)

    def _checkpoint(self, end: int | None, index: int = 0) -> None:
        """Commit the inputs numbered below `end`; while the records fall short, they wait for better ones."""
        assert self._checkpoints is not None
        if not self._expectations.shortfall():
            self._commit_changes(self._checkpoints.changes_before(end, index))

    def _commit_changes(self, changes: dict[str, str | None]) -> None:
        if not changes:
            return
        started = time.monotonic()
        with signals.held():
            self._outputs.checkpoint(changes)
            self.checkpointed = self._report.written
        self._expectations.note_commit()
        pause = max(_SECONDS_BETWEEN_CHECKPOINTS, (time.monotonic() - started) * _WORK_PER_CHECKPOINT)
        self._next_checkpoint = time.monotonic() + pause

    def commit(self, cut_at: Rank | None) -> None:
        """The last commit. `cut_at` is the first record that `max_requests` left unread."""
        if self._report.stdout_closed:
            self._outputs.commit_without_writer()
            return
        self._expectations.check_pages_matched()
        if shortfall := self._expectations.shortfall():
            raise shortfall
        for output in self._outputs.outputs:
            if output.writer.removes_records:
                self._expectations.check_removal(output.page, output.writer)
        self._end_syncs()
        if self._checkpoints is None:
            try:
                self._outputs.commit()
            except StdoutClosed:
                self._report.stdout_closed = True
                self._outputs.commit_without_writer()
            return
        changes = self._checkpoints.changes_before(*cut_at or (None, 0))
        if self._checkpoints.merges_repeats and not self._report.cut_short:
            # Reading a page again is harmless, so the next run crawls afresh and finds what has changed.
            changes |= self._checkpoints.without_pages()
        if not self._report.cut_short:
            changes |= self._checkpoints.without_sync()
        with signals.held(ends_run=True):
            self._commit_changes(changes)
            self._outputs.commit()

    def _end_syncs(self) -> None:
        report, checkpoints = self._report, self._checkpoints
        outputs = [output for output in self._outputs.outputs if output.writer.syncs]
        if checkpoints and report.cut_short:
            # The next run goes on with them.
            for output in outputs:
                note_obstacle(output, Gap.MAX_REQUESTS.value, report)
            return
        try:
            with self._outputs.calling_writer():
                end_syncs(outputs, self._expectations, report)
        except TooManyMissing:
            # Or else every later run would resume this one, read nothing, and fail alike.
            if checkpoints and (self.checkpointed or report.resumed or report.inputs_done_before):
                self._commit_changes(checkpoints.changes_before(None) | checkpoints.without_sync())
            raise


def _places(spans: Sequence[Span]) -> Iterable[tuple[Rank, int | None]]:
    return (((s.document, n), line) for s in spans for n, line in zip(s.indexes, s.lines, strict=True))


def _as_rejects(refusals: Refusals, spans: Sequence[Span]) -> list[tuple[Rank, Reject]]:
    starts = list(accumulate((len(span.indexes) for span in spans), initial=0)) if refusals else []
    rejects = []
    for position, fault in sorted(refusals.items()):
        number = bisect_right(starts, position) - 1
        span, at = spans[number], position - starts[number]
        fault.line, index = span.lines[at], span.indexes[at]
        reject = Reject.of(fault, span.source, None if fault.line else index)
        rejects.append(((span.document, index), reject.at(span.labels[at]) if span.labels else reject))
    return rejects
