"""A tab with storage of its own, which shows pages of one origin, one after the other."""

import asyncio
import json
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple, Self

from playwright.async_api import Browser, Error, Page, Route, StorageState
from yarl import URL

from scrapeflow.core.errors import BadValue
from scrapeflow.http.browser import scripts
from scrapeflow.http.browser.traffic import FETCHED_KINDS, Traffic
from scrapeflow.http.cookies import Cookies

_TRANSFER_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")
_QUIET_SECONDS = 0.15
_LONGEST_BUSY_SECONDS = 5
_MOST_PAGES = 200
"""A tab's process grows with the pages that it has shown."""


class LoginStorage(NamedTuple):
    """What a login has left in the browser, beside cookies. Every page starts with it."""

    state: StorageState
    origin: str
    session: dict[str, str]
    """The sessionStorage of that origin, at which the login ended."""

    def at(self, origin: str) -> dict[str, Any]:
        """As `scripts.WATCHER` takes it."""
        items = (i for own in self.state["origins"] if own["origin"] == origin for i in own["localStorage"])
        local = {item["name"]: item["value"] for item in items}
        return {"origin": origin, "local": local, "session": self.session if origin == self.origin else {}}


class Tab:
    traffic: Traffic

    def __init__(self, page: Page, origin: str, cookies: Cookies) -> None:
        self.page, self.origin, self._cookies = page, origin, cookies
        self._synced_cookies: dict[str, str] = {}
        """The site's cookies, as they were last copied between the browser and the client."""
        self._is_in_use = False
        self._shown = 0

    @classmethod
    async def open(
        cls, browser: Browser, origin: str, cookies: Cookies, user_agent: str, login: LoginStorage | None
    ) -> Self:
        context = await browser.new_context(
            user_agent=user_agent,
            service_workers="block",
            accept_downloads=False,
            storage_state=login.state if login else None,
        )
        storage = login.at(origin) if login else {"origin": origin}
        await context.add_init_script(f"({scripts.WATCHER})({json.dumps(storage)})")
        tab = cls(await context.new_page(), origin, cookies)
        await context.route("**/*", tab._answer)
        await tab.page.evaluate("name = '__new'")
        await _hide_toolbar(tab.page)
        return tab

    async def show(self, traffic: Traffic) -> None:
        url = traffic.page.url
        if "#" in url and self._shown:
            # The last page may have had the same address but for this, and would just stay.
            await self.page.goto("about:blank")
        self.traffic, self._is_in_use = traffic, True
        self._shown += 1
        await self.page.goto(url, timeout=0)
        await self.settle()

    async def settle(self, quiet: float = _QUIET_SECONDS) -> None:
        """Waits until nothing is loading, changing or due. A page that keeps changing is taken as it is."""
        traffic, started, busy = self.traffic, monotonic(), 0.0
        while not traffic.fault:
            if traffic.under_way:
                await asyncio.wait(traffic.under_way)
                continue
            now, last_answer = monotonic(), traffic.last_answer
            least = max(last_answer, started) + quiet - now
            times = [1000 * seconds for seconds in (quiet, least, _LONGEST_BUSY_SECONDS - busy)]
            try:
                await self.page.evaluate("times => __scrapeflow.quiet(...times)", times)
            except Error as error:
                if self.page.is_closed() or "crash" in error.message:
                    raise
                await asyncio.sleep(0.02)  # It is moving on to another document.
                continue
            busy += monotonic() - now
            if not traffic.under_way and (traffic.last_answer == last_answer or busy > _LONGEST_BUSY_SECONDS):
                break
        if traffic.fault:
            raise traffic.fault

    async def login_storage(self) -> LoginStorage:
        state = await self.page.context.storage_state(indexed_db=True)
        return LoginStorage({**state, "cookies": []}, *await self.page.evaluate(scripts.SESSION_STORAGE))

    async def leave(self) -> bool:
        """Ends the page. Returns whether the tab can show another."""
        await self._cookies_from_browser(self.traffic.page.url)
        self._end_traffic()
        is_clean = await self.page.evaluate("__scrapeflow.leave()")
        stayed = self.page.url.startswith(f"{self.origin}/") and len(self.page.context.pages) == 1
        return is_clean and stayed and self._shown < _MOST_PAGES

    async def close(self) -> None:
        self._end_traffic()
        with suppress(Error):
            await self.page.context.close()

    def _end_traffic(self) -> None:
        for task in self.traffic.under_way if self._is_in_use else ():
            task.cancel()
        self._is_in_use = False

    async def _answer(self, route: Route) -> None:
        with suppress(Error):
            asked = route.request
            is_navigation = asked.is_navigation_request()
            is_main = is_navigation and asked.frame == self.page.main_frame
            is_wanted = self._is_in_use and asked.resource_type in FETCHED_KINDS and is_main == is_navigation
            # Until the page is shown, requests are the last page's.
            if is_wanted and (is_main or self.traffic.is_shown):
                await self._fulfil(route, is_main)
            else:
                await route.abort()

    async def _fulfil(self, route: Route, is_main: bool) -> None:
        traffic, task = self.traffic, asyncio.current_task()
        assert task is not None
        traffic.under_way.add(task)
        try:
            if traffic.is_shown:
                await self._cookies_from_browser(route.request.url)
            if response := await traffic.response_for(route.request, is_main):
                await self._cookies_to_browser()
                headers = {n: v for n, v in response.headers.items() if n not in _TRANSFER_HEADERS}
                await route.fulfill(status=response.status, headers=headers, body=response.body)
            else:
                await route.abort()
        except Error:
            raise
        except Exception as error:
            traffic.fault = traffic.fault or BadValue.of(error, "render")
            await route.abort()
        finally:
            traffic.under_way.discard(task)

    async def _cookies_to_browser(self) -> None:
        """Scripts read what the server has set, such as a token to send back in a header."""
        url = URL(self.traffic.page.url)
        current, context = self._cookies.for_url(url), self.page.context
        for name, value in current.items():
            if self._synced_cookies.get(name) != value:
                with suppress(Error):
                    await context.add_cookies([{"name": name, "value": value, "url": str(url.origin())}])
                    self._synced_cookies[name] = value
        if not self.traffic.last_answer:
            # The tab's earlier pages had cookies that have ended, or that are for other paths.
            for name in self._synced_cookies.keys() - current.keys():
                await context.clear_cookies(name=name)
                self._synced_cookies.pop(name, None)

    async def _cookies_from_browser(self, url: str) -> None:
        """Those that scripts have set."""
        before = dict(self._synced_cookies)
        for cookie in await self.page.context.cookies(url):
            name, value = cookie["name"], cookie["value"]
            if value not in (before.get(name), self._synced_cookies.get(name)):
                self._synced_cookies[name] = value
                self._cookies.store([f"{name}={value}; Path={cookie['path']}"], URL(url))


async def _hide_toolbar(page: Page) -> None:
    """Even a headless browser would draw it anew for each page. The page's own size stays the same."""
    with suppress(Error):
        protocol = await page.context.new_cdp_session(page)
        window = await protocol.send("Browser.getWindowForTarget")
        bounds = {"windowId": window["windowId"], "bounds": {"windowState": "fullscreen"}}
        await protocol.send("Browser.setWindowBounds", bounds)
        await protocol.detach()
