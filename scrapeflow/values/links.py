"""Finds the document that a link leads to, from a fetched page or a saved one."""

import os
import re
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import TREES
from scrapeflow.values.urls import resolve

_FETCHED_SCHEMES = ("http", "https", "file")
_scheme_of = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):").match
_looks_like_link = re.compile(r"(https?://|\.{0,2}/|\?)\S*|\S*\w(/\w|\.[a-z]{3,5}\b)\S*").fullmatch


def is_url(name: str) -> bool:
    return name[:8].lower().startswith(("http://", "https://"))


def spellings_in_urls(text: str) -> dict[str, str]:
    """The text as a browser escapes it in each part of a URL. Caches and ledgers refer to these by name."""
    kept = {"url": "'", "path": "'|", "query": "|{}^`\\"}
    return {
        part: quote(text, f"%/?:@!$&()*+,;=[]{own}", errors="surrogateescape") for part, own in kept.items()
    }


def route_in(url: str) -> str:
    """A fragment such as "#/shop/2", by which a script chooses what the page shows; or else nothing."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if len(fragment) > 1 and fragment[0] in "/!" else ""


def file_url(path: str) -> str:
    drive, rest = (
        os.fsencode(part.replace(os.sep, "/")) for part in os.path.splitdrive(os.path.abspath(path))
    )
    # On Windows, C:\a is file:///C:/a, and \\server\share\a is file://server/share/a.
    start = "file:" if drive.startswith(b"//") else "file:///" if drive else "file://"
    return start + quote(drive, "/:") + quote(rest)


def path_of(url: str) -> str:
    _, host, path, *_ = (unquote(part, errors="surrogateescape").replace("\0", "") for part in urlsplit(url))
    if os.sep == "/":
        return path
    path = re.sub("^/(?=[A-Za-z]:)", "", path) if host in ("", "localhost") else f"//{host}{path}"
    return path.replace("/", os.sep)


def on_one_drive(path: str, other: str) -> bool:
    """Always true outside Windows. There, a server's share counts as a drive."""
    return os.path.splitdrive(path)[0].lower() == os.path.splitdrive(other)[0].lower()


def address_of(page: Page) -> str:
    """Where the page really came from, whatever it or the config says about its base."""
    return page.document.url or file_url(page.document.path or page.document.source)


def link_in(element: Any) -> str | None:
    """An element's `href` or `src`, or else its text if that is a link, as in a sitemap's <loc>."""
    tree = TREES[type(element)]
    link = tree.attribute(element, "href") or tree.attribute(element, "src")
    if link is None and _looks_like_link(text := tree.text_content(element).strip()):
        return text
    if link is None and re.search(r"\shref=", tree.inner_html(element)):
        message = f"this <{tree.tag(element)}> has no href; make the path end at the link inside it"
        raise BadValue(message, "bad_link")
    return link


def target_of(link: str, page: Page) -> str | None:
    """The link's URL, without an anchor; None for "#top", "mailto:" and others that lead to no document."""
    if page.document.url and (route := route_in(link.strip())):
        return (target_of(link.partition("#")[0], page) or page.document.url.partition("#")[0]) + route
    link = link.strip().partition("#")[0]
    scheme = _scheme_of(link)
    if not link or (scheme and scheme[1].lower() not in _FETCHED_SCHEMES):
        return None
    if page.document.url or is_url(link):
        return resolve(link, page.base_url or page.document.url, page.query_encoding)
    return _from_saved_page(link, page)


def _from_saved_page(link: str, page: Page) -> str:
    """The file that was saved with the page or, failing that, the page's own site."""
    if link.startswith("//"):
        return resolve(link, page.base_url or "https://host/", page.query_encoding)
    own = address_of(page)
    base = page.root.base_url(own) if hasattr(page.root, "base_url") else own
    url = resolve(link, own if is_url(base) else base)
    own_path, path, query = path_of(own), path_of(url), urlsplit(url).query
    if link.startswith("/") or base != own:
        # "/item/7" starts at the saved site's root, which is some folder above the page.
        drive, inner = os.path.splitdrive(own_path)
        parts = inner.split(os.sep)
        folders = [drive + os.sep.join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]
        stem = re.sub("^[A-Za-z]:", "", path_of(f"file://{urlsplit(url).path}"))
    elif on_one_drive(path, own_path):
        folders, stem = [""], path
    else:
        # Even to look for a file on a stranger's server would send it the user's Windows login.
        raise BadValue("a link leads to no other drive or server", "local_file", value=link)
    # Windows allows no "?" in a name, so Wget writes "@" there.
    mark = "?" if os.sep == "/" else "@"
    names = [f"{stem}{mark}{spelling}" for spelling in (query, unquote(query)) if query]
    names += [f"{name}.html" for name in names]
    names += [stem, f"{stem}.html", f"{stem.rstrip(os.sep)}{os.sep}index.html"]
    for folder in folders:
        for name in names:
            if os.path.isfile(folder + name):
                return file_url(folder + name)
    return (
        resolve(link, page.base_url, page.query_encoding) if page.base_url else file_url(folders[-1] + stem)
    )
