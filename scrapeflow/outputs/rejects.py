"""The rejects file, which commits with the output."""

import json
from collections.abc import Callable
from typing import Any

from scrapeflow.core.errors import Reject, RunError
from scrapeflow.core.secrets import redact, redact_data
from scrapeflow.core.writer import Writer
from scrapeflow.values.json import encode_json
from scrapeflow.writers.file import writing
from scrapeflow.writers.json import resume_json_lines
from scrapeflow.writers.staged_file import StagedFile

_LEDGER_KEY = "rejects"
_COLUMNS = ("code", "source", "line", "index", "field", "filter", "value", "message", "raw")


def _redacted(value: Any, hiding: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_redacted(item, hiding) for item in value]
    if isinstance(value, dict):
        return {_redacted(str(key), hiding): _redacted(item, hiding) for key, item in value.items()}
    # A file name may hold bytes that are not text.
    return hiding(value).encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _line(reject: Reject) -> bytes:
    columns = {
        name: _redacted(getattr(reject, name), redact_data if name in ("value", "raw") else redact)
        for name in _COLUMNS
    }
    return encode_json(columns) + b"\n"


class RejectsFile:
    """Each run appends to it."""

    def __init__(self, path: str) -> None:
        self._name = path
        self._file = StagedFile(path)
        self._joint = b""

    def open(self) -> None:
        with writing(self._name):
            self._file.lock()
            if size := self._file.size():
                try:
                    with open(self._name, "rb") as old:
                        _, self._joint = resume_json_lines(old, size)
                except ValueError as error:
                    raise RunError(f"can't append to {self._name}: {error}; move it") from None

    def add(self, reject: Reject) -> None:
        self._put(_line(reject))

    def _put(self, content: bytes) -> None:
        with writing(self._name):
            (self._file.stream or self._file.begin(self._file.size() or 0)).write(self._joint + content)
        self._joint = b""

    def commit_with(self, commit_output: Callable[[], None]) -> None:
        if self._file.size() is None:
            self._put(b"")
        with writing(self._name):
            if self._file.stream:
                self._file.prepare()
        commit_output()
        with writing(self._name):
            if self._file.stream:
                self._file.publish()

    def checkpoint_with(self, writer: Writer, entries: dict[str, str | None]) -> None:
        """Two files can't commit as one, so new lines stay in the ledger until this one has them too."""
        if self._file.stream is None:
            writer.checkpoint(entries)
            return
        size = self._file.size() or 0
        with writing(self._name), open(self._file.staging_path, "rb") as staged:
            self._file.stream.flush()
            staged.seek(size)
            owed = json.dumps({"at": size, "lines": staged.read().decode()})
        self.commit_with(lambda: writer.checkpoint({**entries, _LEDGER_KEY: owed}))
        writer.checkpoint({_LEDGER_KEY: None})

    def recover(self, writer: Writer, ledger: dict[str, str]) -> None:
        """Add the lines that a killed run committed to the ledger alone."""
        if _LEDGER_KEY not in ledger:
            return
        owed = json.loads(ledger[_LEDGER_KEY])
        lines, found = owed["lines"].encode(), b""
        if self._file.size():
            with open(self._name, "rb") as old:
                old.seek(owed["at"])
                found = old.read(len(lines))
        if found != lines:
            self._put(lines.lstrip(b"\n"))
            self.commit_with(lambda: None)
        writer.checkpoint({_LEDGER_KEY: None})

    def close(self) -> None:
        self._file.close()
