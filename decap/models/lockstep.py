"""Two streams of work on one thread, whose steps through a model are made together (continuous batching).

Each stream is ordinary blocking code in a greenlet, which waits at `together` until the other has got there too.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from contextvars import copy_context
from typing import Any, NamedTuple, TypeVar

from greenlet import getcurrent, greenlet

T = TypeVar("T")


class _Waiting(NamedTuple):
    work: Callable[[list[Any]], None]
    items: list[Any]


class _Stream(greenlet):
    def __init__(self, results: Generator[Any, None, None]) -> None:
        super().__init__()
        self.results, self.gr_context = results, copy_context()

    def run(self) -> None:
        with closing(self.results):
            for result in self.results:
                self.hand_over(result)

    def hand_over(self, message: object) -> None:
        assert self.parent is not None
        self.parent.switch(message)


def together(work: Callable[[list[T]], None], items: list[T]) -> None:
    """`work(items)`. Within `side_by_side`, one call of it takes the items of both streams."""
    if isinstance(stream := getcurrent(), _Stream):
        import torch  # Here, so that the page opens without waiting for it.

        with torch.inference_mode(False):  # The mode belongs to the thread, and other code runs meanwhile.
            stream.hand_over(_Waiting(work, items))
    else:
        work(items)


def side_by_side(first: Generator[T, None, None], second: Generator[T, None, None]) -> Generator[T, None, None]:
    """The results of both. If `first` never waits at `together`, it runs to its end before `second` starts.

    An error in `second` is raised once `first` has ended.
    """
    errors: list[Exception] = []
    streams = [_Stream(first), _Stream(_keeping_errors(second, errors))]
    try:
        while streams := [stream for stream in streams if not stream.dead]:
            batches: dict[Callable[[list[Any]], None], list[Any]] = {}
            for stream in streams:
                while not isinstance(found := stream.switch(), _Waiting) and not stream.dead:
                    yield found
                if isinstance(found, _Waiting):
                    batches.setdefault(found.work, []).extend(found.items)
            for work, items in batches.items():
                work(items)
    finally:
        for stream in streams:
            stream.throw()
    if errors:
        raise errors[0]


def _keeping_errors(results: Generator[T, None, None], errors: list[Exception]) -> Generator[T, None, None]:
    try:
        yield from results
    except Exception as error:
        errors.append(error)
