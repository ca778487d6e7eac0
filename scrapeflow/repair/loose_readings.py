"""Reads a field's kind of value from texts that its own filters can't read."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapeflow.config.chains import FilterNode
from scrapeflow.config.tree import TOP
from scrapeflow.learn.locate.occurrences import ValueText
from scrapeflow.repair.labels import LABEL
from scrapeflow.repair.records import CONTACT_SCHEME
from scrapeflow.repair.values import NUMBER_AND_DATE_FILTERS, first_item, is_link, is_value

if TYPE_CHECKING:
    from scrapeflow.repair.field import ConfigField

_ADDRESSES = ("href", "src")
_ONLY_NUMBER = FilterNode(TOP, "regex", (r"^\D*?(-?\d+(?:[.,' ]\d+)*)\D*$",))
_WITHOUT_WORDS_BEFORE_DATE = FilterNode(TOP, "regex", (r"^(?:(?:[^\W\d]+:? ){1,3}(?=\d+\W+\w+\W+\d))?(.*)",))
_BETWEEN_VALUES = re.compile(r"\s*[·•|│・]\s*")


class Reading(NamedTuple):
    """A text of a record, and what the field's own filters make of it."""

    source: ValueText
    value: Any


def _has_glued_numbers(source: ValueText) -> bool:
    """Whether the digits of two of its elements meet in its text, and so would be read as one number."""
    parts = [own.text for own in source.node if own.text]
    return any(one[-1].isdigit() and other[0].isdigit() for one, other in pairwise(parts))


def read_loosely(field: "ConfigField") -> list[list[Reading]]:
    """For each record, the values in its texts, wherever in a text they stand."""
    filters = [node for node in field.value_filters if node.filter in NUMBER_AND_DATE_FILTERS]
    if field.profile.kinds == {"number"}:
        filters.insert(0, _ONLY_NUMBER)
    elif field.profile.kinds == {"date"}:
        # The site may now write its dates in another way.
        filters = [_WITHOUT_WORDS_BEFORE_DATE, *(FilterNode(TOP, node.filter) for node in filters)]
    elif field.profile.has_absolute_links:
        return _with_absolute_links(field)
    parts = [
        [(own, text) for own in readings for text in _parts(field, own.source)] for readings in field.readings
    ]
    texts = [[text for _, text in own] for own in parts]
    found = []
    for own_parts, values in zip(parts, field.records.filtered(texts, filters), strict=True):
        own = (
            reading
            if is_value(reading.value) and text == reading.source.text
            else Reading(reading.source, first_item(value) if len(text) < 200 else None)
            for (reading, text), value in zip(own_parts, values, strict=True)
        )
        found.append([reading for reading in own if is_value(reading.value)])
    return found


def _with_absolute_links(field: "ConfigField") -> list[list[Reading]]:
    readings = [
        [
            own
            for own in found
            if is_link(own.value) or (is_value(own.value) and own.source.attribute in _ADDRESSES)
        ]
        for found in field.readings
    ]
    links = [[own.value for own in found] for found in readings]
    resolved = field.records.filtered(links, [FilterNode(TOP, "absolute_url")])
    return [
        [
            own._replace(value=first_item(link)) if is_value(link) else own
            for own, link in zip(*both, strict=True)
        ]
        for both in zip(readings, resolved, strict=True)
    ]


def _parts(field: "ConfigField", source: ValueText) -> list[str]:
    """The text, and then each of the values that are joined in it, as in "Leeds · Full-time"."""
    if source.is_composite and field.profile.kinds == {"number"} and _has_glued_numbers(source):
        return []
    parts = _BETWEEN_VALUES.split(source.text) if not (source.attribute or field.shape.depth) else []
    return [
        _unlabelled(field, own)
        for own in (CONTACT_SCHEME.sub("", source.text), *(parts if len(parts) > 1 else ()))
    ]


def _unlabelled(field: "ConfigField", text: str) -> str:
    """Without the field's own label at its start."""
    label = LABEL.match(text)
    return text[label.end() :] if label and field.names.in_words(label[0]) else text
