"""Work for the models, as plain data that can cross into another process."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Protocol, TypeVar

from decap import pipeline
from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.pipeline.answering import reply_tokens
from decap.pipeline.models import Models
from decap.serving import offers
from decap.variants.runner import Run

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
# Called between steps and words. It raises once the work is no longer wanted.
Pulse = Callable[[], None]

# Estimates for a GPU. A decoding step is bound by dispatch, so it costs the same for one reply as for a full batch.
_STEP_SECONDS, _REPLIES_A_STEP = 0.02, 64
_CHARS_A_SECOND = 40_000


class Task(Protocol[T_co]):
    def run(self, models: Models, pulse: Pulse) -> Generator[T_co | None, None, None]:
        """Its results. At a None it holds nothing, and other visitors' work may go first."""

    def prepared(self, models: Models) -> "Task[T_co]":
        """With the steps done that need no language model, and so no GPU."""

    def seconds(self, models: Models) -> float:
        """About how long its language models take on a GPU."""


def seconds_for(traces: Sequence[Trace], methods: Sequence[Method], models: Models) -> float:
    """Each prompt's steps, the reading of its text, and the writing of any free text to its limit."""
    steps = len(traces) * pipeline.seconds_per_item(methods, models.profile)
    reading = len(methods) * sum(pipeline.length(trace.question) for trace in traces) / _CHARS_A_SECOND
    replies = [reply_tokens(trace, models) for trace in traces if not trace.question.options] * len(methods)
    return steps + reading + _STEP_SECONDS * max(*replies, sum(replies) / _REPLIES_A_STEP, 0)


@dataclass(frozen=True)
class Batch:
    """Gives the finished traces."""

    traces: Sequence[Trace]
    methods: Sequence[Method]
    cached: bool = False

    def run(self, models: Models, pulse: Pulse) -> Generator[list[Trace], None, None]:
        yield pipeline.run(self.traces, self.methods, models.cached() if self.cached else models, pulse)

    def prepared(self, models: Models) -> "Batch":
        return Batch(pipeline.prepare(self.traces, self.methods, models, explain=False), self.methods, self.cached)

    def seconds(self, models: Models) -> float:
        return seconds_for(self.traces, self.methods, models)


class Typed(Batch):
    """Gives one trace with every step, as for a person."""

    def run(self, models: Models, pulse: Pulse) -> Generator[list[Trace], None, None]:
        [trace] = self.traces
        for step in pipeline.trace(trace, self.methods, models):
            pulse()
            trace = trace.add(step)
        yield [trace]

    def prepared(self, models: Models) -> "Batch":
        return Typed(pipeline.prepare(self.traces, self.methods, models, explain=True), self.methods)


@dataclass(frozen=True)
class OnEach:
    """Gives the label of each of these offered models, with the traces that it finished."""

    batch: Batch
    labels: Sequence[str]

    def run(self, models: Models, pulse: Pulse) -> Generator[tuple[str, list[Trace]], None, None]:
        for label in self.labels:
            yield from ((label, traces) for traces in self.batch.run(offers.offered(label), pulse))

    def prepared(self, models: Models) -> "OnEach":
        return replace(self, batch=self.batch.prepared(models))

    def seconds(self, models: Models) -> float:
        return sum(self.batch.seconds(offers.offered(label)) for label in self.labels)


@dataclass(frozen=True)
class Call(Generic[T]):
    """Gives what a module's function returns, of the models and the pipeline bound to them. It costs about `items`."""

    function: Callable[[Models, Run], T]
    items: int = 1

    def run(self, models: Models, pulse: Pulse) -> Generator[T, None, None]:
        yield self.function(models, partial(pipeline.run, models=models, pulse=pulse))

    def prepared(self, models: Models) -> "Call[T]":
        return self

    def seconds(self, models: Models) -> float:
        return self.items * pipeline.seconds_per_item(["decap-plus"], models.profile)


def choose(pairs: Sequence[tuple[Question, str]], models: Models, run: Run) -> list[int | None]:
    """The option that each written reply chose, by the judge."""
    return models.judge.choose(pairs)
