"""A compiled pattern, and the values that a match assigns."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.patterns.matcher import Log, Matcher
from scrapeflow.patterns.node_index import NodeIndex
from scrapeflow.patterns.parse import DEFAULT_VARIABLE, parse_pattern
from scrapeflow.patterns.parts import Read, Repeat, assigned, every, tests_in
from scrapeflow.patterns.program import LoopStart, Program
from scrapeflow.patterns.unmatched import unmatched
from scrapeflow.xquery.evaluators import Variables
from scrapeflow.xquery.expression import assignments
from scrapeflow.xquery.items import Assignment, Items

Event = tuple[Any, Any]
"""A variable and its value; a BadValue and the variables left without one; or an entry of the log."""


class Pattern:
    def __init__(self, text: str, variables: Collection[str], *, keeps_apart: bool = False) -> None:
        self.parts = parse_pattern(text, variables)
        self._program = Program(self.parts, keeps_apart=keeps_apart)
        self._names = frozenset(assigned(self.parts))
        reads = every(Read, self.parts)
        self.expressions = [*tests_in(self.parts), *(read.expression for read in reads)]
        self._dependent = {read for read in reads if not self._names.isdisjoint(read.expression.variables)}
        """The reads that need earlier values; the others are evaluated a column at a time."""

    def events(
        self, page: Page, node: Any, variables: Variables, counted: Collection[Repeat] = ()
    ) -> tuple[NodeIndex, Iterator[Event]]:
        """BadValue, with the code "no_match", says how far a failed match got.

        What the `counted` loops pass over goes to the page's skipped records.
        """
        matcher = Matcher(self._program, page, node, variables)
        log = matcher.match()
        if counted:
            skipped = unmatched(self._program, matcher.node_index, log, counted)
            page.skipped.update((id(node), position) for position in skipped)
        return matcher.node_index, self._replay(log, matcher.node_index, page, variables)

    def _columns(
        self, log: Log, node_index: NodeIndex, page: Page, variables: Variables
    ) -> dict[Read, Iterator[Items]]:
        nodes: dict[Read, list[Any]] = {}
        for entry, position in log:
            if type(entry) is Read:
                nodes.setdefault(entry, []).append(node_index.nodes[position])
        columns: dict[Read, Iterator[Items]] = {}
        for read, own in nodes.items():
            if read.attribute == "":
                columns[read] = iter([[node] for node in own])
            elif read.attribute and own[0] is not node_index.nodes[0]:
                values = node_index.access.attribute_values(own, read.attribute)
                columns[read] = iter([[] if value is None else [value] for value in values])
            elif read not in self._dependent:
                # After an error the values are worked out one by one, to find the repetition at fault.
                with suppress(BadValue):
                    columns[read] = iter(read.expression.values(page, own, [variables] * len(own)))
        return columns

    def _replay(self, log: Log, node_index: NodeIndex, page: Page, variables: Variables) -> Iterator[Event]:
        columns = self._columns(log, node_index, page, variables)
        latest: dict[str, Items] = {}
        known = ChainMap(latest, variables, {name: [] for name in self._names})  # type: ignore[arg-type]
        for entry, position in log:
            if type(entry) is LoopStart:
                continue
            if type(entry) is not Read:
                for name in (entry and self._dependent and entry.forgets) or ():
                    latest.pop(name, None)
                yield entry, position
                continue
            try:
                if column := columns.get(entry):
                    value = next(column)
                else:
                    value = entry.expression.value(page, node_index.nodes[position], known)
            except BadValue as fault:
                yield fault, entry.names
                continue
            if entry.name and len(entry.names) == 1:
                latest[entry.name] = value
                yield entry.name, value
                continue
            for name, inner in assignments(entry.name, value):
                latest[name or DEFAULT_VARIABLE] = inner
                yield name or DEFAULT_VARIABLE, inner


def match(text: str, page: Page, variables: Variables | None = None) -> list[Assignment]:
    """What a pattern assigns, in order, in a page; `{.}` assigns to the name None.

    A pattern that can't work raises ValueError; one that doesn't match, BadValue with the code "no_match".
    """
    pattern = compile_pattern(text, frozenset(variables or ()))
    _, events = pattern.events(page, page.root, variables or {})
    return [
        Assignment(None if name == DEFAULT_VARIABLE else name, value) for name, value in assigned_in(events)
    ]


def assigned_in(events: Iterable[Event]) -> Iterator[tuple[str, Items]]:
    for name, value in events:
        if type(name) is BadValue:
            raise name
        if type(name) is str:
            yield name, value


@lru_cache(64)
def compile_pattern(text: str, variables: frozenset[str]) -> Pattern:
    return Pattern(text, variables)
