"""The fixed words by which a listing's records name their values."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise, permutations, takewhile
from typing import NamedTuple

from scrapeflow.learn.discover.boxes import ElementBox, places_among
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.word_forms import RecordWords, common_start
from scrapeflow.learn.paths.names import is_layout, words_of
from scrapeflow.learn.paths.siblings import normalized
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.markup.dom import is_element, is_text_node
from scrapeflow.markup.xpath.tokens import xpath_string

_LONGEST = 40
_LEAST_SHARE = 0.3
_Kind = tuple[str, frozenset[str], object]


class FixedLabel(NamedTuple):
    text: str
    test: str
    """The XPath predicate that knows it."""
    tag_before: str | None = None
    """If it is an element before the one that it names, and not a part of that."""
    is_list: bool = False
    """It names all the links that follow it."""
    is_icon: bool = False

    def steps(self, own: list[str]) -> list[str]:
        """To the element that it names, which these XPath steps describe."""
        if self.is_list:
            return [f"a[preceding-sibling::{self.tag_before}[1][{self.test}]]"]
        if self.tag_before:
            return [f"{self.tag_before}[{self.test}]/following-sibling::*[1]"]
        return [f"{step}[{self.test}]" for step in own]


def opening_label(text: str) -> str | None:
    """`Colour:` of `Colour: red`."""
    found = re.match(rf"[^\W\d][^:：\d]{{0,{_LONGEST}}}[:：](?!//)(?=.)", text)
    return found[0] if found else None


def _stem(word: str) -> str:
    """A unit's singular may first show on a later page."""
    return word[:-1] if len(word) > 4 and word.islower() else word


def _unit_words(box: ElementBox) -> list[str]:
    """The words of a short text with one number, as in `3 rooms`, `Area 95 m²` and `2 days ago`."""
    text = " ".join(box.texts) if box.size < _LONGEST and not box.has_date_in_title else ""
    words = re.findall(r"[^\W\d]+", text)
    if not words or len(re.findall(r"\d(?:[\d.,]|\s\d{3}(?!\d))*", text)) != 1:
        return []
    if len(box.texts) > 1:
        # These may be two values, and the unit of one is no label for both.
        return [max(words, key=len)] if len(words) < 3 else []
    return words if len(words) < 4 else []


def _kind(box: ElementBox) -> _Kind:
    """Classes of layout don't count, as they may only draw a line between two values."""
    names = frozenset(name for name in box.classes if not is_layout(name))
    return box.tag, names, box.parent and (box.parent.tag, box.parent.classes)


def _repeated_among(siblings: list[ElementBox]) -> set[_Kind]:
    """Among counts, a further class may only mark a state, as `has-answers` does."""
    counts = Counter(map(_kind, siblings))
    pairs = permutations({_kind(box) for box in siblings[:12] if box.children and _unit_words(box)}, 2)
    varied = {
        kind for plain, marked in pairs if plain[1] and plain[1] < marked[1] for kind in (plain, marked)
    }
    return varied | {kind for kind, count in counts.items() if count > 1}


def _icon_names(box: ElementBox) -> list[str]:
    """The classes of the icon that stands before its one text."""
    icon = box.element.select_one("*") if len(box.texts) == 1 and box.size < 3 * _LONGEST else None
    if icon is None or icon.tag not in ("svg", "i", "span") or icon.text.strip():
        return []
    return [name for name in (icon.attr("class") or "").split() if re.fullmatch(r"[A-Za-z_-]+", name)]


def _telling_icons(boxes: list[ElementBox]) -> set[str]:
    """The classes that set one icon apart from those beside it, and never stand twice there."""
    families: dict[object, list[list[str]]] = defaultdict(list)
    for box in boxes:
        families[box.parent] += filter(None, [_icon_names(box)])
    counts = [Counter(name for names in own for name in names) for own in families.values() if own[1:]]
    once = Counter(name for own in counts for name in own)
    return {name for name in once if once[name] > 1 and all(own[name] < 2 for own in counts)}


def _is_directly_after(box: ElementBox) -> bool:
    """Whether no bare words stand between it and the element before it."""
    between = takewhile(lambda node: not is_element(node), box.element.previous_siblings)
    return not any(is_text_node(node) and re.search(r"[^\W\d]{4}", node.data) for node in between)


