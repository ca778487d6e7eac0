"""Saves a site's pages into a folder, with the links between them made relative, for offline imports.

    util/run python -m util.mirror https://example.com/shop/ saved/ [--max-requests N]

It takes the pages in and below the URL's own folder, under the same rules as a crawl.
"""

import os
import re
import sys
from argparse import ArgumentParser
from collections import deque
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from scrapeflow.core.document import Document
from scrapeflow.core.media import reader_of
from scrapeflow.core.request import Request
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.options import HttpOptions
from scrapeflow.markup.parse import parse_html
from scrapeflow.readers.html import HtmlPage
from scrapeflow.sources.fetcher import Fetcher
from scrapeflow.values.links import target_of

_BATCH = 32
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
) -> tuple[dict[str, str], list[Document], int]:
    """The file of each URL, the HTML pages without their content, and the number of failures."""
    queue, seen, within = deque([Request(start)]), {start}, ""
    files: dict[str, str] = {}
    pages, failures = [], 0
    while queue and most > 0:
        batch = [queue.popleft() for _ in range(min(_BATCH, len(queue), most))]
        most -= len(batch)
        for request, future in [(request, fetcher.submit(request)) for request in batch]:
            document = future.result()
            if document.fault:
                print(f"{document.source}: {document.fault.message}", file=sys.stderr)
                failures += request.referrer is None or document.fault.code not in REFUSALS
                continue
            url, is_html = document.url or "", reader_of(document) == "html"
            within = within or urljoin(url, ".")
            is_new = url not in files
            files[url] = files[request.url] = file_for(url, is_html)
            if not is_new:
                continue
            (folder / files[url]).parent.mkdir(parents=True, exist_ok=True)
            assert isinstance(document.content, bytes)
            (folder / files[url]).write_bytes(document.content)
            for element, _, link in _links(_page(document)) if is_html else ():
                if link not in seen and (link.startswith(within) or element.tag == "img"):
                    seen.add(link)
                    queue.append(Request(link, referrer=url))
            document.content = b""
            pages += [document] * is_html
    return files, pages, failures + len(queue)


def relink(document: Document, files: dict[str, str], folder: Path) -> None:
    own = files[document.url or ""]
    document.content = (folder / own).read_bytes()
    page = _page(document)
    for element, name, url in _links(page):
        relative = url in files and quote(os.path.relpath(files[url], os.path.dirname(own) or "."))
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
    print(options.folder / files[options.url])
    return 3 if missing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
