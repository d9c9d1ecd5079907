"""How fast a server is asked: requests at once, pauses when it is busy, and when its silence is a timeout."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from decap.models.served.server import Server

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15


class Pace:
    """A busy server halves the requests at once, and a run of replies adds one back, as TCP does."""

    def __init__(self, server: Server, at_once: float) -> None:
        self._server, self.at_once = server, at_once
        self._clocks: set[asyncio.Timeout] = set()
        self._changed = asyncio.Condition()
        self._resume_at = self._answered_at = time.monotonic()
        self.pause = _FIRST_PAUSE
        self.stopped = False

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """One request. It raises TimeoutError when the server has been silent to every request for too long."""
        while True:
            async with self._changed:
                await self._changed.wait_for(lambda: len(self._clocks) < int(self.at_once))
            if self.stopped:
                async with self._changed:
                    self._changed.notify_all()
                raise asyncio.CancelledError
            if (wait := self._resume_at - time.monotonic()) <= 0:
                break
            await asyncio.sleep(wait)
        self._clocks.add(clock := asyncio.timeout(self._server.timeout))
        try:
            async with clock:
                yield
        finally:
            self._clocks.remove(clock)
            async with self._changed:
                self._changed.notify_all()

    def heard(self) -> None:
        """A server with one slot keeps the other requests waiting in silence, so their clocks start again too."""
        for clock in self._clocks:
            if not clock.expired():
                clock.reschedule(asyncio.get_running_loop().time() + self._server.timeout)

    def answered(self) -> None:
        self._answered_at, self.pause = time.monotonic(), _FIRST_PAUSE
        self.at_once = min(self.at_once + 1 / self.at_once, self._server.concurrency)

    def slow_down(self, asked_wait: float = 0) -> bool:
        """False if the pause would outlast DECAP_PATIENCE. Requests that are turned away together count once."""
        now = time.monotonic()
        if now >= self._resume_at:
            self.at_once, self._resume_at = max(1, self.at_once / 2), now + self.pause
            self.pause = min(2 * self.pause, _LONGEST_PAUSE)
        if max(self._resume_at, now + asked_wait) - self._answered_at > self._server.patience:
            return False
        self._resume_at = max(self._resume_at, now + asked_wait)
        return True
