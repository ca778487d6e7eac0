"""Reads the signs that one column of HTML records is a field."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from statistics import mean
from typing import Any

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.repair.evidence import UNRELATED, Signs
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.labels import label_of
from scrapeflow.repair.loose_readings import Reading
from scrapeflow.repair.names import NAMED_ABOVE
from scrapeflow.repair.profile import ENOUGH_VALUES
from scrapeflow.repair.records import whole
from scrapeflow.repair.values import are_unrelated, is_number, is_value, is_wording, key_of, similarity

Cells = dict[int, list[Reading]]
"""By the number of the record: one reading, or for a list field several."""
_FITTING_FROM = 0.6
_PLACES_READ = 4
_USUAL_CLOSENESS = 0.7
_SLIGHT_EDIT_ABOVE = 0.75
_FOR_PEOPLE = ("title", "alt", "aria-label", "placeholder", "href", "src", "srcset", "class", "id", "style")


class ColumnSigns:
    """`before` has each record's earlier value, if known. `is_first` is as in `Signs.first`."""

    def __init__(self, field: ConfigField, before: Sequence[Any], cells: Cells, *, is_first: bool) -> None:
        self._field, self._before, self._cells, self._is_first = field, before, cells, is_first
        self.values = {
            n: [reading.value for reading in own] if field.shape.depth else own[0].value
            for n, own in cells.items()
        }
        self._given, profile = list(self.values.values()), field.profile
        self.is_many = profile.is_comparable([reading for own in cells.values() for reading in own])
        # What only a few of many records have is judged as a column with gaps, and not as a lone value.
        self.is_many |= profile.is_comparable(before) and profile.fill_rate == 1
        fitting = sum(map(profile.is_of_kind if self.is_many else profile.fits, self._given))
        self.is_of_kind = fitting >= _FITTING_FROM * len(self._given)

    @cached_property
    def _places(self) -> list[Occurrence]:
        """A column by position may have the field's label in one record, and another's in the next."""
        return [whole(own[0].source) for own in islice(self._cells.values(), _PLACES_READ)]

    @property
    def place(self) -> Occurrence:
        return self._places[0]

    @cached_property
    def is_declared(self) -> bool:
        return all(map(self._field.names.is_declared, self._places))

    @cached_property
    def _is_text(self) -> bool:
        profile = self._field.profile
        return (
            any(map(is_wording, (self._given[0], profile.values[-1])))
            and profile.share_known(self._given) < 1
        )

    @cached_property
    def _is_own_address(self) -> bool:
        are_distinct = len(set(map(key_of, self._given))) == len(self._given)
        return self.is_many and are_distinct and self._field.names.is_own_address(self.place)

    def signs(self) -> Signs:
        field, place, is_many = self._field, self.place, self.is_many
        signs = field.profile.signs(self._given, len(self._before))
        name = mean(map(field.names.match, self._places))
        is_labelled = all(field.names.in_words(label_of(own)) > NAMED_ABOVE for own in self._places)
        has_form = max(2 * signs.likeness, 0) * (len(field.profile.values) >= ENOUGH_VALUES)
        # A page of a sorted listing may have only one brand's titles, which are unlike the others.
        has_role = self._is_first and (self._is_own_address or field.names.is_heading(place))
        pairs = [(own, self._before[n]) for n, own in self.values.items() if is_value(self._before[n])]
        # A new program behind the site gives the same records other addresses.
        pairs = [] if self._is_own_address else pairs
        is_paired = 2 * len(pairs) >= len(self._given)
        # Any one number or code is near some other in the page.
        is_edit = is_paired and (self._is_text or is_many)
        nearness = mean(similarity(*pair) for pair in pairs) if is_edit else 0.0
        closeness = nearness - _USUAL_CLOSENESS * (is_paired and is_many)
        is_plain = place.is_visible and place.element.closest("a") is None
        doubt = (name < NAMED_ABOVE and self._seems_another_value()) or field.is_replaced_at(place)
        # Under another label, only the same values prove that a number is the field.
        is_guess = doubt and not self._is_text and len(pairs) >= ENOUGH_VALUES
        is_guess = is_guess and all(key_of(new) != key_of(old) for new, old in pairs)
        return signs._replace(
            likeness=max(signs.likeness, 0) if has_role else signs.likeness,
            closeness=min(closeness, UNRELATED) if is_guess or are_unrelated(pairs) else closeness,
            shown_edit=is_plain and nearness > _SLIGHT_EDIT_ABOVE,
            name=max(name, self._is_own_address),
            named_form=name * (has_form if self._is_text else 1),
            declared=(self.is_declared or (is_labelled and is_many)) and not is_paired,
            confirmed=all(key_of(own[0].value) in field.confirmed[n] for n, own in self._cells.items()),
            first=self._is_first or (is_labelled and not self._is_text),
            other_medium=self._is_in_other_medium(),
            place_cost=place.cost,
            aside=field.records.is_of_another(place) and not (is_labelled or self.is_declared),
            doubt=doubt,
        )

    def _is_in_other_medium(self) -> bool:
        place, is_date = self.place, isinstance(self._given[0], date)
        if bool(place.attribute) == self._field.reads_attribute:
            return False
        # Attributes for people repeat a text or lead somewhere, but a title has the date of "2 days ago".
        holds_value = place.attribute not in (None, *_FOR_PEOPLE) or place.text.startswith("mailto:")
        holds_value |= is_date and place.attribute in (None, "title")
        # One text in an attribute may as well be a summary for search engines.
        is_meant = holds_value and (self.is_many or not self._is_text)
        return not (is_meant or self._field.names.is_heading(place))

    def _seems_another_value(self) -> bool:
        place, first = self.place, self._given[0]
        is_in_title = is_number(first) and place.element.closest(", ".join(HEADINGS)) is not None
        has_other_label = label_of(place, only_marked=True) not in str(first)
        return is_in_title or has_other_label or any(own.is_aside for own in place.embeddings)
