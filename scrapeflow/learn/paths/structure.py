"""Paths to a node by the structure around it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from scrapeflow.learn.paths.names import FieldHints
from scrapeflow.learn.paths.steps import HEADINGS, PathStep, named_steps, position_step, tag_step
from scrapeflow.learn.weights import SelectorCost, StructureCost
from scrapeflow.markup.dom import Element, Node, is_element

_ANCHORS_TRIED = 7
_TELLING_TAGS = frozenset("a img time address b strong em i cite code del ins s small dd meta".split())


class PathLabel(NamedTuple):
    """The fixed words that a path or a pattern finds a value by."""

    text: str
    is_marked: bool
    """A colon or its tag says that it is a label."""


class CandidatePath(NamedTuple):
    path: str
    cost: float
    basis: str
    """What it rests on: that of a `PathStep`, or "label", "column" or "data"."""
    is_specific: bool = False
    """It says that the value is this field, whatever else the page holds."""
    label: PathLabel | None = None
    """Only one that stands directly beside the value."""


def ending_in(path: str, step: str | None) -> str:
    """The path with `text()`, `/text()` for those at any depth, or `@name` as its last step."""
    if step is None:
        return path
    if path.startswith("css:"):
        return path + {"text()": "::text", "/text()": " ::text"}.get(step, f"::attr({step[1:]})")
    return step if path == "." and step[0] != "/" else f"{path}/{step}"


class Descent(NamedTuple):
    """A way down from a node, written so that it can follow a path to that node."""

    css: str
    xpath: str
    cost: float
    basis: str

    def then(self, other: "Descent") -> "Descent":
        return Descent(self.css + other.css, self.xpath + other.xpath, self.cost + other.cost, other.basis)


def _anywhere(step: PathStep, cost: float) -> Descent:
    return Descent(f" {step.css}", f"//{step.xpath}", cost, step.basis)


def _by_children(steps: Sequence[PathStep]) -> Descent:
    css, xpath = "".join(f" > {s.css}" for s in steps), "".join(f"/{s.xpath}" for s in steps)
    return Descent(
        css,
        xpath,
        StructureCost.CHILD_STEPS + sum(StructureCost.PER_CHILD_STEP + step.cost for step in steps),
        "position",
    )


def elements_up_to(node: Node, top: Node) -> list[Element]:
    """The elements from the node up to, and without, `top`."""
    line = []
    for member in (node, *node.ancestors):
        if member == top:
            break
        if is_element(member):
            line.append(member)
    return line


def is_bold_row(row: Element) -> bool:
    """Older pages write a header as plain cells of bold text."""
    cells = [cell for cell in row.select(":scope > td") if cell.text.strip()]
    return len(cells) > 1 and all(
        (bold := cell.select_one("b, strong")) is not None and bold.text.split() == cell.text.split()
        for cell in cells
    )


def has_header(cell: Element) -> bool:
    table = cell.closest("table")
    first = table.select_one("tr") if table is not None else None
    if first is None or first == cell.parent:
        return False
    return len(first.select("th, thead td")) > 1 or is_bold_row(first)


class StructurePaths:
    def __init__(self, hints: FieldHints) -> None:
        self.hints = hints
        self.named = cache(lambda element: named_steps(element, hints))
        self._position = cache(position_step)

    def descents(self, top: Node, target: Element) -> Iterator[Descent]:
        """The ways from a node that is already found to an element inside it."""
        line = elements_up_to(target, top)
        if not line:
            yield Descent("", "", 0.0, "tag")
            return
        leaves = self._leaves(target)
        for leaf in leaves:
            yield leaf._replace(cost=leaf.cost + StructureCost.PER_LEVEL * min(len(line), 8))
        if len(line) <= 8:
            yield _by_children([tag_step(element)._replace(cost=0.0) for element in reversed(line)])
        for even_if_first in (False, True):
            yield _by_children([self._position(e, even_if_first=even_if_first) for e in reversed(line)])
        for middle in line[1:4]:
            position = self._position(middle, even_if_first=True)
            through = [_anywhere(position, position.cost + StructureCost.THROUGH_POSITION)]
            through += [
                _anywhere(step, StructureCost.THROUGH_NAME + StructureCost.NAME_SHARE * step.cost)
                for step in self.named(middle)[:1]
            ]
            for way in through:
                yield from (way.then(leaf) for leaf in leaves[:2])

    def _leaves(self, target: Element) -> list[Descent]:
        tag = target.tag
        tag_cost = (
            StructureCost.HEADING
            if tag in HEADINGS
            else StructureCost.TELLING_TAG
            if tag in _TELLING_TAGS
            else StructureCost.OTHER_TAG
        )
        position = self._position(target, even_if_first=True)
        return [
            _anywhere(tag_step(target), tag_cost),
            *(_anywhere(step, StructureCost.NAME_SHARE * step.cost) for step in self.named(target)[:3]),
            *([_anywhere(position, position.cost + StructureCost.BY_POSITION)] if position.cost else []),
        ]

    def routes(self, root: Node, target: Element) -> Iterator[CandidatePath]:
        """The paths from a sample's root, which is a document or a listing's record."""
        if target == root:
            yield CandidatePath(".", StructureCost.RECORD_ITSELF, "tag")
            return
        in_record = is_element(root)
        for step in (*self.named(target), tag_step(target)):
            is_bare = in_record and step.basis == "tag"
            cost = (
                min(
                    step.cost,
                    StructureCost.BARE_HEADING if target.tag in HEADINGS else StructureCost.BARE_TAG,
                )
                if is_bare
                else step.cost
            )
            yield CandidatePath(f"css:{step.css}", cost, step.basis, step.is_specific)
        if in_record:
            yield from self._among_its_like(root, target)
        line = elements_up_to(target, root)
        if in_record and line[-1].tag in ("td", "th") and has_header(line[-1]):
            # Under a header, a cell's column says what it is.
            cells = [line[-1], *(node for node in line[-1].previous_siblings if is_element(node))]
            cell = f"{'td' if all(own.tag == 'td' for own in cells) else '*'}[{len(cells)}]"
            for descent in self.descents(line[-1], target):
                yield CandidatePath(
                    cell + descent.xpath,
                    StructureCost.COLUMN_SHARE * descent.cost - StructureCost.COLUMN_BONUS,
                    "column",
                )
        anchors = [e for e in line[1:] if self.named(e) or tag_step(e).cost < SelectorCost.OTHER_TAG][
            :_ANCHORS_TRIED
        ]
        for anchor in anchors:
            steps = sorted([*self.named(anchor), tag_step(anchor)], key=lambda step: step.cost)[:3]
            descents = list(self.descents(anchor, target))
            for step in steps:
                names_field = step.is_specific and self.hints.is_named_by(step.css)
                for descent in descents:
                    # However well the anchor is named, it says less than a name on the element itself.
                    cost = max(step.cost, StructureCost.CHEAPEST_ANCHOR) + descent.cost
                    is_specific = (
                        names_field and descent.cost < StructureCost.SPECIFIC_DESCENT_BELOW
                    ) or descent.css == " h1"
                    yield CandidatePath(f"css:{step.css}{descent.css}", cost, step.basis, is_specific)
        for descent in self.descents(root, target):
            if in_record:
                path = f"css:{descent.css[1:]}" if descent.xpath.startswith("//") else descent.xpath[1:]
                yield CandidatePath(path, StructureCost.POSITION_IN_RECORD + descent.cost, "position")
            elif descent.css.startswith(" > "):
                yield CandidatePath(descent.xpath, StructureCost.POSITION_IN_PAGE + descent.cost, "position")

    def _among_its_like(self, record: Node, target: Element) -> Iterator[CandidatePath]:
        """What tells elements of one tag apart, and still does when one is missing or added."""
        tag = tag_step(target).css
        icon = next(filter(is_element, target), None)
        for step in self.named(icon) if icon is not None and not icon.text.strip() else ():
            cost = StructureCost.BY_ICON + StructureCost.ICON_SHARE * step.cost
            yield CandidatePath(f"css:{tag}:has(> {step.css})", cost, step.basis)
        if target.attr("class") is None and record.select_one(f"{tag}[class]") is not None:
            yield CandidatePath(f"css:{tag}:not([class])", StructureCost.WITHOUT_CLASS, "class")
        after = next(filter(is_element, target.next_siblings), None)
        for step in self.named(target)[:2] if after is not None else ():
            if after is not None and step in self.named(after):
                cost = step.cost + StructureCost.BEFORE_ITS_LIKE
                yield CandidatePath(
                    f"css:{step.css}:has(+ {step.css})", cost + StructureCost.BY_POSITION, "position"
                )

    def routes_outside(self, record: Node, target: Element) -> Iterator[CandidatePath]:
        """The paths from a listing's record to what lies beside it, above it, or once on its page."""
        holders = [target, *target.ancestors]
        for depth, own in enumerate([record, *record.ancestors][:5]):
            for holder in holders:
                if is_element(holder) and holder != own and holder.parent == own.parent:
                    for step, cost in self._sideways(own, holder):
                        for descent in self.descents(holder, target):
                            path = "../" * depth + step + descent.xpath
                            yield CandidatePath(
                                path,
                                cost + StructureCost.PER_LEVEL_OUTSIDE * depth + descent.cost,
                                "position",
                            )
        if not any(record == holder for holder in holders):
            for named in (*self.named(target), tag_step(target)):
                yield CandidatePath(
                    f"/*//{named.xpath}", named.cost + StructureCost.ANYWHERE_IN_PAGE, named.basis
                )

    def _sideways(self, own: Node, holder: Element) -> Iterator[tuple[str, float]]:
        later = [node for node in own.next_siblings if is_element(node)]
        for step in (tag_step(holder), *self.named(holder)[:1]):
            if holder not in later:
                yield f"preceding-sibling::{step.xpath}[1]", StructureCost.EARLIER_SIBLING
            elif (number := later.index(holder) + 1) <= 6:
                # By its number among all siblings, so that a record without it can't take the next one's.
                yield (
                    f"following-sibling::*[{number}][self::{step.xpath}]",
                    StructureCost.LATER_SIBLING + StructureCost.PER_SIBLING * number,
                )
