"""Adds up the outcomes of a run, and decides whether it may commit."""

from enum import Enum

from scrapeflow.config.settings import Settings
from scrapeflow.core.errors import BadRecordError, Reject, RunError
from scrapeflow.core.report import Report, counted
from scrapeflow.core.writer import Writer
from scrapeflow.plan.plan import Plan
from scrapeflow.workers.fill_rates import FillCounts
from scrapeflow.workers.task import Outcome

_FEWEST_JUDGED_ALONE = 100


class Gap(Enum):
    """Why a run may not have seen all the records there are."""

    UNREAD = "a document could not be read"
    NO_RECORD = 'no record was read; to allow that, set "expect": {"min_records": 0}'
    LIMIT = "--limit cut the run short"
    MAX_REQUESTS = '"max_requests" cut the run short'
    UNPROVEN_END = "the crawl may not have reached its last page"


class Expectations:
    """`limit` is the most records wanted."""

    def __init__(self, settings: Settings, plan: Plan, report: Report, limit: int | None) -> None:
        self._settings = settings
        self._plan = plan
        self._report = report
        self._limit = limit
        self._least = settings.expect.min_records if settings.expect else None
        self._fill = FillCounts()
        self._uncommitted_fill = FillCounts()
        self._matched: set[str] = set()
        self._searched: set[int] = set()
        self._with_matches: set[int] = set()
        self._first_unread: Reject | None = None
        self._has_met_records = False
        self._new_rejects = 0

    def add(self, outcome: Outcome) -> None:
        self._report.skipped += outcome.skipped
        self._report.notes.update(outcome.notes)
        self._has_met_records |= outcome.count + outcome.skipped > outcome.passed_over
        self._fill.add(outcome.fill)
        self._uncommitted_fill.add(outcome.fill)
        self._matched |= outcome.matched
        self._searched |= outcome.searched
        self._with_matches |= outcome.with_matches

    def note_commit(self) -> None:
        self._uncommitted_fill = FillCounts()

    def reject(self, reject: Reject, *, is_document: bool, is_retry: bool) -> None:
        """Raises if the run can't go on. A retry has counted toward `max_rejects` in an earlier run."""
        self._report.count_reject(reject)
        if self._settings.rejects is None:
            raise BadRecordError(reject)
        if is_document or reject.is_transient:
            self._first_unread = self._first_unread or reject
        self._new_rejects += not is_retry
        most = self._settings.max_rejects
        if isinstance(most, int) and self._new_rejects > most:
            raise self._too_many_rejects()

    def gap(self) -> Gap | None:
        """None if the run, now at its end, saw everything."""
        report = self._report
        gaps = {
            Gap.UNREAD: self._first_unread is not None,
            Gap.NO_RECORD: not (self._has_met_records or report.rejected or self._least == 0),
            Gap.LIMIT: self._limit is not None and report.written >= self._limit,
            Gap.MAX_REQUESTS: report.cut_short,
            Gap.UNPROVEN_END: not report.end_is_proven,
        }
        return next((gap for gap, is_open in gaps.items() if is_open), None)

    def check_removal(self, writer: Writer) -> None:
        """Raises unless the writer may remove the stored records that this run did not bring."""
        gap, report = self.gap(), self._report
        # A run that was cut on purpose may still make a new output.
        if gap in (Gap.UNREAD, Gap.NO_RECORD) or (gap and writer.had_records):
            cause = f":\n  {self._first_unread}" if self._first_unread else ""
            raise RunError(f"the output was not replaced, since {gap.value}{cause}")
        if report.rejected and not report.written:
            raise self._rejected("which leaves nothing to replace the output with")

    def _too_many_rejects(self) -> RunError:
        return self._rejected(f'more than "max_rejects" allows ({self._settings.max_rejects})')

    def _rejected(self, why_too_many: str) -> RunError:
        report = self._report
        first = "".join(f"\n  {reject}" for reject in report.first_rejects[:5])
        return RunError(f"{report.rejected} of {report.read} records were rejected, {why_too_many}:{first}")

    def shortfall(self) -> RunError | None:
        """Why the records so far must not be committed, if there is a reason."""
        report, most = self._report, self._settings.max_rejects
        if isinstance(most, str) and self._new_rejects * 100 > float(most.rstrip("% ")) * report.read:
            return self._too_many_rejects()
        least = self._least and min(self._least, self._limit or self._least)
        if least is None and self._searched and not self._with_matches and not report.resumed:
            return RunError(
                f'"each" matched nothing in {counted(len(self._searched), "documents")}; '
                'check its path, or allow an empty run with "expect": {"min_records": 0}'
            )
        # A run that continues another has only the rest of the records.
        if least and report.written < least and not (report.resumed or report.inputs_done_before):
            return RunError(f"{report.written} records are fewer than expect.min_records, {least}")
        # A long good start must not carry a broken end; but a few records prove nothing alone.
        return self._too_empty(self._fill, 1) or self._too_empty(self._uncommitted_fill, _FEWEST_JUDGED_ALONE)

    def _too_empty(self, fill: FillCounts, fewest: int) -> RunError | None:
        rates, expect = fill.rates(), self._settings.expect
        low = [
            f'"{name}" has a value in {rates[name]:.1%} of records, below expect.filled ({floor:.1%}); '
            f"it is first missing in {', '.join(fill.empty_in[name])}"
            + "; if so few records may well lack it, delete that floor"
            * (fill.seen[name] < 10)
            for name, floor in (expect.filled if expect else {}).items()
            if fill.seen[name] >= fewest and rates[name] < floor
        ]
        return RunError("\n".join(low)) if low else None

    def complete_report(self) -> None:
        report = self._report
        report.fill_rates = self._fill.rates()
        if without := len(self._searched - self._with_matches):
            report.notes["documents without a match"] = without
        if report.written:
            unmatched = [label for label in self._plan.labels if label not in self._matched]
            # When a block found nothing, its fields had no chance to.
            blocks = {
                label.rpartition(".")[0] + ".": label
                for label in reversed(unmatched)
                if label.endswith((".follow", ".main", ".each"))
            }
            report.unmatched_fields = [
                label
                for label in unmatched
                if all(label == first for block, first in blocks.items() if label.startswith(block))
            ]
            report.warnings += [
                f'"{label}" matched nothing in the whole run' for label in report.unmatched_fields
            ]
