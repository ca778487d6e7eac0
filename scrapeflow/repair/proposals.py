"""Finds a chain that gives a field's wanted values, with as many of the user's filters as can stay."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log2
from typing import Any

from scrapeflow.config.chains import ChainNode, FilterNode, parse_chain, parse_filter
from scrapeflow.config.tree import TOP
from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.candidates import CandidateFinder
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.scoring.field_learner import FieldLearner
from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.profile import ENOUGH_VALUES
from scrapeflow.repair.records import whole
from scrapeflow.repair.values import NUMBER_AND_DATE_FILTERS, first_item, is_value, key_of
from scrapeflow.values.text import to_text

Wanted = Mapping[int, Any]
"""Values by the number of their record."""
_EXAMPLES = 4
_UNLABELLED = 16
_PATHS_TRIED = 150
_MOST_AROUND = 16
_STURDY_BELOW = 3.0
_FOR_OTHER_FILTERS = 3.0
_PER_MISS = 50.0
_LEAST_AGREEMENT = 0.9
_CONVERSIONS = (*NUMBER_AND_DATE_FILTERS, "absolute_url")


@dataclass(frozen=True)
class Proposal:
    """In place of a chain: a new start and new filters, and then those of its own that it keeps."""

    start: Any
    added: Sequence[Any]
    kept: Sequence[FilterNode]
    values: Sequence[Any] = ()
    cost: float = 0.0

    def applied_to(self, old: ChainNode) -> ChainNode:
        new = parse_chain([self.start, *self.added], TOP, [])
        written = self.start if old.bare_path and not self.added else None
        return new._replace(filters=[*new.filters, *self.kept], written=written)


def agreement(values: Sequence[Any], wanted: Wanted) -> float:
    return sum(key_of(values[number]) == key_of(value) for number, value in wanted.items()) / len(wanted)


def propose(field: ConfigField, wanted: Wanted, first: Sequence[int] = ()) -> Proposal | None:
    """The best chain that gives at least some of the values. The `first` records are among its examples."""
    proposer = _Proposer(field, wanted, first)
    best = min(proposer.with_own_filters(), key=lambda own: own.cost, default=None)
    is_proven = best and len(wanted) >= ENOUGH_VALUES and agreement(best.values, wanted) == 1
    if best and (is_proven or best.cost < _STURDY_BELOW):
        return best
    return min(filter(None, [best, *proposer.with_other_filters()]), key=lambda own: own.cost, default=None)


def propose_column(field: ConfigField, values: Wanted) -> Proposal | None:
    """A chain that gives these values, and no others that the earlier records don't lead to expect."""
    proposal = propose(field, values)
    if proposal is None or _leaves_record(field, proposal.start):
        return None
    count, fitting = sum(map(is_value, proposal.values)), sum(map(field.profile.fits, proposal.values))
    extra = count - max(len(values), min(fitting, field.profile.fill_rate * len(field.records)))
    return (
        proposal if agreement(proposal.values, values) - max(extra, 0) / count >= _LEAST_AGREEMENT else None
    )


def _leaves_record(field: ConfigField, path: str) -> bool:
    """Such a path gives all of a listing's records the same value."""
    return path.removeprefix("xpath:").startswith("/") and not field.records.are_pages


