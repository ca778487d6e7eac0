"""A downloaded file's suffix. It is one of those here, so a server can't make a file a program."""

import os
import re
from urllib.parse import urlsplit

from scrapeflow.core.errors import BadValue

_SIGNATURES = {
    "pdf": rb"%PDF-",
    "png": rb"\x89PNG\r\n",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
    "avif": rb"(?s)....ftypavif",
    "gz": rb"\x1f\x8b\x08",
}
# Each suffix is its own subtype too, as png is of image/png.
_SUFFIXES = {
    *_SIGNATURES,
    *"7z aac avi bmp bz2 csv doc docx dwg dxf epub flac heic html ico ics iso json jsonl m4a md mkv".split(),
    *"mov mp3 mp4 odp ods odt ogg otf parquet ppt pptx rar rtf step stl svg tar tif tsv ttf txt vcf".split(),
    *"wav webm woff woff2 xls xlsb xlsm xlsx xml xz zip zst".split(),
}
_OTHER_NAMES = {
    "jpeg": "jpg",
    "tiff": "tif",
    "htm": "html",
    "xhtml+xml": "html",
    "svg+xml": "svg",
    "epub+zip": "epub",
    "gzip": "gz",
    "zip-compressed": "zip",
    "markdown": "md",
    "calendar": "ics",
    "quicktime": "mov",
    "tab-separated-values": "tsv",
    "msword": "doc",
    "vnd.ms-excel": "xls",
    "vnd.ms-powerpoint": "ppt",
    "vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "vnd.oasis.opendocument.text": "odt",
    "vnd.oasis.opendocument.spreadsheet": "ods",
    "vnd.oasis.opendocument.presentation": "odp",
}
_is_page = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)\b").match


def _suffix_named(name: str) -> str | None:
    name = _OTHER_NAMES.get(name, name)
    return name if name in _SUFFIXES else None


def suffix_for(start: bytes, content_type: str, url: str) -> str:
    """By the first bytes, or else the media type, or else the link. BadValue for a page in a file's place."""
    if by_start := next((name for name, first in _SIGNATURES.items() if re.match(first, start)), None):
        return by_start
    media_type = content_type.partition(";")[0].strip().lower()
    subtype = media_type.partition("/")[2].removeprefix("x-")
    by_type = "mp3" if media_type == "audio/mpeg" else _suffix_named(subtype)
    by_link = _suffix_named(os.path.splitext(urlsplit(url).path)[1][1:].lower())
    is_page = _is_page(start) or (by_type == "html" and start.lstrip().startswith(b"<"))
    if is_page and (promised := next((s for s in (by_link, by_type) if s not in (None, "html")), None)):
        raise BadValue(f"a web page came in place of the {promised.upper()} file", "bad_input")
    # Many servers call whatever they don't know HTML or plain text.
    by_type = None if by_type == "html" and not is_page else by_type
    return by_type or by_link or ("html" if is_page else "txt" if subtype == "plain" else "bin")
