"""The further elements of records that have several, as a <dt> has its <dd>."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile

from scrapeflow.learn.paths.siblings import elements_among
from scrapeflow.markup.dom import Element, Node, is_element

_LONGEST_TAIL = 6
_USUAL_FROM = 0.8


def tails_of(roots: Sequence[Node]) -> dict[Node, list[Element]]:
    """The siblings after each, if nearly all have such ones, and those are not built like records."""
    firsts = set(filter(is_element, roots))
    gaps = {root: _up_to_next(root, firsts) for root in firsts}
    shapes = Counter(tuple(own.tag for own in gap) for gap in gaps.values())
    usual, count = max(shapes.items(), key=lambda own: own[1], default=((), 0))
    # A page's last record also has what follows the listing.
    tails: dict[Node, list[Element]] = {root: gap[: len(usual)] for root, gap in gaps.items()}
    if count < 2 or sum(len(own) == len(usual) for own in tails.values()) < _USUAL_FROM * len(tails):
        return {}
    alike = sum(_build(root) in map(_build, tails[root]) for root in firsts)
    return {} if 2 * alike > len(firsts) else tails


def _up_to_next(root: Element, firsts: set[Element]) -> list[Element]:
    later = takewhile(lambda node: node not in firsts, root.next_siblings)
    return elements_among(islice(later, 2 * _LONGEST_TAIL))


def _build(element: Element) -> list[str]:
    return [own.tag for own in (element, *elements_among(element))]
