"""`next` as a path: each match is a link."""

import re
from dataclasses import replace

from scrapeflow.core.errors import BadValue, show
from scrapeflow.core.request import Request
from scrapeflow.crawl.addresses import (
    changed_parameters,
    differ_only_in_numbers,
    differ_only_in_values,
    last_number_in,
    path_series_of,
    series_of,
)
from scrapeflow.crawl.frontier import CrawlRequest, Label
from scrapeflow.crawl.pages import FetchedPage
from scrapeflow.crawl.pagination.base import Decision, Paginator

_does_nothing = re.compile(r"(?i)javascript:\s*(void\s*\(?\s*0?\s*\)?|return false)?[\s;]*").fullmatch


class LinkPaginator(Paginator):
    def links(self, page: FetchedPage) -> list[CrawlRequest]:
        request, scan = page.request, page.scan
        links = [CrawlRequest(link, Label.LINK, request.start, request.depth + 1) for link in scan.links]
        if self.has_records(page) or request.label is not Label.LINK:
            self._label_next_pages(page, links)
        if not scan.disabled:
            return links
        # A disabled link promises no page. It is tried once, since a script may be what enables it.
        for link in links:
            if link.request.url in scan.disabled:
                link.label = Label.LINK
        return [link for link in links if link.request.url not in scan.disabled or self.has_new_records(page)]

    def decide(self, page: FetchedPage) -> Decision:
        script, label = page.scan.script, page.request.label
        # Where real links have led, one that does nothing is the disabled button of the last page.
        if script and (label is Label.START or (self.has_records(page) and not _does_nothing(script))):
            raise BadValue(
                f'"next" finds only a JavaScript link or button, {show(script)}; '
                "ask for the pages as the script does, "
                'such as with "next": {"param": …}, or if the listing ends here, set "end_text"',
                "bad_link",
            )
        return super().decide(page)

    def possible_next_pages(self, page: FetchedPage) -> list[tuple[CrawlRequest, str]]:
        request, links = page.request, page.scan.possible_links
        if request.label is not Label.START:
            # A link that changes anything else sorts or filters the listing, and so shows other records too.
            paging = changed_parameters(page.address, request.request.referrer or "").keys()
            links = {
                url: links[url] for url in links if changed_parameters(url, page.address).keys() <= paging
            }
        link = Request("", referrer=page.address, render=request.request.render)
        return [(CrawlRequest(replace(link, url=url), start=request.start), links[url]) for url in links]

    def only_counts(self, page: FetchedPage, link: CrawlRequest) -> bool:
        return differ_only_in_numbers(page.address, link.request.url)

    def _label_next_pages(self, page: FetchedPage, links: list[CrawlRequest]) -> None:
        """Tells the next pages of a listing from the other links that `next` finds."""
        label = page.request.label
        is_listing = self.has_records(page) or label is Label.NEXT
        if len({link.key for link in links}) == 1 and (
            (is_listing and label is not Label.LINK)
            or path_series_of(links[0].request.url) == path_series_of(page.address)
        ):
            links[0].label = Label.NEXT
            return
        if not is_listing:
            return
        series, is_empty = series_of(page.address), not self.has_records(page)
        for link in links:
            # A queued link's label matters only as the evidence that an empty page leads on.
            matters = link.key not in self.frontier.seen or is_empty
            url = link.request.url
            if matters and (
                url in page.scan.rel_next
                or series_of(url) == series
                or (label is Label.NEXT and differ_only_in_values(url, page.address))
            ):
                link.label = Label.NEXT
        self._label_numbered_from_two(links)

    def _label_numbered_from_two(self, links: list[CrawlRequest]) -> None:
        """A first page has no number of its own, so its pager starts at 2."""
        new = [link for link in links if link.label is Label.LINK and link.key not in self.frontier.seen]
        for second in (link for link in new if last_number_in(link.request.url) == 2):
            same = [link for link in links if differ_only_in_numbers(link.request.url, second.request.url)]
            if not any(last_number_in(link.request.url) in (0, 1) for link in same):
                for link in same:
                    link.label = Label.NEXT
