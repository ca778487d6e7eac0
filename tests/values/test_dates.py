import random
import re
from datetime import datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scrapeflow.values.date_formats import DateFormat
from tests.values.test_numbers import read_all


def spelt(values):
    return [value if isinstance(value, str | None) else value.isoformat() for value in values]


@pytest.mark.parametrize(
    ("config", "text", "expected"),
    [
        *(
            ({}, text, "2025-07-23")
            for text in ("2025-07-23", "23/07/2025", "7/23/2025", "20250723", "2025/7/23")
        ),
        *(
            ({}, text, "2025-07-23")
            for text in ("23 July 2025", "Wed, Jul 23rd, 2025", "23-JUL-25", "23. 7. 2025")
        ),
        ({}, "2025-07-23T23:30:00-05:00", "2025-07-23"),
        ({}, "04/04/2025", "2025-04-04"),
        ({}, "1 Jan 70", "1970-01-01"),
        ({}, " ", None),
        *(
            ({}, text, "bad_date")
            for text in ("4-6 May 2025", "May 4-6, 2025", "4 and 5 May 2025", "Monday July 2025")
        ),
        *(
            ({}, f"4 July 2025 {t}", "bad_date")
            for t in ("10am-11am", "10:00-11:00", "10:00 - 11:00", "10:00 11:00")
        ),
        *(
            ({}, text, "ambiguous_date")
            for text in ("04/07/2025", "4.7.2025", "23/07/25", "04-07-2025 10:00")
        ),
        ({"dayfirst": True}, "04/07/2025", "2025-07-04"),
        ({"dayfirst": False}, "04/07/25", "2025-04-07"),
        ({"dayfirst": True}, "2025-04-07", "2025-04-07"),
        ({"dayfirst": True}, "2025/4/7 9:00", "2025-04-07"),
        ({"dayfirst": True}, "07/23/2025", "bad_date"),
        *(
            ({}, text, "bad_date")
            for text in ("July 2025", "23 July", "Monday", "10:30", "2025", "1741000000")
        ),
        *(
            ({}, text, "bad_date")
            for text in ("2025-13-01", "2025-02-30", "20251301", "soon", "45000", "2025-W01")
        ),
    ],
)
def test_date_without_a_format(shell, config, text, expected):
    assert spelt(read_all(shell, [text], "date", **config)) == [expected]


@pytest.mark.parametrize(
    ("zone", "form", "text", "expected"),
    [
        (None, None, "20250304", "2025-03-04T00:00:00"),
        (None, None, "4 Mar 2025 3:04 pm", "2025-03-04T15:04:00"),
        (None, None, "Tue, 04 Mar 2025 10:00:00 GMT", "2025-03-04T10:00:00+00:00"),
        (None, None, "4 Mar 2025 10:00 GMT+2", "2025-03-04T10:00:00+02:00"),
        (None, None, "4 Mar 2025 10:00 GMT-5", "2025-03-04T10:00:00-05:00"),
        (None, None, "Tue Mar 04 10:00:00 -0500 2025", "2025-03-04T10:00:00-05:00"),
        (None, None, "March 4, 2025 at 3 p.m. +01:00", "2025-03-04T15:00:00+01:00"),
        (None, None, "20250304T100000Z", "2025-03-04T10:00:00+00:00"),
        (None, None, "4 March 2025 10:00 EST", "unknown_zone"),
        ("America/New_York", None, "4 Mar 2025 10:00 EST", "2025-03-04T10:00:00-05:00"),
        ("Europe/Oslo", None, "2025-07-01 10:00", "2025-07-01T10:00:00+02:00"),
        ("Europe/Oslo", None, "2025-07-01T10:00Z", "2025-07-01T10:00:00+00:00"),
        ("Europe/Oslo", None, "2025-10-26 02:30", "ambiguous_date"),
        ("Europe/Oslo", "%d.%m.%Y %H:%M", "01.01.2025 10:00", "2025-01-01T10:00:00+01:00"),
        (None, "epoch_s", "1741082400", "2025-03-04T10:00:00+00:00"),
        (None, "epoch_ms", "1741082400123", "2025-03-04T10:00:00.123000+00:00"),
        (None, "epoch_s", "1741082400123", "bad_date"),
        (None, "%d %b %Y", "4 MAR 2025", "2025-03-04T00:00:00"),
        (None, "%d %b %Y", "04 03 2025", "bad_date"),
        (None, "%Y%m%d", "2025111", "bad_date"),
        (None, "%Y-%m-%d %H:%M %Z", "2025-03-04 10:00 UTC", "2025-03-04T10:00:00+00:00"),
        (None, "%Y-%m-%d %H:%M %Z", "2025-03-04 10:00 EST", "bad_date"),
        (None, ["%d.%m.%Y", "%Y%m%d"], "20250304", "2025-03-04T00:00:00"),
        (None, ["%d/%m/%Y", "%m/%d/%Y"], "04/07/2025", "ambiguous_date"),
    ],
)
def test_datetime(shell, zone, form, text, expected):
    assert spelt(read_all(shell, [text], {"datetime": form}, timezone=zone)) == [expected]


