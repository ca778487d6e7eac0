"""Adds up the outcomes of a run, and judges whether it may commit."""

from scrapeflow.config.settings import Settings
from scrapeflow.core.errors import BadRecordError, Reject, RunError
from scrapeflow.core.report import Report, counted
from scrapeflow.plan.plan import Plan
from scrapeflow.workers.fill_rates import Fill
from scrapeflow.workers.task import Outcome

_FEWEST_JUDGED_ALONE = 100


class Tally:
    def __init__(
        self, settings: Settings, plan: Plan, report: Report, *, limit: int | None, replaces: bool
    ) -> None:
        self._limit = limit
        self._replaces = replaces
        self._uncommitted = Fill()
        self._settings = settings
        self._plan = plan
        self._report = report
        self._fill = Fill()
        self._matched: set[str] = set()
        self._searched: set[int] = set()
        self._with_matches: set[int] = set()

    def add(self, outcome: Outcome) -> None:
        self._report.skipped += outcome.skipped
        self._fill.add(outcome.fill)
        self._uncommitted.add(outcome.fill)
        self._matched |= outcome.matched
        self._searched |= outcome.searched
        self._with_matches |= outcome.with_matches

    def note_commit(self) -> None:
        self._uncommitted = Fill()

    def reject(self, reject: Reject) -> None:
        self._report.count_reject(reject)
        if self._settings.rejects is None:
            raise BadRecordError(reject)
        most = self._settings.max_rejects
        if isinstance(most, int) and self._report.rejected > most:
            raise self._too_many_rejects()

    def _too_many_rejects(self) -> RunError:
        return self._rejected(f'more than "max_rejects" allows ({self._settings.max_rejects})')

    def _rejected(self, why_too_many: str) -> RunError:
        report = self._report
        first = "".join(f"\n  {reject}" for reject in report.first_rejects[:5])
        return RunError(f"{report.rejected} of {report.read} records were rejected, {why_too_many}:{first}")

    def shortfall(self) -> RunError | None:
        """Why the records so far must not be committed, if there is a reason."""
        report, settings = self._report, self._settings
        most = settings.max_rejects
        if isinstance(most, str) and report.rejected * 100 > float(most.rstrip("% ")) * report.read:
            return self._too_many_rejects()
        if self._replaces and report.rejected and not report.written:
            return self._rejected("which leaves nothing to replace the output with")
        least = settings.expect.min_records if settings.expect else None
        least = least and min(least, self._limit or least)
        resumes_crawl = report.notes["pages done before"] + report.notes["inputs resumed"] > 0
        if least is None and self._searched and not self._with_matches and not resumes_crawl:
            return RunError(
                f'"each" matched nothing in {counted(len(self._searched), "documents")}; '
                'check its path, or allow an empty run with "expect": {"min_records": 0}'
            )
        # A run that resumes another has only the rest of the records.
        if least and report.written < least and not report.notes["inputs done before"] and not resumes_crawl:
            return RunError(f"{report.written} records are fewer than expect.min_records, {least}")
        # A long good start must not carry a broken end; but a few records prove nothing alone.
        return self._too_empty(self._fill, 1) or self._too_empty(self._uncommitted, _FEWEST_JUDGED_ALONE)

    def _too_empty(self, fill: Fill, fewest: int) -> RunError | None:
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
