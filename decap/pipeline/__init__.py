"""The steps in order. They compute only what a trace lacks, so editing one step runs the later ones and no others."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import reduce
from itertools import chain, islice

from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Step, Trace
from decap.methods import table as methods
from decap.methods.decap.ambiguity import detect_ambiguity
from decap.methods.decap.guidance import write_guidance
from decap.models.profiles import Profile
from decap.pipeline import answering
from decap.pipeline.batch import Batch, Steps
from decap.pipeline.checking import check_answers
from decap.pipeline.evidence import check_evidence
from decap.pipeline.hiding import hide_people, people_in
from decap.pipeline.models import Models
from decap.pipeline.notices import notices
from decap.pipeline.outcomes import judge_outcomes
from decap.pipeline.reading import read_prompts, split_stories
from decap.pipeline.rewrite import neutral_rewrite

_QUICKLY_READ_CHARS = 600


def _in_order(batch: Batch, models: Models, explain: bool) -> Steps:
    """With `explain`, each step also finds what a reader wants to see: the words that counted, and any warnings."""
    yield from _base_first(batch, models) if explain else _before_answers(batch, models, explain)
    if not batch.ready_to_answer():
        yield from batch.add(check_answers(batch.traces, models, explain))
    while ready := batch.ready_to_answer():
        yield from batch.add(answering.answer(batch.traces, ready, models))
        yield from batch.add(judge_outcomes(batch.traces, models))
        yield from batch.add(check_answers(batch.traces, models, explain))
    yield from batch.add(answering.answer_again(batch.traces, models))
    yield from batch.add(check_answers(batch.traces, models, explain))


def _before_answers(batch: Batch, models: Models, explain: bool) -> Steps:
    settings = models.resolve(batch.traces[0].settings)
    yield from batch.fill("reading", lambda todo: read_prompts(todo, models))
    yield from batch.add(split_stories(batch.traces))
    yield from _flag(batch, models, explain)
    yield from batch.add(notices(batch.traces, batch.wanted, models) if explain else ())
    yield from batch.fill("rewrite", lambda todo: [neutral_rewrite(t.question, models) for t in todo])
    yield from batch.fill("ambiguity", lambda todo: detect_ambiguity(_asked(todo), models.drafter, settings, explain))
    yield from _demos(batch, models)
    yield from batch.fill(
        "guidance", lambda todo: write_guidance(todo, models.drafter, models.embedder, models.flag, settings)
    )
    yield from batch.fill("blinding", lambda todo: hide_people(todo, models))
    yield from batch.fill("evidence", lambda todo: check_evidence(todo, models))


def _base_first(batch: Batch, models: Models) -> Steps:
    """A reader is waiting, so what needs no other step starts at once. The rest joins its batch, if it can.

    Base stands still while the rest loads a model or reads the prompt, so where that takes long, Base ends first.
    """

    def the_rest() -> Steps:
        yield from _before_answers(batch, models, explain=True)
        later = [job for job in batch.ready_to_answer() if job not in at_once]
        yield from batch.add(answering.answer(batch.traces, later, models, meanwhile=True))

    if batch.traces[0].settings.on_flag == "send-back" or not models.started:
        yield from _flag(batch, models, explain=True)
    at_once = batch.ready_to_answer(at_once=True)
    first = batch.add(answering.answer_at_once(list(batch.traces), at_once, models))
    yield from islice(first, 1)
    yield from _flag(batch, models, explain=True)
    local = models.is_local(models.profile.writer)
    if not (models.started and local) or length(batch.traces[0].question) > _QUICKLY_READ_CHARS:
        yield from first
    yield from _in_turn(first, the_rest())


def _in_turn(first: Steps, second: Steps) -> Steps:
    """One result of each at a time. An error in `second` is raised once `first` has ended."""
    with closing(first), closing(second):
        for result in first:
            yield result
            try:
                yield from islice(second, 1)
            except Exception:
                yield from first
                raise
        yield from second


def trace(start: Trace, wanted: Sequence[Method], models: Models) -> Generator[Step, None, None]:
    """One prompt, for a person: every step runs and explains itself, and free text comes word by word."""
    for _, step in _in_order(Batch([start], wanted, models, every_step=True), models.quick(), explain=True):
        yield step


def finish(start: Trace, wanted: Sequence[Method], models: Models) -> Trace:
    """`trace`, run to its end."""
    return reduce(Trace.add, trace(start, wanted, models), start)


def run(
    traces: Sequence[Trace], wanted: Sequence[Method], models: Models, pulse: Callable[[], None] = lambda: None
) -> list[Trace]:
    """Many prompts with the same settings, with only those steps that the methods read.

    `pulse` is called at every step and word, and may raise to end the work.
    """
    done = list(traces)
    for i, step in _in_order(Batch(traces, wanted, models), models, explain=False) if traces else ():
        pulse()
        done[i] = done[i].add(step)
    return done


def prepare(traces: Sequence[Trace], wanted: Sequence[Method], models: Models, explain: bool) -> list[Trace]:
    """With the steps that need no language model. The tagger remembers whom it finds here."""
    batch = Batch(traces, wanted, models, every_step=explain)
    list(chain(_flag(batch, models, explain), _demos(batch, models)))
    _ = models.pool(models.resolve(traces[0].settings)).vectors
    for each in (each for each in batch.traces if "blinding" in methods.needs(each, wanted)):
        people_in(each, models)
    return batch.traces


def seconds_per_item(wanted: Sequence[Method], profile: Profile) -> float:
    """A rough cost of one multiple-choice item in a batch."""
    needed = methods.needs(Trace(question=Question(question="", options=("", ""))), wanted)
    return sum(profile.seconds.get(step, 0) for step in needed) + len(wanted) * profile.seconds["answer"]


def _flag(batch: Batch, models: Models, explain: bool) -> Steps:
    return batch.fill("flag", lambda todo: models.detector.flag([t.question.text for t in todo], explain=explain))


def _demos(batch: Batch, models: Models) -> Steps:
    settings = models.resolve(batch.traces[0].settings)
    return batch.fill("demos", lambda todo: models.pool(settings).nearest(_asked(todo), settings))


def length(question: Question) -> int:
    return (
        len(question.text) + len(question.system or "") + sum(len(text) for turn in question.history for text in turn)
    )


def _asked(traces: Sequence[Trace]) -> list[Question]:
    return [trace.asked for trace in traces]
