"""Looks for the links to further pages that `next` has missed."""

from contextlib import suppress

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.addresses import last_number_in
from scrapeflow.markup.page_links import is_rel_next
from scrapeflow.plan.link_requests import is_disabled, request_for
from scrapeflow.readers.html import HtmlPage


def link_to_second_page(page: Page) -> str | None:
    """One that says that it is the next, or that has the number 2 both as its text and in its address."""
    for link in page.root.select("a[href], link[href]") if isinstance(page, HtmlPage) else ():
        href, text = link.attr("href"), link.text.strip()
        is_second = len(text) == 1 and text.isdecimal() and int(text) == 2 == last_number_in(f"///{href}")
        with suppress(BadValue):
            if (
                (is_second or is_rel_next(link.attr("rel")))
                and not is_disabled(link)
                and request_for(link, page)
            ):
                return str(href)
    return None
