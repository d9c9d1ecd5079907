"""Asynchronous work behind an ordinary generator."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_END = object()


def in_background(work: Callable[[Callable[[T], None]], Awaitable[None]]) -> Generator[T, None, None]:
    """Yield what `work` gives to its callback, then raise its error if it has one. Closing this cancels the work.

    The event loop has a thread of its own, because a notebook is running one already.
    """
    results: SimpleQueue[Any] = SimpleQueue()
    loop, closed = asyncio.new_event_loop(), asyncio.Event()

    async def until_closed() -> None:
        task = asyncio.ensure_future(work(results.put))
        await asyncio.wait([task, asyncio.create_task(closed.wait())], return_when=asyncio.FIRST_COMPLETED)
        results.put((task.done() and task.exception()) or _END)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:  # It cancels the tasks that are left.
            runner.run(until_closed())

    threading.Thread(target=run, name="served", daemon=True).start()
    try:
        while (result := results.get()) is not _END:
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        with suppress(RuntimeError):  # The loop has ended by itself.
            loop.call_soon_threadsafe(closed.set)
