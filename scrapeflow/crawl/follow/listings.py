"""Crawls the listings behind the links of blocks that have both `follow` and `next`."""

from collections import deque
from concurrent.futures import Future
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from scrapeflow.core.deferred_fetch import FetchedListing
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.frontier import Label
from scrapeflow.crawl.listing.crawler import ListingCrawler
from scrapeflow.crawl.listing.dead_next import DeadNextCheck
from scrapeflow.crawl.listing.scan import ListingScan
from scrapeflow.crawl.pages import CrawledPage, FetchedPage
from scrapeflow.crawl.responses import has_transient_fault
from scrapeflow.crawl.scan.process import ScanTask
from scrapeflow.crawl.scan.result import Scan
from scrapeflow.crawl.session import Session
from scrapeflow.crawl.start_requests import FollowedRequests
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.follow import FollowField, follow_field
from scrapeflow.plan.plan import Plan


class FieldName(NamedTuple):
    """Names a block with `follow` to another process."""

    block_name: str
    reader: str
    label: str

    def plan(self, checked: CheckedConfig) -> Plan:
        return checked.of_block(self.block_name).plan(self.reader)

    def field(self, checked: CheckedConfig) -> FollowField:
        return follow_field(self.plan(checked).block, self.label)


class _FollowedScan(NamedTuple):
    name: FieldName
    listing: ListingScan

    def scan(self, checked: CheckedConfig) -> Scan:
        linked, document = self.name.field(checked).linked_for(self.listing.document)
        plan = Plan(linked.reader, linked.nested.block, [], self.name.plan(checked).variables)
        return self.listing._replace(document=document).scan_with(plan, checked)


class _FollowedCrawler(ListingCrawler):
    """One listing. It has a report of its own, since its records are not the run's."""

    def __init__(self, session: Session, name: FieldName, request: Request, check: DeadNextCheck) -> None:
        field = name.field(session.checked)
        super().__init__(session, Report(), None, field.paging)
        self._name, self._request, self._dead_next, self._prefetcher = name, request, check, None
        block = field.expected.nested.block
        self._records_wanted = None if block.where else block.limit
        self._pages: list[Document] = []
        self._is_started = False
        self.result: Future[Document] = Future()

    @property
    def report(self) -> Report:
        return self._report

    def advance(self) -> Future[Document] | None:
        """Goes on as far as it can without waiting. Gives the response that it needs, or sets `result`."""
        if not self._is_started:
            self._is_started = True
            requests = FollowedRequests(self._request, self._paging.param if self._paging else "")
            try:
                self._frontier.add([self._paginator.start(self._request.url, requests)])
            except ConfigError as error:
                self._fail(BadValue(str(error), "bad_link"), Document(self._request.url))
        while not self.result.done() and self._send(one_by_one=bool(self._records_wanted)):
            if isinstance(first := self._in_flight.queue[0].response, Future) and not first.done():
                return first
            self._start_scans()
            for page in self._take():
                assert isinstance(page, CrawledPage)
                if page.document.fault and page.is_to_be_read:
                    self._fail(page.document.fault, page.document)
        if not self.result.done():
            self._report.cut_short |= self._frontier.refill()
            self.result.set_result(FetchedListing(self._request.url, pages=self._pages))
        return None

    def _fail(self, fault: BadValue, document: Document) -> None:
        """A listing with a page missing is no value, so its record is bad."""
        fault.is_transient = has_transient_fault(document) or fault.code == "error_page"
        self.result.set_result(FetchedListing(document.source, fault=fault))

    def _prepare(self, page: FetchedPage) -> ScanTask:
        return _FollowedScan(self._name, self._scan_of(page))

    def _process(self, page: FetchedPage) -> list[CrawledPage]:
        page.scan.links = [replace(link, render=self._request.render) for link in page.scan.links]
        # On a record's own page, rel="next" often leads to the next record, so only a probe can tell.
        page.scan.missed_link = None
        read = super()._process(page)
        if read and read[0].is_to_be_read and not read[0].document.fault:
            self._pages.append(read[0].document)
            if self._records_wanted and (left := self._records_wanted - page.scan.count) > 0:
                self._records_wanted = left
            elif self._records_wanted:
                self._frontier.retain(lambda request: False)
        return read

    def _report_refusal(self, page: FetchedPage, fault: BadValue) -> None:
        if page.request.label is Label.NEXT:
            self._fail(fault, page.document)

    def _is_plainly_empty(self, first_page: FetchedPage) -> bool:
        """A search may find nothing."""
        return first_page.scan.has_empty_list or super()._is_plainly_empty(first_page)


class FollowedListings:
    """Several are under way at a time, and each goes on when its response has come."""

    def __init__(self, session: Session, report: Report) -> None:
        self._session, self._report = session, report
        self._crawlers: deque[_FollowedCrawler] = deque()
        self._dead_next: dict[str, DeadNextCheck] = {}
        self.is_cut_short = False
        """Whether `max_requests` has left one unfinished."""

    def submit(self, name: FieldName, request: Request) -> Future[Document]:
        session, label = self._session, name.label.removesuffix("follow") + "next"
        if label not in self._dead_next:
            is_link = name.field(session.checked).paging is None
            self._dead_next[label] = DeadNextCheck(session, self._report, label, is_link=is_link)
        self._crawlers.append(
            _FollowedCrawler(session, name, replace(request, listing=""), self._dead_next[label])
        )
        return self._crawlers[-1].result

    def advance(self) -> list[Future[Document]]:
        """Gives the responses that they now wait for; none if another can start at once."""
        waiting, most = [], 1 if self._session.has_budget else 2 * self._session.http.concurrency
        for crawler in list(islice(self._crawlers, most)):
            if response := crawler.advance():
                waiting.append(response)
                continue
            self._crawlers.remove(crawler)
            self._report.end_is_proven &= crawler.report.end_is_proven or bool(crawler.result.result().fault)
            self._report.end_is_doubtful |= crawler.report.end_is_doubtful
            self._report.cut_by_depth |= crawler.report.cut_by_depth
            self.is_cut_short |= crawler.report.cut_short
        return waiting if len(waiting) == min(len(self._crawlers), most) else []

    def finish(self) -> None:
        for check in self._dead_next.values():
            check.finish()
