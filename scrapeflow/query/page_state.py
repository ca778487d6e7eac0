"""The page that the steps are running on."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from scrapeflow.core.document import Document, Page
from scrapeflow.query.reading import Parsing, parse
from scrapeflow.query.requests import Headers
from scrapeflow.values.links import file_url
from scrapeflow.xquery.items import Assignment, Items

PAGE_VARIABLES = frozenset({"raw", "url", "host", "path", "json", "headers"})
RESULT = "result"
FOLLOW = "_follow"


@dataclass(eq=False)
class PageState:
    """A document, parsed when a step first needs that, and the variables as they are on it."""

    document: Document
    parsing: Parsing
    shared: dict[str, Items]
    """The variables of the whole command."""
    headers: Headers = ()
    """Those of -H, which were meant for the URL `home`."""
    home: str = ""
    depth: int = 0
    """How many links lie between an input and this page."""
    is_linkable: bool = True
    """Whether a plain link to its address would give this same page."""
    links: Items = field(default_factory=list)
    """What was assigned to `_follow` since the last -f."""
    _own: dict[str, Items] = field(default_factory=dict)

    @cached_property
    def _parsed(self) -> tuple[str, Page]:
        return parse(self.document, self.parsing)

    @property
    def kind(self) -> str:
        return self._parsed[0]

    @property
    def page(self) -> Page:
        return self._parsed[1]

    @property
    def address(self) -> str:
        return self.document.url or (file_url(self.document.path) if self.document.path else "")

    def assign(self, assignments: list[Assignment]) -> None:
        for name, value in assignments:
            # The next page has a `$url` of its own, whatever a pattern has called by that name here.
            (self._own if name in PAGE_VARIABLES else self.shared)[name or RESULT] = value
            if name == FOLLOW:
                self.links += value

    def variable(self, name: str) -> Items:
        if name not in PAGE_VARIABLES:
            return self.shared.get(name, [])
        return self._own[name] if name in self._own else self._page_variable(name)

    def _page_variable(self, name: str) -> Items:
        document = self.document
        if name == "raw":
            return [self.page.text]
        if name == "json":
            return [self.page.root] if self.kind == "json" and self.page.root is not None else []
        if name == "headers":
            return _header_lines(document.headers)
        url = self.address
        return [{"url": url, "host": urlsplit(url).hostname or "", "path": urlsplit(url).path}[name]]


def _header_lines(headers: Mapping[str, str]) -> Items:
    from scrapeflow.http.response import with_phrase

    if "status" not in headers:
        return []
    lines = [f"{name.title()}: {value}" for name, value in headers.items() if name != "status"]
    return [f"HTTP/1.1 {with_phrase(int(headers['status']))}", *lines]


class Variables(Mapping[str, Items]):
    """The variables that an expression was compiled with. None is worked out before it is read."""

    def __init__(self, state: PageState, names: Collection[str]) -> None:
        self._state = state
        self._names = names

    def __getitem__(self, name: str) -> Items:
        if name not in self._names:
            raise KeyError(name)
        return self._state.variable(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
