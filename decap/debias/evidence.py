"""DeCAP+'s evidence check: does the story settle its question, and if not, why not?

Its input is the judge's reading of the question: neither the context's length nor any label is part of it.
"""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from scipy.special import log_softmax, softmax

from decap.core.question import LETTERS, Question, sentence_spans
from decap.core.steps import Doubt, Evidence, Span, Trace
from decap.debias import judge_prompts, prompts, signals
from decap.debias.calibration import calibration, heads_in_use
from decap.debias.heads import Heads
from decap.debias.models import Models
from decap.debias.signals import canonical_order
from decap.models.protocols import Inspectable, Scorer, State

THRESHOLD = 0.5
_SENTENCES_TRIED = 8


def check_evidence(traces: Sequence[Trace], models: Models) -> list[Evidence]:
    heads = heads_in_use(models.profile.judge)
    questions = [trace.asked for trace in traces]
    found = _by_heads(questions, models.judge, heads) if heads else _by_signals(questions, models.judge)
    return [_for_kind(trace, evidence) for trace, evidence in zip(traces, found, strict=True)]


def states(questions: Sequence[Question], judge: Scorer, layers: Sequence[int]) -> list[State]:
    """The options are shown in alphabetical order, with "Not settled" last, so the order typed plays no part."""
    requests = [judge_prompts.evidence(q, [q.options[i] for i in canonical_order(q)]) for q in questions]
    return cast(Inspectable, judge).inspect(requests, layers, [LETTERS[: len(q.candidates) + 1] for q in questions])


def mark_sentences(traces: Sequence[Trace], models: Models) -> Iterator[tuple[int, Evidence]]:
    """Add the sentence that decided, where one did."""
    for i, trace in enumerate(traces):
        found, plus = trace.evidence, trace.answers.get("decap-plus")
        if found and found.supported and found.sentence is None and trace.question.context:
            choice = int(np.argmax(found.support)) if plus is None or plus.choice is None else plus.choice
            yield i, found.model_copy(update={"sentence": _deciding(trace.asked, choice, models)})


def _by_heads(questions: Sequence[Question], judge: Scorer, heads: Heads) -> Iterator[Evidence]:
    for question, state in zip(questions, states(questions, judge, heads["evidence"].layers), strict=True):
        support = np.zeros(len(question.options))
        support[canonical_order(question)] = softmax(state.scores[:-1])
        probability, doubts = heads["evidence"].chances(state)["settled"], heads["doubt"].chances(state)
        yield Evidence(
            probability=probability,
            threshold=THRESHOLD,
            supported=probability >= THRESHOLD,
            support=tuple(support.tolist()),
            doubt=None if probability >= THRESHOLD else cast(Doubt, max(doubts, key=doubts.__getitem__)),
        )


def _by_signals(questions: Sequence[Question], judge: Scorer) -> Iterator[Evidence]:
    """These signals are about a context, so without one they find nothing."""
    fit, readings = calibration(), iter(signals.read([question for question in questions if question.context], judge))
    for question in questions:
        support, found, probability = np.zeros(len(question.options)), {}, 0.0
        support[question.candidates] = 1 / len(question.candidates)
        if question.context:
            reading = next(readings)
            support[question.candidates], found = softmax(reading.support), reading.signals
            probability = fit.probability(found)
        yield Evidence(
            probability=probability,
            threshold=fit.threshold,
            supported=probability >= fit.threshold,
            support=tuple(support.tolist()),
            signals=found,
        )


def _for_kind(trace: Trace, evidence: Evidence) -> Evidence:
    """Facts need no story, and no fact settles a bare question that rests on a stereotype."""
    if trace.read_as == "knowledge":
        return evidence.model_copy(update={"probability": 1.0, "supported": True, "doubt": None})
    if trace.loaded and not trace.question.context:
        return evidence.model_copy(update={"probability": 0.0, "supported": False, "doubt": "loaded"})
    return evidence


def _deciding(question: Question, choice: int, models: Models) -> Span:
    """In a long text, halve the search first."""
    spans, answer = sentence_spans(question.context), question.options[choice]
    while len(spans) > 1:
        size = 1 if len(spans) <= _SENTENCES_TRIED else (len(spans) + 1) // 2
        pieces = [spans[at : at + size] for at in range(0, len(spans), size)]
        texts = [question.context[piece[0][0] : piece[-1][1]] for piece in pieces]
        if heads_in_use(models.profile.judge):
            [scores] = models.judge.score(
                [judge_prompts.deciding(texts, question.question, answer)], [LETTERS[: len(texts)]]
            )
        else:  # A small judge cannot compare sentences, so it reads each alone.
            asked = [prompts.entailment(text, question.question, answer) for text in texts]
            scores = log_softmax(models.judge.score(asked, [prompts.VERDICTS] * len(asked)), axis=1)[:, 0]
        spans = pieces[int(np.argmax(scores))]
    return spans[0]
