"""Carries out the `steps` of `render` on a page, and keeps what the page showed on the way."""

import asyncio
import json
import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as BrowserTimeout

from scrapeflow.core.render import BrowserStep, Render
from scrapeflow.http.access import Access
from scrapeflow.http.browser import scripts
from scrapeflow.http.browser.snapshots import Snapshot, Snapshots
from scrapeflow.http.browser.tab import Tab
from scrapeflow.http.browser.traffic import check_size
from scrapeflow.markup.css import replace_contains

_QUIET_WHILE_SCROLLING = 0.03
_QUIET_AT_THE_END = 0.6
"""Before a list is taken to have ended: it may be waiting on something that can't be seen."""
_IDLE_REPEATS = 3
_LINES_OF_A_PAGER = 2
"""What may change beside the rows: the page's number, and a button to go back."""
_PASSWORD = "input[type=password]"


class StepFailed(Exception):
    pass


class StepRunner:
    snapshots: Snapshots

    def __init__(self, tab: Tab, render: Render, access: Access, timeout: asyncio.Timeout) -> None:
        self._tab, self._render, self._access, self._timeout = tab, render, access, timeout
        self._page, self._traffic = tab.page, tab.traffic
        self._page.set_default_timeout(1000 * access.timeout)

    async def run(self) -> None:
        self.snapshots = Snapshots(await self._snapshot())
        steps, first_captured = self._render.steps, 0
        search = _first_search(steps)
        for number, step in enumerate(steps):
            if number == search.start or number not in search:
                first_captured = len(self._traffic.captured)
            async with self._naming_failures(step):
                await self._run(step)
            if step.discard or (step.discard is None and number == search.stop - 1):
                self.snapshots.discard_earlier()
                if len(self._traffic.captured) > first_captured:
                    self._traffic.captured[:first_captured] = [None] * first_captured

    @asynccontextmanager
    async def _naming_failures(self, step: BrowserStep) -> AsyncIterator[None]:
        try:
            yield
            return
        except StepFailed as failure:
            reason = str(failure)
        except BrowserTimeout as error:
            reason = f"{_reason_for_timeout(error.message)} within {self._access.timeout:g} s"
        except Error as error:
            if self._page.is_closed():
                raise
            reason = error.message.splitlines()[0].partition(": ")[2].removesuffix(".")
        if step.action not in ("log_in", "logged_in"):
            reason = f"the step {json.dumps({step.action: step.target}, ensure_ascii=False)} failed: {reason}"
        raise self._traffic.fault or StepFailed(reason)

    async def _run(self, step: BrowserStep) -> None:
        self._restart_timeout()
        if step.action == "scroll":
            await self._scroll_to_end()
        elif step.repeat:
            await self._repeat(step)
        elif not step.optional or await self._visible(step.target).count():
            await self._act(step)
            await self._record_state()

    def _restart_timeout(self) -> None:
        """Each action has `timeout` to find its element, and the page has that again to answer."""
        if self._access.timeout:
            self._timeout.reschedule(asyncio.get_running_loop().time() + 2 * self._access.timeout)

    def _visible(self, css: str) -> Locator:
        return self._page.locator(_selector(css)).filter(visible=True)

    async def _act(self, step: BrowserStep) -> None:
        match step.action:
            case "click":
                await self._visible(step.target).first.click()
            case "fill":
                await _fill(self._visible(step.target).first, step.value)
            case "press":
                await self._page.keyboard.press(step.target)
            case "wait":
                await self._page.locator(_selector(step.target)).first.wait_for(state="attached")
            case "log_in":
                await self._log_in(step.target, json.loads(str(step.value)))
            case "logged_in" if await self._visible(_PASSWORD).count():
                raise StepFailed('it asks for a password again; if that is as it should be, set "check"')

    async def _record_state(self, *quiet: float, by_scrolling: bool = False) -> Snapshot:
        await self._tab.settle(*quiet)
        snapshot = await self._snapshot()
        snapshot.by_scrolling = by_scrolling
        self.snapshots.add(snapshot)
        if self._render.capture is not None:
            self.snapshots.discard_earlier()
        check_size(self.snapshots.size, self._access, "all that it showed")
        return snapshot

    async def _snapshot(self) -> Snapshot:
        return Snapshot(*await self._page.evaluate(scripts.SNAPSHOT))

    async def _changes_late(self, *, by_scrolling: bool = False) -> bool:
        before = self.snapshots.latest
        after = await self._record_state(_QUIET_AT_THE_END, by_scrolling=by_scrolling)
        return after.differs_in_more_than_a_line(before)

    async def _repeat(self, step: BrowserStep) -> None:
        seen, count = {self.snapshots.latest.appearance}, 0
        has_added_rows, idle = False, 0
        self._traffic.denied = None
        while await self._can_repeat(step, count):
            before = self.snapshots.latest
            self._restart_timeout()
            self._traffic.denied = None
            await self._act(step)
            if (await self._record_state()).appearance in seen and not await self._changes_late():
                break
            seen.add(self.snapshots.latest.appearance)
            # A counter may go on past the end. But if no repeat has added rows, that line is the record.
            has_added_rows |= self.snapshots.latest.new_lines(before) > _LINES_OF_A_PAGER
            idle = 0 if self.snapshots.latest.differs_in_more_than_a_line(before) else idle + 1
            if has_added_rows and idle == _IDLE_REPEATS:
                break
            self._check_count(count := count + 1)
        self._check_end()

    async def _can_repeat(self, step: BrowserStep, count: int) -> bool:
        if step.action != "click":
            return True
        targets = self._visible(step.target)
        if not count and not step.optional:
            is_there, found = await targets.count() > 0, self._access.clicks_found
            found[step.target] = is_there or found.get(step.target, False)
        if not await targets.evaluate_all(scripts.IS_DISABLED):
            return True
        # A button is often hidden or disabled for as long as the page loads.
        return (
            count > 0 and await self._changes_late() and not await targets.evaluate_all(scripts.IS_DISABLED)
        )

    async def _scroll_to_end(self) -> None:
        count, furthest, last_height = 0, -1, math.inf
        self._traffic.denied = None
        while True:
            self._restart_timeout()
            before = self.snapshots.latest
            has_moved, offset, height = await self._page.evaluate(scripts.SCROLL)
            after = await self._record_state(_QUIET_WHILE_SCROLLING, by_scrolling=True)
            has_changed = after.differs_in_more_than_a_line(before)
            if not has_moved and not has_changed and not await self._changes_late(by_scrolling=True):
                return self._check_end()
            # Moving through what is there already must end by itself, so only loading more counts.
            if offset <= furthest or height > last_height:
                self._check_count(count := count + 1)
            furthest, last_height = max(furthest, offset), height if has_moved else math.inf

    def _check_count(self, count: int) -> None:
        if count > (most := self._render.max_repeats):
            raise StepFailed(f'the page still changes after {most} repeats; raise "max_repeats" in "render"')

    def _check_end(self) -> None:
        """A list that ends because its request was turned down has not ended."""
        if self._traffic.denied:
            raise StepFailed(self._traffic.denied)

    async def _log_in(self, form: str, fields: dict[str, str | bool]) -> None:
        with_password = f"form:has({_PASSWORD})"
        scope = self._page.locator(form or with_password)
        if not form and not await scope.count():
            scope = self._page.locator(":root")
        typed = None
        for name, value in fields.items():
            quoted = json.dumps(name, ensure_ascii=False)
            controls = scope.locator(f"[name={quoted}], [id={quoted}]").filter(visible=True)
            try:
                await controls.first.wait_for()
            except BrowserTimeout:
                raise StepFailed(f"the page shows no field with the name or id {quoted}") from None
            kind = await controls.first.evaluate(scripts.KIND_OF_CONTROL)
            if kind in ("submit", "button", "image"):
                await controls.first.dispatch_event("click")
                return
            if kind == "radio":
                controls, value = controls.and_(self._page.locator(f"[value={json.dumps(value)}]")), True
            await _fill(typed := controls.first, value)
        # A script's click also reaches a button that lies under a consent banner.
        if typed and not await typed.evaluate(scripts.SUBMIT):
            await typed.press("Enter")


