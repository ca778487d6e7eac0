"""What a fetched document is, as far as that shows before it is parsed."""

import io

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.media import media_type, reader_of
from scrapeflow.sources.source import Source

_ASSETS = ("image/", "audio/", "video/", "font/", "text/css", "text/plain", "text/x-", "text/javascript")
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
    """Whether the server says that there is no such page, or sends nothing."""
    status = document.headers.get("status")
    return status in ("204", "404", "410", "416") or (
        status == "200" and (document.content.isspace() or document.content in (b"", b"0"))
    )


def is_gone(document: Document) -> bool:
    return document.headers.get("status") in ("404", "410")


def is_invalid_request(document: Document) -> bool:
    """Whether the server refuses a parameter, as WordPress does a page's number past the last."""
    return document.headers.get("status") in ("400", "422")


def is_download(document: Document) -> bool:
    """Whether a link has led to something that is no page at all."""
    kind = media_type(document)
    if kind and not kind.startswith(_ASSETS) and not kind.removeprefix("application/").startswith(_DOWNLOADS):
        return False
    return kind.startswith("image/") or reader_of(document) not in ("html", "xml", "markdown")


def has_transient_fault(document: Document) -> bool:
    """Whether it has failed in a way that a later run may not."""
    codes = ("network", "timeout", "tls", "http_status", "logged_out", "not_cached", "step", "capture")
    return document.fault is not None and document.fault.code in codes and not is_absent(document)


def affects_only_this_page(document: Document) -> bool:
    """Whether the pages after one that failed may well be there."""
    status = document.headers.get("status", "")
    is_own = document.fault and document.fault.code in ("network", "timeout", "crash", "error_page")
    return is_own or status.startswith("5") or status == "429"
