"""The documents that records link to. Many may link to one, such as an author's, so the latest are kept."""

from collections import OrderedDict
from concurrent.futures import Future
from typing import TYPE_CHECKING

from scrapeflow.core.deferred_fetch import FetchedListing
from scrapeflow.core.document import Document
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.addresses import origin_of
from scrapeflow.crawl.frontier import key_of
from scrapeflow.crawl.responses import has_transient_fault
from scrapeflow.crawl.session import Session
from scrapeflow.workers.task import Task

if TYPE_CHECKING:
    from scrapeflow.crawl.follow.listings import FollowedListings

_BYTES_KEPT = 1 << 24
_BYTES_BESIDE_THE_CONTENT = 2000

_Key = tuple[object, ...]


class LinkedDocuments:
    def __init__(self, session: Session, report: Report) -> None:
        self._session, self._report = session, report
        self._responses: OrderedDict[_Key, Future[Document]] = OrderedDict()
        self._sizes: dict[_Key, int] = {}
        """Of those that have arrived."""
        self._bytes = 0
        self.listings: FollowedListings | None = None

    def __contains__(self, request: Request) -> bool:
        return _key(request) in self._responses

    def request(self, request: Request, task: Task) -> Future[Document]:
        if (key := _key(request)) not in self._responses:
            self._responses[key] = self._submit(request, task)
        self._responses.move_to_end(key)
        return self._responses[key]

    def _submit(self, request: Request, task: Task) -> Future[Document]:
        if not request.listing:
            return self._session.submit(request)
        from scrapeflow.crawl.follow.listings import FieldName, FollowedListings

        self.listings = self.listings or FollowedListings(self._session, self._report)
        return self.listings.submit(FieldName(task.block_name, task.reader, request.listing), request)

    def receive(self, request: Request, response: Future[Document]) -> Document:
        """Checks and counts a document when the first record takes it."""
        key, document = _key(request), response.result()
        if document.fault and not request.listing:
            document.fault.is_transient = has_transient_fault(document)
        if self._responses.get(key) is response and key not in self._sizes:
            check = self._session.check_response
            pages = document.pages if isinstance(document, FetchedListing) else [check(document)]
            self._report.notes["links followed"] += len(pages) or 1
            self._sizes[key] = sum(page.size for page in pages) + _BYTES_BESIDE_THE_CONTENT
            self._bytes += self._sizes[key]
            while self._bytes > _BYTES_KEPT and (oldest := next(iter(self._responses))) in self._sizes:
                del self._responses[oldest]
                self._bytes -= self._sizes.pop(oldest)
        return document


def _key(request: Request) -> _Key:
    """Whether a link is allowed depends on the site of its page."""
    site = origin_of(request.referrer or "")
    return key_of(request), site, request.headers, request.render, request.download, request.listing
