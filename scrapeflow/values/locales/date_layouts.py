"""Works out which number of a date is which, from the words and marks between the numbers.

That depends only on a text's form, which is the text with zeros for its digits, so it is done once for each
form. The rules are written on an outline with a character for each token: a number's count of digits, a
word's kind (see `date_words`), "o" for an ordinal's ending, "z" for UTC, "u" for a short unknown word,
"~" for a dash that stands apart, and any other mark as itself. So "Di., 4. März 2025 um 14:30 Uhr" has the
outline "W.,1.M4f2:2H".
"""

import re
from itertools import islice, product
from typing import NamedTuple

from scrapeflow.values.locales.cldr import folded
from scrapeflow.values.locales.date_words import FILLER, MONTH, PERIOD, WEEKDAY, DateWords

_MOST_READINGS = 256
_MARKS = {"،": ",", "、": ",", "|": ",", "·": ",", "•": ",", "॰": ".", "–": "-", "—": "-", "−": "-"}
_ZONE = r"(?:(?P<utc>z)?(?:(?P<sign>\+|(?(utc)-|(?(second)-|(?!))))(?P<offset>[12](?::2)?|4))?)"
_TIME = (
    r"[fu]{0,2}(?:H\.?)?(?P<before>P\.?)?f?(?P<hour>[12])"
    r"(?:(?P<mark>[:.])(?P<minute>2)(?:(?P=mark)(?P<second>2))?(?:[HN]\.?)?"
    r"|H(?:(?P<worded_minute>[12])(?:N(?:(?P<worded_second>[12])S)?)?)?\.?|(?=P))"
    rf"(?P<after>P\.?)?(?:\((?=z))?{_ZONE}"
)
_GAP = "[-f.,/()]*"
_NAMED = (
    rf"(?P<d>[12])o?{_GAP}M{_GAP}u?(?P<y>4)",
    rf"M{_GAP}(?P<d>[12])o?{_GAP}(?P<y>4)",
    rf"(?P<y>4){_GAP}M{_GAP}(?P<d>[12])",
    rf"(?P<y>4){_GAP}(?P<d>[12]){_GAP}M",
)
_NAMED_WITH_SHORT_YEAR = r"(?P<d>[12])[-./]?M\.?[-/]?(?P<y>2)(?!f)"
_NUMERIC = r"(?P<first>[124])(?P<gap>[-f./]+)(?P<middle>[12])(?P<next_gap>[-f./,]*)(?P<last>[124])"
_AROUND = "[-~fW.,()]*"


class DateLayout(NamedTuple):
    """The places of a date's parts among the numbers of its text."""

    year: int
    month: int | None
    """None if the month has a name."""
    day: int
    is_open: bool
    """Nothing says in which order the three stand, and they are given as they are written."""
    named_month: int
    weekdays: set[int]
    clock: list[int]
    """The hour, minute and second, as far as they are written."""
    hours: set[int] | None
    """The hours of the part of the day that it names."""
    sign: int | None
    """Of its offset from UTC; None if it has no zone."""
    offset: list[int]


class _Token(NamedTuple):
    kinds: str
    meanings: dict[str, set[int]]


def find_layout(form: str, words: DateWords, dayfirst: bool | None) -> DateLayout | None:
    """None unless it is one whole date, with at most one time, and has exactly one reading."""
    tokens, layouts = _tokens(form, words), []
    for kinds in islice(product(*(token.kinds for token in tokens)), _MOST_READINGS):
        outline = "".join(kinds)
        for time in [*filter(None, (_match_time(outline, start) for start in range(len(outline)))), None]:
            layout = _layout(outline, time, tokens, words, dayfirst)
            if layout and layout not in layouts:
                layouts.append(layout)
    if len(layouts) > 1:
        # A word beside the time names the part of the day, even if it has another meaning too.
        layouts = [layout for layout in layouts if layout.hours is not None]
    return layouts[0] if len(layouts) == 1 else None


_match_time = re.compile(_TIME).match


