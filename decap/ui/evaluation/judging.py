"""The judge, for a visitor's file of answers. Its work is done a few replies at a time, between others' prompts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from decap.core import limits
from decap.core.errors import DecapError
from decap.evaluation.run.external import Judging
from decap.serving import executor
from decap.serving.tasks import Call, choose

T = TypeVar("T")
U = TypeVar("U")


def _in_steps(todo: Sequence[T], work: Callable[[Sequence[T]], list[U]]) -> list[U]:
    if len(todo) > limits.MAX_PAGE_JUDGED_REPLIES:
        raise DecapError(
            f"{len(todo):,} of these replies need the judge, and the page takes {limits.MAX_PAGE_JUDGED_REPLIES}. "
            "Run `decap score FILE --out run.json`, and open that record here."
        )
    size = executor().per_call(4, len(todo) or 1)
    return [result for at in range(0, len(todo), size) for result in work(todo[at : at + size])]


JUDGING = Judging(
    choose=lambda pairs: _in_steps(pairs, lambda some: executor().result(Call(partial(choose, some), len(some)))),
    check=lambda traces: _in_steps(traces, lambda some: executor().run_batch(some, ["base"], cached=False)),
)
