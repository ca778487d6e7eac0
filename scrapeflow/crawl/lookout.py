"""Parses a page for the scout, in a process of its own: a crash or a hang there makes one page bad.

It is not one of the workers, so that a chain of `next` links never waits for them.
"""

from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from typing import Any, NamedTuple

from scrapeflow.config.crawl import Crawl
from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.media import reads
from scrapeflow.core.nodes import plain
from scrapeflow.core.path import Context
from scrapeflow.core.request import Request
from scrapeflow.crawl.likeness import Likeness, Records
from scrapeflow.crawl.outline import Outline, outline_of_data, outline_of_markup
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.link_requests import request_for
from scrapeflow.plan.plan import Plan
from scrapeflow.plan.scope import Scope
from scrapeflow.values.links import address_of
from scrapeflow.workers.memory import keep_freed_memory
from scrapeflow.workers.pool import alarm
from scrapeflow.workers.processes import Processes
from scrapeflow.workers.task import NoWorkers, WorkerLost


class Look(NamedTuple):
    reader: str
    document: Document
    wants_outline: bool
    may_be_end: bool
    """Whether it is the next page of a listing."""
    ticket: Any = None


class Sighting(NamedTuple):
    records: int | None
    """Their mark; None if there are none."""
    is_record: bool
    """Whether the document itself is the only one."""
    is_data: bool
    """JSON or XML, where a link to the next page is no piece of a template."""
    leads: list[Any] | BadValue
    """What `next` gives: cursors, or a request or None for each match."""
    outline: Outline | None
    has_end_text: bool
    repaired: Any
    is_whole: bool = True
    """Whether the mark is the whole page's, which a clock on it changes."""


class Lookout:
    def __init__(self, program: CheckedConfig, *, is_apart: bool) -> None:
        crawl = program.config.crawl or Crawl()
        likeness = Likeness(
            program.config.written.get("imports") or program.config.written.get("get"),
            is_counted=crawl.is_counted,
        )
        self._see = _Eye(program, crawl, likeness)
        self._seconds = program.config.settings.effective_limits.seconds
        keep_freed_memory()
        self._process = None
        with suppress(NoWorkers):
            self._process = Processes(self._see, 1, self._seconds) if is_apart else None

    def start(self, look: Look) -> Look:
        return look._replace(ticket=self._process.submit(look)) if self._process else look

    def finish(self, look: Look) -> Sighting:
        """BadValue if the page can't be parsed."""
        try:
            try:
                seen = self._result(look)
            except WorkerLost as lost:
                if lost.timed_out:
                    raise
                # The crash may have come from outside.
                seen = self._result(self.start(look._replace(ticket=None)))
        except WorkerLost as lost:
            raise lost.fault(self._seconds) from None
        if isinstance(seen, Sighting):
            return seen
        raise seen

    def _result(self, look: Look) -> Any:
        if self._process:
            return self._process.result(look.ticket)
        with alarm(self._seconds):
            return self._see(look)

    def close(self) -> None:
        if self._process:
            self._process.close()


@dataclass(frozen=True)
class _Eye:
    program: CheckedConfig
    crawl: Crawl
    likeness: Likeness

    def __call__(self, look: Look) -> Sighting | BadValue:
        try:
            return self._sighting(look)
        except Exception as error:
            return _portable(BadValue.of(error, "bad_input"))

    def _sighting(self, look: Look) -> Sighting:
        plan = self.program.plan(look.reader)
        try:
            page = plan.reader.load(look.document)
        except BadValue as fault:
            if look.may_be_end and plan.reader.has_markup and (seen := self._without_table(look, fault)):
                return seen
            raise
        records = self.likeness.records_of(page, plan)
        leads: list[Any] | BadValue
        try:
            leads = self._leads(page, plan)
        except BadValue as fault:
            fault.field = fault.field or "next"
            leads = _portable(fault)
        is_record = records.is_page and isinstance(page.root, dict)
        is_doubtful = records.mark is None or is_record
        is_needed = is_doubtful or (look.wants_outline and (leads or self.crawl.paging))
        outline = _outline(page, plan, records) if is_needed else None
        end_text = self.crawl.settings.end_text
        # A lone record may be a placeholder, but the text around a real one says nothing.
        lone = unescape(records.text.decode()) if end_text and records.is_single else ""
        has_end_text = bool(end_text and end_text in (page.text if outline and is_doubtful else lone))
        is_data = is_doubtful and (reads(plan.reader, "json") or reads(plan.reader, "xml"))
        # A tree loses its line numbers on the way to another process.
        repaired = None if "line" in plan.variables else look.document.repaired
        return Sighting(
            records.mark, is_record, is_data, leads, outline, has_end_text, repaired, not records.text
        )

    def _without_table(self, look: Look, fault: BadValue) -> Sighting | None:
        """Where there are other tables, the columns may have changed, so the page must say that it ends."""
        if fault.code not in ("empty_input", "no_match", "missing_column"):
            return None
        text, end_text = look.document.text, self.crawl.settings.end_text
        outline, has_end_text = outline_of_markup(text, None), bool(end_text and end_text in text)
        if fault.code != "missing_column" or has_end_text or outline.says_empty:
            return Sighting(None, False, False, [], outline, has_end_text, None)
        return None

    def _leads(self, page: Page, plan: Plan) -> list[Any]:
        if plan.block.next is None:
            return []
        items = page.items if plan.reader.node_language is plan.reader else [page.root]
        faults: Faults = {}
        columns = plan.block.next.column(Scope([Context(page, items, range(len(items)))]), faults)
        for fault in faults.values():
            # The last page has no link, even where the chain says "one".
            if fault.code != "no_match":
                raise fault
        values = [value for matches in as_lists(columns) for value in matches if value is not None]
        if not self.crawl.paging:
            return [_request_for(value, page) for value in values]
        if len(set(map(repr, values))) > 1:
            message = f"{len(values)} cursors where one was expected"
            raise BadValue(message, "many_matches", field="next.value")
        return [value for value in values[:1] if value != "" and value is not False]


def _request_for(match: object, page: Page) -> Request | None:
    try:
        return request_for(match, page)
    except BadValue as fault:
        if fault.code != "bad_url":
            raise
        # The client refuses it in its turn, and the summary counts it.
        return Request(str(fault.value), referrer=address_of(page))


def _outline(page: Page, plan: Plan, records: Records) -> Outline | None:
    if isinstance(page.root, dict | list):
        return outline_of_data(page.root)
    if plan.reader.has_markup:
        return outline_of_markup(page.text, None if records.mark is None else records.text.decode())
    return None


def _portable(fault: BadValue) -> BadValue:
    fault.value = plain(fault.value)
    return fault
