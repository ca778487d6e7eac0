"""Which reader a document calls for: by its media type, its suffix or its first bytes."""

import os
import re
from functools import lru_cache
from urllib.parse import urlsplit

from scrapeflow.core import registry
from scrapeflow.core.builtins import FORMATS, READER_BY_SUFFIX
from scrapeflow.core.document import Document
from scrapeflow.core.errors import ConfigError
from scrapeflow.core.reader import Reader

_READER_BY_START = {
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
    "html": rb"<",
    "jsonl": rb"\{[^\n]*\}\s*\n\{",
    "json": rb"""\{\s*(?:["}]|\Z)|\[\s*(?:[][{"\d-]|true|false|null|\Z)""",
}
_ROOT_ELEMENT = rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!(?i:doctype)[^\[>]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)"
_FEED_ROOTS = (b"rss", b"feed", b"RDF", b"opml", b"urlset", b"sitemapindex")
# Libraries put an XML declaration before pages, and before fragments of them.
_HTML_ROOTS = b"html head meta body div span p a h1 h2 h3 ul ol li table tbody tr form section".split()


def _is_xml(start: bytes) -> bool:
    """Whether it is a feed or a sitemap, or has an XML declaration and a root that is no HTML element."""
    if (root := re.match(_ROOT_ELEMENT, start)) is None:
        return False
    name = root[1].rpartition(b":")[2]
    is_html = name.lower() in _HTML_ROOTS or b"<!doctype html" in root[0].lower()
    return name in _FEED_ROOTS or (re.match(rb"<\?xml\s+version", start) is not None and not is_html)


def reader_by_start(start: bytes) -> str | None:
    """The reader that an input's first bytes call for."""
    start = start[:65536].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "ignore").encode().lstrip()
    elif start.startswith((b"<\0", b"\0<")):
        start = start.replace(b"\0", b"")
    if _is_xml(start):
        return "xml"
    for name, signature in _READER_BY_START.items():
        if re.match(signature, start if name == "jsonl" else start[:1024]):
            return name
    return None


def _subtype(media_type: str) -> str:
    """Servers disagree on the rest: `text/x-markdown` is `application/markdown`."""
    return media_type.lower().partition("/")[2].removeprefix("x-")


_READER_BY_SUBTYPE = {_subtype(known): name for name, (_, types) in FORMATS.items() for known in types}


@lru_cache(256)
def _plugin_for(key: str, _generation: int) -> str | None:
    """The plugin that declares this suffix or subtype."""
    names = [
        name
        for name, reader in registry.added("reader").items()
        if key in map(str.lower, reader.suffixes) or key in map(_subtype, reader.media_types)
    ]
    if len(names) > 1:
        raise ConfigError(f'the readers {" and ".join(names)} both take {key}; name one as the "reader"')
    return names[0] if names else None


def reader_by_suffix(suffix: str) -> str | None:
    """A built-in reader comes first, since its subclasses inherit its suffixes."""
    return READER_BY_SUFFIX.get(suffix) or (_plugin_for(suffix, registry.generation) if suffix else None)


def _reader_by_media_type(media_type: str) -> str | None:
    if not (subtype := _subtype(media_type)):
        return None
    declared = _READER_BY_SUBTYPE.get(subtype) or _plugin_for(subtype, registry.generation)
    # Many are named after a suffix, as are image/png and application/rss+xml.
    return declared or READER_BY_SUFFIX.get(f".{subtype.rpartition('+')[2]}")


def media_type(document: Document) -> str:
    return document.headers.get("content-type", "").partition(";")[0].strip().lower()


def suffix_in(document: Document) -> str:
    name = urlsplit(document.url).path if document.url else document.source
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def reader_of(document: Document) -> str | None:
    """By content type, suffix or first bytes; None if nothing tells, as with plain text."""
    named = _reader_by_media_type(media_type(document))
    start = document.content[:65536]
    start = (start.encode() if isinstance(start, str) else start).lstrip(b"\xef\xbb\xbf \t\r\n")
    # Scripts on servers often send JSON and feeds as text/html.
    if named == "html" and start.startswith((b'{"', b"[{", b"[]", b"{}", b"{\n", b"[\n")):
        return "json"
    if named == "html" and start[:14].lower() != b"<!doctype html" and reader_by_start(start) == "xml":
        return "xml"
    if named and named != "json":
        return named
    by_suffix = None if (suffix := suffix_in(document)) == ".txt" else reader_by_suffix(suffix)
    if (named, by_suffix) == ("json", "jsonl"):
        return by_suffix
    return named or by_suffix or reader_by_start(start)


def reads(reader: Reader, kind: str) -> bool:
    """Whether it takes the documents that the reader of this name does."""
    return any(READER_BY_SUFFIX.get(suffix) == kind for suffix in reader.suffixes)
