"""Decides what a run reads of each input and page, and gives the ledger entries that say how far it came."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from scrapeflow.checkpoint.entries import PAGE_PREFIX, Entry, read_entries
from scrapeflow.checkpoint.inputs import InputChange, KnownInputs
from scrapeflow.checkpoint.job import identify
from scrapeflow.checkpoint.missing import WAYS_OUT, Missing, Progress
from scrapeflow.checkpoint.sync import SyncLedger, sync_key
from scrapeflow.config.model import Config
from scrapeflow.core.batch import Span
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError, Reject, RunError
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Writer
from scrapeflow.plan.window import Rank
from scrapeflow.sources.source import Source
from scrapeflow.workers.task import Outcome, Task

__all__ = ["PAGE_PREFIX", "Checkpoints"]

_OTHER_RECORDS = (
    "the config has been edited to pick other records than it stored from {0}; to add them as another job, "
    f"save it under another name; or else undo the edit, {WAYS_OUT}"
)


class Checkpoints:
    """Inputs and pages go by their number in the run. `paths` are its files; `names` are as typed."""

    def __init__(
        self,
        config: Config,
        writers: Sequence[Writer],
        ledger: Mapping[str, str],
        report: Report,
        paths: Collection[str],
        names: Iterable[str],
    ) -> None:
        self._report = report
        self.merges_repeats = all(writer.merges_repeats for writer in writers)
        self._reads_whole = any(writer.sees_all_records for writer in writers)
        self._job = job = identify(config, ledger)
        self._old_job_entry = ledger.get(job.key)
        self._changes: dict[str, str | None] = (
            {} if job.entry == self._old_job_entry else {job.key: job.entry}
        )
        """For the next commit, whatever records it has."""
        self._open: dict[int, Progress] = {}
        self._met: set[str] = set()
        # What this very config stored is its own, under whichever job's name it did so.
        entries = [replace(e, job=job.id) if e.config == job.config else e for e in read_entries(ledger)]
        entries = [e for e in entries if e.job in ("", job.id) or e.is_inherited]
        self._sync: SyncLedger | None = None
        if syncing := [writer for writer in writers if writer.syncs]:
            self._sync = SyncLedger(job, syncing, [*paths, *names])
            entries, changes = self._sync.begin(ledger.get(sync_key(job)), entries)
            self._changes |= changes
        elif sync_key(job) in ledger:
            # That sync will not know the keys of the inputs that this run stores.
            self._changes[sync_key(job)] = None
        entries.sort(key=lambda entry: (entry.job == job.id, entry.serial))
        self._inputs = KnownInputs(
            (e for e in entries if not e.is_page), paths, latest_only=self.merges_repeats
        )
        self._pages = {e.place: e for e in entries if e.is_page and e.job in ("", job.id)}
        self._page_keys = [entry.stored_as for entry in self._pages.values()]
        self.pages = {key: e.crawl_state or "" for key, e in self._pages.items() if self._is_page_done(e)}
        """The crawl's own state for each page that needs no further request."""
        self._has_rejects = bool(config.settings.rejects) or any(e.rejected or e.owed for e in entries)
        report.resumed = bool(self.pages)

    def _is_edited(self, entry: Entry) -> bool:
        return entry.config not in ("", self._job.config)

    def _picks_other_records(self, entry: Entry) -> bool:
        return entry.selection not in ("", self._job.selection)

    def _can_start_afresh(self, entry: Entry) -> bool:
        return self.merges_repeats or not entry.has_records

    def _own(self, entry: Entry) -> Entry:
        return replace(entry, job=self._job.id, config=self._job.config, selection=self._job.selection)

    def admit(self, source: Source, number: int) -> int | None:
        """None for an input that is done; else the line up to which it is, if it has only grown.

        Raises BadValue for one that can't be read without storing records twice.
        """
        if not source.can_reopen:
            raise ConfigError(
                f'"checkpoint" needs inputs that can be read again; save {source.name} to a file'
            )
        current, before, change, supersedes = self._inputs.match(source)
        entry = self._own(current)
        if entry.key in self._met:
            return None
        goes_on = before is not None and self._goes_on(before, change)
        progress = Progress(entry, before if goes_on else None, has_grown=change is InputChange.GROWN)
        self._met.add(entry.key)
        if before:
            progress.was_tried = True
            if supersedes and before.job in ("", entry.job):
                progress.superseded.append(before.stored_as)
                self._inputs.forget(before)
            self._note_history(before, change, progress, goes_on)
        if before and progress.is_done:
            # Under its new name, inode or config, if it has one.
            entry.is_complete = True
            if replace(entry, stored_as=before.stored_as) != before:
                self._changes |= _ledger_changes(progress, entry)
            return None
        self._open[number] = progress
        return 0 if self._reads_whole else progress.missing.after_line

    def _goes_on(self, before: Entry, change: InputChange) -> bool:
        """Whether to add to what is stored of an input, or else to read all of it."""
        is_of_other_job = before.job not in ("", self._job.id)
        if self._can_start_afresh(before):
            is_new = change is InputChange.EDITED or (change is InputChange.GROWN and before.is_complete)
            return not (is_new or is_of_other_job or self._is_edited(before))
        if is_of_other_job:
            message = (
                "release 0.1 stored records from it, but did not note by which config, and another config "
                f"has taken it over; to add this one's records, import a copy of it; or else {WAYS_OUT}"
            )
        elif change is InputChange.EDITED:
            message = (
                "it has been edited since its records were stored, and would add them again; if all its "
                f"records are new, give it a new name; or else restore it, {WAYS_OUT}"
            )
        elif self._picks_other_records(before):
            # Or else the config, once saved under another name, would pass for a copy of this job's.
            self._changes[self._job.key] = self._old_job_entry
            message = _OTHER_RECORDS.format("it")
        else:
            return True
        raise BadValue(message, "stored_before")

    def _note_history(self, before: Entry, change: InputChange, progress: Progress, goes_on: bool) -> None:
        notes = self._report.notes
        if not goes_on:
            notes["inputs read again" if change is InputChange.NONE else "changed inputs read again"] += 1
            return
        if change is InputChange.GROWN:
            notes["inputs that had grown"] += 1
        if progress.missing.from_index and not progress.is_done:
            self._note_resumption()
        if before.place != progress.entry.place and before.name != progress.entry.name:
            notes["inputs known by an earlier name"] += 1
        if not before.job:
            self._warn("release 0.1 did not note which config stored an input; this one is taken to have")
        elif self._is_edited(before):
            self._warn("the config has been edited; the records that it stored before stay as they are")
            if before.is_inherited:
                self._warn("the records that release 0.1 rejected are not tried again; import them by hand")

    def _note_resumption(self) -> None:
        self._report.resumed = True
        self._report.notes["inputs resumed"] += 1

    def _warn(self, warning: str) -> None:
        if warning not in self._report.warnings:
            self._report.warnings.append(warning)

    def _is_page_done(self, page: Entry) -> bool:
        if self._is_edited(page):
            if self._can_start_afresh(page):
                return False
            if self._picks_other_records(page):
                raise RunError(_OTHER_RECORDS.format("this crawl"))
        return page.is_complete and not page.owed and not (page.rejected and self._is_edited(page))

    def track(self, number: int, key: str, state: str, version: str) -> None:
        """Store the crawl's state with the records of a page. `version` changes if they may have moved."""
        entry, before = self._own(Entry(key, version, crawl_state=state)), self._pages.get(key)
        goes_on = before is not None and not (self._is_edited(before) and self._can_start_afresh(before))
        self._open[number] = progress = Progress(entry, before if goes_on else None)
        self._page_keys.append(entry.key)
        if before:
            progress.was_tried, progress.superseded = True, [before.stored_as]
            self._note_resumption()
            if before.version != version and (owed := progress.missing.owed):
                self._report.notes["rejects not tried again, since the page has changed"] += len(owed)
                owed.clear()

    def without_pages(self) -> dict[str, str | None]:
        """The entries that make the ledger forget the crawl."""
        return dict.fromkeys(self._page_keys)

    def without_sync(self) -> dict[str, str | None]:
        """The entries that make the ledger forget a sync, so that the next one reads everything."""
        return dict.fromkeys(self._sync.keys if self._sync else ())

    def needs_indexes(self, number: int, *, has_each: bool) -> bool:
        """Whether the feed has to count the records of each part of this input, which is slow.

        The outcomes give the same counts for free, but only where each row is a record and all are read.
        """
        progress = self._open.get(number)
        return self._has_rejects and progress is not None and (has_each or progress.missing != Missing())

    def missing(self, numbers: Iterable[int]) -> dict[int, Missing]:
        """For those of the documents that are stored in part, the records that workers have to read."""
        known = [(n, self._open[n].missing) for n in numbers if n in self._open and not self._reads_whole]
        return {number: missing for number, missing in known if missing.from_index}

    def is_missing(self, rank: Rank, line: int | None) -> bool:
        progress = self._open.get(rank[0])
        return progress is None or rank[1] < 0 or progress.missing.includes(rank[1], line)

    def is_retry(self, rank: Rank) -> bool:
        return rank[0] in self._open and rank[1] in self._open[rank[0]].missing.owed

    def may_repeat(self, rank: Rank) -> bool:
        """Whether an earlier run may have rejected this record or document too."""
        return rank[1] < 0 or (rank[0] in self._open and self._open[rank[0]].was_tried)

    def check(self, spans: Sequence[Span]) -> None:
        """Raises RunError unless these are the records that were asked for."""
        for span in spans:
            if progress := self._open.get(span.document):
                progress.check_places(span)

    def note(self, task: Task, outcome: Outcome, rejects: Collection[tuple[Rank, Reject]]) -> None:
        """The writer was given the outcome's records. `rejects` includes those of them that it refused."""
        part, spans = task.inputs[0], outcome.spans
        if isinstance(part, Document) and part.is_part and part.number in self._open:
            records = outcome.count + len(outcome.rejects) + outcome.skipped - outcome.passed_over
            self._open[part.number].begin_part(records, is_numbered=bool(part.first_index or task.window))
        for (number, index), reject in rejects:
            if progress := self._open.get(number):
                progress.note_reject(index, reject)
        refused = {rank for rank, _ in rejects}
        for span in spans:
            if span.indexes and (progress := self._open.get(span.document)):
                progress.note_read(span.indexes[-1])
                progress.entry.has_records |= any((span.document, n) not in refused for n in span.indexes)
        for number, line in outcome.last_lines.items():
            if progress := self._open.get(number):
                progress.entry.last_line = max(progress.entry.last_line, line)

    def changes_before(self, end: int | None, index: int = 0) -> dict[str, str | None]:
        """The entries for all that the writer has: documents below `end`, and its records below `index`."""
        changes, self._changes = self._changes, {}
        for number in [n for n in self._open if end is None or n < end]:
            if not (progress := self._open.pop(number)).has_failed:
                changes |= _ledger_changes(progress, replace(progress.entry, is_complete=True))
        if index > 0 and end in self._open:
            changes |= _ledger_changes(self._open[end], self._open[end].up_to(index))
        if self._sync:
            self._sync.keys.update(changes.keys() - {self._job.key})
        return changes


def _ledger_changes(progress: Progress, entry: Entry) -> dict[str, str | None]:
    return {**dict.fromkeys(progress.superseded), entry.key: entry.as_json()}
