"""Renders Markdown as GitHub does."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from threading import Lock
from unicodedata import category
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from scrapeflow.core.errors import BadValue
from scrapeflow.markup.depth import MOST_LEVELS
from scrapeflow.readers.markdown.bare_links import bare_links
from scrapeflow.readers.markdown.footnotes import footnotes

# GitHub shows these tags as text, since each would swallow what follows it.
_FILTERED_TAG = re.compile(
    r"(?i)<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)(?:[\s>]|/>))"
)
_MOST_LINK_CHARACTERS = 10_000_000
_RECURSION_LIMIT_LOCK = Lock()


class _Parser(MarkdownIt):
    """Nothing here is shown in a browser, so every link is kept, with its host and its text as written."""

    def __init__(self, most_levels: int) -> None:
        options = {"tasklists": True, "alerts": True, "strikethrough_single_tilde": True}
        super().__init__("commonmark", {**options, "maxNesting": most_levels})
        self.enable(["table", "strikethrough"]).use(bare_links).use(footnotes)

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return quote(re.sub("%(?![0-9a-fA-F]{2})", "%25", url), "%/:?#@!$&'()*+,;=", errors="replace")

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def _parser() -> MarkdownIt:
    # At its limit on nesting the parser drops the rest of a block in silence, so blocks get no limit.
    # Within a paragraph the limit loses no text, and keeps unclosed brackets from using up the stack.
    parser, blocks = _Parser(100), _Parser(sys.maxsize)

    def parse_blocks(state: StateCore) -> None:
        # Each level takes two calls, so Python's usual limit would be met just before the HTML parser's.
        with _RECURSION_LIMIT_LOCK:
            usual = sys.getrecursionlimit()
            sys.setrecursionlimit(usual + 2 * MOST_LEVELS)
            try:
                blocks.block.parse(state.src, blocks, state.env, state.tokens)
            finally:
                sys.setrecursionlimit(usual)

    parser.core.ruler.at("block", parse_blocks)
    return parser


def render(text: str) -> str:
    """The HTML of a document's body. RecursionError if its blocks nest too deep."""
    parser = _parser()
    env: dict[str, object] = {}
    tokens = parser.parse(text, env)
    _refuse_cut_tables(tokens)
    _add_heading_ids(tokens)
    link_characters = 0
    for token in tokens:
        if token.tag in ("td", "th") and token.attrs:
            token.attrs = {"align": str(token.attrs["style"]).removeprefix("text-align:")}
        for child in token.children or ():
            if child.tag == "s":
                child.tag = "del"
            elif child.attrs:
                link_characters += sum(len(str(value)) for value in child.attrs.values())
    # The tokens share one copy of a reference's address, but the HTML would repeat it.
    if link_characters > (most := max(_MOST_LINK_CHARACTERS, 10 * len(text))):
        message = f"its reference links expand to more than {most:,} characters; split the document"
        raise BadValue(message, "too_large")
    return _FILTERED_TAG.sub("&lt;", parser.renderer.render(tokens, parser.options, env))


def _refuse_cut_tables(tokens: Sequence[Token]) -> None:
    """Once it has filled in 65,536 missing cells, the parser reads the rest of a table as a paragraph."""
    end = None
    for token, following in pairwise(tokens):
        if token.type == "table_open" and token.map:
            end = token.map[1]
        elif token.type == "table_close" and following.tag == "p" and (following.map or [-1])[0] == end:
            raise BadValue("the rows of a table lack more than 65,536 cells; split the table", "too_large")


def _add_heading_ids(tokens: Sequence[Token]) -> None:
    repeats: dict[str, int] = {}
    for token, content in pairwise(tokens):
        if token.type == "heading_open":
            words = _text_of(content).lower().replace(" ", "-")
            first = name = "".join(filter(_is_kept_in_id, words))
            while name in repeats:
                repeats[first] += 1
                name = f"{first}-{repeats[first]}"
            repeats[name] = 0
            token.attrs["id"] = name


def _is_kept_in_id(character: str) -> bool:
    return character == "-" or category(character).startswith(("L", "M", "N", "Pc"))


def _text_of(token: Token) -> str:
    if token.type in ("text", "text_special", "code_inline"):
        return token.content
    return " " if token.tag == "br" else "".join(map(_text_of, token.children or ()))
