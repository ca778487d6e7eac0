"""Which inputs are done, by name and content, as the writer's ledger records it.

An entry is `input:DIGEST:ABSOLUTE NAME` → `{"name": AS TYPED, "size": BYTES, "line": LAST LINE READ,
"serial": HIGHER FOR A LATER VERSION, "fault": THE MESSAGE IF NOTHING COULD BE READ}`.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from scrapeflow.checkpoint.partial import Remainder, Remainders
from scrapeflow.core.errors import BadValue, ConfigError, Reject
from scrapeflow.core.report import Report
from scrapeflow.core.secrets import without_password
from scrapeflow.sources.source import Source, is_remote, readable
from scrapeflow.workers.task import Outcome, Task

_PREFIX = "input:"
PAGE_PREFIX = "page:"


@dataclass
class _Input:
    key: str
    name: str
    size: int
    line: int
    serial: int
    fault: str | None = None

    @property
    def entry(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if name != "key"})


@dataclass
class _Page:
    key: str
    entry: str
    version: str


@dataclass
class _Progress:
    """This run's, in one input or page."""

    before: Remainder
    key_before: str
    """Another than its own if the input has grown or moved."""
    done_line: int = 0
    end: int = 0
    failed: list[int] = field(default_factory=list)
    """The records whose link may yet be fetched."""


