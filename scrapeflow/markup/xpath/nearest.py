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

from scrapeflow.markup.xpath.analysis import outside_predicates
from scrapeflow.markup.xpath.tokens import Token, Tokens, closing, outer, tokenize, written

_WALKS = {
    "following-sibling": attrgetter("next_siblings"),
    "preceding-sibling": attrgetter("previous_siblings"),
    "following": attrgetter("following"),
    "preceding": attrgetter("preceding"),
}
_STEP_TO_ONE_NODE = r"\.\.?|parent::[\w*-]+|ancestor::[\w*-]+\[1\]|\$nearest\d+"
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
    tokens, at = tokenize(expression), -1
    while (at := at + 1) < len(tokens) - 5:
        axis = tokens[at]
        if axis.role != "axis" or axis.text not in _WALKS or at not in outside_predicates(tokens):
            continue
        end = closing(tokens, at + 3) + 1 if tokens[at + 2].role == "function" else at + 3
        while end < len(tokens) and tokens[end].text == "[" and not _rank(tokens, end):
            end = closing(tokens, end) + 1
        start, test, rank = _start_of_path(tokens, at), tokens[at + 2 : end], _rank(tokens, end)
        if start is not None and rank and _ignores_position(test):
            earlier = steps.pop(tokens[start].text[1:]) if tokens[start].role == "variable" else None
            upwards = written(tokens[start + 2 * bool(earlier) : at])
            steps[f"nearest{start}"] = NearestStep(earlier, upwards, axis.text, written(test), rank)
            tokens[start : end + 3] = [Token("variable", f"$nearest{start}", tokens[start].space)]
            at = start
    return written(tokens), steps


def _start_of_path(tokens: Tokens, at: int) -> int | None:
    """Where the path that holds this step begins, if the steps before it give one node at most."""
    while at and tokens[at - 1].text in ("/", "//", "::", "@"):
        steps = {start: written(tokens[start:at]).strip() for start in range(max(at - 7, 0), at)}
        starts = [
            start for start, step in steps.items() if re.fullmatch(rf"(?:{_STEP_TO_ONE_NODE})\s*/", step)
        ]
        if not starts:
            return None
        at = starts[0]
    return at


def _rank(tokens: Tokens, at: int) -> int:
    """The number of a predicate such as `[1]`; 0 for anything else."""
    number = re.fullmatch(r"\[([0-9]+)\]", "".join(token.text for token in tokens[at : at + 3]))
    return int(number[1]) if number and int(number[1]) <= _MOST_RANK else 0


def _ignores_position(test: Tokens) -> bool:
    if re.search(r"\$|\b(position|last)\s*\(", written(test)):
        return False
    predicates = [written(test[at + 1 : closing(test, at)]) for at in outer(test) if test[at].text == "["]
    return not any(isinstance(turbohtml.XPath(inner)(turbohtml.parse("")), float) for inner in predicates)
