"""Gives each outcome's records to their writers, and its rejects to their file."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from scrapeflow.core.batch import Span
from scrapeflow.core.errors import Reject, StdoutClosed
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Refusals
from scrapeflow.outputs.expectations import Expectations
from scrapeflow.outputs.group import OutputGroup
from scrapeflow.plan.window import Rank
from scrapeflow.workers.task import Outcome, Task

if TYPE_CHECKING:
    from scrapeflow.checkpoint.progress import Checkpoints


class Loader:
    def __init__(
        self,
        outputs: OutputGroup,
        expectations: Expectations,
        report: Report,
        checkpoints: "Checkpoints | None",
    ) -> None:
        self._outputs = outputs
        self.writers = {block_name: outputs.writer_of(block_name) for block_name in expectations.blocks}
        """By `Task.block_name`."""
        self._expectations, self._report, self._checkpoints = expectations, report, checkpoints

    def load(self, task: Task, outcome: Outcome) -> Refusals:
        """Store an outcome, except for the reject that ends a run; see `end_at_reject`."""
        checkpoints = self._checkpoints
        rejects, stored_before = list(zip(outcome.reject_ranks, outcome.rejects, strict=True)), set[int]()
        if checkpoints:
            checkpoints.check(outcome.spans)
            if self.writers[task.block_name].sees_all_records:
                places = enumerate(_places(outcome.spans))
                stored_before = {position for position, place in places if not checkpoints.is_missing(*place)}
                rejects = [(rank, r) for rank, r in rejects if checkpoints.is_missing(rank, r.line)]
        self._expectations.add(task, outcome)
        refusals = self._write(task.block_name, outcome, stored_before)
        refused = _as_rejects(refusals, outcome.spans)
        rejects = [*rejects, *refused] if outcome.failed_document is None else refused
        self._reject(task.block_name, rejects)
        if checkpoints:
            checkpoints.note(task, outcome, rejects)
        return refusals

    def end_at_reject(self, task: Task, outcome: Outcome) -> None:
        """Raises the bad record of a run that has no rejects file, once the records before it are used."""
        if outcome.failed_document is not None:
            self._reject(task.block_name, zip(outcome.reject_ranks, outcome.rejects, strict=True))

    def _write(self, block_name: str, outcome: Outcome, stored_before: set[int]) -> Refusals:
        if not outcome.count and outcome.encoded is None:
            return {}
        writer, report = self.writers[block_name], self._report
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
        self._expectations.add_written(
            block_name, outcome.count - len(refusals) - len(stored_before) - skipped
        )
        return refusals

    def _reject(self, block_name: str, rejects: Iterable[tuple[Rank, Reject]]) -> None:
        checkpoints = self._checkpoints
        for rank, reject in rejects:
            is_retry = bool(checkpoints and checkpoints.is_retry(rank))
            self._expectations.reject(block_name, reject, is_document=rank[1] < 0, is_retry=is_retry)
            if file := self._outputs.rejects:
                file.add(reject, may_repeat=bool(checkpoints and checkpoints.may_repeat(rank)))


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
