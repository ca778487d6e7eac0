"""The paths and filters worth trying for a field, from every place where an example shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from typing import NamedTuple

from scrapeflow.filters.struck import STRUCK
from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.labels import LabelPaths
from scrapeflow.learn.paths.regexes import Extractor, extractors
from scrapeflow.learn.paths.sibling_records import sibling_record_to
from scrapeflow.learn.paths.steps import HEADINGS, NOT_STRUCK
from scrapeflow.learn.paths.structure import CandidatePath, StructurePaths, elements_up_to, ending_in
from scrapeflow.learn.weights import LocationCost, StructureCost
from scrapeflow.markup.dom import Element, Node, is_element

_FIRST_OCCURRENCES = 4
_OCCURRENCES_TRIED = 16
_SHARED_TRIED = 250
_UNSHARED_TRIED = 120


@dataclass
class Candidate:
    route: CandidatePath
    cost: float
    extractors: dict[str, Extractor] = field(default_factory=dict)
    seen: list[tuple[int, Occurrence]] = field(default_factory=list)
    """The occurrences that it leads to, each with the number of its sample."""


class _RankedOccurrence(NamedTuple):
    sample: int
    root: Node
    occurrence: Occurrence
    rank: int
    """0 for the likeliest place in its sample."""
    cost: float


def _is_within(node: Node, root: Node) -> bool:
    return node == root or root in node.ancestors


def _routes(structure: StructurePaths, root: Node, occurrence: Occurrence) -> Iterator[CandidatePath]:
    is_inside = _is_within(occurrence.node, root)
    if is_inside:
        yield from LabelPaths(structure, root).routes(occurrence)
    elif run := sibling_record_to(structure, root, occurrence.node):
        yield from LabelPaths(structure, root, run).routes(occurrence)
        for named in structure.named(occurrence.element)[:3]:
            path = ending_in(run.path_to(named.xpath, occurrence.element), occurrence.last_step)
            yield CandidatePath(
                path, named.cost - StructureCost.NAME_AMONG_SIBLINGS_BONUS, named.basis, named.is_specific
            )
    struck = occurrence.element.closest(STRUCK) if occurrence.is_money and is_element(root) else None
    if struck is not None and is_inside and struck.text.split() == occurrence.text.split():
        mark = struck.tag if struck.tag in STRUCK.split(", ") else f":is({STRUCK})"
        yield CandidatePath(f"css:{mark}", StructureCost.STRUCK_PRICE, "tag", is_specific=True)
    for element, step, cost in _targets(occurrence, root):
        for route in (
            structure.routes(root, element) if is_inside else structure.routes_outside(root, element)
        ):
            for path, extra in _guarded(route.path, element) if occurrence.is_money else [(route.path, 0.0)]:
                yield CandidatePath(
                    ending_in(path, step), route.cost + cost + extra, route.basis, route.is_specific
                )


def _guarded(path: str, price: Element) -> Iterator[tuple[str, float]]:
    """The path to a price as it is, and one that passes over struck-out prices; each with a cost."""
    yield path, 0.0
    if path.startswith("css:") and price.closest(STRUCK) is None:
        # A shop that wraps an amount in a further element puts a former price there in the same form.
        is_wrapped = any(holder.text.split() == price.text.split() for holder in islice(price.ancestors, 1))
        yield path + NOT_STRUCK, LocationCost.STANDING_PRICE * (-1 if is_wrapped else 1)


def _targets(occurrence: Occurrence, root: Node) -> Iterator[tuple[Element, str | None, float]]:
    """The elements that a path may lead to, each with the step from there to the text, and a cost."""
    yield occurrence.element, occurrence.last_step, 0.0
    if occurrence.attribute:
        return
    words = occurrence.node.text.split()
    for wrapper in elements_up_to(occurrence.element, root.parent or root)[1:4]:
        own, is_heading = wrapper.text.split(), wrapper.tag in HEADINGS
        if own == words:
            # What holds one link here may hold several elsewhere.
            holds_link = occurrence.element.tag == "a" and not is_heading
            yield wrapper, None, LocationCost.WRAPPER_OF_LINK if holds_link else LocationCost.WRAPPER
        if own[: len(words)] != words:
            return
        yield (
            wrapper,
            "/text()",
            LocationCost.FIRST_TEXT_OF_HEADING if is_heading else LocationCost.FIRST_TEXT,
        )


class CandidateFinder:
    def __init__(
        self, structure: StructurePaths, shown: Sequence[tuple[int, Node, list[Occurrence]]]
    ) -> None:
        """`shown` has the number and the root of each sample, and where its value is."""
        self._structure = structure
        self._samples = len(shown)
        self._by_path: dict[str, Candidate] = {}
        likeliest = [_likeliest(occurrences, root) for _, root, occurrences in shown]
        are_pages = len(shown) > 1 and not is_element(shown[0][1])
        fixed = _fixed_surroundings(likeliest) if are_pages else set()
        self._occurrences = [
            _RankedOccurrence(number, root, occurrence, rank, _place_cost(occurrence, rank, fixed))
            for (number, root, _), occurrences in zip(shown, likeliest, strict=True)
            for rank, occurrence in _ranked(occurrences)
        ]

    def first_round(self) -> list[Candidate]:
        """From the few likeliest places, which are nearly always enough."""
        return self._candidates([own for own in self._occurrences if own.rank < _FIRST_OCCURRENCES], inf)

    def second_round(self, most_cost: float) -> list[Candidate]:
        """What the other places add, as far as it could be cheaper than this."""
        others = [
            own
            for own in self._occurrences
            if own.rank >= _FIRST_OCCURRENCES and own.cost + LocationCost.CHEAPEST_PATH < most_cost
        ]
        return self._candidates(others, most_cost)

    def _candidates(self, occurrences: list[_RankedOccurrence], most_cost: float) -> list[Candidate]:
        touched: dict[str, Candidate] = {}
        for number, root, occurrence, _, place_cost in occurrences:
            own_extractors = {
                repr(extractor[:2]): extractor for extractor in extractors(occurrence, self._structure.hints)
            }
            for route in _routes(self._structure, root, occurrence):
                if (cost := route.cost + place_cost) > most_cost:
                    continue
                candidate = self._by_path.get(route.path)
                if candidate is None:
                    candidate = self._by_path[route.path] = Candidate(route, cost)
                elif cost < candidate.cost:
                    candidate.route, candidate.cost = route, cost
                candidate.extractors |= own_extractors
                candidate.seen.append((number, occurrence))
                touched[route.path] = candidate
        return self._worth_trying(touched.values())

    def _worth_trying(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Cheapest first."""
        shared: list[Candidate] = []
        others: list[Candidate] = []
        for candidate in sorted(candidates, key=lambda candidate: candidate.cost):
            is_shared = len({number for number, _ in candidate.seen}) == self._samples
            (shared if is_shared else others).append(candidate)
        # A path that only some examples suggest seldom fits the others, so only the best of those get a try.
        # Of the dear ones a few are kept, since a page without names can be read by position alone.
        dear = shared[_SHARED_TRIED:]
        kept = [
            c for n, c in enumerate(dear) if n % (len(dear) // 60 + 1) == 0 or c.route.basis == "position"
        ]
        tried = shared[:_SHARED_TRIED] + kept[:_SHARED_TRIED] + others[:_UNSHARED_TRIED]
        return sorted(tried, key=lambda candidate: candidate.cost)


def _place_cost(occurrence: Occurrence, rank: int, fixed: set[str]) -> float:
    """Of equally good places the first is the page's own; later ones repeat it, or add postage to it."""
    is_fixed = bool(fixed) and occurrence.surroundings in fixed
    return occurrence.cost + LocationCost.PER_RANK * min(rank, 3) + LocationCost.SAME_ON_EVERY_PAGE * is_fixed


def _ranked(occurrences: list[Occurrence]) -> Iterator[tuple[int, Occurrence]]:
    """The readings of one number, as an int or a decimal and with either mark, share a rank."""
    ranks: dict[tuple[Node, str | None, int, int], int] = {}
    for own in occurrences:
        yield ranks.setdefault((own.node, own.attribute, own.start, own.match.end), len(ranks)), own


def _fixed_surroundings(occurrences: list[list[Occurrence]]) -> set[str]:
    """Where all examples are equal, the value may also show in a part that is the same on every page."""
    texts = [{occurrence.text for occurrence in own} for own in occurrences]
    shared = set.intersection(*texts)
    surroundings = ({place.surroundings for place in own if place.text in shared} for own in occurrences)
    return set.intersection(*surroundings) - {""}


def _likeliest(occurrences: list[Occurrence], root: Node) -> list[Occurrence]:
    """The first few in the markup. For a listing's record, those inside it, or else those nearest to it."""
    occurrences = [own for own in occurrences if not own.embeddings]
    if is_element(root):
        inside = [own for own in occurrences if _is_within(own.node, root)]
        occurrences = inside or sorted(occurrences, key=lambda own: _distance(own, root))
    places = list(dict.fromkeys((own.node, own.attribute) for own in occurrences))[:_OCCURRENCES_TRIED]
    return [own for own in occurrences if (own.node, own.attribute) in places]


def _distance(occurrence: Occurrence, record: Element) -> tuple[int, int]:
    """The levels up to an element that holds both, and the source lines between them."""
    levels = next(n for n, above in enumerate(record.ancestors) if _is_within(occurrence.node, above))
    return levels, abs((occurrence.element.source_line or 0) - (record.source_line or 0))
