"""Three ways to stop a task that takes too long, for three places where tasks run."""

import faulthandler
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from scrapeflow.workers.task import WorkerLost

TIMED_OUT_STATUSES = (1, -14)
"""Of a process that `watchdog` or SIGALRM has ended."""
_HAS_ALARM = hasattr(signal, "SIGALRM")


class _TimeIsUp(BaseException):
    """Not an Exception, so that it is not taken for one value's fault."""


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """In the main process: raises WorkerLost, where the system and the host program let us use SIGALRM."""
    is_ours = _HAS_ALARM and threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGALRM) != signal.SIG_DFL:
        yield
        return

    def ring(*_: object) -> None:
        raise _TimeIsUp

    try:
        with _timer(seconds, ring):
            yield
    except _TimeIsUp:
        raise WorkerLost("", timed_out=True) from None


def fatal_alarm(seconds: float) -> AbstractContextManager[None]:
    """In a worker process: ends it as `watchdog` does, but without starting a thread for each task."""
    return _timer(seconds, signal.SIG_DFL) if _HAS_ALARM else watchdog(seconds)


@contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """In any thread: ends the process. It needs no GIL, so it also ends a loop in native code."""
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


@contextmanager
def _timer(seconds: float, handler: Any) -> Iterator[None]:
    signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
