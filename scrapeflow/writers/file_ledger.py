"""The checkpoint ledger of an output file: a journal beside it that commits with its rename.

Format 1 is JSON Lines: `{"format": 1}`, then for each commit `{"entries": {…}, "size": BYTES}` and,
once the output has been renamed into place, `"done"`. A last commit without "done" took place if and
only if the staged file is gone.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from scrapeflow.core.errors import RunError
from scrapeflow.writers.staged_file import StagedFile, sync_folder_of

_FORMAT = 1
_DONE = b'"done"\n'


class FileLedger:
    def __init__(self, output: StagedFile) -> None:
        self._output = output
        self.path = output.beside("checkpoint")
        self.is_unsettled = False
        """The staged file is the only proof that the last commit did not take place."""

    def settle(self) -> None:
        """Finish or undo the commit that a killed run left open. Needs the output's lock."""
        if self._output.size() is None and not os.path.exists(self._output.staging_path):
            self._forget()
        self.is_unsettled = True
        with suppress(FileNotFoundError), open(self.path, "r+b") as journal:
            lines = journal.readlines()
            if lines and not lines[-1].endswith(b"\n"):
                lines.pop()
            if len(lines) > 1 and lines[-1] != _DONE and os.path.exists(self._output.staging_path):
                lines.pop()
            journal.truncate(journal.seek(sum(map(len, lines))))
            if len(lines) > 1 and lines[-1] != _DONE:
                journal.write(_DONE)
            journal.flush()
            os.fsync(journal.fileno())
        self.is_unsettled = False
        if self._output.size() is None:
            self._forget()

    def entries(self) -> dict[str, str]:
        entries, size = self._read()
        if (self._output.size() or 0) < size:
            raise RunError(
                f"{self._output.path} has lost records since its last checkpoint; "
                f"delete it to import everything again, or delete {self.path} to keep it as it is"
            )
        return entries

    def _read(self) -> tuple[dict[str, str], int]:
        """The entries, and the size of the output at the last commit."""
        entries: dict[str, Any] = {}
        size = 0
        try:
            with suppress(FileNotFoundError), open(self.path, "rb") as journal:
                if json.loads(journal.readline() or b'{"format": 1}')["format"] != _FORMAT:
                    raise RunError(f"{self.path} is from a later version of scrapeflow; upgrade to go on")
                for commit in map(json.loads, filter(_DONE.__ne__, journal)):
                    entries |= commit["entries"]
                    size = commit["size"]
        except (ValueError, KeyError, TypeError):
            raise RunError(f"{self.path} is damaged; delete it and the output to start again") from None
        return {key: value for key, value in entries.items() if value is not None}, size

    def publish_replacement(self) -> None:
        """The entries go in one commit with the records that they stand for."""
        entries: dict[str, str] = {}
        with suppress(RunError):
            entries, _ = self._read()
        try:
            if entries:
                self.commit(dict.fromkeys(entries))
            else:
                self._output.publish()
            self._forget()
        except OSError:
            # After the rename the run has committed, and the next one settles the journal.
            if self._output.stream:
                raise

    def commit(self, entries: Mapping[str, str | None]) -> None:
        """Record the entries, and publish the prepared output, if there is one, with them."""
        is_staged = self._output.stream is not None
        size = os.path.getsize(self._output.staging_path if is_staged else self._output.path)
        self.is_unsettled = True
        with open(self.path, "ab") as journal:
            # After a power cut, a staged file without its name would pass for a published one.
            sync_folder_of(self.path)
            if not journal.tell():
                journal.write(b'{"format": %d}\n' % _FORMAT)
            journal.write(json.dumps({"entries": entries, "size": size}).encode() + b"\n")
            journal.flush()
            os.fsync(journal.fileno())
            if is_staged:
                self._output.publish()
            journal.write(_DONE)
            journal.flush()
            os.fsync(journal.fileno())
        self.is_unsettled = False

    def _forget(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)
