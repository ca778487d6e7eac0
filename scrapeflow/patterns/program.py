"""A pattern's parts as instructions for the matcher."""

from dataclasses import dataclass, field
from typing import Any

from scrapeflow.patterns.parts import (
    Find,
    If,
    Part,
    Read,
    Repeat,
    Switch,
    assigned,
    every,
    loops_in,
    tests_in,
)

FIND, READ, EITHER, JUMP, TEST, SEEK, LEAVE, LOOP, AGAIN, BEGIN, END, DONE = range(12)
Instruction = list[Any]
"""An operation and two arguments."""


@dataclass(eq=False)
class Search:
    """The search for one Find, with what the matcher needs to know of its place in the pattern."""

    find: Find
    label: str
    number: int
    """Counts the searches in the pattern's order, to tell how far a match got."""
    is_optional: bool
    inside: Find | None
    after: Find | None
    least: int
    stops: list["Search"] = field(default_factory=list)
    """The search for it passes over no match of these, which would begin another repetition."""
    reads: list[Read] | None = None
    """Its children, if all of them are reads, which can't fail to match."""
    is_logged: bool = False
    """It has the name of an element that begins a repetition, so what it matches is not passed over."""
    program: list[Instruction] | None = None
    """Matches its children, once for each candidate. Without this or `reads`, their instructions follow."""


@dataclass(eq=False)
class Boundary:
    """Where a repetition begins or ends."""

    loop: Repeat
    begins: bool
    forgets: list[str] = field(default_factory=list)
    """The variables that start afresh."""


@dataclass(eq=False)
class LoopStart:
    """Where a loop begins to search."""

    loop: Repeat
    parent: int


@dataclass(frozen=True)
class _Surroundings:
    """What the enclosing loops and optional parts mean for a search."""

    is_optional: bool = False
    least: int = 1
    stops: tuple[tuple[list[Find], bool], ...] = ()
    """For each enclosing loop: what begins a repetition, and whether this part of it may be left out."""

    def optional(self) -> "_Surroundings":
        return _Surroundings(True, 1, tuple((starts, True) for starts, _ in self.stops))


