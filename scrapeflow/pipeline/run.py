"""One run: the feed's tasks to workers, and their outcomes to the store."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from scrapeflow.core.errors import ConfigError
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Writer
from scrapeflow.outputs.expectations import Tally
from scrapeflow.outputs.group import Store
from scrapeflow.pipeline.feed import Feed
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.window import Window
from scrapeflow.values.links import is_url
from scrapeflow.workers.pool import Pool
from scrapeflow.workers.task import WORKER_NAME, Task
from scrapeflow.workers.worker import Worker

if TYPE_CHECKING:
    from scrapeflow.crawl.follower import Follower
    from scrapeflow.crawl.session import Session


class Run:
    """The constructor checks the config against the inputs' names; `steps` does the work."""

    def __init__(
        self,
        program: CheckedConfig,
        inputs: Iterable[str],
        *,
        jobs: int | None = None,
        limit: int | None = None,
        cluster: str | None = None,
        writer: Writer | None = None,
        is_command: bool = False,
    ) -> None:
        _leave_if_respawned()
        self.report = Report()
        self._program, self._settings = program, program.config.settings
        self._limit = limit
        self._cluster = None if limit is not None else cluster
        # Only one task at a time can know how many records are still wanted.
        self._jobs = 1 if limit is not None else jobs
        crawl = program.config.crawl
        names = list(inputs) or list(crawl.settings.start if crawl else ())
        self._session: Session | None = None
        self._follower: Follower | None = None
        self.feed = self._new_feed(names)
        # A crash must not take other inputs with it. A script's small job stays in its process, as a rule.
        has_rejects = self._settings.rejects is not None
        self._isolates = (
            (has_rejects or not self.feed.is_one_file) if is_command else (has_rejects and _forks())
        )
        try:
            self._plan, configured = program.check(
                self.feed.readers, with_writer=not writer, one_file=self.feed.is_one_file
            )
            writer = writer or configured
            assert writer is not None
            self._writer = writer
            self._check_usage(names)
        except BaseException:
            self._close_session()
            raise
        if self._plan.block.fetches:
            from scrapeflow.crawl import follower

            session = self._session or self._new_session(names)
            self._follower = follower.Follower(
                session, self.report, self._plan.block.fetches, self._records_wanted
            )
        replaces = program.config.writer.options.get("mode") == "replace"
        self._tally = Tally(self._settings, self._plan, self.report, limit=limit, replaces=replaces)
        self._store = Store(program.config, self._writer, self._tally, self.report)

    def _new_feed(self, names: list[str]) -> Feed:
        if not self._program.config.crawl and not any(map(is_url, names)):
            return Feed(self._program, names, self.report)
        from scrapeflow.pipeline.crawl_feed import CrawlFeed

        session = self._new_session(names)
        return CrawlFeed(self._program, names, self.report, session, limit=self._limit, jobs=self._jobs)

    def _new_session(self, names: list[str]) -> "Session":
        from scrapeflow.crawl.session import Session

        self._session = Session(self._program, names, self.report)
        return self._session

    def _close_session(self) -> None:
        if self._session:
            self._session.close()

    def _check_usage(self, names: list[str]) -> None:
        expect = self._settings.expect
        if not names and not (expect and expect.min_records == 0):
            raise ConfigError(
                "there is no input; name files, folders, globs or URLs, or - for standard input"
            )
        if self._limit is not None and (self._limit < 1 or self._writer.job.checkpoint):
            raise ConfigError('the limit is a number from 1, and can\'t go with "checkpoint"')
        if self._jobs is not None and self._jobs < 1:
            raise ConfigError("jobs is a number from 1")
        outputs = [os.path.realpath(file) for file in (*self._writer.files, self._settings.rejects) if file]
        if len(set(outputs)) < len(outputs):
            raise ConfigError('"rejects" names the output file; give it a file of its own')
        names_at_risk = set(map(os.path.basename, outputs))
        for path in (self._program.config.path, *self.feed.paths):
            if path and os.path.basename(path) in names_at_risk and os.path.realpath(path) in outputs:
                raise ConfigError(f"{path} is both read and written; give the output another name")

    @property
    def writes_to_terminal(self) -> bool:
        return self._writer.to_stdout and sys.stdout.isatty()

    def finish(self, after_batch: Callable[["Run"], None] | None = None) -> Report:
        for _ in self.steps():
            if after_batch:
                after_batch(self)
        return self.report

    def steps(self) -> Iterator[None]:
        """Do the run, pausing after each batch. Nothing is committed unless the iterator is exhausted."""
        started = time.perf_counter()
        try:
            with ExitStack() as stack:
                stack.callback(self._close_session)
                encode, writer = self._store.open(stack), self._writer
                worker = Worker(self._program, encode, writer.to_stdout, writer.sees_all_records)
                seconds = self._settings.effective_limits.seconds
                pool = Pool(
                    worker, self._jobs, seconds, self.feed.total_bytes, self._cluster, isolates=self._isolates
                )
                stack.callback(pool.close)
                tasks = self._tasks()
                outcomes = (
                    self._follower.outcomes(pool.outcomes, tasks) if self._follower else pool.outcomes(tasks)
                )
                for task, outcome in outcomes:
                    self._store.take(task, outcome)
                    yield
                    if outcome.failed_document is not None:
                        self._store.reject(outcome.rejects)
                self._store.commit(self._follower.cut_at if self._follower else None)
        except BaseException as error:
            self.report.error = str(error) or type(error).__name__
            self.report.discarded = self.report.written - self._store.committed
            self.report.written = self._store.committed
            raise
        finally:
            self.report.notes.update(self._writer.notes)
            self._tally.complete_report()
            self.report.seconds = time.perf_counter() - started

    def _records_wanted(self) -> int | None:
        return None if self._limit is None else max(self._limit - self.report.written, 0)

    def _tasks(self) -> Iterator[Task | None]:
        checkpoints = self._store.checkpoints
        for task in self.feed.tasks(self._plan, checkpoints):
            if task:
                task.limit = self._records_wanted()
                if checkpoints and (resumed := checkpoints.resumed_at(i.number for i in task.inputs)):
                    task.window = Window(resumed=resumed)
            yield task
            if self._records_wanted() == 0:
                return


def _forks() -> bool:
    from scrapeflow.workers.processes import start_method

    return start_method() == "fork"


def _leave_if_respawned() -> None:
    """A spawned worker runs its parent's script. With no guard, it would wait for the output's lock."""
    if processes := sys.modules.get("multiprocessing"):
        if processes.current_process().name == WORKER_NAME and processes.parent_process() is None:
            sys.exit(1)
