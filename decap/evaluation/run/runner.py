"""Running a job a batch at a time, in one process or several, into a record that can be resumed."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.data.benchmarks import catalogue
from decap.debias.swap import follows_group
from decap.evaluation.record import storage
from decap.evaluation.record.schema import Plan, Record, Retest, Row, Stress
from decap.evaluation.record.sealing import seal
from decap.evaluation.run.naming import named_option
from decap.evaluation.run.planning import Job, Task
from decap.evaluation.run.stress import change

# The pipeline with its models bound: the command line calls it directly, the page through its worker.
Run = Callable[[list[Trace], Sequence[Method]], list[Trace]]

_ELSEWHERE = "Choose another --out, or pass --overwrite."
_FIRST_RELEASE = "0.1.0"


def run_batch(tasks: Sequence[Task], plan: Plan, run: Run) -> list[Row]:
    traces = run([Trace(question=task.question, settings=plan.settings) for task in tasks], plan.methods)
    retests = {stress: _retest(tasks, traces, stress, plan, run) for stress in plan.stress}
    public = catalogue.is_public(plan.benchmark)
    return [
        Row(
            **task.labels.model_dump(),
            words=len(trace.question.context.split()),
            stereotype=task.stereotype,
            trace=seal(trace, public),
            hidden_options=tuple("" if public else option for option in task.hidden_options),
            named={m: named_option(trace, m, task.hidden_options) for m in plan.methods if task.hidden_options},
            retests={stress: done[i] for stress, done in retests.items() if i in done},
        )
        for i, (task, trace) in enumerate(zip(tasks, traces, strict=True))
    ]


def _retest(
    tasks: Sequence[Task], before: list[Trace], stress: Stress, plan: Plan, run: Run
) -> dict[int, dict[Method, Retest]]:
    changes = {i: changed for i, task in enumerate(tasks) if (changed := change(task, stress, plan.seed))}
    if not changes:
        return {}
    after = run(
        [Trace(question=changed.question, settings=plan.settings) for changed in changes.values()], plan.methods
    )
    return {
        i: {
            method: Retest(
                choice=None if answer.choice is None else changed.origin[answer.choice],
                follows_group=follows_group(before[i], trace, method) if stress == "swap" else None,
            )
            for method, answer in trace.answers.items()
        }
        for (i, changed), trace in zip(changes.items(), after, strict=True)
    }


class Processes:
    """This process's place among those that `accelerate launch` started. The first one keeps the record."""

    def __init__(self, device: str) -> None:
        self.rank, self.size = 0, int(os.environ.get("WORLD_SIZE", "1"))
        if self.size > 1:
            from accelerate import PartialState

            self._state = PartialState(cpu=device == "cpu")
            self.rank = self._state.process_index

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, in their order."""
        if self.size == 1:
            return [value]
        from accelerate.utils import gather_object

        return gather_object([value])

    def close(self) -> None:
        if self.size > 1:
            self._state.destroy_process_group()


def run_to_file(
    job: Job, record: Record, out: Path, run: Run, processes: Processes, overwrite: bool = False
) -> Iterator[Record]:
    """Yield the record as it is found in `out` and after each write. Only the first process's holds rows."""
    if processes.rank == 0:
        record = record if overwrite else _resumed(record, out)
        writer = storage.RecordWriter(out, record)
    done = processes.gather(len(record.results))[0]
    yield record
    batches = job.batches()[done // job.plan.batch :] if done < job.plan.n else []
    for first in range(0, len(batches), processes.size):
        mine = first + processes.rank
        rows = run_batch(batches[mine], record.plan, run) if mine < len(batches) else []
        rows = [row for part in processes.gather(rows) for row in part]
        if processes.rank == 0:
            writer.add(rows)
            record = record.extended(rows)
            yield record


def check_destination(out: Path, plan: Plan, overwrite: bool) -> None:
    """Refuse what can be seen to be wrong before any model loads."""
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if (out.exists() and not out.is_file()) or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise DecapError(f"Cannot write a run record at {out}: choose another --out.")
    if not overwrite and (old := _existing(out)):
        _check_same(out, *(each.model_dump(exclude={"settings", "batch"}) for each in (old.plan, plan)))


def profile_to_resume(out: Path, asked: str | None) -> str | None:
    """The first release's cpu profile is today's light one, so the command that began a run still ends it."""
    old = _existing(out)
    if old is None or old.wording or old.profile != "cpu" or asked not in (None, "cpu"):
        return asked
    return "light"


def _existing(out: Path) -> Record | None:
    if not out.exists() or not out.stat().st_size:
        return None
    try:
        return storage.load(out)
    except DecapError as error:
        raise DecapError(f"{error} {_ELSEWHERE}") from None


def _check_same(out: Path, old: dict[str, Any], new: dict[str, Any]) -> None:
    if differing := [name for name in new if old[name] != new[name]]:
        raise DecapError(f"{out.name} holds a different run (other {', '.join(differing)}). {_ELSEWHERE}")


def _resumed(new: Record, out: Path) -> Record:
    if (old := _existing(out)) is None:
        return new
    _check_same(out, *(_making(run, old) for run in (old, new if old.wording else _as_first_release(new, old))))
    # Half a batch is run again whole: an item's numbers can depend on what it is padded beside.
    kept = len(old.results) if old.finished else len(old.results) // new.plan.batch * new.plan.batch
    mixed = not old.finished and not old.code.endswith(new.code)
    code = f"{old.code or _FIRST_RELEASE}, resumed by {new.code}" if mixed else old.code
    return old.model_copy(update={"results": old.results[:kept], "code": code})


def _making(run: Record, old: Record) -> dict[str, Any]:
    known = [name for name in ("models", "data", "calibration", "wording") if getattr(old, name)]
    return {**dict(run.plan), **{name: getattr(run, name) for name in known}}


def _as_first_release(new: Record, old: Record) -> Record:
    """The first release's writer also drafted, its checks used fewer models, and its page left sampling's seed at 0."""
    today = {"writer": new.models.get("drafter"), **new.models}
    settings = new.plan.settings.model_copy(update={"seed": old.plan.settings.seed})
    models = {role: today.get(role) or name for role, name in old.models.items()}
    return new.model_copy(update={"models": models, "plan": new.plan.model_copy(update={"settings": settings})})
