"""What a worker does with a task; the same in the main process, in a pool or on a cluster."""

import faulthandler
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass

from scrapeflow.core.columns import Faults
from scrapeflow.core.deferred_fetch import supplying
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.writer import Encoder
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.extraction import Extraction
from scrapeflow.plan.plan import Plan
from scrapeflow.sources.source import Source, readable
from scrapeflow.workers.fill_rates import Fill
from scrapeflow.workers.task import Outcome, Task, Unread


@contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """End this process if the block takes longer. It needs no GIL, so it also ends a loop in native code."""
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


@dataclass(frozen=True)
class Worker:
    program: CheckedConfig
    encode: Encoder
    diverts_prints: bool = False
    """The records go to standard output, so what a plugin prints must not."""

    def __call__(self, task: Task) -> Outcome:
        try:
            with redirect_stdout(sys.stderr) if self.diverts_prints else nullcontext():
                outcome = self._work(task)
        except SystemExit as stop:
            raise RunError(f"a plugin called sys.exit({stop.code!r})") from stop
        if outcome.rejects:
            # A fault's traceback and the batch that it was in refer to each other.
            gc.collect(1)
        return outcome

    def _work(self, task: Task) -> Outcome:
        plan = self.program.plan(task.reader)
        documents = [self.read(item, plan) if isinstance(item, Unread) else item for item in task.inputs]
        with supplying(task.attached) as wanted:
            found = plan.extract(documents, task.window)
        if found.waiting:
            waiting = sorted(found.waiting, key=lambda record: record.rank)
            return Outcome(None, 0, [], [], 0, set(), set(), set(), {}, Fill(), None, waiting, list(wanted))
        if task.limit is not None and found.scope.size >= task.limit:
            number, index = found.ranks()[task.limit - 1]
            found.cut((number, index + 1))
        try:
            return self._outcome(found)
        except Exception:
            faults: Faults = {}
            self._find_unwritable(found, 0, found.scope.size, faults)
            if not faults:
                raise
            found.drop(faults)
            return self._outcome(found)

    def read(self, file: Unread, plan: Plan) -> Document:
        document = Document(readable(file.path), encoding=plan.encoding, path=file.path, number=file.number)
        try:
            limit = self.program.config.settings.effective_limits.document_bytes
            document.content = Source(file.path, file.path).read(limit)
        except BadValue as fault:
            document.fault = fault
        return document

    def _outcome(self, found: Extraction) -> Outcome:
        rejected = sorted(found.rejected, key=lambda rejected: rejected.rank)
        failed_document = None
        if rejected and self.program.config.settings.rejects is None:
            rejected, failed_document = rejected[:1], rejected[0].rank[0]
            found.cut((failed_document, -1))
            found.rejected = rejected
        batch, fill = found.batch(), Fill()
        encoded = self.encode(batch) if len(batch) else None
        fill.count(batch)
        return Outcome(
            encoded,
            len(batch),
            batch.spans,
            [reject for _, reject in rejected],
            found.skipped,
            found.trace.matched,
            found.searched,
            found.with_matches,
            found.last_lines,
            fill,
            failed_document,
            reject_ranks=[rank for rank, _ in rejected],
        )

    def _find_unwritable(self, found: Extraction, start: int, end: int, faults: Faults) -> None:
        try:
            self.encode(found.batch(start, end))
        except Exception as error:
            if end - start <= 1:
                faults[start] = BadValue.of(error, "unwritable")
            else:
                self._find_unwritable(found, start, (start + end) // 2, faults)
                self._find_unwritable(found, (start + end) // 2, end, faults)
