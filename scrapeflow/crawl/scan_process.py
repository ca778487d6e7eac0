"""Runs the scans of a run's pages in a process of their own.

A crash or a hang in that process makes one page bad. It is not one of the workers, so that a chain of links
never waits for them.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import plain
from scrapeflow.crawl.scan import Scan
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.workers.processes import Processes
from scrapeflow.workers.task import NoWorkers, WorkerLost
from scrapeflow.workers.time_limits import alarm


class ScanTask(Protocol):
    """A document, and what to look for in it. It must pickle."""

    def scan(self, config: CheckedConfig) -> Scan: ...


@dataclass(frozen=True)
class _Scanner:
    config: CheckedConfig

    def __call__(self, task: ScanTask) -> Scan | BadValue:
        try:
            return task.scan(self.config)
        except Exception as error:
            fault = BadValue.of(error, "bad_input")
            fault.value = plain(fault.value)
            return fault


class ScanProcess:
    def __init__(self, config: CheckedConfig, *, in_this_process: bool) -> None:
        self._scanner = _Scanner(config)
        self._seconds = config.config.settings.effective_limits.seconds
        self._process: Processes | None = None
        if not in_this_process:
            with suppress(NoWorkers):
                self._process = Processes(self._scanner, 1, self._seconds)

    def submit(self, task: ScanTask) -> Any:
        """Gives the ticket for `result`."""
        return self._process and self._process.submit(task)

    def result(self, task: ScanTask, ticket: Any) -> Scan | BadValue:
        result: Scan | BadValue
        try:
            if self._process is None:
                with alarm(self._seconds):
                    return self._scanner(task)
            try:
                result = self._process.result(ticket)
            except WorkerLost as lost:
                if lost.timed_out:
                    raise
                # The crash may have come from outside.
                result = self._process.result(self._process.submit(task))
        except WorkerLost as lost:
            result = lost.fault(self._seconds)
        except BadValue as fault:
            result = fault
        return result

    def close(self) -> None:
        if self._process:
            self._process.close()
