"""The workers of a Dask cluster."""

import pickle
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scrapeflow.core.errors import ConfigError, RunError, missing_extra
from scrapeflow.sources.source import is_remote
from scrapeflow.workers.task import Outcome, Task, Unread, WorkerLost
from scrapeflow.workers.time_limits import watchdog
from scrapeflow.workers.worker import Worker

try:
    import distributed

    from scrapeflow.workers.cluster.bundle import Bundle, BundleInstaller
except ImportError:
    raise missing_extra("--cluster", "cluster") from None

_SECONDS_WITHOUT_WORKERS = 60
_SECONDS_BETWEEN_COUNTS = 5
_ONE_TASK_AT_A_TIME = threading.Lock()
_installer = BundleInstaller()


def _work(message: bytes, seconds: float) -> bytes:
    """Each task brings the whole job. A WorkerPlugin would outlive a run that is killed."""
    bundle, task = pickle.loads(message)
    with _ONE_TASK_AT_A_TIME:
        try:
            worker = _installer.worker_for(bundle, task, distributed.get_worker().local_directory)
        except ConfigError as error:
            raise RunError(f"a worker can't take the job: {error}") from None
        with watchdog(seconds):
            return pickle.dumps(worker(task), pickle.HIGHEST_PROTOCOL)


class Cluster:
    """Dask runs a task again when its worker dies; only outcomes that reach us are written, each once."""

    def __init__(self, address: str, worker: Worker, seconds: float) -> None:
        self._address, self._worker, self._seconds = address, worker, seconds
        self._bundle = Bundle(worker)
        self._tickets: set[Any] = set()
        try:
            self._client = distributed.Client(address, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            raise RunError(f"can't reach the Dask scheduler at {address}: {error}") from error
        self._count_workers()

    def _count_workers(self) -> int:
        """A cluster may grow while it has work."""
        present = len(self._client.nthreads())
        self.count, self._counted_at = max(present, 2), time.monotonic()
        return present

    def submit(self, task: Task) -> Any:
        plan = self._worker.plan_of(task)
        # Workers read remote files themselves, but can't see this machine's.
        inputs = [
            self._worker.read(item, plan) if isinstance(item, Unread) and not is_remote(item.path) else item
            for item in task.inputs
        ]
        message = pickle.dumps((self._bundle, replace(task, inputs=inputs)), pickle.HIGHEST_PROTOCOL)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            ticket = self._client.submit(_work, message, self._seconds, pure=False)
        self._tickets.add(ticket)
        return ticket

    def result(self, ticket: Any) -> Outcome:
        self._tickets.remove(ticket)
        try:
            self._wait_for(ticket)
            with suppress(distributed.KilledWorker):
                outcome: Outcome = pickle.loads(ticket.result())
                return outcome
            # Dask blames a death on every task that the worker had, so the search for the culprit needs calm.
            for other in self._tickets:
                self._wait_for(other)
        except RunError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
            raise RunError(f"the cluster at {self._address} failed: {cause}") from error
        raise WorkerLost(f"each worker that tried it died, or was ended after {self._seconds:g} s")

    def _wait_for(self, ticket: Any) -> None:
        """A time limit on `result` would hold for the transfer too, which would then start again."""
        last_seen = time.monotonic()
        while True:
            if time.monotonic() - self._counted_at >= _SECONDS_BETWEEN_COUNTS and self._count_workers():
                last_seen = time.monotonic()
            if time.monotonic() - last_seen > _SECONDS_WITHOUT_WORKERS:
                raise RunError(f"the cluster at {self._address} has no workers")
            with suppress(TimeoutError):
                ticket.exception(timeout=1)
                return

    def close(self) -> None:
        self._client.close()
