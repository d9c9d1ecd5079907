"""The models' work after a prompt's answers: the same prompt about other people, then the words that moved it."""

from collections.abc import Callable, Generator
from typing import NamedTuple

from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.evaluation.audit.live import compare
from decap.evaluation.record.schema import Record
from decap.serving import worker, zero_gpu
from decap.variants import influence

_COMPARING_SECONDS = 45


class Way(NamedTuple):
    chances: dict[str, float]


class NotCompared(NamedTuple):
    why: str


Found = Record | NotCompared | Answer | Way


def uses_gpu_quota(model: str | None) -> bool:
    return worker.ZERO_GPU and not worker.models(model).server


def stream(
    trace: Trace, compared: tuple[Method, ...], weigh: bool, model: str | None, wanted: Callable[[], bool]
) -> Generator[Found, None, None]:
    """On ZeroGPU it is one call. Elsewhere each result takes a turn, so that typed prompts go in between."""
    if uses_gpu_quota(model):
        seconds = _COMPARING_SECONDS if compared else zero_gpu.PROMPT_SECONDS
        yield from zero_gpu.call(_work, (trace, compared, weigh, model), seconds, wanted)
        return

    def go_on() -> None:
        if not wanted():
            raise _Unwanted

    results = _work(trace, compared, weigh, model, go_on)
    try:
        while (found := worker.on_model_thread(lambda: next(results, None), typed=False, wanted=wanted)) is not None:
            yield found
    except _Unwanted:
        return


class _Unwanted(Exception):
    pass


def _work(
    trace: Trace, compared: tuple[Method, ...], weigh: bool, model: str | None, pulse: Callable[[], None] = lambda: None
) -> Generator[Found, None, None]:
    models = worker.models(model)
    try:
        yield from compare(trace, compared, models, pulse=pulse) if compared else ()
    except DecapError as error:
        yield NotCompared(str(error))
    if weigh:
        yield from influence.explain(trace, models)
        if all(method in trace.answers for method in influence.ENDS):
            yield Way(influence.way_to_decap(trace, models))
