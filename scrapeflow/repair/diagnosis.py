"""Says whether a field still works."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from typing import Any

from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.labels import label_of
from scrapeflow.repair.names import NAMED_ABOVE, Names
from scrapeflow.repair.profile import ENOUGH_VALUES
from scrapeflow.repair.records import whole
from scrapeflow.repair.values import are_unrelated, is_number, is_value, is_wording, key_of, similarity

_UNLIKE_BELOW = 0.4
_OTHER_KIND_BELOW = 0.05
_CHANCE = 0.1
_OPTIONAL_BELOW = 0.6
_FAR_BELOW = 0.2
"""A number that is a fifth of the earlier one is a rate or a fee, and no reduced price."""
_VARIED_FROM = 0.8
_FAR_MORE_ALIKE = 0.5


class Diagnosis(Enum):
    WORKS = "it works"
    CHANGED = "it gives other values for the same records"
    """Perhaps rightly, so only the old values themselves can prove another path."""
    UNRELATED = "it gives the same records values that have nothing to do with their earlier ones"
    """Perhaps rightly, but after a redesign its place must also say that it is the field."""
    EMPTY = "it finds nothing here"
    """Which may be chance, since many of the earlier records lack it too."""
    WRONG = "it gives values of another kind"
    MOVED = "the cells or items beside it have moved"
    DEAD = "it finds nothing"
    REFUSES = "it makes bad records"


def diagnose(
    field: ConfigField, before: Sequence[Any], lacked: int, others: Mapping[ConfigField, Sequence[Any]]
) -> Diagnosis:
    """`before` has each new record's earlier value, if known, and `others` has those of the other fields.

    `lacked` records are known to have had none.
    """
    current, profile = field.current, field.profile
    given = list(filter(is_value, current))
    if 2 * current.count(REFUSED) >= len(current):
        return Diagnosis.REFUSES
    if not profile.values:
        return Diagnosis.WORKS if given or field.is_stored else Diagnosis.DEAD
    pairs = [(new, old) for new, old in zip(current, before, strict=True) if is_value(old)]
    if pairs and 2 * sum(not is_value(new) for new, _ in pairs) > len(pairs):
        return Diagnosis.DEAD
    if not given:
        is_chance = (1 - profile.fill_rate) ** (len(current) - lacked) >= _CHANCE
        return Diagnosis.EMPTY if is_chance else Diagnosis.DEAD
    if _has_become_constant(field, [old for _, old in pairs]):
        return Diagnosis.WRONG
    if any(_has_values_of(field, before, theirs) for theirs in others.values()):
        return Diagnosis.WRONG
    missed = (
        number for number, old in enumerate(before) if is_wording(old) and not is_value(current[number])
    )
    if sum(bool(field.places(number, before[number])) for number in missed) >= ENOUGH_VALUES:
        return Diagnosis.CHANGED
    pairs = [(new, old) for new, old in pairs if is_value(new)]
    if pairs and 2 * sum(key_of(new) == key_of(old) for new, old in pairs) >= len(pairs):
        return Diagnosis.WORKS
    if _is_other_kind(field, given, is_paired=bool(pairs)):
        return Diagnosis.WRONG
    if len(pairs) >= ENOUGH_VALUES and any(other.owns(given, field) for other in others):
        return Diagnosis.CHANGED
    if _has_changed_places(field, others):
        return Diagnosis.WRONG
    if len(pairs) >= ENOUGH_VALUES and all(
        is_number(new) and similarity(new, old) < _FAR_BELOW for new, old in pairs
    ):
        return Diagnosis.CHANGED
    if are_unrelated(pairs):
        return Diagnosis.UNRELATED
    # A price that has changed often has its old value beside it, so only words can tell.
    texts = [number for number, old in enumerate(before) if is_wording(old) and is_value(current[number])]
    is_astray = sum(_is_astray(field, number, before[number]) for number in texts) > len(texts) / 2
    return Diagnosis.CHANGED if is_astray else Diagnosis.WORKS


def has_other_label(field: ConfigField) -> bool:
    """Whether what its path finds has a label, and not the field's."""
    labels = [label_of(own, only_marked=True) for own in field.places(0, field.current[0])]
    return any(labels) and all(field.names.in_words(label) < NAMED_ABOVE for label in labels)


