"""What all the requests of a run share: the client, the login and the budget."""

import math
import re
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from scrapeflow.config.blocks import BlockNode, NestedBlock
from scrapeflow.config.chains import ValueNode
from scrapeflow.config.crawl import Crawl
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.report import Report
from scrapeflow.core.request import Request
from scrapeflow.crawl.scan.process import ScanProcess
from scrapeflow.downloads.store import Downloads
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.options import HttpOptions
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.sources.fetcher import Fetcher
from scrapeflow.values.links import is_url

if TYPE_CHECKING:
    from scrapeflow.crawl.login import LoginForm

_MOST_WARNINGS = 10


class Session:
    def __init__(self, checked: CheckedConfig, names: list[str], report: Report, jobs: int | None) -> None:
        crawl = checked.config.crawl or Crawl()
        settings, limits = crawl.settings, checked.config.settings.effective_limits
        self.settings, self.variables = settings, crawl.variables
        self.http = settings.http or HttpOptions()
        self.requests_left: float = settings.max_requests if settings.max_requests > 0 else math.inf
        self.checked, self._report, self._jobs = checked, report, jobs
        self.may_remove = False
        """Whether stored records that the run does not bring will be removed."""
        self._login: LoginForm | None = None
        self._is_open = False
        self._closing = ExitStack()
        """What ends with the run; the client late, since a forked process holds its browser's pipes."""
        self.downloads = Downloads(limits.largest_download, is_dry_run=checked.config.dry_run)
        self._closing.callback(self.downloads.close)
        names = _one_for_each_origin(names)
        if not self.http.allow_hosts and not any(map(is_url, names)):
            # The user has named these as well, and there is no other origin for the credentials.
            blocks = [checked.config.block, *checked.config.pages.values()]
            names = [*names, *(url for block in blocks for url in _constant_links(block))]
        self.clicks_found: dict[str, bool] = {}
        self.fetcher = Fetcher(
            Access(
                [*names, settings.login.url] if settings.login else names,
                self.http,
                settings.timeout,
                min(limits.response_bytes, limits.document_bytes),
                self.variables,
                settings.login.identity if settings.login else "",
                self.warn,
                checked.config.dry_run,
                self.downloads,
                self.clicks_found,
            )
        )
        self._closing.callback(self.fetcher.close)

    @cached_property
    def scans(self) -> ScanProcess:
        scans = ScanProcess(self.checked, in_this_process=self._jobs == 1)
        self._closing.callback(scans.close)
        return scans

    @property
    def has_budget(self) -> bool:
        return self.requests_left != math.inf

    def allows_depth(self, depth: int) -> bool:
        deepest = self.settings.max_depth
        return deepest is None or depth <= deepest

    def close(self) -> None:
        self._closing.close()

    def warn(self, message: str) -> None:
        if message not in self._report.warnings and len(self._report.warnings) < _MOST_WARNINGS:
            self._report.warnings.append(message)

    def submit(self, request: Request, *, is_counted: bool = True) -> Future[Document]:
        """If counted, it spends one request of the budget. Pass the response through `check_response`."""
        if not self._is_open and not request.url.startswith("file:"):
            self._is_open = True
            if (login := self.settings.login) and (paths := self.checked.login):
                from scrapeflow.crawl.login import BrowserLogin, LoginForm

                self._login = (BrowserLogin if login.render else LoginForm)(login, paths)
                if not self.http.offline:
                    self._login.submit(self.fetcher)
        self.requests_left -= is_counted
        return self.fetcher.submit(request)

    def check_response(self, document: Document) -> Document:
        """Refunds a request that was not allowed, and makes the login page in a page's place a fault."""
        if document.fault and document.fault.code in REFUSALS:
            self.requests_left += 1
        elif self._login and not document.fault and self._login.came_back(document):
            document.fault = BadValue("it leads to the login page, so the session has ended", "logged_out")
        return document


def _one_for_each_origin(names: list[str]) -> list[str]:
    """Of a URL, the client needs only the origin and any password, and a list may have very many."""
    origins = (re.match(r"[^/]*//[^/?#]*", name) if is_url(name) else None for name in names)
    return list(
        dict.fromkeys(origin[0] if origin else name for origin, name in zip(origins, names, strict=True))
    )


def _constant_links(block: BlockNode) -> Iterator[str]:
    """The URLs that `follow` spells out, as in `{"value": "https://example.com/search"}`."""
    for inner in block.fields.values():
        if isinstance(inner, NestedBlock):
            if (
                inner.follow
                and isinstance(inner.follow.start, ValueNode)
                and is_url(str(inner.follow.start.value))
            ):
                yield str(inner.follow.start.value)
            yield from _constant_links(inner)
