"""Reads dates that have no declared format, with dateutil, and refuses those where it would guess."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any

from dateutil import parser

from scrapeflow.core.errors import BadValue
from scrapeflow.values.conventions import Conventions
from scrapeflow.values.date_parts import GIVE_FORMAT, full_year, numeric_date

# They differ in every part, so a part that the text lacks shows; both are leap years and long months.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)
_NUMERIC = re.compile(r"(?<![\d:])(\d{1,4})([-/. ]) ?(\d{1,2})\2 ?(\d{1,4})(?![\d:])")
# An offset behind UTC looks like the end of a range, so it needs seconds before it, or the form " -0500".
_TIME = re.compile(
    r"(?i)(?:\d+(?:[:h]\d\d(?P<seconds>:\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?| ?[ap]\.?m\b\.?))"
    r"(?: ?(?(seconds)[-+]|\+)\d\d?(?::?\d\d)?(?![\d:])| -\d{4}\b)?"
)
_MONTH = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
# The usual spellings with a month's name, as in feeds, mails and articles.
_USUAL = re.compile(
    r"(?ai)(?:([a-z]+),? )?(?:(\d\d?)(?:st|nd|rd|th)? ([a-z]+)|([a-z]+) (\d\d?)(?:st|nd|rd|th)?)"
    r",? ([12]\d{3})"
    r"(?:(?:,| at)? (\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])m)?(?: ((?-i:GMT|UTC)|[-+]\d\d[0-5]\d))?)?"
)
_RESPELLINGS = [
    (re.compile(r"(?i)^the |\b(tue|thu)(?:r?s|r)\b"), r"\1"),
    # JavaScript names the zone after its offset, and web servers' logs join the time with a colon.
    (re.compile(r"(?<=[-+]\d{4}) \([^\d()]+\)$"), ""),
    (re.compile(r"(?<=[a-z]/\d{4}):(?=\d\d:\d\d:)|(?<=\b\d{4}) [–—|·] (?=\d\d?:\d\d)"), " "),
]


class _FixedCentury(parser.parserinfo):
    """Reads two-digit years as strptime does; dateutil's own reading changes with today's date."""

    UTCZONE = [*parser.parserinfo.UTCZONE, "UT"]  # noqa: RUF012

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified else full_year(str(year))


_WORDS = _FixedCentury()
_PARSER = parser.parser(_WORDS)


def read_free_date(text: str, conventions: Conventions) -> datetime:
    usual = _USUAL.fullmatch(text)
    return (usual and _usual_date(*usual.groups())) or read_by_dateutil(text, conventions)


def _usual_date(weekday: str | None, *parts: Any) -> datetime | None:
    """The date of a match of `_USUAL`, ten times as fast as dateutil; None if dateutil must decide."""
    day_before, name_after, name_before, day_after, year, hour, minute, second, half, zone = parts
    month, hour = _WORDS.month(name_after or name_before), int(hour or 0)
    if not month or (weekday and _WORDS.weekday(weekday) is None) or (half and not 1 <= hour <= 12):
        return None
    if half:
        hour = hour % 12 + 12 * (half in "pP")
    try:
        day = int(day_before or day_after)
        return datetime(
            int(year), month, day, hour, int(minute or 0), int(second or 0), 0, zone and _zone(zone)
        )
    except ValueError:
        return None


@cache
def _zone(written: str) -> tzinfo | None:
    return UTC if written.isalpha() else datetime.strptime(written, "%z").tzinfo


def read_by_dateutil(text: str, conventions: Conventions) -> datetime:
    def refuse(reason: str, code: str = "bad_date") -> BadValue:
        return BadValue(reason, code, value=text)

    if re.fullmatch(r"[-+]?\d+(\.\d+)?", text) and not re.fullmatch(r"(19|20|21)\d{6}(\d{4}|\d{6})?", text):
        raise refuse(f'bare digits are not a date; {GIVE_FORMAT}, or "epoch_s" or "epoch_ms" for Unix time')
    # dateutil reads "GMT+2" as POSIX does, two hours behind.
    plain = re.sub(
        r" ?\b(?:GMT|UTC) ?([-+])(\d\d?):?(\d\d)?\b", lambda z: f" {z[1]}{z[2]:0>2}{z[3] or '00'}", text
    )
    for pattern, replacement in _RESPELLINGS:
        plain = pattern.sub(replacement, plain)
    try:
        if numeric := _NUMERIC.search(plain):
            day = numeric_date(numeric[1], numeric[3], numeric[4], conventions.dayfirst, text)
            if numeric[0] == plain:
                return day
            # dateutil would take the year 0001 for a day, or for 2001.
            plain = f"{plain[: numeric.start()]}2000-01-01{plain[numeric.end() :]}"
        if not _has_one_date_and_time(plain):
            raise refuse(
                "it is not one whole date with at most one time; pick one with regex, or give its format"
            )
        zones = _Zones()
        moment = _PARSER.parse(plain, default=_DEFAULTS[0], tzinfos=zones)
        if numeric:
            moment = other = moment.replace(day.year, day.month, day.day)
        else:
            other = _PARSER.parse(plain, default=_DEFAULTS[1], tzinfos=zones)
    except BadValue:
        raise
    except (ValueError, OverflowError, ArithmeticError):
        raise refuse(f"it is not a date that can be read as it stands; {GIVE_FORMAT}") from None
    if moment != other:
        missing = [part for part in ("year", "month", "day") if getattr(moment, part) != getattr(other, part)]
        raise refuse(f"it has no {' or '.join(missing)}; {GIVE_FORMAT}")
    if zones.unknown is None:
        return moment
    for fold in (0, 1):
        local = moment.replace(tzinfo=conventions.timezone, fold=fold)
        if local.tzname() == zones.unknown:
            return local
    raise refuse(
        f'the zone "{zones.unknown}" is unknown; set the top-level "timezone" to a place that uses it, '
        'such as "America/New_York", or replace it with an offset',
        "unknown_zone",
    )


def _has_one_date_and_time(text: str) -> bool:
    """Whether the text is no range. dateutil would put "4-6 May 2025" in 2004."""
    rest, times = _TIME.subn(" ", text)
    numbers = re.findall(r"\d+", rest)
    if re.search(r"\b00\d\d\b", rest):
        raise ValueError("dateutil moves such a year to our century")
    is_packed = bool(numbers) and len(numbers[0]) >= 8
    return times <= 1 and (is_packed or len(numbers) == (2 if _MONTH.search(rest) else 3))


class _Zones:
    """dateutil's `tzinfos`: keeps offsets, and notes a name that dateutil would drop."""

    unknown: str | None = None

    def __call__(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset)) if offset else UTC
        self.unknown = name
        return None
