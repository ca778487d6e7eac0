"""Renders Markdown as GitHub does."""

import re
from html import unescape
from unicodedata import category

import comrak

from scrapeflow.core.errors import BadValue
from scrapeflow.readers.markdown.references import render_with_references

_EXTENSIONS = comrak.ExtensionOptions(
    alerts=True, autolink=True, footnotes=True, strikethrough=True, table=True, tasklist=True
)
_RENDERING = comrak.RenderOptions(unsafe_=True, gfm_quirks=True, tasklist_classes=True)
# GitHub shows these tags as text, since each would swallow what follows it.
_FILTERED_TAG = re.compile(
    r"<(?=/?(?i:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)(?:[\s>]|/>))"
)
# At the start of a line. A pattern that begins with text is searched for far quicker than one with ^.
_HEADING = re.compile(r"(?m)<h(?<=^<h)([1-6])>((?:[^<]++|<(?!/?h[1-6]))*+)(?=</h\1>$)")
_TAG = re.compile(r'<(?:img src="[^"]*" alt="([^"]*)")?[^<>]*>')
_NOT_LETTER_OR_DIGIT = re.compile(r"[^\w-]")
_MOST_MISSING_CELLS = 500_000


def render(text: str) -> str:
    """The HTML of a document's body."""
    html = render_with_references(text, _to_html)
    # Once it has filled in that many cells, the parser reads the rest of a table as a paragraph.
    for before in html.split("</table>\n<p>")[:-1]:
        if before.count("></td>", max(0, before.rfind("<table>"))) > _MOST_MISSING_CELLS:
            message = f"a table has more than {_MOST_MISSING_CELLS:,} empty or missing cells; split it"
            raise BadValue(message, "too_large")
    return _with_heading_ids(_FILTERED_TAG.sub("&lt;", html))


def _to_html(text: str) -> str:
    # At the very end of a text, the parser misses a definition such as `[a]: <b>`.
    text += "" if text.endswith("\n") else "\n"
    return comrak.markdown_to_html(text, extension_options=_EXTENSIONS, render_options=_RENDERING)


def _with_heading_ids(html: str) -> str:
    """The parser's own ids take quadratic time where headings are equal, and each brings an empty link."""
    repeats: dict[str, int] = {}

    def with_id(heading: re.Match[str]) -> str:
        words = unescape(_TAG.sub(r"\1", heading[2])).lower()
        first = name = _NOT_LETTER_OR_DIGIT.sub(_in_id, words.replace(" ", "-"))
        while name in repeats:
            repeats[first] += 1
            name = f"{first}-{repeats[first]}"
        repeats[name] = 0
        return f'<h{heading[1]} id="{name}">{heading[2]}'

    return _HEADING.sub(with_id, html)


def _in_id(found: re.Match[str]) -> str:
    """Accents and connectors stay, and other punctuation goes."""
    if found[0] == "\n":
        return "-"
    return found[0] if category(found[0]).startswith(("M", "Pc")) else ""
