"""Several generators at once."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


def concurrently(
    jobs: Sequence[Callable[[], Generator[T, None, None]]], at_once: int
) -> Generator[tuple[int, T], None, None]:
    """(index, result) as each job yields. The first error is raised; that, or closing this, ends the other jobs.

    An executor would do, but Python waits for its threads at exit, so Ctrl-C would wait for a server that hangs.
    """
    waiting, stopped = deque(enumerate(jobs)), threading.Event()
    results: SimpleQueue[Any] = SimpleQueue()

    def work() -> None:
        try:
            while not stopped.is_set() and (taken := _next(waiting)):
                with closing(taken[1]()) as yielded:
                    for result in yielded:
                        if stopped.is_set():
                            break
                        results.put((taken[0], result))
            results.put(None)
        except Exception as error:
            results.put(error)

    running = min(at_once, len(jobs))
    for _ in range(running):
        threading.Thread(target=work, name="served", daemon=True).start()
    try:
        while running:
            if isinstance(result := results.get(), Exception):
                raise result
            if result is None:
                running -= 1
            else:
                yield result
    finally:
        stopped.set()


def _next(waiting: deque[T]) -> T | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None
