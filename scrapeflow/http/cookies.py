"""The cookies that servers set, which go back to them byte for byte."""

from collections.abc import Iterable
from urllib.parse import quote, unquote

import aiohttp
from yarl import URL

# aiohttp would take any other for a further cookie, or drop the attributes after it.
_ATTRIBUTES = ("domain", "path", "expires", "max-age", "secure")


class Cookies:
    """aiohttp's jar decides which cookies a URL gets.

    It would drop a value's quotes and undo its escapes, so it is given names and values percent-encoded.
    """

    def __init__(self) -> None:
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)

    def store(self, set_cookie_headers: Iterable[str], url: URL) -> None:
        for header in set_cookie_headers:
            pair, *attributes = header.split(";")
            name, _, value = pair.partition("=")
            # The prefix keeps a cookie that is named "path" from being read as an attribute.
            encoded = f"_{_encoded(name)}={_encoded(value)}"
            known = [a for a in attributes if a.partition("=")[0].strip().lower() in _ATTRIBUTES]
            if name.strip() and "=" in pair:
                self._jar.update_cookies_from_headers([";".join([encoded, *known])], url)

    def for_url(self, url: URL) -> dict[str, str]:
        cookies = self._jar.filter_cookies(url)
        return {unquote(name[1:]): unquote(cookie.value) for name, cookie in cookies.items()}


def cookie_header(configured: str, stored: dict[str, str]) -> str:
    """The user's Cookie header, with the cookies that the server has set laid over it."""
    own = [pair.strip() for pair in configured.split(";") if pair.strip()]
    kept = [pair for pair in own if pair.partition("=")[0] not in stored]
    return "; ".join([*kept, *(f"{name}={value}" for name, value in stored.items())])


def _encoded(text: str) -> str:
    return quote(text.strip(" \t"), safe="", errors="surrogateescape")
