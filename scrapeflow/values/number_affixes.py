"""The text before and after a number's digits: it gives the sign, and must not change the amount otherwise.

The text is cut into tokens, and the rules are written on its outline, which has one character for each
token: "w" for a word, "$" for a currency with a sign, "c" for one in letters, and any mark as itself.
So "Total: -US$5 net" has the outlines "w: -$" and " w".
"""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from scrapeflow.values import number_words

_HARMLESS_MARKS = frozenset(" .,:;!?*/|&@#=%‰°'\"()[]{}+-×′″·•†‡…«»‘“”„、。・【】「」،№™®©★☆⭐✓✔")
_TEMPERATURE_SCALES = frozenset("C c С F K Celsius Fahrenheit".split())
_CURRENCIES = r"(?:[$c]\.? ?)*"
_MINUS_BEFORE = re.compile(rf"(?:^|(?<=[ (=]))-(?={_CURRENCIES}$)|(?<=\$)-$")
_MINUS_AFTER = re.compile(rf"(?:%| ?{_CURRENCIES})(?<! )-$")
# Without a fraction, these are hyphens as often as not: "TOP-10" and "a 5-euro note".
_MINUS_BEFORE_FRACTION = re.compile(r"(?<=c)-$")
_MINUS_AFTER_FRACTION = re.compile(rf"-(?= ?[$c]{_CURRENCIES}$)")
_WHOLE_AMOUNT = re.compile(r"^ ?[.,:/] ?--?")
_HYPHEN = re.compile(r"(?<=[wc$])(?:-| - )(?=w)")


class Refused(ValueError):
    """The reason why a text is not one plain number."""


@lru_cache(1024)
def is_negative(before: str, after: str, mark: str) -> bool:
    """Whether this text around the digits makes them negative. Raises Refused if it has no one reading.

    `mark` is the decimal mark that the number is written with, or "" if it has no fraction.
    """
    (left, words_before), (right, words_after) = _outline(before), _outline(after)
    _check_marks(left, right)
    if re.search(r"(?:[A-Za-z]|Err:)$", before) and not left.endswith(("c", "$")) and words_before[-1] != "x":
        raise Refused("its digits are part of a code or an error mark; pick the number with regex")
    is_money = bool(set("$c") & set(left + right))
    # A label such as "Total:" or "N°" only names the number, and so does a word after a slash.
    if set(":°") & set(left.rpartition("w")[2]):
        words_before = []
    if re.match("[^w]*/ ?w", right):
        words_after = []
    if re.match(" ?°", right):
        if words_after and words_after[0] not in _TEMPERATURE_SCALES:
            raise Refused(
                "a word after degrees could be a hemisphere, which is a sign; replace it with - or +"
            )
        words_after = []
    if reason := number_words.objection(words_before, words_after, is_money, mark):
        raise Refused(reason)
    # Whatever the language, a word in this place is a multiplier, unless it is a name as in "5 US dollars".
    if re.match(r" ?w\.? ?[$c]", right) and not words_after[0][0].isupper():
        raise Refused("the word before its currency could be a multiplier; expand it with replace or regex")
    minuses = _count_minuses(left, right, bool(mark))
    if minuses > 1 or (minuses and "+" in left):
        raise Refused("it has two signs")
    return bool(minuses) or _is_in_accounting_brackets(left, right, bool(mark))


def _outline(text: str) -> tuple[str, list[str]]:
    """The outline of a text, and its words."""
    outline, words = "", []
    # The Peruvian sol is the one currency with a slash.
    for is_word, characters in groupby(re.sub(r"\s+", " ", re.sub(r"\b[BS]/", "$", text)), _is_in_word):
        token = "".join(characters)
        if not is_word:
            outline += token
        elif number_words.is_currency(token):
            outline += "$" if number_words.has_currency_sign(token) else "c"
        elif token[0] in "²³":
            outline += token[0]
        else:
            outline += "w"
            words.append(token)
    return outline, words


def _is_in_word(character: str) -> bool:
    """Letters and their accents, the signs of whole currencies, and the characters of units such as ㎡."""
    category = unicodedata.category(character)
    if category == "Sc":
        return character not in "¢￠₥₰"
    return category[0] in "LM" or character in "²³℃℉" or "㌀" <= character <= "㏟"


def _check_marks(left: str, right: str) -> None:
    if re.search("[¼-¾⅐-⅞²³¹⁰-⁹]", right):
        raise Refused("it has a fraction or raised digits after it; pick the part that you want")
    if unknown := [mark for mark in left + right if mark not in _HARMLESS_MARKS and mark not in "w$c"]:
        raise Refused(
            f'"{unknown[0]}" could be a sign, or change the amount or price in another way; '
            "replace it, or pick the number with regex"
        )
    if left.endswith("/"):
        raise Refused("its digits are part of a code or an error mark; pick the number with regex")
    if re.match(r"\+(?!w)", right):
        raise Refused('with "+" after it, it is a lower limit and no exact number; pick it with regex')


def _count_minuses(left: str, right: str, has_fraction: bool) -> int:
    """A dash is a minus only directly at the number or its currency. Elsewhere, only a hyphen passes."""
    right = re.sub("^-(?=w|c w)", "", _WHOLE_AMOUNT.sub("", right))
    left, right = _HYPHEN.sub("", left), _HYPHEN.sub("", right)
    dashes = (left + right).count("-")
    before = _MINUS_BEFORE.search(left) or (has_fraction and _MINUS_BEFORE_FRACTION.search(left))
    after = _MINUS_AFTER.match(right) or (has_fraction and _MINUS_AFTER_FRACTION.match(right))
    # "From 5-" is an open range.
    if dashes > bool(before) + bool(after and (has_fraction or "w" not in left)):
        raise Refused("the dash could be a minus or punctuation; pick the number with regex")
    return dashes


def _is_in_accounting_brackets(left: str, right: str, has_fraction: bool) -> bool:
    """True for "(5.00)" and "($5)", and false for "In stock (22 available)"."""
    if left.rfind("(") <= left.rfind(")"):
        return False
    has_words, currencies = "w" in left + right, set("$c") & set(left + right)
    if has_words and not has_fraction and not currencies:
        return False
    if has_words or ")" not in right or "+" in left or not (has_fraction or "$" in currencies):
        raise Refused("the brackets could mean a negative amount; pick the number with regex")
    return True
