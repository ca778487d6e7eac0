"""The requests of one page in the browser, which the client answers under its rules."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from time import monotonic

from playwright.async_api import Request as BrowserRequest
from yarl import URL

from scrapeflow.core.errors import BadValue
from scrapeflow.core.request import Request
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.response import Response
from scrapeflow.http.retries import TRANSIENT_STATUSES

Fetch = Callable[[Request], Awaitable[Response]]

FETCHED_KINDS = ("document", "script", "xhr", "fetch", "stylesheet")
_OWN_HEADERS = ("cookie", "referer", "user-agent", "host", "content-length", "accept-encoding")
_ABSENT = (404, 410, 416)


class Traffic:
    def __init__(
        self, page: Response, fetch: Fetch, access: Access, capture: str | None, is_logged_in: bool
    ) -> None:
        self.page = page
        """The response with the document that the tab shows; a script may move on to another."""
        self._fetch, self._access, self._capture, self._is_logged_in = fetch, access, capture, is_logged_in
        self.is_shown = False
        self.under_way: set[asyncio.Task[object]] = set()
        self.last_answer = 0.0
        self.fault: BadValue | None = None
        self.denied: str | None = None
        """The latest request for data that was turned down, and why."""
        self.captured: list[tuple[Request, Response] | None] = []
        """In the order of asking; None while the answer is awaited."""
        self._captured_bytes = 0

    async def response_for(self, asked: BrowserRequest, is_main: bool) -> Response | None:
        """None if the browser is to do without it."""
        if is_main and not self.is_shown:
            self.is_shown = True
            return _with_charset(self.page)
        headers = tuple((name, value) for name, value in asked.headers.items() if name not in _OWN_HEADERS)
        request = Request(asked.url, asked.method, headers, asked.post_data_buffer, self.page.url, True)
        is_data = asked.resource_type in ("xhr", "fetch")
        is_captured = is_data and self._capture is not None and bool(re.search(self._capture, asked.url))
        place = len(self.captured)
        self.captured += [None] * is_captured
        try:
            response = await self._answer(request, is_data, is_captured)
        except BadValue as fault:
            is_style = asked.resource_type == "stylesheet"
            if is_main or is_captured or (fault.code not in REFUSALS and not is_style):
                # Without it the page may lack records, and nothing would show that.
                needed = BadValue(f"it needs {asked.url}, but {fault.message}", fault.code)
                self.fault = self.fault or needed
            elif not is_style:
                self._note_failure(asked.url, fault.message, is_denied=is_data and fault.code == "robots")
            return None
        finally:
            self.last_answer = monotonic()
        if is_main:
            return self._navigate(asked.url, response)
        if is_captured:
            self.captured[place] = replace(request, headers=(), referrer=None), response
        elif response.status >= 400 and asked.resource_type != "stylesheet":
            is_denied = is_data and response.status not in _ABSENT
            self._note_failure(asked.url, f"the server answered {response.status_text}", is_denied=is_denied)
        return response

    async def _answer(self, request: Request, is_data: bool, is_captured: bool) -> Response:
        if request.body and request.url.startswith("http:") and self.page.url.startswith("https:"):
            raise BadValue("the form would be sent without TLS", "tls")
        response = await self._fetch(request)
        answered = f"the server answered {response.status_text}"
        if response.status == 401 and is_data and self._is_logged_in:
            raise BadValue(f"{answered}, so the session has ended", "logged_out")
        is_error = response.status >= 400 and response.status not in _ABSENT
        if response.status in TRANSIENT_STATUSES or (is_captured and is_error):
            raise BadValue(answered, "http_status")
        self._captured_bytes += len(response.body) * is_captured
        check_size(self._captured_bytes, self._access, "all that was captured")
        return response

    def _navigate(self, asked: str, response: Response) -> Response:
        self.page = response
        if URL(response.url) == URL(asked):
            return _with_charset(response)
        # The browser must know where the redirects led, and would not route the steps of a real one.
        self.is_shown = False
        target = json.dumps(response.url).replace("<", "%3C")
        stub = f"<script>location.replace({target})</script>".encode()
        return Response(asked, 200, {"content-type": "text/html"}, stub)

    def _note_failure(self, url: str, reason: str, *, is_denied: bool) -> None:
        self._access.warn(f"pages were rendered without {url.partition('?')[0]}: {reason}")
        if is_denied:
            self.denied = f"it needs {url}, but {reason}"

    def captured_responses(self) -> list[Response]:
        """Those with content. A request that is repeated, and answered as before, counts once."""
        answers = {(sent, answer.body): answer for sent, answer in filter(None, self.captured)}
        responses = list(answers.values())
        # A page may ask for more until there is none.
        while len(responses) > 1 and responses[-1].status in _ABSENT:
            responses.pop()
        if absent := next((response for response in responses if response.status in _ABSENT), None):
            raise BadValue(f"it needs {absent.url}, but the server answered {absent.status_text}", "capture")
        if not responses:
            raise BadValue(f'it made no request that matches "capture" ({self._capture})', "capture")
        return [response for response in responses if response.body] or responses[:1]


def check_size(size: int, access: Access, what: str) -> None:
    if size > access.response_bytes:
        raise BadValue(f'{what} is larger than "response_bytes" in the top-level "limits"', "too_large")


def _with_charset(page: Response) -> Response:
    """A page that names no charset is UTF-8 if it can be, as without `render`; Chromium would guess."""
    kind = page.headers.get("content-type", "")
    if "charset" in kind.lower() or re.search(rb"(?i)<meta[^<>]*charset", page.body):
        return page
    try:
        page.body.decode()
    except UnicodeDecodeError:
        return page
    return replace(page, headers=page.headers | {"content-type": f"{kind}; charset=utf-8"})
