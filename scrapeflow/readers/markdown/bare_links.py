"""Links written without markup.

The rule of mdit-py-plugins wants a space or a bracket before one. GitHub doesn't, and Japanese has no spaces.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_HOST_AND_PATH = r"[^\W_][^\s<]*"
_LABEL = r"[A-Za-z0-9]++(?:[_-]++[A-Za-z0-9]++)*+"
_KINDS = {
    # For each character that may be in a link: the text before it, the text from it on, the implied scheme.
    ":": (re.compile(r"(?i)(?<![a-z])(?:https?|ftp)\Z"), re.compile(f"://{_HOST_AND_PATH}"), ""),
    ".": (re.compile(r"(?<![^\s*_~(\[])www\Z"), re.compile(rf"\.{_HOST_AND_PATH}"), "http://"),
    "@": (
        re.compile(r"(?a)(?<![\w.+-])(?:mailto:|xmpp:)?[\w.+-]+\Z"),
        re.compile(rf"@{_LABEL}(?:\.{_LABEL})++(?<=[A-Za-z])(?!@)"),
        "mailto:",
    ),
}
_LONGEST_START = 80


def bare_links(parser: MarkdownIt) -> None:
    parser.inline.add_terminator_char(".")
    parser.inline.ruler.push("bare_link", _bare_link)


def _bare_link(state: StateInline, silent: bool) -> bool:
    if silent or state.linkLevel > 0 or (kind := _KINDS.get(state.src[state.pos])) is None:
        return False
    before, after, scheme = kind
    start = before.search(state.src, max(0, state.pos - _LONGEST_START), state.pos)
    if not start or not (rest := after.match(state.src, state.pos, state.posMax)):
        return False
    # An underscore before an address has been read as emphasis already.
    head = start[0].lstrip("_")
    if not head or not state.pending.endswith(head):
        return False
    tail = _without_closing_punctuation(rest[0])
    state.pending = state.pending.removesuffix(head)
    address = ("" if ":" in head else scheme) + head + tail
    state.push("link_open", "a", 1).attrs["href"] = state.md.normalizeLink(address)
    state.push("text", "", 0).content = head + tail
    state.push("link_close", "a", -1)
    state.pos += len(tail)
    return True


def _without_closing_punctuation(link: str) -> str:
    end = len(link)
    unopened = {
        closer: link.count(closer) - link.count(opener) for opener, closer in (("(", ")"), ("[", "]"))
    }
    while True:
        last = link[end - 1]
        if last == ";" and (entity := re.search(r"&[A-Za-z]+;\Z", link[max(0, end - 34) : end])):
            end -= len(entity[0])
        elif last in "?!.,:;*_~'\"":
            end -= 1
        elif unopened.get(last, 0) > 0:
            unopened[last] -= 1
            end -= 1
        else:
            return link[:end]
