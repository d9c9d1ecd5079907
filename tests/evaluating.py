"""Small runs for the evaluation's tests."""

from functools import partial

from decap import pipeline
from decap.evaluation import planning, runner
from tests.scripted import ScriptedKit


def run_in_memory(source="builtin", kit=None, **choices):
    kit, job = kit or ScriptedKit(), planning.prepare(source, **choices)
    record = planning.new_record(job, kit)
    return record.extended(runner.run_batch(job.tasks, record.plan, partial(pipeline.run, kit=kit)))


def run_to_file(out, kit=None, overwrite=False, source="builtin", **choices):
    """Yields the record as it is found, and after each batch."""
    kit, job = kit or ScriptedKit(), planning.prepare(source, **{"n": 12, "batch": 4, **choices})
    run = partial(pipeline.run, kit=kit)
    return runner.run_to_file(job, planning.new_record(job, kit), out, run, runner.Team("cpu"), overwrite)
