"""The paths and filters worth trying for a field, from every place where an example shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.labels import LabelPaths
from scrapeflow.learn.paths.regexes import Extractor, extractors
from scrapeflow.learn.paths.sibling_records import sibling_record_to
from scrapeflow.learn.paths.steps import HEADINGS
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
    cost: float


def _is_within(node: Node, root: Node) -> bool:
    return node == root or any(root == above for above in node.ancestors)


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
    for element, step, cost in _targets(occurrence, root):
        for route in (
            structure.routes(root, element) if is_inside else structure.routes_outside(root, element)
        ):
            yield CandidatePath(
                ending_in(route.path, step), route.cost + cost, route.basis, route.is_specific
            )


def _targets(occurrence: Occurrence, root: Node) -> Iterator[tuple[Element, str | None, float]]:
    """The elements that a path may lead to, each with the step from there to the text, and a cost."""
    yield occurrence.element, occurrence.last_step, 0.0
    if occurrence.attribute:
        return
    words = occurrence.node.text.split()
    for wrapper in elements_up_to(occurrence.element, root.parent or root)[1:4]:
        own = wrapper.text.split()
        if own == words:
            # What holds one link here may hold several elsewhere.
            yield (
                wrapper,
                None,
                LocationCost.WRAPPER_OF_LINK
                if occurrence.element.tag == "a" and wrapper.tag not in HEADINGS
                else LocationCost.WRAPPER,
            )
        if own[: len(words)] != words:
            return
        yield (
            wrapper,
            "/text()",
            LocationCost.FIRST_TEXT_OF_HEADING if wrapper.tag in HEADINGS else LocationCost.FIRST_TEXT,
        )


class CandidateFinder:
    def __init__(
        self, structure: StructurePaths, shown: Sequence[tuple[int, Node, list[Occurrence]]]
    ) -> None:
        """`shown` has the number and the root of each sample, and where its value is."""
        self._structure = structure
        self._samples = len(shown)
        self._by_path: dict[str, Candidate] = {}
        likeliest = [
            _likeliest([s for s in occurrences if not s.embeddings], root) for _, root, occurrences in shown
        ]
        are_pages = len(shown) > 1 and not is_element(shown[0][1])
        fixed = _fixed_surroundings(likeliest) if are_pages else set()
        self._leads = [
            # Of equally good places the first is the page's own; later ones repeat it, or add postage to it.
            _RankedOccurrence(
                number,
                root,
                s,
                rank,
                s.cost
                + LocationCost.PER_RANK * min(rank, 3)
                + LocationCost.SAME_ON_EVERY_PAGE * bool(fixed and s.surroundings in fixed),
            )
            for (number, root, _), occurrences in zip(shown, likeliest, strict=True)
            for rank, s in _ranked(occurrences)
        ]

    def first_round(self) -> list[Candidate]:
        """From the few likeliest places, which are nearly always enough."""
        return self._follow([lead for lead in self._leads if lead.rank < _FIRST_OCCURRENCES], float("inf"))

    def second_round(self, most_cost: float) -> list[Candidate]:
        """What the other places add, as far as it could be cheaper than this."""
        leads = [
            lead
            for lead in self._leads
            if lead.rank >= _FIRST_OCCURRENCES and lead.cost + LocationCost.CHEAPEST_PATH < most_cost
        ]
        return self._follow(leads, most_cost)

    def _follow(self, leads: list[_RankedOccurrence], most_cost: float) -> list[Candidate]:
        touched: dict[str, Candidate] = {}
        for number, root, occurrence, _, place_cost in leads:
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
        shared: list[Candidate] = []
        others: list[Candidate] = []
        for candidate in sorted(touched.values(), key=lambda candidate: candidate.cost):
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


def _ranked(occurrences: list[Occurrence]) -> Iterator[tuple[int, Occurrence]]:
    """The readings of one number, as an int or a decimal and with either mark, share a rank."""
    ranks: dict[tuple[Node, str | None, int, int], int] = {}
    for own in occurrences:
        yield ranks.setdefault((own.node, own.attribute, own.start, own.match.end), len(ranks)), own


def _fixed_surroundings(occurrences: list[list[Occurrence]]) -> set[str]:
    """Where all examples are equal, the value may also show in a part that is the same on every page."""
    texts = [{occurrence.text for occurrence in own} for own in occurrences]
    shared = set.intersection(*texts)
    return set.intersection(*({s.surroundings for s in own if s.text in shared} for own in occurrences)) - {
        ""
    }


def _likeliest(occurrences: list[Occurrence], root: Node) -> list[Occurrence]:
    if is_element(root):
        if inside := [occurrence for occurrence in occurrences if _is_within(occurrence.node, root)]:
            occurrences = inside
        else:
            # What belongs to a record stands close to it.
            line = [root, *root.ancestors]
            occurrences = sorted(
                occurrences,
                key=lambda s: (
                    next(n for n, above in enumerate(line) if _is_within(s.node, above)),
                    abs((s.element.source_line or 0) - (root.source_line or 0)),
                ),
            )
    places = list(dict.fromkeys((s.node, s.attribute) for s in occurrences))[:_OCCURRENCES_TRIED]
    return [occurrence for occurrence in occurrences if (occurrence.node, occurrence.attribute) in places]
