"""Takes each request from the frontier to a page for the workers. Subclasses add the pages' links."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from scrapeflow.config.start import UrlInRange
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.report import Report, counted
from scrapeflow.core.request import Request
from scrapeflow.crawl.duplicates import Duplicates
from scrapeflow.crawl.frontier import CrawlRequest, Label, PackedFrontier, digest
from scrapeflow.crawl.in_flight import InFlight
from scrapeflow.crawl.missing import MissingPages
from scrapeflow.crawl.pages import (
    SECONDS_OF_A_QUICK_REPLY,
    CrawledPage,
    Entry,
    FetchedPage,
    PageLoader,
    arrives_within,
)
from scrapeflow.crawl.reader_choice import ReaderChoice
from scrapeflow.crawl.responses import in_memory, is_gone
from scrapeflow.crawl.scan.process import ScanTask
from scrapeflow.crawl.session import Session
from scrapeflow.crawl.start_requests import StartRequests
from scrapeflow.http.access import REFUSALS
from scrapeflow.sources.source import Source
from scrapeflow.values.links import file_url, is_url
from scrapeflow.workers.memory import keep_freed_memory

if TYPE_CHECKING:
    from scrapeflow.crawl.saved_state import SavedState

_SECONDS_BEFORE_FLUSH = 0.02
_MOST_REFUSALS_WARNED = 5


class Crawler:
    """Pages are read breadth first, in the order of their links, however their responses arrive."""

    scans_pages = False
    """Whether each page is parsed here, and so is read whole."""
    _readers: ReaderChoice

    def __init__(self, session: Session, report: Report, limit: int | None) -> None:
        self._checked, self._session, self._report, self._limit = session.checked, session, report, limit
        self._loader = PageLoader(session, self._prepare)
        self._frontier, self._duplicates = PackedFrontier(), Duplicates()
        self._missing = MissingPages(session, self._loader)
        self._in_flight = InFlight(self._loader, session.http.concurrency, scans_pages=self.scans_pages)
        self._saved: SavedState | None = None
        self._in_ranges: set[int] = set()
        """The keys of the start pages that a `range` gave, which need not exist."""
        self._refusals_warned: set[str] = set()
        self._has_new_pages = self._was_resumed = False
        self._has_inputs = False
        """Whether it has given anything to be read, if only a bad input."""

    def first_response(self, source: Source) -> Document:
        """A start URL's document before the crawl, for choosing the reader. It is not fetched twice."""
        return self._loader.prefetch(self._start(source)).result()

    def pages(
        self, sources: list[Source], readers: ReaderChoice, done: Mapping[str, str] | None
    ) -> Iterator[CrawledPage | Source | None]:
        """A Source is an input to be read as any file is. A None says that the next page is not there yet.

        `done` holds the entries of earlier runs, if the run keeps checkpoints.
        """
        self._readers = readers
        keep_freed_memory()
        if self.scans_pages:
            # A process that is forked now has no copy of the frontier.
            _ = self._session.scans
        self._queue_starts(sources, done)
        # `follow` spends from the same budget, so each page's links come before the next page.
        fetches = sum(self._readers.plan(name).block.fetches for name in self._checked.block_names)
        one_by_one = self._limit is not None or (self._session.has_budget and fetches > 0)
        while self._send(one_by_one=one_by_one):
            while not arrives_within(self._in_flight.queue[0].response, _SECONDS_BEFORE_FLUSH):
                yield None
            self._start_scans()
            taken = self._take()
            if one_by_one:
                yield from (*taken, None)
                continue
            # The next page is scanned while this one goes to the workers.
            if self._send() and arrives_within(self._in_flight.queue[0].response, SECONDS_OF_A_QUICK_REPLY):
                self._start_scans()
            yield from taken
        yield from self._finish()
        may_be_empty = self._checked.config.settings.may_be_empty
        if not (self._has_inputs or self._was_resumed or self._report.cut_short or may_be_empty):
            self._refuse_empty_run()

    def _refuse_empty_run(self) -> None:
        """Where a page without records is normal, a wrong path or URL shows only in that all are such."""
        if self._in_ranges or self._session.settings.site:
            found = ", ".join(counted(count, kind) for kind, count in self._report.notes.items())
            advice = 'check the paths and URLs, or allow an empty run with "expect": {"min_records": 0}'
            raise RunError(f"no page gave a record ({found}); {advice}")

    def wants(self, member: Source) -> bool:
        """Whether a page in an archive is to be read."""
        self._has_inputs = True
        return True

    def _start(self, source: Source) -> CrawlRequest:
        if is_url(source.name):
            return CrawlRequest(
                self._start_requests.request(source.name, None), Label.START, digest(source.name)
            )
        request = CrawlRequest(Request(file_url(source.name)), Label.START, digest(source.name))
        self._loader.local[request.key] = source
        return request

    def _noted_start(self, source: Source) -> CrawlRequest:
        start = self._start(source)
        if type(source.name) is UrlInRange:
            self._in_ranges.add(start.key)
        return start

    @cached_property
    def _start_requests(self) -> StartRequests:
        return StartRequests(self._session.http, "")

    def _queue_starts(self, sources: list[Source], done: Mapping[str, str] | None) -> None:
        starts = map(self._noted_start, sources)
        if done is None:
            for start in starts:
                self._frontier.add([start])
            return
        from scrapeflow.crawl.saved_state import SavedState
        from scrapeflow.http.masking import Mask

        self._saved = SavedState(done, Mask(self._session.variables))
        self._saved.restore(list(starts), self._frontier, self._duplicates)
        if done:
            self._was_resumed = self._report.resumed = True
            self._report.notes["pages done before"] = len(done)
            # The ledger doesn't say whether it held the earlier run back.
            self._report.cut_by_depth |= self._session.settings.max_depth is not None

    def _send(self, *, one_by_one: bool = False) -> bool:
        """Returns whether any request is in flight."""
        if not self._in_flight.queue and not self._frontier.refill():
            self._frontier.push(self._last_requests())
        self._in_flight.fill(self._frontier, one_by_one=one_by_one)
        return bool(self._in_flight.queue)

    def _last_requests(self) -> list[CrawlRequest]:
        """Those that wait until the frontier is empty."""
        return self._missing.take_postponed()

    def _start_scans(self) -> None:
        self._in_flight.start_scans()

    def _prepare(self, page: FetchedPage) -> ScanTask | None:
        """Chooses the reader of a page that has come, and says how to scan it."""
        self._readers.choose(page)
        return None

    def _take(self) -> list[CrawledPage | Source]:
        """What becomes of the first page in flight."""
        sent = self._in_flight.pop()
        request, page = sent.request, sent.response
        self._frontier.mark_done(request.key)
        assert not isinstance(page, Future)
        if isinstance(page, Source):
            self._has_inputs |= not page.is_archive
            return [page]
        fault = self._loader.scanned(page).document.fault
        if fault and fault.code in REFUSALS and request.label is not Label.START:
            self._report_refusal(page, fault)
            return []
        if fault and request.key in self._in_ranges and is_gone(page.document):
            if self._missing.postpone(request):
                return []
            return [self._passed_over(page, "numbers without a page", self._entry(page, [], []))]
        if page.is_archive:
            return [in_memory(page.document)]
        if page.is_download:
            return [self._passed_over(page, "links to files of other kinds", self._entry(page, [], []))]
        return [*self._process(page)]

    def _process(self, page: FetchedPage) -> list[CrawledPage]:
        """For a page that is no special case of `_take`. A subclass adds its links to the frontier."""
        fault = page.document.fault
        return [self._failed(page, fault) if fault else self._to_be_read(page, self._entry(page, [], []))]

    def _within_depth(self, links: list[CrawlRequest]) -> list[CrawlRequest]:
        if self._session.settings.max_depth is None:
            return links
        too_deep = [link for link in links if not self._session.allows_depth(link.depth)]
        self._report.cut_by_depth |= bool(self._frontier.unseen(too_deep))
        return [link for link in links if self._session.allows_depth(link.depth)]

    def _failed(self, page: FetchedPage, fault: BadValue) -> CrawledPage:
        """It gets no checkpoint entry, so a later run asks for it again."""
        self._report.end_is_proven, self._has_new_pages, self._has_inputs = False, True, True
        return CrawledPage(replace(page.document, content=b"", fault=fault, repaired=None), page.reader)

    def _to_be_read(self, page: FetchedPage, entry: Entry | None = None) -> CrawledPage:
        self._has_inputs = True
        if page.document.url:
            self._missing.last_good = page
        return CrawledPage(page.document, page.reader, True, entry)

    def _passed_over(self, page: FetchedPage, kind: str, entry: Entry | None = None) -> CrawledPage:
        self._report.notes[kind] += 1
        return CrawledPage(page.document, page.reader, False, entry)

    def _entry(self, page: FetchedPage, fingerprints: list[int], links: list[CrawlRequest]) -> Entry | None:
        if self._saved is None:
            return None
        self._has_new_pages = True
        is_whole_page = self._readers.plan(page.block, page.reader).one_record_per_document
        version = "" if is_whole_page else str(page.scan.records or digest(page.document.content))
        return (*self._saved.entry(page.request, fingerprints, links), version)

    def _report_refusal(self, page: FetchedPage, fault: BadValue) -> None:
        self._report.notes[REFUSALS[fault.code]] += 1
        if page.request.label in (Label.NEXT, Label.SITEMAP):
            self._report.end_is_proven = False
        # One warning for each cause is enough, such as one for each host.
        if fault.message not in self._refusals_warned and len(self._refusals_warned) < _MOST_REFUSALS_WARNED:
            self._refusals_warned.add(fault.message)
            self._session.warn(f"passed over {page.document.source}: {fault.message}")

    def _finish(self) -> Iterator[CrawledPage]:
        """Reports on the crawl's end. Gives the bad inputs that show only now."""
        report = self._report
        for left in self._frontier.waiting():
            if left.label is Label.START or not (refusal := self._session.fetcher.refusal(left.request)):
                report.cut_short = True
                break
            report.notes[REFUSALS[refusal.code]] += 1
        # A button that no page has may have been renamed, and then the rest of the list was not loaded.
        report.end_is_proven &= all(self._session.clicks_found.values())
        if report.cut_short:
            report.end_is_proven = False
        elif self._was_resumed and not self._has_new_pages:
            advice = 'with "mode": "upsert" and a key, each run after a finished one starts afresh'
            self._session.warn(f"the checkpoint says that this crawl is finished; {advice}")
        if (again := self._missing.lost_page()) and again.document.fault:
            yield self._failed(again, again.document.fault)
