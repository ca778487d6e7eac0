"""Follows every link of a site. A page without records, and a broken link, are normal there."""

import sys
from collections.abc import Iterator, Mapping
from itertools import filterfalse

from scrapeflow.config.crawl import SiteRules
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.media import reads
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.addresses import origin_of, without_page_one
from scrapeflow.crawl.crawler import Crawler
from scrapeflow.crawl.frontier import CrawlRequest, Label, digest, key_of
from scrapeflow.crawl.missing import is_closed, is_missing
from scrapeflow.crawl.pages import CrawledPage, FetchedPage
from scrapeflow.crawl.scan.process import ScanTask
from scrapeflow.crawl.session import Session
from scrapeflow.crawl.site.rules import UrlRules, file_suffix_in
from scrapeflow.crawl.site.scan import PageScan, SitemapScan
from scrapeflow.crawl.site.sitemaps import looks_like_sitemap
from scrapeflow.crawl.site.traps import Traps, pattern_of
from scrapeflow.http.access import REFUSALS
from scrapeflow.sources.source import Source, suffix_of
from scrapeflow.values.links import file_url, is_url
from scrapeflow.values.urls import resolve

_RECORDS_REMEMBERED = 50_000
_MOST_LINKS_NAMED = 3
_NO_RECORDS = "pages without records"
_LEFT_OUT = "pages that the rules leave out"
_IF_UNWANTED = 'if it is not wanted, add it to "deny" in "crawl"'
# The values of the requests for sitemaps that need not exist.
_ROBOTS, _USUAL_SITEMAP = "robots", "usual"


