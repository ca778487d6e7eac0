"""Rules for the parts of a date that hold in every language."""

from collections.abc import Container
from datetime import datetime
from typing import Any

from scrapeflow.core.errors import BadValue

GIVE_FORMAT = 'give its format, as in {"date": "%d.%m.%Y"}'
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def full_year(digits: str) -> int:
    """Two digits are a year from 1969 to 2068, as in strptime."""
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= 69 else 2000)


def check_weekday(moment: datetime, named: Container[int], value: Any) -> None:
    if moment.weekday() not in named:
        reason = f"its weekday contradicts it: {moment.date()} is a {WEEKDAYS[moment.weekday()]}"
        raise BadValue(reason, "bad_date", value=value)


def numeric_date(first: str, second: str, third: str, dayfirst: bool | None, text: str) -> datetime:
    """The date of three numbers. dateutil would swap day and month, even against `dayfirst`."""
    if len(first) == 4:
        return datetime(int(first), int(second), int(third))
    if len(third) not in (2, 4):
        raise ValueError
    year = "%Y" if len(third) == 4 else "%y"
    orders = {True: [f"%d %m {year}"], False: [f"%m %d {year}"]}
    orders_if_unset = orders[True] + orders[False] + (["%y %m %d"] if year == "%y" else [])
    readings = set()
    for order in orders_if_unset if dayfirst is None else orders[dayfirst]:
        try:
            readings.add(datetime.strptime(f"{first} {second} {third}", order))
        except ValueError:
            continue
    if len(readings) > 1:
        choices = " or ".join(f"{reading:%d %B %Y}".lstrip("0") for reading in sorted(readings))
        advice = f'set the top-level "dayfirst" to true or false, or "locale", or {GIVE_FORMAT}'
        reason = f"it could be {choices}; {advice}"
        raise BadValue(reason, "ambiguous_date", value=text)
    if not readings and dayfirst is not None:
        raise BadValue(f'it is no date when "dayfirst" is {str(dayfirst).lower()}', "bad_date", value=text)
    if not readings:
        raise ValueError
    return readings.pop()
