"""From a request to a scanned page: fetch it, choose its reader, and scan it in a process of its own.

A crash or a hang in that process makes one page bad. It is not one of the workers, so that a chain of `next`
links never waits for them.
"""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.core.media import reader_of
from scrapeflow.crawl.frontier import CrawlRequest, Label
from scrapeflow.crawl.responses import in_memory, is_absent, is_download, unpacked
from scrapeflow.crawl.scan import Scan, Scanner
from scrapeflow.crawl.session import Session
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.source import Source
from scrapeflow.workers.memory import keep_freed_memory
from scrapeflow.workers.processes import Processes
from scrapeflow.workers.task import NoWorkers, WorkerLost
from scrapeflow.workers.time_limits import alarm


class BudgetSpent(Exception):
    """`max_requests` leaves no request for a page that the crawl must see to go on."""


@dataclass(slots=True)
class FetchedPage:
    request: CrawlRequest
    document: Document
    """With a `fault` if it could not be fetched or parsed."""
    reader: str = ""
    """Empty if the config names it."""
    is_download: bool = False
    is_archive: bool = False
    scan: Scan = field(default_factory=Scan)
    is_scanning: bool = False
    ticket: Any = None

    @property
    def address(self) -> str:
        """After redirects."""
        return self.document.url or self.request.request.url

    @property
    def is_redirected(self) -> bool:
        """To another path."""
        url = self.document.url
        return url is not None and url.partition("?")[0] != self.document.source.partition("?")[0]


class PageLoader:
    def __init__(self, config: CheckedConfig, session: Session) -> None:
        self._config, self._session = config, session
        self._limits = config.config.settings.effective_limits
        self._scanner: Scanner | None = None
        self._process: Processes | None = None
        self.reader = ""
        self.local: dict[int, Source] = {}
        """The start pages that are local inputs, by their requests' keys."""
        self._early: dict[int, Future[Document]] = {}
        self._peeked: dict[int, FetchedPage] = {}

    def open(self, reader: str, scanner: Scanner | None, *, in_this_process: bool) -> None:
        """`reader` is the one for which the config was checked. Without a scanner, pages are not scanned."""
        self.reader, self._scanner = reader, scanner
        keep_freed_memory()
        if scanner and not in_this_process:
            with suppress(NoWorkers):
                self._process = Processes(scanner, 1, self._limits.seconds)
                self._session.closing.callback(self._process.close)

    def prefetch(self, request: CrawlRequest) -> Future[Document]:
        """Asks for one page before its turn."""
        self._early = {request.key: self._session.submit(request.request)}
        return self._early[request.key]

    def submit(self, request: CrawlRequest) -> Future[Document] | FetchedPage | Source:
        """The response to come, or the page or local input if that is at hand. Raises BudgetSpent."""
        if at_hand := self._early.pop(request.key, None) or self._peeked.pop(request.key, None):
            return at_hand
        if self._session.requests_left < 1:
            raise BudgetSpent
        if request.label is Label.START and request.key in self.local:
            self._session.requests_left -= 1
            return self.local[request.key]
        return self._session.submit(request.request)

    def receive(self, request: CrawlRequest, response: Future[Document] | Source) -> FetchedPage:
        """Chooses the page's reader and starts its scan, for which `scanned` waits."""
        if isinstance(response, Source):
            document = response.document(self._limits.document_bytes)
        else:
            document = self._session.check_response(response.result())
        page, is_start = FetchedPage(request, document), request.label is Label.START
        if document.fault or (not is_start and is_absent(document)):
            return page
        if is_start and in_memory(document).is_archive:
            page.is_archive = True
        elif unpacked(document, self._limits.response_bytes).fault:
            pass
        elif not is_start and self._may_meet_downloads and is_download(document):
            page.is_download = True
        else:
            self._choose_reader(page)
            if self._scanner and not document.fault:
                page.is_scanning = True
                page.ticket = self._process and self._process.submit(_scan_task(page))
        return page

    @property
    def _may_meet_downloads(self) -> bool:
        return not self._session.paging and self._config.plan(self.reader).reader.path_language == "xpath"

    def _choose_reader(self, page: FetchedPage) -> None:
        document, checked, plan = page.document, self._config.plan(self.reader), None
        page.reader = "" if self._config.config.reader else reader_of(document) or self.reader
        with suppress(ConfigError):
            plan = self._config.plan(page.reader)
        if plan is None or (plan is not checked and plan.shape != checked.shape):
            message = f'it is {page.reader}, and the paths are for {self.reader}; if it is not, set "reader"'
            document.fault = BadValue(message, "bad_input")
        else:
            document.encoding = plan.encoding or document.encoding

    def scanned(self, page: FetchedPage) -> FetchedPage:
        if page.is_scanning:
            page.is_scanning = False
            if isinstance(result := self._scan_result(page), Scan):
                page.scan, page.document.repaired = result, result.repaired
            else:
                page.document.fault = result
        return page

    def _scan_result(self, page: FetchedPage) -> Scan | BadValue:
        assert self._scanner is not None
        result: Scan | BadValue
        try:
            if self._process is None:
                with alarm(self._limits.seconds):
                    return self._scanner(_scan_task(page))
            try:
                result = self._process.result(page.ticket)
            except WorkerLost as lost:
                if lost.timed_out:
                    raise
                # The crash may have come from outside.
                result = self._process.result(self._process.submit(_scan_task(page)))
        except WorkerLost as lost:
            result = lost.fault(self._limits.seconds)
        except BadValue as fault:
            result = fault
        return result

    def peek(self, request: CrawlRequest) -> FetchedPage:
        """A page before its turn. It is kept for that turn, until `forget_peeked`. Raises BudgetSpent."""
        response = self.submit(request)
        page = response if isinstance(response, FetchedPage) else self.receive(request, response)
        return self.keep(self.scanned(page))

    def keep(self, page: FetchedPage) -> FetchedPage:
        """Makes it the answer to its request, when the turn of that comes."""
        self._peeked[page.request.key] = page
        return page

    def forget_peeked(self, start: int) -> int:
        """Those that a start page led to; returns their number."""
        keys = [key for key, page in self._peeked.items() if page.request.start == start]
        for key in keys:
            del self._peeked[key]
        return len(keys)

    def fetch_again(self, request: CrawlRequest) -> FetchedPage:
        """Like any retry, it doesn't count towards `max_requests`."""
        self._session.requests_left += 1
        source = self.local.get(request.key)
        return self.scanned(self.receive(request, source or self._session.submit(request.request)))


def _scan_task(page: FetchedPage) -> tuple[str, Document, bool]:
    return page.reader, page.document, page.request.label is Label.START
