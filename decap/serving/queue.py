"""One thread does all the models' work, a job at a time, and typed prompts go before batches.

No visitor's generator ever holds a lock, so one that is slow or abandoned cannot keep the others out.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from decap.core.errors import DecapError
from decap.core.locks import fork_safe

T = TypeVar("T")

_LOOK_SECONDS = 0.1
_END = object()


@dataclass(frozen=True)
class Place:
    """How many jobs come before a waiting one. None are left once its turn has come."""

    ahead: int


@dataclass(eq=False)
class _Job:
    work: Callable[[], Generator[Any, None, None]]
    wanted: Callable[[], bool]
    results: SimpleQueue[Any] = field(default_factory=SimpleQueue)
    closed: bool = False
    sat_through_batch: bool = False


class ModelQueue:
    """A batch starts only while no waiting prompt has sat through one, so neither kind can starve the other."""

    def __init__(self, room: int) -> None:
        self.room = room
        self._prompts: deque[_Job] = deque()
        self._batches: deque[_Job] = deque()
        self._current: _Job | None = None
        self._changed = fork_safe(threading.Condition())
        self._thread: threading.Thread | None = None

    @property
    def waiting(self) -> int:
        return len(self._prompts) + len(self._batches)

    def run(
        self,
        work: Callable[[], Generator[T, None, None]],
        *,
        typed: bool,
        wanted: Callable[[], bool] = lambda: True,
        tell: Callable[[Place], T] | None = None,
    ) -> Generator[T, None, None]:
        """What `work()` yields, once its turn comes. Closing this, or `wanted()` turning false, ends the work.

        Until then, `tell(place)` is yielded whenever the job's place changes.
        """
        job, line = _Job(work, wanted), self._prompts if typed else self._batches
        with self._changed:
            if len(line) >= self.room:
                raise DecapError(f"The queue is full: {len(line)} requests are waiting. Try again in a minute.")
            line.append(job)
            self._changed.notify()
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="models", daemon=True)
                self._thread.start()
        told = Place(0)
        try:
            while wanted():
                if tell and (place := self._place(job, line)) != told:
                    yield tell(told := place)
                try:
                    result = job.results.get(timeout=_LOOK_SECONDS)
                except Empty:
                    continue
                if result is _END:
                    return
                if isinstance(result, BaseException):
                    raise result
                tell = None
                yield result
            raise DecapError("Stopped.")
        finally:
            with self._changed:
                job.closed = True
                if job in line:
                    line.remove(job)

    def _place(self, job: _Job, line: deque[_Job]) -> Place:
        with self._changed:
            return Place(line.index(job) + (self._current is not None) if job in line else 0)

    def _serve(self) -> None:
        while True:
            self._do_next()

    def _do_next(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.waiting)
            batch = bool(self._batches) and not any(job.sat_through_batch for job in self._prompts)
            self._current = job = (self._batches if batch else self._prompts).popleft()
        try:
            with closing(job.work()) as results:
                for result in results:
                    if job.closed or not job.wanted():
                        raise DecapError("Stopped.")
                    job.results.put(result)
            ending: object = _END
        except BaseException as error:  # It is the visitor's; this thread has to outlive it.
            ending = error
        with self._changed:
            self._current = None
            for prompt in self._prompts:
                prompt.sat_through_batch |= batch
        job.results.put(ending)
