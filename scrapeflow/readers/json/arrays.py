"""Cutting a large JSON document into smaller ones, between the items of one array."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from scrapeflow.core.unreadable import Unreadable
from scrapeflow.readers.json.lenient import decode_leniently
from scrapeflow.readers.json.syntax import PARSE_ERRORS, check_syntax, masked, offset_of, syntax_fault
from scrapeflow.values.json import encode_json

_PART_SIZE = 400_000
_ARRAY_WITHIN = 2_000_000
_MEMBER = re.compile(rb'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')
_OPENING = re.compile(rb"\s*\[")
_MARK = re.compile(rb'"[^"]*"|[][{},]')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))

# Raw checks the syntax and builds nothing.
_check = msgspec.json.Decoder(msgspec.Raw).decode
_items = msgspec.json.Decoder(list[msgspec.Raw]).decode


class ArrayPart(NamedTuple):
    content: bytes
    items_before: int


def split_array(blocks: Iterator[bytes], keys: Sequence[str]) -> Iterator[ArrayPart]:
    """Documents that each hold a stretch of the array under these keys; the whole, if it has none."""
    buffer, has_more = _fill(b"", blocks, _ARRAY_WITHIN)
    start = _array_start(buffer, keys) if has_more else None
    if start is None:
        yield ArrayPart(b"".join([buffer, *blocks]), 0)
        return
    head, buffer = buffer[:start], b"[" + buffer[start:]
    before, after = b"".join(b"{%s:" % encode_json(key) for key in keys), b"}" * len(keys)
    line, count, size = 1 + head.count(b"\n"), 0, _PART_SIZE
    has_flaws = False
    while True:
        buffer, has_more = _fill(buffer, blocks, size)
        window = masked(buffer[:size]) if has_flaws else buffer[:size]
        try:
            end = _value_end(window, may_go_on=has_more)
            cut = 0 if end else _last_comma(window)
            items = len(_items(window[:end] if end else window[:cut] + b"]")) if end or cut else 0
        except PARSE_ERRORS as error:
            if has_flaws:
                raise syntax_fault(error, buffer[:size], line) from None
            has_flaws = True
            continue
        if not end and not cut:
            # An item that can't be cut yet waits until the window has doubled, which keeps the work linear.
            size *= 2
            continue
        array = buffer[:end] if end else buffer[:cut] + b"]"
        if count and not items:
            raise syntax_fault(ValueError("trailing comma in array"), array, line)
        line += array.count(b"\n")
        if end:
            _check_rest(head, b"".join([buffer[end:], *blocks]), keys, line - head.count(b"\n"))
        yield ArrayPart(before + array + after, count)
        if end:
            return
        buffer, count, size = b"[" + buffer[cut + 1 :], count + items, _PART_SIZE


def _fill(buffer: bytes, blocks: Iterator[bytes], size: int) -> tuple[bytes, bool]:
    """The buffer, grown past `size` if the input has that much."""
    pieces, length = [buffer], len(buffer)
    while length <= size and (block := next(blocks, None)) is not None:
        pieces.append(block)
        length += len(block)
    return b"".join(pieces), length > size


def _check_rest(head: bytes, tail: bytes, keys: Sequence[str], first_line: int) -> None:
    """Check what stands around the array: its syntax, and that no key on the way to the array is repeated."""
    content = head + b"]" + tail
    try:
        check_syntax(content)
        # With an item, the array differs from an empty one under the same key.
        value = decode_leniently((head + b"NaN]" + tail).decode())
    except PARSE_ERRORS as error:
        raise syntax_fault(error, content, first_line) from None
    for key in keys:
        if type(value := value[key]) is Unreadable:
            raise value.fault


def _value_end(content: bytes | memoryview, *, may_go_on: bool) -> int | None:
    """Where the value that `content` starts with ends; None if that is beyond `content`."""
    try:
        _check(content)
    except msgspec.DecodeError as error:
        offset = offset_of(error)
        if "trailing characters" in str(error):
            return offset
        # A number or an escape that the window cuts in two looks malformed.
        if may_go_on and (offset is None or offset > len(content) - 16):
            return None
        raise
    return len(content)


def _array_start(content: bytes, keys: Sequence[str]) -> int | None:
    """The position after the array's opening bracket, if `content` reaches it."""
    position, checkable = 0, memoryview(masked(content))
    try:
        for key in keys:
            while (member := _MEMBER.match(content, position)) and msgspec.json.decode(member[1]) != key:
                position = member.end() + (_value_end(checkable[member.end() :], may_go_on=False) or 0)
            if member is None:
                return None
            position = member.end()
    except PARSE_ERRORS:
        return None
    opening = _OPENING.match(content, position)
    return opening.end() if opening else None


def _last_comma(array: bytes) -> int:
    """The position of the last comma between the items of an array that breaks off; 0 if there is none."""
    if b"\\" in array:
        array = array.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    pieces = array.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')
    if len(pieces) % 2 == 0:
        array = array[: array.rfind(b'"')]
    brackets = b"".join(pieces[::2])
    depth = 2 * (brackets.count(b"[") + brackets.count(b"{")) - len(brackets)
    for mark in _MARK.finditer(array[::-1]):
        if mark[0] == b"," and depth == 1:
            return len(array) - mark.end()
        depth += (mark[0] in (b"]", b"}")) - (mark[0] in (b"[", b"{"))
    return 0
