"""A unit of work, and what comes back from it. Both cross between processes."""

from dataclasses import field
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapeflow.core.batch import Span
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.document import Document
from scrapeflow.core.downloads import NamedFiles
from scrapeflow.core.errors import BadValue, Reject, RunError
from scrapeflow.core.request import Request
from scrapeflow.plan.accounting import Waiting
from scrapeflow.plan.window import Rank, Window
from scrapeflow.workers.fill_rates import FillCounts

if TYPE_CHECKING:
    from scrapeflow.plan.skip_stored import Candidates

WORKER_NAME = "scrapeflow worker"


class Unread(NamedTuple):
    """A local file that the worker reads itself, which spares sending its bytes."""

    path: str
    number: int


@dataclass
class Task:
    reader: str
    """The name for `CheckedConfig.plan`; "" if the config names the reader."""
    inputs: list[Document | Unread] = field(default_factory=list)
    """A Document with a `fault` stands for an input that could not be read."""
    limit: int | None = None
    """The most records wanted."""
    window: Window | None = None
    attached: dict[Request, Document] = field(default_factory=dict)
    """The documents behind links that an earlier try asked for."""
    block_name: str = ""
    """The block of `pages` that reads the inputs."""
    compared: list[str] = field(default_factory=list)
    """If there are any, only these fields are wanted, as the Outcome's `candidates`."""


@dataclass
class Outcome:
    """A task's good records, encoded for the writer, and the counts of plan/accounting.py."""

    encoded: Any = None
    count: int = 0
    """Of the records in `encoded`."""
    spans: list[Span] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    reject_ranks: list[Rank] = field(default_factory=list)
    files: NamedFiles | None = None
    """If the task had downloads."""
    skipped: int = 0
    passed_over: int = 0
    """Of the skipped, those that were no records to the reader, such as a footer."""
    matched: set[str] = field(default_factory=set)
    searched: set[int] = field(default_factory=set)
    with_matches: set[int] = field(default_factory=set)
    last_lines: dict[int, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)
    fill: FillCounts = field(default_factory=FillCounts)
    failed_document: int | None = None
    """In a run with no rejects file, the document that ends it; no later one is in `encoded`."""
    waiting: list[Waiting] = field(default_factory=list)
    """If there are any, the rest is empty: the task must come again with the `wanted` documents."""
    wanted: list[Request] = field(default_factory=list)
    candidates: "Candidates | None" = None
    """If there are any, the rest is empty: the task must come again without the records that are stored."""
    unchanged: int = 0
    """The records that `skip_stored` left unread."""


class WorkerLost(Exception):
    """A task's worker died, or was ended for taking too long."""

    def __init__(self, how: str, *, timed_out: bool = False) -> None:
        super().__init__(how)
        self.timed_out = timed_out

    def fault(self, seconds: float) -> BadValue:
        if self.timed_out:
            message = f'reading it took over {seconds:g} s; look for a runaway regex, or raise "seconds"'
            return BadValue(f'{message} in the top-level "limits"', "timeout")
        return BadValue(f"reading it crashed the worker, or ran it out of memory: {self}", "crash")


class NoWorkers(RunError):
    """Where workers are not forked, they must be able to import all that the job needs."""

    def __str__(self) -> str:
        return (
            f"a worker process could not take the job ({super().__str__()}); call scrapeflow under "
            'if __name__ == "__main__", define plugins at the top of a module, '
            "and use no lambda; or pass jobs=1"
        )
