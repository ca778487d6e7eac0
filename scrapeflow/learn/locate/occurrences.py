"""Every place in a page that shows a value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import plain
from scrapeflow.learn.locate.embedded import Embedding, attribute_values, embedded_values, subject_type
from scrapeflow.learn.locate.value_formats import (
    HAS_DIGIT,
    Scalar,
    TextMatch,
    could_show,
    text_matches,
    with_raised_cents,
)
from scrapeflow.learn.weights import LocationCost
from scrapeflow.markup.dom import Element, Node, Text, is_element, is_text_node
from scrapeflow.values.number_words import is_currency
from scrapeflow.values.urls import resolve

_NOT_VALUES = frozenset(("colspan", "rowspan", "tabindex", "d"))
_PRESENTATION = frozenset(("class", "style", "width", "height"))
_LINK_IN_CODE = re.compile(r"""(?<=['"(])[^'"()\s]+(?=['")])""")
AROUND_CONTENT = (
    "nav,footer,aside,select,noscript,[hidden],[style*='display:none'],[style*='display: none'],"
    + ",".join(
        f"[class*={word} i],[id*={word} i]"
        for word in ("crumb", "related", "similar", "recent", "recommend", "footer")
    )
)
_BETWEEN_PAIRS = re.compile(r"[:：][^:：\n]*?( ?[|;,·•] | [-–—/] )[^\W\d][\w .]{0,24}[:：] ")
_LONGEST_PRICE = 24
_MARKUP_PER_LETTER = 8
"""Elements with more source text than this, for each letter of the longest example, are not read whole."""


class ValueText(NamedTuple):
    """A text that one path can give: an element's, a text node's or an attribute's."""

    node: Element | Text
    attribute: str | None
    text: str
    is_composite: bool = False
    embeddings: tuple[Embedding, ...] = ()


@dataclass(frozen=True)
class Occurrence:
    node: Element | Text
    attribute: str | None
    text: str
    match: TextMatch
    embeddings: tuple[Embedding, ...] = ()
    """For a value in a script's JSON, the ways to it."""

    @property
    def start(self) -> int:
        return self.match.start

    @property
    def is_whole(self) -> bool:
        return self.match.end - self.start == len(self.text)

    @property
    def is_visible(self) -> bool:
        return not self.attribute and not self.embeddings and self.element.tag != "title"

    @property
    def has_label(self) -> bool:
        return self.text[: self.start].rstrip(" $£¥€").endswith((":", "："))

    @cached_property
    def is_money(self) -> bool:
        """Whether a currency stands beside the number, perhaps in an element of its own."""
        number = re.search(r"\d(?:.*\d)?", self.text[self.start : self.match.end])
        if number is None:
            return False
        around = self.text
        if self.is_visible and number[0] == self.text and (parent := self.node.parent) is not None:
            around = " ".join(child.text for child in islice(parent, 20))
        word = r"([^\s\d.,:;()/-]*)"
        found = re.search(rf"{word}\.?\s*(?<!\d){re.escape(number[0])}(?!\d)[\s.,-]*{word}", around[:500])
        return found is not None and any(map(is_currency, filter(None, found.groups())))

    @cached_property
    def separator(self) -> str | None:
        """What parts the pairs, if this is one of several as in "Size: M | Colour: red"."""
        text = self.element.text if is_text_node(self.node) and not self.has_label else self.text
        found = _BETWEEN_PAIRS.search(text[:600])
        return found[1] if found else None

    @property
    def element(self) -> Element:
        element = self.node if is_element(self.node) else self.node.parent
        assert is_element(element)
        return element

    @property
    def last_step(self) -> str | None:
        """What leads from the element to the text."""
        if self.match.filters[:1] == ("join",):
            return "/text()"
        return f"@{self.attribute}" if self.attribute else "text()" if is_text_node(self.node) else None

    @cached_property
    def cost(self) -> float:
        """People copy what they see in the page's main part; other copies may be cut short or absent."""
        cost = min(len(self.text) - self.match.end + self.start, 300) / 100
        if not self.is_whole:
            cost += (
                LocationCost.PART_AFTER_LABEL
                if self.has_label
                else LocationCost.PART_OF_KNOWN_FORM
                if self.match.body
                else LocationCost.OTHER_PART
            )
        if self.attribute in _PRESENTATION:
            cost += LocationCost.PRESENTATION
        elif self.attribute:
            cost += LocationCost.BY_ATTRIBUTE.get(self.attribute, LocationCost.OTHER_ATTRIBUTE)
        elif (holder := self.element.closest("h1,h2,h3,a")) is not None:
            # A heading has the thing itself; a link may have a shortened mention of it.
            cost += (
                LocationCost.IN_MAIN_HEADING
                if self.element.closest("h1") is not None
                else LocationCost.IN_LINK
                if holder.tag == "a"
                else LocationCost.IN_HEADING
            )
        cost += LocationCost.WITHOUT_CENTS * self._is_before_cents
        return cost + LocationCost.OUTSIDE_MAIN_CONTENT * self.is_outside_content

    @property
    def _is_before_cents(self) -> bool:
        """Whether it is the whole part of a price, which only a round price equals."""
        if not self.match.filters or not self.is_visible or len(self.text) > _LONGEST_PRICE:
            return False
        price = re.sub(r"\D", "", self.text) + "00"
        around = (holder.text for holder in islice(self.node.ancestors, 2))
        return any(len(text) < 200 and re.sub(r"\D", "", text) == price for text in around)

    @property
    def is_outside_content(self) -> bool:
        return self.element.closest(AROUND_CONTENT) is not None or self._menu is not None

    @cached_property
    def _menu(self) -> Element | None:
        """The long list of links that this is one of."""
        group = self.element.closest("ul,ol,dl") if self.element.closest("a") else None
        return group if group is not None and _is_menu(group) else None

    @property
    def surroundings(self) -> str:
        """The text of its menu, or else of the smallest element that holds a good deal more than this."""
        if self._menu is not None:
            return self._menu.text
        texts = ("".join(holder.text.split()) for holder in self.element.ancestors)
        return next((text for text in texts if len(text) > len(self.text) + 100), "")


