"""A pattern's text as a tree of tags. It is not parsed as HTML: a <td> may stand alone, or hold a `<`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import unescape

from scrapeflow.markup.parse import VOID_ELEMENTS
from scrapeflow.markup.xpath.tokens import end_of_enclosed

DEEPEST = 100
_ATTRIBUTE = r"""([^\s=/<>"']+)(?:\s*=\s*("[^"]*"|'[^']*'|(?:[^\s>"'/]|/(?!>))+))?"""
_START_TAG = re.compile(
    rf"<(?P<name>[^\W\d][^\s/<>]*+)(?P<attributes>(?:\s*+(?>{_ATTRIBUTE}))*+)\s*(?P<empty>/?)>"
)
_END_TAG = re.compile(r"</([^\s<>]+)\s*>")
_IGNORED = re.compile(r"(?s)<!--.*?-->|<\?.*?>|<!(?!\[CDATA\[|--)[^>]*>")
_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)\]\]>")
_TEXT = re.compile(r"(?s).(?:[^<{]|<(?![^\W\d]|[/!?]))*")
_VOID = VOID_ELEMENTS | {"t:meta"}
_CELLS = ("td", "th")
_ENDED_BY: dict[str, tuple[str, ...]] = {"li": ("li",), "p": ("p",), "option": ("option",), "tr": ("tr",)}
_ENDED_BY |= dict.fromkeys(("dt", "dd"), ("dt", "dd")) | dict.fromkeys(_CELLS, (*_CELLS, "tr"))


@dataclass
class SourceText:
    text: str
    line: int
    is_code: bool = False
    """It stood in braces."""


@dataclass
class Tag:
    name: str
    attributes: dict[str, str]
    line: int
    children: list["Tag | SourceText"] = field(default_factory=list)


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Adds the line to the message of a ValueError, unless an inner part has added its own."""
    try:
        yield
    except ValueError as error:
        if re.match(r"line \d+ of the pattern", str(error)):
            raise
        raise ValueError(f"line {line} of the pattern: {error}") from None


def _name(written: str) -> str:
    return re.sub("(?i)^(?:template|t):", "t:", written)


def _decoded(text: str) -> str:
    """Only whole entities count, so that `?a=1&copy=2` stays as it is."""
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)


def read_tags(text: str) -> list[Tag | SourceText]:
    open_tags = [Tag("", {}, 1)]
    at, line = 0, 1
    while at < len(text):
        with at_line(line):
            end = _read_next(text, at, line, open_tags)
        at, line = end, line + text.count("\n", at, end)
    return open_tags[0].children


def _read_next(text: str, at: int, line: int, open_tags: list[Tag]) -> int:
    children = open_tags[-1].children
    if found := _CDATA.match(text, at):
        children.append(SourceText(found[1], line))
    elif found := _IGNORED.match(text, at):
        pass
    elif found := _END_TAG.match(text, at):
        names = [tag.name for tag in open_tags]
        if (name := _name(found[1]).lower()) not in names:
            raise ValueError(f"{found[0]} closes nothing")
        del open_tags[len(names) - 1 - names[::-1].index(name) :]
    elif found := _START_TAG.match(text, at):
        return _open(found, line, open_tags)
    elif re.match(r"<(?:[^\W\d]|[/!])", text[at : at + 2]):
        raise ValueError(
            f"can't read the tag {text[at : at + 40].splitlines()[0]}; check its quotes and its >"
        )
    elif text[at] == "{" and (end := _end_of_code(text, at, open_tags[-1])):
        children.append(SourceText(_decoded(text[at + 1 : end - 1]), line, is_code=True))
        return end
    else:
        found = _TEXT.match(text, at)
        assert found
        before = children[-1] if children else None
        if isinstance(before, SourceText) and not before.is_code:
            before.text += _decoded(found[0])
        else:
            children.append(SourceText(_decoded(found[0]), line))
    return found.end()


def _end_of_code(text: str, at: int, parent: Tag) -> int | None:
    """None for a brace that belongs to the text before it, as in `var data = {` or the regex `\\d{4}`."""
    before = parent.children[-1] if parent.children else None
    follows_text = isinstance(before, SourceText) and not before.is_code and before.text.strip(" \t\r\n?*+")
    if follows_text and not re.compile(r"\{\s*(?:\$|\.\s*\}|[\w-]+\s*:=)").match(text, at):
        return None
    # Entities may stand for quotes and for `<`; the padding keeps every offset.
    return end_of_enclosed(
        re.sub("&(?:quot|apos|lt|gt|amp);", lambda e: unescape(e[0]).ljust(len(e[0])), text), at
    )


def _open(found: re.Match[str], line: int, open_tags: list[Tag]) -> int:
    name, text = _name(found["name"]).lower(), found.string
    attributes = {
        _name(key): _decoded(value[1:-1] if value[:1] in ("'", '"') else value)
        for key, value in re.findall(_ATTRIBUTE, found["attributes"])
    }
    while name in _ENDED_BY.get(open_tags[-1].name, ()) and not _is_closed_later(open_tags[-1], found):
        open_tags.pop()
    tag = Tag(name, attributes, line)
    open_tags[-1].children.append(tag)
    if found["empty"]:
        return found.end()
    same = re.compile(rf"(?i)<(/?){re.escape(found['name'])}(?=[\s/>])").search(text, found.end())
    if name == "t:s":
        if not same or not same[1]:
            raise ValueError(f"<{found['name']}> is never closed")
        code = text[found.end() : same.start()]
        pieces = _CDATA.split(code)
        code = "".join(piece if number % 2 else _decoded(piece) for number, piece in enumerate(pieces))
        tag.children.append(SourceText(code, line, is_code=True))
        open_tags.append(tag)
        return same.start()
    # In a feed, <link> has content.
    if name not in _VOID or (same and same[1]):
        open_tags.append(tag)
    if len(open_tags) > DEEPEST:
        raise ValueError(f"elements nest more than {DEEPEST} deep")
    return found.end()


def _is_closed_later(tag: Tag, found: re.Match[str]) -> bool:
    """Whether `<li><li>…</li></li>` was meant as written; HTML would end the first at the second."""
    depth = 1
    for slash, empty in re.findall(rf"(?i)<(/?){tag.name}(?:\s[^<>]*?)?(/?)>", found.string[found.start() :]):
        depth += -1 if slash else 0 if empty else 1
        if not depth:
            return True
    return False
