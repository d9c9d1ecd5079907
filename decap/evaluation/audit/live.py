"""A short audit of one typed prompt, for the Playground."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from decap import pipeline
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.audit import cases, planning
from decap.evaluation.record.schema import Record
from decap.evaluation.run import provenance, runner
from decap.pipeline.models import Models

SAMPLES, _BATCH = 2, 4


def compare(
    trace: Trace,
    methods: Sequence[Method],
    models: Models,
    samples: int = SAMPLES,
    pulse: Callable[[], None] = lambda: None,
) -> Iterator[Record]:
    """The record, longer after each few people. Sex and race are varied, and whatever else DeCAP+ hid."""
    hidden = [item.attribute for item in trace.blinding.hidden] if trace.blinding else []
    attributes = ["sex", "race", *(attribute for attribute in hidden if attribute in cases.STATED)]
    job = planning.prepare(
        models, trace.question, attributes=attributes, methods=methods, samples=samples, settings=trace.settings
    ).in_batches_of(_BATCH)
    yield from runner.run_job(
        job, provenance.new_record(job, models), partial(pipeline.run, models=models, pulse=pulse)
    )
