"""Gets the new pages as a run would: with the config's reader, login, browser and limits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from scrapeflow.config.blocks import TopBlock
from scrapeflow.config.model import NO_WRITER, Config
from scrapeflow.core.document import Document
from scrapeflow.core.errors import RunError
from scrapeflow.core.options import changed
from scrapeflow.preview.run import run_preview
from scrapeflow.repair.records import chain_node

_MOST_PAGES = 12
_Block = TypeVar("_Block", bound=TopBlock)


def _bare(block: _Block) -> _Block:
    """With nothing that a redesign can break."""
    nothing = dict.fromkeys(("main", "each", "limit", "next", "skip_stored"))
    fields = {"source": chain_node("$source")}
    return changed(block, **nothing, where=[], omit=[], imports=fields)


def read_documents(config: Config, inputs: Sequence[str], page: str) -> list[Document]:
    """The first few, for this block of `pages`."""
    pages = {n: changed(_bare(own), result=None, expect=None, key=None) for n, own in config.pages.items()}
    bare = replace(config, block=_bare(config.block), pages=pages, result=None, writers=[NO_WRITER])
    preview = run_preview(bare, inputs, _MOST_PAGES, page=page or None)
    documents = {row.page.document.number: row.page.document for row in preview.rows}
    if not documents:
        raise RunError(str(preview.rejects[0]) if preview.rejects else "there is no page to learn from")
    return list(documents.values())[:_MOST_PAGES]
