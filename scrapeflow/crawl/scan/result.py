"""What a scan finds in a page."""

from dataclasses import dataclass, field
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.request import Request
from scrapeflow.crawl.scan.json_keys import JsonKeys
from scrapeflow.crawl.scan.missed_links import PageSummary
from scrapeflow.plan.plan import Plan


@dataclass
class Scan:
    count: int = 0
    """How many records the page has."""
    records: int = 0
    """A digest of the records as the page spells them."""
    values: int = 0
    """A digest of what the fields' paths find for the first record, which may lie outside it."""
    reads_address: bool = False
    """Whether a field holds the page's address, so that equal rows make different records."""
    is_whole_page: bool = False
    """Whether the page is itself the record."""
    is_blank: bool = False
    """Whether it has one record, in which no field finds anything."""
    is_bare_text: bool = False
    """Whether it has one record, which is markup around a single text, as a placeholder is."""
    has_end_text: bool = False
    has_next_match: bool = False
    """Whether `next` finds anything, if only a link that leads nowhere."""
    missed_link: str | None = None
    """On a start page where `next` finds nothing, a link that leads to a second page."""
    possible_links: dict[str, str] = field(default_factory=dict)
    """Where `next` finds nothing, the URLs that may be the next page's, and their links' texts."""
    possible_cursors: list[Any] = field(default_factory=list)
    summary: PageSummary | None = None
    """Of a page with either of those, and of the probes that follow them."""
    links: list[Request] = field(default_factory=list)
    rel_next: set[str] = field(default_factory=set)
    """The URLs of the links that have `rel="next"`."""
    disabled: set[str] = field(default_factory=set)
    """The URLs of the links that are marked as disabled, unless another link has the same."""
    script: str | None = None
    """What a match of `next` runs in place of leading to a page."""
    cursor: Any = None
    json_keys: JsonKeys | None = None
    repaired: Any = None
    """The Document's, so that the workers need not run the reader's repairs again."""
    has_links: bool = False
    """In a crawl of a whole site, whether it has any, also to pages that the rules leave out."""
    content: int = 0
    """In a crawl of a whole site, a digest of the page's bytes."""
    targets: dict[int, str] = field(default_factory=dict)
    """In a crawl of a whole site, the URLs that the page leads to, by their keys in the frontier."""
    has_empty_list: bool = False
    """Whether it is JSON that has the list for its records, with none in it."""

    @property
    def has_records(self) -> bool:
        return self.count > 0 and not self.is_blank and not self.has_end_text

    def keep_repairs(self, document: Document, plan: Plan) -> None:
        # A tree loses its line numbers on the way to another process.
        self.repaired = None if "line" in plan.variables else document.repaired
