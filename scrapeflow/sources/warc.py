"""The pages of a web archive.

warcio finds the records. Their payloads are unpacked here, since it gives what it can of a damaged one.
"""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scrapeflow.core.errors import BadValue, missing_extra
from scrapeflow.core.media import reader_of
from scrapeflow.http.compression import unpack
from scrapeflow.http.response import Response, fetch_time, joined_headers
from scrapeflow.sources.source import Source, too_large, unreadable

_CAPTURES = ("response", "resource", "revisit")
_SCHEMES = ("http:", "https:", "ftp:", "file:")
_NO_PAGES = ("audio/", "video/", "font/")
_chunk_head = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]+)[ \t]*(?:;.*)?\r?\n").match
_starts_as_text = re.compile(rb"(\xef\xbb\xbf)?([\s -~]{16}|[\s -~]*\Z)").match


class _Unpacked(io.RawIOBase):
    """A source's content as a stream, so that a damaged or cut archive is an error, not an early end."""

    def __init__(self, source: Source) -> None:
        self._blocks, self._held, self._position = source.blocks(), memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._held = self._held or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._held))
        buffer[:size], self._held = self._held[:size], self._held[size:]
        self._position += size
        return size


def archived_pages(archive: Source, limit: int) -> Iterator[Source | None]:
    """A source for each stored page, and None for each redirect, error page, revisit or asset."""
    try:
        from warcio.archiveiterator import WARCIterator
    except ImportError:
        raise missing_extra(f"reading {archive.name}", "warc") from None
    try:
        # Its own look at the HTTP headers would take a record that ends before them for the archive's end.
        records = WARCIterator(_Unpacked(archive), no_record_parse=True)
        records.INC_RECORD = ""  # It prints this for each record that `err_count` counts.
        for record in records:
            url = record.rec_headers.get_header("WARC-Target-URI", "")
            is_capture = record.rec_type in _CAPTURES and url.lower().startswith(_SCHEMES)
            response = _stored(record, url, limit) if is_capture and record.length else None
            records.read_to_end()
            if record.length is None or record.raw_stream.limit:
                raise BadValue("it ends in the middle of a record", "unreadable")
            if records.err_count:
                raise BadValue(f"the record of {url} is not as long as its header says", "unreadable")
            if is_capture:
                name = f"{archive.name}#{url}"
                yield _page(name, response, record.rec_headers, limit) if response else None
    except Exception as error:
        fault = error if isinstance(error, BadValue) else unreadable(error)
        fault.message = f"{fault.message[:200].rstrip()}; no page after this point was read"
        yield Source(archive.name, fault=fault)


def _stored(record: Any, url: str, limit: int) -> Response | None:
    """The response as it came from the server; None if it holds no page."""
    from warcio.statusandheaders import StatusAndHeadersParser

    if record.rec_type == "revisit":
        return None
    headers = {"content-type": record.content_type or ""}
    if record.rec_type == "response" and url.lower().startswith("http"):
        parser = StatusAndHeadersParser([], verify=False)
        try:
            while (head := parser.parse(record.raw_stream)).get_statuscode() in ("100", "102", "103"):
                pass
        except EOFError:
            return None
        if head.get_statuscode() not in ("200", "203"):
            return None
        headers = joined_headers(head.headers)
    if headers.get("content-type", "").startswith(_NO_PAGES):
        return None
    body = record.raw_stream.read(limit + 1)
    fetched = fetch_time(record.rec_headers.get_header("WARC-Date"), headers)
    return Response(url, 200, headers, body, fetched=fetched) if body else None


def _page(name: str, stored: Response, fields: Any, limit: int) -> Source | None:
    """A damaged page has its headers too, so that a run passes it over if it is of another kind."""
    fault = None
    try:
        if fields.get_header("WARC-Truncated") is not None:
            raise BadValue("the crawler stored only the start of this page", "unreadable")
        if fields.get_header("WARC-Segment-Number"):
            raise BadValue("the crawler cut this page into segments, which are not read", "unreadable")
        stored.body = _payload(stored, limit)
    except BadValue as own:
        fault = own
    except (EOFError, zlib.error) as error:
        fault = unreadable(error)
    response = replace(stored.document(stored.url), source=name)
    if reader_of(response) is None:
        return None
    return Source(
        name, opener=lambda: io.BufferedReader(io.BytesIO(stored.body)), fault=fault, response=response
    )


def _payload(stored: Response, limit: int) -> bytes:
    body, headers = stored.body, stored.headers
    if len(body) > limit:
        raise too_large(limit)
    transfer, length = headers.get("transfer-encoding", "").lower(), headers.get("content-length", "")
    if "chunked" in transfer and _chunk_head(body):
        body = _unchunked(body)
    elif not transfer and length.isdecimal() and len(body) < int(length):
        raise EOFError(f"{len(body)} of its {length} bytes are there")
    # Some crawlers store the text, under the headers that it was packed with.
    if _starts_as_text(body):
        return body
    if len(body := unpack(body, f"{headers.get('content-encoding', '')} {transfer}", limit + 1)) > limit:
        raise too_large(limit)
    return body


def _unchunked(body: bytes) -> bytes:
    chunks: list[bytes] = []
    position = 0
    while head := _chunk_head(body, position):
        if not (size := int(head[1], 16)):
            return b"".join(chunks)
        position = head.end() + size
        chunks.append(body[head.end() : position])
    raise EOFError("its last chunk is missing")
