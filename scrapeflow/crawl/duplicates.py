"""Tells whether a page's records have been read already, under this address or another."""

from typing import NamedTuple

from scrapeflow.crawl.addresses import path_series_of, without_page_one
from scrapeflow.crawl.frontier import CrawlRequest, Label, digest
from scrapeflow.crawl.pages import FetchedPage


class Fingerprints(NamedTuple):
    """Digests by which a later page is known as this one. Checkpoints store them."""

    as_start: int | None
    """Of a start page's address and content: two start URLs may lead to one address that changes."""
    of_page: list[int]
    """A page with the same records and any one of these is a repeat."""
    of_records: int

    @staticmethod
    def of(page: FetchedPage) -> "Fingerprints":
        scan, start, content = page.scan, page.request.start, page.document.content
        of_page = [address := _of_address(page)]
        if scan.count and not scan.is_whole_page:
            of_page.append(digest(scan.records, scan.values, without_page_one(page.address)))
        # A page with one record stands for that record, so another page that looks the same is another one.
        if scan.count > 1:
            place = page.address if scan.reads_address else path_series_of(page.address)
            of_page += [digest(start, content), digest(start, scan.records, scan.values, place)]
        as_start = digest("start", address, content) if page.request.label is Label.START else None
        return Fingerprints(as_start, of_page, _of_records(page))

    @property
    def all(self) -> list[int]:
        return [*filter(None, [self.as_start]), *self.of_page, self.of_records]


class Duplicates:
    def __init__(self) -> None:
        self.fingerprints: set[int] = set()
        """Of the pages that have been read."""

    def has_records_of(self, page: FetchedPage) -> bool:
        """Whether an earlier page after the same start page had the same records, whatever their fields."""
        return page.scan.count > 0 and _of_records(page) in self.fingerprints

    def has_address_of(self, page: FetchedPage) -> bool:
        """Whether a redirect has led to a page that was read."""
        return _of_address(page) in self.fingerprints

    def is_repeat(self, page: FetchedPage, own: Fingerprints, start: CrawlRequest | None) -> bool:
        """`start` is the start page that led to it."""
        if own.as_start is not None:
            return own.as_start in self.fingerprints
        if not self.has_records_of(page):
            return self.has_address_of(page)
        if start and page.address != start.request.url and not page.scan.is_whole_page:
            # A checkpoint of format 1 has no fingerprint for the start page's other names.
            if without_page_one(page.address) == without_page_one(start.request.url):
                return True
        return not self.fingerprints.isdisjoint(own.of_page)


def _of_records(page: FetchedPage) -> int:
    return digest(page.request.start, page.scan.records)


def _of_address(page: FetchedPage) -> int:
    request = page.request
    repetition = [request.repetition] if request.repetition else []
    return digest("address", page.address, request.request.body or b"", *repetition)
