"""This process's own Saxon process, and what it may reach."""

import atexit
import os
import pickle
import re
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from scrapeflow.core.errors import BadValue, ConfigError, did_you_mean, missing_extra
from scrapeflow.xquery import server

ALLOW = "SCRAPEFLOW_XQUERY_ALLOW"
_PROTOCOLS = {"files": ["file"], "network": ["http", "https"], "environment": []}
# Saxon's heap grows with what it has read, so after this much a new process takes over.
_MOST_GARBAGE = 50_000_000
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "TZ")
_STOPPED = "Saxon stopped; the query may have run out of memory"
_NO_START = (
    "Saxon did not start; it reserves 32 GB of address space, which a limit such as ulimit -v may deny"
)


class Saxon:
    def __init__(self, allowed: frozenset[str]) -> None:
        self.allowed = allowed
        self._unused: list[int] = []
        """The documents to forget, with the next request."""
        self.garbage = 0
        """The characters of the documents that it has been told to forget."""
        sees_environment = "environment" in allowed
        self._exit_pipe = os.pipe() if os.name == "posix" else ()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", "utf8", server.__file__],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=self._exit_pipe[:1],
            env={k: v for k, v in os.environ.items() if sees_environment or k in _NEEDED_TO_START},
        )
        protocols = ",".join(protocol for name in allowed for protocol in _PROTOCOLS[name])
        self._has_answered = False
        self._send((sys.path, next(iter(self._exit_pipe), None), protocols, sees_environment))

    def release(self, key: int, size: int) -> None:
        self._unused.append(key)
        self.garbage += size

    def _send(self, message: object) -> None:
        # Without a buffer, a fork holds no half of a request that closing the pipe would send.
        rest = memoryview(pickle.dumps(message))
        while rest:
            rest = rest[self._process.stdin.write(rest) :]

    def _receive(self, size: int) -> bytes:
        pieces = []
        while size:
            pieces.append(self._process.stdout.read(min(size, 1 << 16)))
            if not pieces[-1]:
                raise EOFError
            size -= len(pieces[-1])
        return b"".join(pieces)

    def ask(self, method: str, *arguments: Any) -> Any:
        """Call a method of the Server; BadValue if it fails."""
        unused = [self._unused.pop() for _ in range(len(self._unused))]
        try:
            self._send((unused, method, arguments))
            succeeded, answer = pickle.loads(self._receive(int.from_bytes(self._receive(8))))
        except BaseException as error:
            # An answer that comes later would be taken for that of the next request.
            stop()
            if not isinstance(error, OSError | EOFError):
                raise
            raise (BadValue(_STOPPED, "bad_path") if self._has_answered else ConfigError(_NO_START)) from None
        self._has_answered = True
        if not succeeded:
            raise BadValue(_explained(answer), "bad_path")
        return answer

    def close(self, *, is_ours: bool) -> None:
        self._process.stdin.close()
        self._process.stdout.close()
        for end in self._exit_pipe:
            os.close(end)
        if is_ours:
            self._process.kill()
        # In a fork this returns at once: the process is not its child.
        self._process.wait()


lock = threading.RLock()
"""Held for each exchange with Saxon."""
_running: Saxon | None = None


def current() -> Saxon:
    global _running
    allowed = frozenset(re.findall(r"[^,\s]+", os.environ.get(ALLOW, "").lower()))
    if _running and (_running.allowed != allowed or _running.garbage > _MOST_GARBAGE):
        stop()
    if _running is None:
        for name in allowed - _PROTOCOLS.keys():
            raise ConfigError(f'{ALLOW}: unknown access "{name}"{did_you_mean(name, _PROTOCOLS)}')
        if find_spec("saxonche") is None:
            raise missing_extra("this expression", "xquery")
        _running = Saxon(allowed)
    return _running


def stop(*, is_ours: bool = True) -> None:
    global _running
    running, _running = _running, None
    if running:
        with suppress(OSError):
            running.close(is_ours=is_ours)


def _reset_after_fork() -> None:
    global lock
    lock = threading.RLock()
    stop(is_ours=False)


atexit.register(stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)


def _explained(message: str) -> str:
    """Saxon's message, without the places in the text that we wrap around a query."""
    if "$sealed-form" in message:
        return (
            "this expression can't look inside a form(); follow it, or in `scrapeflow query` assign it "
            "and read it in a later step: -e 'request := form(…)' -e '$request?url'"
        )
    message = re.sub(
        r"(?s)Incorrect syntax for native (regular expression): (.*?) near index.*", r"bad \1: \2", message
    )
    line = re.search(r"on line (\d+)", message)
    message = re.sub(r"^\s*[\w ]*[Ee]rror on line \d+[^\n]*\n", "", message)
    if coded := re.search(r"(?s)\b([A-Z]{4}\d{4})\s+(.*)", message):
        message = f"{coded[2]} ({coded[1]})"
    message = re.sub(r"Q\{(?:urn:scrapeflow|http://www.w3.org/2005/xpath-functions)\}|\bsf:", "", message)
    message = re.sub(r" before \.\.\.(?=\), ','\), '\]'\) \}).*\}", "", " ".join(message.split()))
    message = re.sub(r"\)\)\), ','\), '\]'\) \}", "", message.replace("token ) (", "end of the expression ("))
    if re.search(r"has been prohibited|access is not allowed|marked not available|been disallowed", message):
        message += f"; queries reach no files and no network unless {ALLOW} names them"
    return f"line {line[1]}: {message}" if line and line[1] != "1" else message
