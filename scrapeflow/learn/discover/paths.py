"""Paths to a listing's records and to its columns, chosen by what the engine finds with them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from math import inf
from typing import Any

from scrapeflow.learn.discover.boxes import ElementBox, hiding_test
from scrapeflow.learn.discover.columns import AlignedColumn
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.slots import Slot
from scrapeflow.learn.paths.names import name_cost
from scrapeflow.learn.paths.records import Costed, cheapest_first, part_guards, record_selectors
from scrapeflow.learn.paths.sibling_records import sibling_record_to
from scrapeflow.learn.paths.steps import HEADINGS, PathStep, tag_step
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.trial import Trial
from scrapeflow.learn.weights import DiscoveryCost, ListingCost, NameCost
from scrapeflow.markup.dom import Element, is_element

_PATHS_TRIED = 150
_USUAL_ABOVE = 0.3
_OF_ONE_RECORD = re.compile(r"alt=|aria-label='[^']*\d")
"""A picture's `alt` describes that one picture, and a caption with a number that one value."""
ID_ATTRIBUTE = re.compile(r"data-(?!test)(?:[a-z]+[-_]?)?(id|sku|asin|isbn)")


def shared_steps(structure: StructurePaths, boxes: list[ElementBox]) -> list[PathStep]:
    """What describes nearly all of these."""
    sample = boxes[:: len(boxes) // 8 + 1]
    steps = [{step.css: step for step in structure.named(box.element)} for box in sample]
    every = {css: step for own in steps for css, step in own.items()}
    shared = [step for css, step in every.items() if sum(css in own for own in steps) > 0.7 * len(sample)]
    return sorted(shared, key=lambda step: step.cost)


def _record_paths(structure: StructurePaths, heads: list[ElementBox]) -> Iterator[Costed]:
    middle = heads[len(heads) // 2]
    line, steps = [box.element for box in middle.lineage()], shared_steps(structure, heads)[:5]
    starts = record_selectors(structure, line, steps)
    ids = (name for name in line[0].attrs if ID_ATTRIBUTE.fullmatch(name))
    starts += [(f"{tag_step(line[0]).css}[{name}]", DiscoveryCost.BY_KIND) for name in ids]
    guards = list(part_guards(structure, (box.element for box in islice(middle.walk(), 1, 12))))
    usual = {name for head in heads for name in (head.element.attr("class") or "").split()}
    for other in middle.parent.children[:50] if middle.parent else ():
        for name in (other.element.attr("class") or "").split():
            if other.tag == middle.tag and name not in usual and name.replace("-", "_").isidentifier():
                guards.append((f":not(.{name})", ListingCost.HAS_ELEMENT))
    yield from ((f"css:{start}", cost) for start, cost in starts)
    for start, cost in cheapest_first(starts)[:5]:
        yield from ((f"css:{start}{guard}", cost + extra) for guard, extra in guards)
    if middle.parent:
        for descent in structure.descents(line[-1], middle.parent.element):
            if descent.css.startswith(" > "):
                yield f"css:body{descent.css} > {starts[0][0]}", ListingCost.POSITION + descent.cost


def each_path(structure: StructurePaths, page: Trial, records: list[RecordBoxes]) -> str:
    heads = [record[0] for record in records]
    wanted = {head.element for head in heads}
    best, least = "", inf
    for path, cost in cheapest_first(_record_paths(structure, heads)):
        if cost >= least:
            break
        found = set(page.matches(path)[0])
        missed, extra = len(wanted - found), len(found - wanted)
        cost += ListingCost.MISSES_RECORDS * bool(missed) + DiscoveryCost.EXTRA_RECORDS * bool(extra)
        cost += DiscoveryCost.ERROR_SHARE * (missed + extra) / len(wanted)
        if cost < least:
            best, least = path, cost
    return best


def _column_paths(
    structure: StructurePaths, column: AlignedColumn, number: int, record: RecordBoxes
) -> Iterator[Costed]:
    box, head = column.slot.boxes[number][0], record[0].element
    top = next(own for own in box.lineage() if own in record)
    starts = ["."]
    if top is record[0]:
        routes = structure.routes(head, box.element)
        yield from ((own.path, own.cost) for own in routes if not _OF_ONE_RECORD.search(own.path))
        if column.kind in ("link", "image") and box is not top:
            yield "css:a[href]" if column.kind == "link" else "css:img", DiscoveryCost.BY_KIND
        lines = (islice(own.lineage(), 2) for own in column.slot.every)
        if ranks := sorted({own.tag for line in lines for own in line} & HEADINGS):
            heading = ranks[0] if len(ranks) == 1 else f":is({', '.join(ranks)})"
            inner = "" if box.tag in HEADINGS else f" {tag_step(box.element).css}"
            yield f"css:{heading}{inner}", DiscoveryCost.IN_HEADING
        if not box.classes and box is not top and box.parent:
            bare = f"{tag_step(box.element).css}:not([class])"
            yield f"css:{bare}", DiscoveryCost.WITHOUT_CLASS
            for step in structure.named(box.parent.element)[:1] if box.parent is not top else ():
                yield f"css:{step.css} > {bare}", DiscoveryCost.WITHOUT_CLASS + step.cost
    else:
        run = sibling_record_to(structure, head, top.element)
        steps = [*structure.named(top.element)[:1], tag_step(top.element)]
        place = list(filter(is_element, head.next_siblings)).index(top.element) + 1
        starts = [f"following-sibling::*[{place}][self::{step.xpath}]" for step in steps]
        starts += [run.path_to(step.xpath, top.element) for step in steps if run]
        for start in starts:
            yield from ((start + way.xpath, way.cost) for way in structure.descents(top.element, box.element))
    tests = [own.label.test for own in column.slot.lookalikes if own.label and not own.label.tag_before]
    if tests and not column.slot.label:
        # It moves up when one of its labelled siblings is missing.
        steps = structure.named(box.element)[:1] if box.classes else [tag_step(box.element)]
        for start, step in product(starts, steps):
            yield f"{start}//{step.xpath}[not({' or '.join(tests)})]", step.cost + DiscoveryCost.UNLABELLED
    anchor = column.anchor
    if anchor and anchor.label and number in anchor.boxes:
        named = anchor.boxes[number][0].element
        labelled = anchor.label.steps([own.xpath for own in (tag_step(named), *structure.named(named)[:3])])
        for start, label, way in product(starts, labelled, structure.descents(named, box.element)):
            yield f"{start}//{label}{way.xpath}", DiscoveryCost.LABEL_SHARE * way.cost


def _classes(element: Element) -> set[str]:
    return set((element.attr("class") or "").split())


def _is_named_alike(element: Element, other: Element) -> bool:
    """Whether they have the same telling class, and so are one value in records that are built otherwise."""
    names, own = _classes(element), _classes(other)
    is_named = any(name_cost(name) < NameCost.LAYOUT for name in names & own)
    return element.tag == other.tag and is_named and (names <= own or own <= names)


def _looks_alike(element: Element, other: Element) -> bool:
    """Whether they have the same tag, classes and parent's tag. Two values may share those."""
    looks = ((own.tag, _classes(own), is_element(own.parent) and own.parent.tag) for own in (element, other))
    return next(looks) == next(looks)


class ColumnPaths:
    def __init__(
        self,
        structure: StructurePaths,
        trial: Trial,
        records: list[RecordBoxes],
        columns: list[AlignedColumn],
    ) -> None:
        """`trial` has a sample for each record."""
        self._structure, self._trial, self._records = structure, trial, records
        self._taken = {box.element for column in columns for box in column.slot.every}
        self._with_text = cache(self._matches_with_text)
        self._hidden: dict[Element, str] = {}
        for element in (own for top, *_ in records for own in top.element.iter_elements()):
            if test := hiding_test(element):
                self._hidden |= dict.fromkeys(element.iter_elements(), f"{test} *") | {element: test}
        usual = (column for column in columns if len(column.slot.boxes) > _USUAL_ABOVE * len(records))
        self._in_usual = {box.element for column in usual for box in column.slot.every}

    def start_of(self, column: AlignedColumn) -> list[Any]:
        """The start of a chain that finds the column's values, and nothing where a record has none. Or []."""
        slot = column.slot
        wanted = [
            [box.element for box in slot.boxes.get(number, ()) if box.size or column.kind != "text"]
            for number in range(len(self._records))
        ]
        numbers = list(slot.boxes)
        paths = [
            path
            for number in dict.fromkeys((numbers[0], numbers[-1]))
            for path in _column_paths(self._structure, column, number, self._records[number])
        ]
        best: list[Any] = []
        least = inf
        for path, path_cost in cheapest_first(paths)[:_PATHS_TRIED]:
            if path_cost >= least:
                break
            path = self._shown_only(path, None if slot.is_list else 1)
            every = self._trial.matches(path)
            matches = self._with_text(path) if column.kind == "text" else every
            for pick, part, pick_cost in _picks(matches[numbers[0]], wanted[numbers[0]], slot):
                given = [found[part] for found in matches]
                cost = path_cost + pick_cost + DiscoveryCost.FIRST_OF_SEVERAL * (given != every)
                cost += self._error_cost(column, given, wanted, is_exact=bool(column.anchor or pick_cost))
                if cost < least:
                    best, least = [path, *["not_empty"] * (matches != every), *pick], cost
        return best

    def _matches_with_text(self, path: str) -> list[list[Element]]:
        return [[own for own in found if own.text.strip()] for found in self._trial.matches(path)]

    def _shown_only(self, path: str, taken: int | None) -> str:
        """A template may fill in a former price for every record, and hide it where there is none."""
        if not self._hidden or not path.startswith("css:"):
            return path
        used = (element for found in self._trial.matches(path) for element in found[:taken])
        tests = {self._hidden[element] for element in used if element in self._hidden}
        return f"{path}:not({', '.join(sorted(tests))})" if tests else path

    def _error_cost(
        self,
        column: AlignedColumn,
        given: list[list[Element]],
        wanted: list[list[Element]],
        *,
        is_exact: bool,
    ) -> float:
        """Infinite if it gives a wrong value, or too few."""
        others, missed = 0, 0
        for found, own in zip(given, wanted, strict=True):
            missed += bool(own) and not found
            if found and _values(column, found) != _values(column, own):
                first = column.slot.first.element
                if not is_exact and _is_named_alike(found[0], first):
                    # It is no error to find the value in a rare kind of record too, such as a pinned one.
                    others += bool(own) or found[0] in self._taken
                elif not (is_exact or own or found[0] in self._in_usual) and _looks_alike(found[0], first):
                    others += 1
                else:
                    return inf
        if 2 * missed >= len(column.slot.boxes):
            return inf
        share = missed / len(column.slot.boxes) + others / len(given)
        cost = DiscoveryCost.OTHER_VALUES * bool(others) + DiscoveryCost.MISSES_VALUES * bool(missed)
        return cost + DiscoveryCost.ERROR_SHARE * share


def _values(column: AlignedColumn, elements: list[Element]) -> list[Any]:
    """Of two links to one address, either will do."""
    return [element.attr("href") for element in elements] if column.kind == "link" else list(elements)


def _picks(
    found: list[Element], wanted: list[Element], slot: Slot
) -> Iterator[tuple[list[Any], slice, float]]:
    """Filters that take the wanted of one record's matches, each with what it takes and its cost."""
    if slot.is_list:
        yield [], slice(None), 0.0
        return
    index = found.index(wanted[0]) if wanted and wanted[0] in found else 0
    yield (
        [{"nth": index} if index else "first"],
        slice(index, index + 1),
        DiscoveryCost.LATER_MATCH * bool(index),
    )
    # A price or a date often ends a line whose earlier parts are optional.
    back = index - len(found)
    is_at_end = slot.has_prices_or_dates and not slot.first.is_struck
    if back == (-1 if is_at_end else -2) and any(own.has_prices_or_dates for own in slot.lookalikes):
        yield ["last" if back == -1 else {"nth": back}], slice(back, back + 1 or None), DiscoveryCost.FROM_END
