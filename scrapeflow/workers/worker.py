"""What a worker does with a task; the same in the main process, in a pool or on a cluster."""

import gc
import sys
from collections.abc import Collection, Mapping
from contextlib import nullcontext, redirect_stdout
from operator import attrgetter

from scrapeflow.core.batch import Batch, Dropped
from scrapeflow.core.columns import Faults
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.deferred_fetch import supplying
from scrapeflow.core.document import Document
from scrapeflow.core.downloads import NamedFiles
from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.writer import Encoder
from scrapeflow.plan.accounting import Accounting
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.window import Window
from scrapeflow.sources.source import Source, readable
from scrapeflow.workers.fill_rates import FillCounts
from scrapeflow.workers.task import Outcome, Task, Unread


@dataclass(frozen=True)
class Worker:
    checked: CheckedConfig
    encoders: Mapping[str, Encoder]
    """By `Task.block_name`."""
    diverts_prints: bool = False
    """The records go to standard output, so what a plugin prints must not."""
    encodes_rejects: Collection[str] = ()
    """The blocks whose writer wants to see a batch even if all its records were rejected."""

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

    def plan_of(self, task: Task) -> Plan:
        return self.checked.of_block(task.block_name).plan(task.reader)

    def _work(self, task: Task) -> Outcome:
        plan = self.plan_of(task)
        documents = [self.read(item, plan) if isinstance(item, Unread) else item for item in task.inputs]
        if task.compared:
            from scrapeflow.plan.skip_stored import candidates

            return Outcome(candidates=candidates(plan, documents, task.window, task.compared))
        with supplying(task.attached) as wanted:
            records, accounting = plan.extract(documents, task.window)
        if accounting.waiting:
            return Outcome(waiting=sorted(accounting.waiting, key=attrgetter("rank")), wanted=list(wanted))
        if task.limit is not None and records.size >= task.limit:
            number, index = list(records.ranks())[task.limit - 1]
            records = accounting.restrict(records, Window(end=(number, index + 1)))
        try:
            return self._outcome(task, plan, records, accounting)
        except Exception:
            if not (faults := _find_unwritable(self.encoders[task.block_name], plan, records)):
                raise
            return self._outcome(task, plan, accounting.drop(records, faults), accounting)

    def read(self, file: Unread, plan: Plan) -> Document:
        document = Document(readable(file.path), encoding=plan.encoding, path=file.path, number=file.number)
        try:
            limit = self.checked.config.settings.effective_limits.document_bytes
            document.content = Source(file.path, file.path).read(limit)
        except BadValue as fault:
            document.fault = fault
        return document

    def _outcome(self, task: Task, plan: Plan, records: Scope, accounting: Accounting) -> Outcome:
        rejected = sorted(accounting.rejected, key=attrgetter("rank"))
        failed_document = None
        if rejected and self.checked.config.settings.rejects is None:
            rejected, failed_document = rejected[:1], rejected[0].rank[0]
            records = accounting.restrict(records, Window(end=(failed_document, -1)))
            accounting.rejected = rejected
        dropped = [record.as_dropped() for record in rejected]
        batch, fill = plan.batch(records, dropped), FillCounts()
        is_wanted = len(batch) or (batch.dropped and task.block_name in self.encodes_rejects)
        encoded = self.encoders[task.block_name](batch) if is_wanted else None
        fill.count(batch)
        return Outcome(
            encoded=encoded,
            count=len(batch),
            spans=batch.spans,
            rejects=[record.reject for record in rejected],
            reject_ranks=[record.rank for record in rejected],
            files=_files_named(task, batch, dropped),
            skipped=len(accounting.skipped),
            passed_over=sum(index < 0 for _, index in accounting.skipped),
            matched=accounting.matched,
            searched=accounting.searched,
            with_matches=accounting.with_matches,
            last_lines=accounting.last_lines,
            notes=[note for _, note in accounting.notes],
            omissions=accounting.omissions,
            fill=fill,
            failed_document=failed_document,
        )


def _files_named(task: Task, batch: Batch, dropped: list[Dropped]) -> NamedFiles | None:
    if not (
        paths := [file.path for request, file in task.attached.items() if request.download and file.path]
    ):
        return None
    fields = batch.shape.fields
    rejected = ([d.columns[name][d.position] for name in fields if name in d.columns] for d in dropped)
    return NamedFiles.find(paths, zip(*batch.columns, strict=True), rejected)


def _find_unwritable(encode: Encoder, plan: Plan, records: Scope, start: int = 0) -> Faults:
    """The records that the encoder refuses, found by halving. `start` is the position of the first."""
    try:
        encode(plan.batch(records))
    except Exception as error:
        if records.size <= 1:
            return {start: BadValue.of(error, "unwritable")} if records.size else {}
        middle = records.size // 2
        left, right = records.take(range(middle)), records.take(range(middle, records.size))
        return _find_unwritable(encode, plan, left, start) | _find_unwritable(
            encode, plan, right, start + middle
        )
    return {}
