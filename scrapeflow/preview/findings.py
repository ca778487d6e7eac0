"""A survey in words, for the terminal and the page alike."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from scrapeflow.core.errors import show
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.secrets import redact
from scrapeflow.preview.probes import Passage
from scrapeflow.preview.survey import Row, Survey
from scrapeflow.values.text import is_empty, printable, to_text

_FAULTS_TRACED = 2
_ITEMS_SHOWN = 4
FAILED = "✗"


@dataclass
class Finding:
    """What became of one chain."""

    label: str
    passages: list[Passage]
    """Those of the chain itself, one for each record."""
    matches: int
    traces: list[tuple[str, list[tuple[str, str]]]] = field(default_factory=list)
    """For a failing field: a heading, and each stage with its value."""

    @property
    def is_selector(self) -> bool:
        return self.label.rpartition(".")[2] in ("each", "main")

    @property
    def summary(self) -> str:
        words = f"{self.matches} match{'es' * (self.matches != 1)}"
        failed = sum(passage.fault is not None for passage in self.passages)
        filled = sum(
            not p.fault and not is_empty(plain(p.stages[-1][1]))
            for p in self.passages
            if not self.is_selector
        )
        if not self.is_selector and filled < len(self.passages):
            words += f", a value in {filled} of {len(self.passages)}"
        return words + f", fails in {failed}" * bool(failed)


def findings(survey: Survey) -> list[Finding]:
    by_label: dict[str, list[Passage]] = defaultdict(list)
    for passage in survey.passages:
        by_label[passage.label].append(passage)
    found = []
    for label, passages in by_label.items():
        own = [passage for passage in passages if passage.joins_branches] or passages
        finding = Finding(label, own, sum(len(passage.matches) for passage in passages))
        failing = list({p.fault.code: p for p in reversed(own) if p.fault}.values())[::-1]
        if not failing and finding.matches and all(is_empty(p.stages[-1][1]) for p in own):
            # The path works, and a filter loses what it found.
            failing = [next((p for p in own if p.matches), own[0])]
        for passage in failing[:_FAULTS_TRACED]:
            branches = [
                p
                for p in passages
                if p is not passage and p.page is passage.page and p.index == passage.index
            ]
            stages = [s for p in (*branches * passage.joins_branches, passage) for s in _stages(p)]
            finding.traces.append((f"{label} in {_place(survey, passage)}", stages))
        found.append(finding)
    return found


def _place(survey: Survey, passage: Passage) -> str:
    line = survey.plan.reader.lines_of(passage.page, [passage.item])[0]
    return f"{redact(passage.page.document.source)}{f', line {line}' * bool(line)}, record {passage.index}"


def _stages(passage: Passage) -> list[tuple[str, str]]:
    stages = [(name, _described(value)) for name, value in passage.stages]
    stages[0] = "together" if passage.joins_branches else passage.path or "path", stages[0][1]
    if passage.fault:
        stages[-1] = stages[-1][0], f"{FAILED} {passage.fault.message}"
    return [(printable(name), printable(redact(value))) for name, value in stages]


def _described(value: Any) -> str:
    if isinstance(value, list):
        more = [f"… {len(value)} in all"] * (len(value) > _ITEMS_SHOWN)
        return f"[{', '.join([*map(_described, value[:_ITEMS_SHOWN]), *more])}]"
    if tree := TREES.get(type(value)):
        return f"<{tree.tag(value) or 'node'}> {show(tree.inner_text(value))}"
    return "null" if value is None else show(value) if isinstance(value, str | dict) else to_text(value)


def cells(survey: Survey, rows: list[Row], longest: int) -> list[dict[str, str]]:
    """Each row's values as short texts of one line."""
    failed = {(id(p.page), p.index, p.label) for p in survey.passages if p.fault}

    def cell(row: Row, name: str) -> str:
        value = row.values.get(name)
        if row.reject and (
            row.reject.field == name or ((id(row.page), row.index, name) in failed and value is None)
        ):
            return FAILED
        text = "null" if value is None else printable(redact(to_text(value))[: 2 * longest])
        return text if len(text) <= longest else f"{text[: longest - 1]}…"

    return [{name: cell(row, name) for name in survey.plan.shape.fields} for row in rows]


def other_faults(survey: Survey) -> list[str]:
    """The first rejects that no filter caused, such as a malformed row or a Result's validator."""
    traced = {passage.fault.message for passage in survey.passages if passage.fault}
    return [printable(str(reject)) for reject in survey.rejects if reject.message not in traced][:5]


def headline(survey: Survey, shown: int) -> str:
    count = len(survey.rows)
    words = f"{count} record{'s' * (count != 1)} read" + f", the first {shown} shown" * (shown < count)
    return (
        words
        + f"; {survey.skipped} skipped" * bool(survey.skipped)
        + f"; {len(survey.rejects)} bad" * bool(survey.rejects)
    )
