"""Fetches the documents that workers ask for, and gives them their tasks again.

Under `skip_stored` a task first comes back with the values by which the writer knows its stored records.
"""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from scrapeflow.core.deferred_fetch import FetchedListing
from scrapeflow.core.document import Document
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.addresses import origin_of
from scrapeflow.crawl.frontier import key_of
from scrapeflow.crawl.responses import has_transient_fault
from scrapeflow.crawl.session import Session
from scrapeflow.plan.accounting import Waiting
from scrapeflow.plan.window import Rank, Window
from scrapeflow.workers.pool import available_cores
from scrapeflow.workers.task import Outcome, Task

if TYPE_CHECKING:
    from scrapeflow.crawl.followed_listings import FollowedListings

_TASKS_UNDER_WAY = max(8, 3 * available_cores())
_FEWEST_RECORDS_PER_TASK = 16
_MOST_RECORDS_PER_TASK = 256
_MOST_TASKS_PER_LISTING = 64
"""Each of them parses the listing again."""
_BYTES_REMEMBERED = 1 << 24
_SECONDS_BETWEEN_LOOKS = 0.005

_Key = tuple[object, ...]
KeepUnchanged = Callable[[str, Mapping[str, Sequence[Any]]], set[int]]
"""`Writer.keep_unchanged`, after the name of a block of `pages`."""
Outcomes = Callable[[Iterator[Task | None]], Iterator[tuple[Task, Outcome]]]


@dataclass(eq=False)
class _Job:
    task: Task
    waiting: list[Waiting] = field(default_factory=list)
    needs: list[Request] = field(default_factory=list)
    """Not asked for yet."""
    most_records: int | None = None
    coming: dict[Request, Future[Document]] = field(default_factory=dict)
    is_at_worker: bool = False
    outcome: Outcome | None = None


