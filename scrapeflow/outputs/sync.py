"""The end of a sync: only a run that saw everything removes the records that it has not met."""

from collections.abc import Sequence

from scrapeflow.core.errors import RunError
from scrapeflow.core.report import Report
from scrapeflow.outputs.expectations import Expectations, Gap
from scrapeflow.plan.outputs import Output

_EMPTY_INPUT = 'an input had no records; if that is normal, set "expect": {"min_records": 0}'


def end_syncs(outputs: Sequence[Output], expectations: Expectations, report: Report) -> None:
    """Raises TooManyMissing before any of the outputs has removed anything."""
    for output in outputs:
        block, gaps = expectations.blocks[output.page], expectations.gaps(output.page)
        if report.resumed or report.inputs_done_before:
            # The records may all have come in the earlier run, which only the writer knows.
            gaps = [gap for gap in gaps if gap is not Gap.NO_RECORD]
        if report.cut_by_depth:
            # A record may only have moved to a later page.
            gaps.append(Gap.MAX_DEPTH)
        if gaps == [Gap.NO_RECORD] and block.has_documents and output.writer.had_records:
            raise RunError(f"the sync would remove every row, since {Gap.NO_RECORD.value}")
        may_be_empty = block.may_be_empty or (block.has_met_records and not block.rejected)
        reasons = [gap.value for gap in gaps] + [_EMPTY_INPUT] * expectations.has_empty_document(output.page)
        if obstacle := output.writer.find_missing(next(iter(reasons), None), may_be_empty=may_be_empty):
            note_obstacle(output, obstacle, report)
    for output in outputs:
        output.writer.remove_missing()


def note_obstacle(output: Output, obstacle: str, report: Report) -> None:
    reason = f"nothing was removed{f' from {output.page}' * bool(output.page)}, since {obstacle}"
    if reason not in report.not_removed:
        report.not_removed.append(reason)
