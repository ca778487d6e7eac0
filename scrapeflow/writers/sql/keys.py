"""What the writer remembers of the keys that it has seen."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scrapeflow.writers.sql.encoding import EncodedBatch


class Occurrences:
    """Numbers the equal keys of each document from 0."""

    def __init__(self) -> None:
        self._document: int | None = None
        self._counts: dict[bytes, int] = {}

    def of(self, encoded: EncodedBatch) -> list[int]:
        numbers, dropped = [], encoded.dropped_keys
        for position, record in enumerate(zip(encoded.document_of_each(), encoded.key_lines(), strict=True)):
            for rejected in dropped.get(position, ()):
                self._next(*rejected)
            numbers.append(self._next(*record))
        for rejected in dropped.get(encoded.count, ()):
            self._next(*rejected)
        return numbers

    def _next(self, document: int, key: bytes) -> int:
        if document != self._document:
            self._document, self._counts = document, {}
        number = self._counts.get(key, 0)
        self._counts[key] = number + 1
        return number


class RepeatCount:
    """Counts a run's repeated keys for its summary, in eight bytes a key."""

    def __init__(self) -> None:
        self._sorted_hashes: list[Sequence[int]] = []

    def add(self, keys: Iterable[bytes]) -> None:
        self._sorted_hashes.append(array("q", sorted(map(hash, keys))))

    def total(self) -> int:
        repeats = sum(map(len, self._sorted_hashes))
        # A set of all hashes would take ten times their memory, so go through them by range.
        ranges = 64 if repeats > 100_000 else 1
        for low, high in pairwise(range(-(2**63), 2**63 + 1, 2**64 // ranges)):
            distinct: set[int] = set()
            for hashes in self._sorted_hashes:
                distinct.update(hashes[bisect_left(hashes, low) : bisect_left(hashes, high)])
            repeats -= len(distinct)
        return repeats
