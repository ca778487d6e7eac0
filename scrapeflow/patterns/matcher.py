"""Matches a program against a page, by backtracking.

No state is tried twice, and what is inside an element is matched once for each candidate. So the time
is polynomial: at worst the page's size, times its depth, times the pattern's size.
"""

from bisect import bisect_left
from collections import ChainMap
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES
from scrapeflow.patterns import program as op
from scrapeflow.patterns.node_index import NodeIndex
from scrapeflow.patterns.parts import Read
from scrapeflow.patterns.program import Instruction, LoopStart, Program, Search
from scrapeflow.xquery.evaluators import Variables
from scrapeflow.xquery.expression import Expression, assignments
from scrapeflow.xquery.items import Items

Log = list[tuple[Any, int]]
"""What a match did, and at which node: a Read, a Boundary, a LoopStart, or None for a node that it took."""
Bindings = tuple[tuple[str, tuple[Any, ...]], ...]
"""The tested variables. Their values are wrapped so that they can be hashed."""

_SPARE_STATES = 100_000
_STATES_PER_NODE_AND_SEARCH = 8


class _ByIdentity:
    """Makes any value hashable."""

    def __init__(self, value: Any) -> None:
        self.value = value


class Matcher:
    def __init__(self, program: Program, page: Page, node: Any, variables: Variables) -> None:
        self._program = program
        self._page = page
        self._variables = variables
        self.node_index = NodeIndex(node, list(program.searches))
        self._insides: dict[tuple[Search, int, Bindings], Log | None] = {}
        self._tests: dict[tuple[Expression, int, Bindings], bool] = {}
        self._states_left = _SPARE_STATES + _STATES_PER_NODE_AND_SEARCH * len(self.node_index.nodes) * len(
            program.searches
        )
        self._ignores_counts = False
        self._furthest = (-1, 0)
        self._miss: tuple[Search, int, int] | None = None

    def match(self) -> Log:
        # If it fails even when any count will do, that is found in far fewer steps.
        self._ignores_counts = self._program.has_large_counts and not self._program.tested
        log = self._run(self._program.instructions, 0, ())
        if log is not None and self._ignores_counts:
            self._ignores_counts, self._insides, self._furthest = False, {}, (-1, 0)
            log = self._run(self._program.instructions, 0, ())
        if log is None:
            raise BadValue(self._explain(), "no_match")
        return log

    def _run(self, code: list[Instruction], parent: int, bindings: Bindings) -> Log | None:
        """The first match of these instructions inside `parent`. It is one loop for the sake of speed."""
        ends, candidates = self.node_index.ends, self.node_index.candidates
        log: Log = []
        at, position = 0, parent + 1
        # `counts` holds the repetitions of each open loop; `idle` says how many of the innermost have
        # matched nothing yet; `outer` holds the enclosing elements that are matched in line.
        counts: tuple[int, ...] = ()
        outer: tuple[int, ...] = ()
        idle = 0
        choices: list[tuple[Any, ...]] = []
        tried: set[tuple[Any, ...]] | None = None
        while True:
            operation, first, second = code[at]
            at += 1
            if operation == op.FIND:
                own = candidates[first.number]
                index, end = bisect_left(own, position), position + 1 if second else ends[parent]
                while (found := own[index]) < end:
                    if first.stops and self._crosses_repetition(first, position, found, bindings):
                        break
                    if tried is not None and self._repeats(
                        tried, (at, found, counts, outer, parent, bindings)
                    ):
                        break
                    index, position = index + 1, found
                    if first.find.condition and not self._holds(first.find.condition, found, bindings):
                        continue
                    size = len(log)
                    if idle or first.is_logged:
                        log.append((None, found))
                    if first.program is not None:
                        if (inside := self._inside(first, found, bindings)) is None:
                            del log[size:]
                            continue
                        log += inside
                    elif first.reads:
                        for read in first.reads:
                            log.append((read, found))
                    if own[index] < end and not (
                        first.stops and self._crosses_repetition(first, found, found + 1, bindings)
                    ):
                        choices.append((at - 1, found + 1, size, counts, idle, outer, parent, bindings))
                    if first.program is None and first.reads is None:
                        outer, parent, position = (*outer, parent), found, found + 1
                    else:
                        position = ends[found]
                    idle, found = 0, -1
                    break
                if found < 0:
                    continue
                if not first.is_optional:
                    self._note_miss(first, parent, counts)
            elif operation == op.DONE:
                return log
            elif operation == op.READ:
                log.append((first, parent))
                if second:
                    bindings = self._bind(first, parent, bindings)
                continue
            elif operation == op.EITHER:
                if tried is None or not self._repeats(
                    tried, (at, position, counts, idle, outer, parent, bindings)
                ):
                    choices.append((first, position, len(log), counts, idle, outer, parent, bindings))
                    continue
            elif operation == op.AGAIN:
                count = counts[-1]
                least, most = (
                    (min(first.least, 1), None) if self._ignores_counts else (first.least, first.most)
                )
                if most is not None and count >= most:
                    at, counts = second, counts[:-1]
                    continue
                if tried is None or not self._repeats(
                    tried, (at, position, counts, idle, outer, parent, bindings)
                ):
                    if count >= least:
                        choices.append(
                            (second, position, len(log), counts[:-1], idle, outer, parent, bindings)
                        )
                    # Past the least, an endless loop's count makes no difference.
                    if most is not None or count <= least:
                        counts = (*counts[:-1], count + 1)
                    continue
            elif operation == op.BEGIN:
                log.append((first, parent))
                idle += 1
                if second:
                    bindings = tuple(pair for pair in bindings if pair[0] not in first.forgets)
                continue
            elif operation == op.END:
                log.append((first, parent))
                if not idle:
                    at = second
                    continue
                # A repetition that matched nothing would go on for ever; it counts only if it is needed.
                if counts[-1] <= first.loop.least:
                    counts, idle = counts[:-1], idle - 1
                    continue
            elif operation == op.LOOP:
                log.append((LoopStart(first, parent), position))
                counts = (*counts, 0)
                continue
            elif operation == op.JUMP:
                at = first
                continue
            elif operation == op.TEST:
                if self._holds(first, parent, bindings):
                    continue
                if second is not None:
                    at = second
                    continue
            elif operation == op.LEAVE:
                position, parent, outer = ends[parent], outer[-1], outer[:-1]
                continue
            else:
                found = min(own[bisect_left(own, position)] for own in [candidates[s.number] for s in first])
                if found >= ends[parent] or self._crosses_repetition(first[0], position, found, bindings):
                    if not first[0].is_optional:
                        self._note_miss(first[0], parent, counts)
                elif tried is None or not self._repeats(tried, (at, found, counts, outer, parent, bindings)):
                    if not self._crosses_repetition(first[0], found, found + 1, bindings):
                        choices.append((at - 1, found + 1, len(log), counts, idle, outer, parent, bindings))
                    position = found
                    continue
            if not choices:
                return None
            at, position, size, counts, idle, outer, parent, bindings = choices.pop()
            del log[size:]
            if tried is None:
                tried = set()

    def _repeats(self, tried: set[tuple[Any, ...]], state: tuple[Any, ...]) -> bool:
        if state in tried:
            return True
        tried.add(state)
        self._states_left -= self._program.needs_limit
        if self._states_left < 0:
            raise BadValue(
                "the pattern has too many ways to match this page; give its elements more attributes, "
                "or use fewer counts such as {1,500} and fewer tests of its own variables",
                "bad_path",
            )
        return False

    def _inside(self, search: Search, position: int, bindings: Bindings) -> Log | None:
        key = search, position, bindings
        if key not in self._insides:
            self._insides[key] = self._run(search.program or [], position, bindings)
        return self._insides[key]

    def _crosses_repetition(self, search: Search, start: int, end: int, bindings: Bindings) -> bool:
        """Whether another repetition begins between these positions."""
        for stop in search.stops:
            own = self.node_index.candidates[stop.number]
            for index in range(bisect_left(own, start), bisect_left(own, end)):
                if stop.find.condition and not self._holds(stop.find.condition, own[index], bindings):
                    continue
                if stop.program is None or self._inside(stop, own[index], bindings) is not None:
                    return True
        return False

    def _value(self, expression: Expression, position: int, bindings: Bindings) -> Items:
        own: dict[str, Items] = {name: [] for name in expression.variables if name not in self._variables}
        own |= {
            name: [v.value if type(v) is _ByIdentity else v[1] for v in value] for name, value in bindings
        }
        variables = ChainMap(own, self._variables)  # type: ignore[arg-type]
        return expression.value(self._page, self.node_index.nodes[position], variables)

    def _holds(self, test: Expression, position: int, bindings: Bindings) -> bool:
        key = test, position, bindings if test.variables else ()
        if key not in self._tests:
            self._tests[key] = self._value(test, position, key[2]) == [True]
        return self._tests[key]

    def _bind(self, read: Read, position: int, bindings: Bindings) -> Bindings:
        bound = dict(bindings)
        for name, value in assignments(read.name, self._value(read.expression, position, bindings)):
            if name in self._program.tested:
                # With its type, 1 is not taken for true.
                bound[name] = tuple(
                    (type(v), v) if type(v) in TREES or isinstance(v, str | int) else _ByIdentity(v)
                    for v in value
                )
        return tuple(sorted(bound.items()))

    def _note_miss(self, search: Search, parent: int, counts: tuple[int, ...]) -> None:
        progress = search.number, counts[-1] if counts else 0
        if progress > self._furthest:
            self._furthest, self._miss = progress, (search, parent, progress[1])

    def _explain(self) -> str:
        if self._miss is None:
            return "the pattern doesn't match: no option of a <t:switch> passes its test"
        search, parent, count = self._miss
        missed = f"{search.label} (line {search.find.line} of the pattern)"
        if 1 < count <= search.least:
            missed = f"{missed} {search.least} times, only {count - 1}"
        holder = search.inside
        reached = [f"{holder.label}{self.node_index.describe(parent)}"] if holder else []
        reached += [search.after.label] if search.after else []
        if not reached:
            return f"the pattern doesn't match: it can't find {missed}"
        place = "after that" if search.after else "inside it"
        return (
            f"the pattern matches as far as {', and in it '.join(reached)}, but {place} can't find {missed}"
        )
