"""JSON with comments and trailing commas."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from scrapeflow.config.tree import Location
from scrapeflow.core.errors import ConfigError, Problem

_TEXT = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"{_TEXT}|(//[^\r\n]*|/\*.*?\*/)|(/\*)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_TEXT}|[\[{{,:]\s*,|(,)(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")


def _as_json(text: str) -> str:
    """Spaces take the place of comments and trailing commas, so that all else keeps its line and column."""

    def blank(found: re.Match[str]) -> str:
        if found.lastindex == 2:
            raise json.JSONDecodeError("This comment has no */", text, found.start())
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    return _TRAILING_COMMA.sub(blank, _COMMENT.sub(blank, text))


def parse_object(content: str | bytes, name: str, top: Location, problems: list[Problem]) -> dict[str, Any]:
    """The object that a file holds, or ConfigError. `name` is the file's, for messages."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        repeated = (key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        problems.extend(top.child(key).problem("this key stands twice in one object") for key in repeated)
        return dict(pairs)

    try:
        text = content if isinstance(content, str) else content.decode(json.detect_encoding(content))
        written = json.loads(_as_json(text), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        advice = r"; in JSON a backslash is written \\" if "escape" in error.msg else ""
        place = f"line {error.lineno}, column {error.colno}"
        raise ConfigError(f"{name} is not JSON: {error.msg}, at {place}{advice}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{name} is not JSON in UTF-8: {error}") from None
    if not isinstance(written, dict):
        raise ConfigError(f"{name} must hold a JSON object")
    return written


def span_of(text: str, keys: Sequence[str | int]) -> slice:
    """Where the value at a Location's keys stands in a valid config's text; KeyError if it has none."""
    text = _as_json(text)
    span = slice(_after_gap(text, 0), len(text.rstrip()))
    for depth, key in enumerate(keys):
        members = dict(_members(text, span.start))
        is_file_of_fields = depth == 0 and key == "imports" and key not in members
        span = span if is_file_of_fields else members[key]
    return span


def _members(text: str, start: int) -> Iterator[tuple[str | int, slice]]:
    """The keys or indexes of the object or list that starts here, each with the span of its value."""
    decode = json.JSONDecoder().raw_decode
    position, index = _after_gap(text, start + 1), 0
    while text[start] in "{[" and text[position] not in "}]":
        key, position = decode(text, position) if text[start] == "{" else (index, position)
        position = _after_gap(text, position)
        end = decode(text, position)[1]
        yield key, slice(position, end)
        position, index = _after_gap(text, end), index + 1


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
