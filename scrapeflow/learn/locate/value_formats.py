"""Where a text shows a value, and the filters that turn that stretch into it."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from itertools import chain, product
from typing import Any, NamedTuple

from scrapeflow.learn.trial import Filters
from scrapeflow.values.conventions import Conventions, DecimalMark
from scrapeflow.values.dates import DateReader
from scrapeflow.values.numbers import DecimalReader

Scalar = str | int | Decimal | date

_MARKS: tuple[DecimalMark, ...] = (".", ",")
_NUMBERS = (r"-?\d+(?:[.,]\d+)*", r"-?\d+(?:[.,' ]\d+)*", r"\d+(?:[.,]\d+)*")
_AMOUNT = r"\W{0,3}(?:[^\W\d]{1,3}\W{0,3})?\d[\d.,' ]*\S{0,8}"
"""A number with no more than a currency or a unit, which the filters read as it is."""
_TIME = r"(?:,? (?:at )?|T)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?:Z| ?[-+]\d\d:?\d\d)?"
_DATES = (
    r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}",
    r"\d\d?(?:st|nd|rd|th|\.)?[ -][A-Za-z]{3,9}\.?,?[ -]\d{2,4}",
    r"[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}",
    r"\d{4}\D\d\d?\D\d\d?日",
    r"\d{8}",
)
_DATES_IN_WORDS = (
    r"\d\d?\S{0,2} (?:[^\d\s]+ ){1,3}\d{4}",
    r"\d{4}\S{0,2} (?:[^\d\s]+ )\d\d?",
    r"\d{4}\w ?\d\d?\w ?\d\d?[^\W\d]",
)
_TIME_IN_WORDS = r"\D{1,12}\d\d?[:.h]\d\d(?::\d\d)?"
_ORDINAL = r"(?<=\d)(?:st|nd|rd|th)"
HAS_DIGIT = {"regex": r".*\d.*"}
"""Makes null of "n/a" and "to be announced", which are missing values and not bad ones."""
RAISED_CENTS = (
    "join",
    {"regex_replace": r"[.,\s](?=\d{3})"},
    {"regex_replace": {"pattern": r"(?<=\d)\s+(?=\d\d\b)", "replacement": "."}},
)
"""They make `1249.00` of the texts of `1.249<sup>00</sup>`."""


class TextMatch(NamedTuple):
    start: int
    end: int
    filters: Filters = ()
    body: str | None = None
    """The pattern of such a stretch, where its type tells one."""


def is_same(found: Any, wanted: Any) -> bool:
    """Whether a chain's value is the example. People can't see, or type, which spaces a page uses."""
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(is_same, found, wanted))
    if isinstance(wanted, str):
        return isinstance(found, str) and found.split() == wanted.split()
    return bool(found == wanted) and not isinstance(found, str)


def could_show(value: Scalar) -> Callable[[str], object]:
    """A quick test that most texts fail, and none in which `text_matches` would find the value."""
    if isinstance(value, str):
        word = max(value.split(), key=len, default="")
        return lambda text: word in text or word in text.upper()
    if isinstance(value, date) or not (-1000 < value < 1000 or value % 10):
        return re.compile(r"\d").search
    return lambda text: value in _values_in(text)


def text_matches(text: str, value: Scalar, locale: str | None = None) -> Iterator[TextMatch]:
    """`text` has single spaces and line breaks only."""
    if isinstance(value, str):
        return _as_text(text, " ".join(value.split()))
    if not re.search(r"\d", text):
        return iter(())
    if not isinstance(value, date):
        return chain(_as_number(text, value), _as_multiplied(text, value, locale))
    in_words = list(_as_date_in_words(text, value, locale)) if locale else []
    # A format that spells out "März" would fit that month alone.
    return iter(in_words) if in_words else _as_date(text, value)


def _as_text(text: str, value: str) -> Iterator[TextMatch]:
    flat, start = text.replace("\n", " "), -1
    while (start := flat.find(value, start + 1)) >= 0:
        end = start + len(value)
        if not _is_inside_word(flat, start) and not _is_inside_word(flat, end):
            yield TextMatch(start, end)
    # A style sheet may show capitals that the markup doesn't have.
    if len(flat) == len(value) and flat != value and flat.upper() == value:
        yield TextMatch(0, len(text), ("upper",))


def _is_inside_word(text: str, position: int) -> bool:
    pair = text[position - 1 : position + 1] if position else ""
    return len(pair) == 2 and (pair.isdigit() or (pair.isascii() and pair.isalpha()))


def _as_number(text: str, value: int | Decimal) -> Iterator[TextMatch]:
    # What a number begins with is the same however it is grouped.
    if format(abs(value), "f").lstrip("0.")[:1] not in text:
        return
    for (start, end), body, mark, number in _numbers_in(text):
        if number == value:
            is_whole = type(value) is int and "." not in str(number)
            for typed in [{"int": mark}] * is_whole + [{"decimal": mark}]:
                yield TextMatch(start, end, (typed,) if body else (HAS_DIGIT, typed), body)


def _numbers_in(text: str) -> list[tuple[tuple[int, int], str | None, DecimalMark, Decimal]]:
    """Each stretch that is a number, its pattern unless it is the whole text, the mark and the value."""
    stretches: dict[tuple[int, int], str | None] = {}
    if re.fullmatch(_AMOUNT, text):
        stretches[0, len(text)] = None
    for body in _NUMBERS:
        for found in re.finditer(body, text):
            if found[0] != text:
                stretches.setdefault(found.span(), body)
    return [
        (span, body, mark, number)
        for span, body in stretches.items()
        for mark in _MARKS
        if (number := _reading(_number_reader(mark, None, False), text[slice(*span)])) is not None
    ]


@lru_cache(1 << 16)
def _values_in(text: str) -> frozenset[Decimal]:
    return frozenset(number for *_, number in _numbers_in(text))


def with_raised_cents(text: str, value: int | Decimal) -> Iterator[TextMatch]:
    """`text` has a space wherever an element begins or ends."""
    found = re.fullmatch(r"\D*(\d+(?:[., ]\d{3})*) (\d\d)\D*", text)
    if found and Decimal(re.sub(r"\D", "", found[1]) + "." + found[2]) == value:
        yield TextMatch(0, len(text), (*RAISED_CENTS, HAS_DIGIT, {"decimal": "."}))


def _as_multiplied(text: str, value: int | Decimal, locale: str | None) -> Iterator[TextMatch]:
    """As "1.2k" is 1200."""
    if len(text) > 40 or -1000 < value < 1000 or value % 10 or not re.search(r"\d ?[^\W\d]", text):
        return
    for mark in _MARKS:
        plain, multiplied = _number_reader(mark, locale, False), _number_reader(mark, locale, True)
        if _reading(multiplied, text) == value != _reading(plain, text):
            name = "int" if type(value) is int else "decimal"
            yield TextMatch(0, len(text), (HAS_DIGIT, {name: {"mark": mark, "multipliers": True}}))
            return


@cache
def _number_reader(mark: DecimalMark, locale: str | None, multipliers: bool) -> Callable[[str], Any]:
    return DecimalReader(Conventions(mark, locale=locale), multipliers).read


@cache
def _date_reader(locale: str) -> DateReader:
    return DateReader([], Conventions(locale=locale))


def _reading(read: Callable[[str], Any], text: str) -> Any:
    try:
        return read(text)
    except ValueError:
        return None


def _as_date_in_words(text: str, value: date, locale: str) -> Iterator[TextMatch]:
    """Where the locale reads the date with no format, which suits all months and lengths of names."""
    is_timed, reader = isinstance(value, datetime), _date_reader(locale)
    name, read = ("datetime", reader.read_datetime) if is_timed else ("date", reader.read_date)
    if not re.search(r"\d{4}", text) or not re.search(r"[^\W\dTZ]", text):
        return
    if len(text) < 80 and _reading(read, text) == value:
        yield TextMatch(0, len(text), (HAS_DIGIT, name))
        return
    for pattern in _DATES_IN_WORDS:
        body = pattern + _TIME_IN_WORDS * is_timed
        for found in re.finditer(rf"(?<!\d){body}(?!\d)", text):
            if _reading(read, found[0]) == value:
                yield TextMatch(*found.span(), (name,), body)


def _as_date(text: str, value: date) -> Iterator[TextMatch]:
    if f"{value:%y}" not in text:
        return
    name = "datetime" if isinstance(value, datetime) else "date"
    for pattern in _DATES:
        for body in dict.fromkeys((pattern + _TIME, pattern + _TIME * (name == "datetime"))):
            for found in re.finditer(rf"(?<!\d){body}(?!\d)", text):
                is_whole = found[0] == text
                plain = re.sub(_ORDINAL, "", found[0])
                tidy = ({"regex_replace": _ORDINAL},) * (plain != found[0])
                for form in date_formats(plain, value):
                    filters = (*(HAS_DIGIT,) * is_whole, *tidy, {name: form} if form else name)
                    yield TextMatch(*found.span(), filters, _date_pattern(found[0]))


def _date_pattern(text: str) -> str:
    def general(token: re.Match[str]) -> str:
        if token[0][0].isalpha():
            return "[A-Za-z]+"
        if token[0][0].isdigit():
            return r"\d\d?" if len(token[0]) < 3 else rf"\d{{{len(token[0])}}}"
        return rf"\{token[0]}"

    return re.sub(r"[A-Za-z]+|\d+|[.+]", general, text)


def date_formats(text: str, value: date) -> Iterator[str | list[str] | None]:
    """The formats in which the text is that date; None stands for ISO 8601, which needs none."""
    if re.match(r"\d{4}-\d\d-\d\d[T ]", text):
        forms: list[Any] = [None]
    else:
        day, time = re.fullmatch(f"(.*?)({_TIME})?", text).groups("")  # type: ignore[union-attr]
        options = [_directives(token, value) for token in re.findall(r"\d+|[A-Za-z]+|.", day)]
        forms = ["".join(parts) + _time_format(time) for parts in product(*options)]
    for form in forms:
        # Nothing tells whether "May" is a whole name or a short one.
        both = [form, form.replace("%B", "%b")] if form and "%B" in form and "May" in text else None
        try:
            reader = DateReader(both or ([form] if form else []), Conventions())
            found = reader.read_datetime(text) if isinstance(value, datetime) else reader.read_date(text)
        except ValueError:
            continue
        if found == value:
            yield both or form


def _directives(token: str, value: date) -> list[str]:
    if len(token) == 8 and token.isdigit():
        return ["%Y%m%d", "%d%m%Y", "%m%d%Y"]
    fitting = [
        directive
        for directive in ("%Y", "%d", "%m", "%y", "%B", "%b")
        if value.strftime(directive).lstrip("0").lower() == token.lstrip("0").lower()
    ]
    return fitting[:1] if token == "May" else fitting or [token]


def _time_format(time: str) -> str:
    has_half = re.search("(?i)[ap]m", time)
    form = re.sub(r"Z$|[-+]\d\d:?\d\d$", "%z", time)
    form = re.sub(r"\d\d?:\d\d", "%I:%M" if has_half else "%H:%M", form, count=1)
    return re.sub("(?i)[ap]m", "%p", re.sub(r"\.\d+", ".%f", re.sub(r":\d\d", ":%S", form)))
