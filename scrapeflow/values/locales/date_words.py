"""The words that a locale's dates and times are written with, and the order of their parts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from babel.dates import tokenize_pattern

from scrapeflow.values.locales.cldr import any_of, find_locale, folded, key_of, regional_variants, section

# The kinds of word. Each is one character, which stands for the word in a date's outline.
MONTH, WEEKDAY, PERIOD, HOURS, MINUTES, SECONDS, FILLER = "MWPHNSf"

_HALVES = {"am": range(12), "pm": range(12, 24)}
_WIDTHS = ("wide", "abbreviated", "short")
_SHORTEST_ABBREVIATION = 3
_UNIT_OF_FIELD = {"H": HOURS, "h": HOURS, "K": HOURS, "m": MINUTES, "s": SECONDS}
_DURATIONS = {"year": FILLER, "day": FILLER, "hour": HOURS, "minute": MINUTES, "second": SECONDS}


def _names(contexts: Any) -> Iterator[tuple[Any, str]]:
    """Each form of each name, with its number: a month has one form in a date and another on its own."""
    for widths in contexts.values():
        for width in _WIDTHS:
            yield from widths.get(width, {}).items()


def _order(pattern: Any) -> str:
    """Such as "dMy"."""
    fields = (value[0] for kind, value in tokenize_pattern(pattern.pattern) if kind == "field")
    return "".join(field for field in fields if field in "yMd")


class DateWords:
    def __init__(self, name: str) -> None:
        self._name, self._locale = name, find_locale(name)
        short = self._locale.date_formats["short"]
        self.numeric_order = _order(short)
        self.worded_order = _order(self._locale.date_formats["long"])
        self.has_short_years = "yy" in short.pattern or not self.numeric_order.startswith("y")
        self.spellings: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        """The words of each kind as CLDR writes them, with their numbers."""
        self._meanings: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._add_names()
        self._add_periods()
        self._add_pattern_words()
        self._add_regional_months()
        self._add_abbreviations()
        words = (folded(word) for words in self.spellings.values() for word in words)
        self.pattern = any_of(word for word in words if not re.search(r"\d", word))
        """Matches any of them in a folded text."""

    def meanings(self, word: str) -> dict[str, set[int]]:
        """The kinds that a word can be, each with its months, weekdays or hours of the day."""
        return self._meanings.get(key_of(word), {})

    def _add(self, kind: str, word: str, *numbers: int) -> None:
        self.spellings[kind][word.strip(".")].update(numbers)
        self._meanings[key_of(word)][kind].update(numbers)

    def _add_fillers(self, kind: str, text: str) -> None:
        for word in re.split(r"[-\d\s,،:/(){}\[\]]+", text):
            if any(map(str.isalpha, word)):
                self._add(kind, word)

    def _add_names(self) -> None:
        # Hebrew joins its "in" to the month.
        prefixes = re.findall(r" ([^\W\da-zA-Z])MMM", self._locale.date_formats["long"].pattern)
        for number, name in _names(self._locale.months):
            for prefix in ("", *prefixes):
                self._add(MONTH, prefix + name, number)
            if re.search(r"\d", name):
                # As in "3月" and "tháng 3", where the number says which month it is.
                self._add_fillers(FILLER, name)
        for number, name in _names(self._locale.days):
            self._add(WEEKDAY, name, number)
        for eras in self._locale.eras.values():
            if 1 in eras:
                self._add(FILLER, eras[1])

    def _add_periods(self) -> None:
        hours = {period: list(half) for period, half in _HALVES.items()}
        for period, (rule, *_) in self._locale.day_period_rules.get(None, {}).items():
            start = rule.get("from", rule.get("at", 0)) // 3600
            length = (rule["before"] // 3600 - start) % 24 if "before" in rule else 1
            hours[period] = [(start + hour) % 24 for hour in range(length)]
        for period, name in [*_names(self._locale.day_periods), ("am", "a.m."), ("pm", "p.m.")]:
            self._add(PERIOD, name, *hours.get(period, ()))

    def _add_pattern_words(self) -> None:
        """The words between the fields of the locale's patterns, such as "de" and "Uhr", and its units."""
        locale = self._locale
        skeletons = locale.datetime_skeletons.items()
        patterns = [pattern for fields, pattern in skeletons if set(fields) <= set("GyMEdBHhms")]
        for pattern in (*patterns, *locale.date_formats.values(), *locale.time_formats.values()):
            field = ""
            for _, value in tokenize_pattern(pattern.pattern):
                if isinstance(value, str):
                    self._add_fillers(_UNIT_OF_FIELD.get(field, FILLER), value)
                else:
                    field = value[0]
        for joins in (locale.datetime_formats, locale.datetime_formats_relative):
            for join in joins.values():
                self._add_fillers(FILLER, join.replace("'", ""))
        for unit, kind in _DURATIONS.items():
            for forms in section(self._name, "unit_patterns")[f"duration-{unit}"].values():
                for count, form in forms.items():
                    if count != "per" and "{0}" in form and len(form.split()) <= 2:
                        self._add_fillers(kind, form)

    def _add_regional_months(self) -> None:
        """Such as Austria's "Jänner". Whole names only, since Morocco's "jui." may be July elsewhere."""
        variants = map(find_locale, regional_variants(self._name))
        months = {month for locale in variants for month in locale.months["format"]["wide"].items()}
        for number, name in [(number, name) for number, name in months if not self.meanings(name)]:
            self._add(MONTH, name, number)

    def _add_abbreviations(self) -> None:
        """Sites cut a month's name where they like, which is safe if it is the start of no other word."""
        english = {name.lower(): n for n, name in find_locale("en").months["format"]["abbreviated"].items()}
        starts: dict[str, set[int]] = defaultdict(set)
        for name in filter(str.isalpha, map(folded, self.spellings[MONTH])):
            for end in range(_SHORTEST_ABBREVIATION, len(name)):
                starts[name[:end]] |= self.meanings(name)[MONTH]
        for start, months in starts.items():
            if len(months) == 1 and not self.meanings(start) and english.get(start, *months) in months:
                self._add(MONTH, start, *months)


date_words = cache(DateWords)
