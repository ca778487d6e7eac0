"""Filters on links."""

from urllib.parse import quote, unquote, urlsplit

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, maps
from scrapeflow.core.nodes import plain
from scrapeflow.core.shape import RawNode
from scrapeflow.values.links import link_in
from scrapeflow.values.urls import resolve


class AbsoluteUrl(Filter):
    """A link, or an element's, resolved against `base` or the page's `<base>`, address or `base_url`."""

    needs_page = True

    def __init__(self, base: str | None = None) -> None:
        if base is not None and not all(urlsplit(base)[:2]):
            raise ValueError('the base is a whole address, such as "https://example.com/shop/"')
        self._base = base

    def apply(self, value: RawNode | str, page: Page) -> str | None:
        link = value if isinstance(value, str) else link_in(value)
        if link is None and plain(value):
            message = 'the element has no "href" or "src"; if its text is the link, put innerText first'
            raise BadValue(message, "bad_link")
        if not link or link.isspace():
            return None
        return resolve(link, self._base or page.base_url, page.query_encoding)


def url_encode(text: str) -> str:
    """The text escaped for one part of a URL: `R&D` gives `R%26D`."""
    return quote(text, safe="")


def url_path_and_query(link: str) -> str:
    """The link without its scheme, host and fragment."""
    parts = urlsplit(link.strip())
    return (parts.path or "/" * bool(parts.netloc)) + (f"?{parts.query}" if parts.query else "")


def basename(link: str) -> str:
    """The last part of a link's or a file's path, without its query, and with `%20` decoded."""
    return unquote(urlsplit(link.strip()).path.rstrip("/").rpartition("/")[2])


FILTERS = {
    "absolute_url": AbsoluteUrl,
    "url_encode": maps(url_encode),
    "url_path_and_query": maps(url_path_and_query),
    "basename": maps(basename),
}
