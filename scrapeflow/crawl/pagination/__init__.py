"""The ways from one page to the next. A new one subclasses Paginator, and is chosen here."""

from scrapeflow.config.blocks import Paging
from scrapeflow.crawl.pagination.base import Paginator
from scrapeflow.crawl.pagination.count import CountPaginator
from scrapeflow.crawl.pagination.cursor import CursorPaginator
from scrapeflow.crawl.pagination.link import LinkPaginator


def paginator_for(paging: Paging | None) -> type[Paginator]:
    """`paging` is `next` written as an object; None if `next` is a path, or absent."""
    return {"count": CountPaginator, "cursor": CursorPaginator}[paging.kind] if paging else LinkPaginator
