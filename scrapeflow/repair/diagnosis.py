"""Says whether a field still works."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.field import Field
from scrapeflow.repair.names import NAMED_ABOVE, Names
from scrapeflow.repair.profile import ENOUGH_VALUES, first_item, is_value, is_wording, key_of, similarity
from scrapeflow.repair.records import whole

_UNLIKE_BELOW = 0.4
_CHANCE = 0.1


class State(Enum):
    WORKS = "it works"
    CHANGED = "it gives other values for the same records"
    """Perhaps rightly, so only the old values themselves can prove another path."""
    WRONG = "it gives values of another kind"
    DEAD = "it finds nothing"
    REFUSES = "it makes bad records"


def diagnose(field: Field, before: Sequence[Any], lacked: int, others: Sequence[Field]) -> State:
    """`before` has each new record's earlier value, if known. `lacked` records are known to have had none."""
    current, profile = field.current, field.profile
    given = list(filter(is_value, current))
    if 2 * current.count(REFUSED) >= len(current):
        return State.REFUSES
    if not profile.values:
        return State.WORKS if given or field.is_stored else State.DEAD
    pairs = [(new, old) for new, old in zip(current, before, strict=True) if is_value(old)]
    if pairs and 2 * sum(not is_value(new) for new, _ in pairs) > len(pairs):
        return State.DEAD
    if not given and (1 - profile.fill_rate) ** (len(current) - lacked) < _CHANCE:
        return State.DEAD
    if not given:
        return State.WORKS
    pairs = [(new, old) for new, old in pairs if is_value(new)]
    if pairs and 2 * sum(key_of(new) == key_of(old) for new, old in pairs) >= len(pairs):
        return State.WORKS
    is_proven = len(profile.values) >= ENOUGH_VALUES
    if is_proven and profile.share_fitting(given) < 0.3 and (len(given) >= ENOUGH_VALUES or pairs):
        return State.WRONG
    if len(pairs) >= ENOUGH_VALUES and any(
        other.profile.share_known(given) > 0.8 > profile.share_known(given) for other in others
    ):
        return State.CHANGED
    # A price that has changed often has its old value beside it, so only words can tell.
    texts = [number for number, old in enumerate(before) if is_wording(old) and is_value(current[number])]
    is_astray = sum(_is_astray(field, number, before[number]) for number in texts) > len(texts) / 2
    return State.CHANGED if is_astray else State.WORKS


def _is_astray(field: Field, number: int, old: Any) -> bool:
    """Whether the path now finds another thing, or more than the value; and not the value, edited."""
    new = field.current[number]
    if not field.profile.fits(new):
        return True
    places, old_places = (
        [whole(source) for source, own in field.readings[number] if key_of(own) == key_of(first_item(value))]
        for value in (new, old)
    )
    if any(outer.node in inner.node.ancestors for outer in places for inner in old_places):
        return True
    names = Names(field, with_path=False)
    return similarity(new, old) < _UNLIKE_BELOW and all(names.match(own) < NAMED_ABOVE for own in places)
