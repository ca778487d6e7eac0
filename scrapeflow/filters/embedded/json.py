"""JSON and JavaScript literals inside another format."""

import re
from collections.abc import Sequence
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Place
from scrapeflow.core.path import Context, Path
from scrapeflow.core.shape import Shape
from scrapeflow.filters.embedded.hop import Hop


class FromJson(Hop):
    """Parse text as JSON, and apply a JMESPath."""

    reader_name = "json"

    def __init__(self, path: str = "@", *, place: Place) -> None:
        self._start(place, {})
        self._path: Path = self._reader.compile_path(path)
        self._reader.roots = self._roots
        self._cache_key: object = type(self)

    def gives(self) -> Shape:
        return self._path.shape

    def _parse(self, text: str, page: Page) -> Any:
        return self._load(text, page).root

    def _extract(self, text: str, page: Page) -> Any:
        # Several fields often read one large script.
        parsed = page.memo.setdefault(self._cache_key, {})
        if text not in parsed:
            parsed[text] = self._parse(text, page)
        return self._select(parsed[text], page)

    def _select(self, root: Any, page: Page) -> Any:
        found = self._path.column(Context(page, [root], [0]))[0]
        if "root" in self._reader.anchors:
            _note_root(found, root, page.memo.setdefault(self, {}))
        return found

    def _roots(self, context: Context) -> Sequence[Any]:
        """For `$root`: the embedded document that each item, or a block around it, was found in."""
        known = context.page.memo.get(self, {})
        around: Context | None = context
        outermost = None
        while around is not None:
            if all(id(item) in known for item in around.items):
                outermost = around
            around = around.parent
        roots = [known[id(item)][1] for item in outermost.items] if outermost else [_SEVERAL]
        if any(root is _SEVERAL for root in roots):
            raise BadValue("$root can't tell which embedded document this value came from", "bad_path")
        return roots


_SEVERAL = object()


def _note_root(value: Any, root: Any, known: dict[int, tuple[Any, Any]]) -> None:
    """Values are kept with their ids, so that no other value can take the same id."""
    if known.setdefault(id(value), (value, root))[1] is not root:
        known[id(value)] = value, _SEVERAL
    for item in value if type(value) is list else ():
        _note_root(item, root, known)


class FromJs(FromJson):
    """Find a JavaScript literal, by its `variable` if a script has several, and apply a JMESPath."""

    def __init__(self, path: str = "@", variable: str | None = None, *, place: Place) -> None:
        super().__init__(path, place=place)
        self._variable = variable
        self._cache_key = FromJs, variable

    def _parse(self, text: str, page: Page) -> Any:
        from scrapeflow.filters.embedded.javascript import read_literal

        if re.search(r"NaN|Infinity|\\u\{?[dD]", text):
            page.document.has_unreadable = True
        return read_literal(text, self._variable, self._reader.setting.limits)


FILTERS = {"from_json": FromJson, "from_js": FromJs}
