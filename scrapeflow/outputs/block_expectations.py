"""Adds up the records of one block, and says whether they are what its `expect` asks for."""

from collections.abc import Callable

from scrapeflow.config.settings import Expect
from scrapeflow.core.document import Document
from scrapeflow.core.report import Report, counted
from scrapeflow.outputs.dead_fields import DeadFields, Records
from scrapeflow.plan.plan import Plan
from scrapeflow.values.links import is_url
from scrapeflow.workers.fill_rates import FillCounts
from scrapeflow.workers.task import Outcome, Task

_FEWEST_JUDGED_ALONE = 100


class BlockExpectations:
    """`block_name` is "" without `pages`. `earlier` reads some records of its output."""

    def __init__(
        self,
        block_name: str,
        expect: Expect | None,
        plan: Plan,
        report: Report,
        earlier: Callable[[], Records],
    ) -> None:
        self._block_name, self._plan, self._report = block_name, plan, report
        self._least = expect.min_records if expect else None
        self._floors = expect.filled if expect else {}
        self._dead_fields = DeadFields(expect, earlier if plan.reader.has_markup else tuple)
        self._fill = FillCounts()
        self._uncommitted_fill = FillCounts()
        self._matched: set[str] = set()
        self._searched: set[int] = set()
        self._with_matches: set[int] = set()
        self._tables: set[int] = set()
        """The documents that are made of rows."""
        self._with_rows: set[int] = set()
        self.has_met_records = False
        self._has_unread = False
        """`skip_stored` has left some records unread, so a few others may be all that there is to judge."""
        self.has_documents = self.has_fetched = False
        self.written = self.rejected = 0

    def add(self, task: Task, outcome: Outcome) -> None:
        if not self.has_documents:
            self.has_fetched = any(isinstance(item, Document) and is_url(item.source) for item in task.inputs)
        self.has_documents = True
        self.has_met_records |= outcome.count + outcome.skipped + outcome.unchanged > outcome.passed_over
        self._has_unread |= outcome.unchanged > 0
        self._fill.add(outcome.fill)
        self._uncommitted_fill.add(outcome.fill)
        self._matched |= outcome.matched
        self._searched |= outcome.searched
        self._with_matches |= outcome.with_matches
        if not self._plan.reader.one_item_per_document:
            self._with_rows |= outcome.last_lines.keys()
            self._tables.update(item.number for item in task.inputs)

    def note_commit(self) -> None:
        self._uncommitted_fill = FillCounts()

    @property
    def reads_pages(self) -> bool:
        return self._plan.reader.has_markup

    @property
    def may_be_empty(self) -> bool:
        return self._least == 0

    @property
    def has_empty_document(self) -> bool:
        return bool(self._searched - self._with_matches or self._tables - self._with_rows)

    @property
    def is_unexpectedly_empty(self) -> bool:
        return not (self.has_met_records or self.rejected or self.may_be_empty)

    def shortfall(self, limit: int | None) -> str | None:
        reason = self._too_few(limit) or self._too_empty(
            self._fill, _FEWEST_JUDGED_ALONE if self._has_unread else 1
        )
        # A long good start must not carry a broken end; but a few records prove nothing alone.
        reason = reason or self._too_empty(self._uncommitted_fill, _FEWEST_JUDGED_ALONE)
        return reason and (f"pages.{self._block_name}: {reason}" if self._block_name else reason)

    def _too_few(self, limit: int | None) -> str | None:
        report, least = self._report, self._least
        is_unmatched = self._searched and not self._with_matches
        no_match = f'"each" matched nothing in {counted(len(self._searched), "documents")}'
        if least is None and is_unmatched and not report.resumed:
            return no_match + '; check its path, or allow an empty run with "expect": {"min_records": 0}'
        # A run that continues another has only the rest of the records, and one with a limit only the first.
        is_partial = report.resumed or report.inputs_done_before or (limit and report.written >= limit)
        if least and self.written < least and not is_partial:
            too_few = f"{self.written} records are fewer than expect.min_records, {least}"
            return f"{no_match}, so {too_few}" if is_unmatched else too_few
        return None

    def _too_empty(self, fill: FillCounts, fewest: int) -> str:
        rates = fill.rates()
        below_floor = [
            f'"{name}" has a value in {rates[name]:.1%} of records, below expect.filled ({floor:.1%}); '
            f"it is first missing in {', '.join(fill.empty_in[name])}"
            + "; if so few records may well lack it, delete that floor"
            * (fill.seen[name] < 10)
            for name, floor in self._floors.items()
            if fill.seen[name] >= fewest and rates[name] < floor
        ]
        return "\n".join([*below_floor, *self._dead_fields.reasons(fill, fewest)])

    def complete_report(self) -> None:
        report, prefix = self._report, self._block_name and f"{self._block_name}."
        report.fill_rates |= {prefix + label: rate for label, rate in self._fill.rates().items()}
        if without := len(self._searched - self._with_matches):
            report.notes["documents without a match"] += without
        if self._block_name and report.error is None:
            report.written_by_page[self._block_name] = self.written
        for label in (
            self._unmatched_labels() if self.written and report.written and not self._has_unread else ()
        ):
            report.unmatched_fields.append(prefix + label)
            report.warnings.append(f'"{prefix}{label}" matched nothing in the whole run')

    def _unmatched_labels(self) -> list[str]:
        unmatched = [label for label in self._plan.labels if label not in self._matched]
        # When a block found nothing, its fields had no chance to.
        blocks = {
            label.rpartition(".")[0] + ".": label
            for label in reversed(unmatched)
            if label.endswith((".follow", ".main", ".each"))
        }
        return [
            label
            for label in unmatched
            if all(label == first for block, first in blocks.items() if label.startswith(block))
        ]
