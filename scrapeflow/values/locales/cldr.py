"""Finds a locale's data, and spells words so that they can be compared with it."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.localedata import locale_identifiers

from scrapeflow.values.conventions import DecimalMark
from scrapeflow.values.text import fold_word, is_unspaced

_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_INVISIBLE = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SAME_LETTERS = str.maketrans("ıςيكى’ʼ‘", "iσیکی'''")


@cache
def find_locale(name: str) -> Locale:
    """The locale of a tag such as "de", "en-GB" or "pt_BR"; ValueError for an unknown one."""
    tag = name.replace("-", "_")
    language, _, country = tag.partition("_")
    # CLDR has "no" but not "no-NO": a language alone stands for its likeliest country.
    is_implied = get_global("likely_subtags").get(language.lower(), "").endswith(f"_{country.upper()}")
    # Babel takes "und", which means undetermined, for English.
    if language.lower() not in ("und", "root"):
        for own in (tag, language) if is_implied else (tag,):
            with suppress(UnknownLocaleError, ValueError):
                return Locale.parse(own)
    raise ValueError(
        f'unknown locale "{name}"; write a language, with or without a country, such as "de" or "en-GB"'
    )


def regional_variants(name: str) -> list[str]:
    """The locales with this one's language and script. A site seldom says whose spelling it follows."""
    locale = find_locale(name)
    start = "_".join(filter(None, (locale.language, locale.script)))
    return sorted(filter(re.compile(rf"{start}(_[A-Z\d]+)?").fullmatch, locale_identifiers()))


def section(name: str, key: str) -> Any:
    """A part of a locale's data for which Babel has no attribute."""
    return find_locale(name)._data[key]


def decimal_mark(name: str) -> DecimalMark:
    return "," if find_locale(name).number_symbols["latn"]["decimal"] == "," else "."


def plain_text(text: str) -> str:
    """The text with ASCII digits, ordinary spaces and widths, and no marks of direction."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def folded(text: str) -> str:
    """Plain text in lower case and without accents."""
    return fold_word(plain_text(text)).translate(_SAME_LETTERS)


def key_of(phrase: str) -> str:
    """What all spellings of a phrase share: writers differ on its points and spaces."""
    return re.sub(r"[\s.॰]", "", folded(phrase))


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these phrases that ends where a word does, with or without points."""
    patterns = []
    for phrase in sorted({phrase.strip(" .॰") for phrase in phrases} - {""}, key=lambda p: (-len(p), p)):
        pattern = "[. ]*".join(map(re.escape, re.split(r"[\s.॰]+", phrase)))
        patterns.append(pattern if is_unspaced(phrase[-1]) else pattern + r"(?![^\W\d])")
    return "|".join(patterns) or "(?!)"
