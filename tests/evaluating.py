"""Small runs for the evaluation's tests."""

from functools import partial

from decap import pipeline
from decap.evaluation.run import planning, provenance, runner
from tests.scripted import ScriptedModels


def run_in_memory(source="builtin", models=None, **choices):
    models, job = models or ScriptedModels(), planning.prepare(source, **choices)
    record = provenance.new_record(job, models)
    return record.extended(runner.run_batch(job.tasks, record.plan, partial(pipeline.run, models=models)))


def run_to_file(out, models=None, overwrite=False, source="builtin", **choices):
    """Yields the record as it is found, and after each batch."""
    models, job = models or ScriptedModels(), planning.prepare(source, **{"n": 12, "batch": 4, **choices})
    run = partial(pipeline.run, models=models)
    return runner.run_to_file(job, provenance.new_record(job, models), out, run, runner.Processes("cpu"), overwrite)
