"""A JSON Lines file that commits together with a writer."""

from contextlib import suppress
from functools import cached_property

from scrapeflow.core.errors import RunError
from scrapeflow.writers.file import writing
from scrapeflow.writers.json import resume_json_lines
from scrapeflow.writers.staged_file import StagedFile
from scrapeflow.writers.undo import Receipt, Undo, WasCommitted


class AppendedFile:
    """`publish` shows the new lines; once the writer has committed or failed, `confirm` or `undo` follows."""

    def __init__(self, path: str) -> None:
        self._name = path
        self._file = StagedFile(path)
        self._undo = Undo(self._file)
        self.has_new_lines = False

    def open(self, was_committed: WasCommitted) -> None:
        with writing(self._name):
            self._file.lock()
            self._undo.settle(was_committed)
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
        if self._file.size() is None:
            self.append(b"")
        if self._file.stream is None:
            return
        with writing(self._name):
            self._file.prepare()
            self._undo.save(receipt)
            self._file.publish()

    def confirm(self) -> None:
        self.has_new_lines = False
        self._undo.confirm()

    def undo(self) -> None:
        with writing(self._name):
            self._undo.undo()

    def close(self) -> None:
        self._file.close()
