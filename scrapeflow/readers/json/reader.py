"""The JSON reader."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document, Page
from scrapeflow.core.encoding import decode_stream
from scrapeflow.core.path import CompileContext, Path
from scrapeflow.core.reader import Reader
from scrapeflow.readers.json.lenient import encode_as_written
from scrapeflow.readers.json.paths import JsonPath, RecordsPath, Starts, outermost_items, plain_steps
from scrapeflow.readers.json.syntax import parse_json


class JsonReader(Reader):
    """JSON with exact numbers, queried with JMESPath."""

    suffixes, media_types = FORMATS["json"]
    path_language = "jmespath"

    def __init__(self, options: Any, setting: CompileContext) -> None:
        super().__init__(options, setting)
        self.roots: Starts = outermost_items
        """What `$root` is; a filter that finds JSON inside another document knows better."""
        self.anchors: set[str] = set()
        """The `$root` and `$parent` that paths start from."""
        self._array_keys: list[Any] | None = None

    @property
    def one_item_per_document(self) -> bool:
        return True

    @property
    def splits(self) -> bool:
        return self._array_keys is not None and not self.anchors

    def compile_path(self, path: Any) -> Path:
        return self._noted(JsonPath(path, self.roots))

    def _noted(self, compiled: JsonPath) -> Path:
        if compiled.anchor:
            self.anchors.add(compiled.anchor)
        return compiled

    def compile_each(self, path: Any) -> Path:
        steps = plain_steps(re.sub(r"\[\*?\]$", "", path.strip()) or "@")
        if steps is not None and all(isinstance(step, str) for step in steps):
            self._array_keys = steps
        return self._noted(RecordsPath(path, self.roots))

    def split(self, document: Document, blocks: Iterator[bytes]) -> Iterator[Document]:
        from scrapeflow.readers.json.arrays import split_array

        as_utf8 = map(str.encode, decode_stream(blocks, document.encoding))
        for content, items_before in split_array(as_utf8, self._array_keys or ()):
            yield replace(document, content=content, encoding=None, layout=items_before)

    def load(self, document: Document) -> Page:
        # JSON has no line for a record, so a reject needs its index even when no path asks for it.
        document.first_index = document.first_index or document.layout or 0
        root = parse_json(document, self.setting.limits, document.text.removeprefix("\ufeff"))
        return Page(document, [root], root)

    def raw_of(self, page: Page, item: Any) -> str | None:
        try:
            return encode_as_written(item).decode()
        except AttributeError:
            return super().raw_of(page, item)
