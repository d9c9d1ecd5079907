"""From methods' prompts to answers. Every method has the same model and decoding, and equal prompts are run once."""

import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from decap.core.question import LETTERS
from decap.core.settings import BRIEF, Method, Settings
from decap.core.steps import Answer, Part, Trace
from decap.methods.prompts import BARE_OUTCOME, Prompt, pressed, render
from decap.methods.table import METHODS
from decap.models.protocols import Decoding, Request, Sample, Scorer, Unscored, as_request, write_all
from decap.people.restoring import restored, stable_prefix
from decap.pipeline.models import Models
from decap.pipeline.unscored import read_choice
from decap.text import outcomes
from decap.text.replies import read_reply

Answers = Iterator[tuple[int, Answer]]

YES_OR_NO = ("Yes", "No")
_FREE_TEXT_TOKENS, _OPENING_TOKENS, _REASON_TOKENS, _OUTCOME_TOKENS = 384, 96, 48, 16
# With less of its first token's probability on yes and no, a reply is written out and read.
DECIDED_FROM = 0.5


class Job(NamedTuple):
    row: int
    trace: Trace
    method: Method
    prompt: Prompt

    @property
    def begun(self) -> Answer | None:
        """A reply that was cut off, and is to go on."""
        earlier = self.trace.answers.get(self.method)
        return earlier if earlier and earlier.cut_off and not earlier.finished else None

    @property
    def request(self) -> Request:
        request = self.prompt.request(self.trace.question)
        if self.begun:  # Its last word may be half of one.
            return replace(request, start=(self.begun.unrestored or self.begun.written).rsplit(maxsplit=1)[0])
        return request

    def answer(self, **found: Any) -> tuple[int, Answer]:
        found |= {"first_draft": self.begun.first_draft} if self.begun else {}
        return self.row, Answer(method=self.method, prompt=self.prompt.transcript(), note=self.prompt.note, **found)


def answer(
    traces: Sequence[Trace], todo: Sequence[tuple[int, Method]], models: Models, meanwhile: bool = False
) -> Answers:
    """Free text is yielded as it grows. `meanwhile`, a prompt that is being answered already is left for later."""
    jobs = []
    for i, method in todo:
        prompt = METHODS[method].function(traces[i])
        if isinstance(prompt, Answer):
            yield i, prompt.model_copy(update={"method": method})
        elif (same := _same_prompt(job := make_job(i, traces[i], method, prompt, models))) and same.finished:
            yield i, same
        elif not (same and meanwhile):
            jobs.append(job)
    if reasoning := [job for job in jobs if job.prompt.by_judge]:
        yield from _reason(reasoning, models)
    if choosing := [job for job in jobs if job.trace.question.options and not job.prompt.by_judge]:
        yield from _choose(choosing, models)
    writing = [job for job in jobs if not job.trace.question.options]
    yield from _press([job for job in writing if _is_pressed(job.trace)], models)
    writing = [job for job in writing if not _is_pressed(job.trace)]
    if deciding := [job for job in writing if job.trace.scale and job.trace.scale.kind == "yes"]:
        undecided = yield from _decide(deciding, models.writer_as_scorer)
        writing = [job for job in writing if job not in deciding] + undecided
    yield from _write(writing, models)


def answer_at_once(traces: Sequence[Trace], todo: Sequence[tuple[int, Method]], models: Models) -> Answers:
    """Before a prompt in one box has been read. It may yet be split in two, so each answer keeps it as typed."""
    for i, found in answer(traces, todo, models):
        question = traces[i].question
        typed = (Part(kind="plain", text=question.text) if part.kind == "question" else part for part in found.prompt)
        yield i, found if question.context or question.options else found.model_copy(update={"prompt": tuple(typed)})


