"""From start URLs and `next` links to tasks."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.media import reader_of, suffix_in
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.forecast import Forecast
from scrapeflow.crawl.frontier import Finding, Frontier, Visit, mark
from scrapeflow.crawl.lookout import Lookout
from scrapeflow.crawl.reception import Reception, Turn
from scrapeflow.crawl.requests import StartRequests
from scrapeflow.crawl.responses import (
    in_memory,
    says_nothing_of_the_rest,
    unpacked,
)
from scrapeflow.crawl.scout import Scout
from scrapeflow.crawl.session import Session
from scrapeflow.http.access import REFUSALS
from scrapeflow.http.masking import Mask
from scrapeflow.pipeline.feed import Feed, Piece
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan
from scrapeflow.sources.source import Source, suffix_of
from scrapeflow.values.links import file_url, is_url

if TYPE_CHECKING:
    from scrapeflow.checkpoint.progress import Checkpoints

_SECONDS_BEFORE_FLUSH = 0.02
_SECONDS_OF_A_QUICK_REPLY = 0.002
_PAGES_AHEAD = 64
_LOOKS_AHEAD = 8
_BYTES_AHEAD = 1 << 25
_BYTES_READ_WHOLE = 1 << 20
_MOST_CAUSES = 5


class CrawlFeed(Feed):
    """Pages are read breadth first, in the order of their links, however their responses arrive."""

    def __init__(
        self,
        program: CheckedConfig,
        names: list[str],
        report: Report,
        session: Session,
        *,
        limit: int | None,
        jobs: int | None,
    ) -> None:
        super().__init__(program, names, report)
        self._session, self._jobs = session, jobs
        self._has_next = program.config.block.next is not None
        self._requests = StartRequests(session.http, session.crawl.paging)
        self._local: dict[int, Source] = {}
        self._urls = self._requests.urls
        self._starts = list(map(self._start, self._sources))
        self._early: dict[int, Future[Document]] = {}
        """Asked for before their turn: to choose the reader, or on a forecast."""
        self._forecast = Forecast()
        self._is_bounded = session.has_budget or bool(limit) or session.crawl.settings.max_depth is not None
        self._most_ahead = 1 if limit else max(_PAGES_AHEAD, 4 * session.http.concurrency)
        self._ahead = min(self._most_ahead, session.http.concurrency)
        self._reader = ""
        self._causes: set[str] = set()

    def _expand(self, names: list[str], *, may_be_empty: bool) -> list[Source]:
        local = super()._expand
        return [
            s for n in names for s in ([Source(n)] if is_url(n) else local([n], may_be_empty=may_be_empty))
        ]

    def _start(self, source: Source) -> Visit:
        if is_url(source.name):
            value = self._requests.first_value(source.name)
            visit = Visit(self._requests.request(source.name, value), mark(source.name), value=value)
            self._urls[visit.start] = source.name
            return visit
        visit = Visit(Request(file_url(source.name)), mark(source.name))
        self._local[visit.start] = source
        return visit

    @property
    def is_one_file(self) -> bool:
        return not self._has_next and super().is_one_file

    @property
    def readers(self) -> dict[str, str]:
        program, first = self._program, next(iter(self._urls.values()), "").partition("?")[0]
        if program.config.reader or not self._urls:
            readers = super().readers
            # Looking into standard input has replaced its source.
            self._starts = list(map(self._start, self._sources))
        elif program.has_markup_paths:
            by_suffix = program.reader_for(suffix_of(first))
            readers = {"xml" if by_suffix == "xml" else "html": first}
        else:
            # Only a response can tell, but a config that no reader can save is reported first.
            program.check({}, with_writer=True)
            visit = next(visit for visit in self._starts if visit.start in self._urls)
            self._early[visit.mark] = self._session.submit(visit.request)
            document = self._early[visit.mark].result()
            if document.fault or in_memory(document).is_archive:
                readers = {
                    program.reader_for(suffix_in(document)) or program.best_reader(with_writer=True): first
                }
            else:
                most = program.config.settings.effective_limits.response_bytes
                readers = {reader_of(unpacked(document, most)) or "csv": first}
        self._reader = next(iter(readers)) if readers else program.likeliest_reader()
        return readers

    def _pieces(self, checked: Plan, checkpoints: "Checkpoints | None") -> Iterator[Piece | None]:
        session, crawl = self._session, self._session.crawl
        frontier = Frontier(self._starts, checkpoints.ledger if checkpoints else {}, Mask(crawl.variables))
        lookout = Lookout(self._program, is_apart=self._has_next and self._jobs != 1)
        session.closing.callback(lookout.close)
        scout = Scout(crawl, frontier, self._requests, lookout, session.warn)
        reception = Reception(self._program, checked, self._reader, scout)
        limits = self._program.config.settings.effective_limits
        self._note_resumption(frontier)
        # `follow` spends from the same budget, so each page's links come before the next page.
        takes_turns = self._most_ahead == 1 or (session.has_budget and checked.block.fetches > 0)
        turns: deque[Turn] = deque()
        pieces: Iterator[Piece] = iter(())
        while self._ask(frontier, turns, 1 if takes_turns else self._ahead):
            if not turns[0].arrives_within(_SECONDS_OF_A_QUICK_REPLY):
                yield from pieces
                while not turns[0].arrives_within(_SECONDS_BEFORE_FLUSH):
                    yield None
            for turn in islice(turns, _LOOKS_AHEAD):
                if not turn.document and turn.future:
                    if not turn.future.done():
                        break
                    reception.receive(turn, self._settled(turn.future.result()))
            if len(turns) == 1 and turns[0].look and not self._is_bounded:
                turns[0].is_alone = True
                self._ask_early(turns[0].look.document, frontier)
            # The last page goes to the workers while the lookout has the next.
            yield from pieces
            turn = turns.popleft()
            source = None if turn.future else self._local[turn.visit.start]
            if source and (source.is_archive or not self._has_next):
                pieces = self._pieces_of_input(source, checked, checkpoints)
            else:
                if source:
                    reception.receive(turn, source.document(limits.document_bytes))
                pieces = self._visit(turn, frontier, scout, checked, checkpoints)
            if takes_turns:
                yield from pieces
                yield None
        yield from pieces
        self._note_end(frontier, scout, checked)

    def _ask(self, frontier: Frontier, turns: deque[Turn], most: int) -> bool:
        session = self._session
        while frontier.queue and len(turns) < most:
            visit = frontier.queue[0]
            if visit.mark in self._early:
                turns.append(Turn(visit, self._early.pop(visit.mark)))
            elif session.requests_left < 1:
                break
            elif not visit.depth and visit.start in self._local:
                session.requests_left -= 1
                turns.append(Turn(visit, None))
            else:
                turns.append(Turn(visit, session.submit(visit.request)))
            frontier.queue.popleft()
        return bool(turns)

    def _ask_early(self, document: Document, frontier: Frontier) -> None:
        self._early.clear()
        request = self._forecast.guess(document)
        for visit in frontier.unseen([Visit(request, 0)] if request else []):
            self._early[visit.mark] = self._session.submit(visit.request)

    def _settled(self, document: Document) -> Document:
        """Fetching runs further ahead with each page, as far as pages of this size fit in memory."""
        fitting = _BYTES_AHEAD // (len(document.content) + 1)
        self._ahead = min(self._ahead + 1, self._most_ahead, max(fitting, self._session.http.concurrency))
        return self._session.settle(document)

    def _visit(
        self, turn: Turn, frontier: Frontier, scout: Scout, checked: Plan, checkpoints: "Checkpoints | None"
    ) -> Iterator[Piece]:
        """Queues the page's links at once, and gives its pieces as they are asked for."""
        visit, document = turn.visit, turn.document
        assert document is not None
        if visit.depth and document.fault and document.fault.code in REFUSALS:
            self._note_refusal(document.source, document.fault)
            return iter(())
        if turn.is_archive:
            return self._pieces_of_input(in_memory(document), checked, checkpoints)
        document.number = self._report.inputs
        self._report.inputs += 1
        try:
            if document.fault and not turn.passed_over:
                raise document.fault
            finding = scout.finish(visit, turn.look) if turn.look else Finding(passed_over=turn.passed_over)
        except BadValue as fault:
            # It is not noted as done, so a later run asks for it again.
            failed = replace(document, content=b"", fault=fault, repaired=None)
            frontier.add(scout.past_failure(visit) if says_nothing_of_the_rest(failed) else [])
            return iter([(self._reader, failed, 0)])
        frontier.note(visit, finding)
        if turn.is_alone:
            self._forecast.learn(document, [link.request for link in finding.links])
        if checkpoints:
            version = "" if checked.one_record_per_document else finding.records or mark(document.content)
            checkpoints.track(document.number, *frontier.entry(visit, finding), str(version))
        if finding.passed_over:
            self._report.notes[finding.passed_over] += 1
            return iter(())
        if len(document.content) > _BYTES_READ_WHOLE and not self._has_next:
            return self._pieces_from(
                in_memory(document), replace(document, content=b""), turn.reader, checked
            )
        return iter([(turn.reader, document, len(document.content))])

    def _note_refusal(self, url: str, fault: BadValue) -> None:
        self._report.notes[REFUSALS[fault.code]] += 1
        # One warning for each cause is enough, such as one for each host.
        if fault.message not in self._causes and len(self._causes) < _MOST_CAUSES:
            self._causes.add(fault.message)
            self._session.warn(f"passed over {url}: {fault.message}")

    def _note_resumption(self, frontier: Frontier) -> None:
        if frontier.done_before:
            self._report.notes["pages done before"] = frontier.done_before
            if not frontier.queue:
                advice = 'with "mode": "upsert" and a key, each run after a finished one starts afresh'
                self._session.warn(f"the checkpoint says that this crawl is finished; {advice}")

    def _note_end(self, frontier: Frontier, scout: Scout, checked: Plan) -> None:
        for visit in frontier.queue:
            if not visit.depth or not (refusal := self._session.fetcher.refusal(visit.request)):
                self._report.cut_short = True
                break
            self._report.notes[REFUSALS[refusal.code]] += 1
        paging, max_depth = self._session.crawl.paging, self._session.crawl.settings.max_depth
        if checked.block.next and not (scout.has_matched or paging or frontier.done_before or max_depth == 0):
            self._session.warn('"next" matched nothing in the whole run')
