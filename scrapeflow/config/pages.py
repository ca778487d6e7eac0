"""`pages`: named blocks, each for the documents whose address its `url` matches."""

import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import unquote

from scrapeflow.config.blocks import Paging, ShortTopBlock, TopBlock, parse_block
from scrapeflow.config.choices import READER, RESULT, Choice
from scrapeflow.config.environment import expand
from scrapeflow.config.settings import Expect
from scrapeflow.config.tree import ConfigNode, Location, Syntax
from scrapeflow.core.errors import Problem
from scrapeflow.core.options import changed, keys_of, option

PLACEHOLDER = "{page}"
_SHARED_KEYS = ("next", "skip_stored")
"""The keys of a block that may stand beside `pages`, and then hold for each of its blocks."""


class PageBlock(TopBlock):
    url: re.Pattern[str] | None = option(
        None, "A regular expression, searched in each document's URL or file name; it is required."
    )
    reader: Annotated[Choice | None, READER] = option(None, "This block's reader, in place of the config's.")
    result: Annotated[Choice | None, RESULT] = option(None, "This block's model, in place of the config's.")
    expect: Expect | None = option(None, "This block's expectations, in place of the config's.")

    def matches(self, address: str) -> bool:
        """As the address is written or percent-decoded, since a config's author may have seen either."""
        return bool(self.url and (self.url.search(address) or self.url.search(unquote(address))))


class ShortPageBlock(ShortTopBlock, PageBlock):
    """A page's block, written with `find` and `get`."""


def _parse_pages(written: Any, location: Location, problems: list[Problem]) -> dict[str, PageBlock]:
    if not (isinstance(written, dict) and written and all(isinstance(b, dict) for b in written.values())):
        raise ValueError(
            'it is an object of names and blocks, as in {"post": {"url": "/news/", "imports": …}}'
        )
    pages: dict[str, PageBlock] = {}
    for name, own in written.items():
        place = location.child(name)
        kind = ShortPageBlock if own.keys() & {"find", "get"} and "imports" not in own else PageBlock
        block = parse_block(kind, own, place, problems)
        if not re.fullmatch(r"\w[\w -]*", name):
            problems.append(place.problem("it names a table or file, so use letters, digits, _ and -"))
        if own.get("url") is None:
            problems.append(place.problem('it needs "url", a regular expression for its documents'))
        if isinstance(block.next, Paging):
            problems.append(block.location_of("next").problem('with "param" it belongs beside "pages"'))
        for other, earlier in pages.items():
            if other.casefold() == name.casefold():
                problems.append(place.problem(f'its table or file can\'t be told from that of "{other}"'))
            if block.url and block.url == earlier.url:
                message = f'"{other}" has the same, and a document goes to the first block that matches'
                problems.append(block.location_of("url").problem(message))
        if block.reader:
            options = expand(block.reader.options, str(block.location_of("reader")), problems)
            block = changed(block, reader=block.reader.with_options(options))
        pages[name] = block
    return pages


def _pages_schema() -> dict[str, Any]:
    block = {"anyOf": [PageBlock, ShortPageBlock]}
    return {"type": "object", "minProperties": 1, "additionalProperties": block}


class PagesKey(ConfigNode):
    pages: Annotated[dict[str, PageBlock], Syntax("pages", _parse_pages, _pages_schema)] = option(
        {}, 'A named block for each kind of page, in place of "imports".'
    )


def top_block_beside_pages(
    written: Mapping[str, Any], top: Location, problems: list[Problem]
) -> dict[str, Any]:
    """What a crawl reads a page by before it is given to its own block. Any reader can compile it."""
    for key in dict.fromkeys([*keys_of(TopBlock), *keys_of(ShortTopBlock)]):
        if key in written and key not in _SHARED_KEYS:
            problems.append(top.child(key).problem('with "pages" it belongs in one of their blocks'))
    return {"imports": {"source": "$source"}} | {key: written[key] for key in _SHARED_KEYS if key in written}


def with_shared_keys(block: PageBlock, top: TopBlock) -> PageBlock:
    return changed(block, **{key: getattr(top, key) for key in _SHARED_KEYS if getattr(block, key) is None})


def writer_of_block(choice: Choice, name: str) -> Choice:
    texts = {key: value for key, value in choice.options.items() if isinstance(value, str)}
    return choice.with_options({key: text.replace(PLACEHOLDER, name) for key, text in texts.items()})
