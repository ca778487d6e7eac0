"""What a fetched document is, as far as that shows before it is parsed."""

import io
import re

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.media import media_type, reader_of
from scrapeflow.sources.source import Source

_ASSETS = ("image/", "audio/", "video/", "font/", "text/css", "text/plain", "text/x-", "text/javascript")
_NO_SUCH_PAGE = r"(?i)invalid[ _]page(?![ _]?(size|token))|page( number)? is invalid|out[ _]of[ _]range"
_DOWNLOADS = ("pdf", "zip", "gzip", "javascript", "octet-stream", "x-")


def in_memory(document: Document) -> Source:
    content = document.content
    assert isinstance(content, bytes)
    name = document.source.partition("?")[0]
    return Source(name, size=len(content), opener=lambda: io.BufferedReader(io.BytesIO(content)))


def unpacked(document: Document, most: int) -> Document:
    """A file such as a.csv.gz, which the server sends as it is."""
    if document.content[:3] == b"\x1f\x8b\x08":
        try:
            document.content = in_memory(document).read(most)
        except BadValue as fault:
            fault.message = fault.message.replace("document_bytes", "response_bytes")
            document.content, document.fault = b"", fault
    return document


def is_absent(document: Document) -> bool:
    status = document.headers.get("status")
    return status in ("404", "410") or (
        status == "200" and (document.content.isspace() or document.content in (b"", b"0"))
    )


def is_out_of_range(document: Document, end_text: str | None) -> bool:
    """Whether the server refuses the page's number, as WordPress does past the last."""
    status = document.headers.get("status")
    if status not in ("400", "416", "422") or not isinstance(document.content, bytes):
        return False
    text = document.content.decode(errors="replace")
    return status == "416" or bool(re.search(_NO_SUCH_PAGE, text) or (end_text and end_text in text))


def is_download(document: Document) -> bool:
    """Whether a link has led to something that is no page at all."""
    kind = media_type(document)
    if kind and not kind.startswith(_ASSETS) and not kind.removeprefix("application/").startswith(_DOWNLOADS):
        return False
    return kind.startswith("image/") or reader_of(document) not in ("html", "xml", "markdown")


def may_pass(document: Document) -> bool:
    """Whether it has failed, and a later run may well get it."""
    codes = ("network", "timeout", "tls", "http_status", "logged_out", "not_cached")
    return document.fault is not None and document.fault.code in codes and not is_absent(document)


def says_nothing_of_the_rest(document: Document) -> bool:
    """Whether the pages after one that failed may well be there."""
    status = document.headers.get("status", "")
    is_own = document.fault and document.fault.code in ("network", "timeout", "crash", "error_page")
    return is_own or status.startswith("5") or status == "429"
