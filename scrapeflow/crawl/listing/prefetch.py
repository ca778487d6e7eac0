"""Predicts each page's one `next` link without parsing it, so that fetches and scans overlap."""

import re
from contextlib import suppress
from html import unescape

from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.crawl.frontier import CrawlRequest, Frontier, Label
from scrapeflow.crawl.pages import SECONDS_OF_A_QUICK_REPLY, FetchedPage, PageLoader, arrives_within
from scrapeflow.plan.link_requests import request_for

_HITS_FOR_EACH_PAGE_AHEAD = 16
_MOST_PAGES_AHEAD = 16
_last_part = re.compile(r"[/=][^/=]*/?$").search
_without_numbers = re.compile(r"^\w+://[^/?]*|\D+").findall
"""A URL's origin, and what stands between the numbers in the rest."""


class Prefetcher:
    """Looks for what stood before the link on the earlier pages, such as `<a class="next" href="`.

    A wrong prediction wastes requests, so each page that it runs ahead takes many right ones in a row.
    """

    def __init__(self, loader: PageLoader, frontier: Frontier) -> None:
        self._loader, self._frontier = loader, frontier
        self._opening = b""
        self._predicted: dict[int, Request | None] = {}
        """By the key of the page that has the link."""
        self._hits = 0

    def run_ahead(self, page: FetchedPage) -> None:
        """For a page whose scan the whole crawl waits for. A slow server is asked for one page only."""
        if page.request.key in self._predicted:
            return
        self._loader.prefetched.clear()
        self._predicted.clear()
        pages_ahead = min(self._hits // _HITS_FOR_EACH_PAGE_AHEAD, _MOST_PAGES_AHEAD)
        for _ in range(pages_ahead or 1):
            link = self._predicted[page.request.key] = self._link_in(page.document)
            if link is None or not pages_ahead:
                return
            request = CrawlRequest(link, Label.NEXT)
            if request.key in self._frontier.seen or request.key in self._predicted:
                return
            response = self._loader.prefetch(request)
            if not arrives_within(response, SECONDS_OF_A_QUICK_REPLY):
                return
            page = self._loader.prefetched[request.key] = self._loader.receive(request, response)

    def _link_in(self, document: Document) -> Request | None:
        if not (self._opening and isinstance(content := document.content, bytes) and document.url):
            return None
        before, *rests = content.split(self._opening, 3)
        links = {rest[: rest.find(b'"')] for rest in rests}
        is_live = len(links) == 1 and b"<!--" not in before.rpartition(b"-->")[2]
        if is_live and re.fullmatch(rb"[\w/?=&;:.%~+-]+", link := links.pop()):
            with suppress(BadValue):
                request = request_for(unescape(link.decode()), Page(document, []))
                # Any other link in the same tag may do something, as "/logout" does.
                if request and _without_numbers(request.url) == _without_numbers(document.url):
                    return request
        return None

    def learn(self, page: FetchedPage, links: list[Request]) -> None:
        """Compares the prediction for a page, if there was one, with the new `links` that `next` gave."""
        if page.request.key not in self._predicted:
            return
        if links == [self._predicted[page.request.key]]:
            self._hits += 1
            return
        self._opening, self._hits, content = b"", 0, page.document.content
        if len(links) == 1 and isinstance(content, bytes) and (last := _last_part(links[0].url)):
            end = content.rfind(f'{last[0]}"'.encode(errors="replace"))
            quote = content.rfind(b'"', 0, max(end, 0))
            self._opening = content[max(content.rfind(b"<", 0, max(quote, 0)), quote - 100, 0) : quote + 1]
