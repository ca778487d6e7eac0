"""Makes sure that no file is both read and written, or written twice, by whatever name."""

import os
import stat
from collections.abc import Iterable
from typing import NamedTuple

from scrapeflow.core.errors import ConfigError
from scrapeflow.sources.source import Source

FileId = tuple[int, int] | str


class OverlapError(ConfigError):
    """The run must touch no file at all, not even its report."""


class WrittenFile(NamedTuple):
    """A file that a command writes."""

    path: str | int
    """A name or a file descriptor."""
    role: str
    """For messages, such as "the output"."""


def file_id(path: str | int) -> FileId | None:
    """Equal for all the names and links of a file, also of one to be made. None for a pipe or device."""
    try:
        status = os.stat(path)
    except OSError:
        if not isinstance(path, str):
            return None
        # "missing/../a.csv" can't be opened, but a file is written at its real path.
        real = os.path.realpath(path)
        return file_id(real) if os.path.exists(real) else os.path.normcase(real)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def refuse_overlap(read: Iterable[Source | str | int], written: Iterable[WrittenFile]) -> None:
    by_id: dict[FileId | None, WrittenFile] = {}
    for file in written:
        if (own := file_id(file.path)) and (other := by_id.setdefault(own, file)) is not file:
            raise OverlapError(
                f"{_named(file.path)} is both {other.role} and {file.role}; give each a file of its own"
            )
    for item in read if by_id else ():
        path, own = (item.name, item.file_id) if isinstance(item, Source) else (item, file_id(item))
        if other_use := by_id.get(own):
            raise OverlapError(
                f"{_named(path)} is both read and written, as {other_use.role}; give that another name"
            )


def _named(path: str | int) -> str:
    return path if isinstance(path, str) else f"the file on standard {'output' if path else 'input'}"
