"""The functions and operators that run without Saxon. Each takes and gives sequences."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from scrapeflow.core.nodes import TREES
from scrapeflow.markup.access import access_to
from scrapeflow.markup.xpath.version1 import NeedsSaxon
from scrapeflow.xquery.items import Items

OF_CONTEXT = ("string", "normalize-space", "string-length", "number", "data")

_Compare = Callable[[Any, Any], bool]
_SPACE = " \t\n\r"
_NUMBER = re.compile(r"[ \t\n\r]*[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)[ \t\n\r]*")
_FLAGS = {"i": re.IGNORECASE, "s": re.DOTALL, "m": re.MULTILINE}
# The regular expressions that XPath and Python read alike, once _RESPELT is applied.
_CLASS = r"\[\^?(?:(?!--)[^\\\[\]&|~]|\\[-dnrt.\\^$|?*+(){}\[\]])+\]"
_ATOM = rf"{_CLASS}|\\[-dDsSnrt.\\^$|?*+(){{}}\[\]]|[^\\\[\]{{}}?*+(]"
_SHARED_REGEX = re.compile(rf"(?:\((?:\?:)?|(?:{_ATOM})(?:(?:[?*+]|\{{\d+(?:,\d*)?\}})\??)?)*+")
_RESPELT = {".": r"[^\n\r]", "$": r"\Z", r"\s": r"[ \t\n\r]", r"\S": r"[^ \t\n\r]"}


class Untyped(str):
    """Text that counts as a number beside one."""


class NodeText(Untyped):
    """An attribute or text node, which is true even if it is empty."""


def is_true(items: Items) -> bool:
    if not items:
        return False
    first = items[0]
    if type(first) in TREES or type(first) is NodeText:
        return True
    if len(items) > 1 or not isinstance(first, str | int | Decimal | float):
        raise NeedsSaxon
    return bool(first) and first == first


def _atom(item: Any) -> Any:
    tree = TREES.get(type(item))
    return Untyped(tree.text_content(item)) if tree else item


def _string(item: Any) -> str:
    if tree := TREES.get(type(item)):
        return tree.text_content(item)
    if isinstance(item, str) or type(item) is int:
        return str(item)
    raise NeedsSaxon


def _any_text(items: Items) -> str:
    if len(items) > 1:
        raise NeedsSaxon
    return _string(items[0]) if items else ""


def _text(items: Items) -> str:
    if len(items) > 1 or (items and type(items[0]) is int):
        raise NeedsSaxon
    return _string(items[0]) if items else ""


def _required_text(items: Items) -> str:
    if not items:
        raise NeedsSaxon
    return _text(items)


def _double(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise NeedsSaxon
    return float(text)


def _compare(compare: _Compare, left: Any, right: Any) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        return compare(left, right)
    if {type(left), type(right)} <= {int, Decimal} or type(left) is type(right) is bool:
        return compare(left, right)
    left, right = (_double(side) if isinstance(side, Untyped) else side for side in (left, right))
    if not {type(left), type(right)} <= {int, Decimal, float}:
        raise NeedsSaxon
    return compare(float(left), float(right))


def compare_any(compare: _Compare, left: Items, right: Items) -> Items:
    return [any(_compare(compare, _atom(a), _atom(b)) for a in left for b in right)]


def compare_values(compare: _Compare, left: Items, right: Items) -> Items:
    if len(left) != 1 or len(right) != 1:
        raise NeedsSaxon
    sides = [_atom(side[0]) for side in (left, right)]
    return [_compare(compare, *[str(side) if isinstance(side, str) else side for side in sides])]


def on_integers(operate: Callable[[int, int], int]) -> Callable[[Items, Items], Items]:
    def apply(left: Items, right: Items) -> Items:
        if list(map(type, left)) != [int] or list(map(type, right)) != [int]:
            raise NeedsSaxon
        return [operate(left[0], right[0])]

    return apply


def concat(*parts: Items) -> Items:
    return ["".join(map(_any_text, parts))]


def _normalize_space(items: Items) -> Items:
    return [re.sub(f"[{_SPACE}]+", " ", _text(items)).strip(" ")]


def _joiner(default: str) -> Callable[..., Items]:
    def join(items: Items, separator: Items | None = None) -> Items:
        return [(default if separator is None else _required_text(separator)).join(map(_string, items))]

    return join


def _before(text: Items, mark: Items) -> Items:
    return [_text(text)[: max(_text(text).find(_text(mark)), 0)]]


def _after(text: Items, mark: Items) -> Items:
    return [_text(text).partition(_text(mark))[2] if _text(mark) else _text(text)]


@lru_cache(256)
def _perl_regex(pattern: str, flags: str) -> re.Pattern[str]:
    if not set(flags) <= _FLAGS.keys() or re.search(r"\[\[|&&|\|\||--|~~|\(\?P|\{,|\\[Zv0]", pattern):
        raise NeedsSaxon
    try:
        return re.compile(pattern, sum(_FLAGS[flag] for flag in set(flags)))
    except re.error:
        raise NeedsSaxon from None


@lru_cache(256)
def _xpath_regex(pattern: str, flags: str) -> re.Pattern[str]:
    if flags not in ("", "i") or not _SHARED_REGEX.fullmatch(pattern):
        raise NeedsSaxon
    respelt = re.sub(rf"{_CLASS}|\\.|[.$]", lambda found: _RESPELT.get(found[0], found[0]), pattern)
    return _perl_regex(respelt.replace(r"\Z", r"(?![\s\S])"), flags)


def _extract(text: Items, pattern: Items, groups: Items | None = None, flags: Items | None = None) -> Items:
    letters, numbers = _text(flags or []), [0] if groups is None else groups
    regex = _perl_regex(_required_text(pattern), letters.replace("*", ""))
    if not all(type(number) is int and 0 <= number <= regex.groups for number in numbers):
        raise NeedsSaxon
    if "*" in letters:
        if regex.match(""):
            raise NeedsSaxon
        return [found[number] or "" for found in regex.finditer(_any_text(text)) for number in numbers]
    first = regex.search(_any_text(text))
    return [(first and first[number]) or "" for number in numbers]


def _matches(text: Items, pattern: Items, flags: Items | None = None) -> Items:
    return [_xpath_regex(_required_text(pattern), _text(flags or [])).search(_text(text)) is not None]


def _separator(pattern: Items) -> re.Pattern[str]:
    regex = _xpath_regex(_required_text(pattern), "")
    if regex.match(""):
        raise NeedsSaxon
    return regex


def _replace(text: Items, pattern: Items, replacement: Items) -> Items:
    regex, new = _separator(pattern), _required_text(replacement)
    if not re.fullmatch(rf"(?:[^\\$]|\$[0-{min(regex.groups, 9)}](?!\d))*", new):
        raise NeedsSaxon
    return [regex.sub(re.sub(r"\$(\d)", r"\\g<\1>", new), _text(text))]


def _tokenize(text: Items, pattern: Items) -> Items:
    regex = _separator(pattern)
    return regex.split(_text(text))[:: regex.groups + 1] if _text(text) else []


def _markup(method: str) -> Callable[[Items], Items]:
    def serialize(items: Items) -> Items:
        access = access_to(items[0]) if len(items) == 1 else None
        if access is None or not access.is_html:
            raise NeedsSaxon
        return [getattr(TREES[type(items[0])], method)(items[0])]

    return serialize


def _integer(items: Items) -> Items:
    if items and not re.fullmatch("[+-]?[0-9]{1,99}", _any_text(items).strip(_SPACE)):
        raise NeedsSaxon
    return [int(_string(item)) for item in items]


def decimal(text: str) -> Decimal:
    """XPath's decimals keep no trailing zeros, and its zero has no sign."""
    return Decimal(re.sub(r"(?<=\d)\.0*$|(\.\d*[1-9])0+$", r"\1", text.strip(_SPACE))) or Decimal(0)


