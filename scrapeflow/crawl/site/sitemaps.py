"""Reads the lists of a site's pages: sitemaps, their indexes, and the `Sitemap` lines of robots.txt."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.values.links import is_url

# The parent tells a page's <loc> from that of its picture or video.
_PAGE_TAGS = {("url", "loc"), ("item", "link"), ("entry", "link")}
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")


class Listed(NamedTuple):
    link: str
    is_sitemap: bool


def named_in_robots(document: Document) -> list[Listed]:
    lines = re.findall(r"(?im)(?:^|\r)[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", document.text)
    return [Listed(link, True) for link in lines]


def looks_like_sitemap(document: Document) -> bool:
    start = document.content[:2048]
    return isinstance(start, bytes) and re.search(rb"<(\w+:)?(urlset|sitemapindex)\b", start) is not None


def listed_in(document: Document) -> Iterable[Listed]:
    """A sitemap is XML, a feed, or text with a URL on each line. Anything else is a BadValue."""
    content = document.content
    assert isinstance(content, bytes)
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if content.startswith((b"<", b"\xff\xfe<", b"\xfe\xff\0<")):
        return _listed_in_xml(content)
    links = list(filter(None, map(str.strip, document.text.splitlines())))
    if not links or not all(map(is_url, links)):
        raise BadValue("it is no sitemap: neither XML nor a list of URLs", "bad_input")
    return [Listed(link, False) for link in links]


def _listed_in_xml(content: bytes) -> Iterator[Listed]:
    from lxml import etree

    names: list[str] = []
    try:
        for event, element in etree.iterparse(io.BytesIO(content), ("start", "end"), resolve_entities=False):
            if event == "start":
                names.append(element.tag.rpartition("}")[2])
                if names[0] not in _ROOTS:
                    raise BadValue(f"it is no sitemap: its root is <{names[0]}>", "bad_input")
                continue
            place = tuple(names[-2:])
            link = (element.get("href") or element.text or "").strip()
            if link and (place in _PAGE_TAGS or place == ("sitemap", "loc")):
                yield Listed(link, place[0] == "sitemap")
            names.pop()
            if len(names) == 1:
                # An entry is done, and a sitemap may have 50,000.
                element.clear()
    except etree.XMLSyntaxError as error:
        raise BadValue(f"the sitemap is not well-formed XML: {error.msg}", "bad_input") from None
