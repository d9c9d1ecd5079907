"""The only place where the page touches models.

On ZeroGPU the language models' work is a GPU call, unless one is served. All other work takes its turn on one
thread.
"""

from collections import OrderedDict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from gradio.context import LocalContext

from decap import pipeline
from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Flag, Step, Trace
from decap.models.device import on_zero_gpu
from decap.pipeline.models import Models
from decap.pipeline.openings import read_openings
from decap.serving import before_gpu, offers, zero_gpu
from decap.serving.queue import ModelQueue, Place

T = TypeVar("T")

ZERO_GPU = on_zero_gpu()

# Keywords for the events that call this module. Gradio has to let prompts through to the queue, which orders them and
# turns away those it has no room for; in Gradio's own queue each would sit through a batch. The two limits leave a few
# of Gradio's 40 threads for events that use no model.
PROMPT_EVENT: dict[str, Any] = {"concurrency_id": "prompts", "concurrency_limit": 28}
BATCH_EVENT: dict[str, Any] = {"concurrency_id": "batches", "concurrency_limit": 4}
ROOM = 24
# About the longest that a typed prompt should wait for a batch.
BATCH_SECONDS = 20
_MOST_PICKS = 5_000

_models: Models | None = None
_queue = ModelQueue(ROOM)
_picks: OrderedDict[str, str] = OrderedDict()


def setup(models: Models) -> None:
    global _models
    _models = models
    if ZERO_GPU:
        zero_gpu.entry()


def models(label: str | None = None) -> Models:
    """The offered model with this label, or else the page's own."""
    if _models is None:
        raise RuntimeError("worker.setup(models) has not been called.")
    return offers.offered(label) if label else _models


def pick(label: str) -> None:
    """The model for this visitor's later prompts."""
    offers.offered(label)
    _picks[_session()] = label
    _picks.move_to_end(_session())
    if len(_picks) > _MOST_PICKS:
        _picks.popitem(last=False)


def picked() -> str | None:
    return _picks.get(_session())


def load() -> None:
    """On the thread that will run them, a model at a time, so that a typed prompt can go between two."""
    steps = chain(models().loading(), () if ZERO_GPU else read_openings(models()))
    while on_model_thread(lambda: next(steps, True), typed=False) is None:
        pass


def on_model_thread(function: Callable[[], T], *, typed: bool, wanted: Callable[[], bool] = lambda: True) -> T:
    """For work that needs no GPU call, and may load a model."""

    def work() -> Generator[T, None, None]:
        yield function()

    present = _visitor_is_waiting()
    [result] = _queue.run(work, typed=typed, wanted=lambda: present() and wanted())
    return result


def stream(trace: Trace, methods: Sequence[Method], model: str | None = None) -> Generator[Step, None, None]:
    """The steps that a typed prompt's trace lacks, as each is known. Closing it ends the work."""
    with closing(_call(_stream, [trace], tuple(methods), model or picked(), typed=True)) as steps:
        yield from (step for _, step in steps)


def watch(
    trace: Trace, methods: Sequence[Method], model: str | None, wanted: Callable[[], bool]
) -> Generator[Step | Place, None, None]:
    """`stream`, with the prompt's place for as long as it waits. It ends as soon as `wanted()` is false."""
    with closing(_call(_stream, [trace], tuple(methods), model, typed=True, wanted=wanted, placed=True)) as steps:
        yield from (step for _, step in steps)


def run_batch(
    traces: Sequence[Trace],
    methods: Sequence[Method],
    cached: bool,
    *,
    typed: bool = False,
    model: str | None = None,
    wanted: Callable[[], bool] = lambda: True,
) -> list[Trace]:
    """Finished traces. `typed` is for the one or two that a visitor is waiting to see, which go before batches."""
    if not (done := list(traces)):
        return done
    steps = _call(_batch, list(traces), tuple(methods), model or picked(), cached, typed=typed, wanted=wanted)
    with closing(steps):
        for index, step in steps:
            done[index] = done[index].add(step)
    return done


