"""Matches each part of a record with the same part of the others."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from scrapeflow.learn.discover.boxes import ElementBox, places_among
from scrapeflow.learn.discover.groups import likeness
from scrapeflow.learn.discover.labels import FixedLabel, Labels
from scrapeflow.learn.discover.typed_values import is_date, is_price
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import ListingScore

_LONGEST_VALUE = 64
_Look = tuple[str, frozenset[str], str]
_Families = list[tuple[int, list[ElementBox]]]
"""Some siblings in each record, with its number."""


@dataclass(eq=False)
class Slot:
    """The same part of several records."""

    first: ElementBox
    label: FixedLabel | None
    boxes: dict[int, list[ElementBox]] = field(default_factory=dict)
    """By the number of their record."""
    is_list: bool = False
    parent: "Slot | None" = None
    siblings: "list[Slot]" = field(default_factory=list)
    """With itself."""
    place: object = None
    """Of its first box among the siblings that look the same."""

    @property
    def every(self) -> list[ElementBox]:
        return [box for own in self.boxes.values() for box in own]

    @property
    def lookalikes(self) -> "list[Slot]":
        """Its siblings with its tag and one of its classes, or like it without any. It is among them."""
        tag, classes = self.first.tag, self.first.classes
        alike = (own for own in self.siblings if own.first.tag == tag)
        return [own for own in alike if own.first.classes == classes or own.first.classes & classes]

    @cached_property
    def has_prices_or_dates(self) -> bool:
        return all(any(_sort_of_value(box)) for box in self.every)


def _folder(box: ElementBox) -> str:
    """`/tag/` of a link to `/tag/oak`. Links to things of one kind share it."""
    found = re.match(r"(?:\w+://[^/]+)?(/[^/]+/).", box.element.attr("href") or "")
    return found[1] if found else ""


def _sort_of_value(box: ElementBox) -> tuple[bool, bool]:
    text = box.text if box.size < _LONGEST_VALUE else ""
    return is_price(text), is_date(text) or box.has_date_in_title


def _is_variant_link(box: ElementBox, other: ElementBox) -> bool:
    """As a `username-coloured` is of a `username`."""
    names = (sorted(pair, key=len) for pair in product(box.classes, other.classes))
    return box.tag == "a" and any(long.startswith(f"{short}-") for short, long in names)


def _fit(box: ElementBox, label: FixedLabel | None, slot: Slot) -> float:
    """How well a box fills a slot; 0 if it can't."""
    other = slot.first
    if box.tag != other.tag or label != slot.label:
        return 0.5 * (label == slot.label and {box.tag, other.tag} <= HEADINGS)
    if label or box.tag in ("td", "th"):
        return 1.0
    if box.is_struck != other.is_struck and _sort_of_value(box)[0]:
        return 0.0
    if len({box.purpose, other.purpose} - {""}) > 1 and not (box.children or other.children):
        return 0.0
    if box.classes == other.classes:
        is_same_sort = any(sort := _sort_of_value(box)) and sort == _sort_of_value(other)
        return 2 + likeness(box, other) + is_same_sort
    if box.classes.isdisjoint(other.classes) and _is_variant_link(box, other):
        return 0.1
    shared, fewest = len(box.classes & other.classes), min(len(box.classes), len(other.classes))
    alike = likeness(box, other)
    return alike if (2 * shared >= fewest if fewest else alike > ListingScore.ALIKE_ABOVE) else 0.0


def aligned(families: _Families, labels: Labels) -> list[Slot]:
    """Gives each of some siblings in each record a slot."""
    lists = _lists(families, labels)
    slots: list[Slot] = []
    for number, siblings in families:
        named = {box: labels.of(box) for box in siblings}
        # Where two records have as many siblings of one look, their order says more than their build.
        places = places_among(siblings, lambda box: (box.tag, box.classes, labels.of(box)))
        fits = [
            (_fit(box, named[box], slot) * (1 + (places[box] == slot.place)), box, slot)
            for box in siblings[:40]
            for slot in slots[:80]
        ]
        chosen: dict[ElementBox, Slot] = {}
        for fit, box, slot in sorted(fits, key=lambda own: -own[0]):
            if fit > 0 and box not in chosen and (slot.is_list or number not in slot.boxes):
                chosen[box] = slot
                slot.boxes.setdefault(number, [])
        for box in siblings:
            label = named[box]
            is_item = label.is_list if label else _look(box) in lists
            open_lists = (s for s in slots if is_item and s.is_list and s.label == label)
            own = chosen.get(box) or next((s for s in open_lists if label or _fit(box, None, s) > 2), None)
            if own is None:
                slots.append(own := Slot(box, label, is_list=is_item, place=places[box]))
            own.boxes.setdefault(number, []).append(box)
    for slot in slots:
        slot.siblings = slots
    return slots


def _look(box: ElementBox) -> _Look:
    return box.tag, box.classes, box.taxonomy


def _lists(families: _Families, labels: Labels) -> set[_Look]:
    """The kinds of sibling that are items of one list, such as tags, and not values in a fixed order."""
    counts: dict[_Look, list[int]] = {}
    unlike, linked = set(), set()
    for _, siblings in families:
        kinds: dict[_Look, list[ElementBox]] = {}
        for box in siblings:
            if box.size and not labels.of(box) and box.tag not in ("td", "th", "dt"):
                kinds.setdefault(_look(box), []).append(box)
        for kind, boxes in kinds.items():
            counts.setdefault(kind, []).append(len(boxes))
            is_mixed = len({(box.purpose, box.is_struck, _sort_of_value(box)) for box in boxes}) > 1
            if is_mixed or any(likeness(boxes[0], box) < 0.7 or len(box.texts) > 2 for box in boxes):
                unlike.add(kind)
            elif len(folders := {_folder(box) for box in boxes}) == 1 < len(boxes) and all(folders):
                linked |= {kind for box in boxes if re.search(r"[^\W\d]", box.text)}
    return {
        kind
        for kind, own in counts.items()
        if kind not in unlike and max(own) > 1 and (len(set(own)) > 1 or kind in linked)
    }
