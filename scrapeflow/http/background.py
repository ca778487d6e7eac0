"""The client in a thread of its own, so that fetching goes on while the run parses and writes."""

import asyncio
import os
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.client import Client

_POLL_SECONDS = 0.003
_running: set["BackgroundClient"] = set()


class BackgroundClient:
    def __init__(self, access: Access) -> None:
        async def open_client() -> Client:
            return Client(access)

        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(thread_name_prefix="scrapeflow-dns"))
        self._thread = threading.Thread(target=self._loop.run_forever, name="scrapeflow-http", daemon=True)
        self._forked = threading.Event()
        self._submitted: deque[tuple[Request, bool, Future[Document]]] = deque()
        self._fetching: dict[asyncio.Task[Document], Future[Document]] = {}
        self._is_scheduled, self._busy_above = False, 3 * access.http.concurrency
        self._thread.start()
        try:
            self._client = asyncio.run_coroutine_threadsafe(open_client(), self._loop).result()
        except BaseException:
            self._stop()
            raise
        _running.add(self)

    def submit(self, request: Request, is_login: bool) -> Future[Document]:
        self._submitted.append((request, is_login, future := Future[Document]()))
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon_threadsafe(self._start_submitted)
        return future

    def _start_submitted(self) -> None:
        """While many requests are under way, the loop polls for new ones, since waking it is slow."""
        self._is_scheduled, has_started = False, False
        while self._submitted:
            request, is_login, future = self._submitted.popleft()
            task = self._loop.create_task(self._client.fetch(request, is_login))
            self._fetching[task], has_started = future, True
            task.add_done_callback(self._set_result)
        if has_started and len(self._fetching) > self._busy_above:
            self._is_scheduled = True
            self._loop.call_later(_POLL_SECONDS, self._start_submitted)

    def _set_result(self, task: asyncio.Task[Document]) -> None:
        future = self._fetching.pop(task)
        if task.cancelled():
            future.cancel()
        elif error := task.exception():
            future.set_exception(error)
        else:
            future.set_result(task.result())

    def host_refusal(self, request: Request) -> BadValue | None:
        try:
            self._client.check_host(request)
        except BadValue as fault:
            return fault if fault.code in REFUSALS else None
        return None

    def refusal(self, request: Request) -> BadValue | None:
        refusal = self.host_refusal(request)
        return refusal or asyncio.run_coroutine_threadsafe(self._client.refusal(request), self._loop).result()

    def close(self) -> None:
        _running.discard(self)
        try:
            asyncio.run_coroutine_threadsafe(self._cancel_and_close(), self._loop).result()
        finally:
            self._stop()

    async def _cancel_and_close(self) -> None:
        self._submitted.clear()
        requests = [task for task in asyncio.all_tasks() if _is_request(task)]
        for task in requests:
            task.cancel()
        await asyncio.gather(*requests, return_exceptions=True)
        await self._client.close()

    def _stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def hold_for_fork(self) -> None:
        """Stop the thread between two steps, where it holds no lock that a child process could need."""
        if threading.current_thread() is self._thread:
            return
        held, forked = threading.Event(), threading.Event()

        def hold() -> None:
            held.set()
            forked.wait()

        self._forked = forked
        self._loop.call_soon_threadsafe(hold)
        held.wait()

    def release_after_fork(self) -> None:
        self._forked.set()


def _is_request(task: asyncio.Task[object]) -> bool:
    """Playwright's own tasks must live until it is closed."""
    return getattr(task.get_coro(), "__qualname__", "").startswith(("Client.", "Renderer."))


def _hold_all() -> None:
    for client in list(_running):
        client.hold_for_fork()


def _release_all() -> None:
    for client in list(_running):
        client.release_after_fork()


# Later hooks run first. ThreadPoolExecutor's takes a lock that DNS look-ups need, so it is imported above.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_running.clear)
