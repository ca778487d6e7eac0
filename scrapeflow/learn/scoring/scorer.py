"""Complete chains for a field, each judged by what it gives on every sample."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log2
from typing import Any

from scrapeflow.filters.struck import STRUCK
from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.locate.value_formats import HAS_DIGIT, is_same
from scrapeflow.learn.paths.candidates import Candidate
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.regexes import Extractor, common_form, extractors
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.paths.structure import CandidatePath
from scrapeflow.learn.trial import REFUSED, Filters, Trial
from scrapeflow.learn.weights import JsonCost, RuleCost
from scrapeflow.markup.dom import is_element
from scrapeflow.values.text import is_empty

_MOST_MATCHES = 60
_EXTRACTORS_TRIED = 30
_RULES_WITH_PATTERNS = 1200
"""After so many tries only whole texts are tried, which bounds the time spent on a hopeless field."""
_LONGEST_PLACEHOLDER = 24
_ONLY = ("not_empty", "first")
_BLANK_IS_NULL = {"null_if": ""}
_SEPARATORS = (",", ";", "|", "/", "·", "•", ">", "›", "»", " - ", "\n", " ")


@dataclass(frozen=True)
class Rule:
    route: CandidatePath
    filters: Filters
    cost: float
    values: list[Any]
    """For each sample; the labelled ones come first."""
    right: frozenset[int]
    """The numbers of the examples that it gives, null ones included."""
    wrong: frozenset[int]
    """The numbers of those for which it gives another value."""


class Scorer:
    def __init__(
        self,
        trial: Trial,
        wanted: Sequence[Any],
        hints: FieldHints,
        taken: Mapping[int, Any],
        columns: Sequence[Sequence[Any]],
    ) -> None:
        """`wanted` has the examples of the first samples, and `taken` other fields' values, by sample.

        A rule has to differ from each of `columns`.
        """
        self._columns = columns
        self._taken = taken
        self._trial = trial
        self._wanted = wanted
        self._hints = hints
        self._present = [value for value in wanted if not is_empty(value)]
        self._tried = 0
        self._is_list = isinstance(self._present[0], list)

    def rules(self, candidate: Candidate, most_cost: float) -> Iterator[Rule]:
        """Those that give at least one example."""
        route = candidate.route
        longest = max(len(value) for value in self._present) if self._is_list else 1
        counts = list(map(len, self._trial.matches(route.path)[: len(self._wanted)]))
        if not 0 < max(counts) <= _MOST_MATCHES + 3 * longest:
            return
        best_extractors = _cheapest(candidate.extractors.values(), _EXTRACTORS_TRIED)
        if self._tried > _RULES_WITH_PATTERNS:
            best_extractors = list(filter(_takes_whole_text, best_extractors))
        # A price that is spread over several texts needs them all.
        for joining in [own for own in best_extractors if own.typed[:1] == ("join",)]:
            best_extractors.remove(joining)
            yield from self._rule(route, joining.typed, candidate.cost + joining.cost)
        for before, after, pick_cost in self._list_picks() if self._is_list else self._picks(candidate):
            # With several matches, the next one would step in for a missing value.
            picked = route if pick_cost <= RuleCost.SPECIFIC_PICK_UP_TO else route._replace(is_specific=False)
            for extractor in best_extractors:
                if (cost := candidate.cost + pick_cost + extractor.cost) <= most_cost:
                    is_blank_possible = _takes_whole_text(extractor) and not extractor.typed
                    ending = after if self._is_list or is_blank_possible else ()
                    yield from self._rule(
                        _with_label(picked, extractor),
                        (*before, *extractor.textual, *extractor.typed, *ending),
                        cost,
                    )
        if self._is_list:
            yield from self._split_rules(candidate)
        elif max(counts) > 1:
            yield from self._selecting_rules(candidate, best_extractors, most_cost)

    def embedded_rules(self, occurrence: Occurrence) -> Iterator[Rule]:
        """For a value in a script's JSON."""
        pick = ("not_empty",) if self._is_list else _ONLY
        # Two keys may hold one value by chance, as an author and a publisher do.
        key_cost = JsonCost.OTHER_NAME * (1 - self._hints.share_named(occurrence.embeddings[0].keys))
        for path, hop, cost, _ in occurrence.embeddings:
            route = CandidatePath(
                path,
                cost + key_cost + occurrence.cost + JsonCost.PART * (not occurrence.is_whole),
                "data",
                is_specific=cost < JsonCost.SPECIFIC_BELOW,
            )
            for extractor in _cheapest(extractors(occurrence, self._hints), 3):
                # JSON has numbers of its own, which a pattern would only turn into text.
                typed = tuple(step for step in extractor.typed if step != HAS_DIGIT)
                filters = (*hop, *pick, *extractor.textual, *(typed or ("trim",)))
                yield from self._rule(route, filters, route.cost + extractor.cost)

    def _selecting_rules(
        self, candidate: Candidate, own_extractors: list[Extractor], most_cost: float
    ) -> Iterator[Rule]:
        """Those in which the pattern that cuts the value out also finds it among the matches."""
        route = candidate.route
        for extractor in own_extractors:
            if (
                extractor.is_selective
                and (cost := candidate.cost + extractor.cost + RuleCost.SELECTING_PATTERN) <= most_cost
            ):
                found = self._trial.values(route.path, (*extractor.textual, "not_empty"))
                if all(own is not REFUSED and len(set(own)) <= 1 for own in found):
                    yield from self._rule(
                        _with_label(route, extractor), (*extractor.textual, *_ONLY, *extractor.typed), cost
                    )

    def _rule(self, route: CandidatePath, filters: Filters, cost: float) -> Iterator[Rule]:
        """Runs the chain on the samples. It gives no rule if the chain finds no example."""
        self._tried += 1
        values = self._trial.values(route.path, filters)
        if any(values[number] == value for number, value in self._taken.items()):
            return
        if not all(are_different(values, column) for column in self._columns):
            return
        right, wrong = set(), set()
        for number, (found, wanted) in enumerate(zip(values, self._wanted, strict=False)):
            if is_same(found, wanted) or (is_empty(found) and is_empty(wanted)):
                right.add(number)
            elif not is_empty(found):
                wrong.add(number)
        if given := sum(not is_empty(self._wanted[number]) for number in right):
            doubt = self._unlabelled_cost(values[len(self._wanted) :]) + self._other_tags_cost(route.path)
            doubt += RuleCost.GLUED_VALUES * self._glues_values(route.path)
            # Examples of one item each are also given by a path that can never find a second.
            if self._is_list and all(len(own) < 2 for own in values if isinstance(own, list)):
                doubt += RuleCost.LIST_OF_ONE
            # Words that only one of several examples has beside it are that page's data.
            doubt += RuleCost.LABEL_OF_ONE_PAGE * (
                given == 1 < len(self._present) and route.basis == "label" and not route.is_specific
            )
            yield Rule(route, filters, cost + doubt, values, frozenset(right), frozenset(wrong))
        if wrong and len(right | wrong) == len(self._wanted) and route.is_specific:
            # In the field's own place, what shows where the example is null means "none", as "n/a" does.
            shown = list(
                dict.fromkeys(values[n] for n in sorted(wrong) if self._is_placeholder(values[n], n))
            )
            if shown and all(values[n] in shown for n in wrong):
                yield from self._rule(route, (*filters, {"null_if": shown}), cost + RuleCost.PLACEHOLDER)

    def _is_placeholder(self, value: Any, number: int) -> bool:
        is_short = isinstance(value, str) and len(value) <= _LONGEST_PLACEHOLDER
        return is_short and self._wanted[number] is None and not re.search("[1-9]", value)

    def _picks(self, candidate: Candidate) -> Iterator[tuple[Filters, Filters, float]]:
        """The ways to take one of a path's matches: filters for before and after the cut, and a cost."""
        path = candidate.route.path
        texts = [[" ".join(text.split()) for text in found] for found in self._trial.texts(path)]
        filled = [[text for text in found if text] for found in texts]
        is_text = "text()" in path[-12:] or path.endswith("::text")
        most = max(map(len, filled if is_text else texts))
        if most == 1 or all(len(set(found)) <= 1 for found in filled):
            yield _ONLY, (), RuleCost.EQUAL_MATCHES * (most > 1)
            return
        places = {}
        for number, occurrence in candidate.seen:
            if (text := " ".join(occurrence.text.split())) in filled[number]:
                places[number] = filled[number].index(text)
        if not places:
            return
        spread = self._spread(path, most, is_text)
        indexes = set(places.values())
        if self._columns:
            # The example shows more than once, and another field may have the first copy.
            indexes |= {
                i for n, at in places.items() for i, text in enumerate(filled[n]) if text == filled[n][at]
            }
        if 0 in indexes:
            if not is_text:
                yield ("first",), (_BLANK_IS_NULL,), spread
            yield _ONLY, (), spread + RuleCost.FIRST_FILLED * (not is_text)
        if any(
            0 < len(filled[n]) - 1 in indexes and filled[n][-1] == filled[n][at] for n, at in places.items()
        ):
            yield ("not_empty", "last"), (), spread + RuleCost.LAST_MATCH
        for index in sorted(indexes - {0}):
            yield ("not_empty", {"nth": index}), (), spread + RuleCost.NTH_MATCH + RuleCost.PER_INDEX * index
        # A word that the examples share may be a unit, or merely the month that they all fall in.
        for keep_words in (False, True):
            if form := common_form([filled[n][index] for n, index in places.items()], keep_words=keep_words):
                alike = max(len({text for text in found if re.search(form, text)}) for found in filled)
                cost = (
                    RuleCost.BY_FORM + RuleCost.FORM_SHARE * spread
                    if alike == 1
                    else spread + RuleCost.AMBIGUOUS_FORM
                ) + RuleCost.FIXED_WORDS * keep_words
                yield (*("squish",) * is_text, {"matches": form}, "first"), (), cost

    def _spread(self, path: str, most: int, is_text: bool) -> float:
        """The risk in taking one of several matches. It is small where they are all values of one field."""
        matches = [found for found in self._trial.matches(path) if len(found) > 1]
        if is_text and not path.endswith("//text()"):
            return RuleCost.SEVERAL_TEXTS + RuleCost.PER_DOUBLING_OF_TEXTS * log2(most)
        if path.endswith("//a") and "following-sibling" in path:
            return 0.0
        varies = len(matches) < len(self._wanted) or len(set(map(len, matches))) > 1
        is_group = not is_text and all(
            found[0].tag in ("a", "li") and found[0].parent == getattr(found[-1], "parent", None)
            for found in matches
            if hasattr(found[0], "tag")
        )
        return (
            RuleCost.GROUP_OF_VALUES
            if varies and is_group
            else RuleCost.SEVERAL_MATCHES + RuleCost.PER_DOUBLING * log2(most)
        )

    def _list_picks(self) -> Iterator[tuple[Filters, Filters, float]]:
        yield ("not_empty",), (), 0.0
        yield ("not_empty",), ("not_empty",), RuleCost.LIST_WITHOUT_EMPTY
        yield ("not_empty",), ("unique",), RuleCost.LIST_WITHOUT_REPEATS
        yield ("not_empty", {"slice": 1}), (), RuleCost.LIST_WITHOUT_AN_END
        yield ("not_empty", {"slice": {"stop": -1}}), (), RuleCost.LIST_WITHOUT_AN_END
        yield ("not_empty", {"slice": {"start": 1, "stop": -1}}), (), RuleCost.LIST_WITHOUT_ENDS

    def _split_rules(self, candidate: Candidate) -> Iterator[Rule]:
        """For a list that the page writes as one text."""
        for number, occurrence in candidate.seen[:3]:
            label = ({"regex": "(?s):(.+)"},) * occurrence.has_label
            typed = tuple(f for f in occurrence.match.filters if "regex" not in f)
            for extractor in (
                Extractor(label, (), 0.0),
                *self._list_extractors(occurrence, self._wanted[number][-1]),
            ):
                for separator in _SEPARATORS:
                    if separator in occurrence.text:
                        split = (
                            *_ONLY,
                            *extractor.textual,
                            {"split": separator},
                            "squish",
                            "not_empty",
                            *typed,
                        )
                        yield from self._rule(
                            candidate.route, split, candidate.cost + RuleCost.SPLIT + extractor.cost
                        )

    def _list_extractors(self, first: Occurrence, last: Any) -> list[Extractor]:
        """For a list with other words around it."""
        if not isinstance(last, str) or (at := first.text.find(last, first.start)) < 0:
            return []
        whole = replace(first, match=first.match._replace(end=at + len(last)))
        own = [] if whole.is_whole else _cheapest(extractors(whole, self._hints), 4)
        return [extractor._replace(cost=extractor.cost + RuleCost.WORDS_AROUND_LIST) for extractor in own]

    def _other_tags_cost(self, path: str) -> float:
        """A path that meets another kind of element in the unlabelled samples has likely gone astray."""
        tags = [_kind(found[0]) if found else None for found in self._trial.matches(path)]
        usual, others = {None, *tags[: len(self._wanted)]}, tags[len(self._wanted) :]
        return RuleCost.OTHER_TAG_IN_SAMPLE * sum(tag not in usual for tag in others) / max(len(others), 1)

    def _glues_values(self, path: str) -> bool:
        """Whether what holds a single element in the examples holds further values elsewhere."""
        parts = [_parts(found[0]) if found else [] for found in self._trial.matches(path)]
        if any(len(own) > 1 for own in parts[: len(self._wanted)]):
            return False
        wrapped = {own[0] for own in parts[: len(self._wanted)] if own} - {None}
        # Several links may be one value, such as its authors; a link and a badge are two.
        return any(
            len(own) > 1 and None not in own and (own.count(tag) == 1 if tag == "a" else tag in own)
            for own in parts
            for tag in wrapped
        )

    def _unlabelled_cost(self, values: list[Any]) -> float:
        """What the unlabelled samples say against a rule: gaps, refusals, and values unlike the examples."""
        if not values:
            return 0.0
        missing_share = 1 - len(self._present) / len(self._wanted)
        doubt = 0.0
        for value in values:
            if value is REFUSED:
                doubt += RuleCost.REFUSED_SAMPLE
            elif is_empty(value):
                doubt += RuleCost.EMPTY_SAMPLE * (1 - missing_share)
            else:
                doubt += RuleCost.UNLIKE_SAMPLE * min(
                    _unlikeness(value, example) for example in self._present
                )
        is_stuck = len(values) > 1 and all(is_same(value, self._present[0]) for value in values)
        return doubt / len(values) + RuleCost.SAME_ON_EVERY_SAMPLE * is_stuck


