"""Predicts a page's one `next` link without parsing it, so that its fetch overlaps the parse."""

import re
from contextlib import suppress
from html import unescape

from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.plan.link_requests import request_for

_HITS_NEEDED = 16
_last_part = re.compile(r"[/=][^/=]*/?$").search
_without_numbers = re.compile(r"^\w+://[^/?]*|\D+").findall
"""A URL's origin, and what stands between the numbers in the rest."""


class LinkPredictor:
    """Looks for what stood before the link on the earlier pages, such as `<a class="next" href="`."""

    def __init__(self) -> None:
        self._opening = b""
        self._guessed: Request | None = None
        self._hits = 0

    def guess(self, document: Document) -> Request | None:
        """Nothing until many guesses in a row would have been right."""
        self._guessed, content = None, document.content
        if self._opening and isinstance(content, bytes) and document.url:
            before, *rests = content.split(self._opening, 3)
            links = {rest[: rest.find(b'"')] for rest in rests}
            is_live = len(links) == 1 and b"<!--" not in before.rpartition(b"-->")[2]
            if is_live and re.fullmatch(rb"[\w/?=&;:.%~+-]+", link := links.pop()):
                with suppress(BadValue):
                    request = request_for(unescape(link.decode()), Page(document, []))
                    # Any other link in the same tag may do something, as "/logout" does.
                    if request and _without_numbers(request.url) == _without_numbers(document.url):
                        self._guessed = request
        return self._guessed if self._hits >= _HITS_NEEDED else None

    def learn(self, document: Document, requests: list[Request]) -> None:
        """Compares the latest guess with the `requests` that `next` really gave on that page."""
        if requests == [self._guessed]:
            self._hits += 1
            return
        self._opening, self._hits, content = b"", 0, document.content
        if len(requests) == 1 and isinstance(content, bytes) and (last := _last_part(requests[0].url)):
            end = content.rfind(f'{last[0]}"'.encode(errors="replace"))
            quote = content.rfind(b'"', 0, max(end, 0))
            self._opening = content[max(content.rfind(b"<", 0, max(quote, 0)), quote - 100, 0) : quote + 1]
