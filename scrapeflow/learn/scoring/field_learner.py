"""Chooses the chain of one field."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from scrapeflow.learn.locate.occurrences import Occurrence, PageText
from scrapeflow.learn.locate.value_formats import HAS_DIGIT, is_same
from scrapeflow.learn.paths.candidates import Candidate, CandidateFinder
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.scoring.bare_numbers import with_bare_pick
from scrapeflow.learn.scoring.notation import with_multipliers, with_proven_notation
from scrapeflow.learn.scoring.rivals import Rivals
from scrapeflow.learn.scoring.scorer import Rule, Scorer
from scrapeflow.learn.trial import REFUSED, Filters, Trial
from scrapeflow.learn.weights import RuleCost
from scrapeflow.values.text import is_empty

_EMBEDDED_TRIED = 6
_ENOUGH_SAMPLES = 10


@dataclass(frozen=True)
class LearntChain:
    chain: Any
    cost: float
    note: str | None = None
    disagreement: str | None = None
    """Tells of another path that gives the examples, but other values elsewhere."""
    readings: Mapping[int, tuple[Any, Any]] = field(default_factory=dict)
    """For the unlabelled samples, counted back from -1, the match that is read and its value."""
    values: Sequence[Any] = ()
    """What its first path gives for each sample."""


def _without_link(path: str) -> str | None:
    """For a path to the links in an element, the path to that element: some values have no link."""
    found = re.fullmatch(r"(.*[^>])(?: |//)a", path)
    return found and found[1]


def _patterns(rule: Rule) -> set[str]:
    return {step["regex"] for step in rule.filters if isinstance(step, dict) and "regex" in step}


def _picking_later(filters: Filters) -> Filters | None:
    """If a pattern knows the value by the words before it, it may as well look in every match."""
    at = next((n for n, step in enumerate(filters) if isinstance(step, dict) and "regex" in step), 0)
    cut = tuple(step for step in filters[:at] if step not in ("not_empty", "first"))
    is_labelled = "first" in filters[:at] and re.match(r"[^\W\d]{3}", filters[at]["regex"])
    if is_labelled and cut in ((), ("squish",)):
        return *cut, filters[at], "not_empty", "first", *filters[at + 1 :]
    return None


def _may_be_idle(path: str, filters: Filters, at: int) -> bool:
    """Whether a filter that changes nothing in the samples is safe to leave out."""
    is_text = bool(re.search(r"(?:text|node)\b", path[-30:]))
    if filters[at] == "squish":
        return "squish" in filters[:at] or (not is_text and bool(re.search(r"@[\w-]+$|::attr", path)))
    # A pattern makes null of a blank text by itself.
    return (
        filters[at] == "not_empty"
        and not is_text
        and filters[at + 1 : at + 2] == ("first",)
        and "regex" in str(filters[at:])
    )


class FieldLearner:
    def __init__(
        self,
        trial: Trial,
        pages: Sequence[PageText],
        wanted: Sequence[Any],
        hints: FieldHints,
        taken: Mapping[int, Any] | None = None,
        columns: Sequence[Sequence[Any]] = (),
    ) -> None:
        """`pages` and `wanted` go with the trial's first samples. `taken` has other fields' values.

        The chain has to differ from each of `columns`, which have a value for each sample.
        """
        self._taken = taken or {}
        self._trial = trial
        self._pages = pages
        self._wanted = wanted
        self._hints = hints
        self._everything = frozenset(range(len(wanted)))
        self._scorer = Scorer(trial, wanted, hints, self._taken, columns)
        self._least_cost = float("inf")
        self._unlinked: str | None = None
        self._candidates: dict[str, Candidate] = {}
        self.rules: list[Rule] = []
        """Every rule that gave some example, cheapest first."""

    def learn(self) -> LearntChain | None:
        self._search()
        chosen = self._best_cover()
        if not chosen:
            return self._by_position()
        note = disagreement = None
        if len(chosen) > 1:
            note = f"no one path fits every example, so it tries {len(chosen)}; check them on more pages"
        elif not isinstance(self._wanted[0], list):
            rivals = Rivals(self._trial, self._scorer, self._hints, self._candidates, len(self._wanted))
            best, rival = rivals.settle(chosen[0], self.rules)
            # A fallback would fill the label's gaps with the very values that it was preferred to.
            chosen = [best, *self._fallbacks(best)] if best is chosen[0] else [best]
            if rival and rival not in chosen:
                disagreement = rivals.describe(best, rival)
        chains = [self._chain_of(rule) for rule in chosen]
        chain = chains[0] if len(chains) == 1 else [{"any": chains}]
        readings = dict(self._readings(chains[0][0], tuple(chains[0][1:])))
        return LearntChain(chain, chosen[0].cost, note, disagreement, readings, chosen[0].values)

    def without(self, taken: Mapping[int, Any]) -> LearntChain | None:
        """A chain that gives none of these values in these samples."""
        self._taken = {**self._taken, **taken}
        return FieldLearner(self._trial, self._pages, self._wanted, self._hints, self._taken).learn()

    def unlike(self, chains: Sequence[LearntChain]) -> LearntChain | None:
        """A chain that gives the examples too, but other values than each of these in some sample."""
        columns = [chain.values for chain in chains]
        return FieldLearner(self._trial, self._pages, self._wanted, self._hints, self._taken, columns).learn()

    @property
    def copies(self) -> int:
        """How many places of its record show the first example."""
        root, value = self._trial.samples[0].root, self._wanted[0]
        if is_empty(value) or isinstance(value, list):
            return 0
        inside = [o for o in self._pages[0].occurrences(value) if o.is_visible and root in o.node.ancestors]
        around = {node for own in inside for node in own.node.ancestors}
        return len({(own.node, own.match.end) for own in inside if own.node not in around})

    @property
    def example(self) -> tuple[Any, Occurrence]:
        """The first one, and its likeliest place."""
        page, value = next((p, v) for p, v in zip(self._pages, self._wanted, strict=True) if not is_empty(v))
        return value, page.occurrences(value[0] if isinstance(value, list) else value)[0]

    def _readings(self, path: str, filters: Filters) -> Iterator[tuple[int, tuple[Any, Any]]]:
        picks = (n for n, step in enumerate(filters, 1) if step in ("first", "last") or "nth" in step)
        picked, values = (
            self._trial.values(path, filters[: next(picks, 0)]),
            self._trial.values(path, filters),
        )
        matches, texts = self._trial.matches(path), self._trial.texts(path)
        for number in range(len(self._wanted) - len(picked), 0):
            if texts[number].count(picked[number]) == 1 and not is_empty(value := values[number]):
                yield number, (matches[number][texts[number].index(picked[number])], value)

    def _search(self) -> None:
        shown = [
            (number, sample.root, page.occurrences(value[0] if isinstance(value, list) else value))
            for number, (sample, page, value) in enumerate(
                zip(self._trial.samples, self._pages, self._wanted, strict=False)
            )
            if not is_empty(value)
        ]
        for _, _, occurrences in shown:
            embedded = [own for own in occurrences if own.embeddings]
            embedded.sort(key=lambda own: -self._hints.share_named(own.embeddings[0].keys))
            for occurrence in embedded[:_EMBEDDED_TRIED]:
                self._keep(self._scorer.embedded_rules(occurrence))
        finder = CandidateFinder(StructurePaths(self._hints), shown)
        self._try(finder.first_round())
        self._try(finder.second_round(self._least_cost))
        self.rules.sort(key=lambda rule: round(rule.cost, 6))

    def _try(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            path = candidate.route.path
            self._candidates[path] = candidate
            may_be_fallback = candidate.route.is_specific or path == self._unlinked
            bound = self._least_cost + (RuleCost.FALLBACK_MARGIN if may_be_fallback else 1e-6)
            if candidate.cost <= bound:
                self._keep(self._scorer.rules(candidate, bound))

    def _keep(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            self.rules.append(rule)
            if rule.right == self._everything and rule.cost < self._least_cost:
                self._least_cost, self._unlinked = rule.cost, _without_link(rule.route.path)

    def _best_cover(self) -> list[Rule]:
        """One rule that gives every example or, where pages differ in build, a few to try in turn."""
        covers = [[rule] for rule in self.rules if rule.right == self._everything][:1]
        distinct: dict[tuple[frozenset[int], frozenset[int]], Rule] = {}
        for rule in self.rules:
            # A pattern that fits a single example has only memorised it.
            is_memorised = (
                len(rule.right) == 1
                and _patterns(rule) - {HAS_DIGIT["regex"]}
                and rule.route.basis != "label"
            )
            if rule.cost <= RuleCost.DEAREST_ALTERNATIVE and not is_memorised:
                distinct.setdefault((rule.right, rule.wrong), rule)
        covers += self._covers(list(islice(distinct.values(), 30)), self._everything, 3)
        return min(covers, key=lambda c: sum(rule.cost + RuleCost.PER_ALTERNATIVE for rule in c), default=[])

    def _covers(self, rules: list[Rule], open_: frozenset[int], most: int) -> list[list[Rule]]:
        """The sequences of at most so many rules that give the `open_` examples, and none of them wrongly."""
        covers = []
        for rule in rules:
            done = {number for number in rule.right & open_ if not is_empty(self._wanted[number])}
            if rule.wrong & open_ or not done:
                continue
            if open_ <= rule.right:
                covers.append([rule])
            elif most > 1:
                covers += [[rule, *rest] for rest in self._covers(rules, open_ - done, most - 1)]
        return covers

    def _fallbacks(self, best: Rule) -> list[Rule]:
        """Other ways to the value, for pages on which the best finds nothing.

        Each has to name the field itself: a merely plausible one would fill a gap with a neighbour's value.
        """
        agreeing = [
            rule
            for rule in self.rules
            if rule.right == self._everything
            and REFUSED not in rule.values
            and (_patterns(rule) <= _patterns(best) or rule.route.basis == "label")
            and all(
                is_empty(own) or is_same(other, own)
                for own, other in zip(best.values, rule.values, strict=True)
            )
        ]
        fallbacks = [rule for rule in agreeing if rule.route.path == _without_link(best.route.path)][:1]
        is_proven = len(best.values) >= _ENOUGH_SAMPLES or (
            best.route.is_specific and best.route.basis in ("property", "tag")
        )
        for rule in agreeing:
            fills_gaps = sum(map(is_empty, rule.values)) < sum(map(is_empty, best.values))
            if rule.route.is_specific and (
                fills_gaps or not (is_proven or rule.route.basis == best.route.basis)
            ):
                return [*fallbacks, rule]
        return fallbacks

    def _chain_of(self, rule: Rule) -> list[Any]:
        """As the config gets it, without the filters that it can do without."""
        filters = with_proven_notation(rule, self.rules, self._trial, len(self._wanted))
        filters = with_multipliers(rule.route.path, filters, self._trial)
        filters = with_bare_pick(rule.route.path, filters, self._trial, len(self._wanted))
        path, values = rule.route.path, self._trial.values(rule.route.path, filters)
        if (later := _picking_later(filters)) and self._trial.values(path, later) == values:
            filters = later
        for at in reversed(range(len(filters))):
            shorter = filters[:at] + filters[at + 1 :]
            if _may_be_idle(path, filters, at) and self._trial.values(path, shorter) == values:
                filters = shorter
        return [path, *filters]

    def _by_position(self) -> LearntChain | None:
        """A list whose items stand in unrelated places, such as a width and a height."""
        lengths = {len(value) if isinstance(value, list) else 0 for value in self._wanted}
        if len(lengths) != 1 or not 2 <= (length := lengths.pop()) <= 4:
            return None
        parts = []
        for index in range(length):
            wanted = [value[index] for value in self._wanted]
            if (part := FieldLearner(self._trial, self._pages, wanted, self._hints).learn()) is None:
                return None
            parts.append(part)
        note = f"its items are not one list in the page, so it takes these {length} and no more"
        chain = [{"all": [part.chain for part in parts]}, "not_empty"]
        return LearntChain(chain, max(part.cost for part in parts), note)
