"""The Markdown reader."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scrapeflow.core.builtins import FORMATS
from scrapeflow.core.document import Document, Page
from scrapeflow.markup.depth import MOST_LEVELS
from scrapeflow.readers.html import HtmlPage, HtmlReader
from scrapeflow.readers.markdown.render import render

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:#.*\n)*[\w\"'-]+ ?:.*(?:\n.*)*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
# The parser would read the lines below once for each level before it found them too deep.
_TOO_MANY_QUOTES = re.compile(rf"(?m)^(?:[ \t]*+>){{{MOST_LEVELS + 1}}}")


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
        if text.count(">") > MOST_LEVELS and _TOO_MANY_QUOTES.search(text):
            raise self.setting.limits.too_deep("the Markdown", MOST_LEVELS)
        html = render(text[front.end() :] if front else text)
        page = super().load(replace(document, content=f"<!DOCTYPE html><body>{html}"))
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
