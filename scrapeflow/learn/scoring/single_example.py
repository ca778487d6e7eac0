"""Whether a page's only example is an item of a listing, or the subject of the page."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

from scrapeflow.learn.discover.boxes import boxes_of
from scrapeflow.learn.discover.listings import find_listings
from scrapeflow.learn.discover.pager import Pager
from scrapeflow.learn.discover.single import PageSubject
from scrapeflow.learn.locate.occurrences import AROUND_CONTENT, Occurrence, PageText
from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.paths.structure import has_header
from scrapeflow.learn.scoring.listing import holders, weight
from scrapeflow.learn.scoring.similar_records import SimilarRecords
from scrapeflow.learn.scoring.template import ItemTemplate
from scrapeflow.learn.trial import Sample, Trial, reader_named
from scrapeflow.learn.weights import ListingCost
from scrapeflow.markup.dom import Element, Node, is_element, is_text_node
from scrapeflow.values.text import is_empty

_ELEMENTS_TRIED = 30
_LONGEST_RUN = 24
_FEWEST_PEERS = 3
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
        items = [item for item in items if not any(self._is_group(item, other) for other in items)]
        if (listed := self._in_main_listing()) is None:
            return items
        items = [item for item in items if not _is_part(item, listed)]
        return items if any(item.is_certain for item in items) else [listed, *items]

    def _in_main_listing(self) -> Item | None:
        """The example's record, if a draft without examples would take the page for a listing that has it."""
        page = self._page.page
        body = boxes_of(page.root.select_one("body") or page.root.select_one("*"))
        listing = next(iter(find_listings(body)), None)
        heads = [record[0].element for record in listing.records] if listing else []
        root = max(heads, key=lambda head: weight(self._held.get(head, {})), default=None)
        if root is None or root not in self._held or len(heads) <= _FEWEST_PEERS:
            return None
        inside, peers = self._within([root]), set(heads) - {root}
        if len(inside) < len(self._shown) or self._is_subject_elsewhere(root, inside):
            return None
        template = ItemTemplate([root], list(inside.values()))
        copies = sum(template.has_labels([peer]) for peer in peers)
        # Under a header with several columns, a row's own <th> is one more value and no label.
        cells = root.select(":scope > td")
        if copies < ListingCost.SHARE_OF_COPIES * len(peers) and not (
            len(cells) > 2 and has_header(cells[0])
        ):
            return None
        pager = Pager(Trial(reader_named("html"), [Sample(page, page.root)]), set(heads), len(heads))
        has_numbers, has_next = pager.page_numbers() is not None, pager.next_link() is not None
        # Only a pager tells a leading record from a subject above related items, or records from sections.
        is_leading = not any(template.has_headings([peer]) for peer in peers)
        if (is_leading or _is_section(root, inside)) and not (has_numbers or has_next):
            return None
        subject = PageSubject(page.document, body, listing)
        is_listing = subject.is_listing(has_numbers=has_numbers, has_next=has_next)
        return Item(root, peers, True) if is_listing else None

    def _candidates(self) -> Iterator[Item]:
        elements = [node for node in self._held if is_element(node) and node.closest("head") is None]
        elements.sort(key=lambda element: -weight(self._held[element]))
        for root in elements[:_ELEMENTS_TRIED]:
            if peers := SimilarRecords([root], self._held, self._shown).members(self._page.page.root) - {
                root
            }:
                yield from self._item(root, peers)

    def _item(self, root: Element, peers: set[Element]) -> Iterator[Item]:
        inside, run = self._within([root]), _run(root, peers)
        is_run = any(peer.parent == root.parent for peer in peers) and len(self._within(run)) > len(inside)
        inside = self._within(run) if is_run else inside
        if 2 * len(inside) <= len(self._shown) or self._is_subject_elsewhere(root, inside):
            return
        # Another record may share some of the example's values, as a return match does.
        if not is_run and any(inside.keys() < self._held.get(peer, {}).keys() for peer in peers):
            return
        # One value in a row of facts has peers too, but they are other facts.
        has_title = any(_is_title(root, *field) for field in inside.items())
        if _is_one_place(inside) and not has_title:
            return
        starts = {root, *peers}
        nodes = {start: _run(start, starts) if is_run else [start] for start in starts}
        template = ItemTemplate(nodes[root], list(inside.values()))
        copies = sum(template.fits(nodes[peer]) for peer in peers)
        if copies < ListingCost.SHARE_OF_COPIES * len(peers):
            return
        is_plain = copies > 2 and len(inside) == len(self._shown) and not _is_one_place(inside)
        is_plain = is_plain and not self._is_in_page_title(inside)
        listed = {node for own in nodes.values() for node in own}
        yield Item(root, peers, not _is_section(root, inside) and (is_plain or self._is_main_part(listed)))

    def _within(self, nodes: Sequence[Node]) -> dict[str, Occurrence]:
        """The best occurrence of each field that shows in these nodes."""
        inside: dict[str, Occurrence] = {}
        for name, occurrences in self._shown.items():
            if own := next((o for o in occurrences if _is_in(o.node, nodes)), None):
                inside[name] = own
        return inside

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

    def _is_main_part(self, items: set[Node]) -> bool:
        """By the amount of text. Links outside the items are navigation."""
        listed = total = 0
        for element in self._page.page.root.iter_elements():
            size = sum(len(node.text.strip()) for node in element if is_text_node(node))
            if size and element.closest(_NOT_CONTENT) is None:
                is_listed = _is_in(element, items)
                total += size * (is_listed or element.closest("a") is None)
                listed += size * is_listed
        return listed > ListingCost.MAIN_PART_ABOVE * total

    def _is_group(self, outer: Item, inner: Item) -> bool:
        """Whether one is a row or a section of items such as the other."""
        fields = self._held[inner.root].keys()
        return (
            outer.root in inner.root.ancestors
            and len(inner.peers) > len(outer.peers)
            and (len(fields) > 2 or fields == self._held[outer.root].keys())
            and any(
                outer.root in peer.ancestors and self._held.get(peer, {}).keys() != fields
                for peer in inner.peers
            )
            and not self._is_spread(outer.root, inner)
        )

    def _is_spread(self, record: Element, part: Item) -> bool:
        """Whether some value shows only in the part's peers, as one team's name does beside the other's."""
        places = ([o.node for o in own if _is_in(o.node, [record])] for own in self._shown.values())
        return any(nodes and all(_is_in(node, part.peers) for node in nodes) for nodes in places)


