"""Responses on disk.

An entry is a file named by the digest of its request: a line of JSON, `{"format": 1, "url", "status",
"headers", "fetched"}` or `{"format": 1, "code", "message"}` for a fault, and then the body. The "views" of
a rendered page are listed in that line as `[size, url, content type, origin]`, and follow its body. Entries
of release 0.1.0 lack "fetched".
"""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from scrapeflow.core.document import View
from scrapeflow.core.errors import BadValue, RunError
from scrapeflow.core.request import Request
from scrapeflow.http.access import Access
from scrapeflow.http.masking import Mask
from scrapeflow.http.response import Response, fetch_time

_FORMAT = 1
_DEFAULT_FOLDER = ".scrapeflow-cache"


class Cache:
    def __init__(self, access: Access) -> None:
        http = access.http
        self._folder = os.path.expanduser(http.cache) if isinstance(http.cache, str) else _DEFAULT_FOLDER
        self._mask, self._is_dry_run = Mask(access.variables), access.is_dry_run
        self._identity = [access.identity, http.headers, http.cookies, http.auth, http.user_agent]

    def _path(self, request: Request) -> str:
        identity = [*self._identity, request.render or False]
        asked = json.dumps([request.method, request.url, request.headers, identity], sort_keys=True)
        digest = sha256(asked.encode() + (request.body or b"")).hexdigest()
        return os.path.join(self._folder, digest[:2], digest[2:40])

    def load(self, request: Request) -> Response | BadValue | None:
        """None also for an entry that is damaged or of a later format: it is fetched again."""
        paths = (self._path(replace(request, url=url)) for url in _spellings(request.url))
        try:
            with open(next(filter(os.path.exists, paths), ""), "rb") as file:
                line, body = file.readline(), self._mask.restore(file.read())
            head = json.loads(line, object_hook=lambda texts: _each_text(texts, self._mask.restore_text))
            if head["format"] != _FORMAT:
                return None
            if "code" in head:
                return BadValue(head["message"], head["code"])
            views, end = [], head["size"]
            for size, url, *rest in head.get("views", ()):
                views.append(View(body[end : (end := end + size)], self._mask.restore_text(url), *rest))
            response = Response(head["url"], head["status"], head["headers"], body[: head["size"]])
            response.fetched = fetch_time(head.get("fetched"), response.headers)
            return replace(response, views=tuple(views)) if len(body) == end else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def store(self, request: Request, answer: Response | BadValue) -> None:
        if self._is_dry_run:
            return
        head: dict[str, Any]
        if isinstance(answer, BadValue):
            head, body = {"code": answer.code, "message": answer.message}, b""
        else:
            kept = {name: value for name, value in answer.headers.items() if name != "set-cookie"}
            headers, body = _each_text(kept, self._mask.hide_text), answer.body
            head = {"url": answer.url, "status": answer.status, "headers": headers, "size": len(body)}
            head["fetched"] = datetime.now(UTC).isoformat(timespec="seconds")
            if views := answer.views:
                head["views"] = [(len(v.content), self._mask.hide_text(v.url), *v[2:]) for v in views]
                body += b"".join(view.content for view in views)
        path = self._path(request)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), prefix=".", delete=False) as file:
                file.write(json.dumps({"format": _FORMAT, **_each_text(head, self._mask.hide_text)}).encode())
                file.write(b"\n" + self._mask.hide(body))
            os.replace(file.name, path)
        except OSError as error:
            raise RunError(f"can't write to the cache {self._folder}: {error.strerror}") from None


def _spellings(url: str) -> Iterator[str]:
    """Release 0.1.0 named an entry by its link as the page had it, before a browser's escapes."""
    yield url
    yield re.sub(r"(?:%(?:2[027]|3[CE]|5E|60|7[BD]|[89A-F][0-9A-F]))+", lambda run: unquote(run[0]), url)
    yield re.sub(r"(?:%[89A-F][0-9A-F])+", lambda run: unquote(run[0]), url)
    yield re.sub(r"^(\w+://[^/]+)/(?=\?|$)", r"\1", url)


def _each_text(values: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    return {key: change(value) if isinstance(value, str) else value for key, value in values.items()}


def validators(headers: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """The headers that let a server answer 304 instead of sending this again."""
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    return tuple((asking, headers[name]) for name, asking in names.items() if name in headers)
