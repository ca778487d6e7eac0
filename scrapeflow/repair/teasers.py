"""Knows the other records that a detail page shows, as under "You may also like"."""

from functools import lru_cache
from itertools import islice

from scrapeflow.learn.paths.siblings import has_words
from scrapeflow.markup.dom import Element, is_element

_LEVELS = 5
_LONGEST = 400
_LEAST_TITLE = 8


def is_in_teaser(element: Element) -> bool:
    """Whether it is in one of several like items, which begin with a link or stand in an <aside>."""
    line = filter(is_element, (element, *islice(element.ancestors, _LEVELS)))
    return any(own in _teasers_in(own.parent, own.tag) for own in line if is_element(own.parent))


@lru_cache(10_000)
def _teasers_in(parent: Element, tag: str) -> list[Element]:
    items = [own for own in islice(parent, 40) if is_element(own) and own.tag == tag]
    teasers = list(filter(_is_teaser, items))
    # One with a very short title is known by its class.
    classes = {own.attr("class") for own in teasers} - {None}
    found = [own for own in items if own in teasers or own.attr("class") in classes]
    return found if len(teasers) > 1 and len(found) == len(items) else []


@lru_cache(10_000)
def _is_teaser(item: Element) -> bool:
    if item.closest("aside") is not None and item.tag != "aside" and len(item.text) < _LONGEST:
        return sum(map(has_words, item)) > 1
    links = (own for own in item.iter_elements(include_self=True) if own.tag == "a" and has_words(own))
    if (link := next(links, None)) is None or (link.attr("href") or "#").startswith("#"):
        return False
    text, title = "".join(item.text.split()), "".join(link.text.split())
    has_more = text != title or sum(map(has_words, link)) > 1
    return (
        len(text) < _LONGEST and text.startswith(title) and len(title.encode()) >= _LEAST_TITLE and has_more
    )
