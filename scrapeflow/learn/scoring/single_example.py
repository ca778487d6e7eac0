"""Whether a page's only example is an item of a listing, or the subject of the page."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

from scrapeflow.learn.locate.occurrences import AROUND_CONTENT, Occurrence, PageText
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.scoring.listing import holders, weight
from scrapeflow.learn.scoring.similar_records import SimilarRecords
from scrapeflow.learn.weights import ListingCost
from scrapeflow.markup.dom import Element, Node, is_element, is_text_node
from scrapeflow.values.text import is_empty

_ELEMENTS_TRIED = 30
_LONGEST_RUN = 24
_ANY_HEADING = ",".join(sorted(HEADINGS))
_NOT_CONTENT = f"head,script,style,template,{AROUND_CONTENT}"


class Item(NamedTuple):
    """An element that holds the example, among others built like it."""

    root: Element
    peers: set[Element]
    is_certain: bool
    """If not, the list may be a minor part of a page about one thing."""


class SingleExample:
    def __init__(self, page: PageText, record: dict[str, Any]) -> None:
        self._page = page
        self._held = holders(page, record)
        self._shown = {
            name: page.occurrences(value[0] if isinstance(value, list) else value)
            for name, value in record.items()
            if not is_empty(value) and name in self._held.get(page.page.root, {})
        }

    def items(self) -> list[Item]:
        """The elements that may be the example's item; none if it stands in no listing."""
        items = list(self._candidates())
        return [item for item in items if not any(self._is_group(item, other) for other in items)]

    def _candidates(self) -> Iterator[Item]:
        elements = [node for node in self._held if is_element(node) and node.closest("head") is None]
        elements.sort(key=lambda element: -weight(self._held[element]))
        for root in elements[:_ELEMENTS_TRIED]:
            similar = SimilarRecords([root], self._held, self._shown)
            if not (peers := similar.members(self._page.page.root) - {root}):
                continue
            # An item with no element of its own runs up to the next.
            later = list(islice(takewhile(lambda n: n not in peers, root.next_siblings), _LONGEST_RUN))
            has_run = any(peer.parent == root.parent for peer in peers)
            inside = self._within([root, *later] if has_run else [root])
            if self._is_item(root, peers, inside):
                has_doubt = (
                    len(inside) < len(self._shown) or _is_one_place(inside) or self._is_in_page_title(inside)
                )
                yield Item(root, peers, not has_doubt or self._is_main_part(root, peers))

    def _within(self, nodes: Sequence[Node]) -> dict[str, Occurrence]:
        """The best occurrence of each field that shows in these nodes."""
        inside: dict[str, Occurrence] = {}
        for name, occurrences in self._shown.items():
            if own := next((o for o in occurrences if _is_in(o.node, nodes)), None):
                inside[name] = own
        return inside

    def _is_item(self, root: Element, peers: set[Element], inside: dict[str, Occurrence]) -> bool:
        if 2 * len(inside) <= len(self._shown) or self._is_subject_elsewhere(root, inside):
            return False
        for occurrence in inside.values():
            # Related items may share the subject's template, but not the rank of its heading.
            heading = occurrence.element.closest(_ANY_HEADING)
            if heading is not None and _is_in(heading, [root]):
                alike = sum(p.tag == heading.tag or p.select_one(heading.tag) is not None for p in peers)
                if 2 * alike < len(peers):
                    return False
        # One value in a row of facts has peers too, but they are other facts.
        return not _is_one_place(inside) or any(_is_title(root, *field) for field in inside.items())

    def _is_subject_elsewhere(self, root: Element, inside: dict[str, Occurrence]) -> bool:
        """A page may show its own subject again, among the related or the recently seen."""
        outside = [
            [o for o in own if o.is_visible and not _is_in(o.node, [root])] for own in self._shown.values()
        ]
        is_repeated = all(
            others or not any(o.is_visible for o in own)
            for others, own in zip(outside, self._shown.values(), strict=True)
        )
        return is_repeated and (
            all(o.is_outside_content for o in inside.values())
            or any(o.is_whole and o.element.closest("h1") is not None for own in outside for o in own)
        )

    def _is_in_page_title(self, inside: dict[str, Occurrence]) -> bool:
        return any(
            o.element.tag == "title" and o.start == 0 and not o.match.filters
            for name in inside
            for o in self._shown[name]
        )

    def _is_main_part(self, root: Element, peers: set[Element]) -> bool:
        lists = {item.parent for item in (root, *peers)}
        listed = total = 0
        for element in self._page.page.root.iter_elements():
            size = sum(len(node.text.strip()) for node in element if is_text_node(node))
            is_listed = size and not lists.isdisjoint((element, *element.ancestors))
            if size and element.closest(_NOT_CONTENT) is None and (is_listed or element.closest("a") is None):
                total += size
                listed += size * is_listed
        return len(peers) > 1 and listed > ListingCost.MAIN_PART_ABOVE * total

    def _is_group(self, outer: Item, inner: Item) -> bool:
        """Whether one is a row or a section of items such as the other."""
        fields = self._held[inner.root].keys()
        return (
            outer.root in inner.root.ancestors
            and len(fields) > min(1, len(self._held[outer.root]) - 1)
            and 2 * len(fields) > len(self._held[outer.root])
            and any(
                outer.root in peer.ancestors and self._held.get(peer, {}).keys() != fields
                for peer in inner.peers
            )
        )


def _is_in(node: Node, holders: Sequence[Node]) -> bool:
    return any(own in holders for own in (node, *node.ancestors))


def _is_one_place(inside: dict[str, Occurrence]) -> bool:
    """A link's text and its address count as one."""
    return len({o.element.closest("a") or o.element for o in inside.values()}) == 1 and (
        sum(o.is_visible for o in inside.values()) < 2
    )


def _is_title(root: Element, name: str, occurrence: Occurrence) -> bool:
    """Whether a value is what its item is known by: its heading, its opening link, or named as the field."""
    element = occurrence.element
    opens = element.closest("a") is not None and root.text.strip().startswith(element.text.strip())
    is_named = FieldHints(name).is_named_by(element.attr("class") or "")
    return opens or is_named or element.closest(_ANY_HEADING) is not None