def _is_menu(group: Element) -> bool:
    """Judged by its start, since every item of a long list may ask."""
    items = list(islice(group, 40))
    links = [link for item in items if is_element(item) for link in item.select("a")]
    linked, shown = (sum(len("".join(node.text.split())) for node in nodes) for nodes in (links, items))
    return len(links) > 4 and linked > 0.7 * shown


def _has_lines(occurrence: Occurrence) -> bool:
    """If so, a short word before its number is another value and no currency."""
    return "\n" in occurrence.text or occurrence.element.tag == "tr"


def _in_json(text: str, value: Scalar) -> Iterator[TextMatch]:
    for own, way in attribute_values(text):
        for start, end, filters, _ in text_matches(own, value):
            if end - start == len(own):
                typed = [step for step in filters if step != HAS_DIGIT]
                yield TextMatch(0, len(text), ({"from_json": way}, *(typed or ["trim"])))


def _words(node: Node) -> Iterator[str]:
    for child in node:
        yield from child.data.split() if is_text_node(child) else _words(child) if is_element(child) else ()


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


class PageText:
    def __init__(self, page: Page, longest_value: int, locale: str | None = None) -> None:
        self.page, self._locale = page, locale
        self._largest = 1500 + _MARKUP_PER_LETTER * longest_value
        self._occurrences: dict[tuple[type, Scalar], list[Occurrence]] = {}

    @cached_property
    def source_texts(self) -> list[ValueText]:
        """Inner elements come before those around them."""
        source_texts, subject = [], subject_type(self.page.root)
        for element in reversed(list(self.page.root.iter_elements())):
            if element.tag == "script":
                values = reversed(list(embedded_values(element, subject)))
                source_texts += [ValueText(element, None, text, embeddings=ways) for text, ways in values]
            elif element.tag != "style":
                source_texts += self._own_texts(element)
        return source_texts

    def _own_texts(self, element: Element) -> Iterator[ValueText]:
        for name in element.attrs:
            if name not in _NOT_VALUES and (value := element.attr(name)):
                yield ValueText(element, name, " ".join(value.split()))
        parts = [
            child for child in element if (is_element(child) or is_text_node(child)) and child.text.strip()
        ]
        if len(parts) == 1 and is_text_node(parts[0]):
            yield ValueText(element, None, _tidy(plain(element)))
            return
        for part in reversed(parts):
            if is_text_node(part):
                yield ValueText(part, None, " ".join(part.data.split()))
        if len(parts) > 1 and len(element.text) <= self._largest:
            yield ValueText(element, None, _tidy(plain(element)), is_composite=True)

    def occurrences(self, value: Scalar) -> list[Occurrence]:
        """Best first, and otherwise in the page's order."""
        if (key := (type(value), value)) not in self._occurrences:
            found = reversed(list(self._search(value)))
            self._occurrences[key] = sorted(found, key=lambda occurrence: occurrence.cost)
        return self._occurrences[key]

    def _search(self, value: Scalar) -> Iterator[Occurrence]:
        holding: set[Node] = set()
        labelled: set[Node] = set()
        is_link = isinstance(value, str) and re.match(r"https?://[\w.:-]+/", value)
        is_candidate = could_show(value)
        for node, attribute, text, is_composite, embeddings in self.source_texts:
            if is_composite and len(text) <= _LONGEST_PRICE and isinstance(value, int | Decimal):
                spaced = " ".join(_words(node))
                yield from (Occurrence(node, None, spaced, own) for own in with_raised_cents(spaced, value))
            if not is_candidate(text) and not (attribute and (is_link or text.startswith(("{", "[")))):
                continue
            found = list(text_matches(text, value, self._locale))[:8]
            if attribute and not found and isinstance(value, str) and is_link:
                found = list(self._links(attribute, text, value))
            if attribute and text.startswith(("{", "[")):
                found += islice(_in_json(text, value), 8)
            for match in found:
                occurrence = Occurrence(node, attribute, text, match, embeddings)
                # An element around an occurrence adds nothing, unless it brings the value's label.
                brings_label = occurrence.has_label and node not in labelled
                is_whole = occurrence.is_whole and not (match.filters and _has_lines(occurrence))
                if is_composite and node in holding and not is_whole and not brings_label:
                    continue
                yield occurrence
                if occurrence.has_label:
                    labelled.update(node.ancestors)
            if found and not attribute and not embeddings:
                holding.update(node.ancestors)

    def _links(self, attribute: str, text: str, value: str) -> Iterator[TextMatch]:
        """A browser copies a link as a whole address, though the page may hold only its end."""
        spans = [found.span() for found in _LINK_IN_CODE.finditer(text) if "/" in found[0]]
        if attribute in ("href", "src") or (text.startswith(("/", "../")) or attribute == "data-src"):
            spans.insert(0, (0, len(text)))
        for start, end in spans:
            with suppress(BadValue):
                yield from (
                    TextMatch(start, end, (step,)) for step in self._resolvers(text[start:end], value)
                )

    def _resolvers(self, link: str, value: str) -> Iterator[str | dict[str, str]]:
        """The filter that makes this address of the link, if any does."""
        if not re.match(r"[\w/.?]", link) or "[" in link:
            return
        if self.page.base_url and resolve(link, self.page.base_url) == value:
            yield "absolute_url"
        elif len(link) > 1 and value.endswith(link):
            base = resolve("/", value) if link.startswith("/") else value.removesuffix(link)
            if base.count("/") > 2 and resolve(link, base) == value:
                yield {"absolute_url": base}

    def nearest(self, wanted: str) -> str | None:
        """The text most like one that the page lacks."""
        from difflib import get_close_matches

        texts = {source.text.lower(): source.text for source in self.source_texts if source.text}
        short = [text for text in texts if len(text) <= 3 * len(wanted) + 20]
        best = get_close_matches(wanted.lower()[:200], short, n=1, cutoff=0.4) or get_close_matches(
            wanted.lower()[:200], short[:2000], n=1, cutoff=0.0
        )
        return texts[best[0]] if best else None
