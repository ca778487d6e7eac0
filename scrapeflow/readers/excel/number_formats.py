"""Number formats that change what a cell means: 00000 makes a postcode of 420, and h:mm a time of 1."""

import operator
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from functools import partial
from typing import Any, NamedTuple

from scrapeflow.readers.excel.survey import Correction

_SECTION = re.compile(r'(?s)(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_PIECE = re.compile(r'(?s)"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[[^\]]*\]|[_*].|(?P<plain>.)')
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?\d+(?:\.\d+)?)\]")
_TIME_FORMATS = (18, 19, 20, 21, 45, 47)
"""The numbers of the built-in ones."""
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class _FormatSection(NamedTuple):
    condition: tuple[str, float] | None
    texts: list[str]
    """Before the first digit, and after each."""
    least_digits: int

    def show(self, number: int) -> str:
        digits = str(number).zfill(self.least_digits)
        if len(self.texts) < 2:
            return digits
        if not any(self.texts[1:-1]):
            return f"{self.texts[0]}{digits}{self.texts[-1]}".strip()
        # The first place takes the digits that the others leave.
        later = len(self.texts) - 2
        digits = digits.rjust(later, " ")
        places = ["", digits[:-later], *map(str.strip, digits[-later:])]
        return "".join(map(operator.add, places, self.texts)).strip()


def is_code(value: Any) -> bool:
    """Whether a format can show this cell without rounding it."""
    return type(value) in (int, float) and value >= 0 and value % 1 == 0


def corrections(codes: Mapping[int, str], styles: Iterable[int]) -> dict[int, Correction]:
    """By its position, for each style with such a format: what gives a cell's right value."""
    by_format: dict[int, Correction | None] = dict.fromkeys(_TIME_FORMATS, _hours)
    by_format |= {number: _hours if _is_time(code) else _padding(code) for number, code in codes.items()}
    return {position: correct for position, number in enumerate(styles) if (correct := by_format.get(number))}


def _is_time(code: str) -> bool:
    letters = "".join(piece["plain"] or "" for piece in _PIECE.finditer(code)).lower()
    return ":" in letters and not re.search("[dy]", letters)


def _hours(value: Any) -> Any:
    """The library takes a time of 24:00 or more for one of the first days of the workbook's calendar."""
    if isinstance(value, date) and (value.year, value.month) in ((1900, 1), (1900, 2), (1904, 1), (1904, 2)):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment - (datetime(1899, 12, 31) if value.year == 1900 else datetime(1904, 1, 1))
    return value


def _padding(code: str) -> Correction | None:
    sections = list(map(_section, _SECTION.findall(code)))
    # Without conditions, the later sections are for negative numbers, zero and text.
    used = sections if sections[0] and sections[0].condition else sections[:1]
    if any(s and (s.least_digits > 1 or (s.least_digits and "0" in s.texts[0])) for s in used):
        return partial(_shown, used)
    return None


def _section(code: str) -> _FormatSection | None:
    """None for one with decimals, group marks, an exponent, a percentage, a fraction or a date."""
    texts, places = [""], ""
    for piece in _PIECE.finditer(code):
        plain = piece["plain"] or ""
        if plain in ("0", "#"):
            texts, places = [*texts, ""], places + plain
        elif re.match(r"(?i)[.,%/?@bdeghmsy]", plain):
            return None
        else:
            texts[-1] += piece["quoted"] or piece["escaped"] or plain
    condition = _CONDITION.search(code)
    least_digits = len(places.lstrip("#")) or min(len(places), 1)
    return _FormatSection(condition and (condition[1], float(condition[2])), texts, least_digits)


def _shown(sections: list[_FormatSection | None], value: Any) -> Any:
    for section in sections if is_code(value) else ():
        if section is None:
            return str(int(value))
        if not section.condition or _COMPARISONS[section.condition[0]](value, section.condition[1]):
            return section.show(int(value))
    return value
