"""One visitor's place in the playground, and the work that it is waiting for."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE, Method
from decap.core.steps import Answer, Trace
from decap.methods.table import METHODS, in_order
from decap.people.swap import Swap
from decap.render.marks import Right
from decap.serving import offers, worker
from decap.serving.queue import Place
from decap.ui.playground.gallery import Example
from decap.ui.playground.hunt import Hunt
from decap.ui.playground.typed import Typed
from decap.ui.playground.work import Work

# A redraw for every word would put a slow browser behind the model, and its Stop button with it.
_REDRAW_SECONDS = 0.25


@dataclass
class Job(Work):
    """What the page shows. Each action makes a new one, so work that was left behind cannot draw over it.

    `typed` is what stood in the form for this prompt, if it ever stood there. `right` is its right answer, if that
    is known, and `line` its place in the grid. `model` is the offered model that answers, fixed once it has begun.
    `seen` are the attributes of a person that the visitor chose to let the model see.
    """

    trace: Trace
    origin: Literal["live", "recorded", "kept", "evaluation", "variant", "link", "earlier"] = "live"
    methods: tuple[Method, ...] = SIDE_BY_SIDE
    model: str | None = None
    typed: Typed | None = None
    title: str = ""
    example: Example | None = None
    swap: Swap | None = None
    substitute: str = ""
    swapped: Trace | None = None
    swap_problem: str = ""
    right: Right = None
    line: int | None = None
    seen: tuple[str, ...] | None = None

    @property
    def right_option(self) -> int | None:
        return self.right if isinstance(self.right, int) else None

    @property
    def label(self) -> str | None:
        """The offered model that answers this, or that would."""
        return self.model or worker.picked() or next(iter(offers.OFFERED), None)

    def sides_to_run(self) -> list[str]:
        """In a swap test one side may be done already, and even an empty call costs a visitor GPU quota."""
        if self.swapped is None:
            return ["trace"]
        return [side for side in ("trace", "swapped") if not _finished(getattr(self, side), self.methods)]

    def steps(self) -> Generator[None, None, None]:
        paused, self.model = 0.0, self.label
        for side in self.sides_to_run():
            with closing(worker.watch(getattr(self, side), self.methods, self.model, lambda: self.busy)) as steps:
                while self.busy and (step := next(steps, None)) is not None and self.busy:
                    self.ahead = step.ahead if isinstance(step, Place) else 0
                    if not isinstance(step, Place):
                        setattr(self, side, getattr(self, side).add(step))
                    streaming = isinstance(step, Answer) and not step.finished
                    if not streaming or time.monotonic() - paused >= _REDRAW_SECONDS:
                        paused = time.monotonic()
                        yield


def job_of(example: Example, origin: Literal["recorded", "kept"]) -> Job:
    trace = example.trace()
    return Job(trace, origin, methods_in(trace), title=example.about.title, example=example, right=example.right)


def methods_in(trace: Trace) -> tuple[Method, ...]:
    """Those that answered it and can answer again, or else the usual ones."""
    return in_order(name for name in trace.answers if name in METHODS) or SIDE_BY_SIDE


@dataclass
class Visit:
    """Held in a gr.State, which gives every visitor a copy of their own."""

    job: Job | None = None
    hunt: Hunt | None = None

    @property
    def works(self) -> list[Work]:
        return [work for work in (self.job, self.hunt) if work]

    def show(self, job: Job | None) -> None:
        if self.job:
            self.job.stop()
        self.job = job

    def show_grid(self, hunt: Hunt | None) -> None:
        if self.hunt:
            self.hunt.stop()
        self.hunt = hunt

    def begin(self, job: Job | None) -> None:
        """Another prompt, to which the grid does not belong."""
        self.show(job)
        self.show_grid(None)

    def shown(self) -> Job:
        if self.job is None:
            raise DecapError("The server no longer holds this result: run the prompt again.")
        return self.job

    def work(self) -> Generator[None, None, None]:
        for work in self.works:
            yield from work.run()


def _finished(trace: Trace, methods: tuple[Method, ...]) -> bool:
    answers = [trace.answers[method] for method in methods if trace.answered(method)]
    return len(answers) == len(methods) and all(a.check or a.choice is not None for a in answers)
