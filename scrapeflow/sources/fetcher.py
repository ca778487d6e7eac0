"""The one way to a document behind a URL or a link."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Self

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.http.access import Access
from scrapeflow.sources.saved_pages import SavedPages

if TYPE_CHECKING:
    from scrapeflow.http.background import BackgroundClient


class Fetcher:
    """The HTTP client is imported, and its thread started, by the first request that needs it."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._saved = SavedPages(access.named, access.response_bytes)
        self._client: BackgroundClient | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def fetch(self, request: Request, *, is_login: bool = False) -> Document:
        """The document, or BadValue."""
        document = self.submit(request, is_login=is_login).result()
        if document.fault:
            raise document.fault
        return document

    def submit(self, request: Request, *, is_login: bool = False) -> Future[Document]:
        """A failure gives a Document with a `fault`. A login skips robots.txt and the cache."""
        if not request.url.startswith("file:"):
            return self._http().submit(request, is_login)
        done: Future[Document] = Future()
        store = self._access.downloads if request.download is not None else None
        done.set_result(self._saved.copy(request, store) if store else self._saved.read(request))
        return done

    def refusal(self, request: Request) -> BadValue | None:
        """Why a link is not allowed, as far as that can be told without asking for it."""
        if request.url.startswith("file:"):
            return self._saved.refusal(request)
        return self._http().refusal(request)

    def host_refusal(self, request: Request) -> BadValue | None:
        """As far as the URL alone tells, so that nothing is waited for."""
        return self._http().host_refusal(request)

    def _http(self) -> "BackgroundClient":
        if self._client is None:
            from scrapeflow.http.background import BackgroundClient

            self._client = BackgroundClient(self._access)
        return self._client
