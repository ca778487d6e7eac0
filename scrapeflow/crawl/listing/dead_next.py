"""Notices when `next` finds nothing although the listing goes on, as after a redesign."""

from dataclasses import replace

from scrapeflow.core.report import Report
from scrapeflow.crawl.frontier import CrawlRequest, Label
from scrapeflow.crawl.pages import FetchedPage
from scrapeflow.crawl.pagination.base import Paginator
from scrapeflow.crawl.session import Session

_PROBES_FOR_A_PAGE = 3
_PROBES_FOR_A_RUN = 20


class DeadNextCheck:
    """For all the listings of one `next`, which the config has at `label`.

    A probe fetches a page that `next` did not give, only to see whether it has further records.
    """

    def __init__(self, session: Session, report: Report, label: str, *, is_link: bool) -> None:
        self._session, self._report, self._label, self._is_link = session, report, label, is_link
        self._has_matched = False
        self._missed_link: str | None = None
        self._probes_left = _PROBES_FOR_A_RUN

    def note(self, page: FetchedPage) -> None:
        self._has_matched |= page.scan.has_next_match or page.document.fault is not None
        self._missed_link = self._missed_link or page.scan.missed_link

    def may_probe_after(self, request: CrawlRequest) -> bool:
        """Many listings have only one page, so a first page is in doubt only where records are at stake."""
        is_in_doubt = request.label is Label.NEXT or (
            request.label is Label.START and self._session.may_remove
        )
        return is_in_doubt and self._probes_left > 0 and self._session.allows_depth(request.depth + 1)

    def probe_after(self, page: FetchedPage, paginator: Paginator) -> None:
        """For a page with records that leads nowhere."""
        if (summary := page.scan.summary) is None:
            return
        probes = paginator.possible_next_pages(page)
        unseen = [(probe, text) for probe, text in probes if probe.key not in paginator.frontier.seen]
        for request, text in unseen[: min(_PROBES_FOR_A_PAGE, self._probes_left)]:
            self._probes_left -= 1
            probe = paginator.loader.fetch_again(replace(request, label=Label.PROBE))
            if paginator.has_new_records(probe) and probe.scan.summary:
                if summary.is_continued_by(probe.scan.summary, text):
                    self._report_missed(page.document.source, probe.document.source)
                    return

    def _report_missed(self, last: str, missed: str) -> None:
        # A path may be meant to stop there, as `max_depth` is.
        self._report.end_is_doubtful = True
        self._missed_link, self._probes_left = self._missed_link or missed, 0
        self._session.warn(f'"{self._label}" finds nothing on {last}, but {missed} has further records')

    def finish(self) -> None:
        """A listing may well have shrunk to one page, but not while it leads to a second."""
        if self._has_matched:
            return
        self._report.end_is_proven &= self._missed_link is None
        if self._missed_link or self._is_link:
            missed = f", although a page leads to {self._missed_link}" if self._missed_link else ""
            self._session.warn(f'"{self._label}" matched nothing in the whole run{missed}')
