"""Says how a run's records differ from the expected ones."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import msgspec

_ABSENT: Any = object()
_LONGEST_SHOWN = 70
_encode = msgspec.json.Encoder(decimal_format="number").encode


def differences(expected: Any, found: Any, place: str = "") -> Iterator[str]:
    """A line for each value that differs. 22.5 equals 22.50, and the order of keys doesn't count."""
    if _comparable(expected) == _comparable(found):
        return
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in expected | found:
            inner = f"{place}.{key}".removeprefix(".")
            yield from differences(expected.get(key, _ABSENT), found.get(key, _ABSENT), inner)
    elif isinstance(expected, list) and isinstance(found, list):
        yield from _list_differences(expected, found, place)
    else:
        texts = ["nothing" if value is _ABSENT else _encode(value).decode() for value in (expected, found)]
        wanted, got = _excerpts(texts)
        yield f"{place or 'all'}: expected {wanted}, got {got}"


def _list_differences(expected: list[Any], found: list[Any], place: str) -> Iterator[str]:
    """Equal items are paired first, so that one new record doesn't make all those after it differ."""
    matcher = SequenceMatcher(None, list(map(_comparable, expected)), list(map(_comparable, found)))
    for change, start, end, found_start, found_end in matcher.get_opcodes():
        pairs = zip_longest(expected[start:end], found[found_start:found_end], fillvalue=_ABSENT)
        for offset, (wanted, got) in enumerate(() if change == "equal" else pairs):
            index = offset + (found_start if wanted is _ABSENT else start)
            yield from differences(wanted, got, f"{place}[{index}]")


def _comparable(value: Any) -> object:
    """A hashable form, in which true is not 1."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    return (bool, value) if isinstance(value, bool) else value


def _excerpts(texts: list[str]) -> list[str]:
    """Of long texts, the part where they begin to differ."""
    same = next((n for n, (a, b) in enumerate(zip_longest(*texts)) if a != b), 0)
    start = max(same - 20, 0) if max(map(len, texts)) > _LONGEST_SHOWN else 0
    end = start + _LONGEST_SHOWN
    return ["…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts]
