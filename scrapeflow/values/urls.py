"""Resolves links as browsers do, by the WHATWG URL standard."""

import re
from functools import lru_cache
from urllib.parse import quote_from_bytes

from scrapeflow.core.errors import BadValue

_has_scheme = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:").match
# A relative link with no dot segment and nothing to escape.
_is_simple = re.compile(
    r"(?ai)(?!.*%2e)/?[\w-][\w%~+=&,@-]*(?:[./][\w%~+=&,@-]+)*/?(?:\?[!$%&(-;=?-~]+)?"
).fullmatch
_SPACES_AND_CONTROLS = "".join(map(chr, range(33)))


def resolve(link: str, base: str | None = None, encoding: str | None = None) -> str:
    """The absolute URL of a link, as a browser would request it.

    `encoding` is the Python codec of the page that holds the link. The query is escaped in it, and the
    rest of the URL in UTF-8.
    """
    try:
        # Most links need none of the parser's rules, and joining them takes a fifth of its time.
        if base and _is_simple(link):
            return _origin_and_folder(base)[link[0] != "/"] + link
        return _parse(link.strip().strip(_SPACES_AND_CONTROLS), base, encoding)
    except ValueError:
        if _has_scheme(link.strip()) or (base and _has_scheme(base)):
            raise BadValue("the link is not a valid URL", "bad_url", value=link) from None
        message, advice = "the link is relative and the page has no address", 'set the reader\'s "base_url"'
        raise BadValue(message, "no_base_url", value=link, advice=advice) from None


def resolve_if_possible(link: str, base: str | None, encoding: str | None = None) -> str:
    """For a link that is only part of a value: with no base, or if it is malformed, it stays as written."""
    try:
        return resolve(link, base, encoding) if base else link
    except BadValue:
        return link


@lru_cache(1024)
def _origin_and_folder(base: str) -> tuple[str, str]:
    return _parse("/", base)[:-1], _parse("x", base)[:-1]


def _parse(link: str, base: str | None, encoding: str | None = None) -> str:
    from ada_url import join_url, normalize_url

    if encoding and not link.isascii() and not encoding.startswith("utf"):
        link = re.sub(r"^([^?#]*\?)([^#]*)", lambda parts: parts[1] + _escape(parts[2], encoding), link)
    return join_url(base, link) if base and _has_scheme(base) else normalize_url(link)


def _escape(query: str, encoding: str) -> str:
    """Escapes what isn't ASCII. A character that the encoding lacks is sent as `&#1234;`, escaped."""
    return re.sub(
        r"[^\0-\x7f]+", lambda run: quote_from_bytes(run[0].encode(encoding, "xmlcharrefreplace"), ""), query
    )
