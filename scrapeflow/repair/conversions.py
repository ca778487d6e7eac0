"""Changes the filter that reads a number or a date, where the site now spells those in another way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scrapeflow.config.chains import FilterNode
from scrapeflow.learn.locate.value_formats import HAS_DIGIT, RAISED_CENTS
from scrapeflow.learn.tables.column_types import typing_of
from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import is_before_cents
from scrapeflow.repair.values import NUMBER_AND_DATE_FILTERS, are_unrelated, is_value

_FITTING_FROM = 0.8


def with_other_conversion(field: ConfigField, before: Sequence[Any]) -> Proposal | None:
    """With the same path. None unless it then reads every record, and gives values like the earlier ones."""
    filters = field.branch.filters
    at = next((number for number, own in enumerate(filters) if own.filter in NUMBER_AND_DATE_FILTERS), None)
    if at is None:
        return None
    for added in _ways_to_read(field, filters[:at], filters[at]):
        proposal = Proposal(field.branch.path, added, filters[at + 1 :])
        values = field.values_of(proposal.applied_to(field.branch))
        pairs = [
            (new, old) for new, old in zip(values, before, strict=True) if is_value(new) and is_value(old)
        ]
        is_alike = field.profile.share_fitting(list(filter(is_value, values))) >= _FITTING_FROM
        if REFUSED not in values and is_alike and not are_unrelated(pairs):
            return replace(proposal, values=values)
    return None


def _ways_to_read(
    field: ConfigField, earlier: list[FilterNode], conversion: FilterNode
) -> Iterator[list[Any]]:
    """Each takes the place of the conversion and of the filters before it."""
    start, name = [own.written for own in earlier], str(conversion.filter)
    texts = [
        own for own in field.records.values(field.branch._replace(filters=earlier)) if isinstance(own, str)
    ]
    # As a draft would read them, which it does only if they have one reading.
    if isinstance(drafted := typing_of("", texts).filter, dict) and drafted.keys() <= {name}:
        yield [*start, drafted]
    if field.profile.kinds == {"number"}:
        given = conversion.arguments[0] if conversion.arguments else {}
        options = given if isinstance(given, dict) else {"mark": given}
        yield [*start, {name: options | {"multipliers": True}}]
        # Raised cents have no mark before them, so the filters for the text come too late.
        choice = [own.written for own in earlier if own not in field.value_filters]
        if name != "int" and any(is_before_cents(own) for own in field.records.texts[0]):
            yield [*choice, {"select": ".//text()"}, *RAISED_CENTS, HAS_DIGIT, {name: "."}]
