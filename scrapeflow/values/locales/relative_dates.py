"""Phrases such as "yesterday" and "3 days ago"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

from scrapeflow.core.errors import BadValue
from scrapeflow.values.conventions import Conventions
from scrapeflow.values.dates import DateReader
from scrapeflow.values.locales.cldr import any_of, folded, key_of, regional_variants, section

_EXACT_UNITS = ("second", "minute", "hour", "day", "week")
_UNITS = (*_EXACT_UNITS, "month", "quarter", "year")
# Some languages have a word for one or two of a unit, which needs no number.
_COUNTS = {"one": 1, "two": 2}
_NUMBER = re.compile(r"(?<![\d.,])\d{1,6}(?![\d.,]\d)")


class Distance(NamedTuple):
    delta: timedelta
    is_timed: bool
    """It is counted in hours or less."""
    clock: str | None = None
    """For a day's name, the text beside it, as in "yesterday at 14:30"; None for a counted distance."""


class _Phrase(NamedTuple):
    unit: str
    amount: int
    """For a phrase with a number, the sign."""
    is_name: bool = False


def _phrases_of(name: str) -> Iterator[tuple[str, _Phrase]]:
    fields = section(name, "date_fields")
    for unit, width in product(_UNITS, ("", "-short", "-narrow")):
        field = fields[unit + width]
        for count, written in field.get("relative", {}).items():
            yield written, _Phrase(unit, count, is_name=unit != "second")
        for tense, sign in (("past", -1), ("future", 1)):
            for plural, written in field.get(tense, {}).items():
                if count := 1 if "{0}" in written else _COUNTS.get(plural):
                    yield written, _Phrase(unit, sign * count)


def _by_key(phrases: Iterable[tuple[str, _Phrase]]) -> dict[str, set[_Phrase]]:
    meanings = defaultdict(set)
    for written, phrase in phrases:
        meanings[key_of(written)].add(phrase)
    return meanings


class RelativeDates:
    """A locale's phrases and, where it has none of a spelling, those of its language's other countries."""

    def __init__(self, name: str) -> None:
        every = {entry for variant in (name, *regional_variants(name)) for entry in _phrases_of(variant)}
        self._phrases = _by_key(every) | _by_key(_phrases_of(name))
        days = any_of(folded(text) for text, phrase in every if phrase.is_name and phrase.unit == "day")
        self._with_time = re.compile(rf"({days})(\D*\d.*)|(.*?\d\D*?)({days})").fullmatch
        self.distance = lru_cache(10_000)(self._distance)

    def _distance(self, text: str) -> Distance | None:
        """None if the text is no such phrase."""
        plain, clock = folded(text[:200]), ""
        number = _NUMBER.search(plain)
        phrases = self._phrases.get(key_of(_NUMBER.sub("{0}", plain)))
        if not phrases and (found := self._with_time(plain)):
            number, clock = None, found[2] or found[3]
            phrases = self._phrases[key_of(found[1] or found[4])]
        if not phrases or "{" in text:
            return None
        if len({(phrase.unit, phrase.amount) for phrase in phrases}) > 1:
            raise BadValue("in this language it has several meanings", "ambiguous_date", value=text)
        unit, count, is_name = max(phrases)
        if unit not in _EXACT_UNITS or (is_name and unit != "day"):
            reason = f"it could be any time in a whole {unit}; look for an exact date, as in a <time> element"
            raise BadValue(reason, "ambiguous_date", value=text)
        delta = timedelta(**{f"{unit}s": count * int(number[0] if number else 1)})
        return Distance(delta, unit not in ("day", "week"), clock if is_name else None)


@cache
def relative_dates(locale: str | None) -> RelativeDates:
    return RelativeDates(locale or "en")


class RelativeReader:
    """Reads the phrases as times in the config's zone, or else in UTC."""

    def __init__(self, conventions: Conventions) -> None:
        self._phrases, self._zone = relative_dates(conventions.locale), conventions.timezone or UTC
        self._dates = DateReader([], replace(conventions, locale=conventions.locale or "en"))

    def read(self, text: str, written: datetime | Literal["unknown"]) -> datetime | None:
        """None if the text is no such phrase."""
        if (distance := self._phrases.distance(text.strip())) is None:
            return None
        if written == "unknown":
            reason = "it counts from the time when its page was fetched, which was not kept; fetch it again"
            raise BadValue(reason, "bad_date", value=text)
        # Days go by the calendar, and hours by the time that has passed, also when the clocks change.
        start = written.astimezone(UTC if distance.is_timed else self._zone)
        try:
            moment = (start + distance.delta).astimezone(self._zone)
        except OverflowError:
            raise BadValue("it lies outside the calendar", "bad_date", value=text) from None
        if distance.clock is None:
            return moment
        if not distance.clock:
            return datetime.combine(moment, time(), self._zone)
        try:
            # Without the comma, "10:00-11:00" would be ISO 8601 with an offset.
            return self._dates.read_datetime(f"{moment.date()}, {distance.clock}")
        except BadValue as fault:
            reason = (
                fault.message if fault.code != "bad_date" else "what stands beside its day is not one time"
            )
            raise BadValue(reason, fault.code, value=text) from None
