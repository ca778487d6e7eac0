"""Paths to a value by the words beside it."""

import re
from collections.abc import Iterator
from itertools import islice

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.sibling_records import SiblingRecord
from scrapeflow.learn.paths.siblings import (
    LONGEST_LABEL,
    elements_among,
    has_words,
    label_tests,
    normalized,
    steps_forward,
)
from scrapeflow.learn.paths.steps import HEADINGS, tag_step
from scrapeflow.learn.paths.structure import CandidatePath, PathLabel, StructurePaths, elements_up_to
from scrapeflow.learn.weights import LabelCost, NameCost
from scrapeflow.markup.dom import Element, Node, is_element, is_text_node
from scrapeflow.markup.xpath.tokens import xpath_string

_LEVELS_TRIED = 6
_MOST_TEXTS_BETWEEN = 5
_LABEL_IN_TEXT = re.compile(r"[^\W\d][^:：\n]{1,30}[:：#]")
_LAST_WORDS = re.compile(r"(?:[^\W\d]+ ){0,2}[^\W\d]+ ?[:：#]?(?=\W*$)")

_Way = tuple[str, float, bool, PathLabel | None]
"""A path, its cost, whether it is specific, and its label."""


def label_of(node: Node) -> PathLabel:
    text = normalized(node)
    # The class also marks badges, whose text is a value.
    has_class = is_element(node) and "label" in (node.attr("class") or "").lower() and not text[:1].isdigit()
    is_tagged = has_class or (is_element(node) and node.tag in ("th", "dt", "label"))
    return PathLabel(text, is_tagged or text.rstrip().endswith((":", "：")))


def _is_icon(node: Node) -> bool:
    """Whether its text is a ligature, which an icon font shows as a picture."""
    if not is_element(node) or not re.fullmatch(r"[a-z\d_]+", normalized(node)):
        return False
    names = (f"{own.tag} {own.attr('class')}" for own in node.iter_elements(include_self=True))
    return any(re.search(r"(?i)icon|symbol", name) for name in names)


def _is_divider(node: Node) -> bool:
    """A lone icon between two like elements, as between the ends of a journey, labels neither."""
    if not _is_icon(node):
        return False
    before, after = (elements_among(islice(own, 8)) for own in (node.previous_siblings, node.next_siblings))
    kinds = [(own.tag, (own.attr("class") or "").split()[:1]) for own in (*before[:1], *after[:1])]
    return len(kinds) == 2 and kinds[0] == kinds[1] and not any(map(_is_icon, (*before, *after)))