def _first_links(families: list[list[ElementBox]]) -> dict[ElementBox, ElementBox]:
    """For each link that follows like links with no words between them, the first of those."""
    firsts: dict[ElementBox, ElementBox] = {}
    for before, box in (pair for own in families for pair in pairwise(own)):
        if before.tag == box.tag == "a" and before.classes == box.classes and _is_directly_after(box):
            firsts[box] = firsts.get(before, before)
    return firsts


def _false_openings(records: list[list[str]]) -> set[str]:
    """Those that share their last word and take turns, as streets do before `No: 5`."""
    by_end: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for number, openings in enumerate(records):
        for opening in openings:
            by_end[opening[:-1].split()[-1]].append((number, opening))
    turns = (set(dict(own).values()) for own in by_end.values() if len(dict(own)) == len(own))
    return {opening for own in turns if len(own) > 2 for opening in own}


def _is_value_of_label(box: ElementBox) -> bool:
    """A value may end in a colon too, as a book's place does in `Published: London : Penguin`."""
    before = box.parent.children[box.order - 1] if box.parent and box.order else None
    if before is None or before.tag != box.tag or not before.text.endswith((":", "：")):
        return False
    return bool(before.classes and box.classes) and before.classes.isdisjoint(box.classes)


def _units_in(boxes: list[ElementBox]) -> list[str]:
    """Only the innermost box of a unit counts, so that no word counts twice."""
    counted = [box for box in boxes if _unit_words(box)]
    around = {outer for box in counted for outer in islice(box.lineage(), 1, None)}
    return [word for box in counted if box not in around for word in _unit_words(box)]


