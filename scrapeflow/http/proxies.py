"""Which proxy a request goes through, and the connections to each."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, cycle, repeat
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from scrapeflow.http.resolver import PublicResolver

_LONGEST_HEADER = 1 << 16
_MOST_HEADERS = 1000
_SOCKS_PORT = 1080


class SocksError(OSError):
    """No connection was made, so the request has not been sent."""


class Proxies:
    def __init__(
        self, configured: str | list[str] | None, resolver: PublicResolver, tls: ssl.SSLContext | bool
    ) -> None:
        self._configured = [configured] if isinstance(configured, str) else configured
        self._of_environment, self._resolver, self._tls = getproxies(), resolver, tls
        self._turns = count()
        self._sessions: dict[str, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def for_tries(self, url: URL) -> Iterator[str]:
        """The proxy for each try of a request, or "" for none. No try has the proxy of the one before."""
        if self._configured:
            first = next(self._turns) % len(self._configured)
            return cycle(self._configured[first:] + self._configured[:first])
        host, proxy = url.raw_host or "", self._of_environment.get(url.scheme)
        if not proxy or host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host):
            return repeat("")
        return repeat(proxy if "://" in proxy else f"http://{proxy}")

    def session(self, proxy: str) -> aiohttp.ClientSession:
        if proxy not in self._sessions:
            is_socks = _is_socks(proxy)
            self._sessions[proxy] = aiohttp.ClientSession(
                connector=self._socks_connector(URL(proxy))
                if is_socks
                else aiohttp.TCPConnector(resolver=self._resolver, limit=0, ssl=self._tls),
                proxy=None if is_socks else proxy or None,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_line_size=_LONGEST_HEADER,
                max_field_size=_LONGEST_HEADER,
                max_headers=_MOST_HEADERS,
                auto_decompress=False,
            )
        return self._sessions[proxy]

    def _socks_connector(self, proxy: URL) -> aiohttp.TCPConnector:
        from aiohttp_socks import ProxyConnector

        host, port = proxy.raw_host or "", proxy.port or _SOCKS_PORT
        # The proxy resolves the names, as an HTTP proxy does.
        return ProxyConnector(
            host=host,
            port=port,
            username=proxy.user,
            password=proxy.password,
            rdns=True,
            limit=0,
            ssl=self._tls,
        )


def _is_socks(proxy: str) -> bool:
    return proxy.lower().startswith("socks5")


@contextmanager
def socks_errors(proxy: str) -> Iterator[None]:
    """Those of aiohttp-socks are no errors of aiohttp's, and not all of them name the proxy."""
    try:
        yield
    except Exception as error:
        is_own = type(error).__module__.startswith(("aiohttp_socks", "python_socks"))
        if _is_socks(proxy) and (is_own or isinstance(error, EOFError)):
            raise SocksError(f"the proxy {URL(proxy).with_user(None)} failed: {error}") from None
        raise
