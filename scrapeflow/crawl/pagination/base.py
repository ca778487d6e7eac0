"""What the paginators share: where a page leads, and the evidence that a listing has ended."""

from typing import Any, NamedTuple

from scrapeflow.config.blocks import Paging
from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.duplicates import Duplicates
from scrapeflow.crawl.frontier import CrawlRequest, Frontier, Label, digest
from scrapeflow.crawl.pages import FetchedPage, PageLoader
from scrapeflow.crawl.pagination.good_pages import GoodPages
from scrapeflow.crawl.session import Session
from scrapeflow.crawl.start_requests import PageRequests

LOOKAHEAD = 25
"""So many pages without new records end a listing whose links only count up."""
_LOOKAHEAD_OF_CURSORS = 100
SET_END_TEXT = 'if the listing ends with such a page, set "end_text" to a part of its text'


class MissingRecords(BadValue):
    """A page lacks the records that it ought to have. It is asked for again before it counts as bad."""


def missing_records(page: FetchedPage, reason: str) -> MissingRecords:
    status = page.document.headers.get("status", "200")
    lack = "it has no records" if status == "200" else f"the server answered {status}"
    if page.is_redirected:
        lack = f"it redirects to {page.address.partition('?')[0]}, which has no records"
    return MissingRecords(f"{lack}, and {reason}", "error_page")


class Decision(NamedTuple):
    links: list[CrawlRequest]
    is_past_the_end: bool = False
    """If so, whatever records the page has are not the listing's."""
    doubt: str | None = None
    """Why pages may be missing after this one, for a warning."""
    is_likely_end: bool = False
    """Whether many a listing ends so. Then the doubt keeps a sync from removing rows, but fails no run."""


LAST_PAGE = Decision([])
END = Decision([], is_past_the_end=True)


def end_at_other_reply(keys: list[str], *, is_likely_end: bool) -> Decision:
    """For JSON without records that differs from the good pages in these keys."""
    doubt = f'it has no records, and differs from the pages before it in "{keys[0]}"; {SET_END_TEXT}'
    return END._replace(doubt=doubt, is_likely_end=is_likely_end)


