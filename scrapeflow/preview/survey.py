"""Runs a config on the start of its input, writes nothing, and keeps all that happened."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from tempfile import TemporaryDirectory
from typing import Any

from scrapeflow.config.model import Config
from scrapeflow.core.batch import as_dicts
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import Reject, RunError
from scrapeflow.core.options import changed
from scrapeflow.pipeline.run import Run
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.extraction import Extraction
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.window import Window
from scrapeflow.preview.probes import Log, Passage, probed


@dataclass(frozen=True, slots=True)
class Row:
    page: Page
    item: Any
    index: int
    values: dict[str, Any]
    reject: Reject | None


@dataclass
class Survey:
    plan: Plan
    rows: list[Row] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    skipped: int = 0


@dataclass(frozen=True)
class _SurveyedPlan(Plan):
    logs: list[Log] = field(default_factory=list)
    parts: dict[tuple[int, ...], Survey] = field(default_factory=dict)
    """By where each batch starts."""

    def extract(self, documents: Sequence[Document], window: Window | None = None) -> Extraction:
        self.logs[:] = [log := Log()]
        found = super().extract(documents, window)
        if found.waiting:
            return found
        good = dict(zip(found.ranks(), found.batch().records(), strict=True))
        bad = dict(found.rejected)
        places = [(c.page, i, n) for c in log.scope.contexts for i, n in zip(c.items, c.indexes, strict=True)]
        rows = []
        for place, values in zip(places, as_dicts(list(self.block.shape.fields), log.columns), strict=True):
            rank = place[0].document.number, place[2]
            rows.append(Row(*place, good.get(rank, values), bad.get(rank)))
        rejects = [reject for _, reject in sorted(found.rejected, key=lambda rejected: rejected.rank)]
        start = documents[0].number, documents[0].first_line, *((window and window.start) or ())
        self.parts[start] = Survey(self, rows, log.passages, rejects, found.skipped)
        return found


class _SurveyedProgram(CheckedConfig):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.parts: dict[tuple[int, ...], Survey] = {}
        self._surveyed: dict[int, Plan] = {}

    def plan(self, reader: str) -> Plan:
        plan = super().plan(reader)
        if id(plan) not in self._surveyed:
            logs = [Log()]
            block = probed(plan.block, self.config.block, logs)
            self._surveyed[id(plan)] = _SurveyedPlan(
                **{**vars(plan), "block": block}, logs=logs, parts=self.parts
            )
        return self._surveyed[id(plan)]


def survey(config: Config, inputs: Sequence[str], least: int) -> Survey:
    """Whole documents, or whole parts of a large one, until they have given `least` records."""
    with TemporaryDirectory() as folder:
        # The config's own rejects file and checkpoints belong to real runs.
        own = {
            "rejects": os.path.join(folder, "rejects"),
            "max_rejects": None,
            "checkpoint": False,
            "expect": None,
        }
        program = _SurveyedProgram(replace(config, settings=changed(config.settings, **own)))
        run = Run(program, inputs, limit=least)
        steps: Any = run.steps()
        try:
            for _ in steps:
                if run.report.written + run.report.rejected >= least:
                    break
        except RunError:
            # That `each` matched nothing is a finding, which the survey shows better.
            if not program.parts:
                raise
        finally:
            steps.close()
    if not program.parts:
        raise RunError("there is no document to preview")
    first, *rest = (program.parts[key] for key in sorted(program.parts))
    for part in rest:
        first.rows += part.rows
        first.passages += part.passages
        first.rejects += part.rejects
        first.skipped += part.skipped
    return first