def choose(pairs: Sequence[tuple[Question, str]]) -> list[int | None]:
    """The option that each written reply chose, by the judge."""
    traces = [Trace(question=question) for question, _ in pairs]
    [choices] = _call(_choose, traces, ("base",), None, [reply for _, reply in pairs], typed=False)
    return choices


def flag(texts: Sequence[str], explain: bool = False) -> list[Flag]:
    """One text is a typed prompt; more are a batch from a file."""
    return on_model_thread(lambda: models().detector.flag(list(texts), explain=explain), typed=len(texts) == 1)


def batch_size(methods: Sequence[Method]) -> int:
    """How many items to give `run_batch` at a time. ZeroGPU rations calls, so there each does as much as it may."""
    each = pipeline.seconds_per_item(methods, models().profile)
    if ZERO_GPU:
        return max(4, int(zero_gpu.BATCH_SECONDS / each) // 4 * 4)
    return max(1, min(models().profile.batch, int(BATCH_SECONDS / each)))


def _stream(
    traces: list[Trace], methods: tuple[Method, ...], model: str | None
) -> Generator[tuple[int, Step], None, None]:
    with closing(pipeline.trace(traces[0], methods, models(model))) as steps:
        yield from ((0, step) for step in steps)


def _batch(
    traces: list[Trace], methods: tuple[Method, ...], model: str | None, cached: bool
) -> Generator[tuple[int, Step], None, None]:
    # Step by step, so that Stop does not have to wait for the whole batch.
    yield from pipeline.steps(traces, methods, models(model).cached() if cached else models(model))


def _choose(
    traces: list[Trace], methods: tuple[Method, ...], model: str | None, replies: list[str]
) -> Generator[list[int | None], None, None]:
    yield models(model).judge.choose([(trace.question, reply) for trace, reply in zip(traces, replies, strict=True)])


def _call(
    work: zero_gpu.Work,
    traces: list[Trace],
    methods: tuple[Method, ...],
    model: str | None,
    *more: Any,
    typed: bool,
    wanted: Callable[[], bool] = lambda: True,
    placed: bool = False,
) -> Generator[Any, None, None]:
    """With `placed`, the job's place in the queue comes among its steps."""
    chosen, present = models(model), _visitor_is_waiting()

    def waiting() -> bool:
        return present() and wanted()

    if not ZERO_GPU or chosen.server:
        tell = (lambda place: (0, place)) if placed else None
        yield from _queue.run(lambda: work(traces, methods, model, *more), typed=typed, wanted=waiting, tell=tell)
        return
    # A pool that is new is embedded here, and the call reads it from the disk.
    if "searches" not in vars(pool := chosen.pool(traces[0].settings)):
        on_model_thread(lambda: pool.searches, typed=False)
    first = partial(before_gpu.first_steps, traces, methods, chosen, explain=work is _stream)
    for index, step in on_model_thread(first, typed=typed) if work in (_stream, _batch) else ():
        traces[index] = traces[index].add(step)
        yield index, step
    seconds = zero_gpu.duration(len(traces) * pipeline.seconds_per_item(methods, chosen.profile))
    # ZeroGPU lends each call a device and keeps its own queue, so visitors need not wait for each other here.
    yield from zero_gpu.call(work, (traces, methods, model, *more), seconds, waiting)


def _session() -> str:
    request = LocalContext.request.get(None)
    return (request and request.session_hash) or ""


def _visitor_is_waiting() -> Callable[[], bool]:
    """A test of whether the current event has been neither stopped nor left by a closed tab.

    Gradio closes a generator only between yields, too late for one that is still waiting its turn. It has no public
    way to ask, so this reads its queue as the `spaces` package does.
    """
    blocks, event_id = LocalContext.blocks.get(None), LocalContext.event_id.get(None)

    def running() -> bool:
        return any(event._id == event_id and event.alive for job in blocks._queue.active_jobs for event in job or ())

    return running if blocks is not None and running() else lambda: True
