"""The requests for the first page of a listing, and for its pages by number or cursor."""

import json
import mimetypes
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote_plus

from scrapeflow.core.errors import ConfigError
from scrapeflow.core.request import Request, Upload
from scrapeflow.http.options import HttpOptions
from scrapeflow.values.links import route_in


class PageRequests:
    """Sets the paging parameter where the first request has it: in the URL, a form or a JSON body."""

    def __init__(self, param: str, body: Any) -> None:
        self._param, self._body = param, body

    def given_value(self, url: str) -> Any:
        """The paging parameter as the URL or the body has it, if at all."""
        value = _in_query(url.partition("#")[0].partition("?")[2], self._param)
        if value is not None:
            return value
        find = _in_query if isinstance(self._body, str) else _in_object
        return find(self._body, self._param)

    def request(self, url: str, value: Any) -> Request:
        # The client keeps a URL's password for its origin, so it need not travel with each request.
        route = route_in(url)
        url, body = re.sub(r"(?<=://)[^/?#]*@", "", url.partition("#")[0], count=1), self._body
        if value is not None:
            address, _, query = url.partition("?")
            is_in_url = _in_query(query, self._param) is not None
            if not is_in_url and isinstance(body, dict):
                body = _with_in_object(body, self._param, value)
            elif not is_in_url and isinstance(body, str) and _in_query(body, self._param) is not None:
                body = _with_in_query(body, self._param, value)
            else:
                url = f"{address}?{_with_in_query(query, self._param, value)}"
        return self._request(url + route, body)

    def _request(self, url: str, body: Any) -> Request:
        raise NotImplementedError


class FollowedRequests(PageRequests):
    """For the pages of the listing behind a link."""

    def __init__(self, first: Request, param: str) -> None:
        self._first, body = first, None
        kind = next((value for name, value in first.headers if name.lower() == "content-type"), "")
        if first.body is not None and "multipart" not in kind:
            body = first.body.decode(errors="replace")
            with suppress(ValueError):
                body = json.loads(body)
        if isinstance(body, dict) and "." in param and _in_object(body, param) is None:
            body.setdefault(param.partition(".")[0], {})
        super().__init__(param, body)

    def _request(self, url: str, body: Any) -> Request:
        request = replace(self._first, url=url)
        if body is self._body:
            return request
        return request.with_body(body.encode()) if isinstance(body, str) else request.with_json(body)


class StartRequests(PageRequests):
    """For a start URL and its pages, as the config's `http` says."""

    def __init__(self, http: HttpOptions, param: str) -> None:
        self._http = http
        body: Any = http.data if http.json_body is None else http.json_body
        if http.multipart is not None:
            body = {name: _upload(name, value) for name, value in http.multipart.items()}
        super().__init__(param, body)

    def _request(self, url: str, body: Any) -> Request:
        typed = tuple(item for item in self._http.headers.items() if item[0].lower() == "content-type")
        request = Request(url, self._http.method or "GET", typed if body is not None else ())
        if self._http.json_body is not None:
            return request.with_json(body)
        if self._http.multipart is not None:
            return request.with_multipart(body)
        if isinstance(body, str):
            return request.with_body(body.encode())
        return request if body is None else request.with_form(body)


def _in_query(query: str, name: str) -> str | None:
    pairs = (pair.partition("=") for pair in query.split("&"))
    return next((unquote_plus(value) for key, _, value in pairs if key and unquote_plus(key) == name), None)


def _with_in_query(query: str, name: str, value: Any) -> str:
    """The other parameters keep their places and their spelling."""
    pairs, escaped = list(filter(None, query.split("&"))), quote(str(value), safe="")
    for position, pair in enumerate(pairs):
        if unquote_plus(key := pair.partition("=")[0]) == name:
            return "&".join([*pairs[:position], f"{key}={escaped}", *pairs[position + 1 :]])
    return "&".join([*pairs, f"{quote(name, safe='')}={escaped}"])


def _in_object(body: Any, name: str) -> Any:
    """A name such as "variables.after" leads into a nested object."""
    if not isinstance(body, Mapping):
        return None
    outer, dot, inner = name.partition(".")
    return body[name] if name in body else _in_object(body.get(outer), inner) if dot else None


def _with_in_object(body: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    outer, dot, inner = name.partition(".")
    if name not in body and dot and isinstance(body.get(outer), dict):
        return body | {outer: _with_in_object(body[outer], inner, value)}
    return body | {name: str(value) if isinstance(body.get(name), str) else value}


def _upload(name: str, value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if not isinstance(value.get("file"), str) or not value.keys() <= {"file", "filename", "type"}:
        raise ConfigError(f'http.multipart.{name}: an upload has "file", and may have "filename" and "type"')
    try:
        with open(value["file"], "rb") as file:
            filename = value.get("filename", os.path.basename(value["file"]))
            return Upload(file.read(), filename, value.get("type") or mimetypes.guess_type(filename)[0])
    except OSError as error:
        raise ConfigError(f"http.multipart.{name}: can't read {value['file']}: {error.strerror}") from None
