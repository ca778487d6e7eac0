"""The `download` filter. It asks the run for the file, as workers do no network I/O."""

from scrapeflow.core.deferred_fetch import fetched
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter
from scrapeflow.core.nodes import plain
from scrapeflow.core.request import Request
from scrapeflow.core.shape import RawNode
from scrapeflow.values.links import address_of, link_in, target_of


class Download(Filter):
    """Saves the file behind a link or an element in `folder`, and gives its path."""

    needs_page = True
    fetches = True

    def __init__(self, folder: str) -> None:
        if not folder.strip():
            raise ValueError('name a folder, as in {"download": "files"}')
        self._folder = str(folder)

    def apply(self, value: RawNode | str, page: Page) -> str | None:
        link = value if isinstance(value, str) else link_in(value)
        if not (link or "").strip() and (link is not None or not plain(value)):
            return None
        if link is None or (url := target_of(link, page)) is None:
            raise BadValue("it is no link to a file", "bad_link", value=(link or str(plain(value)))[:200])
        return fetched(Request(url, referrer=address_of(page), download=self._folder)).path


FILTERS = {"download": Download}
