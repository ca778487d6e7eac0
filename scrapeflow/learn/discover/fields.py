"""The `imports` of a listing in a page, as yet without types."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.columns import AlignedColumn, Aligner, has_raised_cents, is_opening_code
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.naming import Namer, names_a_field
from scrapeflow.learn.discover.paths import ID_ATTRIBUTE, ColumnPaths, shared_steps
from scrapeflow.learn.discover.prices import mark_former_prices, proof_against_reductions
from scrapeflow.learn.discover.slots import Slot
from scrapeflow.learn.discover.typed_values import is_date, is_price
from scrapeflow.learn.discover.word_forms import are_forms
from scrapeflow.learn.field_names import free_name, snake_case
from scrapeflow.learn.locate.value_formats import RAISED_CENTS
from scrapeflow.learn.paths.steps import HEADINGS, tag_step
from scrapeflow.learn.paths.structure import StructurePaths
from scrapeflow.learn.trial import Trial
from scrapeflow.learn.weights import NameCost
from scrapeflow.markup.dom import Element
from scrapeflow.values.links import is_url

_MOST_COLUMNS = 40


def is_link(href: str | None) -> bool:
    """Whether it leads to another page."""
    return bool(href and not re.match(r"(?i)\s*(#(?![!/])|javascript:|mailto:|tel:|$)", href))


def link_filter(page: Page, links: list[Element]) -> Any:
    """A saved page may have no address to resolve its links against."""
    can_resolve = page.base_url or all(is_url(link.attr("href") or "") for link in links)
    return "absolute_url" if can_resolve else {"attr": "href"}


class ListingFields:
    def __init__(self, structure: StructurePaths, trial: Trial, records: list[RecordBoxes]) -> None:
        """`trial` has a sample for each record."""
        self._structure, self._trial, self._records = structure, trial, records
        self._page = trial.samples[0].page
        self._tops = {box for record in records for box in record}

    def imports(self) -> dict[str, list[Any]]:
        """The title and its link come first, and the rest in the page's order."""
        mark_former_prices(self._records)
        columns = [column for column in Aligner(self._records).columns() if self._tells(column)]
        fullest = sorted(columns, key=lambda column: -len(column.slot.boxes))[:_MOST_COLUMNS]
        columns = [column for column in columns if column in fullest]
        starts = self._starts(columns)
        columns = list(starts)
        namer = Namer(columns, self._records)
        title = namer.title
        links = [column for column in columns if column.kind == "link"]
        main = next((link for link in links if title and self._is_link_of(link, title)), None)
        distinct = (link for link in links if len(set(self._values(link))) > 0.6 * len(self._records))
        main = main or max(distinct, key=lambda link: len(set(self._values(link))), default=None)
        imports: dict[str, list[Any]] = {}
        names: dict[AlignedColumn, str] = {}
        for column in sorted(columns, key=lambda column: (column is not title, column is not main)):
            name = "url" if column is main else self._name(column, namer, names)
            if not name or any(self._repeats(column, other) for other in names):
                continue
            whole = _uncut(column, starts) if column is title else None
            chain = whole or self._chain(column, starts[column], name)
            if name in imports and _is_variant(column, name, names):
                imports[name] = [{"any": [imports[name], chain]}]
                names[column] = name
            elif chain not in imports.values():
                names[column] = free_name(name, imports)
                imports[names[column]] = chain
        for name, attribute in self._ids():
            imports.setdefault(name, [".", "first", {"attr": attribute}])
        return imports

    def _chain(self, column: AlignedColumn, start: list[Any], name: str) -> list[Any]:
        filters = list(self._filters(column))
        prices = [box for box in column.slot.every if is_price(box.text)]
        if name.endswith("price") and prices and not filters and not column.slot.is_list:
            return proof_against_reductions(start, prices)
        for child in column.without:
            if start[0].startswith("css:") and is_opening_code(child, len(column.slot.boxes)):
                # Further lines of the same class may stand before it on a later page.
                start = [f"{start[0]}:has(> {child.first.tag})", *start[1:]]
        return [*start, *filters]

    def _starts(self, columns: list[AlignedColumn]) -> dict[AlignedColumn, list[Any]]:
        """The start of each chain. Texts that no path tells apart are read together, as their parent."""
        paths = ColumnPaths(self._structure, self._trial, self._records, columns)
        starts = {own: paths.start_of(own) for own in columns}
        taken = {
            box for own in columns if starts[own] and own.kind == "text" for box in own.slot.first.lineage()
        }
        found = {}
        for column, start in starts.items():
            parent = column.slot.parent
            if not start and column.kind == "text" and parent and parent.first not in taken:
                taken.add(parent.first)
                column = AlignedColumn(parent, "text", None)
                start = paths.start_of(column)
            if start:
                found[column] = start
        return found

    def _values(self, column: AlignedColumn) -> list[str]:
        """Roughly, and for each record."""
        boxes = [column.slot.boxes.get(number) for number in range(len(self._records))]
        return [_value(column, own[0]) if own else "" for own in boxes]

    def _tells(self, column: AlignedColumn) -> bool:
        """Whether it says something about the records."""
        values, count = [value for value in self._values(column) if value], len(self._records)
        if column.kind != "text":
            # A few pictures that recur are icons.
            least = max(1, len(values) / 4 * (column.kind == "image"))
            return len(set(values)) > least and len(values) >= count / 4
        first = column.slot.first
        if not values or (first.is_for_screen_readers and _is_shown_too(first, self._tops)):
            return False
        if _is_caption(column.slot):
            return False
        if len(set(values)) > max(1, len(values) / 5) or is_price(values[0]):
            return True
        near = list(takewhile(lambda box: box not in self._tops, first.lineage()))[:3]
        if any(box.is_button for box in near):
            return False
        # A text that never changes is a caption, unless something says that it is a value.
        is_property = first.element.attr("itemprop") not in (None, "url")
        is_named = column.label or is_property or any(map(names_a_field, first.classes))
        is_title = first.link_size and any(box.tag in HEADINGS for box in near)
        is_badge = not first.link_size and (len(values) < 0.8 * count or re.search(r"\d", values[0]))
        return bool(len(set(values)) > 1 or is_named or is_title or (is_badge and len(values[0]) < 20))

    def _repeats(self, column: AlignedColumn, other: AlignedColumn) -> bool:
        pairs = zip(self._values(column), self._values(other), strict=True)
        is_same = column.kind == other.kind and all(own in ("", theirs) for own, theirs in pairs)
        return is_same and not (column.label or column.without or other.without or other.slot.is_list)

    def _is_link_of(self, link: AlignedColumn, text: AlignedColumn) -> bool:
        """Whether one holds the other."""
        for number, (box, *_) in text.slot.boxes.items():
            if own := link.slot.boxes.get(number):
                return own[0] in box.lineage() or (box in own[0].lineage() and not text.without)
        return False

    def _name(self, column: AlignedColumn, namer: Namer, names: dict[AlignedColumn, str]) -> str | None:
        if column.kind in ("text", "attribute"):
            return namer.name_of(column)
        if column.kind == "image":
            # A gallery's later pictures are built like its first.
            is_later = any(
                own.kind == "image" and own.slot.first.classes == column.slot.first.classes for own in names
            )
            return None if is_later else "image"
        # Links without a text of their own are buttons, and so is a price that is a link.
        texts = (name for own, name in names.items() if own.kind == "text" and self._is_link_of(column, own))
        name = next((f"{name}_url" for name in texts if "price" not in name), None)
        return None if name in names.values() else name

    def _filters(self, column: AlignedColumn) -> Iterator[Any]:
        elements = [box.element for box in column.slot.every]
        if column.kind == "link":
            yield link_filter(self._page, elements)
        elif column.kind == "image":
            can_resolve = self._page.base_url or all(map(is_url, filter(None, self._values(column))))
            yield "image_url" if can_resolve else {"attr": _source_attribute(elements[0])}
        elif column.kind == "attribute":
            yield {"attr": column.attribute}
            if column.attribute == "class":
                fixed = set.intersection(*(set(column.text_of(box).split()) for box in column.slot.every))
                pattern = "|".join(
                    sorted(name.replace(".", r"\.") for name in fixed if re.fullmatch(r"[\w.-]+", name))
                )
                yield from [{"regex_replace": rf"(?<!\S)({pattern})(?!\S)"}, "squish"] * bool(pattern)
        elif attribute := _fuller_attribute(column.slot.every):
            yield {"attr": attribute}
        else:
            for step in dict.fromkeys(map(self._child_step, column.without)):
                yield {"remove": step}
            if any(map(has_raised_cents, column.slot.every)) and not column.without:
                yield from ({"select": ".//text()"}, *RAISED_CENTS)
            if column.pattern:
                yield from ({"regex": column.pattern}, "trim")
            elif column.opening:
                yield {"regex": r"(?s)[:：]\s*(.*)" if "：" in column.opening else r"(?s):\s*(.*)"}

    def _child_step(self, child: Slot) -> str:
        steps, boxes = shared_steps(self._structure, child.every), set(child.every)
        # The tag alone would also take out the value's own words, such as those that a search has marked.
        siblings = (other for box in boxes if box.parent for other in box.parent.children)
        is_tag_shared = any(other.tag == child.first.tag and other not in boxes for other in siblings)
        named = [
            step
            for step in steps
            if step.cost <= NameCost.LAYOUT or (is_tag_shared and step.basis == "class")
        ]
        named = [step for step in steps if "through" in step.css] or named
        return f"css:{named[0].css}" if named else f"./{tag_step(child.first.element).xpath}"

    def _ids(self) -> Iterator[tuple[str, str]]:
        """The records' own attributes that identify them."""
        heads = [record[0].element for record in self._records]
        for attribute in heads[0].attrs:
            values = {head.attr(attribute) or "" for head in heads}
            if (found := ID_ATTRIBUTE.fullmatch(attribute)) and len(values - {""}) == len(heads):
                yield snake_case(found[1]), attribute
        # A short number is only the record's place in this page.
        ids = {own for head in heads if re.fullmatch(r"[\w-]*\D\d{5,}", own := head.attr("id") or "")}
        if len(ids) == len(heads):
            yield "id", "id"


