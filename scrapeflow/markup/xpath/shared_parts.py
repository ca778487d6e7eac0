"""Evaluates once the parts of an expression that records share, such as `../title` in `concat(../title, id)`.

For each of a parent's children, the engine would search them all again.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from scrapeflow.markup.xpath import analysis
from scrapeflow.markup.xpath.tokens import NODE_TESTS, Token, Tokens, closing, outer, written
from scrapeflow.markup.xpath.version1 import Checker, NeedsSaxon

SHARED = "$scrapeflow-shared-"
"""How the names begin of the variables that stand for shared parts."""
_MOST_NODES = 16
"""More are slower to pass to the engine than to find again."""
_TOP = "ancestor-or-self::*[last()]"

Compile = Callable[[str], Callable[..., Any]]


class SharedPart:
    """An expression whose value depends only on where its first steps up lead, or on the document."""

    def __init__(self, tokens: Tokens, compile_xpath: Compile) -> None:
        self._evaluate = compile_xpath(written(tokens))
        self._climbs = list(map(compile_xpath, analysis.upward_starts(tokens) or [_TOP]))

    def evaluate_each(self, starts: Sequence[Any]) -> list[Any]:
        known: dict[Any, Any] = {}
        results = []
        for start in starts:
            reached = [tuple(climb(start)) for climb in self._climbs]
            if (key := tuple(reached) if any(reached) else start) not in known:
                known[key] = self._evaluate(start)
            results.append(known[key])
        return results


class SplitExpression:
    """An expression with a variable in place of each shared part."""

    def __init__(self, tokens: Tokens, compile_xpath: Compile) -> None:
        self._whole = SharedPart(tokens, compile_xpath) if _is_shared(tokens, has_own_focus=True) else None
        self._parts: dict[str, SharedPart] = {}
        rest, at = list(tokens), 0
        while not self._whole and at < len(rest):
            part = rest[at : _end_of_part(rest, at)]
            if part and _is_shared(part, has_own_focus=at in analysis.in_outer_focus(rest)):
                self._parts[f"{SHARED[1:]}{at}"] = SharedPart(part, compile_xpath)
                rest[at : at + len(part)] = [Token("variable", f"{SHARED}{at}", " ")]
            at += 1
        self._rest = compile_xpath(written(rest)) if self._parts else None

    def evaluate_each(
        self, starts: Sequence[Any], variables: Mapping[str, Iterable[Any]]
    ) -> list[Any] | None:
        """None if nothing is gained by sharing."""
        if self._whole:
            return self._whole.evaluate_each(starts)
        shared = {name: part.evaluate_each(starts) for name, part in self._parts.items()}
        sizes = (len(value) for column in shared.values() for value in column if isinstance(value, list))
        if self._rest is None or max(sizes, default=0) > _MOST_NODES:
            return None
        return evaluate_with(self._rest, starts, {**variables, **shared})


def evaluate_with(
    evaluate: Callable[..., Any], starts: Sequence[Any], variables: Mapping[str, Iterable[Any]]
) -> list[Any]:
    """The value from each start, given a column of values for each variable."""
    if not variables:
        return list(map(evaluate, starts))
    return [
        evaluate(start, **dict(zip(variables, values, strict=True)))
        for start, *values in zip(starts, *variables.values(), strict=True)
    ]


def _is_shared(tokens: Tokens, *, has_own_focus: bool) -> bool:
    if any(token.role == "variable" for token in tokens):
        return False
    return analysis.ignores_context(tokens) or (has_own_focus and bool(analysis.upward_starts(tokens)))


def _end_of_part(tokens: Tokens, at: int) -> int:
    """The end of the call or the path that begins here; `at` if none does.

    A path is taken up to its last element, since attributes and text can't be passed back to the engine.
    """
    if analysis.follows_operand(tokens, at) or (at and tokens[at - 1].text in ("/", "//", "::", "@")):
        return at
    if tokens[at].role == "function" and tokens[at].text not in NODE_TESTS:
        return at if ":" in tokens[at].text else closing(tokens, at + 1) + 1
    end = at
    with suppress(NeedsSaxon):
        (checker := Checker(tokens, at)).path()
        for step in outer(tokens[: checker.at], at):
            if tokens[step].role == "element" or (step == end > at and tokens[step].text == "["):
                end = closing(tokens, step) + 1
    return end
