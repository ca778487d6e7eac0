"""Links written without markup.

The rule of mdit-py-plugins wants a space or a bracket before one. GitHub doesn't, and Japanese has no spaces.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_HOST_AND_PATH = r"[^\W_][^\s<]*"
_KINDS = {
    # For a character inside a link: the text before it, the text from it on, and the implied scheme.
    ":": (re.compile(r"(?i)(?<![a-z])(?:https?|ftp)\Z"), re.compile(f"://{_HOST_AND_PATH}"), ""),
    ".": (re.compile(r"(?<![^\s*_~(\[])www\Z"), re.compile(rf"\.{_HOST_AND_PATH}"), "http://"),
}
_LABEL = r"[A-Za-z0-9]++(?:[_-]++[A-Za-z0-9]++)*+"
_EMAIL = re.compile(
    rf"(?a)(?<![\w.+-])((?:mailto:|xmpp:)?[\w.+-]++@{_LABEL}(?:\.{_LABEL})++)(?<=[A-Za-z])(?![@_-])"
)


def bare_links(parser: MarkdownIt) -> None:
    parser.inline.add_terminator_char(".")
    parser.inline.ruler.push("bare_url", _bare_url)
    parser.core.ruler.push("bare_emails", _bare_emails)


def _bare_url(state: StateInline, silent: bool) -> bool:
    if silent or state.linkLevel > 0 or (kind := _KINDS.get(state.src[state.pos])) is None:
        return False
    before, after, scheme = kind
    start = before.search(state.src, max(0, state.pos - len("https")), state.pos)
    if not start or not state.pending.endswith(start[0]):
        return False
    if not (rest := after.match(state.src, state.pos, state.posMax)):
        return False
    tail = _without_closing_punctuation(rest[0])
    state.pending = state.pending.removesuffix(start[0])
    state.push("link_open", "a", 1).attrs["href"] = state.md.normalizeLink(scheme + start[0] + tail)
    state.push("text", "", 0).content = start[0] + tail
    state.push("link_close", "a", -1)
    state.pos += len(tail)
    return True


def _bare_emails(state: StateCore) -> None:
    """These are found last, once it is known which underscores are emphasis."""
    for token in state.tokens:
        if token.children and "@" in token.content:
            token.children = list(_with_emails(token.children))


def _with_emails(tokens: list[Token]) -> Iterator[Token]:
    is_in_link = False
    for token in tokens:
        if token.tag == "a" or (token.type == "html_inline" and re.match(r"(?i)</?a[\s>]", token.content)):
            is_in_link = token.nesting >= 0 and not token.content.startswith("</")
        if is_in_link or token.type != "text":
            yield token
            continue
        for number, text in enumerate(_EMAIL.split(token.content)):
            if number % 2:
                yield Token("link_open", "a", 1, {"href": text if ":" in text else f"mailto:{text}"})
            yield Token("text", "", 0, content=text)
            if number % 2:
                yield Token("link_close", "a", -1)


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
