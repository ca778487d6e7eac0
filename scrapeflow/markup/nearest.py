"""Steps such as `following-sibling::dd[1]`, in linear time.

The engine gathers the whole axis before it takes the first node, which for every record of a long page
is quadratic. Here a walk ends at the first match, or at a record whose answer is already known.
"""

import re
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import turbohtml
from turbohtml import Element, Node

from scrapeflow.markup import xpath_syntax as syntax

_WALKS = {
    "following-sibling": attrgetter("next_siblings"),
    "preceding-sibling": attrgetter("previous_siblings"),
    "following": attrgetter("following"),
    "preceding": attrgetter("preceding"),
}
# What may stand before such a step: a path that gives one node at most.
_LEAD = re.compile(
    r"(?:\$(?P<step>nearest\d+)\s*/\s*)?(?P<upwards>(?:(?:\.\.?|parent::[\w*-]+|ancestor::[\w*-]+\[1\])\s*/\s*)*)\Z"
)
_MOST_RANK = 20


class NearestStep:
    """It starts where the `earlier` step and then `upwards` lead; `rank` is 1 for the nearest match."""

    def __init__(self, earlier: "NearestStep | None", upwards: str, axis: str, test: str, rank: int) -> None:
        self._earlier = earlier
        self._upwards = turbohtml.XPath(f"{upwards}.") if upwards else None
        self._axis, self._rank = axis, rank
        self._matches = turbohtml.XPath(f"self::{test}")
        self._only_elements = not test.partition("[")[0].rstrip().endswith(")")
        # These axes leave out a node's ancestors or descendants, which another node's walk would meet.
        hidden = {"preceding": "ancestor", "following": "descendant"}.get(axis)
        self._hidden_matches = turbohtml.XPath(f"{hidden}::{test}") if hidden else None

    def find(self, starts: Sequence[Any]) -> list[list[Node]]:
        """For each start, a list of the match of that rank, or an empty one."""
        known: dict[Any, list[Node]] = {}
        results = []
        forwards = self._axis.startswith("following")
        origins: Any = self._earlier.find(starts) if self._earlier else [[start] for start in starts]
        if self._upwards:
            origins = [origin and self._upwards(origin[0]) for origin in origins]
        for origin in reversed(origins) if forwards else origins:
            found = self._nearest(origin[0], known) if origin else []
            results.append(found[self._rank - 1 : self._rank])
        return results[::-1] if forwards else results

    def _nearest(self, start: Any, known: dict[Any, list[Node]]) -> list[Node]:
        if start in known:
            return known[start]
        found: list[Node] = []
        for node in _WALKS[self._axis](start):
            if self._only_elements and type(node) is not Element:
                continue
            if self._matches(node):
                found.append(node)
            if len(found) == self._rank or node in known:
                found = (found + known.get(node, []))[: self._rank]
                break
        if not (self._hidden_matches and self._hidden_matches(start)):
            known[start] = found
        return found


def split_nearest_steps(expression: str) -> tuple[str, dict[str, NearestStep]]:
    """The expression with a variable for each such step that starts from the context, and those steps."""
    steps: dict[str, NearestStep] = {}
    tokens, position = syntax.tokenize(expression), -1
    while (position := position + 1) < len(tokens) - 5:
        axis, test_start = tokens[position], tokens[position + 2]
        if axis.role != "axis" or axis.text not in _WALKS or axis.predicates:
            continue
        lead = _LEAD.search(expression, 0, axis.start)
        assert lead is not None
        before = [token for token in tokens if token.start < lead.start()]
        if before and (before[-1].text in ("/", "//", "::", "@") or before[-1].end > lead.start()):
            continue
        end = syntax.closing(tokens, position + 3) + 1 if test_start.role == "function" else position + 3
        while end < len(tokens) and tokens[end].text == "[" and not _rank(tokens, end):
            end = syntax.closing(tokens, end) + 1
        if (rank := _rank(tokens, end)) and _ignores_position(
            test := expression[test_start.start : tokens[end].start]
        ):
            name = f"nearest{len(before)}"
            steps[name] = NearestStep(steps.pop(lead["step"], None), lead["upwards"], axis.text, test, rank)
            expression = f"{expression[: lead.start()]}${name}{expression[tokens[end + 2].end :]}"
            tokens, position = syntax.tokenize(expression), len(before)
    return expression, steps


def _rank(tokens: list[syntax.Token], position: int) -> int:
    """The number of a predicate such as `[1]`; 0 for anything else."""
    number = re.fullmatch(r"\[([0-9]+)\]", "".join(token.text for token in tokens[position : position + 3]))
    return int(number[1]) if number and int(number[1]) <= _MOST_RANK else 0


def _ignores_position(test: str) -> bool:
    if re.search(r"\$|\b(position|last)\s*\(", test):
        return False
    tokens = syntax.tokenize(test)
    predicates = [
        test[token.end : tokens[syntax.closing(tokens, position)].start]
        for position, token in enumerate(tokens)
        if token.text == "[" and not token.predicates
    ]
    return not any(isinstance(turbohtml.XPath(inner)(turbohtml.parse("")), float) for inner in predicates)
