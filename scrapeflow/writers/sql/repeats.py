"""The count of repeated keys for the summary, in eight bytes a key."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple


class KeyHashes(NamedTuple):
    """Of a batch's keys. Workers make them, to spare the one process that writes."""

    in_order: Sequence[int]
    are_distinct: bool
    seed: int
    """Equal in processes that hash alike, as a forked worker and its parent do."""

    @staticmethod
    def of(keys: Iterable[bytes]) -> "KeyHashes":
        hashes = sorted(map(hash, keys))
        return KeyHashes(array("q", hashes), len(set(hashes)) == len(hashes), hash(b"seed"))

    @property
    def are_ours(self) -> bool:
        return self.seed == hash(b"seed")


class RepeatCount:
    def __init__(self) -> None:
        self._sorted_hashes: list[Sequence[int]] = []
        self._total: int | None = 0

    def add(self, hashes: KeyHashes) -> None:
        self._sorted_hashes.append(hashes.in_order)
        self._total = None

    def total(self) -> int:
        if self._total is None:
            self._total = self._count()
        return self._total

    def _count(self) -> int:
        repeats = sum(map(len, self._sorted_hashes))
        # A set of all hashes would take ten times their memory, so go through them by range.
        ranges = 64 if repeats > 100_000 else 1
        for low, high in pairwise(range(-(2**63), 2**63 + 1, 2**64 // ranges)):
            distinct: set[int] = set()
            for hashes in self._sorted_hashes:
                distinct.update(hashes[bisect_left(hashes, low) : bisect_left(hashes, high)])
            repeats -= len(distinct)
        return repeats
