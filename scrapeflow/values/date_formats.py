"""Reads dates by a strptime format, and refuses what strptime would guess.

strptime is slow, so a column whose values all have the same width is read another way: its digits are
copied into ISO 8601 lines, which are then parsed together.
"""

import re
import time
from collections.abc import Callable, Sequence
from datetime import date, datetime, tzinfo
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import msgspec

from scrapeflow.core.columns import as_lines
from scrapeflow.core.text_column import TextColumn
from scrapeflow.values.text import DIGITS_AS_ZERO

# Where each fixed-width directive stands in "2025-01-31T23:59:58".
_ISO_PLACES = {"Y": (0, 4), "m": (5, 2), "d": (8, 2), "H": (11, 2), "I": (11, 2), "M": (14, 2), "S": (17, 2)}
_ISO_TEMPLATE = b"0000-00-00T00:00:00\n"
_ISO_DAY = b"0000-00-00\n"
_decode_days = msgspec.json.Decoder(list[date]).decode
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%e": "%d", "%:z": "%z"}
# A word becomes digits after a mark, so that digits in its place don't pass.
_NAMED_MONTH, _HALF_OF_DAY = "\x01", "\x02"
_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_WORDS = {
    "%b": {name: f"{_NAMED_MONTH}{number:02}".encode() for number, name in enumerate(_MONTHS, 1)},
    "%p": {b"AM": f"{_HALF_OF_DAY}0".encode(), b"PM": f"{_HALF_OF_DAY}1".encode()},
}
_HOURS = {tuple(b"%02d%d" % (hour % 12 or 12, hour // 12)): b"%02d" % hour for hour in range(24)}
_BEFORE_LONE_DIGIT = rb"(?<![0-9\x02])(?=[0-9](?![0-9]))"
# A zone that a format spells out: "Z" or an offset after the time, or "UTC" or "GMT" anywhere.
_LITERAL_ZONE = re.compile(
    r"(?:\b|(?<=%[HMSf]))(?:UTC|GMT)(?P<hours>[-+]\d\d?(?::?\d\d)?)?\b"
    r"|(?:%[HMSfp]|[.:]0+) ?(?:[Zz]\b|(?P<offset>[-+]\d\d:?\d\d))"
)


class _FieldPositions(NamedTuple):
    """Where the fields stand in a fixed-width format."""

    mask: bytes
    """A line of the format, with zeros for digits."""
    moves: list[tuple[int, int]]
    """Where each digit goes in an ISO line."""
    half_of_day: int | None
    """The position of the digit that stands for AM or PM."""


class DateFormat:
    """One strptime format. Its methods give None for text that doesn't fit it."""

    def __init__(self, written: str, locale: str | None = None) -> None:
        pattern = re.sub(
            "%:?.", lambda found: _SHORTHANDS.get(found[0], found[0]), written.replace("%-", "%")
        )
        directives = re.findall("%(.?)", pattern)
        _check_directives(directives, written)
        # strptime reads %Z and then drops it.
        self._names_zone = "Z" in directives and "z" not in directives
        self._pattern = pattern.replace("%Z", "%z") if self._names_zone else pattern
        self._has_packed_numbers = bool(re.search("%[YymdHMS]%[YymdHMS]", pattern))
        self._has_weekday_number = "u" in directives or "w" in directives
        has_zone_directive = "z" in directives or "Z" in directives
        self._zone = None if has_zone_directive else _literal_zone(pattern)
        self.zoned = has_zone_directive or self._zone is not None
        self.in_english: Callable[[str], str | None] | None = None
        """Respells a text for `read`, if the format has names and there is a locale."""
        if locale:
            from scrapeflow.values.locales.cldr import plain_text
            from scrapeflow.values.locales.dates import FormatNames

            self._pattern = plain_text(self._pattern)
            if set(directives) & set("aAbBp"):
                self.in_english = FormatNames(self._pattern, locale).in_english

    def read(self, text: str) -> datetime | None:
        if self._names_zone:
            text = re.sub(r"\b(?:UTC|GMT)\b", "+0000", text)
        try:
            moment = datetime.strptime(text, self._pattern)
        except ValueError:
            return None
        if self._has_packed_numbers:
            # strptime would read "2025111" as November, though January fits as well.
            packed = re.findall("(?:%[YymdHMS]){2,}", self._pattern)
            if not all(moment.strftime(run) in text for run in packed):
                return None
        if self._has_weekday_number and time.strptime(text, self._pattern).tm_wday != moment.weekday():
            return None
        return moment.replace(tzinfo=self._zone) if self._zone else moment

    @cached_property
    def _layout(self) -> _FieldPositions | None:
        """None unless every field can be brought to a fixed number of digits."""
        pattern = self._pattern.replace("%b", f"{_NAMED_MONTH}%m").replace("%p", f"{_HALF_OF_DAY}%p")
        parts = re.findall("%(.)|(.)", pattern)
        directives = {directive for directive, _ in parts if directive}
        if not {"Y", "m", "d"} <= directives <= {*_ISO_PLACES, "p"} or re.search(r"\d", self._pattern):
            return None
        mask, moves, half_of_day = b"", [], None
        for directive, literal in parts:
            if directive == "p":
                half_of_day, mask = len(mask), mask + b"0"
            start, width = _ISO_PLACES.get(directive, (0, 0))
            moves += [(len(mask) + digit, start + digit) for digit in range(width)]
            mask += b"0" * width + literal.encode()
        return _FieldPositions(mask + b"\n", moves, half_of_day)

    def _in_fixed_width(self, values: Sequence[Any], mask: bytes) -> bytes | None:
        """The values as lines, with words as digits and lone digits padded; None unless all fit the mask."""
        if (lines := as_lines(values)) is None:
            return None
        lines += b"\n"
        for directive, words in _WORDS.items():
            for word, digits in words.items() if directive in self._pattern else ():
                lines = lines.replace(word, digits)
        if len(lines) < len(mask) * len(values):
            lines = re.sub(_BEFORE_LONE_DIGIT, b"0", lines)
        return lines if lines.translate(DIGITS_AS_ZERO) == mask * len(values) else None

    def _as_iso(self, values: Sequence[Any], template: bytes) -> bytes | None:
        """The values as ISO lines; None unless each has exactly the digits and literals of this format."""
        if self._layout is None or any(target >= len(template) for _, target in self._layout.moves):
            return None
        mask, moves, half_of_day = self._layout
        if (lines := self._in_fixed_width(values, mask)) is None:
            return None
        iso, width = bytearray(template * len(values)), len(template)
        for source, target in moves:
            iso[target::width] = lines[source :: len(mask)]
        if half_of_day is not None:
            written = zip(iso[11::width], iso[12::width], lines[half_of_day :: len(mask)], strict=True)
            hours = b"".join(map(_HOURS.get, written, repeat(b"99")))
            iso[11::width], iso[12::width] = hours[::2], hours[1::2]
        return bytes(iso[:-1])

    def read_column(self, values: Sequence[Any]) -> list[datetime] | None:
        lines = self._as_iso(values, _ISO_TEMPLATE)
        if not lines:
            return None
        offset = datetime(2000, 1, 1, tzinfo=self._zone).strftime("%z")
        return _from_iso(f"{lines.decode()}\n".replace("\n", f"{offset}\n").split())

    def read_date_column(self, values: Sequence[Any]) -> TextColumn | None:
        return _date_column(self._as_iso(values, _ISO_DAY), len(values))


def _check_directives(directives: list[str], written: str) -> None:
    """Raises ValueError for a format that strptime would refuse, or would fill in or ignore in silence."""
    if unknown := set(directives) - set("aAwdbBmyYHIpMSfzZjUWGuV%"):
        raise ValueError(f'"%{unknown.pop()}" in "{written}" is not a strptime directive')
    if not set(directives) & set("YyG"):
        raise ValueError(
            f'the format "{written}" has no year; write one such as "%d.%m.%Y", "epoch_s" or "epoch_ms", '
            "and add a missing year to the text with the format filter"
        )
    if repeated := [d for d in directives if d != "%" and directives.count(d) > 1]:
        raise ValueError(f'"%{repeated[0]}" stands twice in "{written}"; %m is the month, %M the minute')
    if "d" in directives and not set(directives) & set("mbB"):
        raise ValueError(f'the format "{written}" has a day but no month; %m is the month, %M the minute')
    if "I" in directives and "p" not in directives:
        raise ValueError(f'"%I" in "{written}" needs "%p"; the 24-hour clock is "%H"')
    if "I" in directives and "H" in directives:
        raise ValueError(f'"{written}" has the hour twice, as "%H" and as "%I"')
    if "p" in directives and "I" not in directives:
        raise ValueError(f'"%p" in "{written}" has no effect without "%I", the 12-hour clock')


def _literal_zone(pattern: str) -> tzinfo | None:
    found = _LITERAL_ZONE.search(pattern)
    if found is None:
        return None
    offset = found["hours"] or found["offset"] or "+0"
    digits = offset[1:].replace(":", "")
    return datetime.strptime(offset[0] + (digits if len(digits) > 2 else digits + "00").zfill(4), "%z").tzinfo


class _IsoFormat:
    """Full ISO 8601 dates, with or without a time and an offset."""

    _LINE = r"0000-00-00(?:[T ]00:00(?::00(?:\.0+)?)?(?:Z|[-+]00:?00)?)?"

    def read_column(self, values: Sequence[Any]) -> list[datetime] | None:
        if (lines := as_lines(values)) is None:
            return None
        masks = set(lines.translate(DIGITS_AS_ZERO).decode().split("\n"))
        return _from_iso(values) if all(re.fullmatch(self._LINE, mask) for mask in masks) else None

    def read_date_column(self, values: Sequence[Any]) -> TextColumn | None:
        lines = as_lines(values)
        is_iso = lines and lines.translate(DIGITS_AS_ZERO) == (_ISO_DAY * len(values))[:-1]
        return _date_column(lines, len(values)) if is_iso else None


def _date_column(lines: bytes | None, size: int) -> TextColumn | None:
    """The column of these ISO lines; None if one of them is no date, such as 30 February."""
    if not lines:
        return None
    try:
        _decode_days(b'["%b"]' % lines.replace(b"\n", b'","'))
    except msgspec.DecodeError:
        return None
    return TextColumn(date, lines, size)


def _from_iso(texts: Sequence[str]) -> list[datetime] | None:
    try:
        return list(map(datetime.fromisoformat, texts))
    except ValueError:
        return None


ISO = _IsoFormat()
