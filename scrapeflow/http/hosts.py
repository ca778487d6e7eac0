"""Parses URLs for the client, and checks the hosts that links lead to."""

import re
from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from yarl import URL

from scrapeflow.core.errors import BadValue
from scrapeflow.values.urls import resolve

_has_odd_character = re.compile(r"[^\w/?:@!$&()*+,;=.~#-]", re.ASCII).search


def with_bytes_escaped(link: str) -> str:
    """A header or an argument may hold bytes that are not UTF-8; a browser sends them on as they are."""
    return re.sub("[\udc80-\udcff]+", lambda run: quote(run[0], errors="surrogateescape"), link)


def parse_url(text: str) -> URL:
    """The URL as a browser would send it: odd characters are escaped, and escapes stay as they are."""
    try:
        url = URL(text).with_fragment(None)
        if url.scheme == "file":
            raise BadValue("a remote page can't lead to a local file", "local_file")
        if url.scheme not in ("http", "https") or not url.raw_host or not url.port:
            raise ValueError("it needs http:// or https:// and a host")
        parts = urlsplit(resolve(with_bytes_escaped(text))) if _has_odd_character(text) else None
    except BadValue:
        raise
    except ValueError as error:
        raise BadValue(f"it is no URL: {error}", "bad_url") from None
    if parts is None:
        return url
    # yarl would turn "%3A" into ":" and "[" into "%5B", which breaks signed URLs.
    path, query = parts[2:4]
    return URL(f"{url.scheme}://{url.raw_authority}{path}{'?' * bool(query)}{query}", encoded=True)


def _site(url: URL) -> tuple[str, int | None]:
    return (url.raw_host or "").rstrip(".").removeprefix("www."), None if url.is_default_port() else url.port


class AllowedHosts:
    def __init__(self, named: Iterable[URL], allow_hosts: Iterable[str]) -> None:
        self._sites = set(map(_site, named))
        self._allows_all = "*" in allow_hosts
        self._allowed = [
            (URL(f"http://{host.removeprefix('*.')}"), host.startswith("*."))
            for host in allow_hosts
            if host != "*"
        ]

    def check(self, url: URL, referrer: URL | None) -> None:
        """A page's own site is allowed, since a start URL may have redirected to it."""
        site = _site(url)
        if site in self._sites or self._allows_all or (referrer and site == _site(referrer)):
            return
        for allowed, with_subdomains in self._allowed:
            name = _site(allowed)[0]
            if site[0] == name or (with_subdomains and site[0].endswith(f".{name}")):
                if allowed.explicit_port in (None, url.port):
                    return
        host = url.host_port_subcomponent
        raise BadValue(
            f"{host} is not a start host", "other_host", advice='to go there, add it to "http": "allow_hosts"'
        )