class Paginator:
    """A subclass says where a page leads, in `links`. The other methods have defaults."""

    reads_cursor = False
    """Whether the matches of `next` are scanned as a cursor, and not as links."""

    def __init__(
        self,
        session: Session,
        paging: Paging | None,
        loader: PageLoader,
        frontier: Frontier,
        duplicates: Duplicates,
    ) -> None:
        self.session, self.loader, self.frontier, self.duplicates = session, loader, frontier, duplicates
        self.starts: dict[int, CrawlRequest] = {}
        self._paging = paging
        self._urls: dict[int, tuple[str, PageRequests]] = {}
        self.good_pages: dict[int, GoodPages] = {}
        """By start page, those with new records."""

    @property
    def paging(self) -> Paging:
        """The settings of a paginator that goes by a parameter."""
        assert self._paging is not None
        return self._paging

    def links(self, page: FetchedPage) -> list[CrawlRequest]:
        raise NotImplementedError

    def first_value(self, given: Any) -> Any:
        """The paging parameter of a start page, from what its URL or body has."""

    def only_counts(self, page: FetchedPage, link: CrawlRequest) -> bool:
        """Whether the site may have made the link by adding one, without knowing of any more records."""
        return str(link.value).isdecimal()

    def possible_next_pages(self, page: FetchedPage) -> list[tuple[CrawlRequest, str]]:
        """Where the page may lead although `next` finds nothing, each with its link's text."""
        return []

    def after_failure(self, request: CrawlRequest) -> list[CrawlRequest]:
        """The pages that may be there although this one is a bad input."""
        return []

    def resume(self, request: CrawlRequest) -> None:
        """Prepares for a request that an earlier run has left in the frontier."""

    def start(self, url: str, requests: PageRequests) -> CrawlRequest:
        """`requests` makes those for this listing's pages."""
        start, value = digest(url), self.first_value(requests.given_value(url))
        self._urls[start] = url, requests
        self.starts[start] = CrawlRequest(requests.request(url, value), Label.START, start, 0, value)
        return self.starts[start]

    def page_at(self, before: CrawlRequest, value: Any, repetition: int = 0) -> list[CrawlRequest]:
        """The start URL with this value as its paging parameter; none for a local input."""
        if before.start not in self._urls or before.request.url.startswith("file:"):
            return []
        url, requests = self._urls[before.start]
        request = requests.request(url, value)
        return [CrawlRequest(request, Label.NEXT, before.start, before.depth + 1, value, repetition)]

    def decide(self, page: FetchedPage) -> Decision:
        """Where the crawl goes from a page: to its links, or nowhere from the `LAST_PAGE` or past the `END`.

        Raises MissingRecords to have the page fetched again, BadValue for a bad input, and BudgetSpent.
        A subclass that knows a page to be the last, even if it is empty, returns `LAST_PAGE` for it.
        """
        request, scan = page.request, page.scan
        if scan.has_end_text:
            return END
        if page.document.fault:
            raise page.document.fault
        links = self.links(page)
        if self.has_new_records(page):
            self._refuse_placeholder(page, links)
            self.good_pages[request.start] = GoodPages(page, self.good_pages.get(request.start))
            return Decision(links)
        if request.label is not Label.NEXT:
            return Decision(links)
        if self.has_records(page) or self._leads_on(links):
            return self._decide_without_new_records(page, links)
        if page.document.headers.get("status") == "204":
            return END
        if end := self._end_at_empty_list(page):
            return end
        raise missing_records(page, f"does not lead on; {SET_END_TEXT}")

    def has_records(self, page: FetchedPage) -> bool:
        return page.scan.has_records

    def has_new_records(self, page: FetchedPage) -> bool:
        return self.has_records(page) and not self.duplicates.has_records_of(page)

    def _leads_on(self, links: list[CrawlRequest]) -> bool:
        """A menu's links don't count, unless they are new."""
        return any(
            link.key not in self.frontier.seen
            or (link.label is Label.NEXT and not self.frontier.is_done(link.key))
            for link in links
        )

    def _end_at_empty_list(self, page: FetchedPage) -> Decision | None:
        """None unless it is JSON like the last good page's, with the records left out and nothing added."""
        if (own := page.scan.json_keys) is None:
            return None
        good = self.good_pages.get(page.request.start) or GoodPages(self._fetch_last_good(page))
        keys = good.keys
        if keys is None or not own.filled <= keys.filled or (own.filled and not own.empty & keys.filled):
            return None
        # Only the key's name tells "more": false from "ok": false, so the answer must be a lasting one.
        # A scroll can't be asked again.
        if not own.flags <= keys.flags and not page.request.repetition:
            self.check_site_is_up(page)
            if self.has_records(self.loader.fetch_again(page.request)):
                return None
        changed = good.changed_constants(own)
        return end_at_other_reply(changed, is_likely_end=not good.looks_like_error(own)) if changed else END

    def _decide_without_new_records(self, page: FetchedPage, links: list[CrawlRequest]) -> Decision:
        """Follows the links of a page without new records, unless the site gives such pages for ever."""
        if (link := self._next_page(links)) is None:
            return Decision(links)
        if self.only_counts(page, link):
            if not self.nothing_new_after(page, LOOKAHEAD):
                return Decision(links)
            end = END._replace(links=[other for other in links if other.label is not Label.NEXT])
            if self.has_records(page):
                return end
            self.check_site_is_up(page)
            return end._replace(doubt=f"{LOOKAHEAD} more empty pages follow it; {SET_END_TEXT}")
        is_bounded = self.session.settings.max_depth is not None or self.session.has_budget
        if not is_bounded and self.nothing_new_after(page, _LOOKAHEAD_OF_CURSORS):
            raise BadValue(
                f"it and the {_LOOKAHEAD_OF_CURSORS} pages after it have no new records; to end at an empty "
                'page, make "next" give nothing there, as "rows && cursor" does; to go on, set "max_depth"',
                "error_page",
            )
        return Decision(links)

    def nothing_new_after(self, page: FetchedPage, count: int) -> bool:
        """Whether so many pages follow, all of them empty or, after a repeated page, repeats."""
        ahead, walked = page, {page.request.key}
        for _ in range(count):
            link = self._next_page([link for link in self.links(ahead) if link.key not in walked])
            if link is None:
                # Repeats up to `max_depth` are all that the crawl would see.
                is_deepest = ahead.request.depth == self.session.settings.max_depth
                return is_deepest and ahead is not page and self.has_records(page)
            walked.add(link.key)
            ahead = self.loader.peek(link)
            if ahead.document.fault or self.has_new_records(ahead):
                return False
            if self.has_records(page) and not self.has_records(ahead):
                return False
        return True

    def _next_page(self, links: list[CrawlRequest]) -> CrawlRequest | None:
        allowed = (one for one in links if one.label is Label.NEXT and self.session.allows_depth(one.depth))
        return next((link for link in allowed if link.key not in self.frontier.seen), None)

    def check_site_is_up(self, page: FetchedPage) -> FetchedPage:
        """Empty pages prove nothing if the site has gone quiet. Returns the last good page as it is now."""
        again = self._fetch_last_good(page)
        if not self.has_records(again) and not (again.request.label is Label.START and again.scan.links):
            raise missing_records(
                page, f"now {again.document.source} has none either, so the site has gone quiet"
            )
        return again

    def _fetch_last_good(self, page: FetchedPage) -> FetchedPage:
        """After a resumption, that is the start page."""
        good = self.good_pages.get(page.request.start)
        return self.loader.fetch_again(
            good.request if good else self.starts.get(page.request.start, page.request)
        )

    def _refuse_placeholder(self, page: FetchedPage, links: list[CrawlRequest]) -> None:
        """A lone line that the next page repeats says "nothing found", or is the last record of all."""
        good = self.good_pages.get(page.request.start)
        is_suspect = page.scan.is_bare_text and page.request.label is Label.NEXT and good and good.count > 1
        if not is_suspect or self.session.settings.end_text or not (link := self._next_page(links)):
            return
        ahead = self.loader.peek(link)
        if ahead.scan.records == page.scan.records and ahead.address != page.address:
            raise BadValue(
                'its only record is a line that the next page repeats; set "end_text" to the text that the '
                "site shows past its last page, or to any other text if this is a true record",
                "error_page",
            )
