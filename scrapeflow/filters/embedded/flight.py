"""React's Flight format, in which a Next.js App Router page carries its data.

A payload is a stream of rows, `ID:JSON`, with hexadecimal ids. A text that starts with `$` refers to a
row or to a part of one, or a value that JSON lacks. An element is `["$", type, key, props]`.
"""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.core.unreadable import Unreadable, not_a_number
from scrapeflow.filters.embedded.references import References, map_of

WHAT = "the Next.js payload"
PUSH = "__next_f.push("

_TEXT_CHUNK, _BINARY_CHUNK = 1, 3
# Text and binary rows state their length in bytes. The others end with their line.
_ROW = re.compile(rb"([0-9a-f]*):(?:([TAOoUSsLlGgMmVb])([0-9a-f]+),|([A-Zrx]?)([^\n]*)\n?)")
_HINT_AND_DEBUG_TAGS = (b"H", b"D", b"W", b"N", b"J")
_REFERENCE = re.compile(r"(?s)\$([L@QWi]?)([0-9a-f]+)(?::(.*))?")
_ELEMENT_PARTS = {"type": 1, "key": 2, "props": 3}
_CONSTANTS = {
    "$": "$",
    "$undefined": None,
    "$-0": 0,
    **{f"${word}": not_a_number(word) for word in ("NaN", "Infinity", "-Infinity")},
}


def is_stream(text: str) -> bool:
    """Whether it is the rows themselves, as a server sends them when a link is clicked, and not scripts."""
    return re.match(r"[0-9a-f]*:", text) is not None or PUSH not in text


def pushed_payload(scripts: str) -> bytes:
    """The stream that a page's scripts deliver in chunks, which may end anywhere in a row."""
    chunks, end = [], 0
    while (start := scripts.find(PUSH, end)) >= 0:
        try:
            (kind, *rest), end = json.JSONDecoder().raw_decode(scripts, start + len(PUSH))
            if kind in (_TEXT_CHUNK, _BINARY_CHUNK):
                chunks.append(rest[0].encode() if kind == _TEXT_CHUNK else b64decode(rest[0]))
        except (ValueError, TypeError, LookupError, AttributeError):
            raise BadValue(f"a script of {WHAT} is malformed or cut short", "bad_payload") from None
    return b"".join(chunks)


class Flight:
    def __init__(self, payload: bytes, parse_json: Callable[[str], Any]) -> None:
        self._references = References(WHAT)
        self._rows: dict[str, Any] = {}
        for row, raw in self._read_rows(payload, parse_json):
            # The items of a stream follow it under its own id.
            self._rows.setdefault(row, raw)
        self._referred_to: set[str] = set()
        self._props: list[Any] = []

    def objects(self) -> list[dict[str, Any]]:
        """The props of every element, in the page's order, and then the objects that no row refers to."""
        rows = {row: self._value(self._rows[row], row) for row in sorted(self._rows, key="0".__ne__)}
        found = list({id(props): props for props in self._props}.values())
        for row, value in rows.items():
            if row not in self._referred_to:
                found += value if type(value) is list else [value]
        return [value for value in found if value and type(value) is dict]

    def _read_rows(self, payload: bytes, parse_json: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
        position, end = 0, len(payload.rstrip())
        while position < end:
            found = _ROW.match(payload, position)
            if found is None:
                near = payload[position : position + 30].decode(errors="replace")
                raise self._references.fault(f"has no row's id at {near!r}")
            row, tag, position = found[1].decode(), found[2] or found[4], found.end()
            content = found[5]
            if found[3]:
                start, position = position, position + int(found[3], 16)
                content = payload[start:position]
                if position > len(payload):
                    raise self._references.fault(f"is cut short in row {row}")
            try:
                if not tag:
                    yield row, parse_json(content.decode())
                elif tag == b"T":
                    # Escaped as the texts in JSON rows are, so that it is not taken for a reference.
                    yield row, "$" * content.startswith(b"$") + content.decode()
                elif tag not in _HINT_AND_DEBUG_TAGS:
                    kind = "an error of the server" if tag == b"E" else "binary data or a stream"
                    yield (
                        row,
                        None if tag == b"I" else Unreadable(f"row {row} of {WHAT} is {kind}", f"${row}"),
                    )
            except UnicodeError:
                raise self._references.fault(f"has a row, {row}, that is not UTF-8") from None
            except BadValue as fault:
                raise BadValue(f"row {row} of {WHAT}: {fault.message}", fault.code) from None

    def _value(self, raw: Any, name: str) -> Any:
        """`name` is the reference that led here, for a message."""
        if type(raw) is str and raw.startswith("$"):
            return self._special(raw)
        if type(raw) in (list, dict):
            return self._references.value(id(raw), f'"${name}"', lambda: self._container(raw, name))
        return raw

    def _container(self, raw: Any, name: str) -> Any:
        if type(raw) is dict:
            return {key: self._value(inner, name) for key, inner in raw.items()}
        if not _is_element(raw):
            return [self._value(inner, name) for inner in raw]
        place = len(self._props)
        self._props.append(None)
        self._props[place] = self._value(raw[3], name)
        return None

    def _special(self, text: str) -> Any:
        if text in _CONSTANTS:
            return _CONSTANTS[text]
        if reference := _REFERENCE.fullmatch(text):
            value = self._references.value(
                text, f'"{text}"', lambda: self._value(self._target(text), text[1:])
            )
            return self._map(value, text) if reference[1] == "Q" else value
        match text[1]:
            case "$":
                return text[1:]
            case "D":
                return text[2:]
            case "n" if re.fullmatch(r"-?[0-9]{1,4000}", text[2:]):
                return int(text[2:])
            case "S" | "F" | "h":  # A symbol or a function.
                return None
        return Unreadable(f"{WHAT} has a value here that is not data", text)

    def _map(self, entries: Any, text: str) -> Any:
        if type(entries) is not list or any(type(entry) is not list or len(entry) != 2 for entry in entries):
            raise self._references.fault(f'has a Map, "{text}", that is not a list of pairs')
        return self._references.value(("map", text), text, lambda: map_of(entries))

    def _target(self, text: str) -> Any:
        """What a reference names, still unresolved, as it may lie in the row that is being resolved."""
        reference = _REFERENCE.fullmatch(text)
        assert reference is not None
        _, row, path = reference.groups()
        self._referred_to.add(row)
        try:
            raw = self._rows[row]
            for step in [] if path is None else path.split(":"):
                raw = self._past_references(raw)
                if type(raw) is list:
                    raw = raw[_ELEMENT_PARTS[step] if _is_element(raw) else int(step)]
                else:
                    raw = raw[step]
        except (LookupError, TypeError, ValueError) as error:
            if isinstance(error, BadValue):
                raise
            raise self._references.fault(f'refers to "{text}", which it lacks') from None
        return raw

    def _past_references(self, raw: Any) -> Any:
        if type(raw) is not str or not _REFERENCE.fullmatch(raw):
            return raw
        return self._references.value((raw,), f'"{raw}"', lambda: self._past_references(self._target(raw)))


def _is_element(raw: list[Any]) -> bool:
    return len(raw) > 3 and raw[0] == "$"
