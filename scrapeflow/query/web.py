"""The HTTP client as the command line sets it up."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future

from scrapeflow.config.tree import TOP
from scrapeflow.config.validation import validate
from scrapeflow.core.document import Document
from scrapeflow.core.errors import ConfigError, Problem
from scrapeflow.core.limits import DEFAULT_LIMITS
from scrapeflow.core.request import Request
from scrapeflow.core.secrets import redact
from scrapeflow.http.access import Access
from scrapeflow.http.options import HttpOptions
from scrapeflow.query.faults import print_message
from scrapeflow.sources.fetcher import Fetcher
from scrapeflow.values.links import is_url


class Web:
    def __init__(self, named: Iterable[str], options: Mapping[str, str]) -> None:
        problems: list[Problem] = []
        written = {
            "delay": float(options.get("wait", 0)),
            "user_agent": options.get("user-agent"),
            "proxy": options.get("proxy"),
            "ca_file": options.get("ca-file"),
            "robots": "ignore-robots" not in options,
            "allow_hosts": options.get("allow-hosts", "*").replace(",", " ").split(),
        }
        http = validate(HttpOptions, written, TOP, problems)
        if http is None or problems:
            raise ConfigError(f"--{problems[0].place.replace('_', '-')}: {problems[0].message}")
        timeout = float(options.get("timeout", 30))
        self.fetcher = Fetcher(Access(list(named), http, timeout, DEFAULT_LIMITS.document_bytes))
        self._is_silent = "silent" in options

    def submit(self, request: Request) -> Future[Document]:
        if not self._is_silent and is_url(request.url):
            print_message(redact(f"{request.method} {request.url}"))
        return self.fetcher.submit(request)
