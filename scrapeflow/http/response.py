"""A response, and the document or fault that it amounts to."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape
from http import HTTPStatus

from scrapeflow.core.document import Document
from scrapeflow.core.encoding import charset_of
from scrapeflow.core.errors import BadValue

_REDIRECTS = (301, 302, 303, 307, 308)
_BYTES_OF_A_STUB = 4096
_INERT = r"(?is)<!--.*?(-->|$)|<(noscript|script|textarea)\b.*?(</\2|$)"
_REFRESH = r"""(?i)<meta\s(?=[^>]*http-equiv\s*=\s*["']?refresh)[^>]*?content\s*=\s*("[^"]*"|'[^']*')"""


def with_phrase(status: int) -> str:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    return f"{status} {phrase}".strip()


def joined_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """By lower-case name; repeated ones are joined by commas."""
    named: dict[str, str] = {}
    for name, value in pairs:
        key = name.lower()
        named[key] = f"{named[key]}, {value}" if key in named and key != "location" else value
    return named


@dataclass(slots=True)
class Response:
    url: str
    status: int
    headers: dict[str, str]
    body: bytes
    tries: int = 1

    @property
    def status_text(self) -> str:
        return with_phrase(self.status) + (f" ({self.tries} tries)" if self.tries > 1 else "")

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in _REDIRECTS else None

    @property
    def refresh(self) -> str | None:
        """Where a `<meta http-equiv="refresh">` sends a browser within a second."""
        start = self.body[:_BYTES_OF_A_STUB]
        is_page = self.status == 200 and "html" in self.headers.get("content-type", "")
        if not is_page or b"refresh" not in start.lower():
            return None
        meta = re.search(_REFRESH, re.sub(_INERT, "", start.decode(errors="surrogateescape")))
        found = meta and re.match(r"(?is)\s*[01](\.\d*)?\s*[;,]\s*(url\s*=)?(.+)", unescape(meta[1][1:-1]))
        return found[3].strip().strip("'\"") if found else None

    def document(self, asked: str) -> Document:
        """An error page is never data: its Document has a fault, and content only if that may end a count."""
        document = Document(asked, url=self.url, headers={**self.headers, "status": str(self.status)})
        if not 200 <= self.status < 300:
            where = f" at {self.url}" if self.url != asked else ""
            wait = (
                f', with "Retry-After: {self.headers["retry-after"]}"'
                if "retry-after" in self.headers
                else ""
            )
            document.fault = BadValue(f"the server answered {self.status_text}{where}{wait}", "http_status")
            document.content = self.body[:4096] if self.status in (400, 416, 422) else b""
            return document
        document.content = self.body
        # A byte-order mark outranks the header, as in browsers.
        if self.body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            document.encoding = "utf-16"
        elif not self.body.startswith(BOM_UTF8):
            document.encoding = charset_of(self.headers.get("content-type", ""))
        return document
