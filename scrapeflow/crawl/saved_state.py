"""What a checkpoint keeps of a crawl: an entry for each page that is done.

An entry is `page:KEY` → `{"format": 2, "order": N, "marks": [FINGERPRINT, …], "links": [REQUEST, …]}`.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scrapeflow.checkpoint.progress import PAGE_PREFIX
from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.request import Request
from scrapeflow.crawl.duplicates import Duplicates
from scrapeflow.crawl.frontier import CrawlRequest, Frontier, Label, key_of
from scrapeflow.http.masking import Mask
from scrapeflow.values.urls import resolve

_FORMAT = 2


class SavedState:
    def __init__(self, entries: Mapping[str, str], mask: Mask) -> None:
        self._entries, self._mask = entries, mask
        self.pages_done = len(entries)

    def restore(self, starts: list[CrawlRequest], frontier: Frontier, duplicates: Duplicates) -> None:
        """Queues the start pages and links that are not done, in their first order."""
        pages = sorted(map(json.loads, self._entries.values()), key=lambda page: page["order"])
        if any(page["format"] > _FORMAT for page in pages):
            raise RunError("the output's checkpoint is from a later version of scrapeflow; upgrade to go on")
        for key in self._entries:
            frontier.mark_done(int(key.removeprefix(PAGE_PREFIX), 16))
        frontier.add(starts)
        for page in pages:
            duplicates.fingerprints.update(page["marks"])
            for saved in page["links"]:
                if page["format"] == 1:
                    self._restore_format_1(saved, frontier)
                else:
                    frontier.add([self._restored(saved)])

    def entry(
        self, request: CrawlRequest, fingerprints: list[int], links: list[CrawlRequest]
    ) -> tuple[str, str]:
        self.pages_done += 1
        page = {"format": _FORMAT, "order": self.pages_done, "marks": fingerprints}
        text = json.dumps(page | {"links": list(map(self._saved, links))}, default=str)
        return f"{PAGE_PREFIX}{request.key:x}", text

    def _saved(self, link: CrawlRequest) -> list[Any]:
        request = link.request
        url, referrer = (text and self._mask.hide_text(text) for text in (request.url, request.referrer))
        body = None if request.body is None else self._mask.hide(request.body).decode("latin-1")
        position = [link.label, link.start, link.depth, link.value, link.repetition]
        return [url, referrer, request.method, request.headers, body, *position]

    def _restored(self, saved: list[Any]) -> CrawlRequest:
        url, referrer = (text and self._mask.restore_text(text) for text in saved[:2])
        method, headers, body, label, *position = saved[2:]
        body = None if body is None else self._mask.restore(body.encode("latin-1"))
        request = Request(url, method, tuple(map(tuple, headers)), body, referrer)
        return CrawlRequest(request, Label(label), *position)

    def _restore_format_1(self, saved: list[Any], frontier: Frontier) -> None:
        """Format 1 had no labels, and left the letters of other alphabets in URLs unescaped."""
        *request, start, depth, value, _, gap, repetition = saved
        label = Label.LINK if gap is None else Label.NEXT
        link = self._restored([*request, label, start, depth, value, repetition])
        frontier.add([link])
        if not link.request.url.isascii():
            with suppress(BadValue):
                frontier.mark_done(key_of(replace(link.request, url=resolve(link.request.url))))
