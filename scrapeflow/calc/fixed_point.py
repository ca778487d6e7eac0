"""A quick way for + - * on a file's numbers: as whole numbers of cents, with no Decimal ever made.

Like a filter's shortcut, it either declines or gives exactly what the plain way would.
"""

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from scrapeflow.core.columns import is_compact
from scrapeflow.core.text_column import TextColumn
from scrapeflow.values.text import DIGITS_AS_ZERO

# Within these, a number is spelt as a TextColumn requires.
_MOST_DIGITS = 18
_MOST_PLACES = 6


class FixedPoint(NamedTuple):
    """A column with no nulls, whose numbers all have the same number of decimal places."""

    units: list[int]
    """Each number without its point."""
    places: int


def of_column(column: Sequence[Any]) -> FixedPoint | None:
    if not is_compact(column) or column.has_nulls or column.type not in (int, Decimal):
        return None
    if column.type is int:
        return FixedPoint(column.values, 0)
    forms = column.lines.translate(DIGITS_AS_ZERO) + b"\n"
    places = len(forms[: forms.index(b"\n")].partition(b".")[2])
    if forms.count(b".%b\n" % (b"0" * places)) != len(column):
        return None
    return FixedPoint(list(map(int, column.lines.replace(b".", b"").split(b"\n"))), places)


def of_constant(value: Any, size: int) -> FixedPoint | None:
    if type(value) not in (int, Decimal):
        return None
    places = -int(Decimal(value).as_tuple().exponent)
    return FixedPoint([int(value * 10**places)] * size, places) if 0 <= places <= _MOST_PLACES else None


def combined(function: Callable[[int, int], int], left: FixedPoint, right: FixedPoint) -> FixedPoint:
    if function is operator.mul:
        return FixedPoint(list(map(function, left.units, right.units)), left.places + right.places)
    places = max(left.places, right.places)
    return FixedPoint(list(map(function, _units(left, places), _units(right, places))), places)


def _units(column: FixedPoint, places: int) -> list[int]:
    factor = 10 ** (places - column.places)
    return column.units if factor == 1 else [unit * factor for unit in column.units]


def as_column(column: FixedPoint) -> Sequence[Decimal] | None:
    units, places = column
    if not units or not 0 < places <= _MOST_PLACES or (most := max(map(abs, units))) >= 10**_MOST_DIGITS:
        return None
    # In lines of one length, each decimal place is a slice, which moves right to make room for the point.
    width = max(len(str(most)), places + 1) + len("-")
    lines, length = bytearray(b"%%%d.%dd \n" % (width, places + 1) * len(units) % tuple(units)), width + 2
    for at in range(width, width - places, -1):
        lines[at::length] = lines[at - 1 :: length]
    lines[width - places :: length] = b"." * len(units)
    return TextColumn(Decimal, bytes(lines.translate(None, b" ")[:-1]), len(units))
