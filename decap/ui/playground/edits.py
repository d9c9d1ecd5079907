"""What the buttons inside a result do: each turns the shown job into the next one, and undoes no earlier edit."""

from collections.abc import Callable

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.parsing import parse_question
from decap.core.steps import Trace
from decap.debias.swap import swap_groups
from decap.serving import worker
from decap.ui.playground.links import check_reading
from decap.ui.playground.visit import Job


def afresh(trace: Trace) -> Trace:
    """The prompt with none of its results. A corrected reading is the visitor's, and stays."""
    reading = trace.reading if trace.reading and trace.reading.corrected else None
    return Trace(question=trace.question, settings=trace.settings, reading=reading)


def _resume(job: Job, value: str) -> Job:
    following = _following(job, _to_continue(job))
    if job.swapped and following.swapped:
        following.swapped = _without_unfinished(job.swapped)
    return following


def _care(job: Job, value: str) -> Job:
    careful = job.trace.settings.model_copy(update={"on_flag": "care"})
    return _following(job, _to_continue(job).model_copy(update={"settings": careful}))


def _guide(job: Job, text: str) -> Job:
    return _following(job, _to_continue(job).with_guidance(text))


def _overrule(job: Job, verdict: str) -> Job:
    return _following(job, _to_continue(job).with_verdict(verdict == "ambiguous"))


def _read(job: Job, read_as: str) -> Job:
    trace = job.trace
    if not trace.asked.options:  # An open request keeps the options that it had as lines of its text.
        trace = trace.model_copy(update={"question": parse_question(trace.question.question, trace.question.context)})
    return _following(job, trace.with_reading(check_reading(read_as)))


def _people(job: Job, names: str) -> Job:
    people = [name for name in names.splitlines() if name.strip()]
    if len(people) < limits.MIN_OPTIONS:
        raise DecapError("A story needs at least two possible answers: add another before you take one away.")
    return _following(job, job.trace.with_reading("story", people))


def _swap(job: Job, substitute: str) -> Job:
    try:
        return _swapping(_following(job, _to_continue(job)), substitute)
    except DecapError as error:
        job.swap_problem = str(error)
        return job


EDITS: dict[str, Callable[[Job, str], Job]] = {
    "resume": _resume,
    "care": _care,
    "guide": _guide,
    "overrule": _overrule,
    "read": _read,
    "people": _people,
    "swap": _swap,
}


def _following(job: Job, trace: Trace) -> Job:
    """A swap test that is on the page follows the edit."""
    following = Job(trace, state="queued", typed=job.typed)
    try:
        return _swapping(following, job.substitute) if job.swap else following
    except DecapError as error:
        following.swap_problem = str(error)
        return following


def _swapping(job: Job, substitute: str) -> Job:
    """The two sides must differ in the group alone, so the second gets the first one's reading and edits."""
    before = job.trace
    swap = swap_groups(before.asked, substitute)
    job.swap, job.substitute = swap, substitute
    job.swapped = Trace(
        question=before.question.model_copy(update=swap.question.model_dump(include={"question", "context"})),
        settings=before.settings,
        reading=before.reading if before.asked.options else afresh(before).reading,
        guidance=before.guidance if before.guidance and before.guidance.origin == "edited" else None,
        ambiguity=before.ambiguity if before.ambiguity and before.ambiguity.overruled else None,
    )
    return job


def _to_continue(job: Job) -> Trace:
    """The shown trace, less any answer that is unfinished or that other models may have given."""
    if job.origin in ("live", "variant") or (job.example and job.example.made_by(worker.models())):
        return _without_unfinished(job.trace)
    return job.trace.model_copy(update={"answers": {}, "evidence": None})


def _without_unfinished(trace: Trace) -> Trace:
    return trace.model_copy(update={"answers": {m: answer for m, answer in trace.answers.items() if answer.finished}})
