"""A column held as text, so that values which only pass from a file to a writer never become objects."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

import msgspec

from scrapeflow.core.columns import take

_decode_integers = msgspec.json.Decoder(list[int]).decode
_PARSERS: dict[type, Any] = {int: int, Decimal: Decimal, date: date.fromisoformat}


class TextColumn(Sequence[Any]):
    """UTF-8 with a line for each value, spelt as `to_text` would; it makes the values when asked for them.

    `type` is str, date, a finite Decimal, or an int of up to 18 digits.
    With `has_nulls`, an empty line is null.
    """

    def __init__(self, type: type, lines: bytes, size: int, *, has_nulls: bool = False) -> None:
        self.type, self.lines, self.size, self.has_nulls = type, lines, size, has_nulls

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, position: Any) -> Any:
        return self.values[position]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "values"}

    @cached_property
    def values(self) -> list[Any]:
        if self.type is int and not self.has_nulls:
            return _decode_integers(self.as_array())
        texts, parse = self.texts(), _PARSERS.get(self.type, str)
        if self.has_nulls:
            return [parse(text) if text else None for text in texts]
        return texts if self.type is str else list(map(parse, texts))

    def texts(self) -> list[str]:
        """With "" for null."""
        return self.lines.decode().split("\n")

    def as_text(self) -> "TextColumn":
        return self if self.type is str else TextColumn(str, self.lines, self.size, has_nulls=self.has_nulls)

    def as_array(self) -> bytes:
        """Numbers as a JSON array."""
        items = self.lines
        if self.has_nulls:
            # Twice, since the empty lines of a run share their line ends.
            items = (b"\n%b\n" % items).replace(b"\n\n", b"\nnull\n").replace(b"\n\n", b"\nnull\n")[1:-1]
        return b"[%b]" % items.replace(b"\n", b",")

    @cached_property
    def has_empty_lines(self) -> bool:
        if self.type is not str:
            return self.has_nulls
        return self.lines[:1] in b"\n" or self.lines[-1:] == b"\n" or b"\n\n" in self.lines

    def spread_over(self, filled: Sequence[Any]) -> "TextColumn":
        """A longer column, with these values where `filled` is true and null elsewhere."""
        rest = iter(self.lines.split(b"\n"))
        lines = b"\n".join([next(rest) if is_filled else b"" for is_filled in filled])
        return TextColumn(self.type, lines, len(filled), has_nulls=True)


def listed(column: Sequence[Any]) -> list[Any]:
    return column if type(column) is list else column.values if type(column) is TextColumn else list(column)


def take_compact(column: Sequence[Any], positions: Sequence[int]) -> Sequence[Any]:
    if type(column) is not TextColumn or not positions:
        return take(column, positions)
    lines = b"\n".join(take(column.lines.split(b"\n"), positions))
    return TextColumn(column.type, lines, len(positions), has_nulls=column.has_nulls)


def as_lines(texts: Sequence[Any]) -> bytes | None:
    """A line for each value, if they are all texts of one line."""
    if type(texts) is TextColumn:
        return texts.lines if texts.type is str and not texts.has_nulls else None
    try:
        lines = "\n".join(texts).encode()
    except (TypeError, UnicodeError):
        return None
    return lines if lines.count(b"\n") + 1 == len(texts) else None


def join_rows(columns: Sequence[Sequence[str]], separator: str, row_end: str) -> bytes:
    """Columns of text as rows in UTF-8, with no `row_end` after the last. A TextColumn null is empty."""
    if not any(type(column) is TextColumn for column in columns):
        return row_end.join(map(separator.join, zip(*columns, strict=True))).encode()
    cells = [c.lines.split(b"\n") if type(c) is TextColumn else map(str.encode, c) for c in columns]
    return row_end.encode().join(map(separator.encode().join, zip(*cells, strict=True)))


def joined(texts: Sequence[str | None]) -> str:
    """The quick way to look into all of them."""
    if type(texts) is TextColumn:
        return texts.lines.replace(b"\n", b"").decode()
    try:
        return "".join(texts)  # type: ignore[arg-type]
    except TypeError:
        return "".join(filter(None, texts))


def none_is_false(column: Sequence[Any]) -> bool:
    """A quick proof that no value is null or empty; False proves nothing."""
    return not column.has_empty_lines if type(column) is TextColumn else all(column)