class LabelPaths:
    def __init__(self, structure: StructurePaths, root: Node, run: SiblingRecord | None = None) -> None:
        """With a `run`, the record is the root and its later siblings, and the paths lead to those."""
        self._run = run
        self._structure = structure
        self._hints = structure.hints
        self._root = (run and root.parent) or root
        self._anywhere = ".//" if is_element(root) else "//"

    def routes(self, occurrence: Occurrence) -> Iterator[CandidatePath]:
        routes = [*self._by_own_words(occurrence), *self._by_neighbours(occurrence)]
        yield from routes
        if self._run:
            return
        # The same label may stand elsewhere in the page, beside another thing's value.
        around = elements_up_to(occurrence.element, self._root)[1:]
        scopes = [
            step
            for element in around
            for step in self._structure.named(element)[:1]
            if step.cost < NameCost.LAYOUT
        ]
        for route in sorted(routes, key=lambda route: route.cost)[:3]:
            for scope in scopes[:3]:
                path = f"{self._anywhere}{scope.xpath}{route.path.removeprefix('.')}"
                yield route._replace(
                    path=path, cost=route.cost + LabelCost.SCOPE + LabelCost.SCOPE_SHARE * scope.cost
                )

    def _path_to(self, step: str, node: Node) -> str:
        return self._run.path_to(step, node) if self._run else self._anywhere + step

    def _by_neighbours(self, occurrence: Occurrence) -> Iterator[CandidatePath]:
        line: list[Node] = [*elements_up_to(occurrence.node, self._root)[:_LEVELS_TRIED]]
        if is_text_node(occurrence.node):
            line.insert(0, occurrence.node)
        passed = 0
        for holder in line:
            if starts := list(self._ways_to(holder, passed)):
                for way, way_cost in self._ways_down(holder, occurrence):
                    for start, cost, is_specific, label in starts:
                        yield CandidatePath(
                            start + way,
                            cost + way_cost,
                            "label",
                            is_specific and way_cost < LabelCost.SPECIFIC_DESCENT_BELOW,
                            label,
                        )
            passed += sum(1 for _ in islice(filter(has_words, holder.previous_siblings), 3))

    def _by_own_words(self, occurrence: Occurrence) -> Iterator[CandidatePath]:
        """For a text such as "Weight: 3 kg"."""
        if occurrence.attribute:
            return
        node = occurrence.node
        start = "text()" if is_text_node(node) else tag_step(occurrence.element).xpath
        before = occurrence.text[: occurrence.start]
        if (words := _LAST_WORDS.search(before[-60:])) and not self._hints.has_value(words[0]):
            cost = self._cost(words[0], is_marked=False) + LabelCost.WORDS_BEFORE
            yield CandidatePath(
                self._path_to(f"{start}[contains(., {xpath_string(words[0].strip())})]", node), cost, "label"
            )
        opening = _LABEL_IN_TEXT.match(occurrence.text)
        if not opening or (len(before) < opening.end() and not occurrence.is_whole):
            return
        cost = (
            self._cost(opening[0], is_marked=True)
            + LabelCost.OPENING_WORDS
            + LabelCost.FAR_FROM_OPENING * (len(before) > opening.end() + 3)
        )
        if occurrence.is_whole and not self._hints.is_named_by(opening[0]):
            # The example itself begins so: perhaps a label, perhaps a title with a colon.
            cost += LabelCost.MAY_BE_TITLE if self._hints.is_compared else LabelCost.MAY_BE_TITLE_UNCHECKED
        label = xpath_string(opening[0])
        # Of several labels in one text, another may come first on the next page.
        if occurrence.is_whole or not occurrence.separator:
            path = self._path_to(f"{start}[starts-with(normalize-space(), {label})]", node)
            is_specific = cost < LabelCost.SPECIFIC_OPENING_BELOW
            yield CandidatePath(
                path, cost, "label", is_specific, PathLabel(opening[0], True) if is_specific else None
            )
        yield CandidatePath(
            self._path_to(f"{start}[contains(., {label})]", node), cost + LabelCost.ANYWHERE_IN_TEXT, "label"
        )

    def _ways_down(self, holder: Node, occurrence: Occurrence) -> Iterator[tuple[str, float]]:
        if holder == occurrence.node and not occurrence.attribute:
            yield "", 0.0
            return
        ending = f"/{occurrence.last_step}" if occurrence.last_step else ""
        is_all = not occurrence.attribute and holder.text.split() == occurrence.node.text.split()
        if is_all:
            yield "", 0.0
        if not occurrence.attribute:
            yield "//text()", LabelCost.ANY_TEXT_INSIDE
        for descent in self._structure.descents(holder, occurrence.element):
            # A cell of links has one for each of its values.
            is_link = is_all and descent.xpath == "//a"
            yield (
                descent.xpath + ending,
                LabelCost.ONLY_LINKS if is_link else descent.cost + LabelCost.DESCENT,
            )

    def _ways_to(self, holder: Node, passed: int) -> Iterator[_Way]:
        """Paths to the holder from a label among its siblings; `passed` texts inside it precede the value."""
        earlier = list(islice(filter(has_words, holder.previous_siblings), 3))
        for distance, label in enumerate(earlier, passed):
            if distance < _MOST_TEXTS_BETWEEN:
                yield from self._ways_from(label, holder, distance)
        if passed:
            return
        if is_element(holder):
            for label in islice(filter(has_words, holder.next_siblings), 1):
                for start, cost in self._starts(label):
                    if not label.text.rstrip().endswith(":"):
                        # Where other words precede the value, these may be the next value's label.
                        own = None if earlier else label_of(label)
                        yield f"{start}/preceding-sibling::*[1]", cost + LabelCost.AFTER_VALUE, False, own
            yield from self._by_column_header(holder)
        # An icon, or any well-named element, can stand for a label.
        for sibling in islice((s for s in holder.previous_siblings if is_element(s)), 1):
            for named in (*self._structure.named(sibling)[:2], tag_step(sibling)):
                for step, step_cost in steps_forward(sibling, holder):
                    yield (
                        f"{self._path_to(named.xpath, sibling)}/{step}",
                        named.cost + step_cost + LabelCost.ELEMENT_FOR_LABEL,
                        False,
                        None,
                    )

    def _ways_from(self, label: Node, holder: Node, distance: int) -> Iterator[_Way]:
        """`distance` texts stand between the label and the value."""
        gap_cost = LabelCost.NOT_ADJACENT + LabelCost.PER_TEXT_BETWEEN * distance if distance else 0.0
        for start, start_cost in self._starts(label):
            for step, step_cost in steps_forward(label, holder):
                cost = start_cost + step_cost + gap_cost
                yield (
                    f"{start}/{step}",
                    cost,
                    cost < LabelCost.SPECIFIC_BELOW,
                    None if distance else label_of(label),
                )

    def _starts(self, label: Node) -> Iterator[tuple[str, float]]:
        """Paths to a label."""
        text = normalized(label)
        if len(text) > LONGEST_LABEL or text in self._hints.other_values or not re.search(r"[^\W\d]", text):
            return
        if text in self._hints.no_labels:
            return
        if (self._hints.holds_example(text) and not label_of(label).is_marked) or _is_divider(label):
            return
        if not is_element(label):
            cost = self._cost(text, is_marked=False) + LabelCost.TEXT_NODE
            for test, test_cost in label_tests(text):
                yield self._path_to(f"text()[{test.replace('(text(),', '(.,')}]", label), cost + test_cost
            return
        tag = tag_step(label).xpath
        cost = self._cost(text, label_of(label).is_marked)
        if cost > LabelCost.UNMARKED_ABOVE and (tag in ("td", "b", "strong") or tag in HEADINGS):
            cost -= LabelCost.EMPHASIS_BONUS
        inner = [e for e in label.iter_elements() if normalized(e) == text and e != label][-1:]
        # With a blank value, a row of the label's tag has the label's text, and the next row follows it.
        is_nested = is_element(label.parent) and label.parent.tag == tag and not label.select_one(tag)
        own = f"{tag}[not(.//{tag})]" if is_nested else tag
        for test, test_cost in label_tests(text):
            yield self._path_to(f"{own}[{test}]", label), max(cost, LabelCost.CHEAPEST) + test_cost
            for element in inner if test_cost else ():
                path = self._path_to(f"{tag_step(element).xpath}[{test}]", element)
                yield f"{path}/ancestor::{tag}[1]", cost + LabelCost.INNER_ELEMENT
        for named in self._structure.named(label)[:1]:
            yield (
                self._path_to(f"{named.xpath}[{next(label_tests(text))[0]}]", label),
                max(cost, LabelCost.CHEAPEST) + LabelCost.NAMED_ELEMENT,
            )

    def _cost(self, label: str, is_marked: bool) -> float:
        is_marked = is_marked or label.rstrip().endswith((":", "："))
        if self._hints.is_named_by(label):
            return LabelCost.MARKED_FIELD_NAME if is_marked else LabelCost.FIELD_NAME
        if is_marked:
            return LabelCost.MARKED
        # Without a mark it may be a value that the examples happen to share.
        is_like_value = bool(re.search(r"\d|(?: .+){3}", label))
        if self._hints.is_compared:
            return LabelCost.UNMARKED + is_like_value
        return LabelCost.UNMARKED_UNCHECKED + LabelCost.LIKE_VALUE_UNCHECKED * is_like_value

    def _by_column_header(self, cell: Element) -> Iterator[_Way]:
        row = cell.parent
        table = cell.closest("table")
        if self._run or cell.tag != "td" or table is None or not is_element(row):
            return
        above = elements_among(islice(row.previous_siblings, 4)) or table.select(":scope > thead > tr")[::-1]
        headers, cells = elements_among(above[0]) if above else [], elements_among(row)
        if len(headers) != len(cells) or len(cells) < 2:
            return
        header = headers[cells.index(cell)]
        for start, cost in islice(self._starts(header), 1):
            column = f"count(ancestor::table[1]/{start.lstrip('.')[1:]}/preceding-sibling::*) + 1"
            yield (
                f"{start}/../following::tr[1]/*[{column}]",
                cost + LabelCost.COLUMN_HEADER + (header.tag != "th"),
                False,
                None,
            )
