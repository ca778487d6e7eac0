"""Takes each request from the frontier to a page for the workers, and its links back to the frontier."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.report import Report
from scrapeflow.crawl.duplicates import Duplicates, marks_of
from scrapeflow.crawl.frontier import CrawlRequest, Frontier, Label, digest
from scrapeflow.crawl.pages import BudgetSpent, FetchedPage, PageLoader
from scrapeflow.crawl.pagination import paginator_for
from scrapeflow.crawl.pagination.base import SET_END_TEXT, Decision, MissingRecords
from scrapeflow.crawl.prefetch import LinkPredictor
from scrapeflow.crawl.responses import affects_only_this_page, in_memory
from scrapeflow.crawl.saved_state import SavedState
from scrapeflow.crawl.scan import Scanner
from scrapeflow.crawl.session import Session
from scrapeflow.http.access import REFUSALS
from scrapeflow.http.masking import Mask
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.source import Source

_SECONDS_BEFORE_FLUSH = 0.02
_SECONDS_OF_A_QUICK_REPLY = 0.002
_PAGES_AHEAD = 64
_SCANS_AHEAD = 8
_BYTES_AHEAD = 1 << 25
_MOST_CAUSES = 5

_Entry = tuple[str, str, str]


class CrawledPage(NamedTuple):
    document: Document
    """With a `fault` if it is a bad input."""
    reader: str
    is_to_be_read: bool = True
    checkpoint: _Entry | None = None
    """The key and the entry that say that it is done, and the version of its records."""


@dataclass(slots=True)
class _InFlight:
    request: CrawlRequest
    response: Future[Document] | FetchedPage | Source

    def arrives_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            if isinstance(self.response, Future):
                self.response.exception(seconds)
            return True
        return False


class Crawler:
    """Pages are read breadth first, in the order of their links, however their responses arrive."""

    def __init__(self, config: CheckedConfig, session: Session, report: Report, limit: int | None) -> None:
        self._config, self._session, self._report, self._limit = config, session, report, limit
        self.has_next = config.config.block.next is not None
        self._loader = PageLoader(config, session)
        self._frontier, self._duplicates = Frontier(), Duplicates()
        kind = paginator_for(session.paging)
        self._paginator = kind(session, self._loader, self._frontier, self._duplicates)
        self._in_flight: deque[_InFlight] = deque()
        self._most_ahead = max(_PAGES_AHEAD, 4 * session.http.concurrency)
        self._ahead = session.http.concurrency
        is_bounded = session.has_budget or limit is not None or session.settings.max_depth is not None
        self._predictor = LinkPredictor() if self.has_next and not is_bounded else None
        self._saved: SavedState | None = None
        self._causes: set[str] = set()
        self._next_may_match = self._has_new_pages = self._was_resumed = False

    def first_response(self, source: Source) -> Document:
        """A start URL's document before the crawl, for choosing the reader. It is not fetched twice."""
        return self._loader.prefetch(self._paginator.start(source)).result()

    def pages(
        self, sources: list[Source], reader: str, done: Mapping[str, str] | None, *, jobs: int | None
    ) -> Iterator[CrawledPage | Source | None]:
        """A Source is an input to be read as any file is. A None says that the next page is not there yet.

        `done` holds the entries of earlier runs, if the run keeps checkpoints.
        """
        plan = self._config.plan(reader)
        scanner = Scanner(self._config, self._session.settings.end_text, self._paginator.reads_cursor)
        self._loader.open(reader, scanner if self.has_next else None, in_this_process=jobs == 1)
        self._queue_starts(sources, done)
        # `follow` spends from the same budget, so each page's links come before the next page.
        one_by_one = self._limit is not None or (self._session.has_budget and plan.block.fetches > 0)
        ready: list[CrawledPage | Source] = []
        while self._send(1 if one_by_one else self._ahead):
            if not self._in_flight[0].arrives_within(_SECONDS_OF_A_QUICK_REPLY):
                yield from ready
                ready = []
                while not self._in_flight[0].arrives_within(_SECONDS_BEFORE_FLUSH):
                    yield None
            self._start_scans()
            is_predicted = self._prefetch_next_link()
            # The last page goes to the workers while the next is being scanned.
            yield from ready
            ready = self._take(self._in_flight.popleft(), is_predicted)
            if one_by_one:
                yield from (*ready, None)
                ready = []
        yield from ready
        self._report_end()

    def _queue_starts(self, sources: list[Source], done: Mapping[str, str] | None) -> None:
        starts = list(map(self._paginator.start, sources))
        if done is None:
            self._frontier.add(starts)
            return
        self._saved = SavedState(done, Mask(self._session.variables))
        self._saved.restore(starts, self._frontier, self._duplicates)
        if done:
            self._was_resumed = self._report.resumed = True
            self._report.notes["pages done before"] = len(done)
            for request in self._frontier.queue:
                self._paginator.resume(request)

    def _send(self, most: int) -> bool:
        """Keeps so many requests in flight, as far as the budget goes. False if none is."""
        queue = self._frontier.queue
        with suppress(BudgetSpent):
            while queue and len(self._in_flight) < most:
                self._in_flight.append(_InFlight(queue[0], self._loader.submit(queue[0])))
                queue.popleft()
        return bool(self._in_flight)

    def _start_scans(self) -> None:
        for sent in islice(self._in_flight, _SCANS_AHEAD):
            if isinstance(sent.response, Future):
                if not sent.response.done():
                    break
                sent.response = self._loader.receive(sent.request, sent.response)
                # Fetching runs further ahead with each page, as far as pages of this size fit in memory.
                fitting = _BYTES_AHEAD // (len(sent.response.document.content) + 1)
                self._ahead = max(
                    min(self._ahead + 1, self._most_ahead, fitting), self._session.http.concurrency
                )

    def _prefetch_next_link(self) -> bool:
        """When the whole crawl waits for one page's links. Returns whether it does."""
        page = self._in_flight[0].response
        if not self._predictor or len(self._in_flight) > 1 or not isinstance(page, FetchedPage):
            return False
        if page.is_scanning and (guess := self._predictor.guess(page.document)):
            for request in self._frontier.unseen([CrawlRequest(guess)]):
                self._loader.prefetch(request)
        return page.is_scanning

    def _take(self, sent: _InFlight, is_predicted: bool) -> list[CrawledPage | Source]:
        request, page = sent.request, sent.response
        self._frontier.mark_done(request.key)
        if isinstance(page, Source) and (page.is_archive or not self.has_next):
            return [page]
        if not isinstance(page, FetchedPage):
            page = self._loader.receive(request, page)
        fault = self._loader.scanned(page).document.fault
        if fault and fault.code in REFUSALS and request.label is not Label.START:
            self._report_refusal(page, fault)
            return []
        if page.is_archive:
            return [in_memory(page.document)]
        if page.is_download:
            return [self._passed_over(page, "links to files of other kinds", self._entry(page, [], []))]
        if not self.has_next:
            return [self._failed(page, fault) if fault else self._to_be_read(page, self._entry(page, [], []))]
        self._next_may_match |= page.scan.has_next_match or fault is not None
        try:
            page, decision = self._decide(page)
        except BudgetSpent:
            self._report.cut_short = True
            return []
        except BadValue as failure:
            return [self._failed(page, failure)]
        links = self._frontier.add(self._within_depth(decision.links))
        if is_predicted and self._predictor:
            self._predictor.learn(page.document, [link.request for link in links])
        return [self._accepted(page, decision, links)]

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

    def _within_depth(self, links: list[CrawlRequest]) -> list[CrawlRequest]:
        return [link for link in links if self._session.allows_depth(link.depth)]

    def _failed(self, page: FetchedPage, fault: BadValue) -> CrawledPage:
        """It gets no checkpoint entry, so a later run asks for it again."""
        self._report.end_is_proven, self._has_new_pages = False, True
        failed = replace(page.document, content=b"", fault=fault, repaired=None)
        if affects_only_this_page(failed):
            self._frontier.add(self._within_depth(self._paginator.after_failure(page.request)))
        return CrawledPage(failed, page.reader)

    def _accepted(self, page: FetchedPage, decision: Decision, links: list[CrawlRequest]) -> CrawledPage:
        scan, is_start = page.scan, page.request.label is Label.START
        if decision.is_past_the_end:
            self._loader.forget_peeked(page.request.start)
            if decision.doubt:
                self._report_unproven_end(page, decision.doubt)
            kind = "repeated pages" if self._paginator.has_records(page) else "empty pages"
            return self._passed_over(page, kind, None if decision.doubt else self._entry(page, [], links))
        if not scan.count and not links:
            # It may have more on another day, so it gets no checkpoint entry.
            expect = self._config.config.settings.expect
            if is_start and not decision.links and not (expect and expect.min_records == 0):
                self._report_unproven_end(page, f"it has no records and leads nowhere; {SET_END_TEXT}")
            return self._to_be_read(page) if is_start else self._passed_over(page, "empty pages")
        marks = marks_of(page)
        is_repeat = self._duplicates.is_repeat(page, marks, self._paginator.starts.get(page.request.start))
        if is_repeat and not self._duplicates.has_address_of(page):
            self._report.skipped += scan.count
        self._duplicates.marks.update(marks)
        entry = self._entry(page, marks, links)
        if is_repeat:
            return self._passed_over(page, "repeated pages", entry)
        if not scan.count and not is_start:
            return self._passed_over(page, "empty pages", entry)
        return self._to_be_read(page, entry)

    def _to_be_read(self, page: FetchedPage, entry: _Entry | None = None) -> CrawledPage:
        return CrawledPage(page.document, page.reader, True, entry)

    def _passed_over(self, page: FetchedPage, kind: str, entry: _Entry | None = None) -> CrawledPage:
        self._report.notes[kind] += 1
        return CrawledPage(page.document, page.reader, False, entry)

    def _entry(self, page: FetchedPage, marks: list[int], links: list[CrawlRequest]) -> _Entry | None:
        if self._saved is None:
            return None
        self._has_new_pages = True
        is_whole_page = self._config.plan(page.reader or self._loader.reader).one_record_per_document
        version = "" if is_whole_page else str(page.scan.records or digest(page.document.content))
        return (*self._saved.entry(page.request, marks, links), version)

    def _report_unproven_end(self, page: FetchedPage, reason: str) -> None:
        self._report.end_is_proven = False
        self._session.warn(f"the crawl ended at {page.document.source}: {reason}")

    def _report_refusal(self, page: FetchedPage, fault: BadValue) -> None:
        self._report.notes[REFUSALS[fault.code]] += 1
        if page.request.label is Label.NEXT:
            self._report.end_is_proven = False
        # One warning for each cause is enough, such as one for each host.
        if fault.message not in self._causes and len(self._causes) < _MOST_CAUSES:
            self._causes.add(fault.message)
            self._session.warn(f"passed over {page.document.source}: {fault.message}")

    def _report_end(self) -> None:
        report = self._report
        for left in self._frontier.queue:
            if left.label is Label.START or not (refusal := self._session.fetcher.refusal(left.request)):
                report.cut_short = True
                break
            report.notes[REFUSALS[refusal.code]] += 1
        if report.cut_short:
            report.end_is_proven = False
        elif self._was_resumed and not self._has_new_pages:
            advice = 'with "mode": "upsert" and a key, each run after a finished one starts afresh'
            self._session.warn(f"the checkpoint says that this crawl is finished; {advice}")
        if self.has_next and not (self._next_may_match or self._session.paging or self._was_resumed):
            self._session.warn('"next" matched nothing in the whole run')
