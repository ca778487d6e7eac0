"""Parts of a document that have no sure value. They spoil the records that read them, and no others."""

import re
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import plain

_SURROGATE = re.compile("[\ud800-\udfff]")
_SET_ENCODING = (
    'set the reader\'s "encoding" to the one that the page is in, '
    'or its "encoding_errors" to "replace" to keep them as U+FFFD'
)


class Unreadable:
    """Stands in for a value such as JSON's NaN. A reader that makes one sets `Document.has_unreadable`."""

    def __init__(self, reason: str, written: str) -> None:
        self.reason = reason
        self.written = written
        """The value as the document spells it."""

    @property
    def fault(self) -> BadValue:
        return BadValue(self.reason, "bad_json", value=self.written)


def not_a_number(written: str) -> Unreadable:
    return Unreadable("JSON has no NaN or Infinity; have the source write null", written)


def whole_characters(value: Any) -> Any:
    """Half an emoji is what is left when a text is cut to length in UTF-16."""
    if type(value) is list:
        return list(map(whole_characters, value))
    if type(value) is str and _SURROGATE.search(value):
        from json.encoder import encode_basestring_ascii

        return Unreadable(
            "the text holds half of a character (a lone surrogate)", encode_basestring_ascii(value)
        )
    return value


def readable(value: Any, document: Document | None = None) -> Any:
    """The value; BadValue if any part of it is Unreadable, or text that its document could not decode."""
    if type(value) is Unreadable:
        raise value.fault
    if type(value) in (list, dict):
        for inner in value.values() if type(value) is dict else value:
            readable(inner, document)
    elif document and document.undecodable_in and type(text := plain(value)) is str and "\ufffd" in text:
        message = f"it holds bytes that are not {document.undecodable_in}"
        raise BadValue(message, "encoding", value=text, advice=_SET_ENCODING)
    return value
