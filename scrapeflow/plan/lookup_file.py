"""The filter `lookup_file`. Unlike the others, it reads a file and its columns as a run does."""

import os
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from scrapeflow.core import registry
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, did_you_mean, show
from scrapeflow.core.filter import Filter, Place
from scrapeflow.core.media import reader_by_start, reader_by_suffix
from scrapeflow.core.path import CompileContext
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape
from scrapeflow.filters.constants import as_type
from scrapeflow.plan.chain import Chain, FromPath
from scrapeflow.plan.scope import Scope
from scrapeflow.sources.source import Source, suffix_of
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
        except BadValue as fault:
            line = f", line {fault.line}" if fault.line else ""
            raise ValueError(f"{file}{line}: {fault.message}") from None
        self.known_values = rows.values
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
    content = Source(path, path).read(setting.limits.document_bytes)
    identity = path, hash(content), repr((key, value, choice))
    if identity not in _rows_read:
        if len(_rows_read) >= _MOST_KEPT:
            _rows_read.clear()
        reader = _reader_for(path, content, choice, setting)
        _rows_read[identity] = _read(Document(path, content, path=path), reader, key, value)
    return _rows_read[identity]


def _reader_for(path: str, content: bytes, choice: Any, setting: CompileContext) -> Reader:
    options = {"type": choice} if isinstance(choice, str) else dict(choice or {})
    name = options.pop("type", None) or reader_by_suffix(suffix_of(path))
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
    rows, lines, faults = Scope.of(page), reader.lines_of(page, page.items), dict(page.faults)
    cells = [Chain(FromPath(path), [], None, keeps_nodes=False) for path in paths]
    keys, values = (chain.column(rows, faults) for chain in cells)
    if faults:
        raise BadValue(faults[min(faults)].message, line=lines[min(faults)])
    return _Rows(lines, keys, values, cells[1].shape)
