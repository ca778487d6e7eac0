"""Dates, numbers and prices as sites write them, under a `locale`."""

import io
import json
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import scrapeflow

NOW = "2025-07-04T23:30:00Z"
MULTIPLIED = {"decimal": {"multipliers": True}}
RELATIVE = {"datetime": {"relative": True}}


@pytest.fixture
def read(shell):
    """What the filter gives for a text, or the message that refuses it."""

    def run(locale, text, step, **keys):
        config = {"imports": {"v": ["v", step]}, **keys, **({"locale": locale} if locale else {})}
        outcome = shell.run(config, shell.write("in.json", {"v": text}), "--now", NOW)
        return outcome.data["v"] if outcome.status == 0 else f"refused: {outcome.err}"

    return run


def cases(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


DATES = """
de    | Di., 4. Mär 2025 um 14:30 Uhr           | 2025-03-04T14:30:00
de    | 04.03.2025, 14.30 Uhr                   | 2025-03-04T14:30:00
de    | 4. MÄRZ 2025 14:30 GMT+1                | 2025-03-04T14:30:00+01:00
de    | Tue, 04 Mar 2025 10:00:00 -0500         | 2025-03-04T10:00:00-05:00
de    | 3. Jänner 2025                          | 2025-01-03T00:00:00
es    | 3 de setiembre de 2025                  | 2025-09-03T00:00:00
ar    | 4 تشرين الثاني 2025                     | 2025-11-04T00:00:00
ru    | 14:30, 4 марта 2025 года                | 2025-03-04T14:30:00
ru    | 4 фев 2025 г., 8 вечера                 | 2025-02-04T20:00:00
pl    | wtorek, 4 marca 2025 r. o godz. 14:30   | 2025-03-04T14:30:00
es    | mar, 4 mar 2025                         | 2025-03-04T00:00:00
es    | 4 de marzo del 2025 a las 14:30 horas   | 2025-03-04T14:30:00
es-MX | 4 de sep. de 2025, 2:30 p. m.           | 2025-09-04T14:30:00
fr    | le 1er aout 2025 à 14h30                | 2025-08-01T14:30:00
fi    | 4 Mar 2025                              | 2025-03-04T00:00:00
tr    | 4 KASIM 2025 Salı                       | 2025-11-04T00:00:00
ja    | ２０２５年３月４日(火) 14時30分         | 2025-03-04T14:30:00
ko    | 2025년 3월 4일 (화) 오전 12시 5분       | 2025-03-04T00:05:00
ko    | 25.03.04                                | 2025-03-04T00:00:00
zh    | 2025年3月4日 晚上8:30                   | 2025-03-04T20:30:00
ar    | الثلاثاء، ٤ مارس ٢٠٢٥ - ٠٢:٣٠ م         | 2025-03-04T14:30:00
th    | 29 ก.พ. 2567 เวลา 14:30 น.              | 2024-02-29T14:30:00
th    | 2568-03-04                              | 2025-03-04T00:00:00
vi    | Thứ ba, 4/3/2025, 14:30 (GMT+7)         | 2025-03-04T14:30:00+07:00
am    | 12 ማርች 2025                     | 2025-03-12T00:00:00
om    | 2025-03-12                      | 2025-03-12T00:00:00
en-GB | 04/07/2025                              | 2025-07-04T00:00:00
en-US | 04/07/2025                              | 2025-04-07T00:00:00
"""
NO_DATES = """
de    | Mo, 4. März 2025                | weekday
de    | 4.-6. März 2025                 | one whole date
de    | März 2025                       | one whole date
de    | März 2025, 3 Tage               | one whole date
de    | 4. März 12 Uhr                  | one whole date
de    | 4. März 2025 10:00-11:00        | one whole date
de    | 4. März 2025, 14:30 MEZ         | one whole date
de    | 4. März 2025 10:00:00 - 11:00   | one whole date
de    | 30. Februar 2025                | no such day
fr    | 4 jui 2025                      | one whole date
de    | gestern                         | "relative"
ru    | 4 марта в 15                    | one whole date
ja    | 2025年3月4日(月)                | weekday
ja    | 令和7年3月4日                   | one whole date
ja    | 30年3月4日                      | one whole date
ja    | 04/03/2025                      | "dayfirst"
en-CA | 04/07/25                        | one whole date
en-US | 23/07/2025                      | no such day
th    | 4 มี.ค. 68                      | another calendar
ar    | 1446/09/04                      | another calendar
fa    | ۱۴۰۳/۱۲/۱۴                      | another calendar
      | ۱۴۰۳/۱۲/۱۴                      | another calendar
bn    | ৪/৩/১৪৩১                        | another calendar
am    | 12/03/2017                      | another calendar
am    | ፲፪/፫/፳፻፲፯                       | one whole date
ti    | 12 መጋቢት 2017                    | another calendar
om    | 12 Bitootessa 2017              | another calendar
      | 4. März 2025                    | "locale"
      | 04/07/2025                      | "locale"
      | 3 days ago                      | "relative"
"""


@pytest.mark.parametrize(("locale", "text", "expected"), cases(DATES))
def test_dates(read, locale, text, expected):
    assert read(locale, text, "datetime") == expected


@pytest.mark.parametrize(("locale", "text", "reason"), cases(NO_DATES))
def test_refused_dates(read, locale, text, reason):
    assert reason in read(locale, text, "datetime")


def test_names_in_a_format(read):
    assert read("cs", "4. července 2025", {"date": "%d. %B %Y"}) == "2025-07-04"
    assert read("es", "mar 4 de mar. de 2025", {"date": "%a %d de %b de %Y"}) == "2025-03-04"
    assert read("ko", "25. 3. 4. 오후 2:30", {"datetime": "%y. %m. %d. %p %I:%M"}) == "2025-03-04T14:30:00"
    assert read("ja", "2025年11月4日", {"date": "%Y年%B%d日"}) == "2025-11-04"
    assert "weekday" in read("de", "Montag, 4. März 2025", {"date": "%A, %d. %B %Y"})
    assert '"locale"' in read(None, "4. März 2025", {"date": "%d. %B %Y"})


def test_a_long_column_of_buddhist_years(shell):
    config = {"locale": "th", "imports": {"a": ["a", {"date": "%d/%m/%Y"}], "b": ["b", "date"]}}
    rows = shell.write("in.csv", "a,b\n" + "04/03/2568,2568-03-04\n" * 20)
    assert shell.run(config, rows).data == [{"a": "2025-03-04", "b": "2025-03-04"}] * 20


def test_decimal_and_dayfirst_outrank_the_locale(read):
    assert [read("de", "1.250", "float"), read("de", "1.250", "float", decimal=".")] == [1250, 1.25]
    assert read("de", "1.250", {"float": "."}) == 1.25
    assert read("de", "04.07.2025", "date", dayfirst=False) == "2025-04-07"
    assert read("ko", "25년 3월 4일", "date", dayfirst=True) == "2025-03-04"
    assert read("ar-MA", "١٫٢٥٠", "float") == 1.25
    assert '"locale"' in read(None, "1.250", "float")


def test_a_language_may_name_the_country_that_it_implies(read):
    assert read("no-NO", "3. desember 2025", "date") == "2025-12-03"


@pytest.mark.parametrize("name", ["german", "xx", "und", "de-", "../de"])
def test_an_unknown_locale_is_a_config_error(read, name):
    assert f'unknown locale "{name}"' in read(name, "1", "int")


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    cases("""
    es    | 1,5 millones de euros  | 1500000
          | 1.2k views             | 1200
          | -$5M                   | -5000000
          | 3bn                    | 3000000000
          | 5 min                  | 5
    de    | 5 m                    | 5
    en-IN | ₹4.5Cr                 | 45000000
          | 12 kg                  | 12
    es    | 2 mil millones         | 2000000000
    de    | 1,2 Billionen €        | 1200000000000
    de    | 1,2k                   | 1200
    tr    | 12 B                   | 12000
    id    | Rp 1,5 M               | 1500000000
    ru    | 2,3 тыс. просмотров    | 2300
    ja    | 1.2万円                | 12000
    ko    | 3천만 원               | 30000000
    vi    | 3,5 triệu              | 3500000
    sw    | elfu 12                | 12000
          | 1,5 millones           | "locale"
          | 1,5 Billion            | "locale"
          | 1.234k                 | "decimal"
          | 5k+                    | lower limit
    ru    | 5 кос.                 | could be a multiplier
    vi    | 2 xị                   | could be a multiplier
    vi    | 2 triệu rưỡi           | changes the amount
          | 830 views              | 830
    de    | 3 万                   | multiplier
    ja    | 1億2000万              | more than one number
    """),
)
def test_multipliers(read, locale, text, expected):
    found = read(locale, text, MULTIPLIED)
    assert found == int(expected) if expected[-1].isdigit() else expected in found


