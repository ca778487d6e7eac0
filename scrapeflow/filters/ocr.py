"""The `ocr` filter: it finds the picture that a page names, and hands its bytes to the image reader."""

import base64
import os
import re
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from scrapeflow.core.deferred_fetch import fetched
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, Place
from scrapeflow.core.nodes import TREES
from scrapeflow.core.request import Request
from scrapeflow.core.shape import RawNode
from scrapeflow.values.links import address_of, target_of


class Ocr(Filter):
    """The text in the picture that an <img> or a link names. `folder` is a further place for pictures."""

    needs_page = True
    fetches = True

    def __init__(
        self, language: str = "eng", folder: str | None = None, layout: str | None = None, *, place: Place
    ) -> None:
        self._reader = place.setting.new_reader("image", {"language": language, "layout": layout})
        self._folder = folder
        self._most_bytes = place.setting.limits.document_bytes

    def apply(self, image: RawNode | str, page: Page) -> str | None:
        link = image.strip() if isinstance(image, str) else _link_of(image)
        if not link:
            return None
        try:
            return str(self._reader.load(Document(link, self._picture(link, page))).text)
        except BadValue as fault:
            fault.value = fault.value or link[:200]
            raise

    def _picture(self, link: str, page: Page) -> bytes | str:
        if link.lower().startswith("data:"):
            kind, _, payload = link.partition(",")
            content = unquote_to_bytes(payload)
            return base64.b64decode(content + b"==") if kind.lower().endswith(";base64") else content
        if page.document.url or re.match(r"(?i)//|(?!file:)[a-z][a-z0-9+.-]+:", link):
            if (url := target_of(link, page)) is None:
                raise BadValue("the link leads to no picture", "missing_image")
            return fetched(Request(url, referrer=address_of(page))).content
        return self._read(
            self._local_file(unquote(urlsplit(link).path).replace("\\", "/"), page.document.path)
        )

    def _read(self, path: str) -> bytes:
        if os.path.getsize(path) > self._most_bytes:
            message = f"the picture is larger than {self._most_bytes} bytes"
            raise BadValue(f'{message}; raise "document_bytes" in the top-level "limits"', "too_large")
        with open(path, "rb") as file:
            return file.read()

    def _local_file(self, name: str, page_file: str | None) -> str:
        """The file, with links resolved, if it lies in the page's folder or the configured one."""
        beside = None if page_file is None else os.path.dirname(page_file)
        folders = [os.path.realpath(folder) for folder in (beside, self._folder) if folder is not None]
        if not folders:
            raise BadValue('the page is not a file, so set the "folder" of its pictures', "missing_image")
        candidates = [os.path.join(folder, name) for folder in folders]
        if self._folder is not None:
            # A link from the site's root.
            candidates.append(os.path.join(folders[-1], name.lstrip("/")))
        allowed = [
            path
            for path in map(os.path.realpath, candidates)
            if any(os.path.commonpath([folder, path]) == folder for folder in folders)
        ]
        if not allowed:
            message = 'the picture lies outside the page\'s folder; allow its own with {"ocr": {"folder": …}}'
            raise BadValue(message, "outside_folder")
        for path in allowed:
            if os.path.isfile(path):
                return path
        raise BadValue(f"there is no file {os.path.relpath(allowed[0])}", "missing_image")


def _link_of(image: RawNode) -> str:
    tree = TREES[type(image)]
    # Where both are set, `src` is the placeholder that a script would replace.
    links = [tree.attribute(image, name) for name in ("data-src", "src", "href")]
    if links == [None] * 3:
        raise BadValue(
            'the element has no "src" or "data-src"; make the path end at the <img>', "missing_image"
        )
    return next((link.strip() for link in links if link and link.strip()), "")


FILTERS = {"ocr": Ocr}
