"""The filters that give a listing's texts their type."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from scrapeflow.learn.discover.word_forms import are_forms, common_start
from scrapeflow.learn.locate.value_formats import HAS_DIGIT
from scrapeflow.learn.tables.column_types import Typing, typing_of
from scrapeflow.values.number_words import has_currency_sign, is_currency

_ONE_NUMBER = re.compile(r"(?P<before>\D*?)(?P<number>[-−]?\d(?:[\d.,'\s]*\d)?)(?P<after>\D*)")
_LEAST_WITH_DIGITS = 0.7
_DATE = re.compile(
    r"\b\d{1,4}([-/.])\d\d?\1\d{2,4}\b|"
    r"\b\d\d?\b\D+(19|20)\d\d\b|(19|20)\d\d\D{1,2}\d\d?\D"
)


@lru_cache(4096)
def is_price(text: str) -> bool:
    found = _ONE_NUMBER.fullmatch(text) if len(text) < 24 else None
    around = (found["before"] + found["after"]).strip(" .,-–*") if found else ""
    return 0 < len(around) < 6 and (has_currency_sign(around) or is_currency(around))


def is_date(text: str) -> bool:
    return len(text) < 32 and _DATE.search(text) is not None


def type_filters(name: str, values: Sequence[Any], locale: str | None) -> tuple[list[Any], str | None]:
    """The filters, and why there are none if the values nearly had a type."""
    texts = [value for value in values if isinstance(value, str) and value]
    numbered = [text for text in texts if re.search(r"\d", text)]
    if not numbered or len(numbered) < _LEAST_WITH_DIGITS * len(texts):
        return [], None
    checks: list[Any] = []
    if (ends := {text[0] + text[-1] for text in numbered}) in ({"()"}, {"[]"}):
        # Counts stand in brackets, which in accounts mean a negative amount.
        marks = f"{ends.pop()} "
        numbered, checks = [text.strip(marks) for text in numbered], [{"trim": marks}]
    typing = typing_of(name, numbered, locale)
    if not typing.filter and not typing.doubt:
        typing, unit = _with_unit(name, numbered, locale)
        checks += unit
    if not typing.filter:
        return ([] if typing.doubt else _after_fixed_words(name, numbered, locale)), typing.doubt
    # A listing says "Sold out" or "-" where it has no number, if not on this page then on the next.
    is_optional = len(numbered) < len(texts) or _name_of(typing.filter) in ("int", "decimal")
    return [*[HAS_DIGIT] * is_optional, *checks, typing.filter], None


def _after_fixed_words(name: str, texts: list[str], locale: str | None) -> list[Any]:
    """For a date or a number that follows the same words everywhere, as in `Cited by 172`."""
    words = list(takewhile(str.isalpha, common_start(texts).split(" ")[:-1]))
    for count in range(1, len(words) + 1):
        start = " ".join(words[:count]) + " "
        step = typing_of(name, [text.removeprefix(start) for text in texts], locale).filter
        if _name_of(step) in ("date", "datetime"):
            return [HAS_DIGIT, {"regex_replace": f"^{start}"}, step]
        # A name, as in "Windows 11", is one word or ends in a capitalised one.
        if step and count > 1 and words[count - 1].islower():
            return [{"regex": rf"{start}(.*\d.*)"}, step]
    return []


def _with_unit(name: str, texts: list[str], locale: str | None) -> tuple[Typing, list[Any]]:
    """For numbers that all have the same word or sign, as in `12 reviews`. Another unit is then refused."""
    found = [match for text in texts if (match := _ONE_NUMBER.fullmatch(text))]
    around = {(match["before"] + match["after"]).strip() for match in found}
    unit = min(around, key=len, default="")
    is_one = all(
        (re.fullmatch(r"[^\s/]{1,12}|\w+² \w+", own) or is_price(f"1 {own}")) and are_forms(own, unit)
        for own in around
    )
    # After a word, as in "Windows 11", a number is part of a name.
    is_name = any(re.search(r"\w", match["before"]) and not is_price(match[0]) for match in found)
    # A word in capitals, as in the shelf mark "737.10 WAT", is part of a code.
    is_code = len(unit) > 2 and unit.isalpha() and unit.isupper() and not is_currency(unit)
    if len(found) < len(texts) or not unit or not is_one or is_name or is_code:
        return Typing(), []
    # Beside a unit, digits in groups of three are an amount and no telephone number.
    typing = typing_of(name, [re.sub(r"\s(?=\d{3}(?!\d))", "", match["number"]) for match in found], locale)
    # The singular may first show on a later page, with another ending, as "reply" has for "replies".
    stem = common_start([*around, unit[: max(4, len(unit) - 3)]]) if unit[-1].islower() else unit
    if typing.filter and is_price(texts[0]):
        typing, stem = Typing(_as_decimal(typing.filter)), unit.split()[-1]
    return typing, [{"must_match": re.escape(stem).replace("\\ ", " ")}] * bool(re.search(r"\w", unit))


def with_room_to_grow(imports: dict[str, Any], columns: dict[str, list[Any]]) -> dict[str, Any]:
    """Counts in the hundreds don't show how a thousand is written: as `1k`, or with the prices' marks."""
    lasts = (chain[-1] for name, chain in imports.items() if "price" in name and isinstance(chain, list))
    marks = {step["decimal"] for step in lasts if isinstance(step, dict) and "decimal" in step}
    notation = ({"mark": marks.pop()} if len(marks) == 1 else {}) | {"multipliers": True}
    grown = {}
    for name, chain in imports.items():
        if isinstance(chain, list) and chain[-1] == "int":
            texts = [text.strip("()[] ") for text in columns[name] if isinstance(text, str)]
            if all(map(str.isdecimal, texts)) and max(map(len, texts), default=0) == 3:
                grown[name] = [*chain[:-1], {"int": notation}]
    return imports | grown


def json_type_filters(name: str, values: Sequence[Any]) -> list[Any]:
    """Digits that JSON puts in quotes are a code, unless they have decimals or their name says otherwise."""
    typing = typing_of(name, values)
    kind = _name_of(typing.filter)
    is_amount = "price" in name or name.endswith(("rating", "rating_value"))
    is_code = any(type(value) is str for value in values) and not (is_amount or name.endswith("_count"))
    if kind is None or (is_code and kind in ("int", "bool")):
        return ["trim"]
    return [_as_decimal(typing.filter) if is_amount else typing.filter]


def _name_of(step: Any) -> Any:
    return next(iter(step)) if isinstance(step, dict) else step


def _as_decimal(step: Any) -> Any:
    """A price that is whole in every record seen need not be so in the next."""
    if isinstance(step, dict) and "int" in step:
        return {"decimal": step["int"]}
    return "decimal" if step == "int" else step
