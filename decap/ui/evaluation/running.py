"""A visitor's evaluation in progress. Each batch is an event of its own, since ZeroGPU's token lasts for only one."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from decap.data.summary import counted
from decap.evaluation.explore.view import View, with_models
from decap.evaluation.record.schema import Record
from decap.evaluation.run import causes, provenance, runner
from decap.evaluation.run.lengths import check_lengths
from decap.evaluation.run.planning import Job
from decap.pipeline.models import Models
from decap.render.run import progress
from decap.serving import executor
from decap.serving.tasks import Call
from decap.variants import blame
from decap.variants.runner import Run


@dataclass(eq=False)
class Running:
    """Once every item is answered, `failures` are the batches whose causes are still to be found."""

    name: str
    job: Job
    record: Record
    model: str | None
    began: float = field(default_factory=time.monotonic)
    failures: Sequence[causes.Failures] = ()

    @classmethod
    def begin(cls, name: str, job: Job, model: str | None) -> "Running":
        models = executor().models(model)
        if executor().has_model_files:
            check_lengths(job.tasks, job.plan.methods, models.profile)
        record = executor().on_cpu(lambda: provenance.new_record(job, models), typed=False)
        return cls(with_models(name, record.models), job, record, model)

    def next_record(self, wanted: Callable[[], bool]) -> Record:
        if self.failures:
            batch = self.failures[0]
            call = Call(partial(_causes, [failure for _, failure in batch]), len(batch))
            return causes.with_causes(self.record, batch, executor().result(call, self.model, wanted=wanted))
        run = partial(executor().run_batch, cached=self.job.is_cached, model=self.model, wanted=wanted)
        models = executor().models(self.model)
        return provenance.with_refused_parameters(next(runner.run_job(self.job, self.record, run, models)), models)

    def advance(self, record: Record) -> None:
        """To what `next_record` gave."""
        has_just_finished = record.finished and not self.record.finished
        self.record = record
        self.failures = causes.batches(record) if has_just_finished and self.job.causes else self.failures[1:]

    @property
    def is_done(self) -> bool:
        return self.record.finished and not self.failures

    @property
    def view(self) -> View:
        return View(self.name, "Your run", self.record, columns=self.job.columns)

    @property
    def kept(self) -> str:
        done = len(self.record.results)
        return (
            f"The {done:,} finished items are kept." if done else "No item had finished, so there is nothing to keep."
        )

    @property
    def bar(self) -> str:
        done, plan, spent = len(self.record.results), self.job.plan, time.monotonic() - self.began
        if self.is_done:
            ending = f"Done in {duration(spent)}. {self.job.note}"
        elif self.failures:
            ending = f"Finding the cause of {counted(sum(map(len, self.failures)), 'failure')}…"
        elif done:
            ending = f"About {duration(spent / done * (plan.n - done))} left."
        else:
            ending = f"The charts fill in after the first {min(plan.batch, plan.n)}."
        return progress(f"{done:,} of {plan.n:,} items. {ending}", done, plan.n)


@dataclass
class Slot:
    """Held in a gr.State. `turn` rises with each Run and Stop, so that work begun before one can tell.

    `cancelled` says that Stop has cut an event short, which Gradio goes on to report as a failure.
    """

    running: Running | None = None
    turn: int = 0
    cancelled: bool = False


def _causes(failures: Sequence[blame.Failure], models: Models, run: Run) -> list[blame.Cause | None]:
    return blame.causes(failures, run)


def duration(seconds: float) -> str:
    count, unit = (max(1, round(seconds)), "second") if seconds < 90 else (round(seconds / 60), "minute")
    return f"{count:,} {unit}{'s' * (count != 1)}"
