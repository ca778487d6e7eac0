"""Finds the one number in a text, and reads its digits, group marks and decimal mark."""

import re
import unicodedata

from scrapeflow.core.errors import BadValue
from scrapeflow.values.conventions import DecimalMark
from scrapeflow.values.number_affixes import Refused, is_negative
from scrapeflow.values.text import ACROSS_ELEMENTS, ELEMENT_EDGE

_SAME_MEANING = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # The full-width forms of ASCII.
    | dict.fromkeys("−‐‑‒–—﹣－", "-")
    | dict.fromkeys("\u00a0\u202f\u2007\u2009", " ")
    | dict.fromkeys("’ʼ٬", "'")
    | dict.fromkeys("º˚", "°")
    | dict.fromkeys(
        "\u200b\u200c\u200d\u200e\u200f\u061c\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069", ""
    )
    | {"\ufeff": "", "\ufe0f": "", "\u00ad": "", "٫": ".", "٪": "%"}
)
# The last digit of "40 m2" is no second number.
_POWER_OF_UNIT = re.compile(r"(?:(?<=[\d /][mм])|(?<=[\d /](?:[ckm]m|ft|in|yd)))[23]\b")
_PARTS = re.compile(r"(?s)(\D*+)(\d(?:[.,' ]?\d)*+)([eE][-+]?\d{1,4})?(\D*)")
# Dong, rupiah and toman are worth so little that nothing is priced in thousandths of them.
_NO_THOUSANDTHS = frozenset("₫ đ vnd vnđ rp idr تومان irr".split())


def read_number(text: str, declared: DecimalMark | None) -> str | None:
    """The one number in a text, as Python spells it; None for a blank text."""
    simple = (text if text.isascii() else text.translate(_SAME_MEANING)).strip()
    if not simple:
        return None
    try:
        before, digits, exponent, after = _split(simple)
        # The Arabic decimal mark has become a point, whatever the mark of ASCII digits is.
        declared = "." if declared and "٫" in text else declared
        mark = declared or _only_possible_mark(text, digits, before + after, exponent)
        number = _without_groups(digits, mark, allows_groups=not exponent)
        negative = bool(before or after) and is_negative(before, after, mark if "." in number else "")
    except Refused as reason:
        raise BadValue(str(reason), "bad_number", value=text.replace(ELEMENT_EDGE, "")) from None
    return f"{'-' if negative else ''}{number}{exponent}"


def _split(text: str) -> tuple[str, str, str, str]:
    """The text before the digits, the digits with their marks, the exponent and the text after it."""
    parts = _PARTS.fullmatch(_POWER_OF_UNIT.sub("²", text).rstrip(ELEMENT_EDGE))
    if parts is None:
        if ELEMENT_EDGE in text:
            raise Refused(ACROSS_ELEMENTS)
        if re.search(r"\d", text):
            raise Refused("it holds more than one number; pick one with regex")
        raise Refused("it holds no number; if it stands for a missing value, put null_if first")
    before, digits, exponent, after = parts.groups("")
    if before.endswith((".", ",")):
        # The mark belongs to the number in ".5" and "$.75", but to the abbreviation in "Rs.500" and "S/.5".
        previous = before[-2:-1] or " "
        category = unicodedata.category(previous)
        if previous in " -+(" or (category == "Sc" and len(digits) <= 2):
            return before[:-1], before[-1] + digits, exponent, after
        if category[0] not in "LM" and previous != "/":
            raise Refused(
                f'the first "{before[-1]}" could be a decimal mark or punctuation; remove it with regex'
            )
    return before, digits, exponent, after


def _only_possible_mark(text: str, digits: str, around: str, exponent: str) -> DecimalMark:
    if not exponent and re.fullmatch(r"(?!0)\d{1,3}[.,]\d{3}", digits):
        if around.strip(" .,-").lower() in _NO_THOUSANDTHS:
            return "," if "." in digits else "."
        raise BadValue(
            f'"{digits[-4]}" could be a decimal mark or a group mark; give the filter its decimal mark, '
            'as in {"decimal": "."}, or set the top-level "decimal" or "locale"',
            "ambiguous_number",
            value=text,
        )
    comma_is_last = digits.rfind(",") > digits.rfind(".")
    last_mark_repeats = digits.count("," if comma_is_last else ".") > 1
    return "," if comma_is_last != last_mark_repeats else "."


def _without_groups(digits: str, mark: DecimalMark, allows_groups: bool) -> str:
    """`digits` without group marks, and with a point as its decimal mark."""
    whole, _, fraction = digits.partition(mark)
    groups = re.split(r"\D", whole)
    if len(groups) > 1:
        sizes = "".join(str(min(len(group), 9)) for group in groups)
        # Thousands, or the Indian 12,34,567; one kind of mark; no leading zero.
        regular = allows_groups and re.fullmatch("[123]3+|[12]2+3", sizes) and int(groups[0][0]) != 0
        if not regular or len(set(re.findall(r"\D", whole))) > 1:
            raise Refused(f'its digit groups don\'t fit a number whose decimal mark is "{mark}"')
    if fraction and not fraction.isdecimal():
        raise Refused(f'it is not one number whose decimal mark is "{mark}"')
    return "".join(groups) + (f".{fraction}" if fraction else "")
