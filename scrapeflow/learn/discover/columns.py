"""Says which of the aligned parts of a listing's records hold values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import mean
from typing import Literal

from scrapeflow.learn.discover.boxes import EMPHASIS, ElementBox
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.labelled_texts import labelled_patterns
from scrapeflow.learn.discover.labels import Labels, opening_label
from scrapeflow.learn.discover.slots import Slot, aligned
from scrapeflow.learn.discover.typed_values import is_price
from scrapeflow.learn.discover.word_forms import are_forms
from scrapeflow.learn.paths.names import name_cost
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import NameCost
from scrapeflow.markup.dom import is_text_node

_VALUE_ATTRIBUTES = ("content", "aria-label", "title", "class")
_LEAST_SHARE = 0.1
_LEAST_BODY = 150
_TEXT_BLOCKS = frozenset("p ul ol blockquote pre table".split())


@dataclass(eq=False)
class AlignedColumn:
    slot: Slot
    kind: Literal["text", "link", "image", "attribute"]
    anchor: Slot | None
    """The slot itself or the nearest around it that has a label."""
    without: list[Slot] = field(default_factory=list)
    """The children whose text is no part of the value."""
    opening: str | None = None
    """A label with which all its texts begin."""
    pattern: str | None = None
    """Finds the value, if its texts have further labels and values."""
    attribute: str = ""
    """That which holds the value, for the kind "attribute"."""

    def text_of(self, box: ElementBox) -> str:
        return (box.element.attr(self.attribute) or "") if self.attribute else box.text

    @property
    def label(self) -> str | None:
        return self.opening or (self.anchor.label.text if self.anchor and self.anchor.label else None)


def _varies(texts: list[str]) -> bool:
    return len({text.casefold() for text in texts}) > max(1, len(texts) / 5)


def has_raised_cents(box: ElementBox) -> bool:
    """Whether it is a price whose last two digits have an element of their own and no mark before them."""
    cents = [own for own in box.walk() if own is not box and re.fullmatch(r"\d\d", own.own_text)]
    return (
        bool(cents) and is_price(box.text) and re.search(rf"\d{cents[-1].own_text}\D*$", box.text) is not None
    )


def _beside_price(boxes: list[ElementBox]) -> set[ElementBox]:
    """Where each box is one price but for a former price and words for screen readers, those children."""
    others = {own for box in boxes for own in box.children if own.is_struck or own.is_for_screen_readers}
    if not any(own.is_struck for own in others):
        return set()
    rests = (box.own_text + "".join(own.text for own in box.children if own not in others) for box in boxes)
    return others if all(map(is_price, rests)) else set()


def _is_one_amount(price: ElementBox) -> bool:
    """The currency sign and the cents may have elements of their own, but so may a second number."""
    numbers = sum(bool(re.search(r"\d", part)) for part in price.texts)
    return numbers == 1 or re.search(r"\d[.,]\d\d\D*$", price.text) is not None or has_raised_cents(price)


def _is_styled_words(slot: Slot) -> bool:
    """Words that are styled one by one are still one text."""
    is_bare = slot.is_list and slot.first.tag == "span" and not slot.first.classes
    return is_bare and all(" " not in box.text for box in slot.every)


def _without_separators(items: Slot) -> Slot:
    """Where an item holds the bar or comma that sets it off from the next, the element beside that."""
    marks = "".join(box.own_text for box in items.every)
    if not marks or re.search(r"\w", marks) or any(len(box.children) != 1 for box in items.every):
        return items
    boxes = {number: [box.children[0] for box in own] for number, own in items.boxes.items()}
    return replace(items, first=items.first.children[0], boxes=boxes)


def _shared_label(boxes: list[ElementBox]) -> str | None:
    """That with which they all begin. In titles, such words name a series."""
    openings = {opening_label(box.text) for box in boxes}
    is_title = any(box.tag in ("a", "h2", "h3") for box in islice(boxes[0].lineage(), 2))
    is_pair = all(len(box.texts) <= 2 for box in boxes)
    return openings.pop() if len(openings) == 1 and is_pair and not is_title else None


def _is_regular(child: Slot, parents: list[ElementBox]) -> bool:
    """Whether it is a named part that stands once in most of them."""
    return bool(child.first.classes) and len(child.every) == len(child.boxes) > len(parents) / 2


def is_opening_code(child: Slot, parents: int) -> bool:
    """Whether each parent begins with a number of its own in bold, and then with a sign such as a dash."""
    opens = (
        box.parent and re.match(rf"{re.escape(box.text)}\s+[-–—·|•]\s", box.parent.text)
        for box in child.every
    )
    codes = {box.text for box in child.every if re.fullmatch(r"\S*\d\S*", box.text)}
    return len(codes) == parents and all(opens)


def _is_body(boxes: list[ElementBox], children: list[Slot]) -> bool:
    """Whether each is a post's text, which has paragraphs, quotes and lists in no fixed number or order."""
    counts = {sum(own.tag == "p" and not own.classes for own in box.children) for box in boxes}
    if len(counts) < 2 or max(counts) < 2 or mean(box.size for box in boxes) < _LEAST_BODY:
        return False
    usual = (own.first for own in children if 2 * len(own.boxes) > len(boxes))
    return all(box.tag in _TEXT_BLOCKS or (box.classes and box.tag not in HEADINGS) for box in usual)


