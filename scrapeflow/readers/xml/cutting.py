"""Cutting a large XML document into smaller ones, between its records.

Each part gets the document's prolog and the start tags that are open where it begins, so that it is a
document of its own, with the same namespaces and entities. Whether it is well-formed is left to the parser.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PART_SIZE = 400_000

_QUOTED = rb""""[^"]*+"|'[^']*+'"""
_ATTRIBUTES = rb"""(?:[^<>"']++|%s)*+""" % _QUOTED
_NOT_TAGS = rb"!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>"
_DOCTYPE = rb"""!DOCTYPE(?:[^\[>"']++|%s|\[(?:<(?:%s)|%s|[^\]"'])*+\])*+>""" % (_QUOTED, _NOT_TAGS, _QUOTED)
_TAG = rb"(?P<closes>/)?(?P<name>%s)" + _ATTRIBUTES + rb">"
_ANY_MARKUP = re.compile(
    rb"(?s)<(?:%s|%s|%s|(?P<unfinished>[!?]|[^<]*+\Z))" % (_NOT_TAGS, _DOCTYPE, _TAG % rb"[^\s<>/!?]++")
)


class XmlPart(NamedTuple):
    content: bytes
    first_line: int
    """Such that the records' lines come out as the input has them."""


class _OpenElement(NamedTuple):
    name: bytes
    tag: bytes


def split_records(blocks: Iterator[bytes], record_name: str, line: int) -> Iterator[XmlPart]:
    scanner = _RecordScanner(record_name.encode())
    pending: list[bytes] = []
    size, wanted, opening = 0, _PART_SIZE, b""
    for block in blocks:
        pending.append(block)
        size += len(block)
        if size < wanted:
            continue
        buffer = b"".join(pending)
        if cut := scanner.advance(buffer):
            yield XmlPart(opening + buffer[:cut] + scanner.closing, line - opening.count(b"\n"))
            line, opening = line + buffer.count(b"\n", 0, cut), scanner.opening
        pending, size = [buffer[cut:]], len(buffer) - cut
        # A record that can't be cut yet waits until it has doubled, which keeps the work linear.
        wanted = max(_PART_SIZE, 2 * size)
    yield XmlPart(b"".join([opening, *pending]), line - opening.count(b"\n"))


class _RecordScanner:
    """Follows the tags outside records, and only finds the end of each record."""

    def __init__(self, record_name: bytes) -> None:
        self._record_name = record_name
        self._prolog = b""
        self._open: list[_OpenElement] = []

    @property
    def opening(self) -> bytes:
        return self._prolog + b"".join(element.tag for element in self._open)

    @property
    def closing(self) -> bytes:
        return b"".join(b"</%s>" % element.name for element in reversed(self._open))

    def advance(self, buffer: bytes) -> int:
        """Move to the last place inside the root at which the buffer can be cut; 0 if there is none."""
        opened, position, cut = list(self._open), 0, 0
        while (found := _ANY_MARKUP.search(buffer, position)) and found["unfinished"] is None:
            position, name = found.end(), found["name"]
            if name is None:
                continue
            if found["closes"]:
                if len(opened) < 2:
                    break
                opened.pop()
            elif found[0].endswith(b"/>"):
                pass
            elif name.rpartition(b":")[2] == self._record_name:
                if not opened or not (position := _end_of_records(buffer, position, name)):
                    break
            else:
                if not opened:
                    self._prolog = buffer[: found.start()]
                opened.append(_OpenElement(name, found[0]))
            cut = position if opened else 0
        if cut:
            self._open = opened
        return cut


def _end_of_records(buffer: bytes, position: int, name: bytes) -> int:
    """The end of the record whose start tag ends here, or of a run of such records; 0 if it breaks off."""
    name = re.escape(name)
    own_tags = re.compile(
        rb"(?s)<(?:%s|%s|(?P<unfinished>[!?]))" % (_NOT_TAGS, _TAG % (name + rb"(?=[\s/>])"))
    )
    depth = 1
    for found in own_tags.finditer(buffer, position):
        if found["unfinished"]:
            break
        if found["name"] and not found[0].endswith(b"/>"):
            depth += -1 if found["closes"] else 1
            if depth == 0:
                # Most records hold none of their own kind, and one match passes over all of those.
                inside = rb"(?:[^<]*+<(?:(?![!?]|/?%s[\s/>])|%s))*+[^<]*+" % (name, _NOT_TAGS)
                run = re.compile(
                    rb"(?s)(?:\s*+<%s(?=[\s>])%s(?<!/)>%s</%s>)*+" % (name, _ATTRIBUTES, inside, name)
                )
                more = run.match(buffer, found.end())
                return more.end() if more else found.end()
    return 0