class Follower:
    def __init__(
        self,
        session: Session,
        report: Report,
        levels: int,
        records_wanted: Callable[[], int | None],
        keep_unchanged: KeepUnchanged,
    ) -> None:
        self._session, self._report = session, report
        self._levels = levels
        """How many documents a record may need for each that it asks for now."""
        self._records_wanted, self._keep_unchanged = records_wanted, keep_unchanged
        # One task at a time spends a budget in the order of the records, whatever the timing.
        self._width = 1 if session.has_budget or records_wanted() is not None else _TASKS_UNDER_WAY
        self._jobs: deque[_Job] = deque()
        self._at_workers: deque[_Job] = deque()
        self._remembered: OrderedDict[_Key, Future[Document]] = OrderedDict()
        self._sizes: dict[_Key, int] = {}
        self._bytes = 0
        self._listings: FollowedListings | None = None
        self.cut_at: Rank | None = None
        """The first record that `max_requests` left unread."""

    def outcomes(self, work: Outcomes, tasks: Iterator[Task | None]) -> Iterator[tuple[Task, Outcome]]:
        """Complete outcomes, in order. A task with many links comes back as several."""
        for _, outcome in work(self._tasks(tasks)):
            job = self._at_workers.popleft()
            job.is_at_worker = False
            if found := outcome.candidates:
                stored = self._keep_unchanged(job.task.block_name, found.columns) if found.ranks else ()
                window = replace(
                    job.task.window or Window(), unchanged=frozenset(found.ranks[p] for p in stored)
                )
                job.task = replace(job.task, compared=[], window=window if stored else job.task.window)
            elif outcome.waiting:
                job.waiting, job.needs = outcome.waiting, outcome.wanted
            else:
                outcome.unchanged = job.task.window.unchanged_count if job.task.window else 0
                job.outcome, job.task = outcome, replace(job.task, attached={})
            while self._jobs and (first := self._jobs[0]).outcome:
                self._jobs.popleft()
                yield first.task, first.outcome
        if self._listings:
            self._listings.finish()

    def _tasks(self, fresh: Iterator[Task | None]) -> Iterator[Task | None]:
        has_more = True
        while (self._jobs or has_more) and self._records_wanted() != 0:
            has_more = has_more and self.cut_at is None
            pages_coming = self._listings.advance() if self._listings else []
            if job := self._ready():
                job.is_at_worker, job.task.limit = True, self._records_wanted()
                self._at_workers.append(job)
                yield job.task
            elif has_more and len(self._jobs) < self._width:
                task = next(fresh, False)
                if isinstance(task, Task):
                    self._jobs.append(_Job(task))
                elif task is None:
                    yield None
                else:
                    has_more = False
            elif self._at_workers:
                yield None
            elif pages_coming:
                wait(pages_coming, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            elif coming := next((job.coming for job in self._jobs if job.coming), None):
                # A listing gets on only while this loop runs.
                responses = [future for request, future in coming.items() if not request.listing]
                wait(responses, _SECONDS_BETWEEN_LOOKS if self._width > 1 else None)

    def _ready(self) -> _Job | None:
        """Start the requests of the tasks under way, and find one whose documents have all come."""
        while needy := next((job for job in islice(self._jobs, self._width) if job.needs), None):
            self._ask(needy)
        for job in islice(self._jobs, self._width):
            if not job.is_at_worker and not job.outcome and all(f.done() for f in job.coming.values()):
                if self._listings and self._listings.is_cut_short and job.coming:
                    self._cut(job)
                    return self._jobs[0]
                job.task.attached |= {r: self._arrived(r, future) for r, future in job.coming.items()}
                job.coming = {}
                return job
        return None

    def _ask(self, job: _Job) -> None:
        count, left = len(job.waiting), self._session.requests_left
        new = [request for request in job.needs if _key(request) not in self._remembered]
        share = max(_FEWEST_RECORDS_PER_TASK, count // _MOST_TASKS_PER_LISTING)
        size = job.most_records or min(share, _MOST_RECORDS_PER_TASK)
        size = min(size, self._records_wanted() or size)
        if any(request.listing for request in new):
            # Nothing says how many requests and bytes a listing will take.
            size = min(size, 1 if self._session.has_budget else _FEWEST_RECORDS_PER_TASK)
        if len(new) * self._levels > left:
            size = min(size, (count + 1) // 2)
        if count > size:
            self._split(job, size)
        elif len(new) > left:
            self._cut(job)
        else:
            for request in job.needs:
                if (key := _key(request)) not in self._remembered:
                    self._remembered[key] = self._submit(request, job.task)
                self._remembered.move_to_end(key)
                job.coming[request] = self._remembered[key]
            job.needs = []

    def _submit(self, request: Request, task: Task) -> Future[Document]:
        if not request.listing:
            return self._session.submit(request)
        from scrapeflow.crawl.followed_listings import FieldName, FollowedListings

        self._listings = self._listings or FollowedListings(self._session, self._report)
        return self._listings.submit(FieldName(task.block_name, task.reader, request.listing), request)

    def _split(self, job: _Job, size: int) -> None:
        waiting, window = job.waiting, job.task.window or Window()
        ends: list[Rank | None] = [window.start]
        for position in range(size, len(waiting), size):
            (number, index), (number_before, _) = waiting[position].rank, waiting[position - 1].rank
            ends.append((number, index if number == number_before else -1))
        at = self._jobs.index(job)
        del self._jobs[at]
        for number, (start, end) in enumerate(pairwise([*ends, window.end])):
            own = waiting[number * size : (number + 1) * size]
            needs = list(dict.fromkeys(record.request for record in own))
            task = _within(job.task, replace(window, start=start, end=end))
            self._jobs.insert(at + number, _Job(task, own, needs, size))

    def _cut(self, job: _Job) -> None:
        """End the run before the first record that the budget can't complete."""
        unread = sum(len(later.waiting) for later in self._jobs)
        self._report.cut_short, self._report.end_is_proven = True, False
        self._report.skipped += unread
        self._report.notes["records that max_requests left unread"] += unread
        self.cut_at = job.waiting[0].rank
        self._jobs.clear()
        self._jobs.append(_Job(_within(job.task, replace(job.task.window or Window(), end=self.cut_at))))

    def _arrived(self, request: Request, future: Future[Document]) -> Document:
        """Many records may link to one page, such as their author's, so the latest are kept."""
        key, document = _key(request), future.result()
        if document.fault and not request.listing:
            document.fault.is_transient = has_transient_fault(document)
        if self._remembered.get(key) is future and key not in self._sizes:
            pages = (
                document.pages
                if isinstance(document, FetchedListing)
                else [self._session.check_response(document)]
            )
            self._report.notes["links followed"] += len(pages) or 1
            self._sizes[key] = sum(page.size for page in pages) + 2000
            self._bytes += self._sizes[key]
            while self._bytes > _BYTES_REMEMBERED and (oldest := next(iter(self._remembered))) in self._sizes:
                del self._remembered[oldest]
                self._bytes -= self._sizes.pop(oldest)
        return document


def _key(request: Request) -> _Key:
    """Whether a link is allowed depends on the site of its page."""
    site = origin_of(request.referrer or "")
    return key_of(request), site, request.headers, request.render, request.download, request.listing


def _within(task: Task, window: Window) -> Task:
    inputs = [item for item in task.inputs if window.touches(item.number)]
    return replace(task, inputs=inputs, window=window, attached=dict(task.attached))
