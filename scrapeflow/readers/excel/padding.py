"""Number formats such as 00000, which make a postcode or an article number of 420."""

import operator
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from scrapeflow.readers.excel.survey import Correction

_SECTION = re.compile(r'(?s)(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_PIECE = re.compile(r'(?s)"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[[^\]]*\]|[_*].|(?P<plain>.)')
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class _Section(NamedTuple):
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


def paddings(codes: Mapping[int, str], styles: Iterable[int]) -> dict[int, Correction]:
    """By its position, for each style whose format adds zeros: what gives a cell as it is shown."""
    padded = {number: padding for number, code in codes.items() if (padding := _padding(code))}
    return {position: padded[number] for position, number in enumerate(styles) if number in padded}


def _padding(code: str) -> Correction | None:
    sections = list(map(_section, _SECTION.findall(code)))
    # Without conditions, the later sections are for negative numbers, zero and text.
    used = sections if sections[0] and sections[0].condition else sections[:1]
    if any(s and (s.least_digits > 1 or (s.least_digits and "0" in s.texts[0])) for s in used):
        return partial(_shown, used)
    return None


def _section(code: str) -> _Section | None:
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
    return _Section(condition and (condition[1], float(condition[2])), texts, least_digits)


def _shown(sections: list[_Section | None], value: Any) -> Any:
    for section in sections if is_code(value) else ():
        if section is None:
            return str(int(value))
        if not section.condition or _COMPARISONS[section.condition[0]](value, section.condition[1]):
            return section.show(int(value))
    return value
