"""One visitor's place in the playground, and the work that it is waiting for."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Answer, Trace
from decap.people.swap import Swap
from decap.serving import worker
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
    is known, and `line` its place in the grid.
    """

    trace: Trace
    origin: Literal["live", "recorded", "kept", "evaluation", "variant", "link"] = "live"
    typed: Typed | None = None
    title: str = ""
    example: Example | None = None
    swap: Swap | None = None
    substitute: str = ""
    swapped: Trace | None = None
    swap_problem: str = ""
    right: int | None = None
    line: int | None = None

    def sides_to_run(self) -> list[str]:
        """In a swap test one side may be done already, and even an empty call costs a visitor GPU quota."""
        if self.swapped is None:
            return ["trace"]
        return [side for side in ("trace", "swapped") if not _finished(getattr(self, side))]

    def steps(self) -> Generator[None, None, None]:
        paused = 0.0
        for side in self.sides_to_run():
            with closing(worker.stream(getattr(self, side), SIDE_BY_SIDE)) as steps:
                while self.busy and (step := next(steps, None)) is not None:
                    if self.busy:
                        setattr(self, side, getattr(self, side).add(step))
                        streaming = isinstance(step, Answer) and not step.finished
                        if not streaming or time.monotonic() - paused >= _REDRAW_SECONDS:
                            paused = time.monotonic()
                            yield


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


def _finished(trace: Trace) -> bool:
    answers = [trace.answers[method] for method in SIDE_BY_SIDE if trace.answered(method)]
    return len(answers) == len(SIDE_BY_SIDE) and all(a.check or a.choice is not None for a in answers)
