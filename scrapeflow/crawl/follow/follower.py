"""Fetches the documents that workers ask for, and gives them their tasks again.

Under `skip_stored` a task first comes back with the values by which the writer knows its stored records.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.follow.documents import LinkedDocuments
from scrapeflow.crawl.session import Session
from scrapeflow.plan.accounting import Waiting
from scrapeflow.plan.window import Rank, Window
from scrapeflow.workers.pool import available_cores
from scrapeflow.workers.task import Outcome, Task

_TASKS_UNDER_WAY = max(8, 3 * available_cores())
_FEWEST_RECORDS_PER_TASK = 16
_MOST_RECORDS_PER_TASK = 256
_MOST_TASKS_PER_LISTING = 64
"""Each of them parses the listing again."""
_POLL_SECONDS = 0.005

KeepUnchanged = Callable[[str, Mapping[str, Sequence[Any]]], set[int]]
"""`Writer.keep_unchanged`, after the name of a block of `pages`."""
Outcomes = Callable[[Iterator[Task | None]], Iterator[tuple[Task, Outcome]]]


@dataclass(eq=False)
class _Job:
    """A task on its round: at a worker, then with `unrequested` links, then with `responses` to wait for.

    Then it goes to a worker again, until it comes back with an `outcome` that wants nothing more.
    """

    task: Task
    waiting: list[Waiting] = field(default_factory=list)
    """The records that lack a document."""
    unrequested: list[Request] = field(default_factory=list)
    most_records: int | None = None
    """For a part of a task that was split."""
    responses: dict[Request, Future[Document]] = field(default_factory=dict)
    is_at_worker: bool = False
    outcome: Outcome | None = None

    @property
    def is_ready_for_worker(self) -> bool:
        return not (self.is_at_worker or self.outcome) and all(map(Future.done, self.responses.values()))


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
        self._most_jobs = 1 if session.has_budget or records_wanted() is not None else _TASKS_UNDER_WAY
        self._jobs: deque[_Job] = deque()
        self._at_workers: deque[_Job] = deque()
        self._documents = LinkedDocuments(session, report)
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
                job.waiting, job.unrequested = outcome.waiting, outcome.wanted
            else:
                outcome.unchanged = job.task.window.unchanged_count if job.task.window else 0
                job.outcome, job.task = outcome, replace(job.task, attached={})
            while self._jobs and (first := self._jobs[0]).outcome:
                self._jobs.popleft()
                yield first.task, first.outcome
        if self._documents.listings:
            self._documents.listings.finish()

    def _tasks(self, fresh: Iterator[Task | None]) -> Iterator[Task | None]:
        """Jobs under way come before fresh tasks. A None makes the pool wait for an outcome."""
        has_more = True
        while (self._jobs or has_more) and self._records_wanted() != 0:
            has_more = has_more and self.cut_at is None
            listing_pages = self._documents.listings.advance() if self._documents.listings else []
            while job := next((job for job in islice(self._jobs, self._most_jobs) if job.unrequested), None):
                self._request_or_split(job)
            if job := self._next_for_worker():
                job.is_at_worker, job.task.limit = True, self._records_wanted()
                self._at_workers.append(job)
                yield job.task
            elif has_more and len(self._jobs) < self._most_jobs:
                try:
                    task = next(fresh)
                except StopIteration:
                    has_more = False
                    continue
                if task is None:
                    yield None
                else:
                    self._jobs.append(_Job(task))
            elif self._at_workers:
                yield None
            else:
                self._wait_for_responses(listing_pages)

    def _wait_for_responses(self, listing_pages: list[Future[Document]]) -> None:
        if listing_pages:
            wait(listing_pages, _POLL_SECONDS, FIRST_COMPLETED)
        elif responses := next((job.responses for job in self._jobs if job.responses), None):
            # A whole listing is not waited for, since it gets on only while `_tasks` runs.
            documents = [response for request, response in responses.items() if not request.listing]
            wait(documents, _POLL_SECONDS if self._most_jobs > 1 else None)

    def _next_for_worker(self) -> _Job | None:
        """The first job whose documents have all come, with these attached to its task."""
        job = next((job for job in islice(self._jobs, self._most_jobs) if job.is_ready_for_worker), None)
        if job is None:
            return None
        if job.responses and self._documents.listings and self._documents.listings.is_cut_short:
            self._cut(job)
            return self._jobs[0]
        for request, response in job.responses.items():
            job.task.attached[request] = self._documents.receive(request, response)
        job.responses = {}
        return job

    def _request_or_split(self, job: _Job) -> None:
        new = [request for request in job.unrequested if request not in self._documents]
        if len(job.waiting) > (size := self._records_per_job(job, new)):
            self._split(job, size)
        elif len(new) > self._session.requests_left:
            self._cut(job)
        else:
            job.responses = {
                request: self._documents.request(request, job.task) for request in job.unrequested
            }
            job.unrequested = []

    def _records_per_job(self, job: _Job, new: list[Request]) -> int:
        """Few enough for their documents to fit in memory, and in the budget. `new` would have to be sent."""
        share = max(_FEWEST_RECORDS_PER_TASK, len(job.waiting) // _MOST_TASKS_PER_LISTING)
        size = job.most_records or min(share, _MOST_RECORDS_PER_TASK)
        size = min(size, self._records_wanted() or size)
        if any(request.listing for request in new):
            # Nothing says how many requests and bytes a listing will take.
            size = min(size, 1 if self._session.has_budget else _FEWEST_RECORDS_PER_TASK)
        if len(new) * self._levels > self._session.requests_left:
            size = min(size, (len(job.waiting) + 1) // 2)
        return size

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
            requests = list(dict.fromkeys(record.request for record in own))
            task = _within(job.task, replace(window, start=start, end=end))
            self._jobs.insert(at + number, _Job(task, own, requests, size))

    def _cut(self, job: _Job) -> None:
        """Ends the run before the first record that the budget can't complete."""
        unread = sum(len(later.waiting) for later in self._jobs)
        self._report.cut_short, self._report.end_is_proven = True, False
        self._report.skipped += unread
        self._report.notes["records that max_requests left unread"] += unread
        self.cut_at = job.waiting[0].rank
        self._jobs.clear()
        self._jobs.append(_Job(_within(job.task, replace(job.task.window or Window(), end=self.cut_at))))


def _within(task: Task, window: Window) -> Task:
    inputs = [item for item in task.inputs if window.touches(item.number)]
    return replace(task, inputs=inputs, window=window, attached=dict(task.attached))
