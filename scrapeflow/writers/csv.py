"""The CSV writer."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO, Literal

from scrapeflow.core.batch import Batch
from scrapeflow.core.columns import is_compact, join_rows, joined, ready_texts
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.options import checks, option
from scrapeflow.core.shape import Shape
from scrapeflow.core.writer import Encoder, Job
from scrapeflow.values.separators import one_character
from scrapeflow.writers.file import FileWriter
from scrapeflow.writers.flat import cell_text, flat_columns, flat_fields

# A sign before nothing but a number or a telephone number can't call a function.
_FORMULA = re.compile(r"[\t\r]|\s*(?![-+][$€£¥]?[\d .,()/-]*(?:\d[eE][-+]?\d+|[%$€£¥])?\Z)[-+=@＝＋－＠]")
_FORMULA_START = re.compile(r"\n[-+=@＝＋－＠\s]")
_SPELLING: dict[type, Any] = {
    int: str,
    float: str,
    Decimal: str,
    date: date.isoformat,
    datetime: datetime.isoformat,
}


def _texts(column: Sequence[Any]) -> Sequence[str]:
    if ready := ready_texts(column, keep_nulls=False):
        return ready
    types = set(map(type, column))
    if types == {str}:
        return column
    if len(types) == 1 and (spell := _SPELLING.get(types.pop())):
        texts = list(map(spell, column))
        if type(column[0]) is not Decimal or "E" not in "".join(texts):
            return texts
    return list(map(cell_text, column))


@dataclass(frozen=True)
class _CsvEncoder:
    """Encodes a batch as (bytes, the number of cells kept from running as formulas)."""

    separator: str
    guards_formulas: bool
    line_end: str = "\n"
    order: tuple[int | None, ...] | None = None
    """For each column of an existing file, which of ours it is."""

    def __call__(self, batch: Batch) -> tuple[bytes, int]:
        shapes = list(flat_fields(batch.shape).values())
        return self.encode(flat_columns(batch.shape, batch.compact), shapes)

    def encode(self, columns: Sequence[Sequence[Any]], shapes: list[Shape]) -> tuple[bytes, int]:
        cells, guarded = [], 0
        for column, shape in zip(columns, shapes, strict=True):
            texts = _texts(column)
            may_run = self.guards_formulas and (shape.type in (str, object) or shape.depth)
            if may_run and _FORMULA_START.search("\n" + joined(texts, "\n")):
                safe = [f"'{text}" if _FORMULA.match(text) else text for text in texts]
                guarded += sum(map(len, safe)) - sum(map(len, texts))
                texts = safe
            cells.append(self._quoted(texts))
        if self.order is not None:
            cells = [[""] * len(cells[0]) if own is None else cells[own] for own in self.order]
        if len(cells) == 1:
            cells = [[text or '""' for text in cells[0]]]
        return join_rows(cells, self.separator, self.line_end) + self.line_end.encode(), guarded

    def _quoted(self, texts: Sequence[str]) -> Sequence[str]:
        separator = self.separator
        if is_compact(texts):
            is_plain = not any(special in texts.lines for special in (separator.encode(), b'"', b"\r"))
        else:
            is_plain = not any(map(joined(texts).__contains__, (separator, '"', "\n", "\r")))
        if is_plain:
            return texts
        return [
            '"' + t.replace('"', '""') + '"' if separator in t or '"' in t or "\n" in t or "\r" in t else t
            for t in texts
        ]


class CsvWriter(FileWriter):
    """Comma-separated text with one header."""

    _stored_as = "csv"

    class Options(FileWriter.Options):
        separator: str = option(",", "The character between cells.")
        formulas: Literal["quote", "keep"] = option(
            "quote", '"quote" puts \' before text that a spreadsheet would run, and "keep" does not.'
        )

        @checks("separator")
        def _one_character(cls, separator: str) -> str:
            if separator == '"':
                raise ValueError("the separator can't be the quote too")
            return one_character(separator)

    def __init__(self, options: Any, job: Job) -> None:
        super().__init__(options, job)
        self._names = list(flat_fields(job.shape))
        self._lines = _CsvEncoder(options.separator, options.formulas == "quote")
        self.head, _ = self._lines.encode([[name] for name in self._names], [Shape(str)] * len(self._names))

    def encoder(self) -> Encoder:
        return self._lines

    def write(self, encoded: Any, /) -> None:
        content, guarded = encoded
        super().write(content)
        self.notes["formulas kept as text"] += guarded

    def resume(self, old: BinaryIO, size: int) -> tuple[int, bytes] | None:
        start = old.read(1 << 20)
        if size == len(start) and not start.removeprefix(b"\xef\xbb\xbf").strip():
            return None
        header, ours = (self._header_of(content) for content in (start, self.head))
        if missing := [name for name in ours if name not in header]:
            raise ValueError(f'its header, split at {self.options.separator!r}, has no column "{missing[0]}"')
        if len(set(header)) < len(header):
            raise ValueError("its header repeats a name")
        if (start.count(b'"') + sum(block.count(b'"') for block in iter(lambda: old.read(1 << 20), b""))) % 2:
            raise ValueError("it has a quote that doesn't close")
        line_end = "\r\n" if start.partition(b"\n")[0].endswith(b"\r") else "\n"
        order = tuple(ours.index(name) if name in ours else None for name in header)
        self._lines = replace(self._lines, line_end=line_end, order=order)
        old.seek(size - 1)
        return size, b"" if old.read() in b"\r\n" else line_end.encode()

    def _header_of(self, content: bytes) -> list[str]:
        try:
            text = codecs.getincrementaldecoder("utf-8-sig")().decode(content)
            return next(csv.reader(io.StringIO(text, newline=""), delimiter=self.options.separator), [])
        except (UnicodeError, csv.Error):
            raise ValueError("it is not CSV in UTF-8") from None
