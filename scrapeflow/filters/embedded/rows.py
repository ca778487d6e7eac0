"""CSV and HTML tables inside another format."""

from collections.abc import Mapping
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Place
from scrapeflow.core.nodes import TREES
from scrapeflow.core.path import Context, Path
from scrapeflow.core.shape import Shape
from scrapeflow.filters.embedded.hop import HOPS, Hop


class FromCsv(Hop):
    """Parse text as CSV, and give one column; at the end of `each`, with no path, its rows."""

    reader_name = "csv"

    def __init__(
        self,
        path: str | int | None = None,
        separator: str | None = None,
        header: bool | None = None,
        skip_footer: int | None = None,
        totals: str = "error",
        header_rows: int | None = None,
        banners: str = "error",
        fill_down: list[str | int] | None = None,
        unpivot: str | None = None,
        *,
        place: Place,
    ) -> None:
        options = {"separator": separator, "header": header, "header_rows": header_rows, "banners": banners}
        rules = {"skip_footer": skip_footer, "totals": totals, "fill_down": fill_down, "unpivot": unpivot}
        self._compile(path, place, options | rules)

    def _compile(self, path: str | int | None, place: Place, options: Mapping[str, Any]) -> None:
        self._start(place, options)
        self._column: Path | None = None if path is None else self._reader.compile_path(path)
        self._rows = _RowLanguage(self._reader)
        self.language = self._rows if path is None else self._reader.node_language
        HOPS[self._rows] = self._number

    def gives(self) -> Shape:
        return self._column.shape.listed() if self._column else Shape(object, 1)

    def _extract(self, text: str, page: Page) -> Any:
        inner = self._load(text, page)
        for position, fault in inner.faults.items():
            fault.line = self._reader.lines_of(inner, [inner.items[position]])[0]
            raise fault
        if not self._column and not self._rows.paths:
            raise BadValue('name a column, or end a block\'s "each" with this filter to read whole rows')
        if not inner.items:
            return []
        context = Context(inner, inner.items, range(len(inner.items)))
        if self._column:
            return list(self._column.column(context))
        columns = [path.column(context) for path in self._rows.paths.values()]
        return [dict(zip(self._rows.paths, row, strict=True)) for row in zip(*columns, strict=True)]


class FromTable(FromCsv):
    """Read the HTML table in a text or an element, as `from_csv` reads CSV."""

    reader_name = "table"

    def __init__(
        self,
        path: str | int | None = None,
        table: str | None = None,
        header_rows: int | None = None,
        skip_footer: int | None = None,
        banners: str = "error",
        totals: str = "error",
        fill_down: list[str | int] | None = None,
        unpivot: str | None = None,
        *,
        place: Place,
    ) -> None:
        options = {"table": table, "header_rows": header_rows, "skip_footer": skip_footer, "banners": banners}
        self._compile(path, place, options | {"totals": totals, "fill_down": fill_down, "unpivot": unpivot})

    def _text_of(self, value: Any) -> str:
        tree = TREES.get(type(value))
        if tree and "<table" in (markup := tree.outer_html(value)) and markup[:4] != "<!--":
            return markup if tree.tag(value) != "script" else tree.text_content(value)
        return super()._text_of(value)


class _RowLanguage:
    """Compiles paths to a reader's columns. A row is a dict with a key for each path that was compiled."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.node_language, self.own_variables = reader.node_language, reader.own_variables
        self.paths: dict[str, Path] = {}

    def compile_path(self, path: Any) -> Path:
        self.paths[repr(path)] = column = self._reader.compile_path(path)
        return _Key(repr(path), column.shape)


class _Key(Path):
    def __init__(self, key: str, shape: Shape) -> None:
        self._key = key
        self.shape = shape

    def of(self, item: Mapping[str, Any]) -> Any:
        return item[self._key]


FILTERS = {"from_csv": FromCsv, "from_table": FromTable}