class _Proposer:
    def __init__(self, field: ConfigField, wanted: Wanted, first: Sequence[int]) -> None:
        self._field, self._records, self._wanted = field, field.records, wanted
        self._hints = field.hints(list(wanted.values()))
        distinct = {key_of(value): number for number, value in reversed(list(wanted.items()))}
        self._examples = list(dict.fromkeys([*first, *sorted(distinct.values()), *wanted]))[:_EXAMPLES]

    def with_own_filters(self) -> Iterator[Proposal]:
        roots = self._records.roots
        shown = [(n, roots[n], found) for n in self._examples if (found := self._places(n))]
        trial = self._records.trial(self._examples)
        least = float("inf")
        candidates = CandidateFinder(StructurePaths(self._hints), shown).first_round() if shown else []
        for candidate in candidates[:_PATHS_TRIED]:
            if candidate.cost >= least:
                break
            path, cost = candidate.route.path, candidate.cost
            if _leaves_record(self._field, path):
                continue
            counts = [len(set(found)) for found in trial.texts(path)]
            if not self._field.shape.depth:
                cost += 1.5 * log2(max(1, *counts))
            if any(counts) and (proposal := self._tried(path, (), self._field.branch.filters, cost)):
                least = min(least, proposal.cost)
                yield proposal

    def _places(self, number: int) -> list[Occurrence]:
        """Where the filters find the value or, if they join several matches, its start."""
        wanted = key_of(first_item(self._wanted[number]))
        joins = isinstance(wanted, str) and any(node.filter == "join" for node in self._field.branch.filters)
        found = [
            whole(source)
            for source, value in self._field.readings[number]
            if is_value(value)
            and (key_of(value) == wanted or (joins and str(wanted).startswith(str(key_of(value)))))
        ]
        # A number filter also finds the value in all that is around it, until that gets a second number.
        around = {above for own in found if own.is_visible for above in own.node.ancestors}
        shortest = min((len(own.text) for own in found), default=0)
        found = [own for own in found if own.node not in around or len(own.text) < shortest + _MOST_AROUND]
        return sorted(found, key=lambda occurrence: occurrence.cost)

    def with_other_filters(self) -> Iterator[Proposal]:
        """Learns the way to the text that the user's filters need, or else to the value itself."""
        shown = {n: places[0].text for n in self._examples if (places := self._places(n))}
        is_converted = any(text != self._wanted[n] for n, text in shown.items())
        own = self._field.value_filters
        if is_converted and not self._field.shape.depth:
            for (start, *added), cost in self._learnt(shown):
                if proposal := self._tried(start, added, own, cost + _FOR_OTHER_FILTERS):
                    yield proposal
                    return
        for (start, *added), cost in self._learnt({n: self._wanted[n] for n in self._examples}):
            if proposal := self._with_kept_filters(start, added, cost + _FOR_OTHER_FILTERS):
                yield proposal

    def _with_kept_filters(self, start: Any, added: list[Any], cost: float) -> Proposal | None:
        """Each of the user's filters stays unless it spoils the values. Theirs converts in place of ours."""
        own = self._field.value_filters
        converts = bool(added) and parse_filter(added[-1], TOP).filter in _CONVERSIONS
        best = self._tried(start, added, (), cost)
        for node in own if best else ():
            assert best
            is_conversion = converts and node.filter in _CONVERSIONS
            ours = added[:-1] if is_conversion else [step for step in best.added if step != node.filter]
            other = self._tried(start, ours, [*best.kept, node], cost)
            if other and other.cost <= best.cost:
                best = other
        return best

    def _learnt(self, examples: Wanted) -> Iterator[tuple[list[Any], float]]:
        pages = self._records.pages
        firsts = {n: _learnable(first_item(value)) for n, value in examples.items()}
        numbers = [n for n, value in firsts.items() if is_value(value) and pages[n].occurrences(value)]
        while numbers:
            rest = [n for n in range(len(pages)) if n not in numbers][:_UNLABELLED]
            wanted = [_learnable(examples[n]) for n in numbers]
            learner = FieldLearner(
                self._records.trial([*numbers, *rest]), [pages[n] for n in numbers], wanted, self._hints
            )
            if (learnt := learner.learn()) and not learnt.note:
                # Of a path with fallbacks only the first has been proven on these pages.
                start = learnt.chain[0]
                yield start["any"][0] if isinstance(start, dict) else learnt.chain, learnt.cost
                return
            # A value may have changed, and show somewhere else in its record by chance.
            most = max((rule.right for rule in learner.rules), key=len, default=frozenset())
            numbers = [numbers[n] for n in sorted(most)] if 1 < len(most) < len(numbers) else []

    def _tried(
        self, path: str, added: Sequence[Any], kept: Sequence[FilterNode], cost: float
    ) -> Proposal | None:
        """The chain with its values, and with what they add to its cost; None if it gives no wanted one."""
        field = self._field
        if self._holds_a_value([path, *added]):
            return None
        path = self._records.spelling(path)
        if self._records.reads_other_records(path):
            return None
        branch = Proposal(path, added, kept).applied_to(field.branch)
        chain, values = self._records.compile(field.with_branch(branch)), field.values_of(branch)
        if (
            not chain
            or chain.shape.depth != field.shape.depth
            or not (share := agreement(values, self._wanted))
        ):
            return None
        if field.shape.type is not object and chain.shape.type not in (field.shape.type, object):
            cost += _FOR_OTHER_FILTERS
        unfit = sum(
            value is REFUSED or (is_value(value) and not field.profile.fits(value)) for value in values
        )
        expected = max(field.profile.fill_rate * len(values), len(self._wanted))
        gaps = abs(sum(map(is_value, values)) - expected) / len(values)
        # One record says nothing about how often a path fails.
        misses = 1 - share + (gaps + unfit / len(values)) / 2 * (len(values) > 1)
        return Proposal(path, added, kept, values, cost + _PER_MISS * misses)

    def _holds_a_value(self, parts: Sequence[Any]) -> bool:
        """A path that names what it looks for finds this record alone."""
        texts = [part for part in parts if isinstance(part, str)]
        texts += [to_text(value) for part in parts if isinstance(part, dict) for value in part.values()]
        return any(self._hints.has_value(text.replace("\\", "")) for text in texts)


def _learnable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_learnable, value))
    return key_of(value) if isinstance(value, float | bool | dict) else value
