"""The columns of HTML records that could be a field, each with the evidence for it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from itertools import islice
from statistics import mean
from typing import Any

from scrapeflow.learn.discover.word_forms import common_start
from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.repair.evidence import reason_of, score_of
from scrapeflow.repair.field import ConfigField, Reading
from scrapeflow.repair.labels import label_of
from scrapeflow.repair.matching import POSSIBLE_ABOVE, PageColumn
from scrapeflow.repair.names import NAMED_ABOVE
from scrapeflow.repair.profile import ENOUGH_VALUES
from scrapeflow.repair.records import whole
from scrapeflow.repair.values import is_number, is_value, is_wording, key_of, similarity

_Cells = dict[int, list[Reading]]
"""By the number of the record: one reading, or for a list field several."""
_FITTING_FROM = 0.6
_PLACES_READ = 4
_HEADINGS = ", ".join(HEADINGS)
_USUAL_CLOSENESS = 0.7
_SLIGHT_EDIT_ABOVE = 0.75
_FOR_PEOPLE = ("title", "alt", "aria-label", "placeholder", "href", "src", "srcset", "class", "id", "style")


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
    found = (
        _column(field, before, own, is_first=bool(key[0]))
        for key, cells in distinct.items()
        for own in filter(None, (cells, _without_lead(field, cells)))
    )
    return [column for column in found if column and column.score > POSSIBLE_ABOVE]


def _holds_value(place: Occurrence, value: Any) -> bool:
    """Whether it is an attribute that is meant for machines. The others repeat a text, or lead somewhere."""
    is_exact_date = place.attribute == "title" and isinstance(value, date)
    return place.attribute not in (None, *_FOR_PEOPLE) or is_exact_date or place.text.startswith("mailto:")


def _without_lead(field: ConfigField, cells: _Cells) -> _Cells:
    """Without the words that all its texts begin with and the earlier ones did not, such as "By"."""
    texts = [own[0].value for own in cells.values()]
    if field.shape.depth or not all(isinstance(text, str) for text in texts) or len(set(texts)) < 2:
        return {}
    lead = common_start(texts).rpartition(" ")[0]
    # Titles that begin alike name a brand or a series.
    element = whole(next(iter(cells.values()))[0].source).element
    is_title = element.closest(f"a, {_HEADINGS}") is not None
    if not lead or is_title or any(str(value).startswith(lead) for value in field.profile.values):
        return {}
    return {n: [own[0]._replace(value=own[0].value[len(lead) + 1 :])] for n, own in cells.items()}


def _column(field: ConfigField, before: Sequence[Any], cells: _Cells, *, is_first: bool) -> PageColumn | None:
    """None if its values are of another kind."""
    values = {n: [r.value for r in own] if field.shape.depth else own[0].value for n, own in cells.items()}
    given, profile = list(values.values()), field.profile
    is_many = profile.is_comparable([reading for own in cells.values() for reading in own])
    # What only a few of many records have is judged as a column with gaps, and not as a lone value.
    is_many |= profile.is_comparable(before) and profile.fill_rate == 1
    if sum(map(profile.is_of_kind if is_many else profile.fits, given)) < _FITTING_FROM * len(given):
        return None
    # A column by position may have the field's label in one record, and another's in the next.
    places = [whole(own[0].source) for own in islice(cells.values(), _PLACES_READ)]
    place, name = places[0], mean(map(field.names.match, places))
    is_declared = all(map(field.names.is_declared, places))
    edits = [similarity(own, before[n]) for n, own in values.items() if is_value(before[n])]
    is_paired = 2 * len(edits) >= len(given)
    is_text = any(map(is_wording, (given[0], profile.values[-1]))) and profile.share_known(given) < 1
    # Any one number or code is near some other in the page.
    closeness = sum(edits) / len(edits) if is_paired and (is_text or is_many) else 0.0
    is_plain = place.is_visible and place.element.closest("a") is None
    has_other_label = label_of(place, only_marked=True) not in str(given[0]) and name < NAMED_ABOVE
    has_other_label |= name < NAMED_ABOVE and any(own.is_aside for own in place.embeddings)
    is_in_title = is_number(given[0]) and name < NAMED_ABOVE and place.element.closest(_HEADINGS) is not None
    signs = profile.signs(given, len(before))
    is_labelled = all(field.names.in_words(label_of(own)) > NAMED_ABOVE for own in places)
    has_form = max(2 * signs.likeness, 0) * (len(profile.values) >= ENOUGH_VALUES) if is_text else 1
    # One text in an attribute may as well be a summary for search engines.
    is_meant = _holds_value(place, given[0]) and (is_many or not is_text)
    is_shown_plainly = not place.attribute and (isinstance(given[0], date) or field.names.is_heading(place))
    # A new program behind the site gives the same records other addresses.
    is_own_address = (
        is_many and field.names.is_own_address(place) and len(set(map(key_of, given))) == len(given)
    )
    is_paired &= not is_own_address
    signs = signs._replace(
        # A page of a sorted listing may have only one brand's titles, which are unlike the others.
        likeness=max(signs.likeness, 0)
        if is_first and (is_own_address or field.names.is_heading(place))
        else signs.likeness,
        closeness=closeness - _USUAL_CLOSENESS * (is_paired and is_many),
        shown_edit=is_plain and closeness > _SLIGHT_EDIT_ABOVE,
        name=max(name, is_own_address),
        named_form=name * has_form,
        declared=(is_declared or (is_labelled and is_many)) and not is_paired,
        confirmed=all(key_of(own[0].value) in field.confirmed[n] for n, own in cells.items()),
        first=is_first or (is_labelled and not is_text),
        other_medium=bool(place.attribute) != field.reads_attribute and not (is_meant or is_shown_plainly),
        place_cost=place.cost,
        aside=field.records.is_of_another(place) and not (is_labelled or is_declared),
        doubt=has_other_label or is_in_title or field.is_replaced_at(place),
    )
    return PageColumn(
        values,
        score_of(signs, is_many=is_many),
        reason_of(signs),
        mean(field.records.position_of(n, own[0].source) for n, own in cells.items()),
        likeness=signs.likeness,
        is_declared=is_declared,
        label=label_of(place),
    )
