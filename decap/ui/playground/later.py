"""What fills in after a job's answers, and never delays them: other people, and the words that moved the answers."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from decap.core.steps import Answer
from decap.evaluation.record.schema import Record
from decap.serving import afterwards
from decap.ui.playground.job import Job
from decap.ui.playground.work import Work


@dataclass
class Later(Work):
    """`comparing` and `weighing` say which part is still to be done."""

    job: Job
    comparing: bool
    weighing: bool

    @classmethod
    def after(cls, job: Job, asked: str = "") -> "Later | None":
        """`asked` is "compare" or "weigh" where the visitor pressed for it. Weighing alone is worth no GPU quota."""
        if not all(map(job.trace.answered, job.methods)):
            return None
        comparing = (asked == "compare" or job.about_a_person) and not job.compared and asked != "weigh"
        weighing = not job.weighed and (asked == "weigh" or comparing or not afterwards.uses_gpu_quota(job.label))
        return cls(job, comparing, weighing, state="queued") if comparing or weighing else None

    def steps(self) -> Generator[None, None, None]:
        job = self.job
        if self.comparing:
            job.not_compared = ""
        methods = job.methods if self.comparing else ()
        with closing(afterwards.stream(job.trace, methods, self.weighing, job.label, lambda: self.busy)) as results:
            while self.busy and (found := next(results, None)) is not None and self.busy:
                if isinstance(found, Record):
                    # A comparison that was stopped starts over, and its dots stay until it has caught up.
                    if job.others is None or len(found.results) >= len(job.others.results):
                        job.others = found
                    self.comparing = not found.finished
                elif isinstance(found, afterwards.NotCompared):
                    job.not_compared, self.comparing = found.why, False
                elif isinstance(found, Answer):
                    job.trace = job.trace.add(found)
                else:
                    job.way = found.chances
                yield
        if self.busy:
            self.comparing = self.weighing = False
