"""Keeps signals from interrupting a commit, so that a run always knows whether it has committed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_ENDING = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
_held: list[int] = []
_is_command = False


def handle_as_command() -> None:
    """For a process that ends with its run: each of these signals acts as Ctrl-C, unless it is ignored."""
    global _is_command
    _is_command = True
    for number in _ENDING:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def reset_in_worker() -> None:
    """A terminal signals the workers too, but the run decides when they end."""
    for number in _ENDING:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)


@contextmanager
def held(*, ends_run: bool = False) -> Iterator[None]:
    """Deliver signals after the block. Once a command's last commit is through, they are ignored."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A handler that was not set from Python can't be put back.
    numbers = [number for number in _ENDING if signal.getsignal(number) not in (None, signal.SIG_IGN)]
    handlers = {number: signal.signal(number, lambda caught, _: _held.append(caught)) for number in numbers}
    try:
        yield
        if ends_run and _is_command:
            handlers = dict.fromkeys(handlers, signal.SIG_IGN)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        caught, _held[:] = dict.fromkeys(_held), []
        for number in caught:
            signal.raise_signal(number)


def stop_if_signalled() -> None:
    """For a writer that waits inside its commit, at a point where it is certain that nothing is committed."""
    if _held:
        raise KeyboardInterrupt
