"""The base of writers whose file can only be written whole, once all the records are known."""

import os
import tempfile
from contextlib import ExitStack
from typing import IO, Any

from scrapeflow.core.errors import RunError
from scrapeflow.core.options import option
from scrapeflow.core.writer import Job
from scrapeflow.writers.file import StagedWriter, writing
from scrapeflow.writers.staged_file import StagedFile


class SpooledWriter(StagedWriter):
    """Batches wait in `spool`, on the output's disk, so memory stays flat."""

    class Options(StagedWriter.Options):
        file: str = option(min_length=1, description="The file to write.")

    def __init__(self, options: Any, job: Job) -> None:
        super().__init__(options, job)
        if self.to_stdout:
            raise ValueError("this format can't go to standard output; name a file")
        self.resources = ExitStack()
        self._staged: StagedFile = StagedFile(options.file)
        self._appends = False

    def examine(self, old: str | None) -> None:
        """Look at the existing file, if there is one. Raise ValueError if the records can't join it."""
        raise NotImplementedError

    def add(self, encoded: Any) -> None:
        """Put a batch in the spool. Raise ValueError if the file can't hold it."""
        raise NotImplementedError

    def assemble(self, output: IO[bytes]) -> None:
        raise NotImplementedError

    def scratch_file(self) -> IO[bytes]:
        return self.resources.enter_context(tempfile.TemporaryFile(dir=os.path.dirname(self._staged.path)))

    def open(self) -> None:
        name = self.options.file
        with writing(name):
            self.resources.callback(self._staged.close)
            self._lock(self._staged)
            self.spool = self.scratch_file()
            exists = bool(self._staged.size())
            self._appends = exists and self.options.mode == "append"
            try:
                self.examine(self._staged.path if exists else None)
            except ValueError as error:
                raise self._refusal(error) from None

    def write(self, encoded: Any, /) -> None:
        with writing(self.options.file):
            try:
                self.add(encoded)
            except ValueError as error:
                raise self._refusal(error) from None

    def finish(self) -> None:
        if not self._appends or self.spool.tell():
            try:
                self.assemble(self._staged.begin(0))
            except ValueError as error:
                raise self._refusal(error) from None

    def commit(self) -> None:
        self.prepare_commit()
        if self._staged.stream:
            with writing(self.options.file):
                self._staged.publish()

    def close(self) -> None:
        self.resources.close()

    def _refusal(self, error: ValueError) -> RunError:
        return RunError(f"can't {'append to' if self._appends else 'write'} {self.options.file}: {error}")
