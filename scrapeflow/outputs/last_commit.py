"""The end of a run: its last checks, the removals of its syncs, and the commit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scrapeflow.core.changes import TooManyMissing
from scrapeflow.core.errors import RunError, StdoutClosed
from scrapeflow.core.report import Report
from scrapeflow.outputs.expectations import Expectations, Gap
from scrapeflow.outputs.group import OutputGroup
from scrapeflow.plan.outputs import Output
from scrapeflow.plan.window import Rank

if TYPE_CHECKING:
    from scrapeflow.outputs.checkpointer import Checkpointer

_EMPTY_INPUT = 'an input had no records; if that is normal, set "expect": {"min_records": 0}'


def commit_run(
    group: OutputGroup,
    expectations: Expectations,
    report: Report,
    checkpointer: "Checkpointer | None",
    cut_at: Rank | None,
) -> None:
    """`cut_at` is the first record that `max_requests` left unread."""
    if report.stdout_closed:
        group.commit_without_writer()
        return
    expectations.check_at_end(group.outputs)
    syncs = [output for output in group.outputs if output.writer.syncs]
    if checkpointer and report.cut_short:
        # The next run goes on with them.
        for output in syncs:
            _note_obstacle(output, Gap.MAX_REQUESTS.value, report)
        syncs = []
    try:
        with group.calling_writer():
            _end_syncs(syncs, expectations, report)
    except TooManyMissing:
        if checkpointer:
            checkpointer.abandon_sync()
        raise
    if checkpointer:
        checkpointer.commit_last(cut_at)
        return
    try:
        group.commit()
    except StdoutClosed:
        report.stdout_closed = True
        group.commit_without_writer()


def _end_syncs(outputs: Sequence[Output], expectations: Expectations, report: Report) -> None:
    """Only a run that saw everything removes records. TooManyMissing is raised before any output does."""
    for output in outputs:
        block, gaps = expectations.blocks[output.block_name], expectations.gaps(output.block_name)
        if report.resumed or report.inputs_done_before:
            # The records may all have come in the earlier run, which only the writer knows.
            gaps = [gap for gap in gaps if gap is not Gap.NO_RECORD]
        if report.cut_by_depth:
            # A record may only have moved to a later page.
            gaps.append(Gap.MAX_DEPTH)
        if report.end_is_doubtful:
            gaps.append(Gap.UNPROVEN_END)
        if gaps == [Gap.NO_RECORD] and block.has_documents and output.writer.had_records:
            raise RunError(f"the sync would remove every row, since {Gap.NO_RECORD.value}")
        may_be_empty = block.may_be_empty or (block.has_met_records and not block.rejected)
        reasons = [gap.value for gap in gaps] + [_EMPTY_INPUT] * expectations.has_empty_document(
            output.block_name
        )
        if obstacle := output.writer.find_missing(next(iter(reasons), None), may_be_empty=may_be_empty):
            _note_obstacle(output, obstacle, report)
    for output in outputs:
        output.writer.remove_missing()


def _note_obstacle(output: Output, obstacle: str, report: Report) -> None:
    reason = f"nothing was removed{f' from {output.block_name}' * bool(output.block_name)}, since {obstacle}"
    if reason not in report.not_removed:
        report.not_removed.append(reason)
