"""Usual spellings of a date in words are read without dateutil, which stays the judge."""

import random

import pytest

from scrapeflow.core.errors import BadValue
from scrapeflow.values.conventions import Conventions
from scrapeflow.values.free_dates import read_by_dateutil, read_free_date

DAYS = ["4", "04", "12", "29", "31", "32", "0", "1st", "22ND", "3th"]
MONTHS = ["Feb", "MARCH", "may", "Sept", "December", "Mai", "Mon"]
TIMES = ["0:00", "09:05", "12:30", "13:00:59", "24:00", "11:60", "1:02:60"]


def outcome(read, text):
    try:
        return read(text, Conventions()).isoformat()
    except BadValue as fault:
        return fault.message


def test_the_short_route_agrees_with_dateutil():
    pick, dates = random.Random(3).choice, 0
    for _ in range(8000):
        text = pick(["", "", "Tue, ", "friday ", "Due ", "May "])
        text += pick(["{0} {1}", "{1} {0}"]).format(pick(DAYS), pick(MONTHS))
        text += pick([" ", ", "]) + pick(["2024", "1999", "1012", "2359", "0099"])
        if pick([True, False]):
            text += pick([" ", ", ", " at "]) + pick(TIMES) + pick(["", "", "am", " PM"])
            text += pick(["", " GMT", " utc", " +0000", " -0000", " -0530", " +1400", " +2500", " EST"])
        expected = outcome(read_by_dateutil, text)
        assert outcome(read_free_date, text) == expected, text
        dates += expected[0].isdigit()
    assert dates > 1000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/1/0001 12:00:00 AM", "0001-01-01T00:00:00"),
        ("0025-03-04 10am", "0025-03-04T10:00:00"),
        ("January 1, 0001", "it is not a date that can be read as it stands"),
        ("4 Mar 2025 10:00 UT", "2025-03-04T10:00:00+00:00"),
    ],
)
def test_what_dateutil_would_misread(text, expected):
    assert outcome(read_free_date, text).startswith(expected)
