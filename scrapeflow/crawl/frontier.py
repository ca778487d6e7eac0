"""The requests that wait for their turn, and the one rule for when two requests are the same."""

import pickle
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from scrapeflow.core.document import Document
from scrapeflow.core.request import Request

_PACK_SIZE = 2000
_split_origin = re.compile(r"(?s)([^/]*/*)(?:[^/?]*@)?([^/?]*)/?(.*)").match
_has_escaped_delimiter = re.compile(r"(?i)%(2[356BF]|3[BDF])").search


def digest(*parts: str | bytes | int) -> int:
    """Stands for its parts in a set, so that a long crawl remembers little. Checkpoints store these."""
    joined = b"\0".join([p if isinstance(p, bytes) else str(p).encode(errors="replace") for p in parts])
    return int.from_bytes(sha256(joined).digest()[:11])


def key_of(request: Request, repetition: int = 0) -> int:
    """Equal for two spellings of one request, such as `http://Host` and `http://host:80/`."""
    # The form or the query that a page gives may differ from a plain link in nothing else.
    has_own_method = request.method != "GET" and request.referrer is not None and not request.body
    key = _key if request.body else _remembered_key
    return key(request.url, request.body or b"", repetition, request.method if has_own_method else "")


def _key(url: str, body: bytes, repetition: int, method: str) -> int:
    scheme, host, rest = _split_origin(url).groups()  # type: ignore[union-attr]
    origin = (scheme + host).lower().removesuffix(":443" if scheme.startswith("https") else ":80")
    if "%" in rest and not _has_escaped_delimiter(rest):
        rest = unquote(rest, "latin-1")
    return digest(f"{origin}/{rest}", body, *[part for part in (repetition, method) if part])


# A pager shows the same links on many pages.
_remembered_key = lru_cache(256)(_key)


class Label(StrEnum):
    """How the crawl came to a page, which decides what is expected of it."""

    START = "start"
    """The user named it."""
    NEXT = "next"
    """The next page of a listing, so it ought to have records."""
    LINK = "link"
    """Any other link. A page without records is normal here."""
    SITEMAP = "sitemap"
    """A list of a site's pages."""
    PROBE = "probe"
    """A page that `next` may have missed. It is only looked at, and its records are not read."""


@dataclass(slots=True)
class CrawlRequest:
    request: Request
    label: Label = Label.LINK
    start: int = 0
    """Identifies the start page that led here."""
    depth: int = 0
    value: Any = None
    """Whatever its maker needs when the response comes, such as the page's number or cursor.

    A checkpoint keeps it as JSON, so a value of another type, such as a date, comes back as its text.
    """
    repetition: int = 0
    """Tells apart requests that are meant to be sent again, as a scroll's are."""
    key: int = 0
    """Worked out, unless its maker knows it."""

    def __post_init__(self) -> None:
        self.key = self.key or key_of(self.request, self.repetition)

    def __reduce__(self) -> tuple[Any, ...]:
        place = self.label, self.start, self.depth, self.value, self.repetition
        return CrawlRequest, (self.request, *place, self.key)


class Frontier:
    """A queue that takes each request once."""

    def __init__(self) -> None:
        self.queue: deque[CrawlRequest] = deque()
        self.seen: dict[int, bool] = {}
        """For the key of each request that was ever queued, whether its turn has come."""

    def unseen(self, requests: Iterable[CrawlRequest]) -> list[CrawlRequest]:
        new: dict[int, CrawlRequest] = {}
        for request in requests:
            if request.key not in self.seen:
                new.setdefault(request.key, request)
        return list(new.values())

    def add(self, requests: Iterable[CrawlRequest]) -> list[CrawlRequest]:
        """Queues those that are new, and returns them."""
        new = self.unseen(requests)
        self.seen.update((request.key, False) for request in new)
        self.push(new)
        return new

    def push(self, requests: Iterable[CrawlRequest]) -> None:
        """Queues them, new or not."""
        self.queue += requests

    def mark_done(self, key: int) -> None:
        self.seen[key] = True

    def is_done(self, key: int) -> bool:
        return self.seen.get(key, False)

    def fetch_in_order(
        self, submit: Callable[[Request], Future[Document]], ahead: int
    ) -> Iterator[tuple[CrawlRequest, Document]]:
        """Until the queue is empty; it may grow meanwhile. What may change the server is sent on its own."""
        running: deque[tuple[CrawlRequest, Future[Document]]] = deque()
        while self.queue or running:
            while self.queue and len(running) < ahead:
                if running and {running[-1][0].request.method, self.queue[0].request.method} != {"GET"}:
                    break
                request = self.queue.popleft()
                running.append((request, submit(request.request)))
            request, future = running.popleft()
            yield request, future.result()


class PackedFrontier(Frontier):
    """`queue` is only the head of the line. The rest is compressed, which takes a tenth of the memory."""

    def __init__(self) -> None:
        super().__init__()
        self._packed: deque[bytes] = deque()
        self._tail: list[CrawlRequest] = []

    def push(self, requests: Iterable[CrawlRequest]) -> None:
        for request in requests:
            if len(self.queue) < _PACK_SIZE and not self._tail and not self._packed:
                self.queue.append(request)
                continue
            self._tail.append(request)
            if len(self._tail) == _PACK_SIZE:
                self._packed.append(zlib.compress(pickle.dumps(self._tail), 1))
                self._tail = []

    def refill(self) -> bool:
        """Makes sure that `queue` has the next request. False if there is none."""
        if not self.queue and self._packed:
            self.queue += pickle.loads(zlib.decompress(self._packed.popleft()))
        elif not self.queue:
            self.queue += self._tail
            self._tail = []
        return bool(self.queue)

    def waiting(self) -> Iterator[CrawlRequest]:
        yield from self.queue
        for packed in self._packed:
            yield from pickle.loads(zlib.decompress(packed))
        yield from self._tail

    def retain(self, is_kept: Callable[[CrawlRequest], bool]) -> None:
        kept = PackedFrontier()
        kept.push(filter(is_kept, self.waiting()))
        self.queue, self._packed, self._tail = kept.queue, kept._packed, kept._tail
