"""Runs a config on the start of its input, writes nothing, and keeps all that happened."""

import os
from collections.abc import Sequence
from dataclasses import field, replace
from tempfile import TemporaryDirectory
from typing import Any

from scrapeflow.config.model import Config
from scrapeflow.core.batch import as_dicts
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import Reject, RunError
from scrapeflow.core.nodes import plain
from scrapeflow.core.options import changed
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.accounting import Accounting
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.window import Window
from scrapeflow.preview.tracing import Trace, copy_as, traced
from scrapeflow.sources.overlap import WrittenFile


@dataclass(frozen=True, slots=True)
class Row:
    """A record, good or bad, as the preview shows it."""

    page: Page
    item: Any
    index: int
    values: dict[str, Any]
    reject: Reject | None


@dataclass
class Preview:
    """What a config made of the start of its input."""

    plan: Plan
    rows: list[Row] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    skipped: int = 0


def _rows(records: Scope, reject: Reject | None = None) -> list[Row]:
    values = as_dicts({name: list(map(plain, column)) for name, column in records.columns.items()})
    return [
        Row(context.page, context.items[at], context.indexes[at], own, reject)
        for (context, at), own in zip(records.locate(range(records.size)), values, strict=True)
    ]


@dataclass(frozen=True, kw_only=True)
class _TracedPlan(Plan):
    parts: dict[tuple[int, ...], Preview]
    """By where each batch starts."""

    def extract(
        self, documents: Sequence[Document], window: Window | None = None
    ) -> tuple[Scope, Accounting]:
        traces: list[Trace] = []
        records, accounting = Plan.extract(replace(self, block=traced(self.block, traces)), documents, window)
        if not accounting.waiting:
            rejected = sorted(accounting.rejected, key=lambda bad: bad.rank)
            rows = _rows(records)
            for bad in rejected:
                rows += _rows(bad.records.take([bad.position]), bad.reject) if bad.records.columns else []
            rows.sort(key=lambda row: (row.page.document.number, row.index))
            start = documents[0].number, documents[0].first_line, *((window and window.start) or ())
            rejects = [bad.reject for bad in rejected]
            self.parts[start] = Preview(self, rows, traces, rejects, len(accounting.skipped))
        return records, accounting


class _TracedConfig(CheckedConfig):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.parts: dict[tuple[int, ...], Preview] = {}

    def plan(self, reader: str) -> Plan:
        plan: Plan = copy_as(_TracedPlan, super().plan(reader), parts=self.parts)
        return plan


def run_preview(
    config: Config,
    inputs: Sequence[str],
    least: int,
    written: Sequence[WrittenFile] = (),
    page: str | None = None,
) -> Preview:
    """Whole documents, or whole parts of a large one, until they have given `least` records."""
    with TemporaryDirectory() as folder:
        # The config's own rejects file and checkpoints belong to real runs.
        rejects = os.path.join(folder, "rejects")
        settings = changed(
            config.settings, rejects=rejects, max_rejects=None, changes=None, checkpoint=False, expect=None
        )
        checked = _TracedConfig(replace(config, settings=settings)).only_block(page, "--page")
        parts = checked.of_block(checked.block_names[0]).parts
        run = Run(checked, inputs, limit=least, also_written=written)
        steps: Any = run.steps()
        try:
            for _ in steps:
                if run.report.written + run.report.rejected >= least:
                    break
        except RunError:
            # That `each` matched nothing is something that the preview shows better.
            if not parts:
                raise
        finally:
            steps.close()
    if not parts:
        raise RunError("there is no document to preview")
    first, *rest = (parts[key] for key in sorted(parts))
    for part in rest:
        first.rows += part.rows
        first.traces += part.traces
        first.rejects += part.rejects
        first.skipped += part.skipped
    return first