def _decimal(items: Items) -> Items:
    if items and not _NUMBER.fullmatch(_any_text(items)):
        raise NeedsSaxon
    return [decimal(_string(item)) for item in items]


def _node(item: Any) -> Any:
    if type(item) not in TREES and type(item) is not NodeText:
        raise NeedsSaxon
    return item


def _substring(text: Items, *bounds: Items) -> Items:
    if any(list(map(type, bound)) != [int] for bound in bounds):
        raise NeedsSaxon
    start = bounds[0][0] - 1
    return [_text(text)[max(start, 0) : max(start + bounds[1][0], 0) if bounds[1:] else None]]


_FUNCTIONS: dict[str, tuple[range, Callable[..., Items]]] = {
    "true": (range(1), lambda: [True]),
    "false": (range(1), lambda: [False]),
    "not": (range(1, 2), lambda items: [not is_true(items)]),
    "boolean": (range(1, 2), lambda items: [is_true(items)]),
    "exists": (range(1, 2), lambda items: [bool(items)]),
    "empty": (range(1, 2), lambda items: [not items]),
    "count": (range(1, 2), lambda items: [len(items)]),
    "head": (range(1, 2), lambda items: items[:1]),
    "data": (range(1, 2), lambda items: [Untyped(_text([item])) for item in map(_node, items)]),
    "string": (range(1, 2), lambda items: [_any_text(items)]),
    "number": (range(1, 2), lambda items: [_double(_any_text(items))]),
    "xs:integer": (range(1, 2), _integer),
    "xs:decimal": (range(1, 2), _decimal),
    "string-length": (range(1, 2), lambda items: [len(_text(items))]),
    "normalize-space": (range(1, 2), _normalize_space),
    "upper-case": (range(1, 2), lambda items: [_text(items).upper()]),
    "lower-case": (range(1, 2), lambda items: [_text(items).lower()]),
    "contains": (range(2, 3), lambda text, part: [_text(part) in _text(text)]),
    "starts-with": (range(2, 3), lambda text, part: [_text(text).startswith(_text(part))]),
    "ends-with": (range(2, 3), lambda text, part: [_text(text).endswith(_text(part))]),
    "substring": (range(2, 4), _substring),
    "substring-before": (range(2, 3), _before),
    "substring-after": (range(2, 3), _after),
    "concat": (range(2, 999), concat),
    "string-join": (range(1, 3), _joiner("")),
    "matches": (range(2, 4), _matches),
    "replace": (range(3, 4), _replace),
    "tokenize": (range(2, 3), _tokenize),
    "sf:join": (range(1, 3), _joiner(" ")),
    "sf:extract": (range(2, 5), _extract),
    "sf:inner-html": (range(1, 2), _markup("inner_html")),
    "sf:outer-html": (range(1, 2), _markup("outer_html")),
}


def find(name: str, argument_count: int) -> Callable[..., Items]:
    counts, function = _FUNCTIONS.get(name, (range(0), concat))
    if argument_count not in counts:
        raise NeedsSaxon
    return function
