"""Unpacks bodies. aiohttp and warcio take a stream that is cut off for a whole one."""

import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from scrapeflow.core.errors import BadValue

ACCEPTED = "gzip, deflate"
_CUT_OFF = "its packed body is cut off"
_MOST_MEMBERS = 1024


def unpack(body: bytes, content_encoding: str, most: int) -> bytes:
    """Stops after `most` bytes. EOFError or zlib.error for a damaged body, whatever it is packed with."""
    for name in reversed(content_encoding.lower().replace(",", " ").split() if body else ()):
        if name in ("gzip", "x-gzip"):
            body = _unpack_members(body, partial(zlib.decompressobj, zlib.MAX_WBITS | 16), most)
        elif name == "deflate":
            has_header = body[0] & 0x0F == zlib.DEFLATED
            window_bits = zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS
            body = _unpack_members(body, partial(zlib.decompressobj, window_bits), most)
        elif name == "br":
            body = _unpack_brotli(body, most)
        elif name == "zstd":
            body = _unpack_zstd(body, most)
        elif name == "compress":
            raise BadValue('it is packed with "compress", which is not read', "bad_input")
        if len(body) >= most:
            break
    return body


def _unpack_members(body: bytes, new_stream: Callable[[], Any], most: int) -> bytes:
    """A body may be several streams in a row, and may end in stray bytes."""
    parts, signature = [], body[:2]
    for _ in range(_MOST_MEMBERS):
        stream = new_stream()
        parts.append(stream.decompress(body, most))
        most, body = most - len(parts[-1]), stream.unused_data
        if most and not stream.eof:
            raise EOFError(_CUT_OFF)
        if not most or not body.startswith(signature):
            return b"".join(parts)
    raise BadValue(f"it is packed in more than {_MOST_MEMBERS} pieces", "too_large")


def _unpack_brotli(body: bytes, most: int) -> bytes:
    import brotli

    stream = brotli.Decompressor()
    try:
        content: bytes = stream.process(body, output_buffer_limit=most)
    except brotli.error as error:
        raise zlib.error(error) from None
    if len(content) < most and not stream.is_finished():
        raise EOFError(_CUT_OFF)
    return content[:most]


def _unpack_zstd(body: bytes, most: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        return _unpack_members(body, zstd.ZstdDecompressor, most)
    except zstd.ZstdError as error:
        raise zlib.error(error) from None
