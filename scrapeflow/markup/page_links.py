"""The links of a page that lead to other pages."""

import turbohtml

_REL = "concat(' ', translate(@rel, 'NEXTPRV', 'nextprv'), ' ')"
_links = turbohtml.XPath(
    "//a/@href | //area/@href | //frame/@src | //iframe/@src"
    f" | //link[contains({_REL}, ' next ') or contains({_REL}, ' prev ')]/@href"
)


def links_in(root: turbohtml.Node) -> list[str]:
    """As they are written, in the page's order."""
    links: list[str] = _links(root)  # type: ignore[assignment]
    return links
