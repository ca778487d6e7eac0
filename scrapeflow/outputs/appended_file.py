"""A JSON Lines file that commits together with a writer."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from scrapeflow.core.errors import RunError
from scrapeflow.writers.file import writing
from scrapeflow.writers.json import resume_json_lines
from scrapeflow.writers.staged_file import StagedFile, revision_of, sync_folder_of


class Receipt(NamedTuple):
    """How a later run finds out whether a writer's commit took place."""

    output: str
    """Identifies the writer's target; the writer of another one can't answer."""
    token: str
    ledger_key: str | None = None
    """Under which the commit stores the token. With None, the token is for `Writer.was_committed`."""


class _Undo(NamedTuple):
    old_size: int | None
    """None if there was no file."""
    new_revision: str


class AppendedFile:
    """Two targets can't commit atomically, so this one goes first, in a way that can be undone.

    `publish` shows the new lines; once the writer has committed or failed, `confirm` or `undo` follows.
    In between, `.NAME.undo` holds what the next run needs to do that in place of a killed one:
    `{"format": 1, "undo": […], "receipt": […]}`.
    """

    def __init__(self, path: str) -> None:
        self._name = path
        self._file = StagedFile(path)
        self._note_path = self._file.beside("undo")
        self._undo: _Undo | None = None
        self.has_new_lines = False

    def open(self, was_committed: Callable[[Receipt], bool]) -> None:
        with writing(self._name):
            self._file.lock()
            # A note is cut short only if the run was killed before it published anything.
            with suppress(FileNotFoundError, json.JSONDecodeError), open(self._note_path, "rb") as file:
                note = json.load(file)
                if note["format"] == 1 and not was_committed(Receipt(*note["receipt"])):
                    self._undo = _Undo(*note["undo"])
            self.undo()
            self._line_break()

    def _line_break(self) -> bytes:
        """What has to go between the file and new lines."""
        if not (size := self._file.size()):
            return b""
        try:
            with open(self._name, "rb") as old:
                return resume_json_lines(old, size)[1]
        except ValueError as error:
            raise RunError(f"can't append to {self._name}: {error}; move it") from None

    @cached_property
    def _old_lines(self) -> set[int]:
        with suppress(FileNotFoundError), writing(self._name):
            if self._file.size():
                with open(self._name, "rb") as old:
                    return {hash(line.rstrip()) for line in old}
        return set()

    def has(self, line: bytes) -> bool:
        """Whether an earlier run wrote this line."""
        return hash(line.rstrip()) in self._old_lines

    def append(self, lines: bytes) -> None:
        with writing(self._name):
            if (stream := self._file.stream) is None:
                stream = self._file.begin(self._file.size() or 0)
                stream.write(self._line_break())
            stream.write(lines)
        self.has_new_lines |= bool(lines)

    def publish(self, receipt: Receipt | None) -> None:
        """With no receipt, the lines stay if the run is killed now."""
        if self._file.size() is None:
            self.append(b"")
        if self._file.stream is None:
            return
        with writing(self._name):
            self._file.prepare()
            self._undo = _Undo(self._file.size(), revision_of(self._file.staging_path))
            if receipt:
                with open(self._note_path, "w") as note:
                    json.dump({"format": 1, "undo": self._undo, "receipt": receipt}, note)
                    note.flush()
                    os.fsync(note.fileno())
                sync_folder_of(self._note_path)
            self._file.publish()

    def confirm(self) -> None:
        self._undo, self.has_new_lines = None, False
        with suppress(OSError):
            os.unlink(self._note_path)

    def undo(self) -> None:
        """Take back the published lines. If another program has written to the file since, they stay."""
        if self._undo and self._undo.new_revision == revision_of(self._file.path):
            with writing(self._name):
                self._file.cut_back(self._undo.old_size)
        self.confirm()

    def close(self) -> None:
        self._file.close()
