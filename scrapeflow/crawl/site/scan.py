"""The scans of a whole site's documents: for their links, and for whether they have records."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from scrapeflow.config.choices import Choice
from scrapeflow.config.crawl import Crawl
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.crawl.addresses import origin_of
from scrapeflow.crawl.frontier import digest, key_of
from scrapeflow.crawl.scan.records import read_records
from scrapeflow.crawl.scan.result import Scan
from scrapeflow.crawl.site.rules import UrlRules
from scrapeflow.crawl.site.sitemaps import listed_in, named_in_robots
from scrapeflow.markup.page_links import links_in
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.compiler import build_reader
from scrapeflow.plan.plan import Plan
from scrapeflow.readers.html import HtmlPage, HtmlReader
from scrapeflow.values.links import address_of, target_of

_LINKS_REMEMBERED = 20_000
_FROM_THE_ROOT = ("/", "http://", "https://")
_NO_TABLE = ("empty_input", "no_match", "missing_column")

_Target = tuple[int, str]
"""A URL, after its key in the frontier."""
_NOWHERE = (0, "")


class PageScan(NamedTuple):
    document: Document
    is_html: bool
    reader: str
    block: str | None
    """The name of the block that reads the page, if any does."""

    def scan(self, checked: CheckedConfig) -> Scan:
        scan, page = Scan(content=digest(self.document.content)), None
        if self.block is not None:
            page = self._read_records(checked.of_block(self.block).plan(self.reader), scan)
        if not isinstance(page, HtmlPage) and self.is_html:
            page = HtmlReader.load(_html_reader(checked), self.document)
        if isinstance(page, HtmlPage):
            links = links_in(page.root)
            scan.has_links = bool(links)
            scan.targets = _resolver(checked).targets(links, page)
        return scan

    def _read_records(self, plan: Plan, scan: Scan) -> Page | None:
        try:
            page = plan.reader.load(self.document)
        except BadValue as fault:
            # Most of a site's pages lack the table that a config reads.
            if isinstance(plan.reader, HtmlReader) and fault.code in _NO_TABLE:
                return None
            raise
        read_records(page, plan, scan)
        scan.keep_repairs(self.document, plan)
        return page


class SitemapScan(NamedTuple):
    document: Document
    is_robots: bool

    def scan(self, checked: CheckedConfig) -> Scan:
        listed = named_in_robots(self.document) if self.is_robots else listed_in(self.document)
        page, resolver = Page(self.document, []), _resolver(checked)
        scan = Scan()
        for link, is_sitemap in listed:
            if not is_sitemap:
                scan.targets.setdefault(*resolver.target(link, page))
            elif url := target_of(link, page):
                scan.links.append(Request(url))
        scan.targets.pop(_NOWHERE[0], None)
        return scan


class _Resolver:
    """Most of a page's links are its menus', so it remembers where each spelling leads."""

    def __init__(self, rules: UrlRules, *, keeps_routes: bool) -> None:
        self._rules, self._keeps_routes = rules, keeps_routes
        self._known: defaultdict[str, dict[str, _Target]] = defaultdict(dict)
        """By the origin, for links that start at the root; and by the folder, for the others."""
        self._count = 0

    def targets(self, links: Iterable[str], page: Page) -> dict[int, str]:
        """The URLs that the rules allow, by their keys."""
        if self._count > _LINKS_REMEMBERED:
            self._known.clear()
            self._count = 0
        folder = (page.base_url or "").partition("?")[0].rpartition("/")[0] + "/"
        origin = origin_of(folder)
        if not page.document.url:
            # From a saved page, even a link that starts with a slash leads to a file nearby.
            origin = folder = address_of(page).rpartition("/")[0] + folder
        in_origin, in_folder = self._known[origin], self._known[folder]
        self._count += 1

        def resolved(link: str) -> _Target:
            link = link.strip() if self._keeps_routes else link.strip().partition("#")[0]
            known = in_origin if link.startswith(_FROM_THE_ROOT) else in_folder
            target = known.get(link) or self.target(link, page)
            # Where the others lead depends on the page's own name or encoding.
            if link not in known and link.isascii() and not link.startswith(("?", "#")):
                known[link] = target
                self._count += 1
            return target

        found = dict([in_origin.get(link) or resolved(link) for link in links])
        found.pop(_NOWHERE[0], None)
        return found

    def target(self, link: str, page: Page) -> _Target:
        try:
            url = target_of(link, page)
        except BadValue as fault:
            # The client refuses it in its turn, and the summary counts it.
            url = str(fault.value)
        if not url or not self._rules.allows(url := self._rules.without_dropped(url)):
            return _NOWHERE
        return key_of(Request(url)), url


@lru_cache(1)
def _resolver(checked: CheckedConfig) -> _Resolver:
    settings = (checked.config.crawl or Crawl()).settings
    assert settings.site is not None
    return _Resolver(UrlRules(settings.site), keeps_routes=bool(settings.http and settings.http.render))


@lru_cache(1)
def _html_reader(checked: CheckedConfig) -> HtmlReader:
    """For pages that no block reads: the config's own, with its repairs, if that is one for HTML."""
    choices = filter(None, (checked.config.reader, Choice("html", {})))
    readers = (build_reader(checked.config, choice, [], set())[0] for choice in choices)
    return next(reader for reader in readers if isinstance(reader, HtmlReader))
