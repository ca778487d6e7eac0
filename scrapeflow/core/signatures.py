"""Telling a binary file's format by its first bytes, so that it is named and not misread as text."""

import re
from collections.abc import Collection

from scrapeflow.core.errors import BadValue

_WORKBOOK, _PARQUET = "a workbook", "a Parquet file"
_READERS = {_WORKBOOK: ("excel", ".xlsx"), _PARQUET: ("parquet", ".parquet")}
"""For the formats that have one, the reader and one of its suffixes."""
_PACKED = {
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"BZh91AY&SY": "compressed with bzip2",
    b"\xfd7zXZ\0": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}
_BY_START = {
    b"PAR1\x15": _PARQUET,
    b"%PDF-": "a PDF document",
    b"{\\rtf1": "an RTF document",
    b"SQLite format 3\0": "an SQLite database",
    b"\0\x01\0\0Standard ": "an Access database",
    b"ARROW1\0\0": "an Arrow or Feather file",
    b"Obj\x01": "an Avro file",
    **_PACKED,
}
# Office programs share two containers, in which the names of the members tell them apart.
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BY_ZIP_MEMBER = {
    b"xl/": _WORKBOOK,
    b"word/": "a Word document",
    b"ppt/": "a PowerPoint presentation",
    b"Index/": "a document of Apple Numbers, Pages or Keynote",
    b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet": _WORKBOOK,
    b"mimetypeapplication/vnd.oasis.opendocument.text": "an OpenDocument text",
}
_BY_OLE_STREAM = {"Workbook": _WORKBOOK, "Book": _WORKBOOK, "WordDocument": "a Word document"}
_STARTS = (*_BY_START, _ZIP, _OLE)


def refuse_other_format(start: bytes | str, suffixes: Collection[str]) -> None:
    """Raise BadValue if the bytes are of a known format that a reader with these suffixes doesn't take."""
    if isinstance(start, str) or not start.startswith(_STARTS) or not (name := _format_of(start)):
        return
    if name not in _READERS:
        is_packed = name in _PACKED.values()
        advice = "unpack it, or pack it with gzip or zip" if is_packed else "export its data as CSV"
        raise BadValue(f"it is {name}, which scrapeflow can't read; {advice}", "bad_input")
    reader, suffix = _READERS[name]
    if suffix not in suffixes:
        raise BadValue(f"it is {name}", "bad_input", advice=f'use the "{reader}" reader')


def _format_of(start: bytes) -> str | None:
    if start.startswith(_OLE):
        return next((name for key, name in _BY_OLE_STREAM.items() if key.encode("utf-16-le") in start), None)
    if start.startswith(_ZIP):
        # A member's name follows the 26 other bytes of its header.
        member = re.search(b"(?s)%b.{26}(%b)" % (_ZIP, b"|".join(map(re.escape, _BY_ZIP_MEMBER))), start)
        return _BY_ZIP_MEMBER[member[1]] if member else None
    return next(name for key, name in _BY_START.items() if start.startswith(key))
