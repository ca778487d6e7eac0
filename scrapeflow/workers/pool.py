"""Runs tasks here or on workers, and gives their outcomes in order."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import FunctionType
from typing import Any, Protocol

from scrapeflow.core.document import Document
from scrapeflow.core.errors import RunError
from scrapeflow.core.secrets import redact
from scrapeflow.sources.source import readable
from scrapeflow.workers.task import NoWorkers, Outcome, Task, Unread, WorkerLost
from scrapeflow.workers.time_limits import alarm
from scrapeflow.workers.worker import Worker

# Workers cost about this much to start, so a job gets them once it has taken as long, or clearly will.
_SECONDS_WITHOUT_WORKERS = 0.04
_BYTES_WITHOUT_WORKERS = 2_000_000
_TASKS_IN_FLIGHT_PER_WORKER = 3


class Workers(Protocol):
    count: int

    def submit(self, task: Task) -> Any: ...
    def result(self, ticket: Any) -> Outcome:
        """Raises WorkerLost if the task took its worker down."""

    def close(self) -> None: ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _work_on(work: Worker, task: Task) -> Outcome:
    return work(task)


def _input_names(task: Task) -> str:
    names = (readable(item.path) if isinstance(item, Unread) else item.source for item in task.inputs)
    return " or ".join(dict.fromkeys(names))


def _naming_inputs(task: Task) -> Callable[[Worker, Task], Outcome]:
    """After a native crash only faulthandler can speak, and it prints only the names on the stack."""
    label = redact(f"<the crash came while reading {_input_names(task)}>")
    return FunctionType(_work_on.__code__.replace(co_name=label), globals())


class Pool:
    """`seconds` is the most that a task may take; `size` is that of all the inputs, as far as it is known.

    With `isolates`, even a small job runs in workers, so that a crash is one input's fault.
    """

    def __init__(
        self,
        work: Worker,
        jobs: int | None,
        seconds: float,
        size: int = 0,
        cluster: str | None = None,
        *,
        isolates: bool = False,
    ) -> None:
        if work.checked.keeps_state:
            jobs, cluster = 1, None
        self._work = work
        self._jobs = jobs or available_cores()
        self._are_jobs_chosen = jobs is not None
        self._seconds = seconds
        self._seconds_until_workers = (
            _SECONDS_WITHOUT_WORKERS if jobs is None and size < _BYTES_WITHOUT_WORKERS else 0
        )
        self._isolates = isolates and jobs is None
        self._workers: Workers | None = None
        if cluster:
            from scrapeflow.workers.cluster.dask import Cluster

            self._workers = Cluster(cluster, work, seconds)

    def outcomes(self, tasks: Iterator[Task | None]) -> Iterator[tuple[Task, Outcome]]:
        """A None among the tasks says that the next one depends on an outcome that is still to come."""
        pending: deque[tuple[Task, Any]] = deque()
        for task in tasks:
            if task and self._has_workers():
                pending.append((task, self._started().submit(task)))
            elif task:
                yield task, self._run_here(task)
            if pending and (
                task is None or len(pending) >= self._started().count * _TASKS_IN_FLIGHT_PER_WORKER
            ):
                yield self._finish(*pending.popleft())
        while pending:
            yield self._finish(*pending.popleft())

    def start_early(self) -> None:
        """For a run whose main process will grow: a worker that is forked later keeps a copy of it all."""
        from scrapeflow.workers.processes import Processes

        self._seconds_until_workers = 0
        if self._has_workers() and isinstance(self._workers, Processes):
            self._workers.start_all()

    def _has_workers(self) -> bool:
        if self._workers is None and (
            self._isolates or (self._jobs > 1 and self._seconds_until_workers <= 0)
        ):
            try:
                self._started()
            except NoWorkers:
                if self._are_jobs_chosen:
                    raise
                self._jobs, self._isolates = 1, False
        return self._workers is not None

    def _started(self) -> Workers:
        if self._workers is None:
            from scrapeflow.workers.processes import Processes

            self._workers = Processes(self._work, self._jobs, self._seconds)
        return self._workers

    def _run_here(self, task: Task) -> Outcome:
        started = time.perf_counter()
        try:
            with alarm(self._seconds):
                return _naming_inputs(task)(self._work, task)
        except WorkerLost as lost:
            if self._work.checked.keeps_state:
                cause = "a filter that keeps state can't be given its values again"
                raise RunError(f"{_input_names(task)}: {lost.fault(self._seconds)} ({cause})") from None
            return self._without_culprits(task, lost, self._work)
        finally:
            self._seconds_until_workers -= time.perf_counter() - started

    def _run_there(self, task: Task) -> Outcome:
        return self._started().result(self._started().submit(task))

    def _finish(self, task: Task, ticket: Any) -> tuple[Task, Outcome]:
        try:
            return task, self._started().result(ticket)
        except WorkerLost as lost:
            return task, self._without_culprits(task, lost, self._run_there)

    def _without_culprits(self, task: Task, lost: WorkerLost, run: Callable[[Task], Outcome]) -> Outcome:
        """Try each input alone; those that take a worker down are bad inputs, and the others are read."""
        for position, item in enumerate(task.inputs):
            try:
                # A crash may have come from outside, so it is tried again; a long wait is not repeated.
                if lost.timed_out and len(task.inputs) == 1:
                    raise lost
                self._run_there(replace(task, inputs=[item]))
            except WorkerLost as own:
                task.inputs[position] = self._as_bad_input(item, own)
        try:
            return run(task)
        except WorkerLost as again:
            raise RunError(
                f"workers keep dying, and no one input is the cause; {again.fault(self._seconds)}"
            ) from None

    def _as_bad_input(self, item: Document | Unread, lost: WorkerLost) -> Document:
        if isinstance(item, Unread):
            return Document(readable(item.path), number=item.number, fault=lost.fault(self._seconds))
        if item.is_part:
            # Rejecting the part would drop its many good records, and keep the rest of the input.
            raise RunError(f"{item.source}, from line {item.first_line}: {lost.fault(self._seconds)}")
        return replace(item, content=b"", fault=lost.fault(self._seconds))

    def close(self) -> None:
        if self._workers:
            self._workers.close()