class SiteCrawler(Crawler):
    """`names` are the inputs that the user spelt out, to which the rules don't apply."""

    scans_pages = True

    def __init__(
        self, session: Session, report: Report, limit: int | None, rules: SiteRules, names: list[str]
    ) -> None:
        super().__init__(session, report, limit)
        self._sitemap, self._rules = rules.sitemap, UrlRules(rules)
        self._named_files = {name for name in names if not is_url(name)}
        self._traps = Traps(rules.max_similar, limits_depth=session.settings.max_depth is None)
        self._records_met: set[int] = set()
        self._dead_ends: dict[int, str] = {}
        """Where a page without records or links was first met, by its content."""
        self._is_other_host: dict[tuple[str, str], bool] = {}

    def _queue_starts(self, sources: list[Source], done: Mapping[str, str] | None) -> None:
        super()._queue_starts(list(filter(self._is_within_rules, sources)), done)

    def _is_within_rules(self, source: Source) -> bool:
        is_exempt = (
            is_url(source.name) or source.name in self._named_files or source.is_archive or source.fault
        )
        if is_exempt or self._rules.allows(file_url(source.name)):
            return True
        self._report.notes[_LEFT_OUT] += 1
        return False

    def wants(self, member: Source) -> bool:
        """An archive holds what it holds, so its links are not followed."""
        if member.fault and not member.response:
            return True
        address = member.response.url if member.response and member.response.url else file_url(member.name)
        if not self._rules.allows(self._rules.without_dropped(address)):
            self._report.notes[_LEFT_OUT] += 1
            return False
        # It has no place in the frontier, so its address must be remembered like that of a redirect.
        page = self._loader.scanned(self._loader.receive(CrawlRequest(Request(address), key=-1), member))
        if page.is_download:
            self._report.notes["files of other kinds passed over"] += 1
            return False
        kind = None if page.document.fault else self._why_unread(page, self._fingerprints(page))
        if kind:
            self._report.notes[kind] += 1
        return kind is None and super().wants(member)

    def _prepare(self, page: FetchedPage) -> ScanTask | None:
        request, document = page.request, page.document
        if request.label is Label.SITEMAP or (request.label is Label.START and looks_like_sitemap(document)):
            page.is_sitemap = True
            return SitemapScan(document, request.value == _ROBOTS)
        kind, block = page.kind, self._checked.block_for(page.address_or_name)
        if block is not None and self._reads(block, kind):
            super()._prepare(page)
            return PageScan(document, kind == "html", page.reader, block)
        page.is_download = kind != "html"
        return None if page.is_download else PageScan(document, True, "", None)

    def _reads(self, block: str, kind: str | None) -> bool:
        """Whether documents of this kind have the block's records. A site has feeds and data files too."""
        reader = self._readers.plan(block).reader
        return not reader.suffixes or (kind is not None and reads(reader, kind))

    def _process(self, page: FetchedPage) -> list[CrawledPage]:
        request, fault = page.request, page.document.fault
        if request.label is Label.SITEMAP or page.is_sitemap:
            return self._read_sitemap(page)
        if fault:
            return self._read_fault(page, fault)
        has_records = page.scan.has_records
        if not has_records and self._may_be_error_page(page) and self._missing.postpone(request):
            return []
        is_doubtful = not has_records and self._is_notice(page)
        fingerprints = self._fingerprints(page)
        kind = self._why_unread(page, fingerprints)
        links = self._links(page, request.depth + 1)
        if request.label is Label.START:
            links += self._frontier.unseen(self._first_sitemaps(page))
        entry = None if is_doubtful else self._entry(page, fingerprints, links)
        self._queue(page, links, has_new_records=not kind and self._has_new_records(page))
        return [self._passed_over(page, kind, entry) if kind else self._to_be_read(page, entry)]

    def _may_be_error_page(self, page: FetchedPage) -> bool:
        """Of a page without records: it has no menu, or its address says that it should have some."""
        return page.document.url is not None and (not page.scan.has_links or bool(page.block))

    def _is_notice(self, page: FetchedPage) -> bool:
        """Warns of a page without links that stands for the first or for several, as in maintenance."""
        if page.scan.has_links or not page.document.url:
            return False
        place = _place_of(page.document.source)
        if self._dead_ends.setdefault(page.scan.content, place) == place and page.request.label is Label.LINK:
            return False
        self._report.end_is_proven = False
        reason = "it has neither records nor links, so it may be a notice in the place of a page"
        self._warn_of("pages without records or links", f"{page.document.source}: {reason}; {_IF_UNWANTED}")
        return True

    def _fingerprints(self, page: FetchedPage) -> list[int]:
        """A page with one of these has been read: at its address, or at another name of that."""
        address = self._rules.without_dropped(page.address)
        fingerprints = [digest(_place_of(address), page.scan.content)]
        key = key_of(Request(address))
        # The frontier knows the addresses that were asked for.
        return fingerprints if key == page.request.key else [*fingerprints, key]

    def _why_unread(self, page: FetchedPage, fingerprints: list[int]) -> str | None:
        """The summary's name for the page, unless its records are to be read."""
        known, scan, (content, *address) = self._duplicates.fingerprints, page.scan, fingerprints
        is_same_address = (
            (address[0] in known or self._frontier.is_done(address[0]))
            if address
            else page.request.key in known
        )
        is_repeat = is_same_address or content in known
        if is_repeat and scan.has_records and not is_same_address:
            self._report.skipped += scan.count
        known.update(fingerprints)
        if page.is_redirected and page.request.label is Label.LINK and not self._rules.allows(page.address):
            return _LEFT_OUT
        return "repeated pages" if is_repeat else None if scan.has_records else _NO_RECORDS

    def _has_new_records(self, page: FetchedPage) -> bool:
        if len(self._records_met) > _RECORDS_REMEMBERED:
            self._records_met.clear()
        is_new = page.scan.records not in self._records_met
        self._records_met.add(page.scan.records)
        return is_new

    def _links(self, page: FetchedPage, depth: int) -> list[CrawlRequest]:
        """Those that are new."""
        if self._sitemap and depth > 0 and self._session.settings.max_depth == 0:
            # The sitemaps say what the site is.
            return []
        seen, referrer, start = self._frontier.seen, _referrer(page.document), page.request.start
        pattern = sys.intern(pattern_of(page.request.request.url))
        links = []
        for key in filterfalse(seen.__contains__, page.scan.targets):
            url = page.scan.targets[key]
            if kind := self._why_unfetched(url, referrer):
                seen[key] = False
                self._report.notes[kind] += 1
            else:
                links.append(
                    CrawlRequest(Request(url, referrer=referrer), Label.LINK, start, depth, pattern, 0, key)
                )
        return self._within_depth(links)

    def _why_unfetched(self, url: str, referrer: str) -> str | None:
        """The summary's name for a link whose address shows that it needs no turn."""
        origins = origin_of(url), origin_of(referrer)
        if origins not in self._is_other_host:
            refusal = is_url(url) and self._session.fetcher.host_refusal(Request(url, referrer=referrer))
            self._is_other_host[origins] = bool(refusal and refusal.code == "other_host")
        if self._is_other_host[origins]:
            return REFUSALS["other_host"]
        if (suffix := file_suffix_in(url)) is None:
            return None
        block = self._checked.block_for(url)
        wanted = () if block is None else self._readers.plan(block).reader.suffixes
        return None if suffix in wanted or suffix_of(url) in wanted else "links to files of other kinds"

    def _queue(self, page: FetchedPage, links: list[CrawlRequest], *, has_new_records: bool) -> None:
        traps, frontier = self._traps, self._frontier
        if has_new_records:
            frontier.push(traps.release(page.request))
        has_stopped = traps.note_page(page.request, has_new_records, links)
        frontier.seen.update((link.key, False) for link in links)
        if has_stopped:
            # What is under way is set aside too, so that the order of pages doesn't depend on timing.
            self._session.requests_left += self._in_flight.retain(lambda request: not traps.holds(request))
            frontier.retain(lambda request: not traps.holds(request))
        frontier.push(filterfalse(traps.holds, links))

    def _last_requests(self) -> list[CrawlRequest]:
        return self._traps.samples() or super()._last_requests()

    def _read_fault(self, page: FetchedPage, fault: BadValue) -> list[CrawledPage]:
        request = page.request
        if request.label is Label.START or not (is_missing(page) or is_closed(page)):
            return [self._failed(page, fault)]
        where = f"{page.document.source}, which {request.request.referrer} links to"
        if not is_missing(page):
            # It may be a ban or an ended session, and then the page's records still exist.
            self._report.end_is_proven, self._missing.doubts_site = False, True
            self._warn_of("closed pages", f"passed over {where}: {fault.message}; {_IF_UNWANTED}")
            return [CrawledPage(page.document, "", False)]
        if page.document.url and self._missing.postpone(request):
            return []
        self._warn_of("broken links", f"passed over {where}: {fault.message}")
        return [CrawledPage(page.document, "", False, self._entry(page, [], []))]

    def _warn_of(self, kind: str, warning: str) -> None:
        self._report.notes[kind] += 1
        if self._report.notes[kind] <= _MOST_LINKS_NAMED:
            self._session.warn(warning)

    def _report_refusal(self, page: FetchedPage, fault: BadValue) -> None:
        if page.request.label is Label.SITEMAP or fault.code == "robots":
            super()._report_refusal(page, fault)
        else:
            self._report.notes[REFUSALS[fault.code]] += 1

    def _first_sitemaps(self, start: FetchedPage) -> list[CrawlRequest]:
        if not self._sitemap or not (base := start.document.url):
            return []
        if isinstance(self._sitemap, list):
            return [self._sitemap_at(start, resolve(link, base), None) for link in self._sitemap]
        return [self._sitemap_at(start, resolve("/robots.txt", base), base, _ROBOTS)]

    def _sitemap_at(
        self, page: FetchedPage, url: str, referrer: str | None, value: str | None = None
    ) -> CrawlRequest:
        request = Request(url, referrer=referrer, render=False)
        # The repetition tells it from a page's plain link to the same file.
        return CrawlRequest(request, Label.SITEMAP, page.request.start, 0, value, 1)

    def _read_sitemap(self, page: FetchedPage) -> list[CrawledPage]:
        request, fault = page.request, page.document.fault
        is_optional = request.value in (_ROBOTS, _USUAL_SITEMAP)
        is_soft_404 = page.kind == "html"
        is_absent = is_missing(page) or (is_optional and (is_closed(page) or is_soft_404))
        if fault and not (is_absent and request.request.referrer):
            return [self._failed(page, fault)]
        if is_absent and self._missing.postpone(request):
            return []
        referrer = request.request.referrer if fault else _referrer(page.document)
        sitemaps = [self._sitemap_at(page, link.url, referrer) for link in page.scan.links]
        if request.value == _ROBOTS and not sitemaps:
            sitemaps = [
                self._sitemap_at(page, resolve("/sitemap.xml", request.request.url), referrer, _USUAL_SITEMAP)
            ]
        elif fault and is_optional:
            # With no links followed either, the run has seen nothing of the site.
            self._report.end_is_proven &= self._session.settings.max_depth != 0
            self._session.warn(f"robots.txt names no sitemap, and there is none at {page.document.source}")
        elif fault:
            self._report.end_is_proven = False
            self._session.warn(
                f"the sitemap {page.document.source} is missing: {fault.message}; {_IF_UNWANTED}"
            )
        elif request.value != _ROBOTS:
            self._report.notes["sitemaps"] += 1
        wanted = (sitemap for sitemap in sitemaps if not self._rules.denies(sitemap.request.url))
        # A sitemap's pages count as start pages, so that "max_depth": 0 reads just these.
        links = self._frontier.unseen(wanted) + self._links(page, 0)
        entry = self._entry(page, [], links)
        self._queue(page, links, has_new_records=False)
        return [CrawledPage(page.document, "", False, entry)]

    def _finish(self) -> Iterator[CrawledPage]:
        # A site that has gone into maintenance may look like one whose other pages have no records.
        self._missing.doubts_site |= self._session.may_remove and not self._report.cut_short
        yield from super()._finish()
        for request, fault in () if self._report.cut_short else self._traps.faults():
            yield self._failed(FetchedPage(request, Document(request.request.url)), fault)


def _referrer(document: Document) -> str:
    return document.url or file_url(document.path or document.source)


def _place_of(url: str) -> str:
    """Equal for a page's usual names. Many sites answer both with and without "www", so it has no host."""
    return without_page_one(url.removeprefix(origin_of(url)))
