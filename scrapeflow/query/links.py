"""From what -f selects to requests."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scrapeflow.core.errors import BadValue, did_you_mean
from scrapeflow.core.request import Request
from scrapeflow.markup.forms import submit_form
from scrapeflow.plan.link_requests import request_for
from scrapeflow.query.options import MODIFIERS
from scrapeflow.query.output.values import as_data, as_text
from scrapeflow.query.page_state import PageState
from scrapeflow.query.reading import Parsing
from scrapeflow.query.requests import Headers, headers_from, with_method
from scrapeflow.xquery.items import Form, Items

_KEYS = ("url", "method", "post", "form", "header", "headers", "input-format")
_FOR_ANY_HOST = ("User-Agent", "Accept", "Accept-Language")


class Link(NamedTuple):
    request: Request
    parsing: Parsing


class _FilledForm(dict[str, str]):
    """A form's request as a map. Its body may be no UTF-8, so the request itself comes along."""

    request: Request


def flattened(items: Items) -> Iterator[Any]:
    for item in items:
        yield from flattened(item) if type(item) is list else [item]


def link_of(item: Any, state: PageState, parsing: Parsing) -> Link | None:
    """None for what leads to no document, such as "mailto:"."""
    if type(item) is _FilledForm:
        return _link(item.request, state, parsing)
    options = item if isinstance(item, dict) else {"url": item}
    for key in options.keys() - _KEYS:
        raise BadValue(f'a request has no "{key}"{did_you_mean(key, _KEYS)}', "bad_link")
    if "url" not in options:
        raise BadValue('a request needs a "url"', "bad_link")
    target = options["url"]
    request = request_for(str(target) if type(target) is int else target, state.page)
    if request is None:
        return None
    given = as_data({key: value for key, value in options.items() if key != "url"}, "text")
    if (chosen := given.get("input-format", parsing.format)) not in MODIFIERS["input-format"].choices.split():
        raise BadValue(f'the "input-format" {chosen} is unknown', "bad_link")
    return _link(_with_options(request, given), state, parsing._replace(format=chosen))


def _link(request: Request, state: PageState, parsing: Parsing) -> Link:
    headers = (*inherited_headers(state, request.url), *request.headers)
    return Link(replace(request, headers=headers), parsing)


def as_map(form: Form, state: PageState) -> dict[str, str]:
    """The request that a form would send, as -f takes it."""
    request = submit_form(form.node, state.page, form.fields)
    shown = _FilledForm(url=request.url, method=request.method)
    shown.request = request
    if request.body is not None:
        shown["post"] = request.body.decode(errors="replace")
        shown["headers"] = ": ".join(request.headers[0])
    return shown


def _with_options(request: Request, given: dict[str, Any]) -> Request:
    lines: list[str] = []
    for value in filter(None, flattened([given.get("header"), given.get("headers")])):
        lines += [f"{n}: {as_text(v)}" for n, v in value.items()] if isinstance(value, dict) else [str(value)]
    request = replace(request, headers=(*request.headers, *headers_from(lines)))
    if isinstance(post := given.get("post"), dict):
        request = request.with_form(post)
    elif post:
        request = request.with_body("&".join(map(as_text, flattened([post]))).encode())
    if isinstance(form := given.get("form"), dict):
        request = request.with_multipart(form)
    elif form:
        # A page's data may choose the text, so it can't name a file as that of -F can.
        raise BadValue('a request\'s "form" is a map of names and texts', "bad_link")
    return with_method(request, as_text(given.get("method") or ""))


def inherited_headers(state: PageState, url: str) -> Headers:
    """Any header of -H may be a secret, so it stays with the site that it was given for."""
    home, there = urlsplit(state.home), urlsplit(url)
    is_same_host = there.netloc.lower() == home.netloc.rpartition("@")[2].lower()
    is_same_site = is_same_host and there.scheme in (home.scheme, "https")
    return tuple(
        (name, value)
        for name, value in state.headers
        if name in _FOR_ANY_HOST or (is_same_site and name != "Content-Type")
    )
