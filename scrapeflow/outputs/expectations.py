"""Adds up the outcomes of a run, and decides whether it may commit."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import partial

from scrapeflow.core.errors import BadRecordError, Reject, RunError
from scrapeflow.core.report import Report
from scrapeflow.core.writer import Writer
from scrapeflow.outputs.block_expectations import BlockExpectations
from scrapeflow.outputs.dead_fields import Records
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.outputs import Output
from scrapeflow.plan.plan import Plan
from scrapeflow.workers.task import Outcome, Task


class Gap(Enum):
    """Why a run may not have seen all the records there are."""

    UNREAD = "a document could not be read"
    OMISSION = 'a sheet with most of the columns was passed over; add its names, or list the wanted "sheet"s'
    NO_RECORD = 'no record was read; to allow that, set "expect": {"min_records": 0}'
    LIMIT = "--limit cut the run short"
    MAX_REQUESTS = '"max_requests" cut the run short'
    MAX_DEPTH = '"max_depth" left some links unfollowed'
    UNPROVEN_END = "the crawl may not have reached its last page"


def _earlier(outputs: Sequence[Output], block_name: str) -> Records:
    return next(
        filter(None, (own.writer.earlier_records() for own in outputs if own.block_name == block_name)), ()
    )


class Expectations:
    """`plans` has one for each block. `limit` is the most records wanted."""

    def __init__(
        self,
        checked: CheckedConfig,
        plans: Mapping[str, Plan],
        outputs: Sequence[Output],
        report: Report,
        limit: int | None,
    ) -> None:
        self._settings = checked.config.settings
        self._is_site = bool(checked.config.crawl and checked.config.crawl.settings.site)
        self._config = checked.config
        self._report = report
        self._limit = limit
        self.blocks = {
            block_name: BlockExpectations(
                block_name,
                checked.of_block(block_name).config.settings.expect,
                plan,
                report,
                partial(_earlier, outputs, block_name),
            )
            for block_name, plan in plans.items()
        }
        self._first_unread: Reject | None = None
        self._new_rejects = 0
        self._with_omissions: set[str] = set()

    def add(self, task: Task, outcome: Outcome) -> None:
        self._report.skipped += outcome.skipped
        self._report.notes.update(outcome.notes)
        self.blocks[task.block_name].add(task, outcome)
        if outcome.omissions:
            self._with_omissions.add(task.block_name)
            self._report.warnings += [text for text in outcome.omissions if text not in self._report.warnings]
        if outcome.unchanged:
            self._report.notes["stored records not read again"] += outcome.unchanged
            self.add_written(task.block_name, outcome.unchanged)

    def add_written(self, block_name: str, count: int) -> None:
        self._report.written += count
        self.blocks[block_name].written += count

    def note_commit(self) -> None:
        for block in self.blocks.values():
            block.note_commit()

    def reject(self, block_name: str, reject: Reject, *, is_document: bool, is_retry: bool) -> None:
        """Raises if the run can't go on. A retry has counted toward `max_rejects` in an earlier run."""
        self._report.count_reject(reject)
        self.blocks[block_name].rejected += 1
        if self._settings.rejects is None:
            is_missing = reject.code in ("no_match", "missing_column")
            raise BadRecordError(reject, self._repair_advice(block_name) if is_missing else "")
        if is_document or reject.is_transient:
            self._first_unread = self._first_unread or reject
        self._new_rejects += not is_retry
        most = self._settings.max_rejects
        if isinstance(most, int) and self._new_rejects > most:
            raise self._too_many_rejects()

    def gaps(self, block_name: str) -> list[Gap]:
        """Empty if the run, now at its end, saw all the records of this block.

        An unread document is a gap for every block, since it may have led to others.
        """
        report = self._report
        gaps = {
            Gap.UNREAD: self._first_unread is not None,
            Gap.NO_RECORD: self.blocks[block_name].is_unexpectedly_empty,
            Gap.OMISSION: block_name in self._with_omissions,
            Gap.LIMIT: self._limit is not None and report.written >= self._limit,
            Gap.MAX_REQUESTS: report.cut_short,
            Gap.UNPROVEN_END: not report.end_is_proven,
        }
        return [gap for gap, is_open in gaps.items() if is_open]

    def has_empty_document(self, block_name: str) -> bool:
        """Whether an input lacked the records that are due, as an error page or a failed export does."""
        block = self.blocks[block_name]
        return block.has_empty_document and not (block.may_be_empty or self._is_site)

    def check_at_end(self, outputs: Sequence[Output]) -> None:
        """Raises if the run must not commit."""
        self._check_pages_matched()
        if shortfall := self.shortfall():
            raise shortfall
        for output in outputs:
            if output.writer.removes_records:
                self._check_removal(output.block_name, output.writer)

    def _check_removal(self, block_name: str, writer: Writer) -> None:
        """Raises unless the writer may remove the stored records that this run did not bring."""
        gap, block = next(iter(self.gaps(block_name)), None), self.blocks[block_name]
        output = f"the output of pages.{block_name}" if block_name else "the output"
        # A run that was cut on purpose may still make a new output.
        if gap in (Gap.UNREAD, Gap.NO_RECORD) or (gap and writer.had_records):
            cause = f":\n  {self._first_unread}" if self._first_unread else ""
            raise RunError(f"{output} was not replaced, since {gap.value}{cause}")
        if block.rejected and not block.written:
            raise self._rejected(f"which leaves nothing to replace {output} with")

    def _too_many_rejects(self) -> RunError:
        return self._rejected(f'more than "max_rejects" allows ({self._settings.max_rejects})')

    def _rejected(self, why_too_many: str) -> RunError:
        report = self._report
        first = "".join(f"\n  {reject}" for reject in report.first_rejects[:5])
        return RunError(f"{report.rejected} of {report.read} records were rejected, {why_too_many}:{first}")

    def shortfall(self) -> RunError | None:
        """Why the records so far must not be committed, if there is a reason."""
        most = self._settings.max_rejects
        if isinstance(most, str) and self._new_rejects * 100 > float(most.rstrip("% ")) * self._report.read:
            return self._too_many_rejects()
        reasons = [
            reason + self._repair_advice(block_name)
            for block_name, block in self.blocks.items()
            if (reason := block.shortfall(self._limit))
        ]
        return RunError("\n".join(reasons)) if reasons else None

    def _repair_advice(self, block_name: str) -> str:
        config, block = self._config, self.blocks[block_name]
        if not block.reads_pages:
            return ""
        import shlex

        words = [
            "scrapeflow",
            "repair",
            config.path or "CONFIG",
            *(["--page", block_name] if block_name else []),
        ]
        # `repair` finds the earlier records by itself only if the config says where they go.
        has_output = config.written.keys() & {"writer", "jsonoutfile", "csvoutfile"}
        command = f"{shlex.join(words)} INPUT...{'' if has_output else ' --from EARLIER_OUTPUT'}"
        advice = f"\n  if the site has changed, `{command}` finds the new paths"
        http = config.crawl and config.crawl.settings.http
        if block.has_fetched and not block.written and not (http and http.render):
            advice += '\n  if a script builds the page, add "http": {"render": true}'
        return advice

    def _check_pages_matched(self) -> None:
        """A `url` that matches nothing is most likely mistyped."""
        report, named = (
            self._report,
            {block_name: block for block_name, block in self.blocks.items() if block_name},
        )
        unmatched = [
            block_name
            for block_name, block in named.items()
            if not (block.has_documents or block.may_be_empty)
        ]
        if not unmatched or report.resumed or report.inputs_done_before or report.written == self._limit:
            return
        messages = [
            f"pages.{block_name}.url matched no document{' with records' * self._is_site}"
            for block_name in unmatched
        ]
        # The inputs that a command names may well be of some kinds only.
        is_whole_site = self._is_site and report.end_is_proven
        if is_whole_site or not (report.cut_short or any(block.has_documents for block in named.values())):
            advice = 'check the expressions, or allow an empty run with "expect": {"min_records": 0}'
            raise RunError("; ".join([*messages, advice]))
        report.warnings += messages

    def complete_report(self) -> None:
        self._report.end_is_proven &= not self._report.end_is_doubtful
        for block in self.blocks.values():
            block.complete_report()
