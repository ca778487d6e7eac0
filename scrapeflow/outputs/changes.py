"""The changes of a run's keyed tables: their counts, the first few, and their file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scrapeflow.core.changes import Change, ChangeCounts
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Writer
from scrapeflow.plan.outputs import Output, one_for_each_page
from scrapeflow.values.json import encode_json

if TYPE_CHECKING:
    from scrapeflow.outputs.appended_file import AppendedFile

_CHANGES_KEPT = 10


class ChangeLog:
    """Where the same records go to several keyed tables, the first one speaks for them."""

    def __init__(self, outputs: Sequence[Output], report: Report) -> None:
        self._report = report
        self._counting = one_for_each_page(o for o in outputs if o.writer.change_counts is not None)
        self._listing = one_for_each_page(output for output in outputs if output.writer.lists_changes)
        self.file: AppendedFile | None = None
        report.changes = ChangeCounts() if self._counting else None

    def listen(self, *, to_all: bool) -> None:
        """Call before the writers open."""
        for writer in self._listing:
            writer.on_change = self._add
            writer.changes_wanted = None if to_all else _CHANGES_KEPT

    def is_told_by(self, writer: Writer) -> bool:
        return writer in self._listing

    def _add(self, change: Change) -> None:
        if len(self._report.first_changes) < _CHANGES_KEPT:
            self._report.first_changes.append(change)
        if self.file:
            line = {"change": change.change, "at": self._listing[0].job.now} | change._asdict()
            self.file.append(encode_json(line) + b"\n")

    def note_commit(self) -> None:
        if counts := [writer.change_counts for writer in self._counting if writer.change_counts]:
            self._report.changes = sum(counts, ChangeCounts())
