"""Knows a bare number by its form, where it stands among numbers with units and any may be missing."""

import re

from scrapeflow.learn.locate.value_formats import HAS_DIGIT
from scrapeflow.learn.trial import Filters, Trial

_BARE = r"^[-\d\s.,]*\d[kKM]?\s*$"


def _unit(text: str) -> str:
    return re.sub(r"[\d\s.,]", "", text)


def _is_pick(step: object) -> bool:
    return step in ("not_empty", "first", "last") or (
        isinstance(step, dict) and ("nth" in step or "matches" in step)
    )


def with_bare_pick(path: str, filters: Filters, trial: Trial, labelled: int) -> Filters:
    """The filters, picking the only bare number among the matches if that is what they are after."""
    at = filters.index(HAS_DIGIT) if HAS_DIGIT in filters else 0
    if not at or not all(map(_is_pick, filters[:at])):
        return filters
    units = set()
    for texts in trial.texts(path):
        bare = [text for text in texts if re.search(_BARE, text)]
        if len(bare) > 1:
            return filters
        units |= {_unit(text) for text in texts if bare and text not in bare and re.search(r"\d", text)}
    # A unit that shows beside the bare number is another value's. Any other may be this one's own.
    picked = [text for text in trial.values(path, filters[:at]) if isinstance(text, str)]
    if not units or any(
        re.search(r"\d", text) and not re.search(_BARE, text) and _unit(text) not in units for text in picked
    ):
        return filters
    by_form = ({"matches": _BARE}, "first", *filters[at:])
    is_right = trial.values(path, by_form)[:labelled] == trial.values(path, filters)[:labelled]
    return by_form if is_right else filters
