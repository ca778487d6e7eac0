"""Whether two parts of a page are filled from one template, as the items of a listing are."""

from collections.abc import Sequence
from itertools import islice

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.labels import label_of
from scrapeflow.learn.paths.siblings import elements_among, has_words
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.paths.structure import elements_up_to
from scrapeflow.learn.scoring.similar_records import telling_classes
from scrapeflow.learn.weights import ListingCost
from scrapeflow.markup.dom import Element, Node

_ELEMENTS_READ = 300
_Place = tuple[str, ...]
"""An element's tag after its parent's. A longer way would change with every extra wrapper."""


def _place(element: Element, top: Node) -> _Place:
    return tuple(own.tag for own in reversed(elements_up_to(element, top)[:2]))


def _places(nodes: Sequence[Node]) -> set[_Place]:
    return {
        _place(element, top.parent or top)
        for top in elements_among(nodes)
        for element in islice(top.iter_elements(include_self=True), _ELEMENTS_READ)
    }


def _label(occurrence: Occurrence, top: Node) -> str:
    """The words that name the value within its item, if it plainly has any."""
    if not occurrence.is_visible:
        return ""
    if occurrence.has_label:
        return occurrence.text[: occurrence.start].rpartition("\n")[2].split()[-1]
    line = elements_up_to(occurrence.element, top)
    for holder in (occurrence.node, *line[:-1][:3]) if occurrence.node not in line[-1:] else ():
        if before := next(filter(has_words, holder.previous_siblings), None):
            label = label_of(before)
            # An item that holds rows of two cells holds a table of facts.
            is_fact = holder.parent in line[:-1] and len(holder.parent.select(":scope > td")) == 2
            return label.text if label.is_marked or is_fact else ""
    return ""


class ItemTemplate:
    def __init__(self, nodes: Sequence[Node], values: Sequence[Occurrence]) -> None:
        """`nodes` are the siblings that make up an item, and `values` the examples in it."""
        top = nodes[0].parent or nodes[0]
        self._places = _places(nodes)
        self._values = [(_place(value.element, top), "".join(_label(value, top).split())) for value in values]
        self._classes = set(telling_classes(elements_among(nodes)[0]))
        self._headings = {tag for place, _ in self._values for tag in place if tag in HEADINGS}

    def has_labels(self, nodes: Sequence[Node]) -> bool:
        """Whether these have the label of some value. In a table of facts each row has another."""
        text = "".join("".join(node.text.split()) for node in nodes)
        return any(label in text for _, label in self._values)

    def has_headings(self, nodes: Sequence[Node]) -> bool:
        """Related items may share the template of the page's subject, but not the rank of its heading."""
        return not self._headings or self._headings <= {place[-1] for place in _places(nodes)}

    def fits(self, nodes: Sequence[Node]) -> bool:
        """Whether these share its class or most of its build, and have most values' places and labels."""
        places, text = _places(nodes), "".join("".join(node.text.split()) for node in nodes)
        if not self.has_headings(nodes):
            return False
        likeness = 2 * len(places & self._places) / (len(places) + len(self._places))
        filled = sum(place in places and label in text for place, label in self._values)
        is_named = not self._classes.isdisjoint(telling_classes(elements_among(nodes)[0]))
        return (is_named or likeness > ListingCost.SAME_TEMPLATE_ABOVE) and 2 * filled > len(self._values)
