"""Repairs a field by finding its earlier values again."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.columns import columns_for
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.names import NAMED_ABOVE
from scrapeflow.repair.profile import ENOUGH_VALUES
from scrapeflow.repair.proposals import Proposal, Wanted, agreement, propose
from scrapeflow.repair.records import whole
from scrapeflow.repair.values import UNMISTAKABLE_LENGTH, first_item, is_value, is_wording, key_of

_LEAST_AGREEMENT = 0.6
_MOST_MISSED = 0.1
_MANY_RECORDS = 8
_OPTIONAL_BELOW = 0.6
_PROMINENT_BELOW = 1.0
_LONGEST_REST = 60


class NoPathError(Exception):
    """The earlier values are there, but every path gives something else for some of their records."""


def by_same_values(field: ConfigField, before: Sequence[Any], lacking: Sequence[int]) -> Proposal | None:
    """`before` has each record's earlier value, if known. The `lacking` are known to have had none."""
    known = {number: value for number, value in enumerate(before) if is_value(value)}
    # Few values, or the same one throughout, may show by chance; so then the place must be a likely one.
    is_proven = len(set(map(key_of, known.values()))) >= ENOUGH_VALUES
    if (
        not is_proven
        and 2 * len(known) < field.profile.fill_rate * len(before)
        and len(before) >= ENOUGH_VALUES
    ):
        # The many other records say more, by the form of their values.
        return None

    @cache
    def is_replaced() -> bool:
        """Where the page itself gives the field another value, the old one is a link's text or the like."""
        return any(column.is_declared and column.score > 0 for column in columns_for(field, before))

    def is_likely(place: Occurrence) -> bool:
        is_named = field.names.match(place) > NAMED_ABOVE
        is_mention = (
            not place.is_whole
            or len(place.text) < UNMISTAKABLE_LENGTH
            or place.element.closest("a") is not None
        )
        return _is_likely(place, field, is_named=is_named) and (
            is_named or not (is_mention and is_replaced())
        )

    def shows(number: int, value: Any) -> bool:
        found = (own for own in _occurrences(field, number, value) if not field.is_replaced_at(own))
        return any(is_proven or is_likely(own) for own in found)

    shown = {number: value for number, value in known.items() if shows(number, first_item(value))}
    if len(shown) < _LEAST_AGREEMENT * len(known) or not shown:
        return None
    proposal = propose(field, shown)
    if proposal and is_proven and (missed := _missed(proposal, shown)):
        # With those among its examples, the search is not misled by a part that the others all have.
        other = propose(field, shown, first=missed[:2])
        proposal = other if other and len(_missed(other, shown)) < len(missed) else proposal
    if proposal and _is_contradicted(field, proposal, shown, lacking):
        if is_proven or not _missed(proposal, shown):
            raise NoPathError
        return None
    if proposal is None or agreement(proposal.values, known) < _LEAST_AGREEMENT:
        return None
    # A path from one or two records may fit no others.
    is_full = 2 * sum(map(is_value, proposal.values)) > field.profile.fill_rate * len(before)
    return proposal if is_proven or is_full else None


def _missed(proposal: Proposal, shown: Wanted) -> list[int]:
    return [number for number, value in shown.items() if key_of(proposal.values[number]) != key_of(value)]


def _is_contradicted(field: ConfigField, proposal: Proposal, shown: Wanted, lacking: Sequence[int]) -> bool:
    """Whether too many records get another value than they still show, or one although they had none."""
    missed = sum(proposal.values[number] is not REFUSED for number in _missed(proposal, shown))
    filled = sum(is_value(proposal.values[number]) for number in lacking)
    is_always_filled = all(map(is_value, proposal.values)) and len(proposal.values) > _MANY_RECORDS
    is_too_full = filled > max(2, len(lacking) / 2) or (
        is_always_filled and field.profile.fill_rate < _OPTIONAL_BELOW
    )
    # One number that has changed may show elsewhere in its record by chance.
    by_chance = not is_wording(next(iter(shown.values())))
    return is_too_full or missed > max(by_chance, _MOST_MISSED * len(shown))


def _occurrences(field: ConfigField, number: int, value: Any) -> Iterator[Occurrence]:
    """The quick searches come first."""
    yield from field.places(number, value)
    if any(node.filter == "join" for node in field.branch.filters):
        start = str(key_of(value)).startswith
        yield from (
            whole(own) for own in field.records.texts[number] if len(own.text) > 2 and start(own.text)
        )
    if not isinstance(value, bool | dict):
        page, root = field.records.places[number]
        # Since some records are a run of elements, the value may also stand beside the first.
        found = page.occurrences(Decimal(str(value)) if type(value) is float else value)
        yield from (own for own in found if (root.parent or root) in own.node.ancestors)


def _is_likely(occurrence: Occurrence, field: ConfigField, *, is_named: bool) -> bool:
    """Whether a value that shows here is the field's, and no word of a menu or of a longer text."""
    text, (start, end, *_) = occurrence.text, occurrence.match
    rest = text[:start] + text[end:]
    if not re.search(r"[^\W\d]", rest):
        is_prominent = end - start > 3 and occurrence.cost < _PROMINENT_BELOW
        return is_named or is_prominent or end - start >= UNMISTAKABLE_LENGTH
    is_cut = not isinstance(field.profile.values[0], str) or any(
        node.filter == "regex" for node in field.branch.filters
    )
    # A page's title adds the site's name to it.
    is_title = occurrence.element.tag == "title" and end - start > len(rest)
    return len(rest) < _LONGEST_REST and (
        is_title or (is_named and occurrence.has_label) or (is_cut and (is_named or end - start > 2))
    )