class Checkpoints:
    def __init__(
        self, ledger: dict[str, str], report: Report, *, merges_repeats: bool, recounts: bool
    ) -> None:
        self.ledger = ledger
        self.pages = {key: value for key, value in ledger.items() if key.startswith(PAGE_PREFIX)}
        self._report = report
        self._merges_repeats = merges_repeats
        self._recounts = recounts
        """`$occurrence` counts from the start of a document, so what is stored of one is read again."""
        self._versions: dict[str, dict[str, _Input]] = {}
        """For each absolute name, its versions by digest."""
        self._places: dict[tuple[str, str], str] = {}
        """For each name as typed and digest, the absolute name."""
        self._rejected_before: set[tuple[str, str]] = set()
        self._open: dict[int, _Input | _Page] = {}
        self._pages = [key for key in ledger if key.startswith(PAGE_PREFIX)]
        self._remainders = Remainders(ledger)
        self._progress: dict[int, _Progress] = {}
        self._failed_again: set[int] = set()
        """The ids of those of the latest outcome's rejects that an earlier run has written."""
        for key, value in ledger.items():
            if key.startswith(_PREFIX):
                self._remember(_Input(key, **json.loads(value)))

    def _remember(self, version: _Input) -> None:
        _, digest, absolute = without_password(version.key).split(":", 2)
        self._versions.setdefault(absolute, {})[digest] = version
        if version.fault is None:
            self._places[version.name, digest] = absolute

    def admit(self, source: Source, number: int) -> int | None:
        """None for an input that is done; else the line up to which it is, when it has only grown."""
        if not source.can_reopen:
            raise ConfigError(
                f'"checkpoint" needs inputs that can be read again; save {source.name} to a file'
            )
        typed = without_password(source.name)
        name, absolute = os.path.normpath(typed), typed if is_remote(typed) else os.path.abspath(typed)
        versions = self._versions.get(absolute, {})
        read = {digest: version for digest, version in versions.items() if version.fault is None}
        latest = max(read, key=lambda digest: read[digest].serial, default="")
        beginnings = self._remainders.sizes(absolute) | (
            {latest: read[latest].size} if latest and read[latest].line else {}
        )
        try:
            digest, size, grown_from = _digest(source, beginnings)
        except BadValue:
            digest, size, grown_from = "unreadable", 0, None
        # Where records merge, a version that returns must overwrite the one that came between.
        if digest == latest or (digest in read and not self._merges_repeats):
            return None
        moved_from = self._places.get((name, digest))
        if not read and moved_from and not os.path.exists(moved_from):
            return None
        key, done_line = f"{_PREFIX}{digest}:{absolute}", 0
        remainders, earlier = self._remainders.by_key, key
        if grown_from and grown_from != latest:
            earlier = f"{_PREFIX}{grown_from}:{absolute}"
        elif moved_from := self._remainders.moved_from(name, digest):
            earlier = f"{_PREFIX}{digest}:{moved_from}"
        elif read:
            done_line = read[latest].line if grown_from and not self._merges_repeats else 0
            self._report.notes["inputs that had grown" if done_line else "changed inputs read again"] += 1
        if digest in versions and (fault := versions[digest].fault):
            self._rejected_before.add((readable(source.name), fault))
        serial = 1 + max((version.serial for version in versions.values()), default=0)
        version = _Input(key, name, size, done_line, serial)
        self._begin(number, version, remainders.get(key) or remainders.get(earlier), earlier)
        self._progress[number].done_line = done_line
        self._remember(version)
        return 0 if self._recounts else done_line

    def _begin(self, number: int, own: _Input | _Page, before: Remainder | None, key: str) -> None:
        self._open[number], self._progress[number] = own, _Progress(before or Remainder(), key)
        if before:
            self._report.notes["inputs resumed"] += 1

    def note(self, task: Task, outcome: Outcome) -> None:
        self._note_progress(task, outcome)
        for number, line in outcome.last_lines.items():
            if isinstance(own := self._open.get(number), _Input):
                own.line = max(own.line, line)
        # An input that was rejected whole is not done: the fix may be in the config.
        whole = {os.path.normpath(r.source): r.message for r in outcome.rejects if r.index is None}
        for item in task.inputs if whole else ():
            if (
                isinstance(own := self._open.get(item.number), _Input)
                and item.number not in outcome.last_lines
            ):
                own.fault = whole.get(readable(own.name))

    def _note_progress(self, task: Task, outcome: Outcome) -> None:
        """What stays attached to a task are the documents that may yet be fetched."""
        causes = [
            f"{failed.source}: {failed.fault}" for failed in task.attached.values() if not self._recounts
        ]
        self._failed_again = set()
        lasts = [(span.document, span.indexes[-1]) for span in outcome.spans if span.indexes]
        for number, index in (*lasts, *outcome.reject_ranks):
            if progress := self._progress.get(number):
                progress.end = max(progress.end, index + 1)
        for (number, index), reject in zip(outcome.reject_ranks, outcome.rejects, strict=True):
            if (progress := self._progress.get(number)) and any(cause in reject.message for cause in causes):
                progress.failed.append(index)
                if index < progress.before.index:
                    self._failed_again.add(id(reject))

    def has_rejected(self, reject: Reject) -> bool:
        """Whether an earlier run rejected this same input, whole, for the same reason, or this record."""
        return (reject.source, reject.message) in self._rejected_before or id(reject) in self._failed_again

    def track(self, number: int, key: str, entry: str, version: str) -> None:
        """Store this entry with the records of a crawled page. `version` changes if they may have moved."""
        before = self._remainders.by_key.get(key)
        if before and before.owed and before.version != version:
            self._report.notes["rejects not tried again, since the page has changed"] += len(before.owed)
            before = replace(before, owed=[])
        self._begin(number, _Page(key, entry, version), before, key)
        self._pages.append(key)

    def without_pages(self) -> dict[str, str | None]:
        """The entries that make the ledger forget the crawl."""
        entries: dict[str, str | None] = dict.fromkeys(self._pages)
        for key in self._pages:
            entries |= self._remainders.entries(key, None)
        return entries

    def resumed_at(self, numbers: Iterable[int]) -> dict[int, Remainder]:
        """For those of the inputs that are stored in part, the records that are missing."""
        known = [(n, self._progress[n].before) for n in numbers if n in self._progress]
        return {number: before for number, before in known if before.index and not self._recounts}

    def recounted(self, outcome: Outcome) -> tuple[set[int], list[Reject]]:
        """The positions of the records that are read only to be counted, and the rejects that are new."""
        if not self._recounts:
            return set(), outcome.rejects

        def is_old(number: int, index: int, line: int | None) -> bool:
            own = self._progress.get(number)
            return own is not None and (0 <= index < own.before.index or 0 < (line or 0) <= own.done_line)

        places = (
            (s.document, *place) for s in outcome.spans for place in zip(s.indexes, s.lines, strict=True)
        )
        rejects = zip(outcome.reject_ranks, outcome.rejects, strict=True)
        return (
            {position for position, place in enumerate(places) if is_old(*place)},
            [reject for rank, reject in rejects if not is_old(*rank, reject.line)],
        )

    def entries_before(self, end: int | None, index: int = 0) -> dict[str, str | None]:
        """The entries for all that the writer has: the inputs below `end`, and its records below `index`."""
        entries: dict[str, str | None] = {}
        for number in [n for n in self._open if end is None or n < end]:
            own, progress = self._open.pop(number), self._progress.pop(number)
            if isinstance(own, _Input) and own.fault:
                entries[own.key] = own.entry
                continue
            entries |= self._remainders.entries(progress.key_before, None)
            if progress.failed:
                # An input may grow; what a page gains has most likely moved there from another.
                read = progress.end if isinstance(own, _Input) else sys.maxsize
                entries |= self._remainders.entries(own.key, _remainder(own, progress, read, is_whole=True))
            else:
                entries |= {own.key: own.entry} | self._remainders.entries(own.key, None)
        if index > 0 and end in self._open:
            own, progress = self._open[end], self._progress[end]
            entries |= self._remainders.entries(progress.key_before, None)
            entries |= self._remainders.entries(own.key, _remainder(own, progress, index))
        return entries


def _remainder(own: _Input | _Page, progress: _Progress, index: int, *, is_whole: bool = False) -> Remainder:
    """Once this run has come as far as `index`."""
    before = progress.before
    owed = [n for n in progress.failed if n < index] + [n for n in before.owed if n >= index and not is_whole]
    size, version = (own.size, own.name) if isinstance(own, _Input) else (0, own.version)
    return Remainder(max(index, before.index), size, owed, version)


def _digest(source: Source, beginnings: dict[str, int]) -> tuple[str, int, str | None]:
    """The digest, the size, and which of these digests, with their sizes, the content only adds lines to."""
    hasher, size, grown_from = hashlib.sha256(), 0, None
    ends = sorted(set(beginnings.values()))
    last_byte = b""
    for block in source.blocks():
        while ends and ends[0] < size + len(block):
            cut = ends.pop(0) - size
            prefix = hasher.copy()
            prefix.update(block[:cut])
            at_line_end = {block[cut - 1 : cut] if cut else last_byte, block[cut : cut + 1]} & {b"\n", b"\r"}
            if at_line_end and prefix.hexdigest() in beginnings:
                grown_from = prefix.hexdigest()
        hasher.update(block)
        size, last_byte = size + len(block), block[-1:]
    return hasher.hexdigest(), size, grown_from
