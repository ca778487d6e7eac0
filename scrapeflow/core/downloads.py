"""What those who fetch a file need of the folders that it goes to."""

import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

DIGITS_OF_A_NAME = 32
"""A file is named by so many digits of its digest, and a suffix."""


def digests_in(values: Iterable[object]) -> set[str]:
    """Those of the files that these values name, at any depth and also as part of a text."""
    return set(re.findall(rf"(?=([0-9a-f]{{{DIGITS_OF_A_NAME}}}))", repr(list(values))))


class StoredFile(NamedTuple):
    path: str
    headers: dict[str, str]
    """Those of its response by which a server can tell that it is unchanged."""


class IncomingFile(Protocol):
    """It leaves no trace unless it is kept."""

    start: bytes
    """Its first bytes."""

    def stored(self, url: str) -> StoredFile | None:
        """What this URL gave before, if that is still in the folder."""

    def restart(self) -> None: ...

    def write(self, block: bytes) -> None:
        """Raises BadValue once the file is too large."""

    def check_size(self, size: int) -> None: ...

    def keep(self, url: str, headers: Mapping[str, str]) -> str:
        """Gives the path that it will have once the run commits. `url` is the one after redirects."""


class DownloadStore(Protocol):
    def receive(self, folder: str, url: str) -> AbstractContextManager[IncomingFile]: ...
