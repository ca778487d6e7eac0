"""Rules that all give the examples, but disagree on the unlabelled samples."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from scrapeflow.core.errors import show
from scrapeflow.learn.locate.value_formats import is_same
from scrapeflow.learn.paths.candidates import Candidate
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.steps import NOT_STRUCK
from scrapeflow.learn.scoring.scorer import Rule, Scorer
from scrapeflow.learn.trial import REFUSED, Trial
from scrapeflow.learn.weights import RuleCost
from scrapeflow.markup.dom import Element
from scrapeflow.values.text import is_empty, to_text

_CANDIDATES_TRIED = 12


def _stem(value: Any) -> str:
    """What is left of a text that has been cut short; otherwise nothing."""
    return value.rstrip(".… ") if isinstance(value, str) and value.endswith(("...", "…")) else ""


def _completes(rule: Rule, other: Rule) -> bool:
    """Whether it differs only in having the whole of texts that the other has cut short."""
    pairs = [pair for pair in zip(rule.values, other.values, strict=True) if not is_same(*pair)]
    return bool(pairs) and all(
        _stem(cut)
        and isinstance(own, str)
        and own.startswith(_stem(cut))
        and cut not in own
        and not _stem(own)
        for own, cut in pairs
    )


class Rivals:
    def __init__(
        self,
        trial: Trial,
        scorer: Scorer,
        hints: FieldHints,
        candidates: Mapping[str, Candidate],
        examples: int,
    ) -> None:
        """`candidates` are by their path, and the trial's first samples are the `examples`."""
        self._trial = trial
        self._scorer = scorer
        self._hints = hints
        self._candidates = candidates
        self._examples = examples

    def settle(self, cheapest: Rule, known: Sequence[Rule]) -> tuple[Rule, Rule | None]:
        """The rule to take, and one that the user should know it was preferred to."""
        if len(self._trial.samples) == self._examples or cheapest.route.path not in self._candidates:
            return cheapest, None
        rules = sorted([*known, *self._untried(cheapest)], key=lambda rule: rule.cost)
        rules = [rule for rule in rules if rule.right == cheapest.right and REFUSED not in rule.values]
        if whole := next((rule for rule in rules if _completes(rule, cheapest)), None):
            return whole, None
        # Of the rules for one label, the cheapest is the one that fits its variants best.
        labelled = next((rule for rule in rules if self._outranks(rule, cheapest)), None)
        if labelled and self._differences(labelled, cheapest):
            return labelled, cheapest
        elsewhere = next((rule for rule in rules if self._is_elsewhere(rule.route.path, cheapest)), None)
        if elsewhere and elsewhere.cost <= cheapest.cost + RuleCost.RIVAL_MARGIN:
            return cheapest, elsewhere if self._differences(cheapest, elsewhere) else None
        return cheapest, None

    def describe(self, chosen: Rule, rival: Rule) -> str:
        differences = self._differences(chosen, rival)
        own, other = (
            "null" if is_empty(value) else "an error" if value is REFUSED else show(to_text(value))
            for value in (chosen.values[differences[0]], rival.values[differences[0]])
        )
        label = chosen.route.label
        taken = f"the one by the label {show(label.text)}" if label else chosen.route.path
        return (
            f"two paths give the examples but disagree on {len(differences)} of "
            f"{len(chosen.values) - self._examples} other records; {taken} is taken, which gives {own} "
            f"where {rival.route.path} gives {other}; add such a record as an example to settle it"
        )

    def _untried(self, cheapest: Rule) -> list[Rule]:
        """The search stops at the cheapest rule, so it may have passed over these."""
        bound = cheapest.cost + RuleCost.RIVAL_MARGIN
        near = sorted((c for c in self._candidates.values() if c.cost <= bound), key=lambda c: c.cost)
        labelled = [c for c in near if c.route.label][:_CANDIDATES_TRIED]
        elsewhere = [c for c in near if self._is_elsewhere(c.route.path, cheapest)][:_CANDIDATES_TRIED]
        is_cut = any(map(_stem, cheapest.values))
        hidden = [c for c in near if is_cut and c.seen[0][1].attribute][:_CANDIDATES_TRIED]
        candidates = (self._candidates[cheapest.route.path], *labelled, *elsewhere, *hidden)
        return [rule for candidate in candidates for rule in self._scorer.rules(candidate, bound)]

    def _differences(self, chosen: Rule, rival: Rule) -> list[int]:
        """The samples in which the rival has a value, and the chosen rule another or none."""
        return [
            number
            for number, (own, other) in enumerate(zip(chosen.values, rival.values, strict=True))
            if not is_empty(other) and not is_same(own, other)
        ]

    def _elements(self, path: str) -> set[Element]:
        candidate = self._candidates.get(path)
        return {occurrence.element for _, occurrence in candidate.seen} if candidate else set()

    def _is_elsewhere(self, path: str, rule: Rule) -> bool:
        """Whether the path leads to another copy of the examples than the rule does."""
        own = self._elements(path)
        return bool(own) and own.isdisjoint(self._elements(rule.route.path))

    def _outranks(self, rule: Rule, cheapest: Rule) -> bool:
        """Whether the rule's label says more about the field than anything that the cheapest rests on."""
        label, route = rule.route.label, cheapest.route
        if not label or route.label or route.basis == "column" or re.search(r"\d", label.text):
            return False
        # Beside a struck-out price, a label such as "Now:" says only that this item is reduced.
        if self._trial.matches(route.path.replace(NOT_STRUCK, ""))[0] != self._trial.matches(route.path)[0]:
            return False
        if self._hints.is_named_by(label.text):
            return True
        if route.is_specific:
            return False
        # Other words may be a badge or a button. They count for a number, which may be right by chance,
        # if they come with other numbers too, and the cheapest rule had several to choose from.
        values = {to_text(value) for value in rule.values if not is_empty(value)}
        are_numbers = all(re.fullmatch(r"\W*\d[\d\W]*", value) for value in values)
        has_choice = self._is_elsewhere(rule.route.path, cheapest) or route.basis == "position"
        has_choice |= any(len(found) > 1 for found in self._trial.matches(route.path))
        return label.is_marked or (are_numbers and len(values) > 1 and has_choice)
