"""Flagging for many clients at once: whatever arrives while the flag is busy is read together in the next batch."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from decap.core.steps import Flag
from decap.proxy.policy import Flagger

T = TypeVar("T")

# So that one batch of long texts does not keep every short one waiting.
BATCH_CHARS = 20_000


class Batcher:
    """Models run on one thread, in turn."""

    def __init__(self, flagger: Flagger) -> None:
        self._flagger = flagger
        self._thread = ThreadPoolExecutor(1, "flag")
        self._waiting: deque[tuple[str, asyncio.Future[Flag]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def flag(self, text: str) -> Flag:
        self._waiting.append((text, result := asyncio.get_running_loop().create_future()))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await result

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    async def _drain(self) -> None:
        while self._waiting:
            batch, chars = [], 0
            while self._waiting and chars < BATCH_CHARS:
                text, result = self._waiting.popleft()
                if not result.cancelled():  # Its client has left.
                    batch.append((text, result))
                    chars += len(text)
            try:
                flags = await self.run(self._flagger, [text for text, _ in batch])
                for (_, result), flag in zip(batch, flags, strict=True):
                    if not result.done():
                        result.set_result(flag)
            except Exception as error:
                for _, result in batch:
                    if not result.done():
                        result.set_exception(error)
