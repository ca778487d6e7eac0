"""Gets the new pages as a run would: with the config's reader, login, browser and limits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from scrapeflow.config.blocks import BlockNode, NestedBlock
from scrapeflow.config.chains import FilterNode
from scrapeflow.config.choices import Choice
from scrapeflow.config.model import NO_WRITER, Config
from scrapeflow.config.pages import PageBlock
from scrapeflow.config.tree import TOP
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import RunError
from scrapeflow.core.filter import Filter
from scrapeflow.core.options import changed
from scrapeflow.preview.run import Preview, run_preview
from scrapeflow.repair.records import chain_node

_MOST_PAGES = 12
_UNCONDITIONAL: Mapping[str, Any] = {"where": [], "omit": [], "next": None}
_Block = TypeVar("_Block", bound=BlockNode)


def _bare(block: _Block) -> _Block:
    """With nothing that a redesign can break."""
    fields = {"source": chain_node("$source")}
    return changed(block, **_UNCONDITIONAL, main=None, each=None, limit=None, imports=fields)


def _bare_page(block: PageBlock) -> PageBlock:
    return changed(_bare(block), reader=_any_table(block.reader), result=None, expect=None, key=None)


def _any_table(reader: Choice | None) -> Choice | None:
    """The table reader refuses a page without its table."""
    if reader is None or reader.type != "table":
        return reader
    return Choice("html", {key: own for key, own in reader.options.items() if key == "encoding"})


def read_documents(config: Config, inputs: Sequence[str], page: str) -> list[Document]:
    """The first few, for this block of `pages`."""
    pages = {name: _bare_page(own) for name, own in config.pages.items()}
    bare = replace(config, block=_bare(config.block), pages=pages, reader=_any_table(config.reader))
    preview = _run(bare, inputs, page)
    documents = {row.page.document.number: row.page.document for row in preview.rows}
    if not documents:
        raise RunError(str(preview.rejects[0]) if preview.rejects else "there is no page to learn from")
    return list(documents.values())[:_MOST_PAGES]


def read_linked(config: Config, inputs: Sequence[str], page: str, block: NestedBlock) -> list[Page]:
    """The first few pages behind the links of a block with `follow`, under the rules for such links."""
    found: dict[str, Page] = {}

    class KeepPage(Filter):
        needs_page = True

        def apply(self, source: str, page: Page) -> str:
            found[source] = page
            return source

    linked = changed(_bare(block), imports={"source": chain_node("$source", [FilterNode(TOP, KeepPage)])})
    own = changed(config.pages.get(page, config.block), imports={"linked": linked}, **_UNCONDITIONAL)
    if isinstance(own, PageBlock):
        config = replace(
            config, pages={**config.pages, page: changed(own, result=None, expect=None, key=None)}
        )
    _run(config if page else replace(config, block=own), inputs, page)
    return list(found.values())[:_MOST_PAGES]


def _run(config: Config, inputs: Sequence[str], page: str) -> Preview:
    return run_preview(
        replace(config, result=None, writers=[NO_WRITER]), inputs, _MOST_PAGES, page=page or None
    )