def are_different(one: Sequence[Any], other: Sequence[Any]) -> bool:
    """Whether two rules give different values for some sample. A gap may be only a frail path's."""
    pairs = (pair for pair in zip(one, other, strict=False) if REFUSED not in pair)
    return any(not any(map(is_empty, pair)) and not is_same(*pair) for pair in pairs)


def _kind(match: Any) -> tuple[str, bool] | None:
    """An element's tag, and whether it is struck out. A leading record may have a higher heading."""
    if not is_element(match):
        return None
    return "h" if match.tag in HEADINGS else match.tag, match.closest(STRUCK) is not None


def _parts(match: Any) -> list[str | None]:
    """The tags of what shows in an element, below any wrappers, with None for a text."""
    shown = [node for node in match if node.text.strip()] if is_element(match) else []
    if len(shown) == 1 and is_element(shown[0]) and (inner := _parts(shown[0])) != [None]:
        return inner
    return [node.tag if is_element(node) else None for node in shown]


def _cheapest(found: Iterable[Extractor], count: int) -> list[Extractor]:
    return sorted(found, key=lambda extractor: extractor.cost)[:count]


def _takes_whole_text(extractor: Extractor) -> bool:
    return extractor.textual in ((), ("squish",))


def _with_label(route: CandidatePath, extractor: Extractor) -> CandidatePath:
    return route._replace(label=route.label or extractor.label)


def _unlikeness(value: Any, example: Any) -> float:
    """From 0 to 1: how far two values differ in length, in digits and in being a label."""
    if isinstance(value, list):
        return _unlikeness(value[0], example[0])
    if not isinstance(value, str) or not isinstance(example, str):
        return 0.0
    digits = [sum(map(str.isdigit, text)) / len(text) for text in (value, example)]
    length = max(abs(log2(len(value) / len(example))) - RuleCost.FREE_LENGTH_DOUBLINGS, 0) / 2
    marks = sum((mark in value) != (mark in example) for mark in "$£€%@") + (value[-1] == ":" != example[-1])
    return min(
        1.0,
        RuleCost.UNLIKE_DIGITS * max(abs(digits[0] - digits[1]) - RuleCost.FREE_DIGIT_SHARE, 0)
        + length
        + RuleCost.UNLIKE_MARK * marks,
    )
