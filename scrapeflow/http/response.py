"""A response, and the document or fault that it amounts to."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from http import HTTPStatus
from typing import Literal

from scrapeflow.core.document import Document, View
from scrapeflow.core.encoding import charset_of
from scrapeflow.core.errors import BadValue

_REDIRECTS = (301, 302, 303, 307, 308)
_BYTES_OF_A_STUB = 16384
_LONGEST_REFRESH_SECONDS = 1


def with_phrase(status: int) -> str:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    return f"{status} {phrase}".strip()


def fetch_time(stored: str | None, headers: Mapping[str, str]) -> datetime | Literal["unknown"]:
    """When a kept response was fetched: the ISO time that was stored with it, or else the server's own."""
    from email.utils import parsedate_to_datetime

    try:
        time = datetime.fromisoformat(stored) if stored else parsedate_to_datetime(headers.get("date", ""))
    except (ValueError, OverflowError):
        return "unknown"
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def joined_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """By lower-case name; repeated ones are joined by commas."""
    named: dict[str, str] = {}
    for name, value in pairs:
        key = name.lower()
        named[key] = f"{named[key]}, {value}" if key in named and key != "location" else value
    if "," in named.get("content-type", ""):
        named["content-type"] = _last_content_type(named["content-type"])
    return named


def _last_content_type(joined: str) -> str:
    """Of several, a browser takes the last, with the charset of an earlier one of the same type."""
    chosen = ""
    for named in re.findall(r"""[\w.+-]+/[\w.+-]+(?:[^,"]|"[^"]*")*""", joined):
        if "charset" in named.lower() or _media_type(named) != _media_type(chosen):
            chosen = named
    return chosen


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@dataclass(slots=True)
class Response:
    url: str
    status: int
    headers: dict[str, str]
    body: bytes
    tries: int = 1
    views: tuple[View, ...] = ()
    fetched: datetime | Literal["unknown"] | None = None

    @property
    def status_text(self) -> str:
        return with_phrase(self.status) + (f" ({self.tries} tries)" if self.tries > 1 else "")

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in _REDIRECTS else None

    @property
    def refresh(self) -> str | None:
        """Where a `Refresh` header or its `<meta>` element sends a browser within a second."""
        if self.status != 200 or "html" not in self.headers.get("content-type", ""):
            return None
        start: bytes | str = self.body[:_BYTES_OF_A_STUB]
        if header := self.headers.get("refresh"):
            start = f'<meta http-equiv="refresh" content="{escape(header)}">'
        elif b"refresh" not in self.body[:_BYTES_OF_A_STUB].lower():
            return None
        from scrapeflow.markup.refresh import meta_refresh

        seconds, link = meta_refresh(start) or (0, None)
        return link if seconds <= _LONGEST_REFRESH_SECONDS else None

    def document(self, asked: str) -> Document:
        """The Document of an error page has a fault, and content only if it may end a listing."""
        document = Document(asked, url=self.url, headers={**self.headers, "status": str(self.status)})
        document.fetched = self.fetched
        if not 200 <= self.status < 300:
            where = f" at {self.url}" if self.url != asked else ""
            retry_after = self.headers.get("retry-after")
            wait = "" if retry_after is None else f', with "Retry-After: {retry_after}"'
            document.fault = BadValue(f"the server answered {self.status_text}{where}{wait}", "http_status")
            document.content = self.body[:4096] if self.status in (400, 416, 422) else b""
            return document
        document.content, document.views = self.body, self.views
        # A byte-order mark outranks the header, as in browsers.
        if self.body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            document.encoding = "utf-16"
        elif not self.body.startswith(BOM_UTF8):
            document.encoding = charset_of(self.headers.get("content-type", ""))
        return document