def _is_variant(column: AlignedColumn, name: str, names: dict[AlignedColumn, str]) -> bool:
    """Whether it has the field of this name in records that lack it, as a reduced price may."""
    filled = {number for own in names if names[own] == name for number in own.slot.boxes}
    is_telling = column.kind == "text" and name not in ("text", "number") and not column.slot.is_list
    return is_telling and filled.isdisjoint(column.slot.boxes)


def _is_caption(slot: Slot) -> bool:
    """Whether it is one fixed text in all its parents: beside a number, or a small word such as `by`."""
    if not slot.parent or len(slot.boxes) < len(slot.parent.boxes) or re.search(r"\d", slot.first.text):
        return False
    rests = (box.parent.text.replace(box.text, "", 1).strip() for box in slot.every if box.parent)
    is_fixed = all(are_forms(box.text, slot.first.text) for box in slot.every)
    is_small = (
        slot.first.text.islower() and slot.first.size < 5 and not (slot.first.order or slot.first.link_size)
    )
    return is_fixed and (
        is_small or all(is_price(own) or re.fullmatch(r"-?\d[\d.,\s]*", own) for own in rests)
    )


def _is_shown_too(box: ElementBox, tops: set[ElementBox]) -> bool:
    """Whether a text for screen readers has no number that its record doesn't show to everyone."""
    record = next(own for own in box.lineage() if own in tops)
    shown = " ".join(own.own_text for own in record.walk() if not own.is_for_screen_readers)
    return set(re.findall(r"\d+", box.text)) <= set(re.findall(r"\d+", shown))


