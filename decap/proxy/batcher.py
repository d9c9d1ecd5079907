"""Flagging for many clients at once: whatever arrives while the flag is busy is read together in the next batch."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, groupby

from decap.core.steps import Flag
from decap.proxy.policy import Flagger

# So that one batch of long texts does not keep every short one waiting.
BATCH_CHARS = 4_000


def is_long(text: str) -> bool:
    return len(text) > BATCH_CHARS


class Batcher:
    """Long texts have a queue of their own."""

    def __init__(self, flagger: Flagger) -> None:
        self._short, self._long = _Queue(flagger), _Queue(flagger)

    async def flag(self, text: str) -> Flag:
        return await (self._long if is_long(text) else self._short).flag(text)

    async def flag_all(self, texts: Sequence[str]) -> list[Flag]:
        """A long history joins the queue a batch at a time, so that other clients' texts come between."""
        flags: list[Flag] = []
        ends = accumulate(map(len, texts))
        for _, batch in groupby(zip(texts, ends, strict=True), lambda pair: pair[1] // BATCH_CHARS):
            flags += await asyncio.gather(*(self.flag(text) for text, _ in batch))
        return flags


class _Queue:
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

    async def _drain(self) -> None:
        while self._waiting:
            batch, chars = [], 0
            while self._waiting and chars < BATCH_CHARS:
                text, result = self._waiting.popleft()
                if not result.cancelled():  # Its client has left.
                    batch.append((text, result))
                    chars += len(text)
            try:
                texts = [text for text, _ in batch]
                flags = await asyncio.wrap_future(self._thread.submit(self._flagger, texts))
                for (_, result), flag in zip(batch, flags, strict=True):
                    if not result.done():
                        result.set_result(flag)
            except Exception as error:
                for _, result in batch:
                    if not result.done():
                        result.set_exception(error)
