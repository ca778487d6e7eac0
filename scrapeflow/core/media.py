"""Which reader a fetched document calls for."""

import os
from urllib.parse import urlsplit

from scrapeflow.core.builtins import READER_BY_SUFFIX, reader_by_start
from scrapeflow.core.document import Document

_SUFFIX_BY_SUBTYPE = {
    **dict.fromkeys(("html", "xhtml+xml"), ".html"),
    **dict.fromkeys(("x-ndjson", "ndjson", "jsonl", "x-jsonlines", "jsonlines"), ".jsonl"),
    **dict.fromkeys(("csv", "tab-separated-values"), ".csv"),
    **dict.fromkeys(("markdown", "x-markdown"), ".md"),
    "vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}


def media_type(document: Document) -> str:
    return document.headers.get("content-type", "").partition(";")[0].strip().lower()


def suffix_in(document: Document) -> str:
    name = urlsplit(document.url).path if document.url else document.source
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def reader_of(document: Document) -> str | None:
    """By content type, suffix or first bytes; None if nothing tells, as with plain text."""
    subtype = media_type(document).partition("/")[2]
    named = READER_BY_SUFFIX.get(_SUFFIX_BY_SUBTYPE.get(subtype, f".{subtype.rpartition('+')[2]}"))
    start = document.content[:65536]
    start = (start.encode() if isinstance(start, str) else start).lstrip(b"\xef\xbb\xbf \t\r\n")
    # Scripts on servers often send JSON and feeds as text/html.
    if named == "html" and start.startswith((b'{"', b"[{", b"[]", b"{}", b"{\n", b"[\n")):
        return "json"
    if named == "html" and reader_by_start(start) == "xml":
        return "xml"
    if named and named != "json":
        return named
    by_suffix = None if (suffix := suffix_in(document)) == ".txt" else READER_BY_SUFFIX.get(suffix)
    if (named, by_suffix) == ("json", "jsonl"):
        return by_suffix
    return named or by_suffix or reader_by_start(start)
