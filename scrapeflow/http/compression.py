"""Decompresses bodies. aiohttp and warcio take a stream that is cut off for a whole one."""

import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from scrapeflow.core.errors import BadValue

ACCEPTED = "gzip, deflate"
_CUT_OFF = "its packed body is cut off"
_MOST_MEMBERS = 1024
_BLOCK = 1 << 20
_ZSTD_FRAMES = [magic.to_bytes(4, "little") for magic in (0xFD2FB528, *range(0x184D2A50, 0x184D2A60))]
"""How a frame of data begins, and how the skippable frames do that pzstd puts between those."""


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


class Unpacker:
    """For a body that is streamed. It was asked for as it is, but some servers store their files in gzip."""

    def __init__(self, content_encoding: str, write: Callable[[bytes], None]) -> None:
        name = content_encoding.strip().lower()
        if name in ("br", "zstd", "compress") or "," in name:
            raise BadValue(f'it is packed with "{name}", which was not asked for', "bad_input")
        self._write = write
        self._new_stream = partial(zlib.decompressobj, zlib.MAX_WBITS | 32)
        self._stream = self._new_stream() if name in ("gzip", "x-gzip", "deflate") else None

    def write(self, block: bytes) -> None:
        if self._stream is None:
            self._write(block)
            return
        while block:
            if self._stream.eof:
                self._stream = self._new_stream()
            self._write(self._stream.decompress(block, _BLOCK))
            block = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail

    def finish(self) -> None:
        if self._stream:
            self._write(self._stream.flush())
            if not self._stream.eof:
                raise EOFError(_CUT_OFF)


def _unpack_members(body: bytes, new_stream: Callable[[], Any], most: int, *starts: bytes) -> bytes:
    """A body may be several streams in a row, and may end in stray bytes.

    A further stream begins as the first does, or with one of `starts`.
    """
    parts, starts = [], (body[:2], *starts)
    for _ in range(_MOST_MEMBERS):
        stream = new_stream()
        parts.append(stream.decompress(body, most))
        most, body = most - len(parts[-1]), stream.unused_data
        if most and not stream.eof:
            raise EOFError(_CUT_OFF)
        if not most or not body.startswith(starts):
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
        return _unpack_members(body, zstd.ZstdDecompressor, most, *_ZSTD_FRAMES)
    except zstd.ZstdError as error:
        raise zlib.error(error) from None
