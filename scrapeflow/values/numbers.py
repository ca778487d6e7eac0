"""Numbers as people write them: with currency, units, group marks and any kind of minus."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from scrapeflow.core.columns import as_lines
from scrapeflow.core.errors import BadValue
from scrapeflow.core.text_column import TextColumn
from scrapeflow.values.conventions import DecimalMark
from scrapeflow.values.json import decode_floats, is_json

_Number = TypeVar("_Number", int, float, Decimal)

_SAME_MEANING = str.maketrans(
    dict.fromkeys("−‐‑‒–—﹣－", "-")
    | dict.fromkeys("\u00a0\u202f\u2007\u2009", " ")
    | dict.fromkeys("’ʼ٬", "'")
    | dict.fromkeys("\u200b\u200e\u200f\u061c", "")
    | {"，": ",", "．": ".", "٫": ".", "（": "(", "）": ")"}
)
# A leading mark belongs to the number in ".5", but to the abbreviation in "Rs.500".
_PARTS = r"(?s)(\D*?)((?:(?<![^\W\d])[.,])?\d(?:[.,' ]?\d)*)([eE][-+]?\d{1,4})?(\D*)"
_MULTIPLIER = (
    r"[kKMBT]\b|\s*(?:[kK]|[万萬億亿千]|(?i:bn|mn|mm(?=\s*[$€£])|mio|mrd|mln|mld|tsd|thousands?|hundred|dozen|"
    r"тыс|млн|млрд|tys|tausend|mil|mille|mill?i[oó]n\w*|milliard\w*|billion\w*|trillion\w*|lakhs?|lacs?|crores?))(?![a-zA-Z])"
)
# With no mark declared, neither "." nor "," is known to group digits.
_GROUP_MARK = {".": ",", ",": ".", None: "\0"}
_DIGITS_AS_ONE = bytes.maketrans(b"0123456789", b"1" * 10)
_FORM = bytes(48 if c in b"0123456789" else c if c in b"-.\n" else 63 for c in range(256))
"""Turns digits into 0, and what no plain number holds into a question mark."""
_MOST_DIGITS = 4000
_SIGN_WORD = r"(?i)\b(?:cr|dr|credit|debit|soll|haben|minus|negative)\b|(?-i:\bD[bB]\b)|[▼▽↓△]"
_CURRENCY_WORD = r"[A-Z]{3}|(?i:kr|zł|kč|ft|lei|fr|rs|rp|rm|r|руб|грн|euros?|dollars?|pounds?)"


def _refuse(text: Any, reason: str, code: str = "bad_number") -> BadValue:
    return BadValue(reason, code, value=text)


def _plain_digits(text: str, digits: str, mark: DecimalMark | None) -> str:
    """`digits` without group marks, and with a point as its decimal mark."""
    if mark is None:
        mark = _only_possible_mark(text, digits)
    whole, _, fraction = digits.partition(mark)
    groups = re.split(r"\D", whole)
    if len(groups) > 1:
        sizes = "".join(str(min(len(group), 9)) for group in groups)
        # Thousands, or the Indian 12,34,567; one kind of mark; no leading zero.
        regular = re.fullmatch("[123]3+|[12]2+3", sizes) and int(groups[0][0]) != 0
        if not regular or len(set(re.findall(r"\D", whole))) > 1:
            raise _refuse(text, f'its digit groups don\'t fit a number whose decimal mark is "{mark}"')
    if fraction and not fraction.isdecimal():
        raise _refuse(text, f'it is not one number whose decimal mark is "{mark}"')
    return "".join(groups) + (f".{fraction}" if fraction else "")


def _only_possible_mark(text: str, digits: str) -> DecimalMark:
    if re.fullmatch(r"(?!0)\d{1,3}[.,]\d{3}", digits):
        raise _refuse(
            text,
            f'"{digits[-4]}" could be a decimal mark or a group mark; give the filter its decimal mark, '
            'as in {"decimal": "."}, or set the top-level "decimal"',
            "ambiguous_number",
        )
    comma_is_last = digits.rfind(",") > digits.rfind(".")
    last_mark_repeats = digits.count("," if comma_is_last else ".") > 1
    return "," if comma_is_last != last_mark_repeats else "."


def _is_negative(text: str, before: str, after: str, has_decimals: bool) -> bool:
    """Read the sign from the text around the digits, refusing text that changes the amount."""
    around = before + after
    words = re.findall(r"[^\W\d]+", around)
    currency_words = [word for word in words if re.fullmatch(_CURRENCY_WORD, word)]
    categories = set(map(unicodedata.category, around))
    is_money = "Sc" in categories or bool(currency_words)
    if re.match(_MULTIPLIER, after) or (is_money and re.match(r"\s*[mMbB]\b", after)):
        raise _refuse(text, "a multiplier such as k or million is not read; expand it with replace or regex")
    if re.search("[¼-¾⅐-⅞]", around) or re.match(" ?[²³¹⁰-⁹]", after) or re.search("[<>≤≥±]", around):
        raise _refuse(text, "it is not one exact number, or has raised digits; pick the part that you want")
    glued = re.search(r"[A-Za-z]+$", before)
    if re.search(r"(?:/|Err:)$", before) or (glued and not re.fullmatch(f"{_CURRENCY_WORD}|x", glued[0])):
        raise _refuse(text, "its digits are part of a code or an error mark; pick the number with regex")
    if re.search(_SIGN_WORD, f"{before} {after}") or (has_decimals and re.fullmatch(r"\s*[SHDC]", after)):
        raise _refuse(text, "its sign is a word or a mark whose meaning varies; replace that with - or +")
    # "5,-" is five with no cents, and the dash of "5-star" is no sign.
    ends_in_minus = re.fullmatch(rf"(?![.,] ?-)[^-]*-\W*(?:(?:{_CURRENCY_WORD})\W*)?", after)
    signs = before.count("-") + bool(ends_in_minus)
    if ("-" in before and not _is_minus(before)) or (after.startswith("- ") and not ends_in_minus):
        raise _refuse(text, "the dash could be a minus or punctuation; pick the number with regex")
    is_in_brackets = before.rfind("(") > before.rfind(")") and ")" in after
    if is_in_brackets and (has_decimals or is_money or not words) and not signs:
        only_amount = len(words) - len(currency_words) <= ("Sc" in categories)
        if not only_amount or not (has_decimals or is_money):
            raise _refuse(text, "the brackets could mean a negative amount; pick the number with regex")
        return True
    if signs + (signs and "+" in around) > 1:
        raise _refuse(text, "it has two signs")
    return signs == 1


def _is_minus(before: str) -> bool:
    """A dash is a minus in "-£5", "EUR -5" and "Total: -5", but not in "SKU-5" or "Price - 5"."""
    left, _, right = before.rpartition("-")
    last_word = re.search(r"([^\W\d]+)( *)$", left)
    if last_word is None:
        return len(right.strip()) <= 4
    if not last_word[2]:
        return last_word[1] in ("EUR", "USD", "GBP", "CHF")
    return not right.startswith(" ")


def read_number(text: str, mark: DecimalMark | None) -> str | None:
    """The one number in a text, as Python spells it; None for a blank text."""
    simple = text if text.isascii() else text.translate(_SAME_MEANING)
    parts = re.fullmatch(_PARTS, simple.strip())
    if parts is None:
        if not simple.strip():
            return None
        if re.search(r"\d", simple):
            raise _refuse(text, "it holds more than one number; pick one with regex")
        raise _refuse(text, "it holds no number; if it stands for a missing value, put null_if first")
    before, digits, exponent, after = parts.groups("")
    number = _plain_digits(text, digits, mark)
    negative = bool(before or after) and _is_negative(text, before, after, "." in number)
    return f"{'-' if negative else ''}{number}{exponent}"


@cache
def _regular_number(mark: DecimalMark | None, whole_only: bool, grouped: bool) -> str:
    """The pattern of a bare, well-formed number with one reading."""
    whole = "[0-9]{1,40}+"
    if grouped:
        whole = f"(?:[1-9][0-9]{{0,2}}(?:[{_GROUP_MARK[mark]}][0-9]{{3}}){{1,12}}|{whole})"
    fraction = f"(?:[{mark}][0-9]++)?" if mark else r"(?:[.,](?:[0-9]{1,2}|[0-9]{4,}))?"
    return f"-?{whole}{'' if whole_only else fraction}"


@lru_cache(256)
def _harmless_affixes(template: str) -> tuple[str, str]:
    """The text around the 7 of a template, if it would leave any amount as it is."""
    before, _, after = template.partition("7")
    try:
        harmless = not re.search("[-+(]", template) and read_number(f"{before}-7{after}", ".") == "-7"
        harmless = harmless and read_number(f"{before}7.5{after}", ".") == "7.5"
    except BadValue:
        harmless = False
    return (before, after) if harmless else ("", "")


def _without_affixes(lines: bytes) -> bytes:
    sample = lines.partition(b"\n")[0].decode()
    before, after = map(str.encode, _harmless_affixes(re.sub(r"-?\d(?:.*\d)?", "7", sample)))
    if before:
        lines = (b"\n" + lines).replace(b"\n" + before, b"\n").replace(b"\n-" + before, b"\n-")[1:]
    return (lines + b"\n").replace(after + b"\n", b"\n")[:-1] if after else lines


class NumberReader(Generic[_Number]):
    """Reads text, or takes a number, as one numeric type."""

    _convert: Callable[[str], _Number]
    _whole_only = False

    def __init__(self, mark: DecimalMark | None) -> None:
        self._mark = mark
        self._is_bare = re.compile(_regular_number(mark, self._whole_only, grouped=False)).fullmatch
        regular = _regular_number(mark, self._whole_only, grouped=mark is not None)
        self._regular_parts = re.compile(rf"(\D*?)({regular})(\D*)").fullmatch

    def read(self, value: Any) -> _Number | None:
        if isinstance(value, str):
            if self._is_bare(value):
                return self._convert(value.replace(",", "."))
            parts = self._regular_parts(value)
            if parts and _harmless_affixes(f"{parts[1]}7{parts[3]}") == (parts[1], parts[3]):
                return self._convert(parts[2].replace(_GROUP_MARK[self._mark], "").replace(",", "."))
            number = read_number(value, self._mark)
            return None if number is None else self._from_spelling(number, value)
        if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
            raise _refuse(value, "it is not a number")
        if not Decimal(value).is_finite() or abs(Decimal(value).adjusted()) > _MOST_DIGITS:
            raise _refuse(str(value), f"it is not a finite number of up to {_MOST_DIGITS} digits")
        return self._from_spelling(format(Decimal(str(value)), "f"), value)

    def _from_spelling(self, number: str, original: Any) -> _Number:
        return self._convert(number)

    def read_regular(self, values: Sequence[Any]) -> Sequence[Any] | None:
        """A whole column at once, if its texts are plain numbers, all with the same text around them."""
        if not (lines := as_lines(values)):
            return None
        lines, group = _without_affixes(lines), _GROUP_MARK[self._mark].encode()
        if self._mark and group in lines:
            number = _regular_number(self._mark, self._whole_only, grouped=True)
            forms = set(lines.translate(_DIGITS_AS_ONE).split(b"\n"))
            if not all(map(re.compile(number.encode()).fullmatch, forms)):
                return None
            lines = lines.replace(group, b"")
        lines = lines.replace(b",", b".")
        form = lines.translate(_FORM) + b"\n"
        if b"?" in form or b"0" * 19 in form or (self._whole_only and b"." in form):
            return None
        if not self._mark and b".000\n" in form:
            return None
        numbers = TextColumn(int if self._whole_only else Decimal, lines, len(values))
        # JSON's grammar says where signs and points may stand, and it has no leading zeros.
        array = numbers.as_array()
        if not lines or not is_json(array):
            return None
        if self._convert is float:
            return decode_floats(array) if b"-0," not in array[:-1] + b"," else None
        # Python would spell these two otherwise.
        is_respelt = b"-0" in lines if self._whole_only else b".000000" in lines
        return None if is_respelt else numbers


class DecimalReader(NumberReader[Decimal]):
    _convert = Decimal

    def _from_spelling(self, number: str, original: Any) -> Decimal:
        exact = Decimal(number)
        return Decimal(format(exact, "f")) if "e" in number.lower() else exact


class FloatReader(NumberReader[float]):
    _convert = float

    def _from_spelling(self, number: str, original: Any) -> float:
        if math.isinf(result := float(number)):
            raise _refuse(original, "it is too large for a float; use decimal")
        return result


class IntReader(NumberReader[int]):
    _convert = int
    _whole_only = True

    def _from_spelling(self, number: str, original: Any) -> int:
        if "e" in number.lower():
            exact = Decimal(number).normalize()
            # Spreadsheets save numbers of twelve digits and more with an exponent, and drop the rest.
            if exact.adjusted() >= 11:
                raise _refuse(
                    original, "its exponent may hide lost digits, as when a spreadsheet saves an ID"
                )
            number, original = format(exact, "f"), exact
        whole, _, fraction = number.partition(".")
        # "12.0" is how spreadsheets save 12, but "1.000" may be a thousand from another locale.
        if fraction and (int(fraction) or (len(fraction) == 3 and isinstance(original, str))):
            raise _refuse(original, "it has a fraction; use decimal or float, or check the decimal mark")
        return int(whole or "0") if whole != "-" else 0


NUMBER_READERS: dict[type, type[NumberReader[Any]]] = {
    int: IntReader,
    float: FloatReader,
    Decimal: DecimalReader,
}

_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "off", "0"), False
)


def read_bool(value: Any) -> bool | None:
    word = str(value).strip().lower()
    if word and word not in _TRUTH:
        message = "it is not true/false, yes/no, on/off or 1/0; map other words with lookup"
        raise BadValue(message, "bad_bool", value=value)
    return _TRUTH.get(word)
