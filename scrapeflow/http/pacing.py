"""How many requests a host gets at once, and how often."""

import asyncio
from time import monotonic

from scrapeflow.http import retries

_RECOVERY = 0.9
"""What remains of a slowdown after each good answer."""


class RateLimiter:
    """Entered for the length of each request to one host; gives the time at which that may start.

    A host that is overloaded gets half as many requests at once, twice as far apart, each time that it says
    so. Both come back with its good answers.
    """

    def __init__(self, concurrency: int, delay: float) -> None:
        self._turn, self._slot_is_free = asyncio.Lock(), asyncio.Event()
        self._concurrency, self._delay = concurrency, delay
        self._slots, self._running, self._slowdown = float(concurrency), 0, 0.0
        self._last_start = self._paused_until = self._slowed_at = float("-inf")

    def slow_to(self, delay: float) -> None:
        self._delay = max(self._delay, delay)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def note_answer(self, status: int, started: float) -> None:
        # What was sent before the last slowdown says nothing about the new pace.
        if started <= self._slowed_at:
            return
        least, most = retries.FIRST_WAIT / 10, retries.FIRST_WAIT * 10
        if status in (429, 503):
            self._slots, self._slowed_at = max(self._slots / 2, 1), monotonic()
            self._slowdown = min(max(2 * self._slowdown, least, self._delay / 2), most)
        else:
            self._slots = min(self._slots + 1 / self._slots, self._concurrency)
            self._slowdown *= _RECOVERY if self._slowdown > least / 10 else 0

    async def __aenter__(self) -> float:
        async with self._turn:
            while True:
                earliest = max(self._last_start + self._delay + self._slowdown, self._paused_until)
                if self._running >= int(self._slots):
                    self._slot_is_free.clear()
                    await self._slot_is_free.wait()
                elif (wait := earliest - monotonic()) > 0:
                    await asyncio.sleep(wait)
                else:
                    self._running, self._last_start = self._running + 1, monotonic()
                    return self._last_start

    async def __aexit__(self, *_: object) -> None:
        self._running -= 1
        self._slot_is_free.set()
