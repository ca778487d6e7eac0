"""The value of a JavaScript literal. Nothing is evaluated: what would need that is refused."""

import json
import re
from decimal import Decimal
from typing import Any

from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.core.limits import DEFAULT_LIMITS, Limits
from scrapeflow.core.unreadable import not_a_number, whole_characters

# Each level takes three calls, which count against Python's recursion limit.
_MOST_LEVELS = 300
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_GAP = re.compile(rf"(?s)(?:\s++|{_COMMENT}|<!--)*+")
_STRING = r""""(?:[^"\\\n]++|\\\r\n|\\.)*+"|'(?:[^'\\\n]++|\\\r\n|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_REGEX = r"(?<=[(,=:])\s?/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"
_WORD = r"(?:[^\W\d]|\$)[\w$]*+"
_OPENS = r"[\[{]|JSON\.parse\("
_SITES = re.compile(
    rf"""(?s){_COMMENT}|(?P<name>{_WORD}(?:\.{_WORD}|\[["'][\w$-]+["']\])*+|["'][\w$-]+["'])"""
    rf"(?P<sign>\s*+(?:=(?![=>])|[:(])\s*+)?|{_STRING}|{_REGEX}"
)
_TOKEN = re.compile(
    rf"(?s)(?P<string>{_STRING})|(?P<word>![01]|void 0|-Infinity|JSON\.parse\(|{_WORD})"
    r"|(?P<number>[-+]?(?:0[xXoObB][\da-fA-F_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?))n?|[\[{]"
)
_WORDS = {
    "true": True,
    "false": False,
    "!0": True,
    "!1": False,
    "null": None,
    "undefined": None,
    "void 0": None,
    **{word: not_a_number(word) for word in ("NaN", "Infinity", "-Infinity")},
}
_ESCAPE = re.compile(
    r"(?s)\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|([0-3]?[0-7]{1,2})|(\r\n|.))"
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": "", "\r\n": ""}


_as_json = json.JSONDecoder(parse_float=Decimal, parse_constant=not_a_number).raw_decode


def read_literal(script: str, variable: str | None, limits: Limits = DEFAULT_LIMITS) -> Any:
    """The literal that a text is, or the one that it assigns or passes to a function.

    NaN and half of a surrogate pair stay in it as Unreadable.
    """
    try:
        value = _LiteralParser(script, _find(script, variable)).whole_value()
    except RecursionError:
        raise limits.too_deep("the JavaScript literal", _MOST_LEVELS) from None
    limits.check_nesting("the JavaScript literal", value)
    return value


def _find(script: str, variable: str | None) -> int:
    start = re.match(rf"{_GAP.pattern}\(?\s*(?={_OPENS}|[\"'])", script)
    if variable is None and start and not re.match("[\"']use strict", script[start.end() :]):
        return start.end()
    sites: dict[str, list[tuple[str, int]]] = {"=": [], "(": [], ":": []}
    for site in _SITES.finditer(script):
        if site["sign"]:
            name = re.sub(r"""["'\]]""", "", site["name"]).replace("[", ".")
            sites[site["sign"].strip()].append((name, site.end()))
    opens = re.compile(_OPENS).match
    for sign in "=(:" if variable else "=(":
        found = [(n, at) for n, at in sites[sign] if variable is None or f".{n}".endswith(f".{variable}")]
        # `var data = {}` only makes room for what comes later.
        filled = [(n, at) for n, at in found if opens(script, at) and script[at : at + 2] not in ("{}", "[]")]
        found = filled or [(n, at) for n, at in found if opens(script, at) or (variable and sign != "(")]
        if len(found) > 1:
            names = ", ".join(name for name, _ in found[:8])
            advice = "cut one out with regex" if variable else 'name one as this filter\'s "variable"'
            raise BadValue(f"the script has {len(found)} literals ({names}); {advice}", "many_matches")
        if found:
            return found[0][1]
    if variable is None:
        raise BadValue("the script assigns no object or array", "no_match")
    hint = did_you_mean(variable, [name for name, _ in sites["="]])
    raise BadValue(f'the script assigns nothing to "{variable}"{hint}', "no_match")


class _LiteralParser:
    def __init__(self, text: str, position: int) -> None:
        self._text = text
        self._position = position

    def whole_value(self) -> Any:
        start = self._position
        try:
            # Servers mostly write JSON, which the C parser reads a hundred times as fast.
            value, self._position = _as_json(self._text, start)
            if re.compile(r"(?i)\\ud[89a-f]").search(self._text, start, self._position):
                json.dumps(value, ensure_ascii=False, default=str).encode()
        except ValueError:
            self._position = start
            value = self._value()
        if self._peek() in (".", "+", "-", "*", "/", "?", "[", "|", "&"):
            raise self._refuse("an expression goes on after the literal")
        return value

    def _peek(self) -> str:
        gap = _GAP.match(self._text, self._position)
        assert gap is not None
        self._position = gap.end()
        return self._text[self._position : self._position + 1]

    def _take(self, sign: str) -> bool:
        found = self._peek() == sign
        self._position += found
        return found

    def _token(self) -> re.Match[str]:
        self._peek()
        token = _TOKEN.match(self._text, self._position)
        if token is None:
            raise self._refuse("a value was expected")
        self._position = token.end()
        return token

    def _value(self) -> Any:
        token = self._token()
        if token["string"]:
            text = self._string(token)
            while self._take("+"):
                text += self._string(self._token())
            # Escapes spell other planes as pairs of surrogates.
            return whole_characters(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
        if token["number"]:
            return self._number(token)
        if token[0] in _WORDS:
            return _WORDS[token[0]]
        if token[0] == "[":
            return self._members("]", self._value)
        if token[0] == "{":
            return dict(self._members("}", self._pair))
        if token[0] == "JSON.parse(" and isinstance(text := self._value(), str) and self._take(")"):
            return _LiteralParser(text, 0).whole_value()
        raise self._refuse(f"{token[0].rstrip('(')} is code, not data", token.start())

    def _members(self, closing: str, member: Any) -> list[Any]:
        members = []
        while not self._take(closing):
            members.append(None if closing == "]" and self._peek() == "," else member())
            if not self._take(",") and self._peek() != closing:
                raise self._refuse(f"a comma or {closing} was expected")
        return members

    def _pair(self) -> tuple[str, Any]:
        token = self._token()
        if token[0] in ("[", "{") or not self._take(":"):
            raise self._refuse("a key and a colon were expected", token.start())
        key = self._string(token) if token["string"] else token[0]
        return key.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), self._value()

    def _string(self, token: re.Match[str]) -> str:
        if not token["string"] or (token[0][0] == "`" and re.search(r"(?<!\\)\$\{", token[0])):
            raise self._refuse("this is code, not data", token.start())
        if "\\" not in token[0]:
            return token[0][1:-1]
        return _ESCAPE.sub(_unescape, token[0][1:-1])

    def _number(self, token: re.Match[str]) -> int | Decimal:
        digits = token["number"].replace("_", "")
        if re.match(r"[-+]?0\d", digits):
            raise self._refuse("a number with a leading zero may be octal", token.start())
        return int(digits, 0) if re.fullmatch(r"[-+]?(\d+|0[xXoObB].+)", digits) else Decimal(digits)

    def _refuse(self, reason: str, position: int | None = None) -> BadValue:
        position = self._position if position is None else position
        near = self._text[position : position + 40].partition("\n")[0]
        return BadValue(
            f"not a JavaScript literal: {f'{reason}, at {near!r}' if near else 'it is cut short'}",
            "bad_js",
            line=self._text.count("\n", 0, position) + 1,
        )


def _unescape(escape: re.Match[str]) -> str:
    if escape[5]:
        return _ESCAPED.get(escape[5], escape[5])
    return chr(int(escape[4], 8) if escape[4] else int(escape[1] or escape[2] or escape[3], 16))
