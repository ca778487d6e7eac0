"""`$occurrence`: the part of a key that numbers the equal keys of each document from 0."""

from collections import defaultdict

import msgspec

from scrapeflow.core.errors import BadValue
from scrapeflow.writers.sql.encoding import EncodedBatch
from scrapeflow.writers.sql.keys import RejectedKey

_UNKNOWN = (
    "its $occurrence is unknown, because an earlier record that may have the same key could not be read; "
    "correct that record, and load the whole input again"
)


class Occurrences:
    """A rejected record keeps its number, so that correcting it moves no other record onto another's row."""

    def __init__(self) -> None:
        self._document: int | None = None
        self._counts: dict[bytes, int] = {}
        self._unreadable: dict[tuple[int, ...], set[tuple[bytes, ...]]] = {}
        """What could be read of this document's incomplete keys, by the positions of those parts."""
        self.of_rejected: list[int] = []
        """The numbers of the last batch's `rejected_keys`."""

    def number(self, encoded: EncodedBatch, refused: dict[int, BadValue]) -> list[int]:
        """A number for each record. Those whose number can't be known are added to `refused`."""
        self.of_rejected = []
        rejected = defaultdict(list)
        for key in encoded.rejected_keys:
            rejected[key.records_before].append(key)
        documents = [document for document, count in encoded.documents for _ in range(count)]
        numbers = []
        for record, (document, line) in enumerate(zip(documents, encoded.key_lines(), strict=True)):
            if record in rejected:
                self._count_rejected(rejected.pop(record))
            numbers.append(self._count(document, line))
            if self._unreadable and self._may_repeat_unreadable(line):
                refused[record] = BadValue(_UNKNOWN, "unknown_occurrence")
        self._count_rejected(rejected[encoded.count])
        return numbers

    def _count(self, document: int, line: bytes) -> int:
        if document != self._document:
            self._document, self._counts, self._unreadable = document, {}, {}
        number = self._counts.get(line, 0)
        self._counts[line] = number + 1
        return number

    def _count_rejected(self, keys: list[RejectedKey]) -> None:
        for key in keys:
            self.of_rejected.append(self._count(key.document, key.line))
            if not all(key.readable):
                positions = tuple(position for position, readable in enumerate(key.readable) if readable)
                self._unreadable.setdefault(positions, set()).add(_parts(key.line, positions))

    def _may_repeat_unreadable(self, line: bytes) -> bool:
        return any(_parts(line, positions) in known for positions, known in self._unreadable.items())


def _parts(line: bytes, positions: tuple[int, ...]) -> tuple[bytes, ...]:
    parts = msgspec.json.decode(line, type=list[msgspec.Raw]) if positions else []
    return tuple(bytes(parts[position]) for position in positions)
