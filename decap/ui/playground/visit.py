"""One visitor's place in the playground, and the work that it is waiting for."""

from collections.abc import Generator
from dataclasses import dataclass

from decap.core.errors import DecapError
from decap.ui.playground.hunt import Hunt
from decap.ui.playground.job import Job
from decap.ui.playground.later import Later
from decap.ui.playground.work import Work


@dataclass
class Visit:
    """Held in a gr.State, which gives every visitor a copy of their own."""

    job: Job | None = None
    hunt: Hunt | None = None
    later: Later | None = None

    @property
    def works(self) -> list[Work]:
        return [work for work in (self.job, self.hunt, self.later) if work]

    def show(self, job: Job | None) -> None:
        if self.job:
            self.job.stop()
        self.job = job
        self.go_on(None)

    def go_on(self, later: Later | None) -> None:
        if self.later:
            self.later.stop()
        self.later = later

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
        """A job that replaces the running one is taken up here too, with what fills in after it."""
        while (job := self.job) and job.state == "queued":
            yield from job.run()
            if self.job is job and not job.stopped:
                self.go_on(Later.after(job, job.asked))
        for work in self.works:
            yield from work.run()
