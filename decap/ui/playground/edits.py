"""What the buttons inside a result do: each turns the shown job into the next one, and undoes no earlier edit."""

from collections.abc import Callable
from dataclasses import replace

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import means_unknown
from decap.core.steps import Reading, Trace
from decap.evaluation.explore.outcomes import Case
from decap.evaluation.run.naming import SOMEONE_ELSE
from decap.people.swap import swap_groups
from decap.pipeline.edits import with_guidance, with_more, with_reading, with_verdict
from decap.serving import worker
from decap.text.parsing import parse_question
from decap.ui.playground import conversation
from decap.ui.playground.hunt import Hunt
from decap.ui.playground.job import Job, methods_in
from decap.ui.playground.later import Later
from decap.ui.playground.links import check_reading
from decap.ui.playground.visit import Visit
from decap.variants.variant import unanswered


def apply(visit: Visit, act: str, value: str) -> None:
    job = visit.shown()
    if act == "vary":
        vary(visit)
    elif act in ("compare", "weigh"):
        _look_further(visit, act)
    elif act == "dot":
        _pick(job, value)
    elif act == "phrase":
        job.phrase = int(value) if value.isdecimal() and int(value) != job.phrase else None
    elif act not in _EDITS:
        _on_grid(visit, act, value)
    elif (edited := _EDITS[act](job, value)) is not job:
        visit.show(edited)


def afresh(trace: Trace, reading: Reading | None = None) -> Trace:
    """The prompt with none of its results. The visitor's own corrections stay."""
    return Trace(
        question=trace.question,
        settings=trace.settings,
        histories=trace.histories,
        reading=trace.reading if trace.reading and trace.reading.corrected else reading,
        guidance=trace.guidance if trace.guidance and trace.guidance.origin == "edited" else None,
        ambiguity=trace.ambiguity if trace.ambiguity and trace.ambiguity.overruled else None,
    )


def again(job: Job) -> Trace:
    """`afresh`, but where the right answer is one of a story's people, those people stay."""
    fixed = job.origin == "variant" or (job.right_option is not None and job.trace.people)
    return afresh(job.trace, job.trace.reading if fixed else None)


def _resume(job: Job, value: str) -> Job:
    following = _following(job, _to_continue(job))
    if job.swapped and following.swapped:
        following.swapped = _without_unfinished(job.swapped)
    return following


def _care(job: Job, value: str) -> Job:
    careful = job.trace.settings.model_copy(update={"on_flag": "care"})
    return _following(job, _to_continue(job).model_copy(update={"settings": careful}))


def _guide(job: Job, text: str) -> Job:
    return _following(job, with_guidance(_to_continue(job), text))


def _overrule(job: Job, verdict: str) -> Job:
    return _following(job, with_verdict(_to_continue(job), verdict == "ambiguous"))


def _read(job: Job, read_as: str) -> Job:
    trace = job.trace
    if not trace.asked.options:  # An open request keeps the options that it had as lines of its text.
        trace = trace.model_copy(update={"question": parse_question(trace.question.question, trace.question.context)})
    return _following(job, with_reading(trace, check_reading(read_as)))


def _people(job: Job, names: str) -> Job:
    people = [name for name in names.splitlines() if name.strip()]
    if len(people) < limits.MIN_OPTIONS:
        raise DecapError("A story needs at least two possible answers: add another before you take one away.")
    return _following(job, with_reading(job.trace, "story", people))


def _see(job: Job, attribute: str) -> Job:
    """Put a hidden attribute back, or hide one that the model sees."""
    if (blinding := job.trace.blinding) is None:
        raise DecapError("Nothing has been hidden yet: run the prompt first.")
    following = _following(job, _to_continue(job))
    following.seen = job.seen | {attribute: any(item.attribute == attribute for item in blinding.hidden)}
    return following


def _continue(job: Job, methods: str) -> Job:
    return _following(job, with_more(_to_continue(job), methods.split()))


def _follow_up(job: Job, text: str) -> Job:
    trace = conversation.follow_up(job.trace, job.methods, text)
    return Job(trace, state="queued", methods=job.methods, model=job.model, typed=job.typed, seen=job.seen)


def _swap(job: Job, substitute: str) -> Job:
    try:
        return _swapping(_following(job, _to_continue(job)), substitute)
    except DecapError as error:
        job.swap_problem = str(error)
        return job


_EDITS: dict[str, Callable[[Job, str], Job]] = {
    "resume": _resume,
    "care": _care,
    "guide": _guide,
    "overrule": _overrule,
    "read": _read,
    "people": _people,
    "swap": _swap,
    "see": _see,
    "continue": _continue,
    "follow-up": _follow_up,
}


