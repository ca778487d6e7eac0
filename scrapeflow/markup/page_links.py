"""The links of a page that lead to other pages."""

import re

import turbohtml

_REL = "concat(' ', normalize-space(translate(@rel, 'NEXTPRV', 'nextprv')), ' ')"
_links = turbohtml.XPath(
    "//a/@href | //area/@href | //frame/@src | //iframe/@src"
    f" | //link[contains({_REL}, ' next ') or contains({_REL}, ' prev ')]/@href"
)


def links_in(root: turbohtml.Node) -> list[str]:
    """As they are written, in the page's order."""
    links: list[str] = _links(root)  # type: ignore[assignment]
    return links


def is_rel_next(rel: str | None) -> bool:
    """Whether a `rel` attribute has the keyword. Keywords stand between ASCII spaces, in any letter case."""
    return rel is not None and "next" in re.split("[ \t\n\f\r]", rel.lower())