def _tokens(form: str, words: DateWords) -> list[_Token]:
    """A token that has no place in a date has no kinds."""
    tokens = []
    pattern = rf"(0+)|({words.pattern})|(utc|gmt|(?<=0)z$)|((?<=0)[^\W\d]{{1,2}}\b)|([a-z]+|\S)"
    text = folded(form)
    # CLDR lacks many prepositions, as in "le 4 mars" and "a las 9:30". A zone or an era would have capitals.
    short_words = {folded(word) for word in re.findall(r"\b[^\W\d]{1,3}\b", form) if word.islower()}
    for found in re.finditer(pattern, text):
        number, word, utc, ending, mark = found.groups()
        meanings = words.meanings(word) if word else {}
        follows_number = text[: found.start()].endswith("0")
        if number:
            kinds = str(len(number)) if len(number) < 5 else ""
        elif word and FILLER in meanings and WEEKDAY in meanings:
            # "日" is the day's mark after a number, and Sunday elsewhere.
            kinds = "".join(meanings).replace(WEEKDAY if follows_number else FILLER, "")
        elif word:
            kinds = "".join(meanings) + "o" * (follows_number and len(word) <= 2)
        elif mark in short_words:
            kinds = "u"
        elif _MARKS.get(mark, mark) == "-" and text.startswith(" ", found.end()):
            kinds = "~"
        else:
            mark = _MARKS.get(mark, mark)
            kinds = "z" if utc else "o" if ending else mark if mark in [*"-+.,:/()"] else ""
        tokens.append(_Token(kinds, meanings))
    return tokens


def _layout(
    outline: str, time: re.Match[str] | None, tokens: list[_Token], words: DateWords, dayfirst: bool | None
) -> DateLayout | None:
    def places(found: re.Match[str] | None, *groups: str) -> list[int]:
        numbers = [position for position, kind in enumerate(outline) if kind.isdigit()]
        spans = [range(*found.span(group)) for group in groups] if found else []
        return [numbers.index(position) for span in spans for position in span if position in numbers]

    def meaning(kind: str) -> set[int]:
        return tokens[outline.index(kind)].meanings[kind] if kind in outline else set()

    # The time stands before the date or after it. The ";" in its place is no part of a date.
    rest = outline[: time.start()] + ";" * len(time[0]) + outline[time.end() :] if time else outline
    forms = [*_NAMED, _NUMERIC, *[_NAMED_WITH_SHORT_YEAR] * (words.worded_order == "dMy")]
    around = f"{_AROUND};*{_AROUND}"
    day = next(filter(None, (re.fullmatch(f"{around}u?{form}{around}", rest) for form in forms)), None)
    if not day or len(meaning(MONTH)) > 1 or outline.count(WEEKDAY) > 1 or outline.count(PERIOD) > 1:
        return None
    if time and time["mark"] == "." and MONTH not in outline and "4" not in outline:
        # With points throughout, only a name or a long year shows where the date ends.
        if time.start() < day.start("first"):
            return None
    order: str | None = "yMd"
    if MONTH in outline:
        (year, day_of_month), month = places(day, "y", "d"), None
    elif (order := _numeric_order(day, words, dayfirst)) is None:
        return None
    else:
        written = dict(zip(order or "yMd", places(day, "first", "middle", "last"), strict=True))
        year, month, day_of_month = written["y"], written["M"], written["d"]
    return DateLayout(
        year,
        month,
        day_of_month,
        is_open=not order,
        named_month=min(meaning(MONTH), default=0),
        weekdays=meaning(WEEKDAY),
        clock=places(time, "hour", "minute", "worded_minute", "second", "worded_second"),
        hours=meaning(PERIOD) if PERIOD in outline else None,
        sign=(-1 if time["sign"] == "-" else 1) if time and (time["utc"] or time["sign"]) else None,
        offset=places(time, "offset"),
    )


def _numeric_order(day: re.Match[str], words: DateWords, dayfirst: bool | None) -> str | None:
    """Such as "dMy"; "" if only the numbers can tell, and None if it is no date."""
    has_words, has_long_year = FILLER in day["gap"], "4" in (day["first"], day["last"])
    if day["first"] == "4":
        return "yMd" if day["last"] != "4" else None
    if has_words:
        order = words.worded_order
    elif day["gap"] != day["next_gap"] and (not has_long_year or FILLER in day["next_gap"]):
        return None
    elif dayfirst is not None:
        return ("dMy" if dayfirst else "Mdy") if day["last"] != "1" else None
    else:
        order = words.numeric_order
    if order.startswith("y") and has_long_year:
        return None if has_words else ""
    year = day["first"] if order.startswith("y") else day["last"]
    return order if year == "4" or (year == "2" and words.has_short_years) else None
