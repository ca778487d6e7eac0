"""One run: the feed's tasks to workers, and their outcomes to the outputs."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from scrapeflow.config.files import named_files, own_files
from scrapeflow.core.errors import BadValue, ConfigError, Problem
from scrapeflow.core.report import Report
from scrapeflow.core.shape import Shape
from scrapeflow.core.writer import Writer
from scrapeflow.outputs.expectations import Expectations
from scrapeflow.outputs.group import OutputGroup
from scrapeflow.outputs.last_commit import commit_run
from scrapeflow.outputs.loader import Loader
from scrapeflow.pipeline.feed import Feed
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.outputs import Output
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.window import Window
from scrapeflow.sources.overlap import WrittenFile, file_id, refuse_overlap
from scrapeflow.values.links import is_url
from scrapeflow.workers.pool import Pool
from scrapeflow.workers.task import WORKER_NAME, Outcome, Task
from scrapeflow.workers.worker import Worker

if TYPE_CHECKING:
    from scrapeflow.checkpoint.progress import Checkpoints
    from scrapeflow.crawl.follow.follower import Follower
    from scrapeflow.crawl.session import Session
    from scrapeflow.outputs.checkpointer import Checkpointer

_STDIN, _STDOUT = 0, 1


class Run:
    """The constructor checks the config against the inputs, and writes nothing; `steps` does the work.

    `writer` takes the place of the config's. `is_command` says that the process is ours, not a script's.
    `also_written` are files that the caller will write, such as a report.
    """

    def __init__(
        self,
        checked: CheckedConfig,
        inputs: Iterable[str],
        *,
        jobs: int | None = None,
        limit: int | None = None,
        cluster: str | None = None,
        writer: Writer | None = None,
        is_command: bool = False,
        also_written: Iterable[WrittenFile] = (),
    ) -> None:
        _leave_if_respawned()
        self._started = time.perf_counter()
        """Choosing a reader may already take a request."""
        self.report = Report()
        self._checked, self._settings = checked, checked.config.settings
        self._limit = limit
        self._cluster = None if limit is not None else cluster
        # Only one task at a time can know how many records are still wanted.
        self._jobs = 1 if limit is not None else jobs
        crawl = checked.config.crawl
        names = list(inputs) or (crawl.start_names() if crawl else [])
        self._session: Session | None = None
        self.feed = self._new_feed(names)
        self._isolates = self._isolates_crashes(is_command)
        try:
            self._plans, outputs = self._plans_and_outputs(writer)
            self._check_usage(names, outputs)
            self._check_files(names, outputs, also_written)
        except BaseException:
            self._close_session()
            raise
        self._compared = {} if writer else self._compared_fields(outputs)
        self._follower = self._new_follower(names)
        self._expectations = Expectations(checked, self._plans, outputs, self.report, limit)
        self._outputs = OutputGroup(checked.config, outputs, self.report)
        self._checkpointer: Checkpointer | None = None

    def _new_feed(self, names: list[str]) -> Feed:
        if not self._checked.config.crawl and not any(map(is_url, names)):
            return Feed(self._checked, names, self.report)
        from scrapeflow.pipeline.crawl_feed import CrawlFeed

        session = self._new_session(names)
        return CrawlFeed(self._checked, names, self.report, session, self._limit)

    def _isolates_crashes(self, is_command: bool) -> bool:
        """Whether even a small job runs in workers, so that a crash can't take other inputs with it."""
        has_rejects = self._settings.rejects is not None
        if is_command:
            return has_rejects or not self.feed.is_one_file
        # A script's small job stays in its process, as a rule.
        return has_rejects and _forks()

    def _plans_and_outputs(self, given: Writer | None) -> tuple[dict[str, Plan], list[Output]]:
        names = self._checked.block_names
        if given and len(names) > 1:
            raise ConfigError([Problem("pages", "its blocks have different fields, and this takes only one")])
        plans, outputs = self._checked.plans_and_outputs(
            {block_name: self.feed.readers(block_name) for block_name in names},
            with_writer=not given,
            one_file=self.feed.is_one_file,
        )
        return plans, [Output(names[0], given, {})] if given else outputs

    def _new_follower(self, names: list[str]) -> "Follower | None":
        levels = max(plan.block.fetches for plan in self._plans.values())
        if not levels and not self._compared:
            return None
        from scrapeflow.crawl.follow.follower import Follower

        session = self._session or self._new_session(names)
        return Follower(session, self.report, levels, self._records_wanted, self._keep_unchanged)

    def _compared_fields(self, outputs: list[Output]) -> dict[str, list[str]]:
        """For each block with `skip_stored`, its key and those fields."""
        blocks = ((output, self._checked.of_block(output.block_name).config.block) for output in outputs)
        return {
            output.block_name: list(dict.fromkeys([*output.writer.identifying_fields, *block.skip_stored]))
            for output, block in blocks
            if block.skip_stored is not None
        }

    def _keep_unchanged(self, block_name: str, columns: Mapping[str, Sequence[Any]]) -> set[int]:
        with self._outputs.calling_writer():
            return self._outputs.writer_of(block_name).keep_unchanged(columns)

    def _new_session(self, names: list[str]) -> "Session":
        from scrapeflow.crawl.session import Session

        self._session = Session(self._checked, names, self.report, self._jobs)
        return self._session

    def _close_session(self) -> None:
        if self._session:
            self._session.close()

    def _check_usage(self, names: list[str], outputs: list[Output]) -> None:
        if not names and not self._settings.may_be_empty:
            raise ConfigError(
                "there is no input; name files, folders, globs or URLs, or - for standard input"
            )
        if self._limit is not None and (self._limit < 1 or outputs[0].writer.job.checkpoint):
            raise ConfigError('the limit is a number from 1, and can\'t go with "checkpoint"')
        if self._jobs is not None and self._jobs < 1:
            raise ConfigError("jobs is a number from 1")

    def _check_files(
        self, names: list[str], outputs: list[Output], also_written: Iterable[WrittenFile]
    ) -> None:
        config, settings = self._checked.config, self._settings
        written = [file for output in outputs if not output.joined for file in _files_of(output.writer)]
        replaced = [file for o in outputs if o.writer.removes_records for file in _files_of(o.writer)]
        side_files = {"the rejects file": settings.rejects, "the changes file": settings.changes}
        written += [WrittenFile(path, role) for role, path in side_files.items() if path]
        named = [*own_files(config), *named_files(config)]
        stdin = [_STDIN] if "-" in names else []
        refuse_overlap([*named, *stdin, *self.feed.files], [*written, *also_written])
        # An output among the inputs may be left out and added to, but it may be the only copy of an input.
        refuse_overlap(self.feed.left_out, replaced)
        if count := len({source.file_id for source in self.feed.left_out} - set(map(file_id, named))):
            self.report.notes["outputs left out of the inputs"] = count

    @property
    def shape(self) -> Shape:
        """Of the records that a given writer gets."""
        return self._plans[self._checked.block_names[0]].shape

    @property
    def _writes_to_stdout(self) -> bool:
        return any(writer.to_stdout for writer in self._outputs.writers)

    @property
    def writes_to_terminal(self) -> bool:
        return self._writes_to_stdout and sys.stdout.isatty()

    def finish(self, after_batch: Callable[["Run"], None] | None = None) -> Report:
        for _ in self.steps():
            if after_batch:
                after_batch(self)
        return self.report

    def steps(self) -> Iterator[None]:
        """Do the run, pausing after each batch. Nothing is committed unless the iterator is exhausted."""
        try:
            with ExitStack() as stack:
                stack.callback(self._close_session)
                yield from self._load(stack)
        except BaseException as error:
            if not self._outputs.is_committed:
                self._note_failure(error)
                raise
            if not isinstance(error, Exception):
                raise
            self.report.warnings.append(f"the run is committed, but failed to tidy up: {BadValue.of(error)}")
        finally:
            for writer in self._outputs.writers:
                self.report.notes.update(writer.notes)
            self._expectations.complete_report()
            self.report.seconds = time.perf_counter() - self._started

    def _load(self, stack: ExitStack) -> Iterator[None]:
        self._outputs.open(stack)
        if self._session:
            self._outputs.attach(self._session.downloads)
            self._session.may_remove = any(
                (w.removes_records or w.syncs) and w.had_records for w in self._outputs.writers
            )
        if any(writer.job.checkpoint for writer in self._outputs.writers):
            self._checkpointer = self._new_checkpointer()
        checkpoints = self._checkpointer.progress if self._checkpointer else None
        loader = Loader(self._outputs, self._expectations, self.report, checkpoints)
        pool = self._new_pool(loader.writers)
        stack.callback(pool.close)
        if self._session and self._session.settings.site:
            pool.start_early()
        tasks, follower = self._tasks(checkpoints), self._follower
        for task, outcome in follower.outcomes(pool.outcomes, tasks) if follower else pool.outcomes(tasks):
            if task.inputs:
                self._store(loader, task, outcome)
            yield
            if self.report.stdout_closed:
                break
            loader.end_at_reject(task, outcome)
        cut_at = follower.cut_at if follower else None
        commit_run(self._outputs, self._expectations, self.report, self._checkpointer, cut_at)

    def _store(self, loader: Loader, task: Task, outcome: Outcome) -> None:
        if self._checkpointer:
            self._checkpointer.before_task(task)
        refusals = loader.load(task, outcome)
        if self._session and outcome.files:
            self._session.downloads.note_named(outcome.files, refusals)
        if self._checkpointer:
            self._checkpointer.after_task(task, outcome)

    def _new_checkpointer(self) -> "Checkpointer":
        from scrapeflow.checkpoint.progress import Checkpoints
        from scrapeflow.outputs.checkpointer import Checkpointer

        config, outputs, paths = self._checked.config, self._outputs, [s.name for s in self.feed.files]
        progress = Checkpoints(config, outputs.writers, outputs.ledger, self.report, paths, self.feed.names)
        return Checkpointer(progress, outputs, self._expectations, self.report)

    def _new_pool(self, writers: dict[str, Writer]) -> Pool:
        with self._outputs.calling_writer():
            encoders = {block_name: writer.encoder() for block_name, writer in writers.items()}
        see_rejects = [block_name for block_name, writer in writers.items() if writer.sees_all_records]
        worker = Worker(self._checked, encoders, self._writes_to_stdout, see_rejects)
        seconds, size = self._settings.effective_limits.seconds, self.feed.total_bytes
        return Pool(worker, self._jobs, seconds, size, self._cluster, isolates=self._isolates)

    def _note_failure(self, error: BaseException) -> None:
        report, committed = self.report, self._checkpointer.records_committed if self._checkpointer else 0
        report.error = str(error) or type(error).__name__
        report.discarded, report.written = report.written - committed, committed

    def _records_wanted(self) -> int | None:
        return None if self._limit is None else max(self._limit - self.report.written, 0)

    def _tasks(self, checkpoints: "Checkpoints | None") -> Iterator[Task | None]:
        for task in self.feed.tasks(self._plans, checkpoints, has_limit=self._limit is not None):
            if task:
                task.limit, task.compared = self._records_wanted(), self._compared.get(task.block_name, [])
                if checkpoints and (resumed := checkpoints.missing(i.number for i in task.inputs)):
                    task.window = Window(resumed=resumed)
            yield task
            if self._records_wanted() == 0:
                return


def _files_of(writer: Writer) -> list[WrittenFile]:
    files: list[str] | list[int] = [_STDOUT] if writer.to_stdout else writer.files
    return [WrittenFile(file, "the output") for file in files]


def _forks() -> bool:
    from scrapeflow.workers.processes import start_method

    return start_method() == "fork"


def _leave_if_respawned() -> None:
    """A spawned worker runs its parent's script. With no guard, it would wait for the output's lock."""
    if processes := sys.modules.get("multiprocessing"):
        if processes.current_process().name == WORKER_NAME and processes.parent_process() is None:
            sys.exit(1)
