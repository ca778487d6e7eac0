"""The requests that have left the frontier, and whose pages wait for their turn."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice

from scrapeflow.core.document import Document
from scrapeflow.crawl.frontier import CrawlRequest, PackedFrontier
from scrapeflow.crawl.pages import BudgetSpent, FetchedPage, PageLoader
from scrapeflow.sources.source import Source

_PAGES_AHEAD = 64
_SCANS_AHEAD = 32
_BYTES_AHEAD = 1 << 25


@dataclass(slots=True)
class Sent:
    request: CrawlRequest
    response: Future[Document] | FetchedPage | Source
    """`start_scans` makes it a page, unless it is a local input that is read as any file is."""


class InFlight:
    def __init__(self, loader: PageLoader, concurrency: int, *, scans_pages: bool) -> None:
        self._loader, self._concurrency, self._scans_pages = loader, concurrency, scans_pages
        self.queue: deque[Sent] = deque()
        self._received = 0
        """How many of the queue `start_scans` has seen."""
        self._room = concurrency

    def fill(self, frontier: PackedFrontier, *, one_by_one: bool) -> None:
        """Sends requests as far as there is room, and as far as the budget goes."""
        try:
            while len(self.queue) < (1 if one_by_one else self._room) and frontier.refill():
                self.queue.append(Sent(frontier.queue[0], self._loader.submit(frontier.queue[0])))
                frontier.queue.popleft()
        except BudgetSpent:
            pass

    def start_scans(self) -> None:
        """For the responses that have come, up to the first that has not."""
        for sent in islice(self.queue, self._received, _SCANS_AHEAD):
            response = sent.response
            if isinstance(response, Future) and not response.done():
                break
            self._received += 1
            is_file = isinstance(response, Source) and (response.is_archive or not self._scans_pages)
            if isinstance(response, FetchedPage) or is_file:
                continue
            sent.response = self._loader.receive(sent.request, response)
            # Fetching runs further ahead with each page, as far as pages of this size fit in memory.
            fitting = _BYTES_AHEAD // (len(sent.response.document.content) + 1)
            most = min(max(_PAGES_AHEAD, 4 * self._concurrency), fitting)
            self._room = max(min(self._room + 1, most), self._concurrency)

    def pop(self) -> Sent:
        """The first, once `start_scans` has seen it."""
        self._received -= 1
        return self.queue.popleft()

    def retain(self, is_kept: Callable[[CrawlRequest], bool]) -> int:
        """Returns how many were dropped."""
        count = len(self.queue)
        self.queue, self._received = deque(sent for sent in self.queue if is_kept(sent.request)), 0
        return count - len(self.queue)
