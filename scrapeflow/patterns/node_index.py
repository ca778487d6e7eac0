"""A page as the matcher reads it: its nodes numbered in order, and those that each search could match."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.markup.access import access_to
from scrapeflow.markup.outline import TEXT
from scrapeflow.patterns.parts import Find


class NodeIndex:
    """A position is a node's number in document order; 0 is the node that the match starts from."""

    def __init__(self, node: Any, finds: Sequence[Find]) -> None:
        if (access := access_to(node)) is None:
            raise BadValue("a pattern matches HTML or XML, and this is neither", "bad_path", value=node)
        self.access = access
        self.nodes, names, parents = access.outline(node, with_text=any(f.name == TEXT for f in finds))
        self.ends = ends = list(range(1, len(names) + 1))
        """The position after each node's last descendant."""
        for position in range(len(names) - 1, 0, -1):
            if ends[parent := parents[position]] < ends[position]:
                ends[parent] = ends[position]
        by_name: dict[str, list[int]] = {find.name: [] for find in finds}
        ignored: list[int] = []
        lowered = {name: name.lower() for name in set(names)}
        # A name that the document never writes without a prefix matches after any.
        absent = {name: by_name[name] for name in by_name.keys() - lowered.values()}
        by_spelling = {
            name: by_name.get(lower, absent.get(lower.rpartition(":")[2], ignored))
            for name, lower in lowered.items()
        }
        for position, name in enumerate(names):
            by_spelling[name].append(position)
        self.candidates = [self._passing(find, by_name[find.name]) for find in finds]
        """For each Find, the positions that pass its tests, and then one past the end."""

    def _passing(self, find: Find, positions: list[int]) -> list[int]:
        for attribute, test in find.tests:
            nodes = list(map(self.nodes.__getitem__, positions))
            values = nodes if find.name == TEXT else list(self.access.attribute_values(nodes, attribute))
            passes = {value: value is not None and test(value) for value in set(values)}
            positions = list(compress(positions, map(passes.__getitem__, values)))
        return [*positions, len(self.nodes)]

    def describe(self, position: int) -> str:
        line = self.access.line(self.nodes[position])
        return f" on line {line} of the page" if line else ""
