"""From a crawl's pages to tasks."""

from collections.abc import Iterator
from dataclasses import replace

from scrapeflow.config.blocks import Paging
from scrapeflow.core.media import reader_of, suffix_in
from scrapeflow.core.report import Report
from scrapeflow.crawl.crawler import Crawler
from scrapeflow.crawl.pages import CrawledPage
from scrapeflow.crawl.reader_choice import ReaderChoice
from scrapeflow.crawl.responses import in_memory, unpacked
from scrapeflow.crawl.session import Session
from scrapeflow.pipeline.batching import Piece, Route
from scrapeflow.pipeline.feed import Feed
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.source import Source, readable, suffix_of
from scrapeflow.values.links import is_url

_BYTES_READ_WHOLE = 1 << 20


class CrawlFeed(Feed):
    def __init__(
        self,
        checked: CheckedConfig,
        names: list[str],
        report: Report,
        session: Session,
        limit: int | None,
    ) -> None:
        super().__init__(checked, names, report)
        self._crawler = _crawler_for(session, report, limit, names)
        self._reader, self._is_site = "", session.settings.site is not None

    def _expand(self, names: list[str], *, may_be_empty: bool) -> list[Source]:
        local = super()._expand
        return [
            s for n in names for s in ([Source(n)] if is_url(n) else local([n], may_be_empty=may_be_empty))
        ]

    def _members(self, whole: Source) -> Iterator[Source]:
        members = super()._members(whole)
        return filter(self._crawler.wants, members) if whole.is_archive else members

    @property
    def is_one_file(self) -> bool:
        return not self._crawler.scans_pages and super().is_one_file

    def readers(self, block_name: str) -> dict[str, str]:
        remote = next((source for source in self._sources if is_url(source.name)), None)
        if block_name or self._checked.config.reader or not remote:
            readers = super().readers(block_name)
        else:
            readers = {self._reader_of_url(remote): readable(remote.name.partition("?")[0])}
        self._reader = next(iter(readers)) if readers and not block_name else self._checked.likeliest_reader()
        return readers

    def _may_be_read_by(self, source: Source, block_name: str) -> bool:
        return not (block_name and is_url(source.name)) and super()._may_be_read_by(source, block_name)

    def _reader_of_url(self, remote: Source) -> str:
        checked = self._checked
        if self._is_site:
            # Whatever the first response is, such as a sitemap, a site's links are in HTML.
            return "html"
        if checked.has_markup_paths:
            return "xml" if checked.reader_for(suffix_of(remote.name.partition("?")[0])) == "xml" else "html"
        # Only a response can tell, but a config that no reader can save is reported first.
        checked.plans_and_outputs({}, with_writer=True)
        document = self._crawler.first_response(remote)
        if document.fault or in_memory(document).is_archive:
            return checked.reader_for(suffix_in(document)) or checked.best_reader(with_writer=True)
        return reader_of(unpacked(document, checked.config.settings.effective_limits.response_bytes)) or "csv"

    def _pieces(self) -> Iterator[Piece | None]:
        done = self._checkpoints.pages if self._checkpoints else None
        readers = ReaderChoice(self._checked, self._plans, self._reader)
        for found in self._crawler.pages(self._sources, readers, done):
            if found is None:
                yield None
            elif isinstance(found, Source):
                yield from self._pieces_of_input(found)
            else:
                yield from self._pieces_of_page(found)

    def _pieces_of_page(self, crawled: CrawledPage) -> Iterator[Piece]:
        document = crawled.document
        document.number = self._report.inputs
        self._report.inputs += 1
        if self._checkpoints and crawled.checkpoint:
            self._checkpoints.track(document.number, *crawled.checkpoint)
        if not crawled.is_to_be_read:
            return
        if (block_name := self._block_of_document(document)) is None:
            self._note_unmatched()
            return
        reader = crawled.reader
        if document.fault:
            usual = self._checked.of_block(block_name).likeliest_reader() if block_name else self._reader
            yield Route(block_name, usual), document, 0
        elif document.size > _BYTES_READ_WHOLE and not (document.views or self._crawler.scans_pages):
            yield from self._pieces_from(
                in_memory(document), replace(document, content=b""), block_name, reader
            )
        else:
            yield Route(block_name, reader), document, document.size


def _crawler_for(session: Session, report: Report, limit: int | None, names: list[str]) -> Crawler:
    config = session.checked.config
    if rules := session.settings.site:
        from scrapeflow.crawl.site.crawler import SiteCrawler

        return SiteCrawler(session, report, limit, rules, names)
    if any(block.next is not None for block in (config.block, *config.pages.values())):
        from scrapeflow.crawl.listing.crawler import ListingCrawler

        paging = config.block.next if isinstance(config.block.next, Paging) else None
        return ListingCrawler(session, report, limit, paging)
    return Crawler(session, report, limit)
