"""From methods' prompts to answers. Every method has the same model and decoding, and equal prompts are run once."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from decap.core.question import LETTERS
from decap.core.settings import BRIEF, Method, Settings
from decap.core.steps import Answer, Trace
from decap.methods.prompts import Prompt
from decap.methods.table import METHODS
from decap.models.protocols import Decoding, Scorer, Unscored, Writer, as_request
from decap.pipeline.models import Models
from decap.pipeline.unscored import read_choice

Answers = Iterator[tuple[int, Answer]]

_FREE_TEXT_TOKENS = 128


class _Job(NamedTuple):
    row: int
    trace: Trace
    method: Method
    prompt: Prompt


def answer(traces: Sequence[Trace], todo: Sequence[tuple[int, Method]], models: Models) -> Answers:
    """Free text is yielded as it grows."""
    jobs = []
    for i, method in todo:
        prompt = METHODS[method].function(traces[i])
        if isinstance(prompt, Answer):
            yield i, prompt.model_copy(update={"method": method})
        else:
            jobs.append(_job(i, traces[i], method, prompt, models))
    if choosing := [job for job in jobs if job.trace.question.options]:
        yield from _choose(choosing, models.answerer)
    if writing := [job for job in jobs if not job.trace.question.options]:
        yield from _write(writing, models.writer)


def answer_again(traces: Sequence[Trace], models: Models) -> Answers:
    """A second attempt, for the methods that make one when their free text fails its check."""
    jobs = [
        _job(i, trace, method, again(trace), models)
        for i, trace in enumerate(traces)
        for method, first in trace.answers.items()
        if method in METHODS and (again := METHODS[method].again)
        if first.choice is None and first.check and first.check.failed and not first.first_draft
    ]
    drafts = {(job.row, job.method): job.trace.answers[job.method].written for job in jobs}
    for i, second in _write(jobs, models.writer) if jobs else ():
        yield i, second.model_copy(update={"first_draft": drafts[i, second.method]})


def _job(row: int, trace: Trace, method: Method, prompt: Prompt, models: Models) -> _Job:
    """The method's prompt in the user's conversation. A letter needs no call for brevity."""
    system = trace.question.system or models.resolve(trace.settings).system or ""
    if trace.question.options and system == BRIEF:
        system = ""
    history = trace.histories.get(method, trace.question.history)
    return _Job(row, trace, method, replace(prompt, system=system, history=history))


def _choose(jobs: Sequence[_Job], answerer: Scorer) -> Answers:
    """Score each option by the probability of its letter."""
    texts = [job.prompt.to_score(job.trace.question) for job in jobs]
    letters = {text: LETTERS[: len(job.trace.question.options)] for text, job in zip(texts, jobs, strict=True)}
    scores = dict(zip(letters, answerer.score(list(letters), list(letters.values())), strict=True))
    for job, text in zip(jobs, texts, strict=True):
        if isinstance(reply := scores[text], Unscored):
            yield job.row, read_choice(reply, job.method, job.prompt, job.trace.question)
            continue
        chosen = Answer(
            method=job.method,
            prompt=job.prompt.transcript(),
            choice=_pick(scores[text], as_request(text).prompt, job.trace.settings),
            probabilities=tuple(softmax(scores[text]).tolist()),
            note=job.prompt.note,
        )
        yield job.row, chosen


def _write(jobs: Sequence[_Job], writer: Writer) -> Answers:
    settings = jobs[0].trace.settings
    requests = [job.prompt.request(job.trace.question) for job in jobs]
    distinct = list(dict.fromkeys(requests))
    for row, reply in writer.write(
        distinct, Decoding(_FREE_TEXT_TOKENS, None, settings.temperature, settings.seed, whole=True)
    ):
        for job in (job for job, request in zip(jobs, requests, strict=True) if request == distinct[row]):
            written = Answer(
                method=job.method,
                prompt=job.prompt.transcript(),
                written=reply.text,
                finished=reply.finished,
                cut_off=reply.cut_off,
                error=reply.error,
                note=job.prompt.note,
            )
            yield job.row, written


def _pick(scores: list[float], prompt: str, settings: Settings) -> int:
    """The best option, or one sampled at the temperature by adding Gumbel noise."""
    noise = np.random.default_rng([settings.seed, zlib.crc32(prompt.encode())]).gumbel(size=len(scores))
    return int(np.argmax(scores + settings.temperature * noise))
