"""Which repetition of a pattern is a record, and the shape of each variable in it."""

from collections import Counter
from dataclasses import dataclass, replace

from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.patterns.parts import Part, Read, Repeat, assigned, branches, every, loops_in
from scrapeflow.xquery.shapes import either, shape_of


def _is_loop(part: Part) -> bool:
    return isinstance(part, Repeat) and part.is_loop


def _outer_loops(parts: list[Part]) -> tuple[list[Repeat], int]:
    """The outermost loops that assign something, and the most of them that one match can run."""
    loops: list[Repeat] = []
    most = 0
    for part in parts:
        if isinstance(part, Repeat) and part.is_loop:
            if assigned(part.children):
                loops.append(part)
                most += 1
            continue
        inner = [_outer_loops(branch) for branch in branches(part)]
        loops += [loop for found, _ in inner for loop in found]
        most += max((count for _, count in inner), default=0)
    return loops, most


def _own_reads(parts: list[Part]) -> list[Read]:
    """The reads that are in no loop."""
    reads = [part for part in parts if isinstance(part, Read)]
    return reads + [r for part in parts if not _is_loop(part) for b in branches(part) for r in _own_reads(b)]


def record_loops(parts: list[Part]) -> list[Repeat]:
    """The outermost loop; if it reads nothing itself, the one inside it. Loops side by side are lists."""
    loops, most = _outer_loops(parts)
    if most != 1:
        return []
    return [
        chosen
        for loop in loops
        for chosen in ((not _own_reads(loop.children) and record_loops(loop.children)) or [loop])
    ]


def _times_assigned(parts: list[Part], name: str, records: list[Repeat]) -> int:
    """How often one record assigns a variable; anything above 1 means many times."""
    times = 0
    for part in parts:
        if isinstance(part, Read):
            times += part.names.count(name) * (1 if part.name == name else 2)
        elif part not in records:
            inner = max(_times_assigned(branch, name, records) for branch in branches(part))
            times += inner * (2 if _is_loop(part) else 1)
    return times


@dataclass(frozen=True)
class RecordLayout:
    records: list[Repeat]
    """The loops whose every repetition is a record. With none, the whole match is the one record."""
    shapes: dict[str, Shape]
    gathered: frozenset[str]
    """The variables that a record may assign many times."""
    padded: dict[Repeat, list[str]]
    """For each other loop, its own variables: a repetition without one leaves null in its list."""


def layout_of(parts: list[Part], given: dict[str, Shape]) -> RecordLayout:
    records = record_loops(parts)
    scopes = [parts, *(loop.children for loop in records)]
    gathered = frozenset(
        name for name in assigned(parts) if any(_times_assigned(own, name, records) > 1 for own in scopes)
    )
    found: dict[str, list[Shape]] = {}
    reads = every(Read, parts)
    totals = Counter(name for read in reads for name in read.names)
    for read in reads:
        # A variable that a later part assigns too may hold anything by the time that it is read.
        known = {name: either(own) for name, own in found.items() if totals[name] == len(own)}
        for name in read.names:
            found.setdefault(name, []).append(_shape(read, name, given | known))
    shapes = {name: either(own) for name, own in found.items()}
    return RecordLayout(
        records,
        {name: replace(shape, depth=1) if name in gathered else shape for name, shape in shapes.items()},
        gathered,
        {loop: assigned([*_own_reads(loop.children)]) for loop in loops_in(parts) if loop not in records},
    )


def _shape(read: Read, name: str, variables: dict[str, Shape]) -> Shape:
    if read.names != [name] or read.name is None:
        return Shape(object, 1)
    if read.attribute:
        return Shape(str)
    shape = shape_of(read.expression.tokens, variables | {".": Shape(RawNode)})
    return Shape(object, shape.depth) if shape.type is dict else shape
