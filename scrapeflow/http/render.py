"""Runs a page's JavaScript in Chromium. The browser has no network: the client fetches for it."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from time import monotonic

from yarl import URL

from scrapeflow.core.errors import BadValue, missing_extra
from scrapeflow.core.request import Request
from scrapeflow.http.access import REFUSALS, Access
from scrapeflow.http.cookies import Cookies
from scrapeflow.http.response import Response
from scrapeflow.http.retries import TRANSIENT_STATUSES

try:
    from playwright.async_api import Browser, Error, Page, Route

    from scrapeflow.http.chromium import Chromium
except ImportError:
    raise missing_extra('"render"', "render") from None

_FETCHED_KINDS = ("document", "script", "xhr", "fetch", "stylesheet")
_OWN_HEADERS = ("cookie", "referer", "user-agent", "host", "content-length", "accept-encoding")
_TRANSFER_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")
_QUIET_SECONDS = 0.2
_LONGEST_BUSY_SECONDS = 5

# Counts the page's changes, and the short timers that may still bring one.
_WATCHER = """(() => {
  const timers = new Set(), {setTimeout: set, clearTimeout: clear} = window;
  let changes = 0;
  window.setTimeout = (work, delay, ...rest) => {
    const id = set(work, delay, ...rest);
    if (!(delay > 3000)) { timers.add(id); set(() => timers.delete(id), delay); }
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); clear(id); };
  new MutationObserver(() => changes++)
    .observe(document, {subtree: true, childList: true, characterData: true});
  Object.defineProperty(window, "__scrapeflow", {value: () => [changes, timers.size]});
})()"""
# Playwright's own `content` leaves out what web components show.
_MARKUP = """() => {
  const shadowRoots = [];
  const gather = root => root.querySelectorAll("*").forEach(({shadowRoot}) => {
    if (shadowRoot) { shadowRoots.push(shadowRoot); gather(shadowRoot); }
  });
  gather(document);
  const top = document.documentElement;
  const start = top.cloneNode().outerHTML.replace(/<\\/[^<]*$/, "");
  const markup = shadowRoots.length && top.getHTML ? start + top.getHTML({shadowRoots}) : top.outerHTML;
  return (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") + markup;
}"""


@dataclass
class _Rendering:
    response: Response
    """Of the document that the page shows; a script may move on to another."""
    is_shown: bool = False
    routes: set[asyncio.Task[object]] = field(default_factory=set)
    cookies: dict[str, str] = field(default_factory=dict)
    """Those of the page's site, as the browser and the client last agreed on them."""
    fault: BadValue | None = None


class Renderer:
    def __init__(
        self,
        access: Access,
        fetch: Callable[[Request], Awaitable[Response]],
        cookies: Cookies,
        user_agent: str,
    ) -> None:
        self._access, self._fetch, self._cookies, self._user_agent = access, fetch, cookies, user_agent
        self._chromium = Chromium()
        self._tabs = asyncio.Semaphore(min(access.http.concurrency, 8))

    async def close(self) -> None:
        await self._chromium.close()

    async def render(self, response: Response, route: str) -> Response:
        if response.status != 200 or "html" not in response.headers.get("content-type", ""):
            return response
        rendering = _Rendering(replace(response, url=response.url + route))
        async with self._tabs:
            try:
                html = await self._show(await self._chromium.browser(), rendering)
            except TimeoutError:
                raise BadValue('its scripts did not finish in time; "timeout" sets that', "timeout") from None
            except Error as error:
                raise rendering.fault or BadValue(
                    f"Chromium failed: {error.message.splitlines()[0]}", "render"
                ) from None
        if rendering.fault:
            raise rendering.fault
        if len(body := html.encode(errors="replace")) > self._access.response_bytes:
            raise BadValue(
                'rendered, it is larger than "response_bytes" in the top-level "limits"', "too_large"
            )
        last = rendering.response
        return Response(
            last.url, last.status, last.headers | {"content-type": "text/html; charset=utf-8"}, body
        )

    async def _show(self, browser: Browser, rendering: _Rendering) -> str:
        url = rendering.response.url
        context = await browser.new_context(
            user_agent=self._user_agent, service_workers="block", accept_downloads=False
        )
        try:
            async with asyncio.timeout(self._access.timeout or None):
                await context.add_init_script(_WATCHER)
                page = await context.new_page()
                await context.route("**/*", lambda route: self._answer(route, page, rendering))
                await page.goto(url, timeout=0)
                await _wait_until_idle(page, rendering)
                await self._take_cookies(page, rendering, rendering.response.url)
                return str(await page.evaluate(_MARKUP))
        finally:
            for task in rendering.routes:
                task.cancel()
            await context.close()

    async def _answer(self, route: Route, page: Page, rendering: _Rendering) -> None:
        task = asyncio.current_task()
        assert task is not None
        rendering.routes.add(task)
        try:
            with suppress(Error):
                if response := await self._response_for(route, page, rendering):
                    await self._give_cookies(page, rendering)
                    headers = {n: v for n, v in response.headers.items() if n not in _TRANSFER_HEADERS}
                    await route.fulfill(status=response.status, headers=headers, body=response.body)
                else:
                    await route.abort()
        finally:
            rendering.routes.discard(task)

    async def _give_cookies(self, page: Page, rendering: _Rendering) -> None:
        """Scripts read what the server has set, such as a token to send back in a header."""
        url = URL(rendering.response.url)
        for name, value in self._cookies.for_url(url).items():
            if rendering.cookies.get(name) != value:
                with suppress(Error):
                    await page.context.add_cookies([{"name": name, "value": value, "url": str(url.origin())}])
                    rendering.cookies[name] = value

    async def _take_cookies(self, page: Page, rendering: _Rendering, url: str) -> None:
        """Those that scripts have set."""
        agreed = dict(rendering.cookies)
        for cookie in await page.context.cookies(url):
            name, value = cookie["name"], cookie["value"]
            if value not in (agreed.get(name), rendering.cookies.get(name)):
                rendering.cookies[name] = value
                self._cookies.store([f"{name}={value}; Path={cookie['path']}"], URL(url))

    async def _response_for(self, route: Route, page: Page, rendering: _Rendering) -> Response | None:
        asked = route.request
        is_main = asked.is_navigation_request() and asked.frame == page.main_frame
        if is_main and not rendering.is_shown:
            rendering.is_shown = True
            return _with_charset(rendering.response)
        if asked.resource_type not in _FETCHED_KINDS or (asked.is_navigation_request() and not is_main):
            return None
        headers = tuple((name, value) for name, value in asked.headers.items() if name not in _OWN_HEADERS)
        await self._take_cookies(page, rendering, asked.url)
        try:
            response = await self._fetch(
                Request(
                    asked.url, asked.method, headers, asked.post_data_buffer, rendering.response.url, True
                )
            )
            if response.status in TRANSIENT_STATUSES:
                raise BadValue(f"the server answered {response.status_text}", "http_status")
        except BadValue as fault:
            if is_main or (fault.code not in REFUSALS and asked.resource_type != "stylesheet"):
                # Without it the page may lack records, and nothing would show that.
                rendering.fault = rendering.fault or BadValue(
                    f"it needs {asked.url}, but {fault.message}", fault.code
                )
            elif asked.resource_type != "stylesheet":
                self._warn_of_missing(asked.url, fault.message)
            return None
        if is_main:
            rendering.response = response
            if URL(response.url) == URL(asked.url):
                return _with_charset(response)
            # The browser must know where the redirects led, and would not route the steps of a real one.
            rendering.is_shown = False
            target = json.dumps(response.url).replace("<", "%3C")
            stub = f"<script>location.replace({target})</script>".encode()
            return Response(asked.url, 200, {"content-type": "text/html"}, stub)
        if response.status >= 400 and asked.resource_type != "stylesheet":
            self._warn_of_missing(asked.url, f"the server answered {response.status_text}")
        return response

    def _warn_of_missing(self, url: str, reason: str) -> None:
        self._access.warn(f"pages were rendered without {url.partition('?')[0]}: {reason}")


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


async def _wait_until_idle(page: Page, rendering: _Rendering) -> None:
    """Wait until nothing is loading, changing or due. A page that keeps changing is taken as it is."""
    last_changes, quiet_since, started = None, monotonic(), monotonic()
    while not rendering.fault:
        try:
            changes, timers = await page.evaluate("__scrapeflow()")
        except Error:
            if page.is_closed():
                raise
            changes, timers = None, 1  # It is moving on to another document.
        now = monotonic()
        if rendering.routes or timers or changes != last_changes:
            last_changes, quiet_since = changes, now
        if now - quiet_since >= _QUIET_SECONDS:
            return
        if now - started > _LONGEST_BUSY_SECONDS and not rendering.routes:
            return
        await asyncio.sleep(0.04)
