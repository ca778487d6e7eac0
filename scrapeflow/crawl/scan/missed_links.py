"""On a page where `next` finds nothing, looks for what may lead to a further page all the same."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.crawl.addresses import changed_parameters, is_one_page_on, last_number_in
from scrapeflow.crawl.frontier import digest
from scrapeflow.crawl.scan.json_keys import pairs_outside_lists
from scrapeflow.markup.page_links import is_rel_next
from scrapeflow.plan.link_requests import is_disabled
from scrapeflow.readers.html import HtmlPage
from scrapeflow.values.links import address_of, target_of

_is_link = re.compile(r"(https?://|[/?])\S*").fullmatch
_is_token = re.compile(r"(?=.*[A-Za-z])(?=.*\d|.{16})[\w+/=.:|-]+").fullmatch
"""Letters with digits, or very many, unlike a word, a number or a date."""


class PageSummary(NamedTuple):
    """What tells a listing's next page from another listing, and from the same page sorted or filtered."""

    heading: str
    records: frozenset[int]
    links_to_itself: frozenset[str]
    """Their texts. A menu's entry is among them, but a pager's arrow has moved on."""

    def is_continued_by(self, other: "PageSummary", link_text: str) -> bool:
        is_mostly_new = 2 * len(other.records - self.records) > len(other.records)
        is_menu_entry = link_text in other.links_to_itself and not link_text.isdecimal()
        return is_mostly_new and self.heading in other.heading and not is_menu_entry


def summary_of(page: Page, records: Sequence[Any]) -> PageSummary:
    heading = page.root.select_one("h1") if isinstance(page, HtmlPage) else None
    own, anchors = address_of(page), (link for link in _links(page) if link.tag == "a")
    return PageSummary(
        "" if heading is None else " ".join(re.sub(r"\d", "", heading.text).split()),
        frozenset(digest(repr(plain(record))) for record in records),
        frozenset(link.text.strip() for link in anchors if _url_of(link.attr("href"), page) == own),
    )


def link_to_second_page(page: Page) -> str | None:
    """One that says that it is the next, or that has the number 2 both as its text and in its address."""
    for link in _links(page):
        href, text = link.attr("href"), link.text.strip()
        is_second = len(text) == 1 and text.isdecimal() and int(text) == 2 == last_number_in(f"///{href}")
        if (is_second or is_rel_next(link.attr("rel"))) and not is_disabled(link) and _url_of(href, page):
            return str(href)
    return next(_buttons_to_second_page(page), None)


def _buttons_to_second_page(page: Page) -> Iterator[str]:
    """A "load more" button keeps the address for its script in an attribute."""
    buttons = page.root.select("button, [role=button]") if isinstance(page, HtmlPage) else []
    for value in (own.attr(name) for own in buttons if not is_disabled(own) for name in own.attrs):
        if value and _is_link(value) and (url := _url_of(value, page)):
            if is_one_page_on(url, address_of(page), 1, True):
                yield value


def possible_links(page: Page, records: Sequence[Any], *, is_first: bool) -> Iterator[tuple[str, str]]:
    """URLs with their texts. Other links are not worth a request, and may do something, as "/logout" does."""
    own, count = address_of(page), len(records)
    for value in _json_values(page):
        if isinstance(value, str) and _is_link(value) and (url := _url_of(value, page)):
            if url.partition("?")[0] == own.partition("?")[0] or is_one_page_on(url, own, count, is_first):
                yield url, ""
    for link in _links_outside(page, records):
        href, says_next = link.attr("href"), is_rel_next(link.attr("rel"))
        # Resolving each of a page's links would take longer than parsing it.
        if (
            (says_next or re.search(r"[\d=]", href))
            and (url := _url_of(href, page))
            and not is_disabled(link)
        ):
            if says_next or is_one_page_on(url, own, count, is_first) or _sets_cursor(url, own, records[-1]):
                yield url, link.text.strip()


def _links_outside(page: Page, records: Sequence[Any]) -> Sequence[Any]:
    """A lone record may be the whole page, with its pager."""
    if not (links := _links(page)) or len(records) == 1:
        return links
    inside = {record for record in records if type(record) in TREES}
    return [link for link in links if link not in inside and inside.isdisjoint(link.ancestors)]


def _sets_cursor(url: str, own: str, last_record: Any) -> bool:
    """Whether all that it changes is one parameter, to a token or to the last record's id or time."""
    if url.partition("?")[0] != own.partition("?")[0] or len(changed := changed_parameters(url, own)) != 1:
        return False
    [value] = changed.values()
    return bool(_is_token(value)) or (len(value) > 2 and value in getattr(last_record, "html", ""))


def possible_cursors(page: Page, count: int) -> list[Any]:
    """For a first page: its tokens, the longest first, and what may be the number or offset of the second."""
    values = _json_values(page)
    texts = [value for value in values if type(value) is str and not _is_link(value)]
    tokens = [text for text in texts if _is_token(text) or text.isdecimal()]
    numbers = [value for value in values if type(value) is int and value in (2, count, count + 1)]
    return list(dict.fromkeys([*sorted(tokens, key=len, reverse=True), *numbers]))


def _links(page: Page) -> Sequence[Any]:
    return page.root.select("a[href], link[href]") if isinstance(page, HtmlPage) else []


def _json_values(page: Page) -> list[Any]:
    return [value for _, value in pairs_outside_lists(page.root)] if isinstance(page.root, dict) else []


def _url_of(link: str, page: Page) -> str | None:
    with suppress(BadValue):
        return target_of(link, page)
    return None
