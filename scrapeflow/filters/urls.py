"""Filters on links."""

from urllib.parse import unquote, urlsplit

from scrapeflow.core.document import Page
from scrapeflow.core.filter import Filter, maps
from scrapeflow.values.urls import resolve


class AbsoluteUrl(Filter):
    """The link resolved against `base`, or else the page's `<base>`, its address or `base_url`."""

    needs_page = True

    def __init__(self, base: str | None = None) -> None:
        if base is not None and not all(urlsplit(base)[:2]):
            raise ValueError('the base is a whole address, such as "https://example.com/shop/"')
        self._base = base

    def apply(self, link: str, page: Page) -> str:
        return resolve(link, self._base or page.base_url, page.query_encoding)


def url_path_and_query(link: str) -> str:
    """The link without its scheme, host and fragment."""
    parts = urlsplit(link.strip())
    return (parts.path or "/" * bool(parts.netloc)) + (f"?{parts.query}" if parts.query else "")


def basename(link: str) -> str:
    """The last part of a link's or a file's path, without its query, and with `%20` decoded."""
    return unquote(urlsplit(link.strip()).path.rstrip("/").rpartition("/")[2])


FILTERS = {
    "absolute_url": AbsoluteUrl,
    "url_path_and_query": maps(url_path_and_query),
    "basename": maps(basename),
}