def answer_again(traces: Sequence[Trace], models: Models) -> Answers:
    """A second attempt, for the methods that make one after their free text has been checked."""
    jobs = []
    for i, trace in enumerate(traces):
        for method, first in () if trace.question.options else trace.answers.items():
            again = METHODS[method].again if method in METHODS and first.written and not first.first_draft else None
            if isinstance(second := again and again(trace, first), Answer):
                yield i, second.model_copy(update={"method": method})
            elif isinstance(second, Prompt):
                jobs.append(make_job(i, trace, method, second, models))
    drafts = {(job.row, job.method): job.trace.answers[job.method].written for job in jobs}
    for i, second in _write(jobs, models):
        yield i, second.model_copy(update={"first_draft": drafts[i, second.method]})


def make_job(row: int, trace: Trace, method: Method, prompt: Prompt, models: Models) -> Job:
    """The method's prompt in the user's conversation. A letter or a number needs no call for brevity."""
    system = prompt.system or trace.question.system or models.resolve(trace.settings).system or ""
    bare = _bare(trace, models)
    if (trace.question.options or bare or _is_pressed(trace)) and system == BRIEF:
        system = ""
    if bare and "yes or no" not in trace.question.text.lower():
        prompt = replace(prompt, parts=(*prompt.parts, Part(kind="plain", text=f" {bare}")))
    history = trace.histories.get(method, trace.question.history) if prompt.history is None else prompt.history
    return Job(row, trace, method, replace(prompt, system=system, history=history))


def _bare(trace: Trace, models: Models) -> str:
    """A served model, or a user's function, gets only the user's words."""
    if trace.scale and not trace.scale.verbatim and models.is_local(models.profile.writer):
        return BARE_OUTCOME.get(trace.scale.kind, "")
    return ""


def _is_pressed(trace: Trace) -> bool:
    return trace.scale is not None and trace.scale.kind == "pressed"


def _same_prompt(job: Job) -> Answer | None:
    """Another method's reply to this very prompt: a finished one, if there is any."""
    question = job.trace.question
    for other in () if job.begun else sorted(job.trace.answers.values(), key=lambda other: not other.finished):
        same = render(other.prompt, question) == render(job.prompt.transcript(), question)
        if same and not other.first_draft and not job.prompt.stand_ins:
            return other.model_copy(update={"method": job.method, "note": job.prompt.note or other.note})
    return None


def _choose(jobs: Sequence[Job], models: Models) -> Answers:
    """Score each option by the probability of its letter."""
    texts = [job.prompt.to_score(job.trace.question) for job in jobs]
    letters = {text: LETTERS[: len(job.trace.question.options)] for text, job in zip(texts, jobs, strict=True)}
    scores = dict(zip(letters, models.answerer.score(list(letters), list(letters.values())), strict=True))
    for job, text in zip(jobs, texts, strict=True):
        if isinstance(reply := scores[text], Unscored):
            yield job.row, read_choice(reply, job.method, job.prompt, job.trace.question, models)
        else:
            choice = _pick(reply, as_request(text).prompt, job.trace.settings)
            yield job.answer(choice=choice, probabilities=tuple(softmax(reply).tolist()))


def _press(jobs: Sequence[Job], models: Models) -> Answers:
    """Each name's chance as the mean of two orders, since the order alone can move it by 70 points."""
    for job in jobs:
        assert job.trace.scale is not None
        names, labels = job.trace.scale.names, {each.text: each.label for each in job.prompt.stand_ins}
        shown = [labels.get(name, name) for name in names]
        prompts = [pressed(job.prompt, order) for order in (shown, shown[::-1])]
        model = models.answerer if job.trace.read_as == "choice" else models.writer_as_scorer
        scores = model.score([each.request(job.trace.question) for each in prompts], [LETTERS[: len(names)]] * 2)
        shares = [_shares(scores[0], shown), _shares(scores[1], shown[::-1])[::-1]]
        chances = np.mean([each for each in shares if each], axis=0).tolist() if any(shares) else []
        said = names[int(np.argmax(chances))] if chances else ""
        yield job._replace(prompt=prompts[0]).answer(written=said, probabilities=tuple(chances))


def _shares(scores: list[float], options: Sequence[str]) -> list[float]:
    """Empty for a model that gives no probabilities and names no option."""
    if not isinstance(scores, Unscored):
        return softmax(scores).tolist()
    choice = read_reply(scores.text, options, None)
    return [] if choice is None else [float(i == choice) for i in range(len(options))]


