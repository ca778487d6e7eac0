"""Finds out which of the earlier records the new ones are."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import inf

from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.records import whole
from scrapeflow.repair.values import UNMISTAKABLE_LENGTH, first_item, is_value, key_of, similarity

_MOST_SHARING = 20
"""A value that more records have tells none of them."""
_IDENTIFYING_LENGTH = 4
_EDITED_ABOVE = 0.5
_PROMINENT_BELOW = 1.0
_FOUND_BY_PATH = -1.0
_VARIED_ABOVE = 0.6
_TIE_BREAK = 0.01
_Index = dict[Hashable, list[int]]
"""For each earlier value of a field, the numbers of the records that have it, the latest first."""


def is_identifying(field: ConfigField, value: object) -> bool:
    """Short numbers and dates meet by chance."""
    is_long = len(str(value)) >= _IDENTIFYING_LENGTH + 2 * (type(value) is int)
    return (
        type(value) in (str, int)
        and (is_long or not str(value).isascii())
        and field.profile.counts[key_of(value)] <= 2
    )


def pair(fields: Sequence[ConfigField], size: int) -> list[int | None]:
    """For each of the `size` new records, the number of the earlier one that it is, if any."""
    indexes: list[_Index] = [defaultdict(list) for _ in fields]
    for field, index in zip(fields, indexes, strict=True):
        for number, value in reversed(list(enumerate(field.earlier))):
            if is_value(value):
                index[key_of(first_item(value))].append(number)
    pairs = [_earlier_record(fields, indexes, number) for number in range(size)]
    # What many new records share with an earlier one is a caption that happened to be rare.
    return [own if own not in pairs[:number] else None for number, own in enumerate(pairs)]


def _earlier_record(fields: Sequence[ConfigField], indexes: Sequence[_Index], own: int) -> int | None:
    """The one whose values the new record shows most of, unless something speaks against it."""
    votes: dict[int, float] = defaultdict(float)
    identified: dict[int, set[ConfigField]] = defaultdict(set)
    for field, index in zip(fields, indexes, strict=True):
        for key, cost in _shown_values(field, index, own).items():
            # A page also shows other records, in its menus and recommendations.
            weight = 1.0 if cost < _PROMINENT_BELOW else 0.5
            for number in index[key][:_MOST_SHARING]:
                votes[number] += weight / len(index[key]) - cost * _TIE_BREAK
                if is_identifying(field, first_item(field.earlier[number])):
                    identified[number].add(field)
    best = max(sorted(identified, reverse=True), key=votes.__getitem__, default=None)
    if best is None or not _is_enough(identified[best], fields, best) or _is_contradicted(fields, own, best):
        return None
    return best


def _shown_values(field: ConfigField, index: _Index, own: int) -> dict[Hashable, float]:
    """The field's earlier values that a new record shows, each with the cost of its best place."""
    costs = dict.fromkeys(index.keys() & {key_of(first_item(field.current[own]))}, _FOUND_BY_PATH)
    for source, value in field.readings[own]:
        for key in {key_of(value), source.text} & index.keys():
            place = whole(source)
            if not (
                field.records.is_of_another(place) or (field.records.are_pages and place.is_outside_content)
            ):
                costs[key] = min(costs.get(key, inf), place.cost)
    return costs


def _is_enough(shown: set[ConfigField], fields: Sequence[ConfigField], earlier: int) -> bool:
    """Other records may share an author or a place, but not the first value, a long one, or two at once."""
    first = next(field for field in fields if is_identifying(field, first_item(field.earlier[earlier])))
    is_long = any(len(str(field.earlier[earlier])) >= UNMISTAKABLE_LENGTH for field in shown)
    # Among a few earlier records, even an author with a category may come only once.
    most = max(len(field.profile.counts) for field in fields)
    is_varied = any(len(field.profile.counts) > _VARIED_ABOVE * most for field in shown)
    return is_varied and (len(shown) > 1 or first in shown or is_long)


def _is_contradicted(fields: Sequence[ConfigField], own: int, earlier: int) -> bool:
    """Whether most of the paths that still work give another record's values."""
    # A path that has gone astray finds a value of another kind, or a neighbour's, and has no say.
    neighbours = {key_of(field.earlier[earlier]) for field in fields}
    agreeing = differing = 0
    for field in fields:
        new, old = field.current[own], field.earlier[earlier]
        if (
            field.profile.fits(new)
            and not field.gives_one_new_text
            and is_identifying(field, first_item(old))
        ):
            if (
                any(map(field.names.is_declared, field.places(own, old)))
                or similarity(new, old) > _EDITED_ABOVE
            ):
                agreeing += 1
            elif key_of(new) not in neighbours:
                differing += 1
    return differing >= max(agreeing, 1) or any(_has_other_heading(field, own, earlier) for field in fields)


def _has_other_heading(field: ConfigField, own: int, earlier: int) -> bool:
    """Whether the page's main heading names another record. Like products may share their other values."""
    old = field.earlier[earlier]
    if not field.records.are_pages or not is_identifying(field, old):
        return False
    places = (whole(source) for source, _ in field.readings[own])
    headings = [
        place.text for place in places if place.element.tag == "h1" and field.names.is_declared(place)
    ]
    is_shown = key_of(old) in _shown_values(field, {key_of(old): [earlier]}, own)
    return bool(headings) and not is_shown and all(similarity(new, old) <= _EDITED_ABOVE for new in headings)