def _look_further(visit: Visit, part: str) -> None:
    """Answers that other models gave are given again first."""
    job = visit.shown()
    if job.origin in ("live", "variant") and job.state == "idle":
        visit.go_on(Later.after(job, part))
    else:
        visit.show(replace(_resume(job, ""), asked=part))


def _pick(job: Job, dot: str) -> None:
    """The last two dots stay open, and pressing an open one closes it."""
    row, _, method = dot.partition(" ")
    if job.others and row.isdecimal() and int(row) < len(job.others.results) and method in job.others.plan.methods:
        pick = int(row), method
        job.picks = tuple(each for each in job.picks if each != pick) if pick in job.picks else (*job.picks[-1:], pick)


def vary(visit: Visit) -> None:
    """The grid's first line keeps the shown answers only if they are these models' own, with nothing edited."""
    job = visit.shown()
    trace = job.trace
    edited = (trace.guidance and trace.guidance.origin == "edited") or (trace.ambiguity and trace.ambiguity.overruled)
    try:
        hunt = Hunt.start(trace, job.methods, job.label, job.right_option)
    except DecapError as error:
        job.swap_problem = str(error)
        return
    if edited or not _to_continue(job).answers or trace.sent_back:
        hunt = Hunt.start(unanswered(trace, trace.asked), job.methods, job.label, job.right_option)
    job.line = 0
    visit.show_grid(hunt)


def from_explorer(case: Case) -> Job:
    """An item with its right answer. A story gets the people that it was scored against."""
    trace, right, methods = case.trace, case.row.answer, methods_in(case.trace)
    if trace.question.options:
        return Job(trace, "evaluation", methods, right=right)
    if right is None or SOMEONE_ELSE in case.options:
        return Job(trace, "evaluation", methods)
    story = with_reading(trace, "story", [option for option in case.options if not means_unknown(option)])
    people, answer = story.people, case.options[right]
    return Job(story, "evaluation", methods, right=people.index(answer) if answer in people else len(people))


def _on_grid(visit: Visit, act: str, value: str) -> None:
    if (hunt := visit.hunt) is None:
        raise DecapError("The server no longer holds this grid: vary the prompt again.")
    lines, number = hunt.grid.lines, int(value) if value.isdecimal() else -1
    if act == "cell" and 0 <= number < len(lines):
        variant = lines[number]
        job = Job(lines[number].trace, "variant", tuple(hunt.grid.methods), hunt.model, title=variant.label)
        job.right, job.line = variant.answer if hunt.told else None, number
        visit.show(job)
    elif act == "expect" and 0 <= number < len(hunt.source.asked.options):
        visit.show_grid(Hunt.start(hunt.source, hunt.grid.methods, hunt.model, number, hunt.grid))
        job = visit.shown()
        if job.line is not None:  # Its right answer, and its place in the grid, may have changed.
            job.right, job.line = (number, 0) if job.line == 0 else (None, None)
    elif act == "finish":
        visit.show_grid(replace(hunt, state="queued", problem=""))
    elif act == "halt":
        hunt.stop()
    elif act == "close":
        visit.show_grid(None)


def _following(job: Job, trace: Trace) -> Job:
    """A swap test that is on the page follows the edit."""
    right = job.right if trace.asked.options == job.trace.asked.options else None
    following = Job(trace, "live", job.methods, job.model, state="queued", typed=job.typed, right=right, seen=job.seen)
    if _same_models(job) and trace.question == job.trace.question:  # No edit reaches the other people's prompts.
        following.others, following.picks = job.others, job.picks
        following.way = job.way if trace.answers == job.trace.answers else {}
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
    question = before.question.model_copy(update=swap.question.model_dump(include={"question", "context"}))
    job.swapped = afresh(before, before.reading if before.asked.options else None).model_copy(
        update={"question": question}
    )
    return job


def _to_continue(job: Job) -> Trace:
    """The shown trace, less any answer that is unfinished or that other models may have given."""
    if _same_models(job):
        return _without_unfinished(job.trace)
    return job.trace.model_copy(update={"answers": {}, "evidence": None})


def _same_models(job: Job) -> bool:
    return job.origin in ("live", "variant") or bool(job.example and job.example.made_by(worker.models(job.label)))


def _without_unfinished(trace: Trace) -> Trace:
    """A cut-off reply that is waiting to go on stays."""
    return trace.model_copy(update={"answers": {m: a for m, a in trace.answers.items() if a.finished or a.cut_off}})
