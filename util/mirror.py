"""Saves a site's pages into a folder, with the links between them made relative, for offline imports.

    util/run python -m util.mirror https://example.com/shop/ saved/ [--max-requests N]

It takes the pages in and below the URL's own folder, under the same rules as a crawl.
"""

import os
import re
import sys
from argparse import ArgumentParser
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from scrapeflow.core.document import Document
from scrapeflow.core.media import reader_of
from scrapeflow.core.request import Request
from scrapeflow.crawl.frontier import CrawlRequest, Frontier, key_of
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.options import HttpOptions
from scrapeflow.markup.parse import parse_html
from scrapeflow.readers.html import HtmlPage
from scrapeflow.sources.fetcher import Fetcher
from scrapeflow.values.links import target_of
from scrapeflow.values.urls import resolve

_FETCHED_AHEAD = 32
_LINKS = "a[href], area[href], link[rel~=next][href], img[src], iframe[src]"


def file_for(url: str, is_html: bool) -> str:
    """A name inside the folder, whatever the URL. Where it had to change, a digest keeps it unique."""
    _, _, path, query, _ = urlsplit(url)
    own = unquote(path).lstrip("/") + ("index.html" if path.endswith("/") or not path else "")
    parts = [re.sub(r"^\.|^$|[^\w.-]", "_", part)[:120] for part in own.split("/")]
    stem, suffix = os.path.splitext(name := "/".join(parts))
    if name == own and not query and suffix and (suffix in (".html", ".htm") or not is_html):
        return name
    return f"{stem}-{sha256(url.encode()).hexdigest()[:8]}{'.html' if is_html else suffix}"


def _page(document: Document) -> HtmlPage:
    root = parse_html(document.content, document.encoding)
    return HtmlPage(document, [root], root)


def _links(page: HtmlPage) -> list[tuple[Any, str, str]]:
    """Each link's element, attribute and URL."""
    named = [(e, "src" if e.tag in ("img", "iframe") else "href") for e in page.root.select(_LINKS)]
    return [(e, name, url) for e, name in named if (url := _target(e.attr(name), page))]


def _target(link: str, page: HtmlPage) -> str | None:
    try:
        return target_of(link, page)
    except ValueError:
        return None


def download(
    fetcher: Fetcher, start: str, folder: Path, most: int
) -> tuple[dict[int, str], list[Document], int]:
    """The file of each request by its key, the HTML pages without their content, and how many are missing."""
    frontier, within = Frontier(), ""
    frontier.add([CrawlRequest(Request(start))])
    files: dict[int, str] = {}
    pages, missing, left_out = [], 0, 0
    for asked, document in frontier.fetch_in_order(fetcher.submit, _FETCHED_AHEAD):
        if document.fault:
            print(f"{document.source}: {document.fault.message}", file=sys.stderr)
            missing += asked.request.referrer is None or document.fault.code not in REFUSALS
            continue
        url, is_html = document.url or "", reader_of(document) == "html"
        within = within or resolve(".", url)
        is_new = _key(url) not in files
        files[asked.key] = name = files.setdefault(_key(url), file_for(url, is_html))
        if not is_new:
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        assert isinstance(document.content, bytes)
        (folder / name).write_bytes(document.content)
        if is_html:
            links = _links(_page(document))
            wanted = [link for element, _, link in links if link.startswith(within) or element.tag == "img"]
            frontier.add(CrawlRequest(Request(link, referrer=url)) for link in wanted)
            while len(frontier.seen) - left_out > most and frontier.queue:
                frontier.queue.pop()
                left_out += 1
            document.content = b""
            pages.append(document)
    return files, pages, missing + left_out


def _key(url: str) -> int:
    return key_of(Request(url))


def relink(document: Document, files: dict[int, str], folder: Path) -> None:
    own = files[_key(document.url or "")]
    document.content = (folder / own).read_bytes()
    page = _page(document)
    for element, name, url in _links(page):
        file = files.get(_key(url))
        relative = file and quote(os.path.relpath(file, os.path.dirname(own) or "."))
        element.attrs[name] = (relative or url) + "".join(element.attr(name).partition("#")[1:])
    for base in page.root.select("base"):
        base.extract()
    # The byte-order mark outranks whatever encoding the page declares.
    (folder / own).write_text(page.root.html, encoding="utf-8-sig")
    document.content = b""


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("mirror", description=__doc__.splitlines()[0])
    parser.add_argument("url")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-requests", type=int, default=10_000, metavar="N", help="default: 10000")
    parser.add_argument("--delay", type=float, default=0, metavar="SECONDS", help="between requests")
    options = parser.parse_args(arguments)
    with Fetcher(Access([options.url], HttpOptions(delay=options.delay))) as fetcher:
        files, pages, missing = download(fetcher, options.url, options.folder, options.max_requests)
    for page in pages:
        relink(page, files, options.folder)
    print(f"{len(set(files.values()))} files saved, {missing} failed or left out", file=sys.stderr)
    if not files:
        return 1
    print(options.folder / files[_key(options.url)])
    return 3 if missing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
