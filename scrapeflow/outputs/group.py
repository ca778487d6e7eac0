"""The outputs of a run, which commit together."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, TypeVar

from scrapeflow.config.model import Config
from scrapeflow.core import signals
from scrapeflow.core.errors import BadValue, RunError, ScrapeflowError, StdoutClosed
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Writer
from scrapeflow.outputs.changes import ChangeLog
from scrapeflow.plan.outputs import Output
from scrapeflow.writers.file import StagedWriter
from scrapeflow.writers.screen import NopWriter
from scrapeflow.writers.undo import Receipt

if TYPE_CHECKING:
    from scrapeflow.outputs.appended_file import AppendedFile
    from scrapeflow.outputs.early_commit import EarlyCommit
    from scrapeflow.outputs.rejects import RejectsFile

_File = TypeVar("_File", bound="AppendedFile")


class Attachment(Protocol):
    """Files that appear with each commit. A killed run may leave them, so they must do no harm alone."""

    def publish(self) -> None: ...
    def confirm(self) -> None: ...
    def undo(self) -> None: ...
    def close(self) -> None: ...


class OutputGroup:
    """One writer's commit decides. The other outputs commit before it, and files are undone if it fails.

    In a dry run, all is prepared and nothing is committed.
    """

    def __init__(self, config: Config, outputs: Sequence[Output], report: Report) -> None:
        self._config, self._report = config, report
        self.outputs = [self._safe_in_dry_run(output) for output in outputs] if config.dry_run else outputs
        self.writers = [output.writer for output in self.outputs]
        self._changes = ChangeLog(self.outputs, report)
        self._leaders = sorted((output for output in self.outputs if not output.joined), key=self._rank)
        self._decider, *self._others = (output.writer for output in self._leaders)
        self._other_files = [writer for writer in self._others if isinstance(writer, StagedWriter)]
        self.rejects: RejectsFile | None = None
        self._side_files: list[AppendedFile] = []
        self._early_commits: list[EarlyCommit] = []
        self._attachments: list[Attachment] = []
        self._stack = ExitStack()
        self.ledger: dict[str, str] = {}
        """As earlier runs left it."""
        self._own_ledger: dict[str, str] = {}
        self.is_committed = False

    def _safe_in_dry_run(self, output: Output) -> Output:
        """A plugin's `write` may well store or send its records at once."""
        if output.writer.can_dry_run:
            return output
        self._report.warnings.append(f"{type(output.writer).__name__} can't do a dry run, and is left out")
        return replace(output, writer=NopWriter(None, replace(output.writer.job, checkpoint=False)))

    def _rank(self, leader: Output) -> tuple[object, ...]:
        """The first decides: what can't be undone, and above all what a second run could not put right.

        The order does not depend on that of `-o`, so two runs take their locks in the same one.
        """
        writer, members = leader.writer, self._members(leader)
        stores_nothing = writer.to_stdout or isinstance(writer, NopWriter)
        can_be_undone = isinstance(writer, StagedWriter)
        feeds_changes_file = self._config.settings.changes and any(map(self._changes.is_told_by, members))
        paths = list(map(os.path.realpath, writer.files))
        return stores_nothing, can_be_undone, not feeds_changes_file, self._can_run_again(leader), paths

    def _can_run_again(self, leader: Output) -> bool:
        return all(member.merges_repeats or member.removes_records for member in self._members(leader))

    def _members(self, leader: Output) -> list[Writer]:
        return [output.writer for output in self.outputs if output.leader is leader]

    def writer_of(self, block_name: str) -> Writer:
        """A writer for all the outputs of one block."""
        writers = [output.writer for output in self.outputs if output.block_name == block_name]
        # With checkpoints, if one writer of the run must see the stored records again, all are given them.
        sees_all = any(
            w.sees_all_records for w in (self.writers if self._config.settings.checkpoint else writers)
        )
        if len(writers) == 1 and writers[0].sees_all_records == sees_all:
            return writers[0]
        from scrapeflow.outputs.fanout import Fanout

        return Fanout(writers, sees_all_records=sees_all)

    def open(self, stack: ExitStack) -> None:
        """The outputs stay open until the stack closes."""
        settings = self._config.settings
        stack.enter_context(self._stack)
        if settings.changes or self._config.dry_run:
            self._changes.listen(to_all=bool(settings.changes))
        for file in self._other_files:
            file.was_run_committed = self._was_committed
        with self.calling_writer():
            self._open_writer(self._decider)
            self.ledger = self._own_ledger = self._decider.ledger() if self._decider.job.checkpoint else {}
            for writer in self._others:
                self._open_writer(writer)
            if self._others and self._decider.job.checkpoint:
                self.ledger = self._agreed_ledger()
            elif self._others:
                self._check_early_commits()
        if settings.rejects:
            from scrapeflow.outputs.rejects import RejectsFile

            self.rejects = self._open_side_file(RejectsFile(settings.rejects))
            if not self._config.dry_run:
                self.rejects.take_over(self._decider, self._own_ledger)
        if settings.changes and any(map(self._changes.is_told_by, self.writers)):
            from scrapeflow.outputs.appended_file import AppendedFile

            self._changes.file = self._open_side_file(AppendedFile(settings.changes))

    def _open_writer(self, writer: Writer) -> None:
        self._stack.callback(writer.close)
        writer.open()

    def _open_side_file(self, file: _File) -> _File:
        self._side_files.append(file)
        self._stack.callback(file.close)
        file.open(self._was_committed)
        return file

    def _check_early_commits(self) -> None:
        """With checkpoints, the ledgers would tell."""
        from scrapeflow.outputs.early_commit import EarlyCommit

        for leader in self._leaders[1:]:
            if leader.writer.files and _commits_for_good(leader.writer) and not self._can_run_again(leader):
                self._early_commits.append(early := EarlyCommit(leader.writer))
                early.check(self._was_committed, _name_of(self._decider))

    def _agreed_ledger(self) -> dict[str, str]:
        from scrapeflow.checkpoint.agreement import OutputLedger, agreed_ledger

        ledgers = [
            OutputLedger(
                _name_of(leader.writer),
                leader.writer.ledger(),
                all(member.merges_repeats for member in self._members(leader)),
            )
            for leader in reversed(self._leaders)
            if leader.writer.job.checkpoint
        ]
        return agreed_ledger(self._config, ledgers)

    def attach(self, attachment: Attachment) -> None:
        """Call after `open`."""
        self._attachments.append(attachment)
        self._stack.callback(attachment.close)

    @contextmanager
    def calling_writer(self) -> Iterator[None]:
        try:
            yield
        except ScrapeflowError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, BrokenPipeError) and all(writer.to_stdout for writer in self.writers):
                raise StdoutClosed from error
            cause = BadValue.of(error) if isinstance(error, Exception) else "it called sys.exit"
            raise RunError(f"the writer failed: {cause}") from error

    def checkpoint(self, changes: Mapping[str, str | None]) -> None:
        """Commit what there is with these ledger entries, and stay open. Hold signals around it."""
        if self._config.dry_run:
            return
        self._prepare(self._other_files)
        receipt, own_changes = None, changes
        if self._needs_receipt:
            files = [self._config.settings.rejects, self._config.settings.changes]
            token, key = os.urandom(8).hex(), f"commit:{_digest([*files, *map(_name_of, self._others)])}"
            receipt, own_changes = Receipt(self._target, token, key), {**changes, key: token}
        with self._undoing_files():
            self._publish(receipt, lambda writer: writer.checkpoint(changes))
        # If this fails, it may yet have taken place. The ledger will tell the next run.
        with self.calling_writer():
            self._decider.checkpoint(own_changes)
        self._confirm()

    def commit(self) -> None:
        """The last commit."""
        self._prepare([self._decider, *self._others])
        if self._config.dry_run:
            self._end()
            return
        with self.calling_writer():
            if self._other_files and isinstance(self._decider, StagedWriter):
                self._decider.stage_even_if_unchanged()
            token = self._decider.receipt() if self._needs_receipt else None
        with signals.held(ends_run=True):
            with self._undoing_files():
                self._publish(Receipt(self._target, token) if token else None, lambda writer: writer.commit())
                with self.calling_writer():
                    self._decider.commit()
            self._end()

    def commit_without_writer(self) -> None:
        """For a writer whose records have gone out as they came, and whose reader wants no more."""
        with signals.held(ends_run=True):
            if not self._config.dry_run:
                with self._undoing_files():
                    self._publish(None, lambda writer: None)
            self._end()

    def _prepare(self, writers: Sequence[Writer]) -> None:
        with self.calling_writer():
            for writer in self.writers:
                writer.flush_changes()
            for writer in writers:
                with self._ignoring_closed_stdout(writer):
                    writer.prepare_commit()

    def _ignoring_closed_stdout(self, writer: Writer) -> suppress:
        """Only beside other outputs; alone, it ends the run."""
        errors = (StdoutClosed, BrokenPipeError) if writer.to_stdout and self._others else ()
        return suppress(*errors)

    @property
    def _needs_receipt(self) -> bool:
        return bool(self._other_files or self._early_commits) or any(
            file.has_new_lines for file in self._side_files
        )

    def _publish(self, receipt: Receipt | None, commit: Callable[[Writer], None]) -> None:
        """All but the decider, with what can't be undone last."""
        for attachment in self._attachments:
            attachment.publish()
        for file in self._side_files:
            file.publish(receipt)
        with self.calling_writer():
            for early in self._early_commits:
                early.save(receipt)
        for writer in reversed(self._others):
            with self.calling_writer(), self._ignoring_closed_stdout(writer):
                if isinstance(writer, StagedWriter):
                    writer.save_for_undo(receipt)
                commit(writer)
            if _commits_for_good(writer):
                self._committed_early.append(writer)

    @property
    def _undoable(self) -> "list[StagedWriter | AppendedFile | Attachment]":
        return [*self._other_files, *self._side_files, *self._attachments]

    @contextmanager
    def _undoing_files(self) -> Iterator[None]:
        self._committed_early: list[Writer] = []
        try:
            yield
        except BaseException as error:
            for file in self._undoable:
                file.undo()
            if self._committed_early and isinstance(error, RunError):
                names = " and ".join(map(_name_of, self._committed_early))
                raise RunError(f"{error}; {names} had committed by then, and keeps the records") from error
            raise

    def _confirm(self) -> None:
        self._changes.note_commit()
        for file in () if self._config.dry_run else [*self._undoable, *self._early_commits]:
            file.confirm()

    def _end(self) -> None:
        self.is_committed = True
        self._confirm()

    @property
    def _target(self) -> str:
        files = list(map(os.path.realpath, self._decider.files))
        return _digest([files, self._config.name, self._leaders[0].options])

    def _was_committed(self, receipt: Receipt) -> bool:
        """If in doubt, True: a line that is there twice does less harm than one that is lost."""
        if receipt.output != self._target:
            return True
        if receipt.ledger_key:
            return (
                not self._decider.job.checkpoint or self._own_ledger.get(receipt.ledger_key) == receipt.token
            )
        with self.calling_writer():
            return self._decider.was_committed(receipt.token)


def _commits_for_good(writer: Writer) -> bool:
    """Whether it stores records that can't be taken back."""
    return not isinstance(writer, StagedWriter | NopWriter) and not writer.to_stdout


def _name_of(writer: Writer) -> str:
    unnamed = f"the output of {type(writer).__name__}"
    return writer.files[0] if writer.files else str(getattr(writer, "label", unnamed))


def _digest(value: object) -> str:
    from hashlib import sha256

    return sha256(ascii(value).encode()).hexdigest()[:16]