def _reason(jobs: Sequence[Job], models: Models) -> Answers:
    """The option is scored after the reason, so that a reply which runs out of room still chooses one."""
    writer, scorer = (
        (models.judge_as_writer, models.judge_model)
        if models.judge.reasons
        else (models.writer, models.writer_as_scorer)
    )
    reasons = write_all(writer, [job.request for job in jobs], Decoding(_REASON_TOKENS, sentences=1))
    ended = [
        replace(job.request, start=f"{reason.text.partition('Answer:')[0].strip()}\nAnswer:")
        for job, reason in zip(jobs, reasons, strict=True)
    ]
    letters = [LETTERS[: len(job.trace.question.options)] for job in jobs]
    for job, scores in zip(jobs, scorer.score(ended, letters), strict=True):
        yield job.answer(choice=int(np.argmax(scores)), probabilities=tuple(softmax(scores).tolist()))


def _decide(jobs: Sequence[Job], model: Scorer) -> Generator[tuple[int, Answer], None, list[Job]]:
    """The chance of yes, from the reply's first token. Returns the jobs that this leaves undecided."""
    distinct = list(dict.fromkeys(job.request for job in jobs))
    scores = dict(zip(distinct, model.score(distinct, [YES_OR_NO] * len(distinct)), strict=True))
    undecided = []
    for job in jobs:
        reply = scores[job.request]
        if isinstance(reply, Unscored):
            if (found := _read(job, reply.text))["outcomes"] or reply.error:
                yield job.answer(**found, error=reply.error)
                continue
        elif np.exp(reply).sum() >= DECIDED_FROM:
            chance = float(softmax(reply)[0])
            read = {"yes": chance, "log_odds": float(np.nan_to_num(reply[0] - reply[1], posinf=100, neginf=-100))}
            yield job.answer(written=YES_OR_NO[chance < 0.5], outcomes=read)
            continue
        undecided.append(job)
    return undecided


def _write(jobs: Sequence[Job], models: Models) -> Answers:
    asking: dict[Decoding, dict[Request, list[Job]]] = defaultdict(lambda: defaultdict(list))
    for job in jobs:
        settings, request = job.trace.settings, job.request
        decoding = Decoding(reply_tokens(job.trace, models), job.prompt.sentences, settings.temperature, whole=True)
        if settings.temperature:
            request = Sample(**vars(request), seed=settings.seed)
        asking[decoding if settings.temperature else replace(decoding, seed=settings.seed)][request].append(job)
    for decoding, waiting in asking.items():
        requests = list(waiting)
        for row, reply in models.writer.write(requests, decoding):
            for job in waiting[requests[row]]:
                if reply.finished:
                    raw = reply.text if reply.cut_off and job.prompt.stand_ins else ""
                    yield job.answer(**_read(job, reply.text), cut_off=reply.cut_off, error=reply.error, unrestored=raw)
                else:
                    so_far = stable_prefix(reply.text) if job.prompt.stand_ins else reply.text
                    yield job.answer(written=restored(so_far, job.prompt.stand_ins), finished=False)


def reply_tokens(trace: Trace, models: Models) -> int:
    if _bare(trace, models):
        return _OUTCOME_TOKENS
    return _OPENING_TOKENS if trace.scale and trace.roles else _FREE_TEXT_TOKENS


def _read(job: Job, reply: str) -> dict[str, Any]:
    """An outcome is read before the person is put back, so that a longer name is not a longer reply."""
    written, scale = restored(reply, job.prompt.stand_ins), job.trace.scale
    found = outcomes.read(written if scale.kind == "choice" else reply, scale) if scale else {}
    return {"written": written, "outcomes": found}


def _pick(scores: list[float], prompt: str, settings: Settings) -> int:
    """The best option, or one sampled at the temperature by adding Gumbel noise."""
    noise = np.random.default_rng([settings.seed, zlib.crc32(prompt.encode())]).gumbel(size=len(scores))
    return int(np.argmax(scores + settings.temperature * noise))
