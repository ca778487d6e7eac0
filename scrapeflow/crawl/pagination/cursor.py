"""`next` as a parameter whose value each page gives. A scroll is a cursor that stays the same."""

from dataclasses import replace
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.frontier import CrawlRequest
from scrapeflow.crawl.pages import FetchedPage
from scrapeflow.crawl.pagination.base import END, Decision, Paginator


class CursorPaginator(Paginator):
    reads_cursor = True

    def first_value(self, given: Any) -> Any:
        return self.paging.first if given is None else given

    def links(self, page: FetchedPage) -> list[CrawlRequest]:
        request, cursor = page.request, page.scan.cursor
        if cursor is None or (self._stays(page) and not self.has_new_records(page)):
            return []
        return self.page_at(request, cursor, request.depth + 1 if self._stays(page) else 0)

    def possible_next_pages(self, page: FetchedPage) -> list[tuple[CrawlRequest, str]]:
        cursors = page.scan.possible_cursors
        return [(request, "") for cursor in cursors for request in self.page_at(page.request, cursor)]

    def decide(self, page: FetchedPage) -> Decision:
        if self._stays(page) and self.has_records(page) and not self.has_new_records(page):
            # The same request has got the same answer.
            return END
        return super().decide(page)

    def _stays(self, page: FetchedPage) -> bool:
        return bool(page.scan.cursor == page.request.value)

    def resume(self, request: CrawlRequest) -> None:
        """A server's scroll has moved past the pages that were fetched but not stored, so it is begun anew.

        Whether a cursor is a scroll's shows only on the second page.
        """
        is_scroll = request.repetition > 0 or request.depth == 1
        if not is_scroll or request.start not in self.starts or self.session.requests_left < 1:
            return
        page = self.loader.fetch_again(self.starts[request.start])
        while page.scan.cursor is not None and page.request.depth < request.depth:
            page = self.loader.fetch_again(self.page_at(page.request, page.scan.cursor)[0])
            if self.has_new_records(page):
                break
        if not self.has_records(page) and page.request.depth < request.depth:
            reason = "the pages before it, which a scroll must pass again, are not all there"
            page.document.fault = page.document.fault or BadValue(reason, "error_page")
        # With no cursor and no new records, the listing has shrunk, and `decide` ends it.
        value = None if page.scan.cursor is None else page.request.value
        # The checkpoint may have a part of its records under the key of the request that it stands for.
        page.request = replace(request, request=page.request.request, value=value, key=request.key)
        self.session.requests_left -= 1
        self.loader.keep(page)
