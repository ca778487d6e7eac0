"""Whether the label or the names of a place in a page are those of a field."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from scrapeflow.config.chains import ChainNode
from scrapeflow.learn.locate.embedded import keys_in
from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.names import HEADING_NAMES, name_cost, words_of
from scrapeflow.learn.paths.siblings import LONGEST_LABEL
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import NameCost
from scrapeflow.markup.dom import Element, is_element
from scrapeflow.repair.labels import label_of
from scrapeflow.repair.records import PageRecords

NAMED_ABOVE = 0.55
_PROPERTIES = ("itemprop", "property", "name", "rel", "slot", "data-label")
_VALUE_ATTRIBUTES = (None, "content", "datetime", "value", "href", "src")
_OWN_VALUE = ("name", "text", "value")
_LINK_NAMES = ("url", "link", "href")
_PICTURE_NAMES = ("image", "img", "picture", "photo", "thumbnail")
_DECLARED_ABOVE = 0.75
_HEADING_OF_RECORD = 0.8
_LINK_OF_RECORD = 0.4
_QUOTED = re.compile(r"""(?:[.)] ?[=,] ?)(?:'([^']+)'|"([^"]+)")""")
_NAME_IN_PATH = re.compile(
    r"""(?:(?<![/.])[.#]|(?:class|id|itemprop|property|name|testid)\W{1,4})([^\W\d][\w:-]*)"""
)
_PREDICATE = re.compile(r"\[.*?\]+")
_ENDS_IN_HEADING = re.compile(r"\bh[1-6]\b[^\s/]*([\s/>]+(a|span|text\(\))\S*)?$")
_BY_READERS = "[itemtype$='/Comment'], [itemtype$='/Review']"
_PER_KEY = 0.7
"""The author of a review is not the author."""
_PER_LEVEL = 0.85
_IN_COMPOUND = 0.4
"""A compound may name the same thing more exactly, or another: "bedrooms" are not "rooms"."""


def _is_same_word(one: str, other: str) -> bool:
    """Or one of them with an ending."""
    short, long = sorted((one, other), key=len)
    return one == other or (len(short) > 3 and long.startswith(short) and len(long) - len(short) < 3)


@lru_cache(50_000)
def name_match(names: tuple[str, ...], text: str) -> float:
    """From 0 to 1. The last word counts most: "product price" is a price, and "price note" is not."""
    words, best = words_of(text), 0.0
    for own in filter(None, map(words_of, names)):
        if any(_is_same_word(own[-1], word) for word in words):
            shared = sum(any(_is_same_word(word, other) for other in own) for word in words)
            ends_alike = _is_same_word(own[-1], words[-1])
            best = max(best, 0.3 + 0.3 * ends_alike + 0.4 * min(shared / max(len(words), len(own)), 1))
        elif len(own[-1]) > 5 and any(own[-1] in word for word in words):
            best = max(best, _IN_COMPOUND)
    return best


def _names_in(chain: ChainNode) -> Iterator[str]:
    path = chain.path or ""
    yield from map("".join, _QUOTED.findall(path))
    for name in _NAME_IN_PATH.findall(path)[-1:]:
        if name_cost(name) < NameCost.LAYOUT:
            yield " ".join(_without_own_value(words_of(name)))
    for node in chain.filters:
        argument = node.arguments[0] if node.arguments else None
        if node.filter == "regex" and isinstance(argument, str):
            yield re.sub(r"\\.|\(.*", " ", argument.removeprefix("(?m)"))
        elif isinstance(argument, dict) and "path" in argument:
            keys = _without_own_value(keys_in(str(argument["path"])))
            yield from (key for key in keys[-1:] if key not in _OWN_VALUE)


def _without_own_value(words: Sequence[str]) -> Sequence[str]:
    """`author.name` and `price-value` are the author and the price."""
    return words[:-1] if words[1:] and words[-1] in _OWN_VALUE else words


def _properties_of(element: Element) -> list[str]:
    """Its attributes that may say what it is: the usual ones, and `data-` ones with a single name."""
    is_name = re.compile(r"[\w-]+").fullmatch
    own = (name for name in element.attrs if name.startswith("data-") and is_name(element.attr(name) or ""))
    return [*_PROPERTIES, *own]