def test_multipliers_must_be_asked_for_and_leave_an_int_whole(read):
    assert '"multipliers"' in read("es", "1,5 millones", "int")
    assert "fraction" in read(None, "1.2345k", {"int": {"multipliers": True}})


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    cases("""
          | da 5,- €               | EUR
          | £9.99                  | GBP
          | US $1.23               | USD
          | $5 CAD                 | CAD
          | TOP offer: 5 zł        | PLN
          | 5 Canadian dollars     | CAD
    en-AU | $5                     | AUD
    en-AU | NZ$5                   | NZD
    sv    | 1 299 kr/mån           | SEK
    da-DK | kr. 49,95              | DKK
    ja    | 税込3,500円から        | JPY
    zh-CN | 价格¥99                | CNY
    ko-KR | 3,500원                | KRW
    ru-RU | 500 руб.               | RUB
    ro-RO | 49 Lei                 | RON
    de-CH | Fr. 5.–                | CHF
    tr-TR | 10,75 TL               | TRY
    uk-UA | 25 грн                 | UAH
    vi-VN | 200.000đ               | VND
    de    | 1,5 Mio. €             | EUR
    es    | 2 millones de euros    | EUR
    ru-RU | 5 тыс. руб.            | RUB
    ko-KR | 5만원                  | KRW
          | 3bn USD                | USD
    de    | 3 Mio. $               | "locale"
    fa-IR | 80,000 تومان           | no known currency
    en-US | $5 Canadian            | not one currency
    pl    | 140,00 pln             | PLN
          | $5                     | "locale"
    en    | $5                     | "locale"
    de-DE | 5 $                    | "locale"
          | 5 kr                   | "locale"
          | ¥500                   | "locale"
    zh-TW | 100元                  | "locale"
    en-US | CDN $5                 | no known currency
          | 5 km                   | no known currency
          | €5 / £4                | several currencies
    """),
)
def test_currency(read, locale, text, expected):
    found = read(locale, text, "currency")
    assert found == expected if expected.isupper() else expected in found


