"""The base class of the filters that parse a text in another format."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar
from weakref import WeakKeyDictionary

from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, Place
from scrapeflow.core.nodes import TREES
from scrapeflow.core.unreadable import readable

T = TypeVar("T")

HOPS: WeakKeyDictionary[object, int] = WeakKeyDictionary()
"""For each filter's language, how many formats deep it lies."""


class Hop(Filter):
    """A filter that parses its value with a reader. Errors number these steps: "hop 1", "hop 2"."""

    needs_page = True
    reader_name: ClassVar[str]

    def _start(self, place: Place, options: Mapping[str, Any]) -> None:
        self._number = HOPS.get(place.language, 0) + 1
        self._reader = place.setting.new_reader(self.reader_name, options)
        self.language = self._reader
        HOPS[self._reader] = HOPS[self._reader.node_language] = self._number

    def apply(self, value: T, page: Page) -> Any:
        text = self._text_of(value)
        try:
            return self._extract(text, page) if text.strip() else None
        except BadValue as fault:
            # Its line is one of the inner text, and would be taken for one of the input.
            line = f", line {fault.line} of its text" if fault.line and "\n" in text.strip() else ""
            raise BadValue(
                f"hop {self._number}{line}: {fault.message}", fault.code, value=text[:200]
            ) from None

    def _text_of(self, value: Any) -> str:
        # `innerText` would collapse the spaces inside strings.
        if tree := TREES.get(type(value)):
            return tree.text_content(value)
        if not isinstance(value, str):
            readable(value)
            kind = "an object" if isinstance(value, dict) else "a number or another plain value"
            raise BadValue(f"hop {self._number}: it takes text to parse, and this is {kind} already")
        return value

    def _load(self, text: str, page: Page) -> Page:
        document = Document(page.document.source, text, url=page.url, fetched=page.document.fetched)
        inner: Page = self._reader.load(document)
        page.document.has_unreadable |= inner.document.has_unreadable
        return inner

    def _extract(self, text: str, page: Page) -> Any:
        raise NotImplementedError
