"""The base of writers whose output is one file, or standard output."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, Literal

from scrapeflow.core import plugin
from scrapeflow.core.errors import RunError, StdoutClosed
from scrapeflow.core.options import option
from scrapeflow.core.writer import EARLIER_RECORDS, Job, Writer
from scrapeflow.writers.file_ledger import FileLedger
from scrapeflow.writers.staged_file import StagedFile
from scrapeflow.writers.undo import Receipt, Undo, WasCommitted


@contextmanager
def writing(name: str) -> Iterator[None]:
    try:
        yield
    except StdoutClosed:
        raise
    except OSError as error:
        raise RunError(f"can't write {name}: {error.strerror or error}") from error


def write_to_stdout(content: bytes) -> None:
    # A notebook's or a test's stand-in for standard output may take only text.
    stream: Any = getattr(sys.stdout, "buffer", None)
    try:
        sys.stdout.flush()
        if stream is None:
            sys.stdout.write(content.decode())
        else:
            stream.write(content)
            stream.flush()
    except BrokenPipeError as error:
        raise StdoutClosed from error


class StagedWriter(Writer):
    """The base of writers that commit by renaming a staged file."""

    may_refuse = False
    can_dry_run = True

    class Options(plugin.Options):
        file: str | None = option(None, "The file to write; by default standard output.", min_length=1)
        mode: Literal["append", "replace"] = option(
            "append", '"append" adds to an existing file, and "replace" takes its place.'
        )

    def __init__(self, options: Any, job: Job) -> None:
        super().__init__(options, job)
        self.to_stdout = options.file in (None, "-", "/dev/stdout")
        self._name = "standard output" if self.to_stdout else options.file
        self._staged: StagedFile | None = None
        self._undo: Undo | None = None
        self._is_finished = False
        self.was_run_committed: WasCommitted = lambda receipt: True
        """Set before `open` by a run in which another output's commit decides for this file."""

    @property
    def files(self) -> list[str]:
        return [] if self.to_stdout else [self.options.file]

    @property
    def removes_records(self) -> bool:
        return self.options.mode == "replace" and not self.to_stdout

    @property
    def had_records(self) -> bool:
        return bool(self._staged and self._staged.size())

    def _lock(self, staged: StagedFile) -> None:
        staged.lock()
        self._undo = Undo(staged)
        self._undo.settle(self.was_run_committed)

    def finish(self) -> None:
        """End the new content, unless an existing file has gained nothing."""
        raise NotImplementedError

    def prepare_commit(self) -> None:
        with writing(self._name):
            if not self._is_finished:
                self.finish()
                self._is_finished = True
            if self._staged and self._staged.stream:
                self._staged.prepare()

    def stage_even_if_unchanged(self) -> None:
        """After `prepare_commit`, so that there is a `receipt` by which to decide for other files."""
        if self._staged and not self._staged.stream:
            with writing(self._name):
                self._staged.begin(self._staged.size() or 0)
                self._staged.prepare()

    def save_for_undo(self, receipt: Receipt | None) -> None:
        """Between `prepare_commit` and a commit or checkpoint, which `confirm` or `undo` then follows."""
        if self._undo:
            with writing(self._name):
                self._undo.save(receipt)

    def confirm(self) -> None:
        if self._undo:
            self._undo.confirm()

    def undo(self) -> None:
        if self._undo:
            with writing(self._name):
                self._undo.undo()

    def receipt(self) -> str | None:
        return self._staged.revision if self._staged and self._staged.stream else None

    def was_committed(self, receipt: str) -> bool:
        return self._staged is None or self._staged.revision != receipt


class FileWriter(StagedWriter):
    """The output is `head`, the encoded batches with `joint` between them, and `tail`.

    A format implements `encoder`, which gives bytes, and `resume`, since a run appends by default.
    """

    can_checkpoint = True
    head = b""
    joint = b""
    tail = b""
    _stored_as: str | None = None
    """The built-in format that reads the file back. For another, override `earlier_records`."""

    def __init__(self, options: Any, job: Job) -> None:
        super().__init__(options, job)
        if job.checkpoint and self.to_stdout:
            raise ValueError('"checkpoint" needs a file or a table; standard output can\'t remember')
        self._ledger: FileLedger | None = None
        self._stream: BinaryIO | None = None
        self._kept = 0
        self._before_next: bytes | None = None
        """What goes before the next batch; None while the output has not even its head."""

    def earlier_records(self) -> Sequence[Mapping[str, Any]]:
        from scrapeflow.writers.stored import last_records

        # A file that is about to be replaced may hold anything.
        with suppress(RunError):
            if self._stored_as and self.had_records:
                return last_records(
                    self._name, self._stored_as, EARLIER_RECORDS, getattr(self.options, "separator", ",")
                )
        return ()

    def resume(self, old: BinaryIO, size: int) -> tuple[int, bytes] | None:
        """How many bytes of an existing file to keep, and what to put between them and the new records.

        None starts the file afresh. Raise ValueError if it is not in this format.
        """
        raise ValueError(f"{type(self).__name__} does not implement resume()")

    def open(self) -> None:
        if self.to_stdout:
            return
        with writing(self._name):
            if os.path.exists(self._name) and not os.path.isfile(self._name):
                # A pipe or a device can't be replaced by a rename.
                self._stream = open(os.devnull if self.job.dry_run else self._name, "wb")  # noqa: SIM115
                return
            self._staged = StagedFile(self._name)
            self._ledger = FileLedger(self._staged)
            self._lock(self._staged)
            self._ledger.settle()
            if self.options.mode == "append" and (size := self._staged.size()):
                self._resume_file(size)

    def _resume_file(self, size: int) -> None:
        try:
            with open(self._name, "rb") as old:
                self._kept, self._before_next = self.resume(old, size) or (0, None)
        except ValueError as error:
            raise RunError(
                f'can\'t append to {self._name}: {error}; move it, or set "mode": "replace"'
            ) from None

    def _put(self, content: bytes) -> None:
        with writing(self._name):
            if self._staged:
                (self._staged.stream or self._staged.begin(self._kept)).write(content)
            elif self._stream:
                self._stream.write(content)
            elif not self.job.dry_run:
                write_to_stdout(content)

    def write(self, encoded: bytes, /) -> None:
        self._put((self.head if self._before_next is None else self._before_next) + encoded)
        self._before_next = self.joint

    def finish(self) -> None:
        staged = self._staged
        if self._before_next is None:
            self._put(self.empty())
        elif not staged or staged.stream:
            self._kept = staged.stream.tell() if staged and staged.stream else 0
            self._put(self.tail)
        if self._stream:
            self._stream.flush()

    def empty(self) -> bytes:
        """The output of a run with no records."""
        return self.head + self.tail

    def ledger(self) -> dict[str, str]:
        if self._ledger is None:
            raise RunError(f'"checkpoint" needs a regular file, and {self._name} is not one')
        return self._ledger.entries()

    def checkpoint(self, entries: Mapping[str, str | None]) -> None:
        assert self._ledger is not None
        self.prepare_commit()
        self._is_finished = False
        with writing(self._name):
            self._ledger.commit(entries)

    def commit(self) -> None:
        self.prepare_commit()
        with writing(self._name):
            if self._staged and self._ledger and self._staged.stream:
                if self.options.mode == "replace":
                    self._ledger.publish_replacement()
                else:
                    self._staged.publish()

    def close(self) -> None:
        if self._stream:
            with suppress(OSError):
                self._stream.close()
        if self._staged and self._ledger:
            self._staged.close(keep_staged=self._ledger.is_unsettled)
