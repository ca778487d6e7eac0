"""Tells a page that is gone from one that a passing fault hides."""

import os

from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.frontier import CrawlRequest
from scrapeflow.crawl.pages import FetchedPage, PageLoader
from scrapeflow.crawl.session import Session
from scrapeflow.values.links import path_of

# The last three say that the address can't be a page's, as for a template's "/{{url}}" or a form's action.
_NO_SUCH_PAGE = ("404", "410", "400", "405", "414")
_TRY_LATER = ("408", "425", "429")


def is_missing(page: FetchedPage) -> bool:
    """Whether the server or the disk says that there is no such page."""
    url = page.request.request.url
    if url.startswith("file:"):
        return not os.path.isfile(path_of(url))
    return page.document.headers.get("status") in _NO_SUCH_PAGE


def is_closed(page: FetchedPage) -> bool:
    """Whether the server won't show the page, as with a 403 or a circle of redirects, though it may exist."""
    status, fault = page.document.headers.get("status", ""), page.document.fault
    return (status.startswith("4") and status not in _TRY_LATER) or bool(fault and fault.code == "redirect")


class MissingPages:
    """A site that is being deployed may answer 404 for a while, and that must not remove stored records.

    Where it would, each missing page is asked for again at the end, and so is a page that was there.
    """

    def __init__(self, session: Session, loader: PageLoader) -> None:
        self._session, self._loader = session, loader
        self._postponed: list[CrawlRequest] = []
        self._asked_again: set[int] = set()
        self.last_good: FetchedPage | None = None
        """The latest page that gave records."""
        self.doubts_site = False
        """Whether the site must show that it is still up."""

    def postpone(self, request: CrawlRequest) -> bool:
        """False if the page counts as missing now."""
        if not self._session.may_remove or request.key in self._asked_again:
            return False
        self._asked_again.add(request.key)
        self._postponed.append(request)
        self._session.requests_left += 1
        self.doubts_site = True
        return True

    def take_postponed(self) -> list[CrawlRequest]:
        postponed, self._postponed = self._postponed, []
        return postponed

    def lost_page(self) -> FetchedPage | None:
        """The last good page, with a fault, if the site is in doubt and that page is good no more."""
        if not self.doubts_site or self.last_good is None:
            return None
        again = self._loader.fetch_again(self.last_good.request)
        fault = again.document.fault
        if not fault and (again.scan.has_records or not self.last_good.scan.has_records):
            return None
        now = fault.message if fault else "it has no records"
        message = f"it was there earlier in this run, and now {now}, so the site may be down"
        again.document.fault = BadValue(message, fault.code if fault else "error_page")
        return again
