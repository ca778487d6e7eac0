"""The elements that a loop passed over, because they lack something that the pattern requires."""

from bisect import bisect_left
from collections.abc import Collection, Iterator

from scrapeflow.patterns.matcher import Log
from scrapeflow.patterns.node_index import NodeIndex
from scrapeflow.patterns.parts import Repeat
from scrapeflow.patterns.program import LoopStart, Program


def unmatched(program: Program, node_index: NodeIndex, log: Log, loops: Collection[Repeat]) -> Iterator[int]:
    """The positions that could have begun a repetition, and neither hold a match nor lie inside one."""
    matched = sorted(position for entry, position in log if entry is None)
    for entry, start in log:
        if type(entry) is LoopStart and entry.loop in loops:
            end = node_index.ends[entry.parent]
            lists = [node_index.candidates[search.number] for search in program.starts[entry.loop]]
            candidates = {position for own in lists for position in _between(own, start, end)}
            taken = _between(matched, start, end)
            if not candidates.issubset(taken):
                yield from _outermost_free(node_index, candidates, taken)


def _outermost_free(node_index: NodeIndex, candidates: set[int], taken: list[int]) -> Iterator[int]:
    covered_until = 0
    for position in sorted(candidates.union(taken)):
        if position < covered_until:
            continue
        held = _between(taken, position, node_index.ends[position])
        if not held:
            yield position
        if not held or held[0] == position:
            covered_until = node_index.ends[position]


def _between(positions: list[int], start: int, end: int) -> list[int]:
    return positions[bisect_left(positions, start) : bisect_left(positions, end)]
