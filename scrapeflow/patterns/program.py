"""A pattern's parts as instructions for the matcher."""

from dataclasses import dataclass, field
from typing import Any

from scrapeflow.patterns.parts import Find, If, Part, Read, Repeat, Switch, assigned, tests_of, walk

FIND, READ, EITHER, JUMP, TEST, SEEK, LEAVE, LOOP, AGAIN, BEGIN, END, DONE = range(12)
Instruction = list[Any]
"""An operation and two arguments."""


@dataclass(eq=False)
class Step:
    """A Find, with what the matcher needs to know of its place in the pattern."""

    find: Find
    label: str
    number: int
    """Counts the steps in the pattern's order, to tell how far a match got."""
    is_optional: bool
    inside: Find | None
    after: Find | None
    least: int
    fences: list["Step"] = field(default_factory=list)
    """The search for it passes over no match of these, which would begin another repetition."""
    reads: list[Read] | None = None
    """All that is inside it, if that can't fail."""
    is_logged: bool = False
    """It has the name of an element that begins a repetition, so what it matches is not passed over."""
    program: list[Instruction] | None = None
    """What is inside it, matched once for each candidate. Without this or `reads`, that follows in line."""


@dataclass(eq=False)
class Mark:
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
class _Place:
    is_optional: bool = False
    least: int = 1
    fences: tuple[tuple[list[Find], bool], ...] = ()
    """For each enclosing loop: what begins a repetition, and whether this part of it may be left out."""

    def optional(self) -> "_Place":
        return _Place(True, 1, tuple((starts, True) for starts, _ in self.fences))


class Program:
    """`keeps_apart`: no repetition of a loop reaches into the next, or sees the values of the last."""

    def __init__(self, parts: list[Part], *, keeps_apart: bool) -> None:
        self._keeps_apart = keeps_apart
        self.tested = _tested_variables(parts)
        """The variables on which it depends whether the pattern matches."""
        self.steps: dict[Find, Step] = {}
        self._fences: dict[Find, list[Find]] = {}
        self._assigned: set[str] = set()
        self._last: Find | None = None
        self._open: list[Find | None] = [None]
        self.instructions = self._program(parts, _Place())
        for find, fences in self._fences.items():
            self.steps[find].fences = [self.steps[fence] for fence in fences]
        loops = [part for part in walk(parts) if isinstance(part, Repeat) and part.is_loop]
        self.starts = {loop: [self.steps[find] for find in _starts(loop.children)] for loop in loops}
        """For each loop, the steps that can begin a repetition."""
        names = {step.find.name for steps in self.starts.values() for step in steps}
        for step in self.steps.values():
            step.is_logged = step.find.name in names
        counts = any(loop.least > 1 or loop.most for loop in loops)
        self.has_large_counts = any(max(loop.least, loop.most or 0) > 8 for loop in loops)
        self.needs_limit = counts or len(loops) > 3 or bool(self.tested)
        """Counts, nested loops and tested variables multiply the states of a search."""

    def _program(self, parts: list[Part], place: _Place) -> list[Instruction]:
        code: list[Instruction] = []
        self._emit(parts, code, place)
        return [*code, [DONE, None, None]]

    def _emit(self, parts: list[Part], code: list[Instruction], place: _Place) -> None:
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

    def _find(self, find: Find, code: list[Instruction], place: _Place, *, exactly_here: bool) -> None:
        step = self.steps[find] = Step(
            find, find.label, len(self.steps), place.is_optional, self._open[-1], self._last, place.least
        )
        self._fences[find] = [
            start
            for starts, is_optional in place.fences
            for start in starts
            # Among plain <td>s, the one that a repetition passes over needn't begin the next.
            if start is not find
            and (is_optional or find not in starts)
            and (is_optional or start.name != find.name or start.tests or start.condition)
        ]
        code.append([FIND, step, exactly_here])
        self._last, inside = None, _Place(place.is_optional)
        self._open.append(find)
        if not self.tested.isdisjoint(assigned(find.children)):
            self._emit(find.children, code, inside)
            code.append([LEAVE, None, None])
        elif len(reads := [child for child in find.children if isinstance(child, Read)]) == len(
            find.children
        ):
            step.reads = reads
            self._assigned.update(assigned(find.children))
        else:
            step.program = self._program(find.children, inside)
        self._last = self._open.pop()

    def _switch(self, switch: Switch, code: list[Instruction], place: _Place) -> None:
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
        seek[1] = [self.steps[option] for _, option in switch.options]
        for step in seek[1]:
            step.label = " or ".join(option.label for _, option in switch.options)

    def _loop(self, loop: Repeat, code: list[Instruction], place: _Place) -> None:
        inside = place if loop.least else place.optional()
        fences = place.optional().fences
        if self._keeps_apart:
            fences += ((_starts(loop.children), False),)
        fresh = [name for name in assigned(loop.children) if name not in self._assigned and self._keeps_apart]
        code.append([LOOP, loop, None])
        start = len(code)
        code.append(again := [AGAIN, loop, None])
        code.append([BEGIN, Mark(loop, True, fresh), not self.tested.isdisjoint(fresh)])
        self._emit(loop.children, code, _Place(inside.is_optional, max(loop.least, 1), fences))
        code.append([END, Mark(loop, False), start])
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
    return [find for part in parts for find in [f for f in walk([part]) if isinstance(f, Find)][:1]]


def _tested_variables(parts: list[Part]) -> frozenset[str]:
    tested = {name for part in walk(parts) for test in tests_of(part) for name in test.variables}
    reads = [part for part in walk(parts) if isinstance(part, Read)]
    for _ in reads:
        tested.update(
            v for read in reads if not tested.isdisjoint(read.names) for v in read.expression.variables
        )
    return frozenset(tested.intersection(assigned(parts)))
