"""What a run did."""

import re
from collections import Counter
from dataclasses import asdict, field
from typing import Any

from scrapeflow.core.changes import Change, ChangeCounts
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.errors import Reject
from scrapeflow.core.secrets import redact

_REJECTS_KEPT = 10


def counted(count: int, things: str) -> str:
    """Such as "2 repeated keys" or "1 repeated key"."""
    singular = re.sub(r"(?<=[a-z]{3})s\b", "", things, count=1)
    return f"{count} {singular if count == 1 else things}"


@dataclass
class Report:
    """Records read = written + skipped + rejected (+ discarded, in a run that failed)."""

    written: int = 0
    skipped: int = 0
    """By `where` or `limit`, or passed over by the reader or the database."""
    rejected: int = 0
    """Bad records, and one for each unreadable input."""
    discarded: int = 0
    """Good records that a failed run rolled back."""
    inputs: int = 0
    written_by_page: dict[str, int] = field(default_factory=dict)
    """For each block of `pages`."""
    changes: ChangeCounts | None = None
    """What was committed to keyed tables, or in a dry run would have been; None if there is no such table."""
    first_changes: list[Change] = field(default_factory=list)
    """Only in a dry run, or with a file for the changes."""
    notes: Counter[str] = field(default_factory=Counter)
    """Other counts, such as "documents without a match"."""
    rejects_by_code: Counter[str] = field(default_factory=Counter)
    first_rejects: list[Reject] = field(default_factory=list)
    fill_rates: dict[str, float] = field(default_factory=dict)
    """For each field, the share of records in which it has a value."""
    unmatched_fields: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cut_short: bool = False
    """By `max_requests`."""
    cut_by_depth: bool = False
    """`max_depth` kept a crawl from some pages."""
    stdout_closed: bool = False
    """The run ended early, since the reader of standard output wanted no more."""
    inputs_done_before: int = 0
    resumed: bool = False
    """Earlier runs had stored a part of the crawl or of an input, so this one has only the rest."""
    end_is_proven: bool = True
    """False if a crawl may have more pages than it reached."""
    end_is_doubtful: bool = False
    """Its end is unproven only in a way that is often harmless, so that a `replace` goes ahead."""
    not_removed: list[str] = field(default_factory=list)
    """Why a sync kept the rows that it did not meet."""
    seconds: float = 0.0
    error: str | None = None

    @property
    def read(self) -> int:
        return self.written + self.skipped + self.rejected + self.discarded

    @property
    def inserted(self) -> int | None:
        return self._change_counts().get("inserted")

    @property
    def updated(self) -> int | None:
        return self._change_counts().get("updated")

    @property
    def unchanged(self) -> int | None:
        return self._change_counts().get("unchanged")

    @property
    def removed(self) -> int | None:
        return self._change_counts().get("removed")

    @property
    def exit_status(self) -> int:
        return 1 if self.error is not None else 3 if self.rejected or self.cut_short else 0

    def count_reject(self, reject: Reject) -> None:
        self.rejected += 1
        self.rejects_by_code[reject.code] += 1
        if len(self.first_rejects) < _REJECTS_KEPT:
            self.first_rejects.append(reject)

    def summary(self) -> str:
        pages = ", ".join(f"{name}: {count}" for name, count in self.written_by_page.items())
        changes = ", ".join(f"{count} {kind}" for kind, count in self._change_counts().items())
        others = [counted(count, note) for note, count in self.notes.items() if count]
        notes = "".join(f"; {note}" for note in (pages, changes, *self.not_removed, *others) if note)
        notes += "; cut short by max_requests" * self.cut_short
        return (
            f"{self.read} read, {self.written} written, {self.skipped} skipped, {self.rejected} rejected "
            f"from {counted(self.inputs, 'inputs')} in {self.seconds:.1f} s{notes}"
        )

    def _change_counts(self) -> dict[str, int]:
        return asdict(self.changes) if self.changes else {}

    def as_json(self) -> dict[str, Any]:
        return {
            "status": "done" if self.error is None else "failed",
            "error": self.error,
            **{name: getattr(self, name) for name in ("read", "written", "skipped", "rejected", "discarded")},
            **self._change_counts(),
            **({"not_removed": self.not_removed} if self.not_removed else {}),
            **({"pages": self.written_by_page} if self.written_by_page else {}),
            "inputs": self.inputs,
            "seconds": round(self.seconds, 3),
            "cut_short": self.cut_short,
            "notes": dict(+self.notes),
            "rejects_by_code": dict(self.rejects_by_code),
            "first_rejects": list(map(str, self.first_rejects)),
            "fill_rates": self.fill_rates,
            "unmatched_fields": self.unmatched_fields,
            "warnings": list(map(redact, self.warnings)),
        }
