"""Tells whether a page's records have been read already, under this address or another."""

from scrapeflow.crawl.addresses import path_series_of, without_page_one
from scrapeflow.crawl.frontier import CrawlRequest, Label, digest
from scrapeflow.crawl.pages import FetchedPage


class Duplicates:
    def __init__(self) -> None:
        self.marks: set[int] = set()
        """Digests of the addresses and records that have been read. Checkpoints store them."""

    def has_records_of(self, page: FetchedPage) -> bool:
        """Whether an earlier page after the same start page had the same records, whatever their fields."""
        return page.scan.count > 0 and _records_mark(page) in self.marks

    def has_address_of(self, page: FetchedPage) -> bool:
        """Whether a redirect has led to a page that was read."""
        return _address_mark(page) in self.marks

    def is_repeat(self, page: FetchedPage, marks: list[int], start: CrawlRequest | None) -> bool:
        """`marks` are the page's, from `marks_of`; `start` is the start page that led to it."""
        if page.request.label is Label.START:
            return marks[0] in self.marks
        if not self.has_records_of(page):
            return self.has_address_of(page)
        if start and page.address != start.request.url and not page.scan.is_whole_page:
            # A checkpoint of format 1 has no mark for the start page's other names.
            if without_page_one(page.address) == without_page_one(start.request.url):
                return True
        return not self.marks.isdisjoint(marks[:-1])


def marks_of(page: FetchedPage) -> list[int]:
    """Each but the last makes a later page with the same mark a repeat of this one."""
    scan, start, content = page.scan, page.request.start, page.document.content
    marks = [_address_mark(page)]
    if page.request.label is Label.START:
        # Two start URLs may lead to one address that gives something else each time.
        marks.insert(0, digest("start", marks[0], content))
    if scan.count and not scan.is_whole_page:
        marks.append(digest(scan.records, scan.values, without_page_one(page.address)))
    # A page with one record stands for that record, so another page that looks the same is another one.
    if scan.count > 1:
        address = page.address if scan.reads_address else path_series_of(page.address)
        marks += [digest(start, content), digest(start, scan.records, scan.values, address)]
    return [*marks, _records_mark(page)]


def _records_mark(page: FetchedPage) -> int:
    return digest(page.request.start, page.scan.records)


def _address_mark(page: FetchedPage) -> int:
    request = page.request
    repetition = [request.repetition] if request.repetition else []
    return digest("address", page.address, request.request.body or b"", *repetition)
