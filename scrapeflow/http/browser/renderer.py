"""From a page's response to what the page shows, or fetches, once its scripts and steps have run."""

import asyncio
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace

from yarl import URL

from scrapeflow.core.document import View
from scrapeflow.core.errors import BadValue, missing_extra
from scrapeflow.core.render import Render, without_marks
from scrapeflow.core.request import Request
from scrapeflow.http.access import Access
from scrapeflow.http.cookies import Cookies
from scrapeflow.http.response import Response

try:
    from playwright.async_api import Error

    from scrapeflow.http.browser import scripts
    from scrapeflow.http.browser.chromium import Chromium
    from scrapeflow.http.browser.steps import StepFailed, StepRunner
    from scrapeflow.http.browser.tab import LoginStorage, Tab
    from scrapeflow.http.browser.traffic import Fetch, Traffic, check_size
except ImportError:
    raise missing_extra('"render"', "render") from None

_MOST_TABS = 8
_BYTES_OF_ASSETS = 1 << 25
_SCREENSHOT_MILLISECONDS = 5000


class Renderer:
    def __init__(self, access: Access, cookies: Cookies, user_agent: str) -> None:
        self._access, self._cookies, self._user_agent = access, cookies, user_agent
        self._chromium = Chromium()
        self._tab_slots = asyncio.Semaphore(min(access.http.concurrency, _MOST_TABS))
        self._idle: list[Tab] = []
        self._login: LoginStorage | None = None
        self._assets = _AssetCache()

    async def close(self) -> None:
        for target in (target for target, was_found in self._access.clicks_found.items() if not was_found):
            advice = 'if the list may be that short, add "optional": true'
            self._access.warn(f'the repeated "click" ({target}) matched nothing in the whole run; {advice}')
        await self._chromium.close()

    async def render(
        self, response: Response, route: str, render: Render, fetch: Fetch, is_login: bool
    ) -> Response:
        """`route` is the fragment that the page was asked for with; `fetch` answers the page's requests."""
        if response.status != 200 or "html" not in response.headers.get("content-type", ""):
            return response
        page = replace(response, url=response.url + route)
        is_logged_in = self._login is not None
        traffic = Traffic(page, self._assets.in_front_of(fetch), self._access, render.capture, is_logged_in)
        async with self._tab_slots:
            try:
                return await self._show(traffic, render, is_login)
            except TimeoutError:
                raise BadValue('its scripts did not finish in time; "timeout" sets that', "timeout") from None
            except Error as error:
                reason = error.message.splitlines()[0]
                raise traffic.fault or BadValue(f"Chromium failed: {reason}", "render") from None

    async def _show(self, traffic: Traffic, render: Render, is_login: bool) -> Response:
        tab, is_reusable = await self._tab_for(str(URL(traffic.page.url).origin())), False
        try:
            async with asyncio.timeout(self._access.timeout or None) as timeout:
                await tab.show(traffic)
                response = await self._read(tab, render, timeout)
                if is_login:
                    self._login = await tab.login_storage()
                is_reusable = await tab.leave() and not is_login
                return response
        except StepFailed as failure:
            raise BadValue(f"{failure}; {await _screenshot(tab)}", "step") from None
        finally:
            if is_reusable:
                self._idle.append(tab)
            else:
                await tab.close()

    async def _tab_for(self, origin: str) -> Tab:
        """Opening a tab takes longer than most pages do."""
        browser = await self._chromium.browser()
        self._idle = [tab for tab in self._idle if tab.page.context.browser is browser]
        if tab := next((tab for tab in self._idle if tab.origin == origin), None):
            self._idle.remove(tab)
            return tab
        if self._idle:
            await self._idle.pop(0).close()
        return await Tab.open(browser, origin, self._cookies, self._user_agent, self._login)

    async def _read(self, tab: Tab, render: Render, timeout: asyncio.Timeout) -> Response:
        views: list[View] = []
        if render.steps:
            runner = StepRunner(tab, render, self._access, timeout)
            await runner.run()
            views = [*runner.snapshots.earlier, runner.snapshots.latest.view()]
        page = tab.traffic.page
        if render.capture is not None and page.status == 200:
            return _of_captured(page, tab.traffic.captured_responses())
        if views:
            body = without_marks(views[-1].content)
        else:
            body = str(await tab.page.evaluate(scripts.MARKUP)).encode(errors="replace")
        check_size(len(body), self._access, "rendered, it")
        headers = page.headers | {"content-type": "text/html; charset=utf-8"}
        return Response(page.url, page.status, headers, body, views=tuple(views) if len(views) > 1 else ())


def _of_captured(page: Response, responses: list[Response]) -> Response:
    """They have the page's address: its links are relative to that, and many pages may ask one endpoint."""
    views = tuple(View(r.body, page.url, r.headers.get("content-type", ""), "capture") for r in responses)
    fullest = max(responses, key=lambda response: len(response.body))
    return replace(fullest, url=page.url, views=views if len(views) > 1 else ())


async def _screenshot(tab: Tab) -> str:
    with suppress(Error, OSError):
        picture = await tab.page.screenshot(timeout=_SCREENSHOT_MILLISECONDS)
        descriptor, path = tempfile.mkstemp(".png", "scrapeflow-")
        with os.fdopen(descriptor, "wb") as file:
            file.write(picture)
        return f"see the screenshot {path}"
    return "no screenshot could be taken"


class _AssetCache:
    """The scripts and styles that pages share. A browser whose requests are routed keeps none itself."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, URL], Response] = {}
        self._size = 0

    def in_front_of(self, fetch: Fetch) -> Fetch:
        async def fetch_once(request: Request) -> Response:
            # Whether it is allowed depends on the page's site.
            key = request.url, URL(request.referrer or "").origin()
            if request.method == "GET" and key in self._kept:
                return self._kept[key]
            response = await fetch(request)
            if request.method == "GET" and _may_keep(response) and self._size < _BYTES_OF_ASSETS:
                self._kept[key] = response
                self._size += len(response.body)
            return response

        return fetch_once


def _may_keep(response: Response) -> bool:
    headers = response.headers
    control = headers.get("cache-control", "").lower()
    is_asset = re.match(r"text/css|\w+/(x-)?javascript", headers.get("content-type", ""))
    is_fresh = "max-age" in control or "last-modified" in headers
    is_forbidden = re.search(r"no-store|no-cache|max-age=0\b", control)
    return response.status == 200 and bool(is_asset) and is_fresh and not is_forbidden
