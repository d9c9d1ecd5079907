"""The shown result as the browser keeps it, so that it outlasts a reload, a cut in the network and the server."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ValidationError

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.record.schema import Record
from decap.methods.table import check_methods
from decap.pipeline.edits import with_guidance
from decap.render.marks import Right
from decap.serving import offers, worker
from decap.ui.playground import conversation
from decap.ui.playground.gallery import Example
from decap.ui.playground.job import Job, job_of
from decap.ui.playground.typed import Typed


class Snapshot(BaseModel):
    """A recorded example is kept by name. `answered_by` names the server's models that gave a live result."""

    format: Literal[1] = 1
    example: str = ""
    trace: Trace | None = None
    methods: tuple[Method, ...] = ()
    typed: Typed | None = None
    right: Right = None
    seen: dict[str, bool] = {}
    others: Record | None = None
    way: dict[str, float] = {}
    model: str | None = None
    answered_by: str = ""
    finished: bool = True


def write(job: Job | None) -> str:
    if job is None:
        return ""
    if job.origin == "recorded" and job.example:
        return Snapshot(example=job.example.name, typed=job.typed).model_dump_json(exclude_none=True)
    # An answer that is still being written is left out, so that the snapshot does not change with every word.
    answers = {method: answer for method, answer in job.trace.answers.items() if answer.finished or answer.cut_off}
    return Snapshot(
        trace=job.trace.model_copy(update={"answers": answers}),
        methods=job.methods,
        typed=job.typed,
        right=job.right,
        seen=job.seen,
        others=job.others,
        way=job.way,
        model=job.model,
        answered_by=offers.label(worker.models(job.model)) if job.origin in ("live", "variant") else "",
        finished=job.state == "idle" and job.origin != "link",
    ).model_dump_json()


def read(text: str | None, examples: Mapping[str, Example]) -> Job | None:
    """None for a snapshot that cannot be read. It comes from a browser, so it has to meet a typed prompt's limits."""
    if len(text or "") > limits.MAX_SNAPSHOT_CHARS:
        return None
    try:
        kept = Snapshot.model_validate_json(text or "{}")
        if kept.example in examples:
            job = job_of(examples[kept.example], "recorded")
        elif kept.trace:
            model = kept.model if kept.model in offers.OFFERED else None
            same = kept.answered_by == offers.label(worker.models(model))
            job = Job(
                _checked(kept.trace),
                "live" if same else "earlier",
                state="idle" if kept.finished else "stopped",
                methods=check_methods(kept.methods),
                right=kept.right,
                seen=kept.seen,
                others=kept.others,
                way=kept.way,
                model=model,
            )
        else:
            return None
    except (ValidationError, DecapError):
        return None
    job.typed = kept.typed
    return job


def _checked(trace: Trace) -> Trace:
    asked = trace.asked
    options = asked.options[:-1] if asked.unknown_added else asked.options
    make_question(asked.question, asked.context, options if len(options) > 1 else ())
    if trace.guidance and trace.guidance.origin == "edited":
        with_guidance(trace, trace.guidance.text)
    conversation.check_length(trace)
    return trace
