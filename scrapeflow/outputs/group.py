"""The outputs of a run, which commit together."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from scrapeflow.config.model import Config
from scrapeflow.core import signals
from scrapeflow.core.errors import BadValue, RunError, ScrapeflowError, StdoutClosed
from scrapeflow.core.writer import Writer

if TYPE_CHECKING:
    from scrapeflow.outputs.appended_file import AppendedFile, Receipt
    from scrapeflow.outputs.rejects import RejectsFile


class OutputGroup:
    """The writer's commit decides. The other outputs are published before it, and undone if it fails."""

    def __init__(self, config: Config, writer: Writer) -> None:
        self._config = config
        self.writer = writer
        self.rejects: RejectsFile | None = None
        self._side_files: list[AppendedFile] = []
        self.ledger: dict[str, str] = {}
        """As earlier runs left it."""
        self.is_committed = False

    def open(self, stack: ExitStack) -> None:
        """The outputs stay open until the stack closes."""
        stack.callback(self.writer.close)
        with self.calling_writer():
            self.writer.open()
            self.ledger = self.writer.ledger() if self.writer.job.checkpoint else {}
        if path := self._config.settings.rejects:
            from scrapeflow.outputs.rejects import RejectsFile

            self.rejects = RejectsFile(path)
            self._side_files.append(self.rejects)
            stack.callback(self.rejects.close)
            self.rejects.open(self._was_committed)
            self.rejects.take_over(self.writer, self.ledger)

    @contextmanager
    def calling_writer(self) -> Iterator[None]:
        try:
            yield
        except ScrapeflowError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, BrokenPipeError) and self.writer.to_stdout:
                raise StdoutClosed from error
            cause = BadValue.of(error) if isinstance(error, Exception) else "it called sys.exit"
            raise RunError(f"the writer failed: {cause}") from error

    def checkpoint(self, changes: Mapping[str, str | None]) -> None:
        """Commit what there is with these ledger entries, and stay open. Hold signals around it."""
        receipt = None
        if self._has_new_lines:
            token, key = os.urandom(8).hex(), f"commit:{_digest(self._config.settings.rejects)}"
            receipt, changes = self._receipt(token, key), {**changes, key: token}
        self._publish_side_files(receipt)
        # If this fails, it may yet have taken place. The ledger will tell the next run.
        with self.calling_writer():
            self.writer.checkpoint(changes)
        for file in self._side_files:
            file.confirm()

    def commit(self) -> None:
        """The last commit."""
        with self.calling_writer():
            self.writer.prepare_commit()
            token = self.writer.receipt() if self._has_new_lines else None
        with signals.held(ends_run=True):
            self._publish_side_files(self._receipt(token) if token else None)
            with self._undoing_side_files(), self.calling_writer():
                self.writer.commit()
            self._confirm()

    def commit_without_writer(self) -> None:
        """For a writer whose records have gone out as they came, and whose reader wants no more."""
        with signals.held(ends_run=True):
            self._publish_side_files(None)
            self._confirm()

    def _confirm(self) -> None:
        self.is_committed = True
        for file in self._side_files:
            file.confirm()

    @property
    def _has_new_lines(self) -> bool:
        return any(file.has_new_lines for file in self._side_files)

    def _publish_side_files(self, receipt: "Receipt | None") -> None:
        with self._undoing_side_files():
            for file in self._side_files:
                file.publish(receipt)

    @contextmanager
    def _undoing_side_files(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            for file in self._side_files:
                file.undo()
            raise

    def _receipt(self, token: str, ledger_key: str | None = None) -> "Receipt":
        from scrapeflow.outputs.appended_file import Receipt

        return Receipt(self._target, token, ledger_key)

    @property
    def _target(self) -> str:
        files = list(map(os.path.realpath, self.writer.files))
        return _digest([files, self._config.name, self._config.writers[0].options])

    def _was_committed(self, receipt: "Receipt") -> bool:
        """If in doubt, True: a reject that is listed twice does less harm than one that is lost."""
        if receipt.output != self._target:
            return True
        if receipt.ledger_key:
            return not self.writer.job.checkpoint or self.ledger.get(receipt.ledger_key) == receipt.token
        with self.calling_writer():
            return self.writer.was_committed(receipt.token)


def _digest(value: object) -> str:
    from hashlib import sha256

    return sha256(ascii(value).encode()).hexdigest()[:16]
