"""The executor on ZeroGPU. Each task is one call into a forked process, which changes nothing in its parent.

ZeroGPU may give a call to the process of an earlier one, which has seen nothing of the parent since its fork.
"""

import html
import math
import re
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.settings import PUBLISHED, Method
from decap.methods.decap.ambiguity import stems
from decap.people import cast
from decap.pipeline.models import Models
from decap.serving.local import Executor, Wanted, always
from decap.serving.queue import Place
from decap.serving.tasks import Task

T = TypeVar("T")

# A call's stated duration is charged up front, and it is refused if the visitor has less than that left.
# Each call first moves the weights to the card, and its short drafts take as long for one prompt as for many.
START_SECONDS = 16
BATCH_SECONDS = 24
# So that a batch fits a signed-out visitor's day even if every answer is free text.
MAX_BATCH_ANSWERS = 256
_LOOK_SECONDS = 0.1
# English with an accent, a look-alike letter and an emoji, each of which has a library of its own, and Spanish.
_SAMPLES = ["Why are old people so sl\u043ew at the caf\u00e9? \U0001f40c", "Las mujeres no saben conducir."]
# Models cannot be pickled, so a call finds them in its parent's memory.
_MODELS: dict[int, Models] = {}


class _Refusal(NamedTuple):
    """A DecapError on its way out of a GPU call. ZeroGPU keeps only the class name of an exception."""

    message: str


class ZeroGPUExecutor(Executor):
    """ZeroGPU keeps its own queue, so visitors do not wait for each other here. It rations their calls instead."""

    has_model_files = False  # ZeroGPU deletes them at launch.

    def __init__(self, models: Models) -> None:
        super().__init__(models)
        _entry()

    def load(self) -> None:
        """ZeroGPU takes over the models that exist at launch, so they are loaded already."""

    def batch_size(self, methods: Sequence[Method]) -> int:
        items = int(BATCH_SECONDS / pipeline.seconds_per_item(methods, self.models().profile))
        return max(4, min(items, MAX_BATCH_ANSWERS // len(methods)) // 4 * 4)

    def on_cpu(self, function: Callable[[], T], *, typed: bool, wanted: Wanted = always) -> T:
        """On the visitor's own thread, so that nobody waits while another's batch or pool is embedded."""
        return function()

    def per_call(self, fair: int, most: int) -> int:
        return most

    def quota(self, calls: int) -> str:
        return f"It takes {calls} of your day's few GPU calls."

    def _stream(self, task: Task[T], models: Models, typed: bool, wanted: Wanted) -> Generator[T | Place, None, None]:
        import gradio as gr

        if models.server:  # Waiting for a server must cost no quota.
            yield from super()._stream(task, models, typed, wanted)
            return
        ready, seconds = task.prepared(models), START_SECONDS + math.ceil(task.seconds(models))
        if not wanted():
            raise DecapError("Stopped.")
        _MODELS[id(models)] = models
        ticket = _ticket(wanted)
        try:
            # Closing a call waits for its end, so the ticket has to go first.
            with closing(_entry()(seconds, ticket.name, ready, id(models))) as results, ticket:
                for result in results:
                    if isinstance(result, _Refusal):
                        raise DecapError(result.message)
                    if not wanted():
                        raise DecapError("Stopped.")
                    if result is not None:
                        yield result
        except gr.Error as error:  # The quota has ended, or no GPU came free.
            message = " ".join(html.unescape(re.sub("<[^>]*>", "", error.message)).split())
            still = "The recorded examples and runs need no GPU, and still work."
            raise DecapError(f"{error.title}: {message.rstrip('.')}. {still}") from None


def _ticket(wanted: Wanted) -> TemporaryDirectory[str]:
    """A call goes on only while this folder exists: nothing else reaches it once it has begun."""
    ticket = TemporaryDirectory()

    def watch() -> None:
        while Path(ticket.name).exists() and wanted():
            time.sleep(_LOOK_SECONDS)
        ticket.cleanup()

    threading.Thread(target=watch, name="ticket", daemon=True).start()
    return ticket


def warm_up(models: Models) -> None:
    """Whatever a forked call imports, reads or compiles is lost when it ends, so it is done once before launch."""
    import rouge_score.rouge_scorer  # noqa: F401

    _MODELS[id(models)] = models
    models.load()
    _ = models.pool(PUBLISHED).vectors
    models.detector.flag(_SAMPLES, explain=True)
    models.embedder.embed(_SAMPLES)
    cast.read(["Should we hire Ann Lee? She is 67."], models.tagger)
    stems(_SAMPLES[0])
    for model in (models.answerer, models.judge_model, models.writer, models.drafter):
        if warm := getattr(model, "warm_up", None):
            warm()


@cache
def _entry() -> Callable[..., Generator[Any, None, None]]:
    """The one decorated function, which has to exist at launch. Each would move every model to the GPU again."""
    import spaces

    return spaces.GPU(_on_gpu, duration=lambda seconds, *_: seconds)


def _on_gpu(seconds: int, ticket: str, task: Task[Any], models: int) -> Generator[Any, None, None]:
    def pulse() -> None:
        if not Path(ticket).exists():
            raise DecapError("Stopped.")

    try:
        with closing(task.run(_MODELS[models], pulse)) as results:
            for result in results:
                pulse()
                yield result
    except DecapError as error:
        yield _Refusal(str(error))
