"""Finds the link to a listing's next page by adding up signs in its markup, its place and its address."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.learn.discover.fields import is_link
from scrapeflow.learn.discover.link_direction import direction_by_arrow, direction_by_words, is_right_to_left
from scrapeflow.learn.discover.next_paths import next_paths, paths_to_all_pages
from scrapeflow.learn.discover.page_numbers import is_in_pager, number_rows
from scrapeflow.learn.discover.page_urls import PageUrl, Relation, middle_page, page_urls
from scrapeflow.learn.trial import Trial
from scrapeflow.learn.weights import NextScore
from scrapeflow.markup.dom import Element, Node
from scrapeflow.markup.page_links import is_rel_next
from scrapeflow.plan.link_requests import is_disabled
from scrapeflow.values.links import is_url
from scrapeflow.values.urls import resolve

_UNKNOWN_ADDRESS = "http://saved.invalid/"
_NEAR = 12
"""So many links after the last record count as standing below the listing."""
_LONGEST_TEXT = 50
_PAGE_PARAMETER = re.compile(r"(?i)(pag|offset|start|\bpg?\b)[^/]*/?$")


class NextLink(NamedTuple):
    path: Any
    """As the config has it."""
    url: str
    other_paths: Sequence[str] = ()
    """Those that find it too, the sturdiest first."""


def _place(url: str) -> tuple[str, str, str]:
    """What two spellings of one address share."""
    parts = urlsplit(url)
    return (parts.hostname or "").removeprefix("www."), parts.path.rstrip("/"), parts.query


def _address_of(page: Page) -> str | None:
    """A saved page may state its address, or have it in the links to its own parts."""
    if page.url:
        return page.url
    stated = page.root.select("link[rel=canonical i][href^=http], meta[property='og:url'][content^=http]")
    urls = [own.attr("href") or own.attr("content") or "" for own in stated]
    ids = {own.attr("id") for own in page.root.select("[id]")} | {"", "top"}
    inner = ((own.attr("href") or "").partition("#") for own in page.root.select("a[href^=http][href*='#']"))
    if len(own_parts := {url for url, _, fragment in inner if fragment in ids}) == 1:
        urls = [*own_parts, *urls]
    with suppress(BadValue):
        return resolve(urls[0], _UNKNOWN_ADDRESS) if urls else None
    return None


class Pager:
    def __init__(self, trial: Trial, records: Container[Node], count: int) -> None:
        """`trial` has the whole page, and `records` are the elements of its listing, `count` in number."""
        self._trial, self._count = trial, count
        page = trial.samples[0].page
        address = _address_of(page)
        self._address, self._is_known = address or _UNKNOWN_ADDRESS, address is not None
        self._base = page.base_url or self._address
        self._right_to_left = is_right_to_left(page.root.text)
        self._urls, self._below = self._links(records)
        self._parsed = page_urls(self._urls.values())
        near = (self._parsed[self._urls[link]] for link in self._below[:_NEAR])
        self._own = PageUrl.of(address) if address else middle_page(near)
        self._forms = Counter(own.form for own in self._parsed.values())
        self._rows = list(number_rows(self._urls, records))
        self._numbered = {link for row in self._rows for link in row.links}

    def _links(self, records: Container[Node]) -> tuple[dict[Element, str], list[Element]]:
        """The links that could be a pager's, with their addresses; and those from the last record on."""
        urls, below, record_of = {}, list[Element](), dict[Element, Element]()
        for element in self._trial.samples[0].page.root.iter_elements():
            if element in records:
                below.clear()
                record_of |= dict.fromkeys(element.iter_elements(include_self=True), element)
            leads_on = element.tag == "a" or is_rel_next(element.attr("rel"))
            if leads_on and (url := self._url_of(element)):
                urls[element] = url
                below.append(element)
        # A table's last row may be its pager, but a record's own links have their like in the others.
        path = _place(self._address)[:2]
        urls = {link: url for link, url in urls.items() if link not in record_of or _place(url)[:2] == path}
        forms = {link: PageUrl.of(urls[link]).form for link in urls if link in record_of}
        counts = Counter(form for form, _ in {(form, record_of[link]) for link, form in forms.items()})
        urls = {link: url for link, url in urls.items() if counts[forms.get(link)] <= 2}
        return urls, [link for link in below if link in urls]

    def page_numbers(self) -> Element | None:
        """The last row of page numbers, which as a rule stands right below the listing."""
        return next((row.element for row in reversed(self._rows) if row.current), None)

    def _candidates(self) -> dict[str, list[Element]]:
        """The links that may lead on, by their address."""
        nexts = {row.next for row in self._rows}
        # A link to the same page as one of a row's other numbers is the previous, the first or the last.
        others = {self._urls[link] for row in self._rows if row.current for link in row.links}
        others -= {self._urls[link] for link in nexts if link is not None}
        candidates = defaultdict(list)
        for link, url in self._urls.items():
            is_other = url in others or (link in self._numbered and link not in nexts)
            is_teaser = len(link.text.strip()) > _LONGEST_TEXT or link.select_one("h2, h3, h4") is not None
            if not (is_other or is_teaser or is_disabled(link)):
                candidates[url].append(link)
        return candidates

    def next_link(self) -> NextLink | None:
        twins = self._candidates()
        scores = {url: self._score(url, links) for url, links in twins.items()}
        enough = [url for url in scores if scores[url] >= NextScore.ENOUGH]
        # Of two offsets with the same signs, the higher is that of the last page.
        enough.sort(key=lambda url: (-scores[url], sum(self._parsed[url].numbers.values())))
        for url in enough[:3]:
            row = next((row for row in self._rows if row.next in twins[url]), None)
            links = [link for link in twins[url] if link not in self._numbered]
            paths = [path for path in next_paths(links, row) if self.urls_of(path) == {url}]
            for path in paths_to_all_pages(twins[url][0], row):
                found = self.urls_of(path)
                forms = {PageUrl.of(own).form for own in found if own}
                # A row's link to the first page often has no number.
                paths += [path] * (url in found and len(forms) <= (2 if row else 1))
            if paths:
                return NextLink(paths[0], url, paths[1:])
        return None

    def urls_of(self, path: str) -> set[str | None]:
        """Where the path's matches lead."""
        links = self._trial.matches(path if path.startswith("/") else f"css:{path}")[0]
        return {self._urls.get(link) or self._url_of(link) for link in links}

    def _url_of(self, link: Element) -> str | None:
        """None for a link that leads nowhere, to this page, or off the site."""
        if not is_link(href := link.attr("href")):
            return None
        try:
            url = resolve(href or "", self._base).partition("#")[0]
        except BadValue:
            return None
        place, own = _place(url), _place(self._address)
        is_near = place[0] == own[0] or not self._trial.samples[0].page.url
        return url if is_near and is_url(url) and place != own else None

    def _relation(self, link: PageUrl) -> Relation:
        if self._own:
            return link.relation_to(self._own, self._count)
        # The page may be the first of whichever listing the link belongs to.
        relation = link.relation_to(PageUrl(link.words, {}, {}), self._count)
        is_id = relation is Relation.NEXT and not any(map(_PAGE_PARAMETER.search, link.numbers))
        return Relation.PERHAPS_NEXT if is_id else relation

    def _score(self, url: str, links: list[Element]) -> float:
        return sum(NextScore.BY_SIGN[sign] for sign in self._signs(url, links))

    def _signs(self, url: str, links: list[Element]) -> list[str]:
        """Of all the links to one address together. There are none if it can't be the next page."""
        parsed, shown = self._parsed[url], [link for link in links if link.tag == "a"]
        own, relation = self._own or PageUrl(parsed.words, {}, {}), self._relation(parsed)
        rows = [row for row in self._rows if row.next in links]
        is_counted = any(row.current for row in rows)
        is_last = bool(self._rows) and all(row.current and row.next is None for row in self._rows)
        # Templates put a <link> on the last page too, and on a home page that has no pages.
        if not shown and (is_last or (self._is_known and _place(self._address)[1:] == ("", ""))):
            return []
        # An article's `rel="next"` is the next article, whose address has the words of its title.
        is_stated = any(is_rel_next(a.attr("rel")) for a in links) and len(parsed.words ^ own.words) <= 2
        if relation is Relation.EARLIER and not is_counted:
            return []
        if relation is Relation.ELSEWHERE and not (is_counted or is_stated):
            return []
        words = set(map(direction_by_words, shown))
        changed = [name for name, number in parsed.numbers.items() if own.numbers.get(name) != number]
        # Only its words tell whether `index_1.html` is the first page or the second.
        is_second = "on" in words and [parsed.numbers[name] for name in changed] == [1]
        is_forward = is_second or relation in (Relation.NEXT, Relation.PERHAPS_NEXT, Relation.CURSOR)
        # Without the page's own address, any session's id passes for a cursor.
        is_by_address = is_forward and not rows and (self._is_known or relation is not Relation.CURSOR)
        may_be_forward = is_forward or (self._own is None and not self._rows)
        is_paging = any(map(is_in_pager, shown)) or (
            may_be_forward and any(map(_PAGE_PARAMETER.search, changed))
        )
        arrows = {direction_by_arrow(link, self._right_to_left) for link in shown}
        # Pagers above and below a listing have the same words; a menu and a teaser don't.
        is_alike = len({link.text.strip() for link in shown}) == 1
        # Blogs call their next page "previous", as its posts are older, so the address decides.
        is_back = "back" in words | arrows and relation is not Relation.NEXT
        signs = {
            "next address": relation is Relation.NEXT,
            "later address": is_forward,
            "after the current number": is_counted,
            "likely number": bool(rows) and not is_counted,
            "one of many": is_by_address and not is_paging and self._forms[parsed.form] > 4,
            "rel": is_stated,
            "word": "on" in words,
            "arrow": "on" in arrows,
            "backwards": "on" not in words and (is_back or ("end" in words and not is_counted)),
            "in a pager": is_paging,
            "below the listing": any(link in self._below[:_NEAR] for link in shown),
            "right below": is_by_address and is_alike and any(link in self._below[:2] for link in shown),
        }
        return [sign for sign, holds in signs.items() if holds]