def test_a_bare_number_has_no_currency(read):
    assert [read("de", text, "currency") for text in ("12,99", "")] == [None, None]


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    cases("""
          | Yesterday              | 2025-07-04T00:00:00+02:00
          | today at 3:05 pm       | 2025-07-05T15:05:00+02:00
          | 2 hours ago            | 2025-07-04T23:30:00+02:00
          | in 2 weeks             | 2025-07-19T01:30:00+02:00
          | 4 July 2020            | 2020-07-04T00:00:00+02:00
          | 2 hrs ago              | 2025-07-04T23:30:00+02:00
    en-GB | 3d ago                 | 2025-07-02T01:30:00+02:00
    es    | antier                 | 2025-07-03T00:00:00+02:00
    de    | vor einer Stunde       | count in digits
    de    | vorgestern, 14.30 Uhr  | 2025-07-03T14:30:00+02:00
    ru    | вчера в 9:05           | 2025-07-04T09:05:00+02:00
    ja    | ３日前                 | 2025-07-02T01:30:00+02:00
    ar    | قبل يومين              | 2025-07-03T01:30:00+02:00
    es    | 9:00 de la mañana      | refused
          | last month             | a whole month
          | last week              | a whole week
          | 2 years ago            | a whole year
          | 1.5 hours ago          | refused
          | 999999 weeks ago       | outside the calendar
          | yesterday 10:00-11:00  | not one time
          | vor 3 Tagen            | "locale"
    hi    | कल                     | several meanings
    """),
)
def test_relative_dates(read, locale, text, expected):
    found = read(locale, text, RELATIVE, timezone="Europe/Berlin")
    assert found == expected if expected[0].isdigit() else expected in found


