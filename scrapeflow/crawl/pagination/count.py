"""`next` as a parameter that counts up. No page says that it is the last, so the end takes evidence."""

import re
from functools import cached_property
from typing import Any

from scrapeflow.core.errors import ConfigError
from scrapeflow.crawl.addresses import path_series_of
from scrapeflow.crawl.frontier import CrawlRequest, Label
from scrapeflow.crawl.pages import FetchedPage
from scrapeflow.crawl.pagination.base import (
    END,
    LAST_PAGE,
    LOOKAHEAD,
    SET_END_TEXT,
    Decision,
    Paginator,
    end_at_other_reply,
    missing_records,
)
from scrapeflow.crawl.responses import is_absent, is_invalid_request


class CountPaginator(Paginator):
    @cached_property
    def _after_failures(self) -> set[int]:
        """The keys of the pages that come right after a bad one."""
        return set()

    def first_value(self, given: Any) -> int:
        if given is None or given == "":
            return 1 if self.paging.first is None else int(self.paging.first)
        if not re.fullmatch(r"-?\d+", str(given)):
            raise ConfigError(f'next: "{self.paging.param}" starts as "{given}", which is no whole number')
        return int(given)

    def links(self, page: FetchedPage) -> list[CrawlRequest]:
        return self._after(page.request)

    def _after(self, request: CrawlRequest) -> list[CrawlRequest]:
        return [] if request.value is None else self.page_at(request, request.value + self.paging.step)

    def after_failure(self, request: CrawlRequest) -> list[CrawlRequest]:
        """A count goes on after one bad page, but not after two in a row."""
        links = [] if request.key in self._after_failures else self._after(request)
        self._after_failures.update(link.key for link in links)
        return links

    def decide(self, page: FetchedPage) -> Decision:
        if _is_empty_answer(page) and page.request.label is Label.NEXT:
            end_text = self.session.settings.end_text
            return END if end_text and end_text in page.document.text else self._at_empty_page(page)
        if page.document.fault or page.scan.has_end_text or self.has_new_records(page):
            return super().decide(page)
        if not self.has_records(page):
            return self._at_empty_page(page)
        # Single records may well be equal on a few pages in a row.
        may_be_equal = page.scan.count == 1 and not self.duplicates.has_address_of(page)
        if not self.nothing_new_after(page, LOOKAHEAD if may_be_equal else 1):
            return Decision(self.links(page))
        if page.request.depth == 1:
            advice = 'if there are more pages, check "param" and "from" in "next"'
            self.session.warn(f"{page.document.source} repeats the first page; {advice}")
        return END

    def _at_empty_page(self, page: FetchedPage) -> Decision:
        links = self.links(page)
        if not links or page.request.depth == self.session.settings.max_depth:
            return LAST_PAGE
        is_seen = links[0].key in self.frontier.seen
        after = self.loader.fetch_again(links[0]) if is_seen else self.loader.peek(links[0])
        fault = after.document.fault
        if fault and fault.code == "not_cached":
            # The run that filled the cache ended here.
            return END
        if fault and not _is_empty_answer(after):
            raise missing_records(page, f"the page after it failed: {fault.message}")
        if self.has_records(after) if is_seen else self.has_new_records(after):
            raise missing_records(page, "the page after it has some, so the listing has a gap")
        if page.request.label is Label.START:
            return LAST_PAGE
        good = self.check_site_is_up(page)
        # Past the end, many sites send their visitors up to the section or the home page.
        if page.is_redirected and not path_series_of(good.address).startswith(path_series_of(page.address)):
            raise missing_records(page, f"is outside the listing; {SET_END_TEXT}")
        # An answer unlike the one after it may be a passing error on the very last page.
        if _form_of(page) != _form_of(after) and self.has_new_records(self.loader.fetch_again(page.request)):
            raise missing_records(page, "it had some when it was asked for again")
        if is_invalid_request(page.document):
            return END._replace(doubt=f"{page.document.fault}; {SET_END_TEXT}")
        # After a full page, it may as well be a server that refuses to go any deeper.
        before, reply = self.good_pages.get(page.request.start), page.scan.json_keys
        if before and before.last_is_full and reply and (keys := before.changed_constants(reply)):
            return end_at_other_reply(keys, is_likely_end=True)
        return END


def _form_of(page: FetchedPage) -> object:
    keys = page.scan.json_keys and page.scan.json_keys._replace(numbers=frozenset())
    return page.document.headers.get("status"), keys, len(page.document.content)


def _is_empty_answer(page: FetchedPage) -> bool:
    return is_absent(page.document) or is_invalid_request(page.document)
