"""Makes runs on one file take turns."""

import math
import os
import sys
import time
from contextlib import suppress


class FileLock:
    """A lock file that exists while a run holds it. The system frees the lock of a run that is killed."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor: int | None = None

    @property
    def is_held(self) -> bool:
        return self._descriptor is not None

    def acquire(self, seconds: float = math.inf) -> bool:
        deadline = time.monotonic() + seconds
        while not self._try() and time.monotonic() < deadline:
            time.sleep(0.02)
        return self.is_held

    def _try(self) -> bool:
        try:
            descriptor = os.open(self._path, os.O_CREAT | os.O_RDWR, 0o666)
        except PermissionError:
            # It may be another user's. Only NFS insists that a locked file be writable.
            descriptor = os.open(self._path, os.O_CREAT | os.O_RDONLY, 0o666)
        try:
            _lock(descriptor)
            # The run before us removes the file as it ends, and another may have made a new one.
            if os.path.samestat(os.fstat(descriptor), os.stat(self._path)):
                self._descriptor = descriptor
        except (BlockingIOError, PermissionError, FileNotFoundError):
            pass
        finally:
            if not self.is_held:
                os.close(descriptor)
        return self.is_held

    def release(self) -> None:
        if self._descriptor is None:
            return
        # On POSIX the file must go while it is locked; Windows removes only a file that nobody has open.
        if sys.platform != "win32":
            self._remove()
        os.close(self._descriptor)
        self._descriptor = None
        if sys.platform == "win32":
            self._remove()

    def _remove(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