class Names:
    """A field's own name and, unless `name_only`, the labels and the last name in its old path."""

    def __init__(self, name: str, chain: ChainNode, records: PageRecords, *, name_only: bool = False) -> None:
        self._names = (name, *(() if name_only else _names_in(chain)))
        was_heading = not name_only and bool(_ENDS_IN_HEADING.search(_PREDICATE.sub("", chain.path or "")))
        self._is_heading = was_heading or name.lower() in HEADING_NAMES
        self._is_link, self._is_picture = name.lower() in _LINK_NAMES, name.lower() in _PICTURE_NAMES
        self._is_page = records.are_pages

    def in_words(self, text: str) -> float:
        return name_match(self._names, text)

    def match(self, occurrence: Occurrence) -> float:
        """From 0 to 1."""
        best = max(*self._declarations(occurrence), *self._hints(occurrence), 0.0)
        return best * self._share_of_own(occurrence)

    def is_declared(self, occurrence: Occurrence) -> bool:
        """Whether the page itself says that this is the field. A class or an id only hints."""
        best = max(self._declarations(occurrence), default=0.0)
        return best * self._share_of_own(occurrence) > _DECLARED_ABOVE

    def is_heading(self, occurrence: Occurrence) -> bool:
        """Whether the field is its record's heading, and this is the whole of a heading in a listing."""
        return not self._is_page and self._heading_of(occurrence) not in (None, "part")

    def is_own_address(self, occurrence: Occurrence) -> bool:
        """Whether the field is its record's link or picture, and this is a heading's link or a picture."""
        element, headings = occurrence.element, ",".join(HEADINGS)
        if self._is_link and occurrence.attribute == "href":
            return (
                not self._is_page and (element.closest(headings) or element.select_one(headings)) is not None
            )
        return self._is_picture and not self._is_page and element.tag == "img"

    def _share_of_own(self, occurrence: Occurrence) -> float:
        """Less than 1 in a reader's comment or review, unless the page is that review."""
        item = occurrence.element.closest(_BY_READERS) if self._is_page else None
        return _PER_KEY if item is not None and item.select_one("h1") is None else 1.0

    def _declarations(self, occurrence: Occurrence) -> Iterator[float]:
        if occurrence.embeddings:
            keys = _without_own_value(occurrence.embeddings[0].keys)
            levels = len(keys) - 1 + occurrence.embeddings[0].is_aside
            yield self.in_words(keys[-1]) * _PER_KEY**levels if keys else 0.0
        elif occurrence.attribute in _VALUE_ATTRIBUTES:
            element = occurrence.element
            yield self.in_words(label_of(occurrence, only_marked=True))
            yield self._in_attributes(element, _properties_of(element))
            yield float(self._heading_of(occurrence) == "h1")

    def _hints(self, occurrence: Occurrence) -> Iterator[float]:
        if occurrence.attribute not in _VALUE_ATTRIBUTES:
            yield self.in_words((occurrence.attribute or "").removeprefix("data-"))
        elif not occurrence.embeddings:
            yield self.in_words(label_of(occurrence))
            yield self.in_words(occurrence.text[: occurrence.start][-LONGEST_LABEL:])
            yield _HEADING_OF_RECORD * bool(self._heading_of(occurrence) and not self._is_page)
            # A record without a heading is named by the text of its link.
            is_link_text = not occurrence.attribute and occurrence.element.closest("a[href]") is not None
            yield _LINK_OF_RECORD * (self._is_heading and is_link_text and not self._is_page)
            line = filter(is_element, (occurrence.element, *islice(occurrence.element.ancestors, 3)))
            for level, element in enumerate(line):
                yield (
                    self._in_attributes(element, (*_properties_of(element), "id", "class"))
                    * _PER_LEVEL**level
                )

    def _heading_of(self, occurrence: Occurrence) -> str | None:
        """The tag of the heading that this is, if the field is likely to be one."""
        heading = occurrence.element.closest(",".join(HEADINGS)) if self._is_heading else None
        if (
            heading is None
            or occurrence.attribute
            or 2 * len(occurrence.text.split()) <= len(heading.text.split())
        ):
            return None
        return heading.tag if heading.text.split() == occurrence.text.split() else "part"

    def _in_attributes(self, element: Element, attributes: Sequence[str]) -> float:
        names = (name for key in attributes for name in (element.attr(key) or "").split())
        return max(map(self.in_words, names), default=0.0)
