"""From JSON text to values, and from the parser's complaints to messages that name the place."""

import re
from typing import Any

import msgspec

from scrapeflow.core.errors import BadValue
from scrapeflow.core.limits import DEFAULT_LIMITS, MOST_JSON_LEVELS, Limits
from scrapeflow.values.json import decode_json

PARSE_ERRORS = (msgspec.DecodeError, RecursionError, UnicodeError, ArithmeticError)

_ADVICE = (
    (r"NaN|-?Infinity", "JSON has no NaN or Infinity; have the source write null"),
    (r"\A\s*<", "it looks like HTML or XML"),
    (r"'|[A-Za-z_$][\w$]*\s*[:=]|(?:var|let|const) |/[/*]", "for a JavaScript literal use from_js"),
)


def parse_json(limits: Limits, text: str) -> Any:
    try:
        value = decode_json(text)
    except PARSE_ERRORS as error:
        raise syntax_fault(error, text.encode(errors="replace")) from None
    limits.check_nesting("the JSON", value)
    return value


def offset_of(error: BaseException) -> int | None:
    """The byte at which the parser gave up; None if the text ended too soon."""
    found = re.search(r"\(byte (\d+)\)$", str(error))
    if found is None:
        return None
    # The parser has read past a character that it did not expect, but not past one that is no value.
    return int(found[1]) - ("trailing characters" in str(error))


def _lone_surrogate(content: bytes) -> re.Match[bytes] | None:
    """What is left of an emoji when a text is cut to length in UTF-16."""
    escapes = re.finditer(rb"(?i)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f])|.)", content)
    return next((escape for escape in escapes if escape[1]), None)


def syntax_fault(error: BaseException, content: bytes, first_line: int = 1) -> BadValue:
    if isinstance(error, RecursionError):
        return DEFAULT_LIMITS.too_deep("the JSON", MOST_JSON_LEVELS)
    if not content.strip():
        return BadValue("it is empty: there is no JSON", "empty_input")
    if isinstance(error, msgspec.ValidationError | ArithmeticError):
        return BadValue("the JSON holds a number that is too large", "bad_json")
    reason = re.sub(r"^JSON is malformed: | \(byte \d+\)$", "", str(error))
    offset = offset_of(error)
    if half := ("truncated" in reason or "surrogate" in reason) and _lone_surrogate(content):
        offset, reason = half.start(), "a string holds half of a character (a lone surrogate)"
    if offset is None:
        offset, reason = len(content.rstrip()), "it is cut short" if "truncated" in reason else reason
    before = content[content.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="ignore")
    after = content[offset : offset + 40].decode(errors="ignore").split("\n")[0].rstrip()
    advice = next((f"; {text}" for pattern, text in _ADVICE if re.match(pattern, after)), "")
    if reason == "invalid character" and content[offset : offset + 1] in (b"\n", b"\r", b"\t"):
        reason = "a string holds a line break or tab that is not escaped"
    if reason == "trailing characters" and after.startswith(("{", "[")):
        reason, advice = "a second value follows the first", '; for one value a line, use the "jsonl" reader'
    near = before[-20:].lstrip() + after
    return BadValue(
        f"not valid JSON: {reason}, at column {len(before) + 1}, near {near!r}{advice}",
        "bad_json",
        line=first_line + content.count(b"\n", 0, offset),
    )
