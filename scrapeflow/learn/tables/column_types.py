"""The filter for a column of a table, where all its values have one reading."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import product
from typing import Any, NamedTuple

from scrapeflow.core.errors import show
from scrapeflow.learn.paths.names import words_of
from scrapeflow.values.conventions import Conventions
from scrapeflow.values.dates import DateReader
from scrapeflow.values.numbers import DecimalReader

_AMOUNT = re.compile(
    r"[-−(]?(?P<before>[$£¥€]?) ?[-−]?(?P<digits>\d[\d.,'\s]*?|[.,]\d+)"
    # Codes such as 12E4 look much the same, so an exponent needs a sign or a fraction before it.
    r"(?:[eE][-+]\d{1,3}|[.,]\d+[eE]\d{1,3})?\s?(?P<after>[$£¥€]?)[-)]?"
)
_CODES = frozenset(
    "zip postcode postal plz phone telephone tel mobile fax isbn ean upc gtin iban sku".split()
)
_DAYS = (
    *(mark.join(order) for mark in "-/." for order in (("%Y", "%m", "%d"), ("%y", "%m", "%d"))),
    *(
        mark.join((*order, year))
        for mark, order, year in product("-/.", (("%d", "%m"), ("%m", "%d")), ("%Y", "%y"))
    ),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%d. %B %Y"),
)
_AS_IN_MAIL = re.compile(r"\w{3}, \d\d? \w{3} \d{4} [\d:]+ (?:[-+]\d{4}|GMT)")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FILTER_OF_TYPES: dict[frozenset[type], str] = {
    frozenset({int}): "int",
    frozenset({Decimal}): "decimal",
    frozenset({int, Decimal}): "decimal",
    frozenset({date}): "date",
    frozenset({datetime}): "datetime",
    frozenset({bool}): "bool",
}


class Typing(NamedTuple):
    filter: Any = None
    """None leaves the column as text."""
    doubt: str | None = None


def typing_of(name: str, values: Sequence[Any], locale: str | None = None) -> Typing:
    # A workbook's cells and JSON's values have types of their own.
    kinds = frozenset(type(value) for value in values if value is not None and value != "")
    if not kinds <= {str}:
        return Typing(_FILTER_OF_TYPES.get(kinds, "trim"))
    texts = [text for value in dict.fromkeys(values) if value and (text := value.strip())]
    words = {text.lower() for text in texts[:9]}
    if not texts or not _CODES.isdisjoint(words_of(name)):
        return Typing()
    if len(texts) < 9 and (words <= {"true", "false"} or words == {"yes", "no"}):
        return Typing("bool")
    if typing := _as_dates(texts, locale) or _as_numbers(texts, locale):
        return typing
    odd = [text for text in texts if not _AMOUNT.fullmatch(text)]
    if 0 < len(odd) <= min(3, len(texts) // 3):
        return Typing(
            doubt=f'{show(odd[0])} is no number; if it means none, add "null_if" and a number filter'
        )
    return Typing()


def _read_all(read: Callable[[str], Any], texts: list[str]) -> tuple[Any, ...] | None:
    try:
        return tuple(map(read, texts))
    except ValueError:
        return None


def _as_numbers(texts: list[str], locale: str | None) -> Typing | None:
    currencies = set()
    for text in texts:
        amount = _AMOUNT.fullmatch(text)
        # Leading zeros, great length and groups of digits without decimals are the marks of a code.
        if not amount or re.fullmatch(r"0\d.*|\d{16,}|\d+( \d+)+", amount["digits"]):
            return None
        currencies.add(amount["before"] + amount["after"])
    if len(currencies - {""}) > 1:
        return Typing(doubt="it has several currencies, which a number would lose")
    if all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", text) for text in texts):
        return Typing(doubt=f'{texts[0]} could be a number or a date; add "int" or {{"date": "%Y%m%d"}}')
    readings = {
        mark: found
        for mark in (".", ",")
        if (found := _read_all(DecimalReader(Conventions(mark)).read, texts))
    }
    if len(set(readings.values())) > 1 and (own := Conventions(locale=locale).decimal_mark):
        readings = {own: readings[own]}
    if len(set(readings.values())) > 1:
        sample = next(text for text, a, b in zip(texts, *readings.values(), strict=True) if a != b)
        return Typing(doubt=f'{sample} has two readings; add {{"decimal": "."}} or {{"decimal": ","}}')
    if not readings:
        return None
    mark, numbers = next(iter(readings.items()))
    name = "int" if currencies == {""} and all(n.as_tuple().exponent == 0 for n in numbers) else "decimal"
    return Typing(name if len(readings) == 2 else {name: mark})


def _as_dates(texts: list[str], locale: str | None) -> Typing | None:
    """The locale decides where no one format does. Without a whole year, a text may as well be a code."""
    typing = _by_format(texts)
    is_settled = typing and typing.filter and not re.search("%[bB]", str(typing.filter))
    if locale and not is_settled and all(re.search(r"(?<!\d)\d{4}(?!\d)", text) for text in texts):
        moments = _read_all(DateReader([], Conventions(locale=locale)).read_datetime, texts)
        if moments and len({moment.tzinfo is None for moment in moments}) == 1:
            is_timed = any(moment.hour or moment.minute for moment in moments) or ":" in texts[0]
            return Typing("datetime" if is_timed else "date")
    return typing


def _by_format(texts: list[str]) -> Typing | None:
    is_as_in_mail = all(map(_AS_IN_MAIL.fullmatch, texts))
    if is_as_in_mail and _read_all(DateReader([], Conventions()).read_datetime, texts):
        return Typing("datetime")
    if not re.fullmatch(r"\w+\W+\w+\W+\d+.*", texts[0]) or len(texts[0]) > 40:
        return None
    if all(re.match(r"\d{4}-\d\d-\d\d", text) for text in texts):
        kind = datetime if any(len(text) > 10 for text in texts) else date
        moments = _read_all(kind.fromisoformat, texts)
        if moments and len({getattr(moment, "tzinfo", None) is None for moment in moments}) == 1:
            return Typing(kind.__name__)
    readings: dict[tuple[Any, ...], str] = {}
    for day, time in product(_DAYS, _TIMES):
        reader = DateReader([day + time], Conventions())
        if _read_all(reader.read_datetime, texts[:1]):
            found = reader.read_datetime_column(texts) or _read_all(reader.read_datetime, texts)
            if found:
                readings.setdefault(tuple(found), day + time)
    choices = [{"datetime" if ":" in form else "date": form} for form in readings.values()]
    if len(choices) > 1:
        advice = " or ".join(str(choice).replace("'", '"') for choice in choices)
        return Typing(doubt=f"{texts[0]} has {len(choices)} readings; add {advice}")
    if choices and len({reading.day == reading.month for reading in next(iter(readings))} - {True}) == 0:
        # 04/04/2025 proves no order; without a format, a later 04/07/2025 is refused and not misread.
        return Typing(next(iter(choices[0])))
    return Typing(choices[0]) if choices else None
