"""The preview as text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from scrapeflow.core.secrets import redact
from scrapeflow.preview.run import Preview
from scrapeflow.preview.summaries import ChainSummary, cells, headline, other_faults
from scrapeflow.values.text import printable

_LONGEST_CELL = 60
_LONGEST_LINE = 200


def _aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(set_cell_size, row, widths))).rstrip() for row in rows]


def _records(preview: Preview, limit: int, width: int | None) -> list[str]:
    """A table or, where that would not fit the terminal, one record under another."""
    rows = preview.rows[:limit]
    names = list(map(printable, preview.plan.shape.fields))
    texts = [
        [str(row.index), *own.values()]
        for row, own in zip(rows, cells(preview, rows, _LONGEST_CELL), strict=True)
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
    for own, values in zip(texts, cells(preview, rows, _LONGEST_LINE), strict=True):
        pairs = list(zip(names, values.values(), strict=True))
        lines += ["", f"{header[0]} {own[0]}", *_aligned(pairs, "  ")]
    return lines[1:]


def as_text(preview: Preview, summaries: list[ChainSummary], limit: int, width: int | None) -> Iterator[str]:
    if preview.rows:
        yield from _records(preview, limit, width)
        yield ""
    yield headline(preview, limit)
    yield from _aligned([(printable(summary.label), summary.text) for summary in summaries], "  ")
    for summary in summaries:
        for heading, stages in summary.failures:
            yield from ["", f"{printable(heading)}:", *_aligned(stages, "  ")]
    if faults := other_faults(preview):
        yield from ["", *faults]
