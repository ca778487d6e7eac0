"""The values that a working path should give, where the pages cut them short or put a mark before them."""

import re
from typing import Any

from scrapeflow.learn.discover.word_forms import common_start
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.matching import numbered
from scrapeflow.repair.proposals import Wanted

_ELLIPSIS = re.compile(r"\s*(?:…|\.\.\.)$")
_MARK = re.compile(r"[#＃@]\s*")


def in_earlier_form(field: ConfigField) -> Wanted | None:
    """None if its values have that form."""
    values = numbered(field.current)
    if not values or field.profile.kinds != {"text"} or not all(isinstance(t, str) for t in _items(values)):
        return None
    return _completed(field, values) or _without_lead(field, values)


def _items(values: Wanted) -> list[Any]:
    return [item for own in values.values() for item in (own if isinstance(own, list) else [own])]


def _completed(field: ConfigField, values: Wanted) -> Wanted | None:
    """A link's `title` or a picture's `alt` often has the whole of a text that ends in dots."""
    if field.shape.depth or any(map(_ELLIPSIS.search, field.profile.values)):
        return None
    whole = {}
    for number, text in values.items():
        if dots := _ELLIPSIS.search(text):
            texts = (own.value for own in field.readings[number] if isinstance(own.value, str))
            fuller = (own for own in texts if own.startswith(text[: dots.start()]) and dots[0] not in own)
            whole[number] = min(fuller, key=len, default=None)
    return {**values, **whole} if whole and all(whole.values()) else None


def _without_lead(field: ConfigField, values: Wanted) -> Wanted | None:
    """A tag's `#` is never part of it. A word such as "By" is not if the rest are earlier values."""
    texts = _items(values)
    start = common_start(texts)
    lead = mark[0] if (mark := _MARK.match(start)) else re.sub(r"[^\s:：]*$", "", start)
    if not lead or any(own.startswith(lead) for own in field.profile.values):
        return None
    rests = [text.removeprefix(lead) for text in texts]
    if not all(rests) or not (mark or field.profile.share_known(rests) > 0.5):
        return None
    return {
        number: [text.removeprefix(lead) for text in own] if isinstance(own, list) else own.removeprefix(lead)
        for number, own in values.items()
    }
