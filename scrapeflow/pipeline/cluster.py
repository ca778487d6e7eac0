"""The workers of a Dask cluster."""

import os
import pickle
import re
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import scrapeflow
from scrapeflow.config.model import Choice, Config
from scrapeflow.core.errors import RunError, missing_extra
from scrapeflow.core.options import changed
from scrapeflow.pipeline.program import Program
from scrapeflow.pipeline.task import Outcome, Task, Unread, WorkerLost
from scrapeflow.pipeline.worker import Worker, watchdog
from scrapeflow.sources.source import is_remote

try:
    import cloudpickle
    import distributed
except ImportError:
    raise missing_extra("--cluster", "cluster") from None

_SECONDS_WITHOUT_WORKERS = 60
_ONE_TASK_AT_A_TIME = threading.Lock()
_workers: dict[str, Worker] = {}
"""On a Dask worker: that of each run, by its name."""


class _Setup(distributed.WorkerPlugin):
    """Takes a run's config and files to every worker, also to one that joins or restarts later."""

    def __init__(self, name: str, worker: Worker) -> None:
        self.name = name
        # The database's password has no business on the cluster.
        config = replace(worker.program.config, writer=Choice("nop", {}))
        self._version = scrapeflow.__version__
        self._files = {path: _content(path) for path in _files_of(config)}
        self._config, self._encoder = cloudpickle.dumps(config), cloudpickle.dumps(worker.encode)

    def setup(self, worker: Any) -> None:
        if scrapeflow.__version__ != self._version:
            raise RunError(f"a worker has scrapeflow {scrapeflow.__version__}, not {self._version}")
        root = os.path.join(worker.local_directory, self.name)
        for path, content in self._files.items():
            os.makedirs(os.path.dirname(_under(root, path)), exist_ok=True)
            with open(_under(root, path), "wb") as file:
                file.write(content)
        program = Program(_moved(pickle.loads(self._config), root))
        _workers[self.name] = Worker(program, pickle.loads(self._encoder))

    def teardown(self, worker: Any) -> None:
        import shutil

        _workers.pop(self.name, None)
        root = os.path.join(worker.local_directory, self.name)
        # The next run may bring another version of these modules.
        for name, module in list(sys.modules.items()):
            if (getattr(module, "__file__", None) or "").startswith(root):
                del sys.modules[name]
        sys.path[:] = [folder for folder in sys.path if not folder.startswith(root)]
        shutil.rmtree(root, ignore_errors=True)


def _work(name: str, task: bytes, seconds: float) -> Outcome:
    with _ONE_TASK_AT_A_TIME, watchdog(seconds):
        return _workers[name](pickle.loads(task))


class Cluster:
    """Dask runs a task again when its worker dies; only outcomes that reach us are written, each once."""

    def __init__(self, address: str, worker: Worker, seconds: float) -> None:
        self._address, self._worker, self._seconds = address, worker, seconds
        self._name = f"scrapeflow-{uuid.uuid4().hex}"
        try:
            self._client = distributed.Client(address, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            raise RunError(f"can't reach the Dask scheduler at {address}: {error}") from error
        try:
            self._client.register_plugin(_Setup(self._name, worker))
        except Exception as error:
            self.close()
            raise RunError(
                f"the cluster can't take the job; is scrapeflow installed on it? {error}"
            ) from error
        self.count = max(len(self._client.nthreads()), 2)

    def submit(self, task: Task) -> Any:
        plan = self._worker.program.plan(task.reader)
        # Workers read remote files themselves, but can't see this machine's.
        inputs = [
            self._worker.read(item, plan) if isinstance(item, Unread) and not is_remote(item.path) else item
            for item in task.inputs
        ]
        message = pickle.dumps(replace(task, inputs=inputs), pickle.HIGHEST_PROTOCOL)
        return self._client.submit(_work, self._name, message, self._seconds, pure=False)

    def result(self, ticket: Any) -> Outcome:
        last_seen = time.monotonic()
        try:
            while True:
                with suppress(TimeoutError):
                    outcome: Outcome = ticket.result(timeout=5)
                    return outcome
                if self._client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > _SECONDS_WITHOUT_WORKERS:
                    raise RunError(f"the cluster at {self._address} has no workers")
        except distributed.KilledWorker:
            raise WorkerLost("it killed each worker that tried it") from None
        except RunError:
            raise
        except Exception as error:
            raise RunError(
                f"the cluster at {self._address} failed: {type(error).__name__}: {error}"
            ) from error

    def close(self) -> None:
        with suppress(Exception):
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._name)
        self._client.close()


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _files_of(config: Config) -> set[str]:
    """The code and patterns that the config names, and the modules beside that code which it imported."""
    types = [choice.type for choice in (config.reader, config.result) if choice]
    named = set()
    for text in _texts_in([config.settings.plugins, types, config.block]):
        file = re.fullmatch(r"pattern-file:(.+)|(.+\.py)(?::[\w.]+)?", text)
        if file and os.path.isfile(path := os.path.abspath(os.path.join(config.folder, file[1] or file[2]))):
            named.add(path)
    folders = {os.path.dirname(path) for path in named if path.endswith(".py")}
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__file__", None) or ""
        is_beside = any(path.startswith(os.path.join(folder, name.partition(".")[0])) for folder in folders)
        if is_beside and path.endswith(".py") and name.partition(".")[0] != "scrapeflow":
            named.add(path)
    return named


def _under(root: str, path: str) -> str:
    return os.path.join(root, os.path.splitdrive(path)[1].lstrip("/\\"))


def _moved(config: Config, root: str) -> Config:
    """The config with its files where a worker has put them."""

    def move(name: Any) -> Any:
        return _under(root, name) if isinstance(name, str) and os.path.isabs(name) else name

    reader, result = (
        choice and replace(choice, type=move(choice.type)) for choice in (config.reader, config.result)
    )
    settings = changed(config.settings, plugins=list(map(move, config.settings.plugins)))
    return replace(
        config, folder=_under(root, config.folder), settings=settings, reader=reader, result=result
    )