def may_be_content(field: ConfigField, state: Diagnosis) -> bool:
    """Whether new content in the old markup would explain it: a sale has ended, or all is sold out."""
    if state in (Diagnosis.DEAD, Diagnosis.EMPTY):
        return state == Diagnosis.EMPTY or 0 < field.profile.fill_rate < _OPTIONAL_BELOW
    names = Names(field.name, field.branch, field.records, name_only=not is_number(field.current[0]))
    is_named = any(names.match(own) > NAMED_ABOVE for own in field.places(0, field.current[0]))
    return state == Diagnosis.WRONG and is_named and field.profile.is_of_kind(field.current[0])


def _has_values_of(field: ConfigField, before: Sequence[Any], theirs: Sequence[Any]) -> bool:
    """Whether the path now gives what another field had, in records that still show its own earlier value."""
    taken = [
        number
        for number, (new, old, other) in enumerate(zip(field.current, before, theirs, strict=True))
        if is_value(old) and is_value(new) and key_of(new) == key_of(other) != key_of(old)
    ]
    is_most = 2 * len(taken) > sum(map(is_value, theirs))
    return is_most and sum(bool(field.places(number, before[number])) for number in taken) >= ENOUGH_VALUES


def _has_changed_places(field: ConfigField, others: Collection[ConfigField]) -> bool:
    """Whether it gives the texts of a field that has lost them, or its own recurring ones stand elsewhere."""
    given, profile = list(filter(is_wording, field.current)), field.profile
    if len(given) < ENOUGH_VALUES or profile.share_known(given):
        return False
    if any(own.owns(given, field) and not own.profile.share_known(own.current) for own in others):
        return True
    lost = (own.profile for own in others if not any(map(own.profile.fits, own.current)))
    likeness = max((own.likeness(given) for own in lost if own.is_comparable(given)), default=0.0)
    if profile.is_comparable(given) and likeness > profile.likeness(given) + _FAR_MORE_ALIKE:
        return True
    recurring = {key for key, count in profile.counts.items() if count > 1}
    recurring -= {key for other in others for key in other.profile.counts}
    shown = [
        recurring.intersection(key_of(value) for source, value in own if not whole(source).is_outside_content)
        for own in (field.readings if recurring else ())
    ]
    # A menu or a legend has several of them.
    return 2 * sum(len(own) == 1 for own in shown) > len(field.current) and len(set().union(*shown)) > 1


def _has_become_constant(field: ConfigField, paired: Sequence[Any]) -> bool:
    """Whether all records now get one value that is not theirs, such as a blank picture or a caption."""
    if not field.gives_one_new_text:
        return False
    profile, first = field.profile, field.current[0]
    if len(profile.counts) >= max(ENOUGH_VALUES, _VARIED_FROM * len(profile.values)):
        return True
    # New records may well share an author, but not one that stands outside their content.
    places = field.places(0, first)
    is_aside = bool(places) and all(own.is_outside_content for own in places)
    return is_wording(first) and len(set(map(key_of, profile.values if is_aside else paired))) > 1


def _is_other_kind(field: ConfigField, given: Sequence[Any], *, is_paired: bool) -> bool:
    profile = field.profile
    is_many = profile.is_comparable(given)
    is_text = "text" in profile.kinds
    has_lost_letters = all(map(_has_letters, profile.values)) and not any(map(_has_letters, given))
    if is_many and is_text and (has_lost_letters or profile.likeness(given) < _OTHER_KIND_BELOW):
        return True
    return (is_many or (is_paired and is_text)) and profile.share_fitting(given) < 0.3


def _has_letters(value: Any) -> bool:
    return any(map(str.isalpha, str(value)))


def _is_astray(field: ConfigField, number: int, old: Any) -> bool:
    """Whether the path now finds another thing, or more than the value; and not the value, edited."""
    new = field.current[number]
    places, old_places = field.places(number, new), field.places(number, old)
    if any(outer.node in inner.node.ancestors for outer in places for inner in old_places):
        return True
    names = Names(field.name, field.branch, field.records, name_only=True)
    is_named = any(names.match(own) > NAMED_ABOVE and not own.is_outside_content for own in places)
    if is_named and key_of(new) in field.confirmed[number]:
        return False
    if similarity(new, old) < _UNLIKE_BELOW:
        is_declared = any(field.names.is_declared(own) and not own.is_outside_content for own in places)
        return not (is_named or is_declared)
    # After an edit, only what people don't see may still have the old text.
    return any(own.is_visible and (names.is_declared(own) or not is_named) for own in old_places)
