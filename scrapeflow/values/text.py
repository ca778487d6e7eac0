"""Turns values into text, and tells which values count as empty."""

import re
import unicodedata
from datetime import date, time
from decimal import Decimal
from typing import Any

DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
"""For `bytes.translate`: it leaves a number's or a date's form."""
ELEMENT_EDGE = "\u2063"
"""The invisible separator, put between digits of different elements so that they don't read as one number."""
ACROSS_ELEMENTS = (
    "its digits run across elements, as two prices or raised digits do; make the path end at one of them"
)


def to_text(value: Any) -> str:
    """A value as every text output spells it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        # Spelt out, 1e999999999 would take a gigabyte.
        return format(value, "f") if abs(value.adjusted()) < 400 else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list):
        from scrapeflow.values.json import encode_json

        return encode_json(value).decode()
    return str(value)


def is_empty(value: Any) -> bool:
    """Null, "" or []; never 0 or false."""
    return value is None or (isinstance(value, str | list) and not value)


def is_false(value: Any) -> bool:
    """False, empty, or a list of only null and false, which is what a test on each item leaves."""
    if type(value) is list:
        return all(item is None or item is False or (type(item) is list and is_false(item)) for item in value)
    return value is None or value is False or value == ""


def printable(text: str) -> str:
    """Text for one line of a terminal, where an input's control characters must not act."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or (c.isspace() and c > "\x9f") else repr(c)[1:-1] for c in text)


def fold_word(word: str) -> str:
    """A word in lower case, without the accents and vowel points that writers often leave out."""
    letters = unicodedata.normalize("NFD", word.lower())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f\u064b-\u065f\u093c]", "", letters))


def is_unspaced(word: str) -> bool:
    """Whether its script puts no spaces between words: Thai to Burmese, Khmer, Chinese, Japanese, Korean."""
    return (
        "\u0e00" <= word[0] <= "\u109f" or "\u1780" <= word[0] <= "\u17ff" or "\u3000" <= word[0] <= "\ud7ff"
    )
