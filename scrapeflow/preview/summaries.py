"""A preview in words, for the terminal and the page alike."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.core.errors import show
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.secrets import redact
from scrapeflow.preview.run import Preview, Row
from scrapeflow.preview.tracing import Trace
from scrapeflow.values.text import is_empty, printable, to_text

_FAULTS_TRACED = 2
_ITEMS_SHOWN = 4
FAILED = "✗"


@dataclass
class ChainSummary:
    """How one chain did on all the records."""

    label: str
    traces: list[Trace]
    """Those of the chain itself, one for each record."""
    matches: int
    failures: list[tuple[str, list[tuple[str, str]]]] = field(default_factory=list)
    """For a failing field: a heading, and each stage with its value."""

    @property
    def is_selector(self) -> bool:
        return self.label.rpartition(".")[2] in ("each", "main")

    @property
    def text(self) -> str:
        words = f"{self.matches} match{'es' * (self.matches != 1)}"
        failed = sum(trace.fault is not None for trace in self.traces)
        filled = sum(
            not t.fault and not is_empty(plain(t.stages[-1][1])) for t in self.traces if not self.is_selector
        )
        if not self.is_selector and filled < len(self.traces):
            words += f", a value in {filled} of {len(self.traces)}"
        return words + f", fails in {failed}" * bool(failed)


def summarise(preview: Preview) -> list[ChainSummary]:
    by_label: dict[str, list[Trace]] = defaultdict(list)
    for trace in preview.traces:
        by_label[trace.label].append(trace)
    summaries = []
    for label, traces in by_label.items():
        own = [trace for trace in traces if trace.joins_branches] or traces
        summary = ChainSummary(label, own, sum(len(trace.matches) for trace in traces))
        failing = list({t.fault.code: t for t in reversed(own) if t.fault}.values())[::-1]
        if not failing and summary.matches and all(is_empty(t.stages[-1][1]) for t in own):
            # The path works, and a filter loses what it found.
            failing = [next((t for t in own if t.matches), own[0])]
        for trace in failing[:_FAULTS_TRACED]:
            branches = [
                t for t in traces if t is not trace and t.page is trace.page and t.index == trace.index
            ]
            stages = [s for t in (*branches * trace.joins_branches, trace) for s in _stages(t)]
            summary.failures.append((f"{label} in {_place(preview, trace)}", stages))
        summaries.append(summary)
    return summaries


def _place(preview: Preview, trace: Trace) -> str:
    line = preview.plan.reader.lines_of(trace.page, [trace.item])[0]
    return f"{redact(trace.page.document.source)}{f', line {line}' * bool(line)}, record {trace.index}"


def _stages(trace: Trace) -> list[tuple[str, str]]:
    stages = [(name, _described(value)) for name, value in trace.stages]
    stages[0] = "together" if trace.joins_branches else trace.path or "path", stages[0][1]
    if trace.fault:
        stages[-1] = stages[-1][0], f"{FAILED} {trace.fault.message}"
    return [(printable(name), printable(redact(value))) for name, value in stages]


def _described(value: Any) -> str:
    if isinstance(value, list):
        more = [f"… {len(value)} in all"] * (len(value) > _ITEMS_SHOWN)
        return f"[{', '.join([*map(_described, value[:_ITEMS_SHOWN]), *more])}]"
    if tree := TREES.get(type(value)):
        return f"<{tree.tag(value) or 'node'}> {show(tree.inner_text(value))}"
    return "null" if value is None else show(value) if isinstance(value, str | dict) else to_text(value)


def cells(preview: Preview, rows: list[Row], longest: int) -> list[dict[str, str]]:
    """Each row's values as short texts of one line."""
    failed = {(id(t.page), t.index, t.label) for t in preview.traces if t.fault}

    def cell(row: Row, name: str) -> str:
        value = row.values.get(name)
        if row.reject and (
            row.reject.field == name or ((id(row.page), row.index, name) in failed and value is None)
        ):
            return FAILED
        text = "null" if value is None else printable(redact(to_text(value))[: 2 * longest])
        return text if len(text) <= longest else f"{text[: longest - 1]}…"

    return [{name: cell(row, name) for name in preview.plan.shape.fields} for row in rows]


def other_faults(preview: Preview) -> list[str]:
    """The first rejects that no filter caused, such as a malformed row or a Result's validator."""
    traced = {trace.fault.message for trace in preview.traces if trace.fault}
    return [printable(str(reject)) for reject in preview.rejects if reject.message not in traced][:5]


def headline(preview: Preview, shown: int) -> str:
    count = len(preview.rows)
    words = f"{count} record{'s' * (count != 1)} read" + f", the first {shown} shown" * (shown < count)
    return (
        words
        + f"; {preview.skipped} skipped" * bool(preview.skipped)
        + f"; {len(preview.rejects)} bad" * bool(preview.rejects)
    )
