"""From JSON text to values, and from the parser's complaints to messages that name the place."""

import re
from typing import Any

import msgspec

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.limits import DEFAULT_LIMITS, MOST_JSON_LEVELS, Limits
from scrapeflow.readers.json.lenient import decode_leniently, may_repeat_keys
from scrapeflow.values.json import decode_json

PARSE_ERRORS = (msgspec.DecodeError, ValueError, RecursionError, ArithmeticError)

_ADVICE = (
    (r"```", "remove Markdown's fences from around it"),
    (r"\A\s*<", "it looks like HTML or XML"),
    (r"'|[A-Za-z_$][\w$]*\s*[:=]|(?:var|let|const) |/[/*]", "for a JavaScript literal use from_js"),
)


def parse_json(document: Document, limits: Limits, text: str) -> Any:
    """The value of a document, or of one of its lines."""
    try:
        try:
            value = decode_json(text)
            is_plain = not may_repeat_keys(text, value)
        except (msgspec.DecodeError, UnicodeError):
            check_syntax(text.encode(errors="replace"))
            is_plain = False
        if not is_plain:
            value, document.has_unreadable = decode_leniently(text), True
    except PARSE_ERRORS as error:
        raise syntax_fault(error, text.encode(errors="replace")) from None
    limits.check_nesting("the JSON", value)
    return value


def masked(content: bytes) -> bytes:
    """The same length and structure, without the flaws that concern single values."""
    content = content.replace(b"NaN", b"0.0").replace(b"Infinity", b"0.000000")
    return content.replace(b"\\ud", b"\\u0").replace(b"\\uD", b"\\u0") if b"\\" in content else content


def check_syntax(content: bytes) -> None:
    # Raw checks the syntax and builds nothing.
    msgspec.json.decode(masked(content), type=msgspec.Raw)


def offset_of(error: BaseException) -> int | None:
    """The byte at which the parser gave up; None if the text ended too soon."""
    found = re.search(r"\(byte (\d+)\)$", str(error))
    if found is None:
        return None
    # The parser has read past a character that it did not expect, but not past one that is no value.
    return int(found[1]) - ("trailing characters" in str(error))


def syntax_fault(error: BaseException, content: bytes, first_line: int = 1) -> BadValue:
    if isinstance(error, RecursionError):
        return DEFAULT_LIMITS.too_deep("the JSON", MOST_JSON_LEVELS)
    if not content.strip():
        return BadValue("it is empty: there is no JSON", "empty_input")
    if isinstance(error, msgspec.ValidationError | ArithmeticError):
        return BadValue("the JSON holds a number that is too large", "bad_json")
    reason = re.sub(r"^JSON is malformed: | \(byte \d+\)$", "", str(error))
    offset = offset_of(error)
    if offset is None:
        offset, reason = len(content.rstrip()), "it is cut short" if "truncated" in reason else reason
    before = content[content.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="ignore")
    after = content[offset : offset + 40].decode(errors="ignore").split("\n")[0].rstrip()
    advice = next((text for pattern, text in _ADVICE if re.match(pattern, after)), None)
    if reason == "invalid character" and content[offset : offset + 1] in (b"\n", b"\r", b"\t"):
        reason = "a string holds a line break or tab that is not escaped"
    if reason == "trailing characters" and after.startswith(("{", "[")):
        reason, advice = "a second value follows the first", 'for one value a line, use the "jsonl" reader'
    near = before[-20:].lstrip() + after
    return BadValue(
        f"not valid JSON: {reason}, at column {len(before) + 1}, near {near!r}",
        "bad_json",
        line=first_line + content.count(b"\n", 0, offset),
        advice=advice,
    )
