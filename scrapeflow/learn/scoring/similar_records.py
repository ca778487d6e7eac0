"""What ought to be a listing's records: elements built like the examples, in the same kind of place."""

from collections.abc import Collection, Container
from functools import cache
from itertools import islice

from scrapeflow.learn.paths.names import name_cost, words_of
from scrapeflow.learn.paths.siblings import elements_among
from scrapeflow.learn.paths.steps import HEADINGS, PathStep
from scrapeflow.learn.paths.structure import is_bold_row
from scrapeflow.learn.scoring.adverts import advert_test
from scrapeflow.learn.weights import ListingCost, NameCost
from scrapeflow.markup.dom import Element, Node, is_element

_Part = tuple[str, ...]
_STATES = frozenset("active current selected first last odd even on open expanded".split())
_EMPHASIS = frozenset(("b", "strong", "em", "i"))


def _has_state(element: Element) -> bool:
    """Whether its classes only say that it is, for one, the last item or the chosen one."""
    names = (element.attr("class") or "").split()
    return bool(names) and all(not _STATES.isdisjoint(words_of(name)) for name in names)


def _kind(element: Element) -> _Part:
    """Its tag and its first telling class. With only a state for a class, it counts as its neighbour."""
    if _has_state(element):
        near = (*islice(element.previous_siblings, 4), *islice(element.next_siblings, 4))
        element = next(
            (e for e in elements_among(near) if e.tag == element.tag and not _has_state(e)), element
        )
    return element.tag, *telling_classes(element)[:1]


def telling_classes(element: Element) -> list[str]:
    return [name for name in (element.attr("class") or "").split() if name_cost(name) < NameCost.LAYOUT]


def _parts(element: Element, among: Container[Node] | None = None) -> set[_Part]:
    """What an element is built of: tags, tags with their class, and a row's cells."""
    inner = [e for e in islice(element.iter_elements(include_self=True), 300) if among is None or e in among]
    cells = [child for child in element if is_element(child) and child.tag == "td"]
    return {*map(_kind, inner), *((e.tag,) for e in inner), *((f"cell {n}",) for n in range(len(cells)))}


class SimilarRecords:
    def __init__(
        self,
        roots: list[Element],
        value_holders: Container[Node],
        fields: Collection[str],
        peers: Container[Node] = (),
    ) -> None:
        """`value_holders` hold the examples' values; all else in the examples may be optional.

        `peers` are already known to be built alike.
        """
        self._peers = peers
        self._roots = roots
        self._fields = {words_of(name) for name in fields}
        self._place = cache(self._find_place)
        self.is_alike = cache(self._is_alike)
        self._alike = cache(self._find_alike)
        self.strangers = cache(self._find_strangers)
        self._common = set.intersection(*(_parts(root, value_holders) for root in roots))
        self._places = {self._place(root.parent) for root in roots}
        self._tag = roots[0].tag
        siblings = [e for e in roots[0].parent or () if is_element(e) and e.tag == self._tag]
        kind = _kind(roots[0])
        rest = [sibling for sibling in siblings if _kind(sibling) != kind]
        are_runs = bool(rest) and all(sibling in value_holders for sibling in rest)
        if len(siblings) - len(rest) <= len(roots) and not are_runs:
            # Only the examples have this class, so it marks something else than being a record.
            self._common.discard(kind if len(kind) > 1 else ())

    def _find_place(self, node: Node | None) -> tuple[_Part, ...]:
        """The kinds of the node and of all its ancestors."""
        if not is_element(node):
            return ()
        if node.tag in _EMPHASIS:
            return self._place(node.parent)
        name = node.attr("id")
        return (
            *_kind(node),
            *([name] if name and name_cost(name) < ListingCost.TELLING_ID_BELOW else []),
        ), *self._place(node.parent)

    def is_header(self, row: Element) -> bool:
        """For a row of plain cells: bold where the records are not, or holding the names of the fields."""
        if row.tag != "tr" or row in self._roots:
            return False
        if sum(words_of(cell.text[:60]) in self._fields for cell in row.select(":scope > td")) > 1:
            return True
        is_first = not any(is_element(node) for node in row.previous_siblings)
        return is_first and is_bold_row(row) and not any(map(is_bold_row, self._roots))

    def _is_alike(self, element: Element) -> bool:
        shared, kind = _parts(element) & self._common, _kind(self._roots[0])
        # With the records' own class, one named part or a heading will do: the rest may be sold out.
        is_sparse = (
            len(kind) > 1
            and _kind(element) == kind
            and any(len(part) > 1 or part[0] in HEADINGS for part in shared - {kind})
        )
        is_full = len(shared) > ListingCost.SHARE_OF_COMMON_PARTS * len(self._common)
        return (is_full or is_sparse or element in self._peers) and not self.is_header(element)

    def _find_alike(self, root: Node) -> list[Element]:
        return [
            element
            for element in root.iter_elements()
            if element.tag == self._tag
            and self._place(element.parent) in self._places
            and self.is_alike(element)
        ]

    def of_other_class(self, root: Node) -> list[Element]:
        """Those without the class of the examples, if most have it. "item-alt" counts as "item"."""
        alike = self._alike(root)
        lacking = [
            [e for e in alike if name not in (e.attr("class") or "") and not _has_state(e)]
            for name in telling_classes(self._roots[0])
            if all(name in telling_classes(example) for example in self._roots)
        ]
        others = min(lacking, key=len, default=[])
        return others if len(alike) - len(others) > ListingCost.USUAL_CLASS_ABOVE * len(alike) else []

    def _find_strangers(self, root: Node) -> dict[Element, PathStep | None]:
        """What stands among the records and resembles them, but is none; with its mark, if it is an advert.

        Another class alone may be a variant of a record, and a missing part alone an optional field.
        """
        strangers: dict[Element, PathStep | None] = {}
        if others := set(self.of_other_class(root)):
            usual = set.intersection(*(_parts(e) for e in self._alike(root) if e not in others))
            inner = (self._common | usual) - {_kind(self._roots[0])}
            strangers = {e: None for e in self._alike(root) if e in others and not inner <= _parts(e)}
        return strangers | {e: test for e in self._alike(root) if (test := advert_test(e, self._roots))}

    def members(self, root: Node) -> set[Element]:
        return set(self._alike(root)) - self.strangers(root).keys()
