"""strptime formats, without strptime's silent guesses and, where possible, without its cost."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property
from typing import Any

import msgspec

from scrapeflow.core.spelled import Spelled, as_lines

# Where each fixed-width directive stands in "2025-01-31T23:59:58".
_ISO_PLACES = {"Y": (0, 4), "m": (5, 2), "d": (8, 2), "H": (11, 2), "M": (14, 2), "S": (17, 2)}
_ISO_TEMPLATE = b"0000-00-00T00:00:00\n"
_ISO_DAY = b"0000-00-00\n"
_decode_days = msgspec.json.Decoder(list[date]).decode
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%e": "%d", "%:z": "%z"}
_NAMED_MONTH = "\x01"
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")


class DateFormat:
    def __init__(self, written: str) -> None:
        pattern = re.sub(
            "%:?.", lambda found: _SHORTHANDS.get(found[0], found[0]), written.replace("%-", "%")
        )
        directives = re.findall("%(.?)", pattern)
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
        if "p" in directives and "I" not in directives:
            raise ValueError(f'"%p" in "{written}" has no effect without "%I", the 12-hour clock')
        # strptime reads %Z and then drops it.
        self._names_zone = "Z" in directives and "z" not in directives
        self._pattern = pattern.replace("%Z", "%z") if self._names_zone else pattern
        self._has_packed_numbers = bool(re.search("%[YymdHMS]%[YymdHMS]", pattern))
        self.zoned = "z" in directives or "Z" in directives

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
        return moment

    @cached_property
    def _layout(self) -> tuple[bytes, list[tuple[int, int]]] | None:
        """A line of this format with zeros for digits, and where each digit goes in an ISO line."""
        parts = re.findall("%(.)|(.)", self._pattern.replace("%b", f"{_NAMED_MONTH}%m"))
        directives = {directive for directive, _ in parts if directive}
        if not {"Y", "m", "d"} <= directives <= set(_ISO_PLACES) or re.search(r"\d", self._pattern):
            return None
        mask, moves = b"", []
        for directive, literal in parts:
            start, width = _ISO_PLACES.get(directive, (0, 0))
            moves += [(len(mask) + digit, start + digit) for digit in range(width)]
            mask += b"0" * width + literal.encode()
        return mask + b"\n", moves

    def _as_iso(self, values: Sequence[Any], template: bytes) -> bytes | None:
        """ISO lines, if each value has exactly this format's digits: they are shuffled into place."""
        if self._layout is None or (lines := as_lines(values)) is None:
            return None
        mask, moves = self._layout
        lines += b"\n"
        if "%b" in self._pattern:
            for number, name in enumerate(b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1):
                lines = lines.replace(name, f"{_NAMED_MONTH}{number:02}".encode())
        if lines.translate(_DIGITS_AS_ZERO) != mask * len(values):
            return None
        iso = bytearray(template * len(values))
        for source, target in moves:
            if target >= len(template):
                return None
            iso[target :: len(template)] = lines[source :: len(mask)]
        return bytes(iso[:-1])

    def read_column(self, values: Sequence[Any]) -> list[datetime] | None:
        lines = self._as_iso(values, _ISO_TEMPLATE)
        return _from_iso(lines.decode().split()) if lines else None

    def spell_days(self, values: Sequence[Any]) -> Spelled | None:
        return _as_days(self._as_iso(values, _ISO_DAY), len(values))


class _IsoFormat:
    """Full ISO 8601 dates, with or without a time and an offset."""

    _LINE = r"0000-00-00(?:[T ]00:00(?::00(?:\.0+)?)?(?:Z|[-+]00:?00)?)?"

    def read_column(self, values: Sequence[Any]) -> list[datetime] | None:
        if (lines := as_lines(values)) is None:
            return None
        masks = set(lines.translate(_DIGITS_AS_ZERO).decode().split("\n"))
        return _from_iso(values) if all(re.fullmatch(self._LINE, mask) for mask in masks) else None

    def spell_days(self, values: Sequence[Any]) -> Spelled | None:
        lines = as_lines(values)
        is_iso = lines and lines.translate(_DIGITS_AS_ZERO) == (_ISO_DAY * len(values))[:-1]
        return _as_days(lines, len(values)) if is_iso else None


def _as_days(lines: bytes | None, size: int) -> Spelled | None:
    """None unless the calendar has them all."""
    if not lines:
        return None
    try:
        _decode_days(b'["%b"]' % lines.replace(b"\n", b'","'))
    except msgspec.DecodeError:
        return None
    return Spelled(date, lines, size)


def _from_iso(texts: Sequence[str]) -> list[datetime] | None:
    try:
        return list(map(datetime.fromisoformat, texts))
    except ValueError:
        return None


ISO = _IsoFormat()
