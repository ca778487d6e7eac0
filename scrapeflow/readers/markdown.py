"""The Markdown reader."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import comrak

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.limits import Limits
from scrapeflow.markup.depth import MOST_LEVELS
from scrapeflow.readers.html import HtmlPage, HtmlReader

_EXTENSIONS = comrak.ExtensionOptions()
for _name in ("alerts", "autolink", "footnotes", "strikethrough", "table", "tagfilter", "tasklist"):
    setattr(_EXTENSIONS, _name, True)
_EXTENSIONS.header_id_prefix = ""
_RENDERING = comrak.RenderOptions()
_RENDERING.unsafe_ = _RENDERING.gfm_quirks = True

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:#.*\n)*[\w\"'-]+ ?:.*(?:\n.*)*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_MOST_LINK_BYTES = 100_000
_HEADING_ANCHOR = re.compile(r'<a href="#[^<>]* class="anchor"></a>')

# The tree is checked as any HTML's is, but too late: rendering and parsing are quadratic in the depth.
_TOO_MANY_MARKERS = re.compile(rf"(?m)^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){{{MOST_LEVELS + 1}}}")
_NESTING_TAG = re.compile(r"<(/?)(?:blockquote|ul|ol|em|strong|del)\b")


def _with_room_for_links(text: str) -> str:
    """comrak leaves reference links as text once their addresses outgrow the document, or its own limit."""
    definitions = re.findall(r"\[([^][]++)\]:\s*+(.*+(?:\n\s*+[\"'(].*)?)", text) if "]:" in text else []
    if not definitions:
        return text
    uses = Counter(map(_label, re.findall(r"\[([^][]++)\](?!:)", text)))
    size = sum(uses[_label(label)] * len(target.encode()) for label, target in definitions)
    if size > _MOST_LINK_BYTES:
        message = f"its reference links expand to more than {_MOST_LINK_BYTES:,} bytes; split the document"
        raise BadValue(message, "too_large")
    return text if size < len(text) else f"[\ue000]: {'x' * size}\n\n{text}"


def _label(written: str) -> str:
    return " ".join(written.casefold().split())


def _render(text: str, limits: Limits) -> str:
    if not _TOO_MANY_MARKERS.search(text):
        text = _with_room_for_links(text)
        html: str = comrak.render_markdown(text, extension_options=_EXTENSIONS, render_options=_RENDERING)
        levels = accumulate(-1 if closes else 1 for closes in _NESTING_TAG.findall(html))
        if max(levels, default=0) <= MOST_LEVELS:
            return html
    raise limits.too_deep("the Markdown", MOST_LEVELS)


class _MarkdownPage(HtmlPage):
    @property
    def text(self) -> str:
        return self.document.text


class MarkdownReader(HtmlReader):
    """Markdown as GitHub renders it, queried with XPath or CSS."""

    suffixes, media_types = FORMATS["markdown"]

    def load(self, document: Document) -> Page:
        text = re.sub("\r\n?", "\n", document.text.removeprefix("\ufeff"))
        # Rendered as Markdown, front matter would be a rule and a heading.
        front = _FRONT_MATTER.match(text)
        html = _render(text[front.end() :] if front else text, self.setting.limits)
        # A heading keeps its id; the empty link to it would turn up among the author's links.
        page = super().load(
            replace(document, content=f"<!DOCTYPE html><body>{_HEADING_ANCHOR.sub('', html)}")
        )
        return _MarkdownPage(
            document,
            page.items,
            page.root,
            preamble=front[1].rstrip() if front else None,
            configured_url=self.options.base_url,
        )

    def lines_of(self, page: Page, items: Sequence[Any]) -> Sequence[int | None]:
        # The tree's lines are those of the rendering, not of the input.
        return [None] * len(items)
