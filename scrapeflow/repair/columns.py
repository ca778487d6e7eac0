"""The columns of HTML records that could be a field, each with the evidence for it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import mean
from typing import Any

from scrapeflow.repair.evidence import reason_of, score_of
from scrapeflow.repair.field import ConfigField, Reading
from scrapeflow.repair.matching import POSSIBLE_ABOVE, PageColumn
from scrapeflow.repair.names import NAMED_ABOVE
from scrapeflow.repair.records import STRUCK_OUT, label_of, whole
from scrapeflow.repair.values import is_value, is_wording, key_of, similarity

_Cells = dict[int, list[Reading]]
"""By the number of the record: one reading, or for a list field several."""
_FITTING_FROM = 0.6
_USUAL_CLOSENESS = 0.7
_SLIGHT_EDIT_ABOVE = 0.75


def columns_for(field: ConfigField, before: Sequence[Any]) -> list[PageColumn]:
    """`before` has each record's earlier value, where that is known."""
    places: dict[tuple[Hashable, int], _Cells] = defaultdict(lambda: defaultdict(list))
    for number, readings in enumerate(field.loose_readings if field.profile.values else ()):
        seen: Counter[Hashable] = Counter()
        for reading in readings:
            for place in field.records.places_of(number, reading.source):
                places[place, 0 if field.shape.depth else seen[place]][number].append(reading)
                seen[place] += 1
    # Places by names and by tags mostly have the same cells.
    distinct = {
        (not rank, *(id(reading) for own in cells.values() for reading in own)): cells
        for (_, rank), cells in places.items()
        if len(cells) >= len(before) * field.profile.fill_rate / 3
    }
    found = (_column(field, before, cells, is_first=bool(key[0])) for key, cells in distinct.items())
    return [column for column in found if column and column.score > POSSIBLE_ABOVE]


def _column(field: ConfigField, before: Sequence[Any], cells: _Cells, *, is_first: bool) -> PageColumn | None:
    """None if its values are of another kind."""
    values = {n: [r.value for r in own] if field.shape.depth else own[0].value for n, own in cells.items()}
    given, profile = list(values.values()), field.profile
    is_many = profile.is_comparable(given)
    if sum(map(profile.is_of_kind if is_many else profile.fits, given)) < _FITTING_FROM * len(given):
        return None
    place = whole(next(iter(cells.values()))[0].source)
    name, is_declared = field.names.match(place), field.names.is_declared(place)
    edits = [similarity(own, before[n]) for n, own in values.items() if is_value(before[n])]
    is_paired = 2 * len(edits) >= len(given)
    is_text = any(map(is_wording, (given[0], profile.values[-1]))) and profile.share_known(given) < 1
    # Any one number or code is near some other in the page.
    closeness = sum(edits) / len(edits) if is_paired and (is_text or is_many) else 0.0
    is_plain = place.is_visible and place.element.closest("a") is None
    has_other_label = label_of(place, only_marked=True) not in str(given[0]) and name < NAMED_ABOVE
    signs = profile.signs(given, len(before))._replace(
        closeness=closeness - _USUAL_CLOSENESS * (is_paired and is_many),
        shown_edit=is_plain and closeness > _SLIGHT_EDIT_ABOVE,
        name=name,
        named_form=name * (not is_text),
        declared=is_declared and not is_paired,
        confirmed=all(key_of(own[0].value) in field.confirmed[n] for n, own in cells.items()),
        first=is_first,
        other_medium=bool(place.attribute) != field.reads_attribute,
        place_cost=place.cost,
        doubt=has_other_label or place.element.closest(STRUCK_OUT) is not None,
    )
    return PageColumn(
        values,
        score_of(signs, is_many=is_many),
        reason_of(signs),
        mean(field.records.position_of(n, own[0].source) for n, own in cells.items()),
        likeness=signs.likeness,
        is_declared=is_declared,
    )
