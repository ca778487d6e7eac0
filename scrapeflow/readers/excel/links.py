"""The links of a sheet's cells."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.readers.excel.survey import NoValue

_LINK_FORMULA = re.compile(r'(?i)(?:of:)?=?\s*HYPERLINK\(\s*"((?:[^"]|"")*)"\s*(?:[,;].*)?\)\s*', re.DOTALL)
_COMPUTED = NoValue(
    "the cell's link is computed by a formula, and workbooks don't store the result; "
    "read the cells that it is made from"
)


def address(target: str, location: str) -> str:
    """A link from its two parts, of which either may be empty: a file or URL, and a place inside it."""
    return f"{target}#{location}" if location else target


def formula_link(formula: str) -> str | NoValue:
    """The address of a formula that calls HYPERLINK."""
    found = _LINK_FORMULA.fullmatch(formula)
    return found[1].replace('""', '"') if found else _COMPUTED


def as_elements(texts: Sequence[str], links: Sequence[str | NoValue | None]) -> list[Any]:
    """An <a> for each cell, so that filters treat it as they do a link on a page."""
    from scrapeflow.markup.parse import parse_html

    markup = []
    for text, link in zip(texts, links, strict=True):
        if isinstance(link, NoValue):
            raise BadValue(link.message, "cell_error", value=text)
        attribute = f' href="{escape(link)}"' if link else ""
        markup.append(f"<a{attribute}>{escape(text)}</a>")
    return list(parse_html("".join(markup)).select("a"))
