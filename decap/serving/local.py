"""The executor: all work takes its turn on one thread, and typed prompts go first."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import TypeVar

from gradio.context import LocalContext

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.core.steps import Flag, Trace
from decap.pipeline.models import Models
from decap.pipeline.openings import read_openings
from decap.serving import offers
from decap.serving.queue import ModelQueue, Place
from decap.serving.tasks import Batch, OnEach, Task

T = TypeVar("T")
Wanted = Callable[[], bool]

ROOM = 24
# About the longest that a typed prompt should wait for a batch.
BATCH_SECONDS = 20


def always() -> bool:
    return True


class Executor:
    """`typed` marks the work that a visitor is waiting to see. `model` is the label of an offered one."""

    has_model_files = True

    def __init__(self, models: Models) -> None:
        self._models, self.queue = models, ModelQueue(ROOM)
        self._visitors: dict[object, str] = {}

    def models(self, label: str | None = None) -> Models:
        return offers.offered(label) if label else self._models

    def stream(
        self, task: Task[T], model: str | None = None, *, typed: bool = False, wanted: Wanted = always
    ) -> Generator[T | Place, None, None]:
        """The task's results, and its place for as long as it waits. Closing this ends the work."""
        models = self.models(model)
        with self._while_present(wanted) as going:
            yield from self._stream(task, models, typed, going)

    def result(self, task: Task[T], model: str | None = None, *, typed: bool = False, wanted: Wanted = always) -> T:
        with closing(self.stream(task, model, typed=typed, wanted=wanted)) as results:
            return [each for each in results if not isinstance(each, Place)][-1]

    def run_batch(
        self,
        traces: Sequence[Trace],
        methods: Sequence[Method],
        cached: bool = False,
        *,
        typed: bool = False,
        model: str | None = None,
        wanted: Wanted = always,
    ) -> list[Trace]:
        return self.result(Batch(traces, methods, cached), model, typed=typed, wanted=wanted) if traces else []

    def run_on_each(
        self, trace: Trace, methods: Sequence[Method], labels: Sequence[str]
    ) -> Generator[tuple[str, Trace], None, None]:
        """One typed prompt on several offered models. A served one never shares a GPU call."""
        size = 1 if any(self.models(label).server for label in labels) else self.per_call(1, len(labels))
        for at in range(0, len(labels), size):
            task = OnEach(Batch([trace], methods), labels[at : at + size])
            with closing(self.stream(task, labels[at], typed=True)) as results:
                for label, [finished] in (each for each in results if not isinstance(each, Place)):
                    yield label, finished

    def on_cpu(self, function: Callable[[], T], *, typed: bool, wanted: Wanted = always) -> T:
        """For work that needs no language model's answer, though it may load one."""

        def work() -> Generator[T, None, None]:
            yield function()

        with self._while_present(wanted) as going:
            [result] = self.queue.run(work, typed=typed, wanted=going)
        return result

    def flag(self, texts: Sequence[str], explain: bool = False) -> list[Flag]:
        """One text is a typed prompt; more are a batch from a file."""
        return self.on_cpu(lambda: self._models.detector.flag(list(texts), explain=explain), typed=len(texts) == 1)

    def load(self) -> None:
        """On the thread that will run them, a model at a time, so that a typed prompt can go between two."""
        steps = chain(self._models.loading(), read_openings(self._models))
        while self.on_cpu(lambda: next(steps, True), typed=False) is None:
            pass

    def leave(self, visitor: str) -> None:
        """End the work of a tab that has closed."""
        for job in [job for job, owner in list(self._visitors.items()) if owner == visitor]:
            self._visitors.pop(job, None)

    def batch_size(self, methods: Sequence[Method]) -> int:
        """How many items to give `run_batch` at a time."""
        each = pipeline.seconds_per_item(methods, self._models.profile)
        return max(1, min(self._models.profile.batch, int(BATCH_SECONDS / each)))

    def per_call(self, fair: int, most: int) -> int:
        """How much to do at once: what is `fair` to other visitors or, where calls are rationed, the `most`."""
        return fair

    def quota(self, calls: int) -> str:
        """A sentence on what these calls cost the visitor, if anything."""
        return ""

    def _stream(self, task: Task[T], models: Models, typed: bool, wanted: Wanted) -> Generator[T | Place, None, None]:
        def pulse() -> None:
            if not wanted():
                raise DecapError("Stopped.")

        results, turns = task.run(models, pulse), [typed]

        def turn() -> Generator[T | Place, None, None]:
            try:
                for result in results:
                    if result is None:
                        turns.append(False)
                        return
                    yield result
            except GeneratorExit:  # A model's open batches have to end on its own thread.
                results.close()
                raise

        while turns:
            yield from self.queue.run(turn, typed=turns.pop(), wanted=wanted, tell=lambda place: place)

    @contextmanager
    def _while_present(self, wanted: Wanted) -> Generator[Wanted, None, None]:
        request, job = LocalContext.request.get(None), object()
        self._visitors[job] = (request and request.session_hash) or ""
        try:
            yield lambda: job in self._visitors and wanted()
        finally:
            self._visitors.pop(job, None)
