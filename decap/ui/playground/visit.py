"""One visitor's place in the playground, and the work that it is waiting for."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Answer, Trace
from decap.debias.swap import Swap, swap_groups
from decap.serving import worker
from decap.ui.playground.gallery import Example

State = Literal["idle", "queued", "running", "stopped"]

# A redraw for every word would put a slow browser behind the model, and its Stop button with it.
_REDRAW_SECONDS = 0.25


@dataclass
class Job:
    """What the page shows. Each action makes a new one, so work that was left behind cannot draw over it."""

    trace: Trace
    origin: Literal["live", "recorded", "evaluation", "link"] = "live"
    state: State = "idle"
    example: Example | None = None
    swap: Swap | None = None
    swapped: Trace | None = None
    swap_problem: str = ""
    problem: str = ""
    stopped_by_visitor: bool = False

    @property
    def busy(self) -> bool:
        return self.state in ("queued", "running")

    def sides_to_run(self) -> list[str]:
        """In a swap test the first side may be done already, and even an empty call costs a visitor GPU quota."""
        if self.swapped is None:
            return ["trace"]
        done = [method for method, answer in self.trace.answers.items() if answer.finished]
        return ["swapped"] if set(SIDE_BY_SIDE) <= set(done) else ["trace", "swapped"]


@dataclass
class Visit:
    """Held in a gr.State, which gives every visitor a copy of their own."""

    job: Job | None = None

    def show(self, job: Job | None) -> None:
        self.stop()
        self.job = job

    def run(self, trace: Trace) -> None:
        self.show(Job(trace, state="queued"))

    def stop(self) -> None:
        if self.job and self.job.busy:
            self.job.state = "stopped"

    def shown(self) -> Job:
        if self.job is None:
            raise DecapError("The server no longer holds this result: run the prompt again.")
        return self.job

    def to_continue(self) -> Trace:
        """The shown trace, less any answer that is unfinished or that other models may have given."""
        job = self.shown()
        if job.origin == "live" or (job.example and job.example.made_by(worker.models())):
            finished = {method: answer for method, answer in job.trace.answers.items() if answer.finished}
            return job.trace.model_copy(update={"answers": finished})
        return job.trace.model_copy(update={"answers": {}, "evidence": None})

    def swap(self, substitute: str) -> None:
        job, before = self.shown(), self.to_continue()
        try:
            swap = swap_groups(before.question, substitute)
        except DecapError as error:
            job.swap_problem = str(error)
            return
        # The two sides must differ in the group alone, so neither keeps an edit or another model's steps.
        edited = (before.guidance and before.guidance.origin == "edited") or (
            before.ambiguity and before.ambiguity.overruled
        )
        if edited or not before.answers:
            before = Trace(question=before.question, settings=before.settings)
        self.show(
            Job(before, state="queued", swap=swap, swapped=Trace(question=swap.question, settings=before.settings))
        )

    def work(self) -> Generator[None, None, None]:
        """Fill in the queued job, pausing after each step. Stopping the job, or closing this, ends the model's work."""
        job = self.job
        if job is None or job.state != "queued":
            return
        job.state, paused = "running", 0.0
        try:
            yield
            for side in job.sides_to_run():
                with closing(worker.stream(getattr(job, side), SIDE_BY_SIDE)) as steps:
                    while job.busy and (step := next(steps, None)) is not None:
                        if job.busy:
                            setattr(job, side, getattr(job, side).add(step))
                            streaming = isinstance(step, Answer) and not step.finished
                            if not streaming or time.monotonic() - paused >= _REDRAW_SECONDS:
                                paused = time.monotonic()
                                yield
            if job.busy:
                job.state = "idle"
        except DecapError as error:
            job.problem = str(error) if job.busy else ""
        finally:
            if job.busy:
                job.state = "stopped"
