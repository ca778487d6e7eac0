"""The input as harmless markup, with what each field matched outlined."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any

from scrapeflow.core.nodes import plain, select_from
from scrapeflow.core.path import Path
from scrapeflow.core.secrets import redact
from scrapeflow.markup.css import parse_selector
from scrapeflow.markup.node_types import Document, Element, Node, Text
from scrapeflow.preview.run import Preview, Row
from scrapeflow.preview.tracing import Trace
from scrapeflow.values.text import to_text

# The frame's sandbox and the page's policy stop scripts and loads. These would still open a connection.
_REMOVED = "script,link,meta,base,iframe,frame,object,embed,noscript,template,source,track,animate,set"
_ADDRESSES = frozenset("href xlink:href src srcset action formaction ping poster background data".split())
_LOADS = re.compile(r"""(?i)url\((?!\s*["']?(?:data:|#))[^()]*\)|@import[^;{}]*(?=;)""")
_STARTS_VALUE, _ENDS_VALUE = re.compile(r"(?<![\w.-])"), re.compile(r"(?![\w.])")
_STYLE = """
[data-scrapeflow-record] { outline: 1px dashed #64748b !important; outline-offset: -1px }
[data-scrapeflow-field] { border-radius: 2px; scroll-margin: 30vh }
img:not([src]) { min-width: 16px; min-height: 16px; background: #e2e8f0; color: #64748b; font-size: 10px }
svg:not([width]) { max-width: 4em; max-height: 4em }
.scrapeflow-unseen { display: block; margin: 6px; padding: 2px 4px; font: 12px monospace; background: #fff;
  color: #111; overflow-wrap: anywhere }
"""
_TEXT_STYLE = "body { font: 13px/1.9 monospace; white-space: pre-wrap; overflow-wrap: anywhere }"


def _outline_css(colours: Sequence[str]) -> str:
    """A style with one ring for each field that matched the element."""
    first, *more = colours
    shadows = ", ".join(f"0 0 0 {4 + 2 * n}px {colour}" for n, colour in enumerate(more))
    style = f"outline: 2px solid {first} !important; background-color: {first}22 !important"
    return style + f"; box-shadow: {shadows} !important" * bool(more)


def outlined(preview: Preview, rows: list[Row], colours: Mapping[str, str]) -> str:
    """The first document as HTML. This edits its tree, so it can be called only once."""
    page = rows[0].page if rows else preview.traces[0].page if preview.traces else None
    traces = [t for t in preview.traces if t.page is page and t.label in colours]
    if page is None:
        return ""
    nodes = [page.root, *(match for trace in traces[:50] for match in trace.matches)]
    trees = (above for node in nodes if isinstance(node, Node) for above in (node, *node.ancestors))
    root = next((node for node in trees if type(node) is Document), None)
    # Records from JSON inside a page can't be outlined in the rendered page.
    has_plain_records = any(isinstance(row.item, dict | list) for row in rows)
    is_embedded = has_plain_records and not any(isinstance(node, Node) for node in nodes[1:])
    if root is None or is_embedded:
        by_record = defaultdict(list)
        for trace in traces:
            by_record[trace.index].append(trace)
        own = [row for row in rows if row.page is page]
        text = "\n".join(_outlined_text(preview, row, by_record[row.index], colours) for row in own)
        return f"<!doctype html><style>{_STYLE}{_TEXT_STYLE}</style><body>{text}"
    _mark(root, preview, traces, colours)
    for row in preview.rows:
        if row.page is page and type(row.item) is Element:
            row.item.attrs["data-scrapeflow-record"] = str(row.index)
    _remove_scripts_and_loads(root)
    return redact(f"{root.html}<style>{_STYLE}</style>")


def _mark(root: Document, preview: Preview, traces: list[Trace], colours: Mapping[str, str]) -> None:
    # Everything is found before anything is changed, since a change could alter what a path finds.
    matched: dict[Node, dict[str, int]] = defaultdict(dict)
    compile_path = cache(preview.plan.reader.node_language.compile_path)
    for trace in traces:
        for node in _nodes(trace, compile_path):
            matched[node].setdefault(trace.label, trace.index)
    body = root.select_one("body")
    numbers = {label: number for number, label in enumerate(colours)}
    for node, labels in reversed(matched.items()):
        holder = node if type(node) is Element else node.parent
        if type(holder) is not Element or body is None or root not in holder.ancestors:
            continue
        if holder.closest(f"head,style,option,textarea,[type=hidden],{_REMOVED}"):
            element = Element("code", {"class": "scrapeflow-unseen"})
            element.text = holder.html[:300]
            body.insert(0, element)
        else:
            element = node if type(node) is Element else node.wrap(Element("span"))
        element.attrs["style"] = (
            f"{element.attr('style') or ''}; {_outline_css([colours[n] for n in labels])}"
        )
        element.attrs["title"] = ", ".join(labels)
        element.attrs["data-scrapeflow-field"] = " ".join(f"{numbers[n]}-{i}" for n, i in labels.items())


def _nodes(trace: Trace, compile_path: Callable[[str], Path]) -> Iterator[Node]:
    """A path gives attributes and text as strings, so their places are found by a path to their elements."""
    yield from (match for match in trace.matches if isinstance(match, Node))
    texts = {match for match in trace.matches if isinstance(match, str) and match.strip()}
    if not texts or not trace.path or not isinstance(trace.item, Node):
        return
    if trace.path.startswith("css:"):
        path = "css:" + ",".join(selector.elements for selector in parse_selector(trace.path[4:]))
    else:
        path = f"({trace.path.removeprefix('xpath:')})/.."
    holders: Any = []
    # A path that computes its text, such as concat(), has no place.
    with suppress(ValueError, TypeError):
        holders = select_from(trace.item, compile_path(path), trace.page)
    wants_attribute = re.search(r"(?:@[\w:*-]+|attr\([^)]*\))$", trace.path)
    for holder in holders:
        if not wants_attribute:
            yield from (node for node in holder.descendants if type(node) is Text and node.data in texts)
        elif type(holder) is Element and any(holder.attr(name) in texts for name in holder.attrs):
            yield holder


def _remove_scripts_and_loads(root: Document) -> None:
    for element in root.select(_REMOVED):
        element.extract()
    for element in root.iter_elements():
        if element.tag == "style":
            element.text = _LOADS.sub(lambda load: "@none" if load[0][0] == "@" else "none", element.text)
        if style := element.attr("style"):
            element.attrs["style"] = _LOADS.sub("none", style)
        for name in list(element.attrs):
            is_embedded = name == "src" and (element.attr(name) or "").startswith("data:image/")
            if name.startswith("on") or (name in _ADDRESSES and not is_embedded):
                del element.attrs[name]


def _outlined_text(preview: Preview, row: Row, traces: list[Trace], colours: Mapping[str, str]) -> str:
    """A record of a format that can't be rendered: its own text, in which the matches are looked up."""
    raw = preview.plan.reader.raw_of(row.page, row.item)
    if isinstance(row.item, dict | list) and raw == str(row.item):
        raw = json.dumps(row.item, ensure_ascii=False, default=lambda value: to_text(plain(value)))
    text = redact(raw or "").rstrip()[:20_000]
    spans: dict[tuple[int, int], str] = {}
    is_taken = bytearray(len(text))
    # Equal values share one search, which goes on from the last place that it found.
    places = cache(lambda wanted: _places_of(wanted, text))
    for trace in traces:
        for match in trace.matches[:50]:
            for start, end in places(to_text(plain(match))):
                if not any(is_taken[start:end]):
                    spans[start, end] = trace.label
                    is_taken[start:end] = b"\1" * (end - start)
                    break
    numbers = {label: number for number, label in enumerate(colours)}
    pieces, at = [], 0
    for (start, end), label in sorted(spans.items()):
        mark = f'data-scrapeflow-field="{numbers[label]}-{row.index}" title="{escape(label)}"'
        pieces += [escape(text[at:start]), f'<span {mark} style="{_outline_css([colours[label]])}">']
        pieces += [escape(text[start:end]), "</span>"]
        at = end
    return "".join([*pieces, escape(text[at:])])


def _places_of(wanted: str, text: str) -> Iterator[tuple[int, int]]:
    """Where it stands whole, and not inside a longer word or number."""
    start = -1
    while wanted and (start := text.find(wanted, start + 1)) >= 0:
        if _STARTS_VALUE.match(text, start) and _ENDS_VALUE.match(text, start + len(wanted)):
            yield start, start + len(wanted)
