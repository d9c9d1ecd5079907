"""Small runs for the evaluation's tests."""

from functools import partial

from decap import pipeline
from decap.evaluation.run import planning, provenance, runner
from tests.scripted import ScriptedModels


def run_in_memory(source="builtin", models=None, **choices):
    models, job = models or ScriptedModels(), planning.prepare(source, **choices)
    *_, record = runner.run_job(job, provenance.new_record(job, models), partial(pipeline.run, models=models), models)
    return record


def run_to_file(out, models=None, overwrite=False, source="builtin", say=lambda line: None, **choices):
    """Without the step cache, which would answer for a model that a test is watching."""
    models, choices = models or ScriptedModels(), {"n": 12, "batch": 4, **choices}
    models.cached = lambda: models
    job = planning.prepare(source, **choices)
    return runner.evaluate(job, models, out, overwrite=overwrite, batch=choices["batch"], say=say)
