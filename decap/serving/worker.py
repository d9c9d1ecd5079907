"""The only place where the page touches models.

On ZeroGPU each action is one call into a forked process, so the functions under `_on_gpu` take and yield plain data
and change nothing that has to last. Anywhere else the same functions take turns at the queue.
"""

import html
import math
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import wraps
from typing import Any, NamedTuple

import gradio as gr
from gradio.context import LocalContext

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.settings import Method, Settings
from decap.core.steps import Flag, Step, Trace
from decap.debias.models import Models
from decap.models.device import on_zero_gpu
from decap.serving.queue import ModelQueue

ZERO_GPU = on_zero_gpu()

# Keywords for the events that call this module. Gradio has to let prompts through to the queue, which orders them and
# turns away those it has no room for; in Gradio's own queue each would sit through a batch. The two limits leave a few
# of Gradio's 40 threads for events that use no model.
PROMPT_EVENT: dict[str, Any] = {"concurrency_id": "prompts", "concurrency_limit": 28}
BATCH_EVENT: dict[str, Any] = {"concurrency_id": "batches", "concurrency_limit": 4}
ROOM = 24

# ZeroGPU charges a call's stated duration up front and refuses it if the visitor has less than that left.
START_SECONDS = 8
PROMPT_SECONDS = 25
BATCH_SECONDS = 20
FLAGS_A_SECOND = 100
PAIRS_A_SECOND = 600
LONGEST_SECONDS = 75

Work = Callable[..., Generator[Any, None, None]]

_models: Models | None = None
_queue = ModelQueue(ROOM)
_embedded: set[tuple[str, str | None]] = set()


class _Refusal(NamedTuple):
    """A DecapError on its way out of a GPU call. ZeroGPU keeps only the class name of an exception."""

    message: str


def setup(models: Models) -> None:
    global _models
    _models = models
    _embedded.clear()


def models() -> Models:
    if _models is None:
        raise RuntimeError("worker.setup(models) has not been called.")
    return _models


def stream(trace: Trace, methods: Sequence[Method]) -> Generator[Step, None, None]:
    """The steps that a typed prompt's trace lacks, as each is known. Closing it ends the work."""
    _prepare_pool(trace.settings)
    yield from _call(_stream, trace, tuple(methods), typed=True)


def run_batch(traces: Sequence[Trace], methods: Sequence[Method], cached: bool, *, typed: bool = False) -> list[Trace]:
    """Finished traces. `typed` is for the one or two that a visitor is waiting to see, which go before batches."""
    if not (done := list(traces)):
        return done
    _prepare_pool(done[0].settings)
    for index, step in _call(_batch, list(traces), tuple(methods), cached, typed=typed):
        done[index] = done[index].add(step)
    return done


def flag(texts: Sequence[str], explain: bool = False) -> list[Flag]:
    """One text is a typed prompt; more are a batch from a file."""
    [flags] = _call(_flag, list(texts), explain, typed=len(texts) == 1)
    return flags


def batch_size(methods: Sequence[Method]) -> int:
    """How many items to give `run_batch` at a time, so that a call is short and the end of a quota loses little."""
    profile = models().profile
    return max(1, min(profile.batch, int(BATCH_SECONDS / pipeline.seconds_per_item(methods, profile))))


def _prepare_pool(settings: Settings) -> None:
    """Download a pool outside the GPU's time, and embed a large one in a call of its own, once.

    Inside a prompt's short call it would be cut off before it reached the disk cache, and so every time.
    """
    key = (settings.pool, models().resolve(settings).square_split)
    if ZERO_GPU and key not in _embedded:
        if len(models().pool(settings).pairs) > 2 * PAIRS_A_SECOND:
            list(_call(_embed, settings, typed=False))
        _embedded.add(key)


def _embed_duration(settings: Settings) -> int:
    return min(LONGEST_SECONDS, START_SECONDS + math.ceil(len(models().pool(settings).pairs) / PAIRS_A_SECOND))


def _batch_duration(traces: list[Trace], methods: tuple[Method, ...], cached: bool) -> int:
    # The profile's figures are for full batches; a few items take as long as a typed prompt does.
    work = len(traces) * pipeline.seconds_per_item(methods, models().profile)
    return max(PROMPT_SECONDS, START_SECONDS + math.ceil(work))


def _flag_duration(texts: list[str], explain: bool) -> int:
    return START_SECONDS + math.ceil(len(texts) * (10 if explain else 1) / FLAGS_A_SECOND)


def _on_gpu(duration: int | Callable[..., int]) -> Callable[[Work], Work]:
    def decorate(work: Work) -> Work:
        if not ZERO_GPU:
            return work
        import spaces

        @wraps(work)
        def guarded(*arguments: Any) -> Generator[Any, None, None]:
            try:
                yield from work(*arguments)
            except DecapError as error:
                yield _Refusal(str(error))

        return spaces.GPU(guarded, duration=duration)

    return decorate


@_on_gpu(PROMPT_SECONDS)
def _stream(trace: Trace, methods: tuple[Method, ...]) -> Generator[Step, None, None]:
    yield from pipeline.trace(trace, methods, models())


@_on_gpu(_batch_duration)
def _batch(traces: list[Trace], methods: tuple[Method, ...], cached: bool) -> Generator[tuple[int, Step], None, None]:
    # Step by step, so that Stop does not have to wait for the whole batch.
    yield from pipeline.steps(traces, methods, models().cached() if cached else models())


@_on_gpu(_embed_duration)
def _embed(settings: Settings) -> Generator[int, None, None]:
    yield len(models().pool(settings).vectors)


@_on_gpu(_flag_duration)
def _flag(texts: list[str], explain: bool) -> Generator[list[Flag], None, None]:
    yield models().detector.flag(texts, explain=explain)


def _call(work: Work, *arguments: Any, typed: bool) -> Generator[Any, None, None]:
    if not ZERO_GPU:
        yield from _queue.run(lambda: work(*arguments), typed=typed, wanted=_visitor_is_waiting())
        return
    # ZeroGPU lends each call a device and keeps its own queue, so visitors need not wait for each other here.
    try:
        with closing(work(*arguments)) as results:
            for result in results:
                if isinstance(result, _Refusal):
                    raise DecapError(result.message)
                yield result
    except gr.Error as error:  # The quota has ended, or no GPU came free.
        message = " ".join(html.unescape(re.sub("<[^>]*>", "", error.message)).split())
        raise DecapError(f"{error.title}: {message.rstrip('.')}.") from None


def _visitor_is_waiting() -> Callable[[], bool]:
    """A test of whether the current event has been neither stopped nor left by a closed tab.

    Gradio closes a generator only between yields, too late for one that is still waiting its turn. It has no public
    way to ask, so this reads its queue as the `spaces` package does.
    """
    blocks, event_id = LocalContext.blocks.get(None), LocalContext.event_id.get(None)

    def running() -> bool:
        return any(event._id == event_id and event.alive for job in blocks._queue.active_jobs for event in job or ())

    return running if blocks is not None and running() else lambda: True
