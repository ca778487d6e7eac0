"""One folder of downloads.

A run keeps its files in a hidden folder of its own inside, until it commits. The hidden file `.downloads`
has lines of JSON, `{"format": 1, "url": DIGEST, "name", "size", "headers"}`; the last for a URL counts.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any

from scrapeflow.core.downloads import StoredFile
from scrapeflow.writers.file_lock import FileLock
from scrapeflow.writers.staged_file import sync_folder_of

_INDEX = ".downloads"
_STAGING = ".staged-"
_is_name = re.compile(r"[0-9a-f]+\.\w+").fullmatch


class Folder:
    def __init__(self, path: str) -> None:
        self.path = os.path.expanduser(path)
        self._entries = self._read_index()
        self._new_entries: list[dict[str, Any]] = []
        self._staged: set[str] = set()
        self._published: list[str] = []
        self._staging: str | None = None
        self._lock: FileLock | None = None
        self._made: list[str] = []
        """The folders that this run has made, innermost first."""

    def _read_index(self) -> dict[str, dict[str, Any]]:
        """A line that is lost or damaged only costs a download."""
        entries = {}
        with suppress(OSError), open(os.path.join(self.path, _INDEX), "rb") as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if entry["format"] == 1 and _is_name(entry["name"]):
                        entries[entry["url"]] = entry
        return entries

    def path_of(self, name: str) -> str:
        return os.path.join(self.path, name).replace(os.sep, "/")

    def _has(self, name: str, size: int) -> bool:
        with suppress(OSError):
            return name in self._staged or os.path.getsize(self.path_of(name)) == size
        return False

    def stored(self, url: str) -> StoredFile | None:
        entry = self._entries.get(_digest(url))
        if entry and self._has(entry["name"], entry["size"]):
            return StoredFile(self.path_of(entry["name"]), entry["headers"])
        return None

    def staging(self) -> str:
        if self._staging is None:
            missing = os.path.abspath(self.path)
            while not os.path.exists(missing):
                self._made.append(missing)
                missing = os.path.dirname(missing)
            os.makedirs(self.path, exist_ok=True)
            self._remove_abandoned()
            self._staging = tempfile.mkdtemp(prefix=_STAGING, dir=self.path)
            self._lock = FileLock(os.path.join(self._staging, ".lock"))
            self._lock.acquire()
        return self._staging

    def _remove_abandoned(self) -> None:
        """The files of runs that were killed."""
        for name in os.listdir(self.path):
            lock_path = os.path.join(self.path, name, ".lock")
            if name.startswith(_STAGING) and os.path.exists(lock_path):
                with suppress(OSError):
                    if (lock := FileLock(lock_path)).acquire(0):
                        lock.release()
                        shutil.rmtree(os.path.dirname(lock_path))

    def add(self, url: str, name: str, size: int, headers: dict[str, str]) -> bool:
        """Notes a URL's file. Returns whether it is new, in which case the caller puts it into `staging`."""
        entry = {"format": 1, "url": _digest(url), "name": name, "size": size, "headers": headers}
        if self._entries.get(_digest(url)) != entry:
            self._entries[_digest(url)] = entry
            self._new_entries.append(entry)
        if is_new := not self._has(name, size):
            self._staged.add(name)
        return is_new

    def publish(self, is_wanted: Callable[[str], bool]) -> None:
        """The other files stay staged, since a later record may want them."""
        for name in sorted(filter(is_wanted, self._staged)):
            is_new = not os.path.exists(self.path_of(name))
            os.replace(os.path.join(self.staging(), name), self.path_of(name))
            self._staged.remove(name)
            self._published += [name] * is_new
        if self._published:
            sync_folder_of(self.path_of(self._published[0]))

    def undo(self) -> None:
        while self._published:
            with suppress(OSError):
                os.unlink(self.path_of(self._published.pop()))

    def confirm(self) -> None:
        self._published, entries, self._new_entries = [], self._new_entries, []
        if entries:
            with suppress(OSError), open(os.path.join(self.path, _INDEX), "ab", buffering=0) as file:
                file.write(b"".join(b"\n" + json.dumps(entry).encode() for entry in entries))

    def close(self) -> None:
        if self._lock and self._staging:
            self._lock.release()
            shutil.rmtree(self._staging, ignore_errors=True)
        with suppress(OSError):
            for made in self._made:
                os.rmdir(made)


def _digest(url: str) -> str:
    """A URL may hold a secret."""
    return sha256(url.encode(errors="replace")).hexdigest()[:32]