def _source_attribute(image: Element) -> str:
    return next((name for name in image.attrs if re.fullmatch(r"data-(\w+-)?(src|original)", name)), "src")


def _value(column: AlignedColumn, box: ElementBox) -> str:
    if column.kind in ("text", "attribute"):
        return column.text_of(box)
    value = box.element.attr("href" if column.kind == "link" else _source_attribute(box.element)) or ""
    return value if is_link(value) and not value.startswith("data:") else ""


def _fuller_attribute(boxes: list[ElementBox]) -> str | None:
    """The attribute with a form of the text that is meant for machines, or that has not been cut short."""
    for name in ("datetime", "content"):
        if all((value := box.element.attr(name)) and not is_url(value) for box in boxes):
            return name
    is_dated = all(box.has_date_in_title for box in boxes) and not all(is_date(box.text) for box in boxes)
    return "title" if is_dated or _completes(boxes, boxes, "title") else None


def _completes(texts: list[ElementBox], holders: list[ElementBox], attribute: str) -> bool:
    """Whether the holders' attribute has these texts, and the whole of some that are cut short."""
    wholes = (" ".join((box.element.attr(attribute) or "").split()) for box in holders)
    pairs = [(box.text, whole) for box, whole in zip(texts, wholes, strict=True)]
    is_cut = any(text.endswith(("...", "…")) and text != whole for text, whole in pairs)
    return is_cut and all(whole.startswith(text.rstrip(".… ")) for text, whole in pairs)


def _uncut(title: AlignedColumn, starts: dict[AlignedColumn, list[Any]]) -> list[Any] | None:
    """The chain to a picture that has the whole of a title which is cut short."""
    texts = title.slot.every
    for other, start in starts.items():
        is_beside = other.kind == "image" and other.slot.boxes.keys() == title.slot.boxes.keys()
        if is_beside and _completes(texts, [other.slot.boxes[n][0] for n in title.slot.boxes], "alt"):
            return [*start, {"attr": "alt"}]
    return None
