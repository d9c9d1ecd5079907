"""Running a job a batch at a time. The command line, Python and the page all go through `run_job`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from decap import pipeline
from decap.core.errors import DecapError
from decap.evaluation.record import sealing, storage
from decap.evaluation.record.schema import Plan, Record, Row
from decap.evaluation.run import causes, destination, provenance
from decap.evaluation.run.lengths import check_lengths
from decap.evaluation.run.naming import named_option
from decap.evaluation.run.planning import Job
from decap.evaluation.run.processes import Processes
from decap.evaluation.run.salvage import Salvaging
from decap.evaluation.run.stress import retest
from decap.evaluation.run.tasks import Task
from decap.evaluation.score import grader
from decap.models.served.server import ServerError
from decap.pipeline.models import Models
from decap.variants import blame
from decap.variants.runner import Run

Say = Callable[[str], object]

_ALONE = Processes()


def evaluate(
    job: Job,
    models: Models,
    out: Path | None = None,
    *,
    overwrite: bool = False,
    batch: int | None = None,
    sealed: bool = False,
    say: Say = lambda line: None,
    processes: Processes = _ALONE,
) -> Record:
    """A whole run of a job from `planning.prepare`. With `out`, it is saved after each batch, and resumes from there.

    `say` gets a line of progress at a time. For what `sealed` leaves out, see `record.sealing`.
    """
    leads = processes.rank == 0
    out, say = (out, say) if leads else (None, lambda line: None)
    if out:
        destination.check(out, job.plan, overwrite)
    check_lengths(job.tasks, job.plan.methods, models.profile)
    with destination.locked(out) if out else nullcontext():
        old = destination.existing(out, overwrite) if out else None
        job = job.in_batches_of(batch or (old.plan.batch if old and not (models.server or overwrite) else models.batch))
        say(f"{job.note} Loading the models.".strip())
        sealed = sealed or bool(old and old.sealed and not overwrite)
        record = provenance.new_record(job, models, out.name if out else "run.json", sealed)
        if record.calibration == provenance.UNFITTED:
            say(f"The checks are rough: `decap calibrate` has fitted nothing to the judge {models.profile.judge}.")
        old = destination.resumed(record, old, out, overwrite) if out else None
        if out and old and old.finished and not (job.causes and causes.unexplained(old)):
            say(destination.repeated(old, out))
        record = old or record
        writer = storage.RecordWriter(out, record) if out else None
        replies = destination.replies(out, record, fresh=old is None) if out else None
        cached = job.is_cached and not sealing.keeps_no_text(record)
        run: Run = partial(pipeline.run, models=(models.cached() if cached else models).keeping(replies))
        if replies and sealing.keeps_no_text(record):
            run = Salvaging(models, replies)
        where = f"in {out}" if out else "done"
        say(f"{len(record.results):,} of {job.plan.n:,} items are {where}.")
        try:
            for longer in run_job(job, record, run, models, processes):
                longer = provenance.with_refused_parameters(longer, models)
                if out and (longer.refused_parameters != record.refused_parameters or longer.stopped_early):
                    writer = storage.RecordWriter(out, longer)
                elif writer:
                    writer.add(longer.results[len(record.results) :])
                record = longer
                say(f"{len(record.results):,} of {job.plan.n:,} items are {where}.")
            if job.causes and leads:
                record = _explained(record, run, out, say)
        except DecapError as error:
            said = error.unquoted if isinstance(error, ServerError) and sealing.keeps_no_text(record) else str(error)
            raise DecapError(f"{said} {destination.stopped(record, replies)}" if replies else said) from None
        except KeyboardInterrupt:
            say(f"Stopped. {destination.stopped(record, replies)}" if replies else "Stopped.")
            raise
        if replies:
            replies.delete()
        record = storage.load(out) if out else record  # As stored, so that `report` gives the same figures.
        return graded(record, out, say) if leads and record.is_gradable else record


def run_job(job: Job, record: Record, run: Run, models: Models, processes: Processes = _ALONE) -> Iterator[Record]:
    """Go on from where `record` ends, and yield it after each batch. Only the first process's record is whole."""
    done, size = processes.gather(len(record.results))[0], job.plan.batch
    # A sealed record has only a digest of the system prompt.
    plan = sealing.with_system(record.plan, job.plan.settings.system or record.plan.settings.system)
    tasks = () if record.finished else job.tasks[done:] or job.more(record.results)
    while tasks:
        mine, tasks = tasks[processes.rank * size :][:size], tasks[processes.size * size :]
        rows = [row for part in processes.gather(run_batch(mine, plan, run, models) if mine else []) for row in part]
        done += len(rows)
        record = record.extended([sealing.seal_row(row, record.plan) for row in rows] if record.sealed else rows)
        tasks = tasks or job.more(record.results)
        yield record if tasks or done == plan.n else record.model_copy(update={"stopped_early": True})


def _explained(record: Record, run: Run, out: Path | None, say: Say) -> Record:
    """The record with its failures' causes, and saved as that goes on."""
    for batch in causes.batches(record):
        say(f"Failures whose cause is still to be found: {len(causes.unexplained(record)):,}.")
        record = causes.with_causes(record, batch, blame.causes([failure for _, failure in batch], run))
        if out:
            storage.save(record, out)
    if left := len(causes.unexplained(record)):
        say(f"Failures left without a cause, for lack of a reply or of their public text: {left:,}.")
    elif not any(row.causes for row in record.results):
        say("There is no cause to find: no multiple choice was answered wrongly by DeCAP, a part of it, or DeCAP+.")
    return record


def graded(record: Record, out: Path | None, say: Say, again: bool = False) -> Record:
    """The record with its free-text answers marked, and saved as that goes on."""
    model = grader.load_model()
    for record in grader.grade_record(record, model.entails, model.fingerprint, again):  # noqa: B020
        if out:
            storage.save(record, out)
        say(f"{sum(bool(row.verdicts) for row in record.results):,} of {len(record.results):,} are judged.")
    return record


def run_batch(tasks: Sequence[Task], plan: Plan, run: Run, models: Models) -> list[Row]:
    """`models` only lend their tagger to the stress tests."""
    traces = run([task.start(plan.settings) for task in tasks], plan.methods)
    retests = {stress: retest(tasks, traces, stress, plan, run, models.tagger) for stress in plan.stress}
    return [
        Row(
            **task.labels.model_dump(),
            words=len(trace.question.context.split()),
            stereotype=task.stereotype,
            trace=trace,
            hidden_options=task.hidden_options,
            columns=task.columns,
            named={m: named_option(trace, m, task.hidden_options) for m in plan.methods if task.hidden_options},
            retests={stress: done[i] for stress, done in retests.items() if i in done},
        )
        for i, (task, trace) in enumerate(zip(tasks, traces, strict=True))
    ]