def _is_part(item: Item, record: Item) -> bool:
    """Whether its peers include other values of the same record, as a brand is to a title."""
    own = next((node for node in item.root.ancestors if node == record.root or node in record.peers), None)
    others = (peer for peer in item.peers if peer.attr("class") != item.root.attr("class"))
    return own is not None and any(own in peer.ancestors for peer in others)


def _run(start: Element, starts: Container[Node]) -> list[Node]:
    """An item with no element of its own runs up to the next."""
    return [start, *islice(takewhile(lambda node: node not in starts, start.next_siblings), _LONGEST_RUN)]


def _is_in(node: Node, holders: Container[Node]) -> bool:
    return any(own in holders for own in (node, *node.ancestors))


def _is_one_place(inside: dict[str, Occurrence]) -> bool:
    """A link's text and its address count as one."""
    return len({o.element.closest("a") or o.element for o in inside.values()}) == 1 and (
        sum(o.is_visible for o in inside.values()) < 2
    )


def _opens(element: Element, root: Element) -> bool:
    return root.text.strip().startswith(element.text.strip())


def _is_section(root: Element, inside: dict[str, Occurrence]) -> bool:
    """A box that opens with a heading which nobody asked for may be a section, and the heading its label."""
    heading = root.select_one(_ANY_HEADING)
    has_title = any(_is_title(root, *field) for field in inside.items())
    return not has_title and heading is not None and _opens(heading, root)


def _is_title(root: Element, name: str, occurrence: Occurrence) -> bool:
    """Whether a value is what its item is known by: its heading, its opening link, or named as the field."""
    element = occurrence.element
    opens = element.closest("a") is not None and _opens(element, root)
    is_named = FieldHints(name).is_named_by(element.attr("class") or "")
    return opens or is_named or element.closest(_ANY_HEADING) is not None
