"""Which records of one input or page are not stored yet, and how far this run has come with them."""

import sys
from dataclasses import dataclass, field, replace

from scrapeflow.checkpoint.entries import Entry, Lines
from scrapeflow.core.batch import Span
from scrapeflow.core.errors import Reject, RunError

WAYS_OUT = 'use a key with "mode": "upsert", or delete the output to import everything afresh'


@dataclass(frozen=True)
class Missing:
    """The records that a run has to read of a document."""

    from_index: int = 0
    owed: Lines = field(default_factory=dict)
    """Earlier ones, which were rejected."""
    after_line: int = 0

    def __contains__(self, index: object) -> bool:
        """-1 stands for the document as a whole."""
        assert isinstance(index, int)
        return index >= self.from_index or index == -1 or index in self.owed

    def includes(self, index: int, line: int | None) -> bool:
        return index in self and not 0 < (line or 0) <= self.after_line


class Progress:
    """`entry` has the document's identity. `before` is what is stored of it, if this run adds to that."""

    def __init__(self, entry: Entry, before: Entry | None = None, *, has_grown: bool = False) -> None:
        self.entry = entry
        self.superseded: list[str] = []
        """The ledger's keys for what this entry takes the place of."""
        self.was_tried = False
        """An earlier run has read it, so the rejects file may have its rejects."""
        self.has_failed = False
        """It was rejected whole, so its entry stays as it was."""
        self.missing = Missing()
        self._done_line = 0
        self._records_in_parts = 0
        self._offset = 0
        if before:
            self._go_on_from(before, has_grown)

    def _go_on_from(self, before: Entry, has_grown: bool) -> None:
        entry, owed = self.entry, dict(before.owed)
        entry.has_records, entry.is_inherited = before.has_records, before.is_inherited or not before.job
        entry.next_index, entry.last_line = before.next_index, before.last_line
        (entry.rejected if before.config in ("", entry.config) else owed).update(before.rejected)
        if not before.is_complete:
            self.missing = Missing(before.next_index, owed)
        elif has_grown and not owed:
            self.missing = Missing(after_line=before.last_line)
        else:
            self.missing = Missing(before.next_index if has_grown else sys.maxsize, owed)
            self._done_line = before.last_line

    @property
    def is_done(self) -> bool:
        return self.missing.from_index == sys.maxsize and not self.missing.owed

    def check_places(self, span: Span) -> None:
        """An edit of the config may have renumbered the records; another would then be stored twice."""
        owed = self.missing.owed
        for index, line in zip(span.indexes, span.lines, strict=True) if owed else ():
            if owed.get(index) not in (None, line) or (
                index not in owed and index in self.missing and 0 < (line or 0) <= self._done_line
            ):
                raise RunError(
                    f"{span.source}: the edited config numbers its records differently, so the rejected ones "
                    f"can't be told from the stored ones; undo the edit, {WAYS_OUT}"
                )

    def begin_part(self, records: int, *, is_numbered: bool) -> None:
        """The indexes that follow count from the start of this part, unless the feed has numbered it."""
        self._offset = 0 if is_numbered else self._records_in_parts
        self._records_in_parts += records

    def note_read(self, last_index: int) -> None:
        self.entry.next_index = max(self.entry.next_index, self._offset + last_index + 1)

    def note_reject(self, index: int, reject: Reject) -> None:
        if index < 0:
            self.has_failed = True
            return
        # A page's lines move with its adverts; its `version` vouches for the order of its records.
        line = None if self.entry.is_page else reject.line
        (self.entry.owed if reject.is_transient else self.entry.rejected)[self._offset + index] = line
        self.note_read(index)

    def up_to(self, index: int) -> Entry:
        """The entry while this run has come only as far as that record."""
        owed = {n: line for n, line in self.missing.owed.items() if n >= index} | self.entry.owed
        return replace(self.entry, next_index=max(index, self.missing.from_index), owed=owed)
