"""The root of a parsed config."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from scrapeflow.config.blocks import TopBlock
from scrapeflow.config.choices import Choice
from scrapeflow.config.pages import PageBlock, with_shared_keys, writer_of_block
from scrapeflow.config.settings import Settings
from scrapeflow.config.tree import TOP, Location
from scrapeflow.core.dataclass import dataclass
from scrapeflow.core.errors import Problem
from scrapeflow.core.options import changed

if TYPE_CHECKING:
    from scrapeflow.config.crawl import Crawl

NO_WRITER = Choice("nop", {})


@dataclass(frozen=True)
class Config:
    """A config with its shorthands and variables resolved. It travels to workers."""

    block: TopBlock
    settings: Settings = field(default_factory=Settings)
    reader: Choice | None = None
    result: Choice | None = None
    writers: Sequence[Choice] = (NO_WRITER,)
    crawl: "Crawl | None" = None
    """None if the config has none of the crawling keys."""
    path: str | None = None
    folder: str = field(default_factory=os.getcwd)
    now: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    mode: str | None = None
    """Of every writer that has one, if `--mode` was given."""
    dry_run: bool = False
    """The run must leave nothing behind."""
    pages: Mapping[str, PageBlock] = field(default_factory=dict)
    """If there are any, the records come from them, and `block` only stands in; see `of_block`."""
    block_name: str = ""
    """With `pages`, the only block that is wanted; without, the block that this config was made of."""
    always_array: bool = False
    """`-o -` was given."""
    written: Mapping[str, Any] = field(default_factory=dict)
    """The top-level object as it was typed, merged into its bases, with its `${NAME}` unexpanded."""
    params: Mapping[str, Any] = field(default_factory=dict)
    set_params: Mapping[str, Any] = field(default_factory=dict)
    """Those to which the run gave another value than the default."""
    bases: Sequence[str] = ()
    """The files that it extends."""
    top: Location = TOP
    """Its children know which of those files wrote them."""
    problems: list[Problem] = field(default_factory=list)
    """Faults that the parser went past, so that they can be reported together with the compiler's."""
    block_problems: list[Problem] = field(default_factory=list)
    """The same for the block. With any of these, the shape of the records is not known."""

    @property
    def name(self) -> str:
        return os.path.splitext(os.path.basename(self.path))[0] if self.path else "records"

    def of_block(self, name: str) -> "Config":
        """The config as it would be if that block of `pages` were its only one."""
        block = with_shared_keys(self.pages[name], self.block)
        return replace(
            self,
            block=block,
            pages={},
            block_name=name,
            writers=[writer_of_block(choice, name) for choice in self.writers],
            reader=block.reader or self.reader,
            result=block.result or self.result,
            settings=changed(self.settings, expect=block.expect or self.settings.expect),
        )
