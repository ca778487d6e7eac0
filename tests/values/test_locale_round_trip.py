"""What Babel writes in a locale is read back in it."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache

import pytest
from babel import Locale
from babel.dates import format_date, format_datetime, format_timedelta
from babel.numbers import format_compact_decimal, format_currency, format_decimal, get_territory_currencies
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapeflow.values.conventions import Conventions
from scrapeflow.values.dates import DateReader
from scrapeflow.values.locales.currencies import CurrencyReader
from scrapeflow.values.locales.relative_dates import RelativeReader
from scrapeflow.values.numbers import DecimalReader

LOCALES = """
ar_EG bg_BG bn_BD ca_ES cs_CZ da_DK de_AT de_DE el_GR en_GB en_IN en_US es_ES es_MX et_EE fa_IR fi_FI fr_CA
fr_FR he_IL hi_IN hr_HR hu_HU id_ID it_IT ja_JP ko_KR lt_LT lv_LV nb_NO nl_NL pl_PL pt_BR ro_RO ru_RU sk_SK
sl_SI sr_RS sv_SE ms_MY th_TH tr_TR uk_UA vi_VN zh_CN zh_TW
""".split()
NOW = datetime(2025, 7, 4, 12, tzinfo=UTC)
each_locale = pytest.mark.parametrize("locale", LOCALES)


@cache
def date_reader(locale, *formats):
    return DateReader(formats, Conventions(locale=locale))


@each_locale
@settings(max_examples=12)
@given(moment=st.datetimes(datetime(1970, 1, 1), datetime(2068, 12, 31)))
def test_dates(locale, moment):
    reader = date_reader(locale)
    # A Thai year of two digits could be Buddhist.
    for width in ["full", "long", "medium"] + ["short"] * (locale != "th_TH"):
        assert reader.read_date(format_date(moment, width, locale)) == moment.date()
    text = format_datetime(moment, "medium", locale=locale)
    assert reader.read_datetime(text) == moment.replace(microsecond=0)


@each_locale
def test_each_form_of_each_name_in_a_format(locale):
    reader = date_reader(locale, "%A, %d %B %Y")
    for day in (date(2024, month, month + 9) for month in range(1, 13)):
        for pattern in ("EEEE, d MMMM y", "cccc, d LLLL y", "EEE, d MMM y", "ccc, d LLL y"):
            if (text := format_date(day, pattern, locale)).count(" ") > 2 and not text.split()[-2].isdigit():
                assert reader.read_date(text) == day


@each_locale
@settings(max_examples=12)
@given(numbers=st.lists(st.decimals(-(10**12), 10**12, places=3), min_size=1, max_size=5))
def test_numbers(locale, numbers):
    reader = DecimalReader(Conventions(locale=locale))
    for system in ("latn", "default"):
        texts = [format_decimal(number, locale=locale, numbering_system=system) for number in numbers]
        assert list(map(reader.read, texts)) == numbers
        assert list(reader.read_column(texts) or numbers) == numbers


# CLDR gives one Bengali abbreviation two values, so it is refused.
@pytest.mark.parametrize("locale", [name for name in LOCALES if name != "bn_BD"])
def test_multipliers(locale):
    reader = DecimalReader(Conventions(locale=locale), multipliers=True)
    for number in (digits * 10**power for digits in (12, 20, 50) for power in range(2, 12)):
        for width in ("short", "long"):
            text = format_compact_decimal(number, format_type=width, locale=locale, fraction_digits=2)
            assert reader.read(text) == number, text


@each_locale
def test_the_countrys_currency_and_foreign_ones(locale):
    reader = CurrencyReader(locale)
    for code in (get_territory_currencies(Locale.parse(locale).territory)[0], "EUR", "GBP"):
        assert reader.read(format_currency(Decimal("1234.5"), code, locale=locale)) == code


@each_locale
def test_distances(locale):
    reader = RelativeReader(Conventions(locale=locale))
    for unit in ("minute", "hour", "day"):
        for count in (-21, -5, -3, -2, -1, 1, 2, 11):
            delta = timedelta(**{f"{unit}s": count})
            text = format_timedelta(delta, unit, threshold=99, add_direction=True, locale=locale)
            assert reader.read(text, NOW) == NOW + delta, text
