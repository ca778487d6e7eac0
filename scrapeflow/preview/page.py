"""The preview as one self-contained page."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from hashlib import sha256
from html import escape
from itertools import cycle

from scrapeflow.core.secrets import redact
from scrapeflow.preview.outline import outlined
from scrapeflow.preview.run import Preview, Row
from scrapeflow.preview.summaries import FAILED, ChainSummary, cells, headline, other_faults

_COLOURS = "#2563eb #d97706 #059669 #db2777 #7c3aed #0891b2 #65a30d #92400e #475569 #c026d3 #0f766e".split()
_LONGEST_CELL = 160

_STYLE = """
* { box-sizing: border-box }
body { margin: 0; height: 100vh; display: grid; grid-template: auto minmax(0, 1fr) / 1fr 1fr;
  font: 14px/1.4 system-ui, sans-serif; color: #0f172a; background: #f8fafc }
header { grid-column: 1 / -1; padding: 9px 16px; background: #0f172a; color: #cbd5e1 }
h1 { display: inline; margin: 0 12px 0 0; font-size: 14px; color: #fff }
h2 { margin: 18px 0 6px; font-size: 14px }
iframe { width: 100%; height: 100%; border: 0; border-right: 1px solid #cbd5e1; background: #fff }
main { min-width: 0; overflow: auto; padding: 14px 16px }
table { border-collapse: collapse }
th, td { padding: 4px 8px; text-align: left; vertical-align: top }
#records { width: 100%; background: #fff }
#records td, #records th { border-bottom: 1px solid #e2e8f0 }
#records thead th { border-bottom: 3px solid }
.null { color: #64748b }
[data-show] { cursor: pointer }
[data-show]:hover, [data-show]:focus { background: #e0e7ff }
.short { white-space: nowrap }
.failed { color: #b91c1c; font-weight: 600 }
.trace { font: 12px/1.4 ui-monospace, monospace; background: #fff; width: 100%; overflow-wrap: anywhere }
.trace th { min-width: 9em }
#fields th, #fields td { padding: 2px 8px }
#fields i { display: inline-block; width: 11px; height: 11px; margin-right: 7px; border: 2px solid }
@media (max-width: 700px) { body { grid-template: auto 45vh minmax(0, 1fr) / minmax(0, 1fr) } }
"""
# The only script that may run. The frame's sandbox lets it reach in, and lets nothing in there run.
_SCRIPT = """
function reveal(selector, block) {
  const match = document.querySelector("iframe").contentDocument.querySelector(selector);
  match?.scrollIntoView({block});
  return match;
}
addEventListener("load", () => reveal("[data-scrapeflow-field]:not(.scrapeflow-unseen)", "nearest"));
function show(event) {
  const key = event.target.dataset?.show;
  if (key) reveal(`[data-scrapeflow-field~="${key}"]`, "center")?.animate({opacity: [1, 0.1, 1]}, 600);
}
addEventListener("focusin", show);
"""
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; "
    f"script-src 'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'"
)


def _records(preview: Preview, rows: list[Row], colours: Mapping[str, str]) -> Iterator[str]:
    numbers = {label: number for number, label in enumerate(colours)}

    def heading(name: str) -> str:
        return f'<th style="color: {colours.get(name, "inherit")}">{escape(name)}</th>'

    def cell(row: Row, name: str, text: str) -> str:
        kind = "failed" if text == FAILED else "null" if row.values.get(name) is None else ""
        is_outlined = row.page is rows[0].page and name in numbers
        link = f' tabindex="0" data-show="{numbers[name]}-{row.index}"' if is_outlined else ""
        return f'<td class="{kind or "short" * (len(text) < 16)}"{link}>{escape(text)}</td>'

    texts = cells(preview, rows, _LONGEST_CELL)
    yield '<table id="records">'
    if len(rows) == 1:
        yield from (f"<tr>{heading(name)}{cell(rows[0], name, text)}</tr>" for name, text in texts[0].items())
    else:
        yield f"<thead><tr><th>#</th>{''.join(map(heading, preview.plan.shape.fields))}</tr></thead>"
        for row, own in zip(rows, texts, strict=True):
            place = row.index if row.page is rows[0].page else escape(redact(row.page.document.source))
            yield f'<tr><td class="null">{place}</td>{"".join(cell(row, *item) for item in own.items())}</tr>'
    yield "</table>"


def _fields(summaries: list[ChainSummary], colours: Mapping[str, str]) -> Iterator[str]:
    yield '<h2>Matches</h2><table id="fields">'
    for summary in summaries:
        colour = colours.get(summary.label)
        key = f"color: {colour}; background: {colour}22" if colour else "border: 1px dashed #64748b"
        kind = "failed" if summary.failures or not summary.matches else ""
        yield f'<tr><th><i style="{key}"></i>{escape(summary.label)}</th>'
        yield f'<td class="{kind}">{escape(summary.text)}</td></tr>'
    yield "</table>"
    for summary in summaries:
        for heading, stages in summary.failures:
            yield f'<h2>{escape(heading)}</h2><table class="trace">'
            for name, value in stages:
                kind = "failed" * value.startswith(FAILED)
                yield f'<tr><th>{escape(name)}</th><td class="{kind}">{escape(value)}</td></tr>'
            yield "</table>"


def as_page(preview: Preview, summaries: list[ChainSummary], limit: int) -> str:
    rows = preview.rows[:limit]
    labels = [summary.label for summary in summaries if summary.label not in ("each", "main")]
    colours = dict(zip(labels, cycle(_COLOURS), strict=False))
    sources = [t.page.document.source for t in preview.traces[:1]] or [r.source for r in preview.rejects[:1]]
    title = escape(redact(rows[0].page.document.source if rows else "".join(sources)))
    faults = [f'<p class="failed">{escape(fault)}</p>' for fault in other_faults(preview)]
    side = "".join([*_records(preview, rows, colours), *_fields(summaries, colours), *faults])
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>Preview of {title}</title>\n<style>{_STYLE}</style>\n<script>{_SCRIPT}</script>\n"
        f"<header><h1>{title}</h1>{escape(headline(preview, limit))}</header>\n"
        '<iframe title="The input" sandbox="allow-same-origin" '
        f'srcdoc="{escape(outlined(preview, rows, colours))}"></iframe>\n'
        f"<main>{side}</main>\n</html>\n"
    )
