"""Finds a page's one `next` link without parsing it, so that the fetch overlaps the parse, as in browsers."""

import re
from contextlib import suppress
from html import unescape

from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.plan.link_requests import request_for

_PROOFS_NEEDED = 16
_last_part = re.compile(r"[/=][^/=]*/?$").search


class Forecast:
    """It goes by what stood before the link on the earlier pages, such as `<a class="next" href="`."""

    def __init__(self) -> None:
        self._opening = b""
        self._guessed: Request | None = None
        self._proofs = 0

    def guess(self, document: Document) -> Request | None:
        """Nothing until many guesses in a row would have been right."""
        self._guessed, content = None, document.content
        if self._opening and isinstance(content, bytes) and document.url:
            links = {rest[: rest.find(b'"')] for rest in content.split(self._opening, 3)[1:]}
            if len(links) == 1 and re.fullmatch(rb"[\w/?=&;:.%~+-]+", link := links.pop()):
                with suppress(BadValue):
                    self._guessed = request_for(unescape(link.decode()), Page(document, []))
        return self._guessed if self._proofs >= _PROOFS_NEEDED else None

    def learn(self, document: Document, requests: list[Request]) -> None:
        """From what `next` really gave on the page last guessed at."""
        if requests == [self._guessed]:
            self._proofs += 1
            return
        self._opening, self._proofs, content = b"", 0, document.content
        if len(requests) == 1 and isinstance(content, bytes) and (last := _last_part(requests[0].url)):
            end = content.rfind(f'{last[0]}"'.encode(errors="replace"))
            quote = content.rfind(b'"', 0, max(end, 0))
            self._opening = content[max(content.rfind(b"<", 0, max(quote, 0)), quote - 100, 0) : quote + 1]
