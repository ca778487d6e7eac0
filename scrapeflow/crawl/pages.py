"""From a request to a scanned page."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from scrapeflow.core.document import Document
from scrapeflow.core.media import reader_of
from scrapeflow.crawl.frontier import CrawlRequest, Label
from scrapeflow.crawl.responses import in_memory, is_absent, unpacked
from scrapeflow.crawl.scan.process import ScanTask, Ticket
from scrapeflow.crawl.scan.result import Scan
from scrapeflow.crawl.session import Session
from scrapeflow.sources.source import Source

SECONDS_OF_A_QUICK_REPLY = 0.002


def arrives_within(response: object, seconds: float) -> bool:
    """Whatever is no Future is there already."""
    if isinstance(response, Future):
        try:
            response.exception(seconds)
        except TimeoutError:
            return False
    return True


class BudgetSpent(Exception):
    """`max_requests` leaves no request for a page that the crawl must see to go on."""


@dataclass(slots=True)
class FetchedPage:
    request: CrawlRequest
    document: Document
    """With a `fault` if it could not be fetched or parsed."""
    reader: str = ""
    """Empty if the config names it."""
    block: str = ""
    """The name of the block of `pages` that reads it."""
    is_download: bool = False
    is_archive: bool = False
    is_sitemap: bool = False
    scan: Scan = field(default_factory=Scan)
    scanning: Ticket | None = None
    kind: str | None = None
    """The reader that the document itself calls for."""

    @property
    def address(self) -> str:
        """After redirects."""
        return self.document.url or self.request.request.url

    @property
    def address_or_name(self) -> str:
        """What the `url` of a block is searched in."""
        return self.document.url or self.document.source

    @property
    def is_redirected(self) -> bool:
        """To another path."""
        url = self.document.url
        return url is not None and url.partition("?")[0] != self.document.source.partition("?")[0]


Entry = tuple[str, str, str]
"""For a checkpoint: the key and the text that say that a page is done, and the version of its records."""


class CrawledPage(NamedTuple):
    document: Document
    """With a `fault` if it is a bad input."""
    reader: str
    is_to_be_read: bool = True
    checkpoint: Entry | None = None


class PageLoader:
    """`prepare` chooses the reader of a page that has come, and says how to scan it."""

    def __init__(self, session: Session, prepare: Callable[[FetchedPage], ScanTask | None]) -> None:
        self._session, self._prepare = session, prepare
        self._limits = session.checked.config.settings.effective_limits
        self.local: dict[int, Source] = {}
        """The start pages that are local inputs, by their requests' keys."""
        self.prefetched: dict[int, Future[Document] | FetchedPage] = {}
        self._peeked: dict[int, FetchedPage] = {}

    def prefetch(self, request: CrawlRequest) -> Future[Document]:
        """Asks for a page without waiting for it. It counts towards `max_requests` only if its turn comes."""
        response = self.prefetched[request.key] = self._session.submit(request.request, is_counted=False)
        return response

    def submit(self, request: CrawlRequest) -> Future[Document] | FetchedPage | Source:
        """The response to come, or the page or local input if that is at hand. Raises BudgetSpent."""
        if peeked := self._peeked.pop(request.key, None):
            return peeked
        if self._session.requests_left < 1:
            raise BudgetSpent
        self._session.requests_left -= 1
        if prefetched := self.prefetched.pop(request.key, None):
            if isinstance(prefetched, FetchedPage):
                # A prediction knew only its address, and not its place in the crawl.
                prefetched.request = request
            return prefetched
        if request.label is Label.START and request.key in self.local:
            return self.local[request.key]
        return self._session.submit(request.request, is_counted=False)

    def receive(self, request: CrawlRequest, response: Future[Document] | Source) -> FetchedPage:
        """Chooses the page's reader and starts its scan, for which `scanned` waits."""
        if isinstance(response, Source):
            document = response.document(self._limits.document_bytes)
        else:
            document = self._session.check_response(response.result())
        page, is_start = FetchedPage(request, document), request.label is Label.START
        if document.fault or (not is_start and is_absent(document)):
            return page
        if is_start and not request.request.referrer and in_memory(document).is_archive:
            page.is_archive = True
        elif not unpacked(document, self._limits.response_bytes).fault:
            page.kind = reader_of(document)
            if (task := self._prepare(page)) and not document.fault:
                page.scanning = self._session.scans.submit(task, len(document.content))
        return page

    def scanned(self, page: FetchedPage) -> FetchedPage:
        if page.scanning:
            result, page.scanning = self._session.scans.result(page.scanning), None
            if isinstance(result, Scan):
                page.scan, page.document.repaired = result, result.repaired
            else:
                page.document.fault = result
        return page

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
        response = self.local.get(request.key) or self._session.submit(request.request, is_counted=False)
        return self.scanned(self.receive(request, response))
