"""The lock on a SQLite file, and the draft in which a new one is made."""

import os
from contextlib import suppress
from pathlib import Path

from scrapeflow.core.errors import RunError
from scrapeflow.writers.file_lock import FileLock
from scrapeflow.writers.staged_file import hidden_beside, sync_folder_of

COMPANIONS = ("-journal", "-wal", "-shm")
"""What SQLite adds to a database's name for the files that it keeps beside it."""


class DatabaseFile:
    """Keeps other runs out, between checkpoints too, and shows a new file only once it is whole."""

    def __init__(self, path: str) -> None:
        self._label = path
        self._path = self._written = os.path.realpath(path)
        self._draft_path = hidden_beside(self._path, "draft")
        self._lock = FileLock(hidden_beside(self._path, "lock"))
        self._new_folders: list[Path] = []
        self.is_new = False

    def acquire(self, wait: float, *, draft: bool) -> str:
        """The path to connect to. A draft becomes the file at its first commit, which must be its last."""
        self._new_folders = [folder for folder in Path(self._path).parents if not folder.exists()]
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        if not self._lock.acquire(wait):
            raise RunError(
                f"{self._label} is still locked by another run after {wait:g} s; "
                "wait longer with ?timeout=SECONDS in the URL"
            )
        _remove(self._draft_path)
        self.is_new = not os.path.exists(self._path)
        if self.is_new:
            # SQLite would replay what a deleted database left behind into ours.
            _remove(self._path)
            self._written = self._draft_path if draft else self._path
        return self._written

    def keep(self) -> None:
        """Call after a commit; after the last, once the connection is closed, or Windows won't rename."""
        if self._written != self._path:
            if os.path.exists(self._path):
                raise RunError(f"another program made {self._label} during this run; run it again")
            os.rename(self._written, self._path)
            self._written = self._path
            sync_folder_of(self._path)
        self.is_new = False

    def release(self) -> None:
        """Call once the connection is closed."""
        if self._written == self._draft_path or (self.is_new and _is_empty(self._path)):
            _remove(self._written)
        self._lock.release()
        with suppress(OSError):
            for folder in self._new_folders:
                folder.rmdir()


def _is_empty(path: str) -> bool:
    return os.path.exists(path) and not os.path.getsize(path)


def _remove(database: str) -> None:
    for suffix in (*COMPANIONS, ""):
        with suppress(FileNotFoundError):
            os.unlink(database + suffix)
