"""The local files that links lead to."""

import os
from collections.abc import Iterable
from functools import cached_property

from scrapeflow.core.document import Document
from scrapeflow.core.downloads import DownloadStore
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.sources.source import Source, suffix_of
from scrapeflow.values.links import is_url, on_one_drive, path_of

_BLOCK = 1 << 20
_PAGES = (".html", ".htm", ".xhtml", ".shtml")


class SavedPages:
    """A saved page was written by a stranger too, so its links reach only the files that belong with it."""

    def __init__(self, named: Iterable[str], most_bytes: int) -> None:
        self._named = named
        self._most_bytes = most_bytes

    @cached_property
    def _folders(self) -> set[str]:
        paths = (name.partition("*")[0] for name in self._named if not is_url(name))
        folders = {path if os.path.isdir(path) else os.path.dirname(path) for path in paths}
        return set(map(os.path.realpath, folders))

    def refusal(self, request: Request) -> BadValue | None:
        if request.referrer is None:
            return None
        if not request.referrer.startswith("file:"):
            return BadValue("a remote page can't lead to a local file", "local_file")
        path = os.path.realpath(path_of(request.url))
        for folder in (folder for folder in self._folders if on_one_drive(folder, path)):
            shared = os.path.commonpath([folder, path])
            is_hidden = any(part.startswith(".") for part in path[len(shared) :].split(os.sep))
            if not is_hidden and (shared == folder or suffix_of(path) in _PAGES):
                return None
        return BadValue(
            "a link leads to no hidden file, and to only HTML outside the inputs' folders", "local_file"
        )

    def _unread(self, request: Request) -> Document:
        path = path_of(request.url)
        name = os.path.relpath(path) if path.startswith(os.getcwd() + os.sep) else path
        fault = self.refusal(request)
        if fault is None and os.path.exists(path) and not os.path.isfile(path):
            fault = BadValue("can't read it: it is not a file", "unreadable")
        return Document(name, path=name, fault=fault)

    def read(self, request: Request) -> Document:
        file = self._unread(request)
        return file if file.fault else Source(file.source, file.path).document(self._most_bytes)

    def copy(self, request: Request, store: DownloadStore) -> Document:
        """A download of a file that was saved with its page."""
        if (file := self._unread(request)).fault:
            return file
        try:
            with open(file.source, "rb") as saved, store.receive(request.download or "", request.url) as copy:
                while block := saved.read(_BLOCK):
                    copy.write(block)
                file.path = copy.keep(request.url, {})
        except OSError as error:
            file.fault = BadValue(f"can't read it: {error.strerror}", "unreadable")
        except BadValue as fault:
            file.fault = fault
        return file
