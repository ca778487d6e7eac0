"""What is done with a page as soon as it is there, before its turn: choose its reader, and start the look."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.core.media import reader_of
from scrapeflow.crawl.frontier import Visit
from scrapeflow.crawl.lookout import Look
from scrapeflow.crawl.responses import in_memory, is_absent, is_download, is_out_of_range, unpacked
from scrapeflow.crawl.scout import Scout
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan


@dataclass
class Turn:
    """A page that has been asked for."""

    visit: Visit
    future: Future[Document] | None
    """None for a local input."""
    document: Document | None = None
    reader: str = ""
    is_archive: bool = False
    passed_over: str | None = None
    look: Look | None = None
    is_alone: bool = False
    """Whether the whole crawl waits for its links."""

    def arrives_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            if self.future:
                self.future.exception(seconds)
            return True
        return False


class Reception:
    """`checked` is the plan of `reader`, for which the config was checked."""

    def __init__(self, program: CheckedConfig, checked: Plan, reader: str, scout: Scout) -> None:
        self._program, self._checked, self._reader, self._scout = program, checked, reader, scout
        config = program.config
        self._most_bytes = config.settings.effective_limits.response_bytes
        self._end_text = config.crawl.settings.end_text if config.crawl else None
        self._has_next = config.block.next is not None
        self._may_meet_downloads = checked.reader.path_language == "xpath" and not (
            config.crawl and config.crawl.paging
        )

    def receive(self, turn: Turn, document: Document) -> None:
        turn.document, visit = document, turn.visit
        is_missing = is_absent(document) or is_out_of_range(document, self._end_text)
        is_past_the_end = is_missing and self._scout.may_be_past_the_end(visit)
        if visit.depth and (is_past_the_end or document.headers.get("status") == "204"):
            turn.passed_over = "empty pages"
        elif not visit.depth and not document.fault and in_memory(document).is_archive:
            turn.is_archive = True
        elif unpacked(document, self._most_bytes).fault:
            return
        elif visit.depth and self._may_meet_downloads and is_download(document):
            turn.passed_over = "links to files of other kinds"
        else:
            self._prepare(turn, document)

    def _prepare(self, turn: Turn, document: Document) -> None:
        turn.reader = "" if self._program.config.reader else reader_of(document) or self._reader
        plan = None
        with suppress(ConfigError):
            plan = self._program.plan(turn.reader)
        if plan is None or (plan is not self._checked and plan.shape != self._checked.shape):
            message = f'it is {turn.reader}, and the paths are for {self._reader}; if it is not, set "reader"'
            document.fault = BadValue(message, "bad_input")
            return
        document.encoding = plan.encoding or document.encoding
        if self._has_next:
            turn.look = self._scout.start(turn.visit, document, turn.reader)