class Labels:
    def __init__(self, records: list[RecordBoxes]) -> None:
        counts = Counter(
            text
            for record in records
            for text in {
                opening_label(box.own_text) or box.own_text
                for top in record
                for box in top.walk()
                if (not box.link_size or box.children) and (box.tag not in HEADINGS or box.size < _LONGEST)
            }
        )
        families = [box.children for record in records for top in record for box in top.walk()]
        self._repeated = {kind for own in families for kind in _repeated_among(own)}
        alike = [[b for top in own for b in top.walk() if _kind(b) in self._repeated] for own in records]
        self._icons = _telling_icons([box for own in alike for box in own])
        self._units = RecordWords(map(_units_in, alike))
        texts = ((box.text for box in own if box.size <= 6 * _LONGEST) for own in alike)
        openings = [list(filter(None, map(opening_label, own))) for own in texts]
        self._openings = RecordWords([[text[:-1].strip() for text in own] for own in openings])
        for text in _false_openings(openings):
            del counts[text]
        self._recurring = {
            text: count
            for text, count in counts.items()
            if count >= max(2, _LEAST_SHARE * len(records) * (text[-1:] not in ":："))
            and re.fullmatch(rf"(?=.*[^\W\d])\D{{1,{_LONGEST}}}", text)
        }
        self._first_links = _first_links(families)
        self._of_lists = {label.text for box in self._first_links if (label := self._label_before(box))}
        boxes = [box for own in alike for box in own]
        self._incidental: set[FixedLabel] = set()
        self._incidental = self._incidental_among(boxes) | self._taking_turns(boxes)

    def _taking_turns(self, boxes: list[ElementBox]) -> set[FixedLabel]:
        """Where records have equally many pairs but far more words for them, as ports beside times."""
        kinds: dict[_Kind, list[ElementBox]] = defaultdict(list)
        for box in boxes:
            if len(box.texts) == 2:
                kinds[_kind(box)].append(box)
        found: set[FixedLabel] = set()
        for pairs in kinds.values():
            labels = {box: self._word(box) for box in pairs}
            words = {label or re.sub(r"[\W\d]", "", box.text) for box, label in labels.items()}
            sizes = set(Counter(box.parent for box in pairs).values())
            if len(sizes) == 1 and len(words) >= 2 * min(sizes) > 2:
                found.update(filter(None, labels.values()))
        return found

    def _incidental_among(self, boxes: list[ElementBox]) -> set[FixedLabel]:
        """Words that a few records have in one place where most have none, as `ago` among older dates."""
        places: dict[FixedLabel | None, list[object]] = defaultdict(list)
        for parent in {box.parent for box in boxes if box.parent}:
            for box, place in places_among(parent.children, _kind).items():
                places[self.of(box)].append(place)
        unlabelled = Counter(places[None])
        rare = {
            label: own[0]
            for label, own in places.items()
            if label and len(set(own)) == 1 and unlabelled[own[0]] > len(own)
        }
        # A colon marks a label, unless several take turns there, as topics do before titles.
        rivals = Counter(rare.values())
        return {label for label, place in rare.items() if label.text[-1] not in ":：" or rivals[place] > 2}

    def is_label(self, box: ElementBox) -> bool:
        """Whether it names what follows it."""
        if not 0 < box.size <= 3 * _LONGEST or (box.tag in ("dt", "th") and box.text not in self._recurring):
            return False
        if box.tag in ("dt", "th"):
            return True
        return box.text[-1] in ":：" and not re.search(r"\d", box.text) and not _is_value_of_label(box)

    def _label_before(self, box: ElementBox) -> ElementBox | None:
        first = self._first_links.get(box, box)
        before = first.parent.children[first.order - 1] if first.parent and first.order else None
        is_named = before and self.is_label(before) and not self.is_label(box) and _is_directly_after(first)
        return before if is_named else None

    def of(self, box: ElementBox) -> FixedLabel | None:
        if before := self._label_before(box):
            test = f"normalize-space()={xpath_string(normalized(before.element))}"
            return FixedLabel(before.text, test, before.tag, box.tag == "a" and before.text in self._of_lists)
        if box.size > 6 * _LONGEST or _kind(box) not in self._repeated:
            return None
        # Only its words tell it from its like.
        if (opening := opening_label(box.text)) and (label := self._opening(opening)):
            return None if label in self._incidental else label
        if box.tag == "td" or box.link_size or (box.parent and self.of(box.parent)):
            return None
        if icon := next((name for name in _icon_names(box) if name in self._icons), None):
            return FixedLabel(
                words_of(icon)[-1], f"*[contains(concat(@class, ' '), '{icon} ')]", is_icon=True
            )
        label = self._word(box)
        return None if label in self._incidental else label

    def _word(self, box: ElementBox) -> FixedLabel | None:
        # A recurring word within a sentence is no label; a search marks its query so.
        parts = box.texts if len(box.texts) == 2 else []
        at_edge = (part for part in parts if box.text.startswith(part) or box.text.endswith(part))
        words = (part for part in at_edge if part in self._recurring)
        # Values recur too, but less often than their label.
        word = max(words, key=lambda own: (self._recurring[own], box.text.startswith(own)), default=None)
        if not (word := word or self._unit(box)):
            return None
        forms = self._units.forms(word)
        stem = common_start(forms) if forms[1:] else _stem(word)
        if (child := next((own for own in box.children if own.text == word), None)) is None:
            return FixedLabel(forms[0], f"contains(., {xpath_string(stem)})")
        # What holds the box holds the word too, but not in a child of its own.
        no_break_spaces = normalized(child.element).partition(word)[0]
        return FixedLabel(
            forms[0], f"*[starts-with(normalize-space(), {xpath_string(no_break_spaces + stem)})]"
        )

    def _opening(self, opening: str) -> FixedLabel | None:
        words = opening[:-1].strip()
        forms = self._openings.forms(words)
        if self._recurring.keys().isdisjoint([opening, *(form + opening[-1] for form in forms)]):
            return None
        # Without its colon the test also knows a plural, which may first show on a later page.
        start = opening if self._openings.begins_another(words) else common_start(forms)
        return FixedLabel(forms[0] + opening[-1], f"starts-with(normalize-space(), {xpath_string(start)})")

    def _unit(self, box: ElementBox) -> str | None:
        """The word that most records have once: `ago`, and not `days`."""
        word = max(_unit_words(box), key=lambda word: (self._units.count(word), len(word)), default=None)
        return word if word and self._units.count(word) > 1 else None
