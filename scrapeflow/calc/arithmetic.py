"""Exact arithmetic on single values, none of which is null. It runs with EXACT as the decimal context."""

from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal, DivisionByZero, Inexact, InvalidOperation, Overflow
from functools import lru_cache
from typing import Any

from scrapeflow.core.errors import BadValue

Number = int | Decimal

MOST_DIGITS = 4000
_QUOTIENT_DIGITS = 28
_LEAST_QUOTIENT_PLACES = 10
_TICK = timedelta(microseconds=1)

EXACT = Context(
    MOST_DIGITS, Emin=-MOST_DIGITS, Emax=MOST_DIGITS, traps=[Inexact, InvalidOperation, DivisionByZero]
)
_ROUNDING = Context(MOST_DIGITS, ROUND_HALF_UP, -MOST_DIGITS, MOST_DIGITS, traps=[InvalidOperation])


@lru_cache(64)
def _dividing(digits: int) -> Context:
    return Context(digits, Emin=-MOST_DIGITS, Emax=MOST_DIGITS, traps=[InvalidOperation, Overflow])


def _refuse_zero(divisor: Number) -> None:
    if not divisor:
        advice = "if that may happen, write a / b if b != 0 else None"
        raise BadValue("it divides by zero", "division_by_zero", advice=advice)


def divide(dividend: Number, divisor: Number) -> Decimal:
    _refuse_zero(divisor)
    quotient = _dividing(_QUOTIENT_DIGITS).divide(dividend, divisor)
    needed = quotient.adjusted() + 1 + _LEAST_QUOTIENT_PLACES
    return quotient if needed <= _QUOTIENT_DIGITS else _dividing(needed).divide(dividend, divisor)


def _divide_down(dividend: Any, divisor: Any) -> tuple[Number, Number]:
    """`divmod` as for Python's integers. Decimals would round towards zero, and so differ from them."""
    _refuse_zero(divisor)
    quotient, rest = divmod(dividend, divisor)
    return (quotient - 1, rest + divisor) if rest and (rest < 0) != (divisor < 0) else (quotient, rest)


def floor_divide(dividend: Number, divisor: Number) -> Number:
    return _divide_down(dividend, divisor)[0]


def remainder(dividend: Number, divisor: Number) -> Number:
    return _divide_down(dividend, divisor)[1]


@lru_cache(64)
def _unit(places: int) -> Decimal:
    return Decimal(1).scaleb(-places)


def round_decimal(number: Number, places: int) -> Decimal:
    return _ROUNDING.quantize(number, _unit(places))


def round_whole(number: Number, places: int = 0) -> int:
    return int(round_decimal(number, places)) if places < 0 or type(number) is not int else number


def days_between(later: Any, earlier: Any) -> Number:
    """Whole days for dates; with a fraction for times."""
    if type(later) is date:
        return int((later - earlier).days)
    elapsed = later - earlier
    if later.tzinfo:
        # Python subtracts two times of one zone by the clock, which is off where the clock was changed.
        elapsed = later.replace(tzinfo=None) - earlier.replace(tzinfo=None)
        elapsed -= later.utcoffset() - earlier.utcoffset()
    return divide(elapsed // _TICK, timedelta(1) // _TICK)


def add_days(day: date | datetime, days: Number) -> date:
    if days != int(days):
        raise BadValue("only whole days can be added to a date", value=days)
    try:
        return day + timedelta(int(days))
    except OverflowError:
        raise BadValue("the date is outside the years 1 to 9999", "bad_date", value=days) from None


def subtract_days(day: date | datetime, days: Number) -> date:
    return add_days(day, -days)
