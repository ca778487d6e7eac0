"""Tells which records in a page's state were in the state before, and which are new.

Equal content can't decide that, since a list may hold equal rows. Nor can the element alone: some scripts
draw a whole list anew, and others put new records into old elements.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from scrapeflow.core.render import MARK

_find_mark = re.compile(rf'{MARK}="(\w+):(-?\d+)"').search
_Pairs = dict[int, int]
"""For positions in the new state, those in the old."""


class RecordAppearance(NamedTuple):
    """A record in one state of the page."""

    element: str | None
    top: int | None
    """Pixels from the start of the page, as if nothing were scrolled."""
    content: tuple[str, ...]
    """Its texts and links; without any, its pictures and data, which otherwise may load late."""

    @staticmethod
    def of(markup: str) -> "RecordAppearance":
        texts = filter(None, map(str.strip, re.split(r"<[^<>]*>", markup)))
        content = (*texts, *re.findall(r'\shref="([^"]*)"', markup))
        content = content or tuple(re.findall(rf'\s(?!{MARK})(?:src|data-[\w-]+)="([^"]*)"', markup))
        mark = _find_mark(markup)
        return (
            RecordAppearance(mark[1], int(mark[2]), content)
            if mark
            else RecordAppearance(None, None, content)
        )


class RecordTracker:
    def __init__(self) -> None:
        self.counts: dict[int, int] = {}
        """How many records each state has."""
        self._latest: list[RecordAppearance] = []
        self._records: list[int] = []
        """Which record each of the latest occurrences is."""
        self._places: list[tuple[int, int]] = []
        """For each record, the state and position at which it was last seen."""
        self._states: dict[int, list[int]] = {}
        """The records of each state, by a hash of their contents."""
        self._passed: dict[tuple[int | None, tuple[str, ...]], int] = {}
        """The records that scrolling has met, by their height and content."""

    def add(self, state: int, occurrences: list[RecordAppearance], *, by_scrolling: bool) -> None:
        self.counts[state] = len(occurrences)
        contents = hash(tuple(occurrence.content for occurrence in occurrences))
        if contents in self._states and not by_scrolling:
            # As when a pager starts over.
            self._latest, self._records = occurrences, self._states[contents]
            return
        pairs = _by_element(self._latest, occurrences) or _by_content(self._latest, occurrences, by_scrolling)
        known = {new: self._records[old] for new, old in pairs.items()}
        if not by_scrolling:
            self._passed.clear()
        # Once it rests, a list may draw again some rows above those in sight.
        for position, (_, top, content) in enumerate(occurrences[: min(pairs, default=0)]):
            if (record := self._passed.get((top, content))) is not None and record not in known.values():
                known[position] = record
        records = []
        for position, (_, top, content) in enumerate(occurrences):
            if (record := known.get(position)) is None:
                self._places.append((state, position))
                record = len(self._places) - 1
            self._places[record], self._passed[top, content] = (state, position), record
            records.append(record)
        self._latest, self._records, self._states[contents] = occurrences, records, records

    def last_seen(self) -> dict[int, list[int]]:
        """By state, the positions of the records to read there, when they are most complete."""
        positions = defaultdict(list)
        for state, position in sorted(self._places):
            positions[state].append(position)
        return positions


def _by_element(old: list[RecordAppearance], new: list[RecordAppearance]) -> _Pairs:
    """Empty unless most of the elements that are still there hold the records that they held."""
    # Several records may lie in one element, and are then told apart by their content.
    shared = Counter(occurrence.element for occurrence in old)
    places = {o.element: position for position, o in enumerate(old) if o.element and shared[o.element] == 1}
    stayed = {position: places[o.element] for position, o in enumerate(new) if o.element in places}
    uses = Counter(text for occurrence in old for text in set(occurrence.content))

    def remains(before: RecordAppearance, after: RecordAppearance) -> list[bool]:
        """For each text that sets the record apart from the others, whether it is still there."""
        own = [text for text in before.content if uses[text] == 1] or before.content
        return [text in after.content for text in own]

    pairs = {n: o for n, o in stayed.items() if all(remains(old[o], new[n]))}
    if 2 * len(pairs) <= len(stayed):
        return {}
    # Amid records that stay, one with a new price, say, is still the same.
    pairs |= {n: o for n, o in stayed.items() if old[o].top == new[n].top and any(remains(old[o], new[n]))}
    paired = set(pairs.values())
    redrawn = {(o.top, o.content): position for position, o in enumerate(old) if position not in paired}
    for position, occurrence in enumerate(new):
        if position not in pairs and (key := (occurrence.top, occurrence.content)) in redrawn:
            pairs[position] = redrawn.pop(key)
    return pairs


def _by_content(old: list[RecordAppearance], new: list[RecordAppearance], by_scrolling: bool) -> _Pairs:
    """For a list that was drawn anew: with more rows, in another order, or moved on by some rows."""
    before, after = [o.content for o in old], [o.content for o in new]
    overlaps = [
        len(old) - start
        for start, content in enumerate(before)
        if content == after[0] and before[start:] == after[: len(old) - start]
    ]
    if by_scrolling:
        for size in overlaps:
            if old[-size].top == new[0].top and new[0].top is not None:
                return {position: len(old) - size + position for position in range(size)}
        if old and old[-1].top is not None and new[0].top is not None and new[0].top > old[-1].top:
            return {}
    if Counter(before) <= Counter(after):
        places = defaultdict(list)
        for position in reversed(range(len(old))):
            places[before[position]].append(position)
        return {position: places[content].pop() for position, content in enumerate(after) if places[content]}
    # A page of a pager may well start with a row that equals the last of the page before.
    if overlaps and (by_scrolling or len(set(after[: overlaps[0]])) > 1):
        return {position: len(old) - overlaps[0] + position for position in range(overlaps[0])}
    return {}
