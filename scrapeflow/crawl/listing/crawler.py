"""Has a paginator decide on each page of a listing, and passes over the repeated and empty ones."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from scrapeflow.config.blocks import Paging
from scrapeflow.core.errors import BadValue
from scrapeflow.core.report import Report
from scrapeflow.crawl.crawler import Crawler
from scrapeflow.crawl.duplicates import Fingerprints
from scrapeflow.crawl.frontier import CrawlRequest, Label
from scrapeflow.crawl.listing.dead_next import DeadNextCheck
from scrapeflow.crawl.listing.prefetch import Prefetcher
from scrapeflow.crawl.listing.scan import ListingScan
from scrapeflow.crawl.pages import BudgetSpent, CrawledPage, FetchedPage
from scrapeflow.crawl.pagination import paginator_for
from scrapeflow.crawl.pagination.base import SET_END_TEXT, Decision, MissingRecords
from scrapeflow.crawl.responses import affects_only_this_page, is_download
from scrapeflow.crawl.scan.process import ScanTask
from scrapeflow.crawl.session import Session
from scrapeflow.crawl.start_requests import StartRequests
from scrapeflow.sources.source import Source
from scrapeflow.values.links import is_url


class ListingCrawler(Crawler):
    """`paging` is `next` if that is written as an object."""

    scans_pages = True

    def __init__(self, session: Session, report: Report, limit: int | None, paging: Paging | None) -> None:
        super().__init__(session, report, limit)
        self._paging = paging
        self._start_requests = StartRequests(session.http, paging.param if paging else "")
        self._paginator = paginator_for(paging)(
            session, paging, self._loader, self._frontier, self._duplicates
        )
        is_bounded = session.has_budget or limit is not None or session.settings.max_depth is not None
        self._prefetcher = None if is_bounded else Prefetcher(self._loader, self._frontier)
        self._dead_next = DeadNextCheck(session, report, "next", is_link=paging is None)

    def _start(self, source: Source) -> CrawlRequest:
        if is_url(source.name):
            return self._paginator.start(source.name, self._start_requests)
        request = super()._start(source)
        self._paginator.starts[request.start] = request
        return request

    def _queue_starts(self, sources: list[Source], done: Mapping[str, str] | None) -> None:
        super()._queue_starts(sources, done)
        for request in self._frontier.waiting() if done else ():
            self._paginator.resume(request)

    def _prepare(self, page: FetchedPage) -> ScanTask | None:
        is_start = page.request.label is Label.START
        may_meet_downloads = not self._paging and self._readers.plan("").reader.path_language == "xpath"
        if not is_start and may_meet_downloads and is_download(page.document):
            page.is_download = True
            return None
        super()._prepare(page)
        return self._scan_of(page)

    def _scan_of(self, page: FetchedPage) -> ListingScan:
        return ListingScan(
            page.document,
            page.block,
            page.reader,
            is_start=page.request.label is Label.START,
            reads_cursor=self._paginator.reads_cursor,
            may_be_probed_after=self._dead_next.may_probe_after(page.request),
            is_probe=page.request.label is Label.PROBE,
        )

    def _start_scans(self) -> None:
        super()._start_scans()
        page = self._in_flight.queue[0].response
        is_only_page = len(self._in_flight.queue) == 1
        if self._prefetcher and is_only_page and isinstance(page, FetchedPage) and page.scanning:
            self._prefetcher.run_ahead(page)

    def _process(self, page: FetchedPage) -> list[CrawledPage]:
        self._dead_next.note(page)
        try:
            page, decision = self._decide(page)
        except BudgetSpent:
            self._report.cut_short = True
            return []
        except BadValue as failure:
            failed = self._failed(page, failure)
            if affects_only_this_page(failed.document):
                self._frontier.add(self._within_depth(self._paginator.after_failure(page.request)))
            return [failed]
        links = self._frontier.add(self._within_depth(decision.links))
        if self._prefetcher:
            self._prefetcher.learn(page, [link.request for link in links])
        return [self._apply(page, decision, links)]

    def _decide(self, page: FetchedPage) -> tuple[FetchedPage, Decision]:
        """A page that lacks its records is asked for again, as after a server error."""
        http = self._session.http
        for tries in range(1, 1 + http.retries if page.document.url and not http.offline else 1):
            with suppress(MissingRecords):
                return page, self._paginator.decide(page)
            from scrapeflow.http.retries import backoff

            time.sleep(backoff(tries))
            self._session.requests_left += self._loader.forget_peeked(page.request.start)
            page = self._loader.fetch_again(page.request)
        return page, self._paginator.decide(page)

    def _apply(self, page: FetchedPage, decision: Decision, links: list[CrawlRequest]) -> CrawledPage:
        scan, is_start = page.scan, page.request.label is Label.START
        if decision.is_past_the_end:
            self._loader.forget_peeked(page.request.start)
            if decision.doubt:
                self._report_unproven_end(page, decision.doubt, is_likely_end=decision.is_likely_end)
            kind = "repeated pages" if self._paginator.has_records(page) else "empty pages"
            return self._passed_over(page, kind, None if decision.doubt else self._entry(page, [], links))
        if not scan.count and not links:
            # It may have more on another day, so it gets no checkpoint entry.
            if is_start and not decision.links and not self._is_plainly_empty(page):
                self._report_unproven_end(page, f"it has no records and leads nowhere; {SET_END_TEXT}")
            return self._to_be_read(page) if is_start else self._passed_over(page, "empty pages")
        own, start = Fingerprints.of(page), self._paginator.starts.get(page.request.start)
        is_repeat = self._duplicates.is_repeat(page, own, start)
        if is_repeat and not self._duplicates.has_address_of(page):
            self._report.skipped += scan.count
        self._duplicates.fingerprints.update(own.all)
        entry = self._entry(page, own.all, links)
        if is_repeat:
            return self._passed_over(page, "repeated pages", entry)
        if not scan.count and not is_start:
            return self._passed_over(page, "empty pages", entry)
        self._dead_next.probe_after(page, self._paginator)
        return self._to_be_read(page, entry)

    def _is_plainly_empty(self, first_page: FetchedPage) -> bool:
        return self._checked.config.settings.may_be_empty

    def _report_unproven_end(self, page: FetchedPage, reason: str, *, is_likely_end: bool = False) -> None:
        if is_likely_end:
            self._report.end_is_doubtful = True
        else:
            self._report.end_is_proven = False
        self._session.warn(f"the crawl ended at {page.document.source}: {reason}")

    def _finish(self) -> Iterator[CrawledPage]:
        yield from super()._finish()
        if not self._was_resumed:
            self._dead_next.finish()
