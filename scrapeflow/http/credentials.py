"""Configured headers, cookies and passwords, and the origins that they stay with."""

from base64 import b64encode
from collections.abc import Iterable

from yarl import URL

from scrapeflow.http.options import HttpOptions

Origin = tuple[str, str | None, int | None]


def origin_of(url: URL) -> Origin:
    return url.scheme, url.raw_host, url.port


def trusted_origins(url: URL) -> list[Origin]:
    """The origins that may have what was meant for this one: itself, and the same host over TLS."""
    own = origin_of(url)
    return [own, ("https", url.raw_host, 443)] if url.is_default_port() else [own]


def _basic(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


class Credentials:
    def __init__(self, named: Iterable[URL], options: HttpOptions) -> None:
        self._cookies = options.cookies
        common = {name.title(): value for name, value in options.headers.items()}
        if isinstance(auth := options.auth, dict):
            is_bearer = "bearer" in auth
            common["Authorization"] = f"Bearer {auth['bearer'].strip()}" if is_bearer else _basic(**auth)
        self._headers: dict[Origin, dict[str, str]] = {}
        for url in named:
            for origin in trusted_origins(url):
                headers = self._headers.setdefault(origin, dict(common))
                if url.user is not None or url.password is not None:
                    headers["Authorization"] = _basic(url.user or "", url.password or "")

    def headers_for(self, url: URL) -> dict[str, str]:
        return self._headers.get(origin_of(url), {})

    def cookies_for(self, url: URL) -> dict[str, str]:
        return self._cookies if origin_of(url) in self._headers else {}
