"""The ways in which a JSON reply may lead to its next page."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from scrapeflow.core.document import Document
from scrapeflow.learn.discover.json_data import ITEMS, JsonListing, jmespath, scalars
from scrapeflow.learn.discover.page_urls import PageUrl, Relation
from scrapeflow.learn.discover.pager import NextLink
from scrapeflow.learn.paths.names import words_of
from scrapeflow.plan.link_requests import next_link_in
from scrapeflow.values.urls import resolve


def _with(url: str, name: str, value: Any) -> str:
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True)) | {name: value}
    return parts._replace(query=urlencode(query)).geturl()


def stated_links(listing: JsonListing, document: Document) -> Iterator[NextLink]:
    """Those that the reply spells out."""
    address = document.url or "http://saved.invalid/"
    if link := next_link_in(document.headers):
        yield NextLink("$headers", resolve(link, address))
    for keys, value in scalars(listing.source.data):
        if (
            ITEMS not in keys
            and isinstance(value, str)
            and re.fullmatch(r"(https?://|[/?])[\w./:-]*(\?\S*)?", value)
        ):
            url = resolve(value, address)
            relation = PageUrl.of(url).relation_to(PageUrl.of(address), len(listing.records))
            if "next" in words_of(" ".join(keys)) or relation is Relation.NEXT:
                yield NextLink(jmespath(keys), url)


def possible_links(listing: JsonListing, address: str) -> Iterator[NextLink]:
    """Parameters that the address or the reply suggests. Only a request can tell which one works."""
    count, query = len(listing.records), dict(parse_qsl(urlsplit(address).query))
    around = {keys: value for keys, value in scalars(listing.source.data) if ITEMS not in keys and keys}
    for keys, value in around.items():
        words = set(words_of(keys[-1]))
        if type(value) is str and value and {"next", "cursor", "after"} & words and "prev" not in words:
            # `next_page_token` is sent back as `page_token`, and `nextCursor` as `cursor`.
            stem = re.sub(r"^(?:next|end)_?(.?)", lambda found: found[1].lower(), keys[-1])
            for name in dict.fromkeys(filter(None, (stem, "cursor", "after"))):
                yield NextLink({"param": name, "value": jmespath(keys)}, _with(address, name, value))
    places = {keys[-1]: str(value) for keys, value in around.items() if type(value) is int} | query
    for name, value in places.items():
        words = set(words_of(name))
        if value.isdecimal() and words & {"offset", "skip", "start"}:
            paging = {"param": name, "from": int(value), "step": count}
            yield NextLink(paging, _with(address, name, int(value) + count))
        elif value.isdecimal() and words & {"page", "p"} and int(value) <= 1 + 999 * (name in query):
            if not words & {"per", "size", "last", "total", "count"}:
                own = name if name in query else "page"
                paging = {"param": own} | ({"from": 0} if value == "0" else {})
                yield NextLink(paging, _with(address, own, int(value) + 1))