YESTERDAY = {"imports": {"day": ["css:li", "one", {"date": {"relative": True}}]}}


def test_an_archived_page_counts_from_its_capture(shell):
    content = io.BytesIO()
    writer, head = (
        WARCWriter(content),
        StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1"),
    )
    fields = {"warc_headers_dict": {"WARC-Date": "2019-05-02T10:00:00Z"}, "http_headers": head}
    body = io.BytesIO(b"<li>yesterday")
    writer.write_record(writer.create_warc_record("https://a.example/", "response", body, **fields))
    assert shell.run(YESTERDAY, shell.write("a.warc.gz", content.getvalue())).data == [{"day": "2019-05-01"}]


def test_a_cached_page_counts_from_its_fetch(shell, serve):
    site = serve({"/": "<li>yesterday"})

    def run(**http):
        return shell.run({**YESTERDAY, "http": {"cache": "kept", **http}}, site.url, "--now", NOW)

    assert run().data == {"day": "2025-07-03"}
    (entry,) = (file for file in Path("kept").glob("*/*") if b"yesterday" in file.read_bytes())
    line, _, body = entry.read_bytes().partition(b"\n")
    head = json.loads(line)
    assert run(offline=True).data == {"day": str(date.fromisoformat(head.pop("fetched")[:10]) - timedelta(1))}
    # Release 0.1.0 kept no time, but most servers say when they answered.
    head["headers"]["date"] = "Thu, 02 May 2019 10:00:00 GMT"
    entry.write_bytes(json.dumps(head).encode() + b"\n" + body)
    assert run(offline=True).data == {"day": "2019-05-01"}
    del head["headers"]["date"]
    entry.write_bytes(json.dumps(head).encode() + b"\n" + body)
    assert "when its page was fetched" in run(offline=True).err
    entry.write_bytes(json.dumps(head).encode() + b"\n" + body.replace(b"yesterday", b"2020-1-02"))
    assert run(offline=True).data == {"day": "2020-01-02"}


def test_parse_and_results():
    class Offer(scrapeflow.Result):
        day: date = scrapeflow.field("css:time")
        price: Decimal = scrapeflow.field("css:b")

    page = scrapeflow.parse("<time>4 marca 2025</time><b>1.250 zł</b>", locale="pl")
    assert page.extract_value("css:b", "currency") == "PLN"
    offer = page.extract_model(Offer)
    assert (offer.day, offer.price) == (date(2025, 3, 4), 1250)


def test_parse_counts_from_each_call(monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2040, 1, 1, tzinfo=UTC)

    assert scrapeflow.parse("<p>now").extract_value("css:p", RELATIVE).year != 2040
    monkeypatch.setattr("scrapeflow.config.model.datetime", Later)
    assert scrapeflow.parse("<p>now").extract_value("css:p", RELATIVE).year == 2040


def test_without_a_locale_babel_is_not_imported():
    program = (
        "import scrapeflow, sys; page = scrapeflow.parse('<p>4 July 2025</p><b>5.50 euros');"
        "page.extract_value('css:p', 'date'), page.extract_value('css:b', 'decimal');"
        "print('babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
