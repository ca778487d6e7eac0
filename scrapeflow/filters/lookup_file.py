"""`lookup_file`: a lookup table that is read from a file."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from scrapeflow.core import registry
from scrapeflow.core.columns import listed
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, did_you_mean, show
from scrapeflow.core.filter import Filter, Place
from scrapeflow.core.media import reader_by_start, reader_by_suffix
from scrapeflow.core.nodes import plain
from scrapeflow.core.path import CompileContext, Context
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.core.unreadable import readable
from scrapeflow.filters.constants import as_type
from scrapeflow.values.text import to_text

_NO_DEFAULT: Any = object()
_KEY_FILTERS = {int: "int", float: "float", Decimal: "decimal", date: "date", datetime: "datetime"}
_MOST_KEPT = 16
_MOST_SUGGESTED_FROM = 1000


class _Rows(NamedTuple):
    lines: Sequence[int | None]
    keys: list[Any]
    values: list[Any]
    shape: Shape
    """Of the values."""


_rows_read: dict[object, _Rows] = {}
"""A config is compiled once for each reader that it might be meant for, and may name a file several times."""


class LookupFile(Filter):
    """The `value` of the file's row that has this `key`; a miss gives `default`, or is an error."""

    def __init__(
        self,
        file: str,
        key: str | int | dict[str, Any],
        value: str | int | dict[str, Any],
        default: Any = _NO_DEFAULT,
        reader: str | dict[str, Any] | None = None,
        *,
        place: Place,
    ) -> None:
        self._file = file
        self._is_by_text = place.shape.type not in _KEY_FILTERS
        path = os.path.abspath(os.path.join(place.setting.folder, file))
        try:
            rows = _rows_of(path, key, value, reader, place.setting)
            self._table = _table(rows, _as_text if self._is_by_text else _key_reader(place))
        except OSError as error:
            raise ValueError(f"can't read {file}: {error.strerror}") from None
        except BadValue as fault:
            line = f", line {fault.line}" if fault.line else ""
            raise ValueError(f"{file}{line}: {fault.message}") from None
        self._default, self._shape = as_type(default, rows.shape.type), rows.shape
        if default is not None and default is not _NO_DEFAULT:
            self._shape = Shape.common([rows.shape, Shape.of_values([self._default])])

    def gives(self) -> Shape:
        return self._shape

    def apply(self, key: Any) -> Any:
        found = self._table.get(_as_text(key) if self._is_by_text else key, self._default)
        if found is _NO_DEFAULT:
            may_suggest = self._is_by_text and len(self._table) <= _MOST_SUGGESTED_FROM
            hint = did_you_mean(_as_text(key), self._table) if may_suggest else ""
            raise BadValue(
                f'it is not in {self._file}, so add it there or give a "default"{hint}', "lookup_miss"
            )
        return found

    def shortcut(self, values: Sequence[Any]) -> list[Any] | None:
        try:
            return list(map(self._table.__getitem__, values))
        except (KeyError, TypeError):
            return None


def _as_text(key: Any) -> str:
    return to_text(key).strip()


def _key_reader(place: Place) -> Callable[[Any], Any]:
    """The filter that gives the file's keys the type of the values that are looked up."""
    read: Callable[[Any], Any] = registry.find("filter", _KEY_FILTERS[place.shape.type])(place=place).apply
    return read


def _table(rows: _Rows, read_key: Callable[[Any], Any]) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    for line, written, value in zip(rows.lines, rows.keys, rows.values, strict=True):
        if written is None or not _as_text(written):
            continue
        try:
            key = read_key(written)
        except ValueError as error:
            raise BadValue(f"the key {show(written)} can't be read: {error}", line=line) from None
        if table.setdefault(key, value) != value:
            message = (
                f"the key {show(written)} has two values, {show(table[key])} and {show(value)}; keep one"
            )
            raise BadValue(message, line=line)
    if not table:
        raise BadValue("it has no row with a key")
    return table


def _rows_of(path: str, key: Any, value: Any, choice: Any, setting: CompileContext) -> _Rows:
    if os.path.getsize(path) > (most := setting.limits.document_bytes):
        raise BadValue(f'it is larger than {most} bytes; raise "document_bytes" in the top-level "limits"')
    with open(path, "rb") as file:
        content = file.read()
    identity = path, hash(content), repr((key, value, choice))
    if identity not in _rows_read:
        if len(_rows_read) >= _MOST_KEPT:
            _rows_read.clear()
        reader = _reader_for(path, content, choice, setting)
        _rows_read[identity] = _read(Document(path, content, path=path), reader, key, value)
    return _rows_read[identity]


def _reader_for(path: str, content: bytes, choice: Any, setting: CompileContext) -> Reader:
    options = {"type": choice} if isinstance(choice, str) else dict(choice or {})
    name = options.pop("type", None) or reader_by_suffix(os.path.splitext(path)[1].lower())
    name = name or reader_by_start(content) or "csv"
    name = "table" if name == "html" else name
    if hasattr(registry.find("reader", name, setting.folder).Options, "totals"):
        # A row of totals is one more key, which nothing will ask for.
        options.setdefault("totals", "keep")
    reader: Reader = setting.new_reader(name, options)
    return reader


def _read(document: Document, reader: Reader, key: Any, value: Any) -> _Rows:
    paths = reader.compile_path(key), reader.compile_path(value)
    if reader.one_item_per_document:
        raise BadValue("it is no table of rows, such as a CSV file or a workbook")
    document.encoding = getattr(reader.options, "encoding", None)
    page = reader.load(document)
    lines = reader.lines_of(page, page.items)
    for position, fault in page.faults.items():
        raise BadValue(fault.message, line=lines[position])
    keys, values = (list(_cells(listed(p.column(Context.of(page))), lines, document)) for p in paths)
    shape = paths[1].shape
    return _Rows(lines, keys, values, Shape(str, shape.depth) if shape.type is RawNode else shape)


def _cells(column: list[Any], lines: Sequence[int | None], document: Document) -> Iterator[Any]:
    for cell, line in zip(column, lines, strict=True):
        try:
            yield readable(plain(cell), document) if document.has_unreadable else plain(cell)
        except BadValue as fault:
            raise BadValue(fault.message, line=line) from None


FILTERS = {"lookup_file": LookupFile}
