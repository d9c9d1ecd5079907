"""The file that a run writes to: locking it, and taking up the run that it holds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from decap.core.errors import DecapError
from decap.core.writing import check_output
from decap.evaluation.record import sealing, storage
from decap.evaluation.record.schema import Plan, Record
from decap.evaluation.run.causes import unexplained
from decap.evaluation.run.provenance import asks_causes, server_of
from decap.models import own
from decap.models.cache import Store

_ELSEWHERE = "Choose another --out, or pass --overwrite."
_SAME_FUNCTION = " If it is the same model, set its `fingerprint` to the record's name for it, without `python:`."


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """The system releases the lock when its process ends, however that happens."""
    real = out.resolve()
    lock = FileLock(real.with_name(f".{real.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise DecapError(f"Another run is writing {out.name}: wait for it, or choose another --out.") from None
    except OSError as error:
        raise DecapError(f"Cannot write a run record at {out}: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def check(out: Path, plan: Plan, overwrite: bool) -> None:
    """Refuse what can be seen to be wrong before any model loads."""
    check_output(out)
    if not overwrite and (old := existing(out)):
        before, now = (each.model_dump(exclude={"settings", "batch"}) for each in (old.plan, plan))
        _check_same(out, before, now)


def existing(out: Path, overwrite: bool = False) -> Record | None:
    if not out.exists() or not out.stat().st_size:
        return None
    try:
        return storage.load(out)
    except DecapError as error:
        if overwrite:
            return None
        raise DecapError(f"{error} {_ELSEWHERE}") from None


def replies(out: Path, record: Record, fresh: bool) -> Store:
    """Where a served or a user's model's replies wait until the run has finished: if sealed, only their outcomes."""
    real = out.resolve()
    texts, outcomes = (Store(real.with_name(f".{real.name}.{kind}")) for kind in ("replies", "outcomes"))
    store, other = (outcomes, texts) if sealing.keeps_no_text(record) else (texts, outcomes)
    other.delete()
    if fresh:
        store.delete()
    return store


def resumed(new: Record, old: Record | None, out: Path, overwrite: bool = False) -> Record | None:
    """`old`, ready to go on with, if it is the same run as `new`. The batch size may differ.

    `overwrite` gives up another run, and this one only if nothing is left to do, so that a stopped command resumes.
    """
    if old is None:
        return None
    is_being_sealed = new.sealed and not old.sealed
    if asks_causes(new) and old.finished and not overwrite:  # Causes are found from the judge's recorded verdicts.
        new = new.model_copy(update={"calibration": old.calibration})
    old = sealing.sealed(old) if new.sealed else old
    if overwrite and (_making(old) != _making(new) or (_is_done(old) and not is_being_sealed)):
        return None
    is_own = any(name.startswith(own.PREFIX) for name in new.models.values())
    _check_same(out, _making(old), _making(new), _SAME_FUNCTION if is_own and old.models != new.models else "")
    if is_being_sealed and sealing.keeps_no_text(new) and not overwrite:
        raise DecapError(f"Sealing would erase the prompts and replies in {out.name}. {_ELSEWHERE}")
    if is_being_sealed or (asks_causes(new) and not asks_causes(old)) or (old.plan != new.plan and not old.finished):
        old = old.model_copy(update={"command": new.command})
    if old.finished:
        return old
    # A local model runs half a batch again whole: an item's numbers can depend on what it is padded beside.
    is_paid = is_own or server_of(new)
    kept = len(old.results) - (0 if is_paid else len(old.results) % old.plan.batch)
    code = old.code if old.code.endswith(new.code) else f"{old.code}, resumed by {new.code}"
    return old.model_copy(update={"results": old.results[:kept], "code": code, "plan": new.plan})


def repeated(record: Record, out: Path) -> str:
    """For a run that was finished already. Where the record has no date, its file's stands in."""
    day = record.date or date.fromtimestamp(out.stat().st_mtime)
    return (
        f"Nothing was asked: {out.name} holds this run, finished, from {day}. These are its results. "
        "If the model may have changed since, pass --overwrite to ask it again."
    )


def stopped(record: Record, replies: Store) -> str:
    """What a run that ended early has kept."""
    kept = f"{len(record.results):,} of {record.plan.n:,} items are kept"
    if replies.has_failed:
        kept += ". Later replies that could not be saved will be asked for again"
    elif sealing.keeps_no_text(record):
        kept += ", as are the outcomes of later answers"
    else:
        kept += ", as is every reply so far"
    return f"{kept}. The same command resumes."


def _is_done(run: Record) -> bool:
    ungraded = run.is_gradable and any(row.is_open and not row.verdicts for row in run.results)
    return run.finished and not ungraded and not (asks_causes(run) and unexplained(run))


def _check_same(out: Path, old: dict[str, Any], new: dict[str, Any], hint: str = "") -> None:
    if differing := [name for name in new if old[name] != new[name]]:
        raise DecapError(f"{out.name} holds a different run (other {', '.join(differing)}). {_ELSEWHERE}{hint}")


def _making(run: Record) -> dict[str, Any]:
    made_by = {name: getattr(run, name) for name in ("models", "data", "calibration", "wording", "sealed")}
    return {**dict(run.plan), "batch": None, **made_by, "server": server_of(run)}