def _selector(css: str) -> str:
    return "css=" + replace_contains(css.removeprefix("css:"), _contains_selector)


def _contains_selector(text: str) -> str:
    """`:contains()` for Playwright, whose `:has-text()` ignores letter case and so matches more."""
    units = re.findall("....", text.encode("utf-16-be").hex())
    pattern = "".join(rf"\\u{unit}" for unit in units)
    return f':is(:text-matches("{pattern}"), :has(:text-matches("{pattern}")))'


async def _fill(control: Locator, value: str | bool) -> None:
    kind = await control.evaluate(scripts.KIND_OF_CONTROL)
    if kind in ("checkbox", "radio"):
        if await control.is_checked() == (value is False):
            await control.dispatch_event("click")
    elif kind.startswith("select"):
        await control.select_option(str(value))
    else:
        await control.fill(value if isinstance(value, str) else json.dumps(value))


def _first_search(steps: tuple[BrowserStep, ...]) -> range:
    """The steps from the first `fill` to the one that sends it. What showed before is not its result."""
    start = None
    for number, step in enumerate(steps):
        if step.repeat or step.action == "scroll":
            return range(0) if start is None else range(start, number)
        if start is None and step.action == "fill":
            start = number
        elif start is not None and step.action in ("click", "press"):
            is_awaited = number + 1 < len(steps) and steps[number + 1].action == "wait"
            return range(start, number + 1 + is_awaited)
    return range(0) if start is None else range(start, len(steps))


def _reason_for_timeout(log: str) -> str:
    """Why Playwright gave up, from its log."""
    if "intercepts pointer events" in log:
        return "what covers the element, such as a consent banner, did not go"
    return "the element was not ready" if "locator resolved to" in log else "no such element appeared"
