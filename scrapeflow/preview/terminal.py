"""The preview as text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from scrapeflow.core.secrets import redact
from scrapeflow.preview.findings import Finding, cells, headline, other_faults
from scrapeflow.preview.survey import Survey
from scrapeflow.values.text import printable

_LONGEST_CELL = 60
_LONGEST_LINE = 200


def _aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        (indent + "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True))).rstrip()
        for row in rows
    ]


def _records(survey: Survey, limit: int, width: int | None) -> list[str]:
    """A table or, where that would not fit the terminal, one record under another."""
    rows = survey.rows[:limit]
    names = list(map(printable, survey.plan.shape.fields))
    texts = [
        [str(row.index), *own.values()]
        for row, own in zip(rows, cells(survey, rows, _LONGEST_CELL), strict=True)
    ]
    header = ["#", *names]
    if len({id(row.page) for row in rows}) > 1:
        header[0] = "source"
        for row, own in zip(rows, texts, strict=True):
            own[0] = printable(redact(row.page.document.source))
    rules = ["─" * max(map(cell_len, column)) for column in zip(header, *texts, strict=True)]
    table = _aligned([header, rules, *texts])
    if width is None or len(table[1]) <= width:
        return table
    lines = []
    for own, values in zip(texts, cells(survey, rows, _LONGEST_LINE), strict=True):
        lines += [
            "",
            f"{header[0]} {own[0]}",
            *_aligned(list(zip(names, values.values(), strict=True)), "  "),
        ]
    return lines[1:]


def as_text(survey: Survey, found: list[Finding], limit: int, width: int | None) -> Iterator[str]:
    if survey.rows:
        yield from _records(survey, limit, width)
        yield ""
    yield headline(survey, limit)
    yield from _aligned([(printable(finding.label), finding.summary) for finding in found], "  ")
    for finding in found:
        for heading, stages in finding.traces:
            yield from ["", f"{printable(heading)}:", *_aligned(stages, "  ")]
    if faults := other_faults(survey):
        yield from ["", *faults]
