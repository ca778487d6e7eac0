"""Unpacks bodies. aiohttp and warcio take a gzip stream that is cut off for a whole one."""

import zlib

from scrapeflow.core.errors import BadValue

ACCEPTED = "gzip, deflate"
_UNREAD = ("br", "zstd", "compress")
_GZIP_START = b"\x1f\x8b"
_MOST_MEMBERS = 1024


def unpack(body: bytes, content_encoding: str, most: int) -> bytes:
    """Stops after `most` bytes. EOFError or zlib.error for a damaged body."""
    for name in reversed(content_encoding.lower().replace(",", " ").split() if body else ()):
        if name in _UNREAD:
            raise BadValue(f'it is packed with "{name}", and only gzip and deflate are read', "bad_input")
        if name in ("gzip", "x-gzip"):
            body = _inflate(body, zlib.MAX_WBITS | 16, most)
        elif name == "deflate":
            has_header = body[0] & 0x0F == zlib.DEFLATED
            body = _inflate(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS, most)
        if len(body) >= most:
            break
    return body


def _inflate(body: bytes, window_bits: int, most: int) -> bytes:
    parts = []
    for _ in range(_MOST_MEMBERS):
        stream = zlib.decompressobj(window_bits)
        parts.append(stream.decompress(body, most))
        most, body = most - len(parts[-1]), stream.unused_data
        if most and not stream.eof:
            raise EOFError("its packed body is cut off")
        if not most or not body.startswith(_GZIP_START):
            return b"".join(parts)
    raise BadValue(f"it is packed in more than {_MOST_MEMBERS} pieces", "too_large")