def _is_in_sentence(box: ElementBox) -> bool:
    """Whether its parent's own words stand directly before and after it."""
    sides = (next(iter(own), None) for own in (box.element.previous_siblings, box.element.next_siblings))
    return all(is_text_node(node) and re.search(r"[^\W\d]{2}", node.data) for node in sides)


def _labelled_columns(
    slot: Slot, anchor: Slot | None, children: list[Slot], patterns: dict[str, str]
) -> Iterator[AlignedColumn]:
    """For the labels whose values have no element of their own."""
    in_elements = {own.label.text: len(own.boxes) for own in children if own.label}
    for label, pattern in patterns.items():
        if in_elements.get(label, 0) < sum(label in box.text for box in slot.every):
            yield AlignedColumn(slot, "text", anchor, opening=label, pattern=pattern)


def _is_leading_label(child: Slot) -> bool:
    """Whether it is the label by which its parent is known, and stands before the value."""
    label = child.parent.label if child.parent else None
    return label is not None and all(
        box.text == label.text and box.parent and box.parent.text.startswith(box.text) for box in child.every
    )


class Aligner:
    def __init__(self, records: list[RecordBoxes]) -> None:
        self._records = records
        self._labels = Labels(records)
        boxes = (box for record in records for top in record for box in top.walk())
        self._in_sentences = {(box.tag, box.classes) for box in boxes if box.classes and _is_in_sentence(box)}

    def columns(self) -> list[AlignedColumn]:
        """In the page's order."""
        heads = Slot(self._records[0][0], None, {n: record[:1] for n, record in enumerate(self._records)})
        tails = aligned([(n, record[1:]) for n, record in enumerate(self._records)], self._labels)
        found = self._merged([column for slot in (heads, *tails) for column in self._columns(slot, None)])
        least = max(_LEAST_SHARE * len(self._records), 2 if len(self._records) > 4 else 1)
        return [column for column in found if len(column.slot.boxes) >= least]

    def _columns(self, slot: Slot, anchor: Slot | None) -> Iterator[AlignedColumn]:
        anchor = slot if slot.label else anchor
        boxes, tag = slot.every, slot.first.tag
        if slot.is_list:
            slot = _without_separators(slot)
            boxes = slot.every
            lists = [" ".join(box.text for box in own) for own in slot.boxes.values()]
            if slot.label or _varies([b.text for b in boxes]) or (slot.first.link_size and _varies(lists)):
                yield AlignedColumn(slot, "text", anchor)
            return
        if tag == "img":
            yield AlignedColumn(slot, "image", anchor)
        children = aligned([(number, own[0].children) for number, own in slot.boxes.items()], self._labels)
        for child in children:
            child.parent = slot
        patterns = labelled_patterns(boxes)
        yield from _labelled_columns(slot, anchor, children, patterns)
        text = None if patterns else self._text_column(slot, anchor, children)
        if text:
            yield text
        elif tag == "time" and all(box.element.attr("datetime") for box in boxes):
            yield (text := AlignedColumn(slot, "attribute", anchor, attribute="datetime"))
        if tag == "a":
            yield AlignedColumn(slot, "link", anchor)
        yield from self._attribute_columns(slot)
        for child in children:
            is_apart = not text or (child in text.without and not child.first.is_for_screen_readers)
            # Within a sentence, a link is worth having only if every record has it.
            if is_apart or (not child.is_list and len(child.boxes) > 0.8 * len(boxes)):
                yield from (c for c in self._columns(child, anchor) if is_apart or c.kind != "text")

    def _attribute_columns(self, parent: Slot) -> Iterator[AlignedColumn]:
        """The children without text that most records have once, and that differ in an attribute."""
        slots: dict[str, Slot] = {}
        for number, (own, *_) in parent.boxes.items():
            for box in own.blanks:
                name = min(sorted(box.classes), key=lambda name: (name_cost(name), -len(name)))
                slots.setdefault(name, Slot(box, None)).boxes.setdefault(number, []).append(box)
        for name, slot in slots.items():
            is_regular = len(slot.every) == len(slot.boxes) > 0.6 * len(self._records)
            for attribute in _VALUE_ATTRIBUTES if is_regular and name_cost(name) < NameCost.LAYOUT else ():
                values = {box.element.attr(attribute) for box in slot.every}
                if all(values) and len(values) > 1 + (attribute == "class"):
                    yield AlignedColumn(slot, "attribute", None, attribute=attribute)
                    break

    def _text_column(self, slot: Slot, anchor: Slot | None, children: list[Slot]) -> AlignedColumn | None:
        """The slot as one value, unless its values are those of its children."""
        boxes = [box for box in slot.every if box.size]
        texts, column = [box.text for box in boxes], AlignedColumn(slot, "text", anchor)
        is_own_label = column.label and all(are_forms(text, column.label) for text in texts)
        if is_own_label or all(map(self._labels.is_label, boxes)):
            return None
        inner = [child for child in children if any(box.size for box in child.every)]
        own_texts = [box.own_text for box in boxes if re.search(r"\w", box.own_text)]
        if opening := _shared_label(boxes):
            return replace(column, opening=opening)
        current = [own for own in inner if not own.first.is_struck]
        has_own_element = not own_texts and len(current) == 1 and len(current[0].boxes) == len(boxes)
        if not has_own_element and (former := _beside_price(boxes)):
            return replace(column, without=[own for own in children if own.first in former])
        if not inner:
            return column if own_texts else None
        if all(map(_is_styled_words, inner)):
            return column
        if slot.parent and _is_body(boxes, inner):
            return replace(column, without=[own for own in inner if _is_regular(own, boxes)])
        if all(map(is_price, texts)) and any(len(box.texts) > 1 for box in boxes):
            if all(map(_is_one_amount, boxes)):
                return column
        # Commas between its children differ in number, and are no value.
        words = [" ".join(re.findall(r"\w+", text)) for text in own_texts]
        if not _varies(words) and not (own_texts and all(map(_is_leading_label, inner))):
            return None
        return replace(column, without=[own for own in children if self._stands_apart(own, len(boxes))])

    def _stands_apart(self, child: Slot, parents: int) -> bool:
        """Whether a child is a value beside its parent's own text, and not some words of it."""
        first, boxes = child.first, [box for box in child.every if box.size]
        if first.is_struck and boxes and all(is_price(box.text) for box in boxes):
            return True
        if boxes and all(is_price(box.text) and box.parent and not box.parent.own_text for box in boxes):
            # A reduced price has an element where the others are bare.
            return False
        if is_opening_code(child, parents) or _is_leading_label(child):
            return True
        if not boxes or (first.tag in EMPHASIS and not first.classes and not child.label):
            return bool(boxes) and all(map(self._labels.is_label, boxes))
        if all(box.parent and box.size == box.parent.size for box in boxes):
            # Only some records make a link of the value.
            return False
        if first.tag in HEADINGS or first.tag in ("div", "ul", "dl", "table", "time"):
            return True
        # What marks words within some text marks them at a text's edge too, as a search does with its query.
        at_edge = (first.tag, first.classes) not in self._in_sentences and all(
            box.parent and (box.parent.text.startswith(box.text) or box.parent.text.endswith(box.text))
            for box in boxes
        )
        is_regular = len(child.boxes) > 0.8 * parents and first.tag == "a"
        return (at_edge or is_regular) and not child.is_list and _varies([box.text for box in boxes])

    def _merged(self, columns: list[AlignedColumn]) -> list[AlignedColumn]:
        """Joins the columns that are one named element, which some records wrap in another."""
        kept: list[AlignedColumn] = []
        by_key: dict[object, list[AlignedColumn]] = {}
        for column in columns:
            slot, names = column.slot, list[object]()
            for box in slot.first.lineage():
                names += [box.tag, box.classes]
                if box.classes or box.tag in HEADINGS or box.tag == "td":
                    break
            is_struck = any(box.is_struck for box in slot.first.lineage())
            key = column.kind, column.label, slot.is_list, is_struck, *names
            alike = by_key.setdefault(key, [])
            if earlier := next((own for own in alike if own.slot.boxes.keys().isdisjoint(slot.boxes)), None):
                earlier.slot = replace(earlier.slot, boxes=earlier.slot.boxes | slot.boxes)
                earlier.without += column.without
            else:
                kept.append(column)
                alike.append(column)
        return kept
