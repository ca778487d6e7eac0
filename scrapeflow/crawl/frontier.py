"""The pages still to read, in order, and what has been seen; with `checkpoint`, kept in the writer's ledger.

Each page that is done has an entry: `page:MARK` → `{"format": 1, "order": N, "marks": […], "links": […]}`.
The first one with records after each start page also has `"outline": [START, NAMES, ALARMS]`.
"""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from scrapeflow.checkpoint.progress import PAGE_PREFIX
from scrapeflow.core.errors import RunError
from scrapeflow.core.request import Request
from scrapeflow.crawl.outline import Outline
from scrapeflow.http.masking import Mask

_FORMAT = 1
_split = re.compile(r"(?s)([^/]*/*[^/?]*)/?(.*)").match
_has_escaped_mark = re.compile(r"(?i)%(2[356BF]|3[BDF])").search


def mark(*parts: str | bytes | int) -> int:
    """Stands for its parts in a set, so that a long crawl remembers little of each page."""
    joined = b"\0".join([p if isinstance(p, bytes) else str(p).encode(errors="replace") for p in parts])
    return int.from_bytes(sha256(joined).digest()[:11])


@dataclass(slots=True)
class Visit:
    request: Request
    start: int
    """The mark of the start page that led here."""
    depth: int = 0
    value: Any = None
    """The page's number or cursor."""
    records_before: int | None = None
    """The mark of the records of the page that led here."""
    gap: int | None = None
    """For the next page of a listing, how many empty pages came right before it."""
    again: int = 0
    """Tells apart the requests for a cursor that stays the same while the server moves on."""
    mark: int = field(init=False)

    def __post_init__(self) -> None:
        self.mark = mark(_plain(self.request.url), *self.beside_url)

    @property
    def beside_url(self) -> list[bytes | int]:
        """What else makes it a page of its own."""
        body = self.request.body or b""
        return [body, self.again] if self.again else [body]


@dataclass
class Finding:
    """What a page adds to the crawl."""

    marks: list[int] = field(default_factory=list)
    links: list[Visit] = field(default_factory=list)
    passed_over: str | None = None
    """The summary's name for pages like this one, if its records are not to be read."""
    outline: Outline | None = None
    """If later pages are to be compared with it."""
    records: int | None = None
    """Their mark."""


def _plain(url: str) -> str:
    """One spelling for `http://Host`, `http://host:80/` and the like."""
    origin, rest = _split(url).groups()  # type: ignore[union-attr]
    origin = origin.lower().removesuffix(":443" if origin.startswith("https") else ":80")
    return f"{origin}/{unquote(rest, 'latin-1') if '%' in rest and not _has_escaped_mark(rest) else rest}"


class Frontier:
    def __init__(self, starts: Iterable[Visit], ledger: dict[str, str], mask: Mask) -> None:
        self._mask = mask
        self._asked: set[int] = set()
        self.marks: set[int] = set()
        """Of the final URLs and the contents that have been read."""
        self.outlines: dict[int, Outline] = {}
        """By start page: that of the first page with records."""
        pages = {
            int(key[len(PAGE_PREFIX) :], 16): json.loads(ledger[key])
            for key in ledger
            if key.startswith(PAGE_PREFIX)
        }
        if any(page["format"] != _FORMAT for page in pages.values()):
            raise RunError("the output's checkpoint is from a later version of scrapeflow; upgrade to go on")
        self.done_before = self._order = len(pages)
        self._asked.update(pages)
        self.queue: deque[Visit] = deque()
        self.add(self.unseen(starts))
        for page in sorted(pages.values(), key=lambda page: page["order"]):
            self.marks.update(page["marks"])
            if outline := page.get("outline"):
                self.outlines[outline[0]] = Outline(frozenset(outline[1]), frozenset(outline[2]))
            self.add(self.unseen(map(self._restored, page["links"])))

    def unseen(self, visits: Iterable[Visit]) -> list[Visit]:
        by_mark: dict[int, Visit] = {}
        for visit in visits:
            by_mark.setdefault(visit.mark, visit)
        return [visit for own, visit in by_mark.items() if own not in self._asked]

    def add(self, visits: Iterable[Visit]) -> None:
        for visit in visits:
            self._asked.add(visit.mark)
            self.queue.append(visit)

    def note(self, visit: Visit, finding: Finding) -> None:
        self.marks.update(finding.marks)
        self.add(finding.links)
        if finding.outline:
            self.outlines[visit.start] = finding.outline

    def entry(self, visit: Visit, finding: Finding) -> tuple[str, str]:
        self._order += 1
        page = {
            "format": _FORMAT,
            "order": self._order,
            "marks": finding.marks,
            "links": list(map(self._saved, finding.links)),
        }
        if outline := finding.outline:
            page["outline"] = [visit.start, sorted(outline.names), sorted(outline.alarms)]
        return f"{PAGE_PREFIX}{visit.mark:x}", json.dumps(page, default=str)

    def _saved(self, visit: Visit) -> list[Any]:
        request = visit.request
        texts = [text and self._mask.on_text(text) for text in (request.url, request.referrer)]
        body = None if request.body is None else self._mask.on(request.body).decode("latin-1")
        return [
            *texts,
            request.method,
            request.headers,
            body,
            visit.start,
            visit.depth,
            visit.value,
            visit.records_before,
            visit.gap,
            visit.again,
        ]

    def _restored(self, saved: list[Any]) -> Visit:
        url, referrer = (text and self._mask.off_text(text) for text in saved[:2])
        method, headers, body, *rest = saved[2:]
        body = None if body is None else self._mask.off(body.encode("latin-1"))
        return Visit(Request(url, method, tuple(map(tuple, headers)), body, referrer), *rest)