class Program:
    """`keeps_apart`: no repetition of a loop reaches into the next, or sees the values of the last."""

    def __init__(self, parts: list[Part], *, keeps_apart: bool) -> None:
        self._keeps_apart = keeps_apart
        self.tested = _tested_variables(parts)
        """The variables on which it depends whether the pattern matches."""
        self.searches: dict[Find, Search] = {}
        self._stops: dict[Find, list[Find]] = {}
        self._assigned: set[str] = set()
        self._last: Find | None = None
        self._open: list[Find | None] = [None]
        self.instructions = self._program(parts, _Surroundings())
        for find, stops in self._stops.items():
            self.searches[find].stops = [self.searches[stop] for stop in stops]
        loops = loops_in(parts)
        self.starts = {loop: [self.searches[find] for find in _starts(loop.children)] for loop in loops}
        """For each loop, the searches that can begin a repetition."""
        names = {search.find.name for searches in self.starts.values() for search in searches}
        for search in self.searches.values():
            search.is_logged = search.find.name in names
        counts = any(loop.least > 1 or loop.most for loop in loops)
        self.has_large_counts = any(max(loop.least, loop.most or 0) > 8 for loop in loops)
        self.needs_limit = counts or len(loops) > 3 or bool(self.tested)
        """Counts, nested loops and tested variables multiply the states of a search."""

    def _program(self, parts: list[Part], place: _Surroundings) -> list[Instruction]:
        code: list[Instruction] = []
        self._emit(parts, code, place)
        return [*code, [DONE, None, None]]

    def _emit(self, parts: list[Part], code: list[Instruction], place: _Surroundings) -> None:
        for part in parts:
            if isinstance(part, Read):
                code.append([READ, part, not self.tested.isdisjoint(part.names)])
                self._assigned.update(part.names)
            elif isinstance(part, Find):
                self._find(part, code, place, exactly_here=False)
            elif isinstance(part, Switch):
                self._switch(part, code, place)
            elif isinstance(part, If):
                code.append(test := [TEST, part.test, None])
                self._emit(part.children, code, place)
                code.append(skip := [JUMP, None, None])
                test[2] = len(code)
                self._emit(part.otherwise, code, place)
                skip[1] = len(code)
            elif part.is_loop:
                self._loop(part, code, place)
            elif part.most and part.least:
                self._emit(part.children, code, place)
            else:
                code.append(either := [EITHER if part.most else JUMP, None, None])
                self._emit(part.children, code, place.optional())
                either[1] = len(code)

    def _find(self, find: Find, code: list[Instruction], place: _Surroundings, *, exactly_here: bool) -> None:
        search = self.searches[find] = Search(
            find, find.label, len(self.searches), place.is_optional, self._open[-1], self._last, place.least
        )
        self._stops[find] = [
            start
            for starts, is_optional in place.stops
            for start in starts
            # Among plain <td>s, the one that a repetition passes over needn't begin the next.
            if start is not find
            and (is_optional or find not in starts)
            and (is_optional or start.name != find.name or start.tests or start.condition)
        ]
        code.append([FIND, search, exactly_here])
        self._last, inside = None, _Surroundings(place.is_optional)
        self._open.append(find)
        if not self.tested.isdisjoint(assigned(find.children)):
            self._emit(find.children, code, inside)
            code.append([LEAVE, None, None])
        elif all(isinstance(child, Read) for child in find.children):
            search.reads = every(Read, find.children)
            self._assigned.update(assigned(find.children))
        else:
            search.program = self._program(find.children, inside)
        self._last = self._open.pop()

    def _switch(self, switch: Switch, code: list[Instruction], place: _Surroundings) -> None:
        seek: Instruction = [SEEK, None, None]
        if not switch.by_priority:
            code.append(seek)
        before, skips = self._last, []
        for guard, option in switch.options:
            either: Instruction = [EITHER, None, None]
            if option is not switch.options[-1][1]:
                code.append(either)
            if guard:
                code.append([TEST, guard, None])
            self._last = before
            self._find(option, code, place, exactly_here=not switch.by_priority)
            code.append(skip := [JUMP, None, None])
            skips.append(skip)
            either[1] = len(code)
        for skip in skips:
            skip[1] = len(code)
        seek[1] = [self.searches[option] for _, option in switch.options]
        for search in seek[1]:
            search.label = " or ".join(option.label for _, option in switch.options)

    def _loop(self, loop: Repeat, code: list[Instruction], place: _Surroundings) -> None:
        inside = place if loop.least else place.optional()
        stops = place.optional().stops
        if self._keeps_apart:
            stops += ((_starts(loop.children), False),)
        fresh = [name for name in assigned(loop.children) if name not in self._assigned and self._keeps_apart]
        code.append([LOOP, loop, None])
        start = len(code)
        code.append(again := [AGAIN, loop, None])
        code.append([BEGIN, Boundary(loop, True, fresh), not self.tested.isdisjoint(fresh)])
        self._emit(loop.children, code, _Surroundings(inside.is_optional, max(loop.least, 1), stops))
        code.append([END, Boundary(loop, False), start])
        again[2] = len(code)


def _starts(parts: list[Part]) -> list[Find]:
    """What marks a new repetition: the first element that each must have, or else that of any part."""
    for part in parts:
        if isinstance(part, Find):
            return [part]
        if isinstance(part, Switch):
            return [option for _, option in part.options]
        if isinstance(part, Repeat) and part.least and (inner := _starts(part.children)):
            return inner
    return [find for part in parts for find in every(Find, [part])[:1]]


def _tested_variables(parts: list[Part]) -> frozenset[str]:
    tested = {name for test in tests_in(parts) for name in test.variables}
    reads = every(Read, parts)
    for _ in reads:
        tested.update(
            v for read in reads if not tested.isdisjoint(read.names) for v in read.expression.variables
        )
    return frozenset(tested.intersection(assigned(parts)))
