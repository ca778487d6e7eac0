"""What a page without structured data says about its one subject: its price, and values after labels."""

from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice, pairwise
from typing import Any, NamedTuple

from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.labels import opening_label
from scrapeflow.learn.discover.naming import name_by_kind
from scrapeflow.learn.discover.prices import proof_against_reductions
from scrapeflow.learn.discover.typed_values import is_price
from scrapeflow.learn.field_names import free_name, snake_case
from scrapeflow.learn.paths.siblings import LONGEST_LABEL, normalized
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.tables.sample import path_in_page
from scrapeflow.learn.trial import Trial
from scrapeflow.markup.xpath.tokens import xpath_string

_FEWEST = 3
_MOST = 40
_LONGEST_VALUE = 200
_TEXTS_BEFORE_PRICE = 8


class Fact(NamedTuple):
    label: str
    value: str
    box: ElementBox
    """That which holds the value."""
    chain: list[Any]


class PageFacts:
    def __init__(self, body: ElementBox, listed: set[ElementBox]) -> None:
        """`listed` are the records of the page's best listing."""
        boxes = list(_content(body))
        self._headline = next((b for b in boxes if b.tag == "h1" and listed.isdisjoint(b.lineage())), None)
        found = [fact for box in boxes for fact in _facts_in(box)]
        # A label that comes again is that of a listing's field.
        counts = Counter(fact.label for fact in found)
        facts = [fact for fact in found if counts[fact.label] == 1]
        # Values of one kind, as in a glossary or a table of populations, are a column.
        is_mixed = len({name_by_kind([fact.value]) for fact in facts}) > 1
        self.facts = facts if is_mixed and _FEWEST <= len(facts) <= _MOST else []
        after = islice(dropwhile(lambda box: box is not self._headline, boxes), 1, None)
        self.price = _opening_price(after, listed | {fact.box for fact in facts})

    def are_listed(self, listed: set[ElementBox]) -> bool:
        """Whether most of these records are only the rows of the facts."""
        holders = {box for fact in self.facts for box in fact.box.lineage()}
        return 2 * len(holders & listed) > len(listed) > 0

    def imports(self, page: Trial) -> dict[str, Any]:
        """`page` has the whole page as its sample."""
        imports: dict[str, Any] = {}
        if self._headline:
            imports["title"] = [path_in_page(page, self._headline.element), "first"]
        if self.price:
            start = [path_in_page(page, self.price.element), "first"]
            imports["price"] = proof_against_reductions(start, [self.price])
        for fact in self.facts:
            if page.matches(fact.chain[0])[0][:1] == [fact.box.element]:
                imports[free_name(snake_case(fact.label), imports)] = fact.chain
        return imports | {free_name("text", imports): ["/*", "one", {"article": "text"}]}


def _content(box: ElementBox) -> Iterator[ElementBox]:
    """In the page's order, without menus, sidebars and a form's captions."""
    yield box
    for child in box.children:
        if child.tag != "label" and not (child.is_aside and child.element.select_one("h1") is None):
            yield from _content(child)


def _facts_in(box: ElementBox) -> Iterator[Fact]:
    """Its children that follow a label, or its own text if that begins with one."""
    is_row = box.tag == "tr"
    for label, value in pairwise(box.children) if len(box.children) == 2 or not is_row else ():
        is_marked = label.tag in ("th", "dt") or label.text.endswith((":", "："))
        is_pair = (len(box.children) == 2 and not box.own_text) or (label.tag, value.tag) == ("dt", "dd")
        if is_pair and is_marked and value.size and value.tag != "th" and _are_short(label.text, value.text):
            test = f"normalize-space()={xpath_string(normalized(label.element))}"
            path = f"//{label.tag}[{test}]/following-sibling::*[1]"
            yield Fact(label.text, value.text, value, [path, "first"])
    is_line = box.own_text and len(box.texts) <= 2 and box.tag in ("li", "p", "div") and not box.link_size
    if is_line and (opening := opening_label(box.text)):
        if _are_short(opening, rest := box.text.removeprefix(opening).strip()):
            test = f"starts-with(normalize-space(), {xpath_string(normalized(box.element)[: len(opening)])})"
            chain = [f"//{box.tag}[not(.//{box.tag})][{test}]", "first", {"regex": r"(?s)[:：]\s*(.*)"}]
            yield Fact(opening, rest, box, chain)


def _are_short(label: str, value: str) -> bool:
    return 0 < len(snake_case(label)) <= LONGEST_LABEL and 0 < len(value) <= _LONGEST_VALUE


def _opening_price(boxes: Iterator[ElementBox], others: set[ElementBox]) -> ElementBox | None:
    """The one price in the first few texts of these, before any other heading, outside the `others`."""
    prices: list[ElementBox] = []
    texts = 0
    for box in boxes:
        if box.tag in HEADINGS or texts > _TEXTS_BEFORE_PRICE or (box in others and box.link_size):
            break
        texts += bool(box.own_text)
        is_apart = others.isdisjoint(box.lineage()) and not any(own.is_struck for own in box.lineage())
        if is_apart and not box.link_size and box.size < _LONGEST_VALUE and is_price(box.text):
            # Of the boxes around one price, the innermost has its name.
            prices = [own for own in prices if own not in box.lineage()] + [box]
    return prices[0] if len(prices) == 1 else None
