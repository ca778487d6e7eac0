"""The values that a working path should give, where the pages cut, join or adorn them."""

import re
from typing import Any

from scrapeflow.learn.discover.word_forms import common_start
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.matching import numbered
from scrapeflow.repair.proposals import Wanted

_ELLIPSIS = re.compile(r"\s*(?:…|\.\.\.)$")
_SEPARATORS = ",;|·•、，،"
_BADGES = "[class*=badge], [class*=pill], [class*=flair]"
_MARK = re.compile(r"[#＃@]\s*")


def in_earlier_form(field: ConfigField) -> Wanted | None:
    """None if its values have that form."""
    values = numbered(field.current)
    if not values or field.profile.kinds != {"text"} or not all(isinstance(t, str) for t in _items(values)):
        return None
    changes = (_split, _without_lead) if field.shape.depth else (_completed, _without_badge, _without_lead)
    return next(filter(None, (change(field, values) for change in changes)), None)


def _items(values: Wanted) -> list[Any]:
    return [item for own in values.values() for item in (own if isinstance(own, list) else [own])]


def _split(field: ConfigField, values: Wanted) -> Wanted | None:
    """For a list whose items have become one text."""
    earlier = _items(numbered(field.earlier))
    if any(len(own) > 1 for own in values.values()) or len(earlier) == len(field.profile.values):
        return None
    used = (own for own in _SEPARATORS if any(own in text for text in _items(values)))
    if mark := next((own for own in used if not any(own in str(text) for text in earlier)), None):
        return {n: [part.strip() for part in own[0].split(mark) if part.strip()] for n, own in values.items()}
    return None


def _without_badge(field: ConfigField, values: Wanted) -> Wanted | None:
    """Such as "New" in a title."""
    if any(own.filter == "remove" for own in field.branch.filters):
        return None
    rests = {}
    for number, text in values.items():
        badges = (own for place in field.places(number, text) for own in place.element.select(_BADGES))
        if badge := next((own.text.strip() for own in badges), ""):
            if any(badge in own for own in field.profile.values):
                return None
            rest = text.removesuffix(badge) if text.endswith(badge) else text.removeprefix(badge)
            rests[number] = rest.strip()
    is_change = all(rests.values()) and any(rest != values[number] for number, rest in rests.items())
    return {**values, **rests} if is_change else None


def _completed(field: ConfigField, values: Wanted) -> Wanted | None:
    """A link's `title` or a picture's `alt` often has the whole of a text that ends in dots."""
    if any(map(_ELLIPSIS.search, field.profile.values)):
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
