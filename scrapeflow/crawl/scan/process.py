"""Runs the scans of a run's pages in a process of their own.

A crash or a hang in that process makes one page bad. It is not one of the workers, so that a chain of links
never waits for them.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import plain
from scrapeflow.crawl.scan.result import Scan
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.workers.processes import Processes
from scrapeflow.workers.task import NoWorkers, WorkerLost
from scrapeflow.workers.time_limits import alarm

_BATCH_PAGES = 12
_BATCH_BYTES = 300_000


class ScanTask(Protocol):
    """A document, and what to look for in it. It must pickle."""

    def scan(self, checked: CheckedConfig) -> Scan: ...


@dataclass(frozen=True)
class _Scanner:
    checked: CheckedConfig

    def __call__(self, tasks: list[ScanTask]) -> list[Scan | BadValue]:
        return list(map(self._scan, tasks))

    def _scan(self, task: ScanTask) -> Scan | BadValue:
        try:
            return task.scan(self.checked)
        except Exception as error:
            fault = BadValue.of(error, "bad_input")
            fault.value = plain(fault.value)
            return fault


@dataclass(slots=True)
class _Batch:
    tasks: list[ScanTask] = field(default_factory=list)
    size: int = 0
    ticket: Any = None
    results: list[Scan | BadValue] | None = None


Ticket = tuple[_Batch, int]


class ScanProcess:
    """While the process is busy, tasks are gathered, since a message costs more than a small page's scan."""

    def __init__(self, checked: CheckedConfig, *, in_this_process: bool) -> None:
        self._scanner = _Scanner(checked)
        self._seconds = checked.config.settings.effective_limits.seconds
        self._process: Processes | None = None
        self._unsent, self._last_sent = _Batch(), _Batch(results=[])
        if not in_this_process:
            with suppress(NoWorkers):
                self._process = Processes(self._scanner, 1, self._seconds)

    def submit(self, task: ScanTask, size: int) -> Ticket:
        batch = self._unsent
        batch.tasks.append(task)
        batch.size += size
        is_full = len(batch.tasks) >= _BATCH_PAGES or batch.size >= _BATCH_BYTES
        if is_full or self._last_sent.results is not None or self._process is None:
            self._send()
        return batch, len(batch.tasks) - 1

    def _send(self) -> None:
        self._last_sent, self._unsent = self._unsent, _Batch()
        self._last_sent.ticket = self._process and self._process.submit(self._last_sent.tasks)

    def result(self, ticket: Ticket) -> Scan | BadValue:
        batch, position = ticket
        if batch is self._unsent:
            self._send()
        if batch.results is None:
            batch.results = self._results(batch.tasks, batch.ticket)
            if batch is self._last_sent and self._unsent.tasks:
                self._send()
        return batch.results[position]

    def _results(
        self, tasks: list[ScanTask], ticket: Any, *, may_retry: bool = True
    ) -> list[Scan | BadValue]:
        try:
            if self._process:
                return list(self._process.result(ticket))
            with alarm(self._seconds):
                return self._scanner(tasks)
        except WorkerLost as lost:
            # Each is tried alone, to find the one at fault. A crash may also have come from outside.
            if not (self._process and may_retry) or (lost.timed_out and len(tasks) == 1):
                return [lost.fault(self._seconds)]
            alone = (self._results([task], self._process.submit([task]), may_retry=False) for task in tasks)
            return [result for (result,) in alone]

    def close(self) -> None:
        if self._process:
            self._process.close()