def test_a_later_row_does_not_settle_an_earlier_one(shell):
    assert spelt(read_all(shell, ["04/07/2025", "23/07/2025"], "date")) == ["ambiguous_date", "2025-07-23"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2199, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(
        ["%d.%m.%Y %H:%M:%S", "%Y%m%d%H%M%S", "%d %b %Y %H:%M:%S", "%B %d, %Y %I:%M:%S %p", "%FT%T"]
    ),
    st.booleans(),
    st.sampled_from([[], [""], ["?"]]),
)
def test_any_moment_in_any_format_reads_back(shell, moments, form, declared, others):
    texts = [moment.strftime(form) for moment in moments]
    results = read_all(shell, texts + others, {"datetime": form if declared else None}, dayfirst=True)
    assert results[: len(texts)] == [moment.replace(microsecond=0) for moment in moments]


@pytest.mark.parametrize("form", ["%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S", "%d %b %Y, %I%p", "%Y%m%d %H"])
def test_a_column_of_times_reads_as_strptime_reads_each(form):
    reader, chance, taken = DateFormat(form), random.Random(form), 0
    for _ in range(3000):
        text = (datetime(2024, 1, 1) + timedelta(minutes=chance.randrange(600_000))).strftime(form)
        if chance.random() < 0.5:
            text = re.sub(r"\b0(?=\d)", "", text)
        if chance.random() < 0.5:
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(["", "0", "1", "3", " ", "P"]) + text[at + 1 :]
        if (column := reader.read_column([text, text])) is not None:
            assert column == [reader.read(text)] * 2, text
            taken += 1
    assert taken > 1000


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Tues, March 4, 2025", "2025-03-04T00:00:00"),
        ("Thurs 6 March 2025", "2025-03-06T00:00:00"),
        ("the 4th of March, 2025", "2025-03-04T00:00:00"),
        ("March 4, 2025 – 10:30", "2025-03-04T10:30:00"),
        ("04/Mar/2025:10:30:00 +0100", "2025-03-04T10:30:00+01:00"),
        ("Tue Mar 04 2025 10:30:00 GMT+0100 (Central European Standard Time)", "2025-03-04T10:30:00+01:00"),
    ],
)
def test_spellings_of_articles_logs_and_scripts(shell, text, moment):
    assert shell.run({"t": [{"value": text}, "datetime"]}, shell.write("a.html", "")).data == {"t": moment}


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize(
    ("form", "offset"),
    [
        *((form, "+00:00") for form in ("%FT%TZ", "%Y%m%dT%H%M%SZ", "%FT%T.000Z", "%FT%T.%fZ", "%F %T UTC")),
        *((form, "+00:00") for form in ("%a, %d %b %Y %T GMT", "%F %H:%M (UTC)", "%FT%T+00:00", "%F %TUTC")),
        ("%F %T GMT+2", "+02:00"),
        ("%FT%T-0330", "-03:30"),
    ],
)
def test_a_zone_that_the_format_spells_out_is_the_zone(shell, zone, form, offset):
    texts = [datetime(2024, 6, 9, 8, 30).strftime(form)] * 8
    readings = read_all(shell, texts, {"datetime": form}, timezone=zone)
    assert spelt(readings) == [f"2024-06-09T08:30:00{offset}"] * 8


@pytest.mark.parametrize(
    ("zone", "form", "text", "expected"),
    [
        (None, None, "Sun, 09 Jun 2024 08:30:00 PDT", "2024-06-09T08:30:00-07:00"),
        (None, None, "9 Jun 2024 08:30 EDT", "2024-06-09T08:30:00-04:00"),
        (None, None, "9 Jun 24 08:30:00 CST", "2024-06-09T08:30:00-06:00"),
        (None, "%a, %d %b %Y %H:%M %Z", "Sun, 9 Jun 2024 08:30 MDT", "2024-06-09T08:30:00-06:00"),
        ("America/New_York", None, "Sun, 09 Jun 2024 08:30:00 EST", "2024-06-09T08:30:00-05:00"),
        ("Asia/Shanghai", None, "Sun, 09 Jun 2024 08:30:00 CST", "2024-06-09T08:30:00+08:00"),
        (None, None, "Sun, 09 Jun 2024 08:30:00 IST", "unknown_zone"),
        (None, None, "2024-06-09 08:30:00 CST", "unknown_zone"),
    ],
)
def test_the_zone_names_of_rfc_822(shell, zone, form, text, expected):
    assert spelt(read_all(shell, [text], {"datetime": form}, timezone=zone)) == [expected]


@pytest.mark.parametrize(
    ("form", "right", "wrong"),
    [
        (None, "Sunday, June 9, 2024", "Thurs, June 9, 2024"),
        (None, "SUN 09/06/2024", "FRI 09/06/2024"),
        (None, "2024-06-09 Sun", "2024-06-09 Mon"),
        ("%A %d.%m.%Y", "Sunday 09.06.2024", "Wednesday 09.06.2024"),
        ("%Y%m%d%a", "20240609Sun", "20240609Sat"),
        ("%F %u", "2024-06-09 7", "2024-06-09 1"),
    ],
)
def test_a_weekday_must_agree_with_its_date(shell, form, right, wrong):
    assert spelt(read_all(shell, [right, wrong], {"date": form}, dayfirst=True)) == ["2024-06-09", "bad_date"]
