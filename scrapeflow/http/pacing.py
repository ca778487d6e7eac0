"""How many requests a host gets at once, and how often."""

import asyncio
from time import monotonic


class RateLimiter:
    """Entered for the length of each request to one host."""

    def __init__(self, concurrency: int, delay: float) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._turn = asyncio.Lock()
        self._delay = delay
        self._last_start = self._paused_until = float("-inf")

    def slow_to(self, delay: float) -> None:
        self._delay = max(self._delay, delay)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    async def __aenter__(self) -> None:
        await self._slots.acquire()
        try:
            async with self._turn:
                while (wait := max(self._last_start + self._delay, self._paused_until) - monotonic()) > 0:
                    await asyncio.sleep(wait)
                self._last_start = monotonic()
        except BaseException:
            self._slots.release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._slots.release()
