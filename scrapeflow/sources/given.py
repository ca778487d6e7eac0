"""Inputs that a Python program passes as content: bytes and open files."""

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

from scrapeflow.sources.source import Source, is_remote

Input = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]
Inputs = Input | Iterable[Input]

_CONTENT = bytes | bytearray | memoryview


class GivenInput(str):
    """An input's name, which brings its Source along so that it can stand among the names of files."""

    source: Source


def input_names(inputs: Inputs) -> list[str]:
    """TypeError for what is no input."""
    many: Any = inputs
    is_one = isinstance(inputs, str | os.PathLike | _CONTENT) or hasattr(inputs, "read")
    if is_one or not isinstance(inputs, Iterable):
        return [_name(inputs, "")]
    return [_name(given, f" {number}") for number, given in enumerate(many, 1)]


def _name(given: Any, number: str) -> str:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    if isinstance(given, _CONTENT):
        content = bytes(given)
        source = Source(f"<bytes{number}>", size=len(content), opener=lambda: _opened(io.BytesIO(content)))
    elif hasattr(given, "read"):
        source = _of_file(given, f"<file{number}>")
    else:
        raise TypeError(f"an input is a name, a Path, bytes or an open file, not {type(given).__name__}")
    name = GivenInput(source.name)
    name.source = source
    return name


def _of_file(file: Any, unnamed: str) -> Source:
    """Its name may tell its format, but it is never opened by that."""
    name = getattr(file, "name", None)
    name = os.fspath(name) if isinstance(name, str | os.PathLike) else ""
    source = Source(unnamed if not name or is_remote(name) else name, can_reopen=False)
    source.opener = lambda: _opened(file)
    source.is_decoded = isinstance(file.read(0), str)
    with suppress(OSError, ValueError, AttributeError):
        status = os.fstat(file.fileno())
        source.size, source.file_id = status.st_size, (status.st_dev, status.st_ino)
    return source


def _opened(file: Any) -> IO[bytes]:
    return io.BufferedReader(_Borrowed(file))


class _Borrowed(io.RawIOBase):
    """The bytes of the caller's file, which stays open."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._rest or self._file.read(len(buffer))
        data = data.encode() if isinstance(data, str) else data
        size = min(len(data), len(buffer))
        buffer[:size], self._rest = data[:size], data[size:]
        return size

    def seekable(self) -> bool:
        """For a zip archive."""
        return isinstance(self._file, io.BufferedIOBase) and self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if not self.seekable():
            raise io.UnsupportedOperation("the file can be read only from start to end")
        return int(self._file.seek(offset, whence))
