"""A first look at a page: is it new, is it the end, and where does it lead?"""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from scrapeflow.config.crawl import Crawl
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.crawl.frontier import Finding, Frontier, Visit, mark
from scrapeflow.crawl.lookout import Look, Lookout, Sighting
from scrapeflow.crawl.outline import Outline
from scrapeflow.crawl.requests import StartRequests

_LINKS_OF_A_PAGER = 2
_LONGEST_GAP = 100
_LONGEST_GAP_IN_A_COUNT = 10
_has_cursor = re.compile(r"(?i)[?&][^=&]*(cursor|after|continu|page_?token)[^=&]*=").search


class Scout:
    def __init__(
        self,
        crawl: Crawl,
        frontier: Frontier,
        requests: StartRequests,
        lookout: Lookout,
        warn: Callable[[str], None],
    ) -> None:
        self._crawl, self._paging, self._max_depth = crawl, crawl.paging, crawl.settings.max_depth
        self._frontier, self._requests, self._lookout, self._warn = frontier, requests, lookout, warn
        self.has_matched = False

    def start(self, visit: Visit, document: Document, reader: str) -> Look:
        wants_outline = visit.start not in self._frontier.outlines
        return self._lookout.start(Look(reader, document, wants_outline, may_be_end=visit.gap is not None))

    def finish(self, visit: Visit, look: Look) -> Finding:
        """BadValue if the page can't be parsed, its links can't be read, or it is an error in disguise."""
        document = look.document
        address = document.url or visit.request.url
        marks = [mark("address", address, *visit.beside_url), mark(visit.start, document.content)]
        if not visit.depth:
            marks.append(mark("start", marks[0], document.content))
        if not self._frontier.marks.isdisjoint(marks if visit.depth else marks[2:]):
            return self._repeated(visit, document, [])
        seen = self._lookout.finish(look)
        document.repaired = seen.repaired
        if seen.has_end_text:
            return Finding(marks, passed_over="empty pages")
        first = self._frontier.outlines.get(visit.start)
        if (
            visit.gap is not None
            and seen.is_record
            and seen.outline
            and seen.outline.stands_for_an_array(first)
        ):
            seen = seen._replace(records=None)
        if visit.gap is not None or (not visit.depth and (seen.is_data or self._paging)):
            self._refuse_error(visit, address, seen, first)
        if seen.records is None:
            links = self._past_empty_page(visit, address, seen)
            if links and self._crawl.is_counted:
                # The next page of the gap may have the same bytes.
                del marks[1]
            return Finding(marks, links, "empty pages" if visit.depth else None)
        in_series, as_start = (
            mark(visit.start, _series(address), seen.records),
            mark(visit.start, seen.records),
        )
        is_like_start = as_start in self._frontier.marks
        is_like_last = seen.records == visit.records_before and not (is_like_start and visit.depth == 1)
        if visit.depth and (is_like_last or in_series in self._frontier.marks):
            return self._repeated(visit, document, marks[:1])
        marks += [in_series] if visit.depth else [in_series, as_start]
        if address != visit.request.url:
            marks.append(mark("landing", visit.start, _path(address)))
        links = self._links(visit, seen) or self._same_cursor(visit, seen)
        series = _series(address)
        for link in links:
            link.gap = 0 if len(links) <= _LINKS_OF_A_PAGER or _series(link.request.url) == series else None
        # "/page/1" repeats "/", but may be the only way to "/page/2".
        passed_over = "repeated pages" if is_like_start else None
        return Finding(marks, links, passed_over, None if first else seen.outline, seen.records)

    def may_be_past_the_end(self, visit: Visit) -> bool:
        return self._crawl.is_counted or (bool(visit.gap) and self._only_counts(visit))

    def past_failure(self, visit: Visit) -> list[Visit]:
        """A count goes on after a page that failed, though not after two."""
        follows_records = visit.records_before is not None or not visit.depth
        if not (self._paging and self._crawl.is_counted and follows_records):
            return []
        return self._pages(visit, [visit.value + self._paging.step], None)

    def _repeated(self, visit: Visit, document: Document, marks: list[int]) -> Finding:
        if self._crawl.is_counted and visit.depth == 1:
            doubt = 'if there are more pages, check "param" and "from" in "next"'
            self._warn(f"{document.source} repeats the first page; {doubt}")
        return Finding(marks, passed_over="repeated pages")

    def _refuse_error(self, visit: Visit, address: str, seen: Sighting, first: Outline | None) -> None:
        outline, is_empty = seen.outline, seen.records is None
        if not outline or not (is_empty or seen.is_record):
            return
        complaint = None
        if is_empty and not (outline.says_empty or seen.leads) and self._is_diverted(visit, address):
            complaint = f"it redirects to {address.partition('?')[0]}, which has no records"
        elif not (outline.is_bare and self._crawl.is_counted):
            complaint = outline.complaint(first, is_record=not is_empty)
        if complaint:
            advice = 'if the listing ends with such a page, set "end_text" to a part of its text'
            raise BadValue(f"{complaint}; {advice}", "error_page")

    def _is_diverted(self, visit: Visit, address: str) -> bool:
        """Whether a redirect has left the listing, as for a login or for maintenance."""
        asked, reached = _path(visit.request.url), _path(address)
        if (
            not visit.depth
            or asked == reached
            or mark("landing", visit.start, reached) in self._frontier.marks
        ):
            return False
        # Past the end of a count, many sites send their visitors up to the section or the home page.
        return not (self._crawl.is_counted and asked.startswith(reached))

    def _same_cursor(self, visit: Visit, seen: Sighting) -> list[Visit]:
        """A scroll gives the next records for the same cursor. A whole document would always seem new."""
        if (
            not self._paging
            or seen.is_whole
            or seen.is_record
            or seen.leads != [visit.value]
            or visit.depth == self._max_depth
        ):
            return []
        depth = visit.depth + 1
        return [replace(visit, depth=depth, records_before=seen.records, again=depth)]

    def _past_empty_page(self, visit: Visit, address: str, seen: Sighting) -> list[Visit]:
        """A server that hands out a new cursor says that there is more, as a count or a pager does not."""
        if self._crawl.is_counted and not (seen.outline and seen.outline.says_more):
            return []
        links = self._links(visit, seen)
        is_onward = len(links) == 1 and (self._paging or seen.is_data or _has_cursor(links[0].request.url))
        if not is_onward or (visit.depth and visit.gap is None):
            return links if not visit.depth or _is_hub(visit, address, links) else []
        if seen.outline and seen.outline.says_last:
            return []
        link, gap = links[0], (visit.gap or 0) + 1
        if self._only_counts(link) and gap >= _LONGEST_GAP_IN_A_COUNT:
            self._warn(f"the crawl ended at {address}, after {gap} empty pages in a row")
            return []
        if gap >= _LONGEST_GAP and self._max_depth is None and self._crawl.settings.max_requests <= 0:
            raise BadValue(
                f"it is the last of {gap} empty pages in a row, and leads to yet another; to end at an empty "
                'page, make "next" give nothing there, as "rows && cursor" does; to go on, set "max_depth"',
                "error_page",
            )
        return [replace(link, records_before=visit.records_before, gap=gap)]

    def _only_counts(self, link: Visit) -> bool:
        """Whether the server may have made the link or cursor by adding, without knowing of any more."""
        if self._paging:
            return str(link.value).isdecimal()
        return re.sub(r"\d+", "", link.request.url) == re.sub(r"\d+", "", link.request.referrer or "")

    def _links(self, visit: Visit, seen: Sighting) -> list[Visit]:
        if visit.depth == self._max_depth:
            return []
        if isinstance(seen.leads, BadValue):
            raise seen.leads
        self.has_matched = self.has_matched or bool(seen.leads)
        if not self._paging:
            return self._frontier.unseen(
                Visit(request, visit.start, visit.depth + 1, None, seen.records)
                for request in filter(None, seen.leads)
            )
        is_counted = self._crawl.is_counted and visit.value is not None
        return self._pages(
            visit, [visit.value + self._paging.step] if is_counted else seen.leads, seen.records
        )

    def _pages(self, visit: Visit, values: list[object], records: int | None) -> list[Visit]:
        url = self._requests.urls.get(visit.start)
        if url is None or visit.depth == self._max_depth:
            return []
        return self._frontier.unseen(
            Visit(self._requests.request(url, value), visit.start, visit.depth + 1, value, records, 0)
            for value in values
        )


def _is_hub(visit: Visit, address: str, links: list[Visit]) -> bool:
    """Whether an empty page leads to records, as a list of categories does, rather than ends a listing."""
    if len(links) > _LINKS_OF_A_PAGER:
        return True
    if len(links) == 1 and visit.records_before is not None:
        return False
    return any(_series(link.request.url) != _series(address) for link in links)


def _series(url: str) -> str:
    """What the pages of one listing have in common."""
    return re.sub(r"\d+", "", url.partition("?")[0])


def _path(url: str) -> str:
    return _series(urlsplit(url).path).rstrip("/") + "/"
